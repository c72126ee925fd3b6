"""Kyle Gorman's DetectorMorse."""

import re
from collections.abc import Iterator

from adapt.models.linear import Training
from adapt.models.splitters.linear import PatternSplitter
from adapt.text.tokenizer import words

_CONTEXT = 32  # characters searched for a token on each side
_CLASSES = {"*quote*": re.compile(r"['`\"]+"), "*number*": re.compile(r"[-$]?[\d.,/]*\d")}
_VOWEL = re.compile("[AEIOUY]")


class DetectorMorseSplitter(PatternSplitter):
    kind = "detector-morse"
    training = Training(epochs=20, bits=20)
    default_features = {"candidate": r"""((?<!\.)\.++|[!?])['`")\]}]*+(?=\s)"""}  # noqa: RUF012
    most_features = 10

    def describe(self, match: re.Match[str]) -> Iterator[str]:
        before = match.string[max(0, match.start() - _CONTEXT) : match.start()]
        after = match.string[match.end() : match.end() + _CONTEXT]
        left = (words(before.rpartition("\n")[2]) or [""])[-1]
        right = (words(after) or [""])[0]
        yield "bias"
        yield f"P={match[1]}"
        if not (left_class := _class(left)):
            yield f"len(L)={min(len(left), 8)}"
            yield f"case(L)={_case(left)}"
            if "." in left:
                yield "L has a period"
            if not _VOWEL.search(left.upper()):
                yield "L has no vowel"
        if not (right_class := _class(right)):
            yield f"case(R)={_case(right)}"
        sides = f"L={left_class or left.upper()}", f"R={right_class or right.upper()}"
        yield from sides
        yield " ".join(sides)


def _class(token: str) -> str | None:
    return next((name for name, pattern in _CLASSES.items() if pattern.fullmatch(token)), None)


def _case(token: str) -> str:
    if token.islower():
        return "lower"
    if token.istitle():
        return "title"
    if token.isupper():
        return "upper"
    return "none" if token.lower() == token else "mixed"
