"""Finds words and sentences in a text, whatever an editor or a tool did to its white space."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from adapt.text.documents import Span

# What word processors do to quotes and dashes. Each character stays one character.
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_VISIBLE = re.compile(r"\S")
# What tokenizers in the manner of the Penn Treebank do to quotes and brackets.
_RESPELT = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
_RESPELT |= {"-LCB-": "{", "-RCB-": "}", "…": "..."}
_RESPELLING = re.compile("|".join(_RESPELT))

LEAST_SHARED = 0.8  # of a text's characters, for a tool to have merely tidied it
LONGEST_TIDIED = 20_000  # characters, since that comparison may take quadratic time


def squeezed(text: str) -> str:
    """Text without its white space, which editors and file formats feel free to change."""
    return "".join(text.split())


def comparable(text: str) -> str:
    return squeezed(text).translate(_PLAIN)


def locate(text: str, pieces: Iterable[str]) -> Iterator[Span]:
    """The spans of pieces that, white space aside, spell the text from its start."""
    visible = (found.start() for found in _VISIBLE.finditer(text))
    for piece in pieces:
        places = list(islice(visible, len(squeezed(piece))))
        yield places[0], places[-1] + 1


class Match(NamedTuple):
    tokens: list[int]  # for each word, the token that holds most of its characters
    recut: int  # how many of the words are not exactly one token


class Spelling:
    """A tool's tokens or sentences as one run of characters, in which to find other cuts.

    >>> Spelling(["Well", ",", "I", "can", "'t"]).find(["I", "ca", "n't"])
    Match(tokens=[2, 3, 4], recut=2)
    """

    def __init__(self, tokens: Sequence[str]) -> None:
        plain = [*map(_plain, tokens)]
        self._text, self._ends = "".join(plain), list(accumulate(map(len, plain)))
        self._edges = {0, *self._ends}
        self._reached = 0  # searches go on from here, so that a repeated sentence finds its own

    def find(self, words: Sequence[str]) -> Match | None:
        plain = [*map(_plain, words)]
        if not (places := self._places("".join(plain))):
            return None
        tokens, recut = [], 0
        for start, end in pairwise(accumulate(map(len, plain), initial=0)):
            first, last = places[min(start, len(places) - 1)], places[end - 1]
            token = bisect_right(self._ends, first)
            if first not in self._edges or self._ends[token] != last + 1:
                held = Counter(bisect_right(self._ends, place) for place in places[start:end])
                token, recut = max(held, key=held.__getitem__, default=token), recut + 1
            tokens.append(token)
        return Match(tokens, recut)

    def ends_in(self, text: str) -> list[int] | None:
        """The offsets in the text at which one of the tokens ends."""
        pieces = list(re.finditer(rf"{_RESPELLING.pattern}|\S", text.translate(_PLAIN)))
        offsets = [piece.end() for piece in pieces for _ in _plain(piece[0])]
        places = self._places(_plain(text))
        if len(places) != len(offsets):
            return None
        tokens = [bisect_right(self._ends, place) for place in places]
        return [at for at, (a, b) in zip(offsets, pairwise(tokens), strict=False) if a != b]

    def _places(self, wanted: str) -> Sequence[int]:
        """Where each of these characters is in the run: next, or anywhere, or nearly so."""
        places: Sequence[int] = range(self._reached, self._reached + len(wanted))
        if not self._text.startswith(wanted, self._reached):
            places = self._exactly(wanted, self._reached) or self._exactly(wanted, 0)
            places = places or self._tidied(wanted)
        if places:
            self._reached = places[-1] + 1
        return places

    def _exactly(self, wanted: str, start: int) -> Sequence[int]:
        while (start := self._text.find(wanted, start)) >= 0:
            if self._edges.issuperset((start, start + len(wanted))):
                return range(start, start + len(wanted))
            start += 1
        return ()

    def _tidied(self, wanted: str) -> Sequence[int]:
        """A tool may drop an emoji or change a symbol. That takes the place of its neighbour."""
        if len(wanted) > LONGEST_TIDIED:
            return ()
        start, end = self._reached, self._reached + len(wanted) * 5 // 4 + 20
        matcher = SequenceMatcher(None, wanted, self._text[start:end], autojunk=len(wanted) > 2000)
        shared = {
            at + step: start + there + step
            for at, there, size in matcher.get_matching_blocks()
            for step in range(size if size > 2 else 0)
        }
        if not shared or len(shared) < LEAST_SHARED * len(wanted):
            return ()
        found = (shared.get(at, 0) for at in range(len(wanted)))
        return list(accumulate(found, max, initial=min(shared.values())))[1:]


def _plain(text: str) -> str:
    return squeezed(_RESPELLING.sub(lambda found: _RESPELT[found[0]], text.translate(_PLAIN)))
