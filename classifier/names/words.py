"""Cuts a whole batch of posts into hashed words with array operations, never a loop over words."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

REACH = 4  # the furthest neighbour that a feature reads
# Line breaks are words, so this keeps one text out of the context of the next.
GAP = "\n" * (REACH + 1)

BLANK, SYMBOL, DIGIT, LOWER, UPPER = range(5)
_BASE = 0x9E3779B97F4A7C15  # odd, so it has an inverse modulo 2**64
_INVERSE = pow(_BASE, -1, 2**64)


class Shape(IntEnum):
    SYMBOL = 0
    NUMBER = 1
    LOWER = 2
    SMALL_LETTER = 3
    MIXED = 4  # iPhone, McKay
    TITLE = 5
    UPPER = 6
    CAPITAL_LETTER = 7


class Alphabet(NamedTuple):
    """Tables by code point. They belong to the model, since Unicode changes with Python."""

    classes: NDArray[np.uint8]
    folded: NDArray[np.uint16]  # without case or accent; every digit is 0, every quote straight


class Words:
    """Runs of letters, numbers with their units (`25f`), and single symbols."""

    def __init__(self, posts: Sequence[Sequence[str]], alphabet: Alphabet) -> None:
        self.texts = texts = [text for post in posts for text in post]
        joined = GAP.join(["", *texts, ""])
        self.text_starts = np.cumsum([len(GAP), *(len(text) + len(GAP) for text in texts)])
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        codes = codes.astype(np.intp)
        classes = alphabet.classes.take(codes, mode="clip")
        self.folded = alphabet.folded.take(codes, mode="clip")

        left, right = classes[:-1], classes[1:]
        apart = (left <= SYMBOL) | (right <= SYMBOL) | ((left > DIGIT) & (right == DIGIT))
        self.start = np.flatnonzero(np.r_[True, apart & (right != BLANK)])
        self.end = np.flatnonzero(np.r_[apart & (left != BLANK), True]) + 1
        self.length = self.end - self.start
        self.first = self.folded[self.start]
        self.shape = self._shapes(classes)

        first_texts = np.cumsum([0, *map(len, posts)])
        first_words = np.searchsorted(self.start, self.text_starts[first_texts[1:-1]])
        sizes = np.diff(first_words, prepend=0, append=len(self.start))
        self.post = np.repeat(np.arange(len(posts)), sizes)

        # With running sums of a polynomial hash, any stretch of text is hashed by one subtraction.
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(self.folded * _powers(_BASE, len(codes)), out=self._sums[1:])
        self._shifts = _powers(_INVERSE, len(codes))
        self.key = self.hash(self.start, self.end)

    def hash(self, start: Ints, end: Ints) -> NDArray[np.uint32]:
        """The same letters give the same hash, wherever they stand and however they are cased."""
        return _mix((self._sums[end] - self._sums[start]) * self._shifts[start])

    def pair_keys(self, at: Ints) -> NDArray[np.uint32]:
        """Hashes of the words at these positions, each with the word that follows it."""
        return _mix(self.key[at].astype(np.uint64) << np.uint64(32) | self.key[at + 1])

    def locate(self, at: Ints) -> Iterator[tuple[int, int, int]]:
        """For the words at these positions: the number of the text, and the offsets into it."""
        numbers = np.searchsorted(self.text_starts, self.start[at], "right") - 1
        starts, ends = (edge[at] - self.text_starts[numbers] for edge in (self.start, self.end))
        return zip(numbers.tolist(), starts.tolist(), ends.tolist(), strict=True)

    def is_any(self, symbols: str) -> Flags:
        return np.logical_or.reduce([self.first == ord(symbol) for symbol in symbols])

    def _shapes(self, classes: NDArray[np.uint8]) -> NDArray[np.uint8]:
        first = classes[self.start]
        shape = np.array([0, Shape.SYMBOL, Shape.NUMBER, Shape.LOWER, Shape.TITLE], np.uint8)[first]
        inner = np.flatnonzero((classes[1:] == UPPER) & (classes[:-1] > DIGIT)) + 1
        at, capitals = np.unique(np.searchsorted(self.end, inner, "right"), return_counts=True)
        upper = (first[at] == UPPER) & (capitals == self.length[at] - 1)
        shape[at] = np.where(upper, Shape.UPPER, Shape.MIXED)
        shape[first == DIGIT] = Shape.NUMBER
        single = self.length == 1
        shape[single & (first == LOWER)] = Shape.SMALL_LETTER
        shape[single & (first == UPPER)] = Shape.CAPITAL_LETTER
        return shape


def _powers(base: int, count: int) -> NDArray[np.uint64]:
    return np.cumprod(np.broadcast_to(np.uint64(base), count), dtype=np.uint64)


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint32]:
    mixed = (values ^ values >> np.uint64(32)) * np.uint64(_BASE)
    return (mixed >> np.uint64(32)).astype(np.uint32)
