"""The ways to write a gender, and what each one says."""

import re
from functools import lru_cache

UNKNOWN = "unknown"
GENDERS = ("female", "male", "nonbinary", "trans_female", "trans_male", UNKNOWN)

_TO = r"(?:t|2|[- ]to[- ]|[ ]{0,3}-?[ ]{0,3}>[ ]?|→)"
_WORDS = {
    "trans_female": rf"m{_TO}f|male{_TO}female|trans[- ]?fem(?:me|inine)?",
    "trans_male": rf"f{_TO}m|female{_TO}male|trans[- ]?masc(?:uline)?",
    "nonbinary": r"non?[- ]?binary|n[-/.]?b|enby|enbie|gender[- ]?(?:fluid|queer|flux|neutral)"
    r"|gender[- ]non-?conforming|(?:a|bi|pan)gender|demi-?(?:girl|boy|guy)|two[- ]spirit",
    "trans": r"trans(?:gender(?:ed)?|s?exual)?",
    "female": r"female|femail|fem",
    "male": r"male",
    # Sex at birth and pronouns belong to the token, but do not say what the gender is.
    "silent": r"cis(?:gender)?|a[fm]ab|(?:she|he|they)/(?:her|him|they|them|she|he)",
}
_NOUNS = {"female": "woman|women|girl|lady|gal|chick", "male": "man|guy|dude|boy|bloke|lad"}
_LETTERS = {
    "female": "f|w|fm",
    "male": "m",
    "nonbinary": "x|gq",
    "trans_female": "tf|tw",
    "trans_male": "tm",
}

NOUN = f"(?:{'|'.join(_NOUNS.values())})"
_JOINED = rf"(?:trans|cis)(?=(?:{NOUN}|female|male|[fm])\b)"  # "transwoman"
WORD = rf"(?:{'|'.join(_WORDS.values())}|{_JOINED}[a-z]+)"


def _spellings(meaning: str) -> str:
    return "|".join(table[meaning] for table in (_WORDS, _NOUNS, _LETTERS) if meaning in table)


_MEANINGS = "|".join(f"(?P<{meaning}>{_spellings(meaning)})" for meaning in _WORDS)
_MEANING = re.compile(f"(?<![a-z])(?:{_MEANINGS})(?![a-z])")


@lru_cache(maxsize=1024)
def read_gender(written: str) -> str:
    """Names the gender that some lower-case markers state together.

    >>> read_gender("f, trans"), read_gender("afab nb"), read_gender("m/f")
    ('trans_female', 'nonbinary', 'unknown')
    """
    parted = re.sub(_JOINED, r"\g<0> ", written)
    said = {match.lastgroup or "" for match in _MEANING.finditer(parted)}
    if "nonbinary" in said:
        return "nonbinary"
    sides = set(map(binary_side, said)) & {"female", "male"}
    if len(sides) != 1:
        return UNKNOWN
    trans = any(meaning.startswith("trans") for meaning in said)
    return ("trans_" if trans else "") + sides.pop()


def binary_side(gender: str) -> str:
    """A trans woman is a woman, and a trans man a man."""
    return gender.removeprefix("trans_")
