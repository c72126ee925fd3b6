"""Sentences as arrays of word types, so that work on a word's letters is done once a type."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class TypedSentences(NamedTuple):
    """Sentences as indices into their word types, so that each type is described only once."""

    types: list[str]
    tokens: NDArray
    bounds: NDArray  # where each sentence starts in `tokens`, and the end

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        if any(isinstance(sentence, str) for sentence in sentences[:1]):
            raise TypeError("a tagger takes sentences as lists of words; for text, use Pipeline")
        numbers = Numbering()
        bounds = np.cumsum([0, *map(len, sentences)])
        words = chain.from_iterable(sentences)
        tokens = np.fromiter(map(numbers.__getitem__, words), np.int32, bounds[-1])
        return cls(list(numbers), tokens, bounds)


class Numbering(dict[str, int]):
    """Gives each new word the next number."""

    def __missing__(self, word: str) -> int:
        self[word] = number = len(self)
        return number
