"""What the splitters know of each character, as arrays."""

import unicodedata

import numpy as np
import regex
from numpy.typing import NDArray

# Kinds, in an order that lets one comparison pick out white space, or letters and digits.
NEWLINE, SPACE, OTHER, STOP, COMMA, COLON, CLOSER, EMOJI, DIGIT, LOWER, UPPER = range(1, 12)
KIND_BITS = 4
KIND = 2**KIND_BITS - 1

_PLAIN = str.maketrans("“”„«»‘’`´–—•[]{}", '"""""\'\'\'\'--*()()')
_KINDS = {".?!…": STOP, ",": COMMA, ":;": COLON, "\"')*_": CLOSER, "\n": NEWLINE}
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Component}--\p{ASCII}]", regex.V1)
# Filled as characters are met. Threads that race write the same values.
_DESCRIBED = np.zeros(0x110000, np.uint32)


def describe(codes: NDArray) -> NDArray:
    """For each character, its kind in the low bits and its plain lower-case form above them."""
    described = _DESCRIBED.take(codes)
    if described.all():
        return described
    for code in set(codes[described == 0].tolist()):
        kind, plain = _describe(chr(code))
        _DESCRIBED[code] = ord(plain) << KIND_BITS | kind
    return _DESCRIBED.take(codes)


def _describe(character: str) -> tuple[int, str]:
    if character.isdigit():
        return DIGIT, "0"
    if _EMOJI.match(character):
        return EMOJI, "☺"
    if character.isalpha() or unicodedata.combining(character):
        return UPPER if character.isupper() else LOWER, character.lower()[0]
    plain = character.translate(_PLAIN)
    default = SPACE if character.isspace() else OTHER
    return next((kind for marks, kind in _KINDS.items() if plain in marks), default), plain
