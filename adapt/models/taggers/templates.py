"""Feature templates that a linguist can read, and the loop that fills them in.

A template joins attributes of nearby words and earlier tags: `suffix3[-1] lower[0] tag[-1]`.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from adapt.models.base import Words
from adapt.models.linear import Examples, stable_hash

_HISTORY = {-1: 1, -2: 2}
_OUTSIDE = np.uint64(stable_hash("outside the sentence"))
_MIX = np.uint64(0xD6E8FEB86659FD93)


class Batch(NamedTuple):
    """Sentences as indices into their word types, so that each type is described only once."""

    types: list[str]
    tokens: NDArray
    bounds: NDArray  # where each sentence starts in `tokens`, and the end

    @classmethod
    def of(cls, sentences: Sequence[Words]) -> Self:
        numbers = _Numbering()
        bounds = np.cumsum([0, *map(len, sentences)])
        words = chain.from_iterable(sentences)
        tokens = np.fromiter(map(numbers.__getitem__, words), np.int32, bounds[-1])
        return cls(list(numbers), tokens, bounds)


class _Numbering(dict[str, int]):
    def __missing__(self, word: str) -> int:
        self[word] = number = len(self)
        return number


class Templates:
    def __init__(self, templates: Sequence[str], attributes: Sequence[str]) -> None:
        self.names = tuple(templates)
        self._salts = np.array([stable_hash(template) for template in templates], np.uint64)
        self._history = np.zeros(len(templates), np.uint8)
        parts, ends = [], []
        for column, template in enumerate(templates):
            for attribute, offset in re.findall(r"(\w+)\[([-+]?\d)\]", template):
                if attribute == "tag":
                    self._history[column] |= _HISTORY[int(offset)]
                else:
                    parts.append((attributes.index(attribute), int(offset)))
            ends.append(len(parts))
        self._parts, self._ends = np.array(parts, np.int64), np.array(ends, np.int64)

    def fill(self, attributes: NDArray, bounds: NDArray) -> Examples:
        """Features from a row of attribute hashes per token. A template with a 0 does not fire."""
        features = np.empty((len(attributes), len(self.names)), np.uint32)
        _fill(attributes, bounds, self._salts, self._parts, self._ends, features)
        return Examples(features, bounds, self._history)


@njit(nogil=True, cache=True)
def _fill(
    attributes: NDArray,
    bounds: NDArray,
    salts: NDArray,
    parts: NDArray,
    ends: NDArray,
    features: NDArray,
) -> None:
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for token in range(start, end):
            first = 0
            for column in range(len(salts)):
                key, fires = salts[column], True
                for part in range(first, ends[column]):
                    at = token + parts[part, 1]
                    value = attributes[at, parts[part, 0]] if start <= at < end else _OUTSIDE
                    key = (key + value) * _MIX
                    fires &= value != 0
                features[token, column] = (key ^ key >> np.uint64(32)) * np.uint64(fires)
                first = ends[column]
