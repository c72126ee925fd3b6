"""Finds near-copies: reposts with a line added, a few words changed, or other surrogates.

A body's sketch is a MinHash by one permutation (Li, Owen and Zhang 2012) of its runs of 32
letters. It is made from the stored text with no key, so the same posts are copies under every key.
Stored sketches depend on every detail, so none may change without a migration.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

BINS = 48
ALIKE = 0.5  # the share of their runs that two copies have in common
# Indexed bins. Bodies that agree in one are compared; few are, lest a stock phrase make it slow.
ANCHORS = [f"substr(sketch, {1 + 4 * place}, 4)" for place in range(0, BINS, 12)]
_COMPARED = 6

_RUN = 32
_FEWEST_RUNS = 100  # that differ: about 30 words. In less, two people may well agree by chance.
_CAPITALISED = re.compile(rb"[A-Z][a-z]+")  # most surrogates, where their places are not known
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum()) + "’‘“”".encode()
_CANDIDATES = " UNION ALL ".join(
    f"SELECT * FROM (SELECT fingerprint, sketch FROM posts WHERE {anchor} = "
    f"{anchor.replace('sketch', '?1')} LIMIT {_COMPARED})"
    for anchor in ANCHORS
)


def sketch(body: str, surrogates: Iterable[tuple[int, int]] = ()) -> bytes | None:
    """None for a body that says too little to have near-copies."""
    import numpy as np

    edges = [0, *(edge for span in surrogates for edge in span), len(body)]
    own = " ".join([body[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
    letters = _CAPITALISED.sub(b"", own.encode(errors="replace")).translate(None, _NOT_LETTERS)
    if (runs := len(letters) - _RUN + 1) < _FEWEST_RUNS:
        return None
    eights = np.ndarray(len(letters) - 7, "<u8", letters.lower(), strides=1).copy()
    hashes = np.zeros(runs, np.uint64)
    for offset in range(0, _RUN, 8):
        hashes += eights[offset : offset + runs]
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    hashes.sort()
    if np.count_nonzero(hashes[1:] != hashes[:-1]) < _FEWEST_RUNS:
        return None
    starts = np.arange(BINS, dtype=np.uint64) * np.uint64(2**64 // BINS)
    return hashes.take(hashes.searchsorted(starts), mode="wrap").astype("<u4").tobytes()


def family(db: Database, fingerprint: int, own: bytes | None, stored: bool = False) -> int:
    """The fingerprint that a body shares with its near-copies. It joins families that it links."""
    if own is None:
        return fingerprint
    bins, found = memoryview(own).cast("I"), set()
    for theirs, other in db.conn.execute(_CANDIDATES, [own]).fetchall():
        if theirs not in found and (
            sum(map(operator.eq, bins, memoryview(other).cast("I"))) >= ALIKE * BINS
        ):
            found.add(theirs)
    first, *others = sorted(found | {fingerprint} if stored else found or {fingerprint})
    for other in others:
        db.conn.execute("UPDATE posts SET fingerprint = ? WHERE fingerprint = ?", [first, other])
    return int(first)
