"""Chooses what stands in for each identifier of one post."""

import random
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from classifier.names.mention import Mention
from harvester.anonymiser.pools import GENERIC_WORDS, POOLS

RESERVED = {
    "link": "https://example.com/link",
    "email": "someone@example.com",
    "phone": "555-0100",
    "address": "100 Example Street",
    "handle": "username",
}

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
_WORD = re.compile(rf"{_LETTER}+")
# O'Neill is one word of a name; the halves of Mary-Ann are two.
_NAME_WORD = re.compile(rf"(?:{_LETTER}['’](?={_LETTER}{{3}}))?(?:[^\W_]|[\u0300-\u036f])+")
_HANDLE_MARK = re.compile(r"/?u/|@|", re.IGNORECASE)
_ACCENT = re.compile(r"[\u0300-\u036f]")
MAX_ACRONYM = 4


class Surrogates:
    """Draws surrogates in order of need, so that a draw says nothing of the name it replaces."""

    def __init__(self, seed: bytes, texts: Sequence[str]) -> None:
        self._seed = seed
        self._texts = texts
        self._chosen: dict[str, str] = {}
        self._decks: dict[str, Iterator[str]] = {}

    def replace(self, original: str, mention: Mention) -> str:
        if mention.kind == "handle":
            return _HANDLE_MARK.findall(original)[0] + RESERVED["handle"]
        if mention.kind in RESERVED:
            return RESERVED[mention.kind]
        if mention.kind == "person":
            # Word by word, so that "Mara" alone is still the first half of "Mara Voss".
            return _NAME_WORD.sub(
                lambda word: self._name(word[0], "surname" if word.start() else mention.usage),
                original,
            )
        return self._place_or_organisation(original, mention.kind)

    def _place_or_organisation(self, original: str, pool: str) -> str:
        """Replaces the telling words and keeps the rest: "Lincoln High School" stays a school."""
        words = list(_NAME_WORD.finditer(original))
        telling = [word for word in words if word[0].lower() not in GENERIC_WORDS] or words[:1]
        start, end = telling[0].start(), telling[-1].end()
        if pool == "place" and " " in original[start:end]:
            pool = "place of two words"
        return original[:start] + self._name(original[start:end], pool) + original[end:]

    def _name(self, original: str, pool: str) -> str:
        key = _fold(original)
        if key not in self._chosen:
            if len(key) > 3 and key.endswith("s") and key[:-1] in self._chosen:
                self._chosen[key] = self._chosen[key[:-1]] + "s"  # a possessive, as in "Maras"
            elif len(key) == 1:
                self._chosen[key] = self._draw("initial")
            elif original.isupper() and len(key) <= (2 if pool in _PEOPLE else MAX_ACRONYM):
                self._chosen[key] = self._draw("initial", parts=len(key))
            else:
                self._chosen[key] = self._draw(pool)
        surrogate = self._chosen[key]
        if original.isupper():
            return surrogate.upper()
        return surrogate.lower() if original.islower() else surrogate

    def _draw(self, pool: str, parts: int = 1) -> str:
        deck = self._decks.setdefault(f"{pool} {parts}", self._deck(pool, parts))
        while True:
            surrogate = next(deck)
            words = surrogate.lower().split()
            if not all(word in self._taken for word in words):
                self._taken.update(words)
                return surrogate

    def _deck(self, pool: str, parts: int) -> Iterator[str]:
        """Endless: a post that uses up the pool gets compounds of its names."""
        names = POOLS[pool]
        for length in count(parts):
            for _ in range(4 * len(names) ** length):
                compound = "".join(self._random.choices(names, k=length))
                yield compound if pool == "initial" else compound.title()

    @cached_property
    def _random(self) -> random.Random:
        return random.Random(self._seed)

    @cached_property
    def _taken(self) -> set[str]:
        """Every word of the post, found as a name or not, and every surrogate so far."""
        return set(_WORD.findall(_fold("\n".join(self._texts))))


_PEOPLE = ("female", "male", "either", "surname")


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()
