"""The sentence tokenizer of Kyle Gorman's Perceptronix."""

import re
from collections.abc import Iterator

from adapt.models.linear import Training
from adapt.models.splitters.linear import PatternSplitter

_LONGEST_AFFIX = 8


class PerceptronixSplitter(PatternSplitter):
    kind = "perceptronix"
    training = Training(epochs=5, bits=20)
    default_features = {"candidate": r"""(?<=\s)\S+[.!?]["']?(?=\s+(\S+)\s)"""}  # noqa: RUF012
    most_features = 1 + 3 * _LONGEST_AFFIX

    def describe(self, match: re.Match[str]) -> Iterator[str]:
        left, right = match[0], match[1]
        yield "bias"
        for length in range(1, _LONGEST_AFFIX + 1):
            suffix, prefix = f"L={left[-length:]}", f"R={right[:length]}"
            if length <= len(left):
                yield suffix
            if length <= len(right):
                yield prefix
            if length <= min(len(left), len(right)):
                yield f"{suffix} {prefix}"
