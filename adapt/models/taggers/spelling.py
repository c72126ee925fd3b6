"""What the `fast` tagger reads off a word's letters.

Saved models name these attributes, so add to them but never change what one means.
"""

import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

SPELLING = (
    *("word", "lower", "stem", "ending", "shape", "case", "length", "last_part"),
    *("prefix1", "prefix2", "prefix3", "prefix4"),
    *("suffix1", "suffix2", "suffix3", "suffix4", "suffix5"),
)
LOWER, CAPITALISED, UPPER, CASELESS = b"lower", b"capitalised", b"upper", b"caseless"

_LONGEST = 64  # characters; of a longer token only the two ends are read
_ROW = struct.Struct(f"={len(SPELLING)}I")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_SHAPES = bytes.maketrans(
    bytes([*range(65, 91), *range(97, 123), *range(48, 58), *range(128, 256)]),
    b"X" * 26 + b"x" * 26 + b"0" * 10 + b"u" * 128,
)
_REPEATS = re.compile(rb"(.)(?=\1)", re.DOTALL)
_DRAWN_OUT = re.compile(rb"([^0])(?=\1\1)", re.DOTALL)
_ENDING = re.compile(rb"(.{3,}?)(ing|ed|ies|s|ly|er|est)")


def spell(words: Sequence[str]) -> NDArray:
    """A row of hashes for each word, a column for each name in `SPELLING`."""
    half = _LONGEST // 2
    rows = [_row(w if len(w) <= _LONGEST else w[:half] + w[-half:]) for w in words]
    return np.frombuffer(b"".join(rows), np.uint32).reshape(-1, len(SPELLING))


@lru_cache(maxsize=2**16)
def _row(text: str) -> bytes:
    if not text.isascii():
        text = text.translate(_PLAIN_QUOTES)
    word = text.encode("utf-8", "surrogatepass").translate(_DIGITS)
    lower = _DRAWN_OUT.sub(b"", word.lower())
    inflected = _ENDING.fullmatch(lower)
    stem, ending = inflected.groups() if inflected else (b"", b"")
    values = (
        *(word, lower, stem, ending, _shape(word.translate(_SHAPES)), _case(text)),
        b"%d" % min(len(text), 8),
        lower.rpartition(b"-")[2] if b"-" in lower else b"",
        *(lower[:1], lower[:2], lower[:3], lower[:4]),
        *(lower[-1:], lower[-2:], lower[-3:], lower[-4:], lower[-5:]),
    )
    return _ROW.pack(*map(crc32, values))


@lru_cache(maxsize=2**12)
def _shape(classes: bytes) -> bytes:
    return _REPEATS.sub(b"", classes)


def _case(text: str) -> bytes:
    if text[:1].isupper():
        return UPPER if text.isupper() else CAPITALISED
    return LOWER if text[:1].islower() else CASELESS
