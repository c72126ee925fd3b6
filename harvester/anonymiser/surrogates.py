"""Chooses what stands in for each identifier of one post."""

import random
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import count

from classifier.names.mention import MAX_INITIALS, PARTICLES, Mention
from harvester.anonymiser.pools import GENERIC_WORDS, POOLS, TITLES

RESERVED = {
    "link": "https://example.com/link",
    "email": "someone@example.com",
    "phone": "555-0100",
    "address": "100 Example Street",
    "handle": "username",
}

POSTCODE = "00000"
# Every fixed form that any version has written. A form may be added here, but never taken away.
STAND_IN = re.compile(
    rf"(?<![^\W_])(?:(?:/?u/|@)?username|{POSTCODE}|{'|'.join(map(re.escape, RESERVED.values()))})"
    r"(?![^\W_])",
    re.IGNORECASE,
)
MAX_ACRONYM = 4  # a longer word in capitals is a name that is shouted

_WORD = re.compile(r"[a-z]+")  # as surrogates are spelt
# "O'Neill" and "van Dyke" are one word of a name; the halves of "Mary-Ann" are two.
_NAME_WORD = re.compile(rf"(?:(?<!\S){PARTICLES}|\w['’](?=\w{{3}}))?[^\s'’&.-]+")
_HANDLE_MARK = re.compile(r"/?u/|@|", re.IGNORECASE)
_STREET = re.compile(r"[^\W\d]{3}")
_ACCENT = re.compile(r"[\u0300-\u036f]")


class Surrogates:
    """Draws surrogates in order of need, so that a draw says nothing of the name it replaces."""

    def __init__(
        self, seed: bytes, texts: Iterable[str], originals: Sequence[str], barred: Set[str]
    ) -> None:
        self._random = random.Random(seed)
        # Every word of the post, whether it was found as a name or not, and every surrogate so far.
        self._taken = set(_WORD.findall(fold("\n".join(texts))))
        self._barred = barred
        self._names = set(_WORD.findall(fold("\n".join(originals))))
        self._chosen: dict[str, str] = {}
        self._decks: dict[tuple[str, int], Iterator[str]] = {}

    def replace(self, original: str, mention: Mention) -> str:
        if mention.kind == "handle":
            return _HANDLE_MARK.findall(original)[0] + RESERVED["handle"]
        if mention.kind == "address" and not _STREET.search(original):
            return POSTCODE
        if mention.kind in RESERVED:
            return RESERVED[mention.kind]
        title, _, name = original.partition(" ")
        if name and title.lower() in TITLES:
            return f"{title} {self._proper_name(name, mention)}"
        return self._proper_name(original, mention)

    def _proper_name(self, original: str, mention: Mention) -> str:
        if mention.kind == "person":
            # Word by word, so that "Mara" alone is still the first half of "Mara Voss".
            return _NAME_WORD.sub(
                lambda word: self._name(
                    word[0], "surname" if word.start() else mention.usage, MAX_INITIALS
                ),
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
        return (
            original[:start] + self._name(original[start:end], pool, MAX_ACRONYM) + original[end:]
        )

    def _name(self, original: str, pool: str, max_letters: int) -> str:
        key = fold(original)
        if key not in self._chosen:
            if len(key) == 1 or (original.isupper() and 0 < len(key) <= max_letters):
                self._chosen[key] = self._draw("initial", len(key))
            elif len(key) > 3 and key.endswith("s") and key[:-1] in self._names:
                self._chosen[key] = self._possessive(key[:-1], pool)
            else:
                self._chosen[key] = self._draw(pool)
        surrogate = self._chosen[key]
        if original.isupper():
            return surrogate.upper()
        return surrogate.lower() if original.islower() else surrogate

    def _possessive(self, name: str, pool: str) -> str:
        """Makes "Maras" follow "Mara", for writers who leave out apostrophes."""
        if name not in self._chosen:
            self._chosen[name] = self._draw(pool)
        possessive = self._chosen[name] + "s"
        return possessive if self._is_free(possessive) else self._draw(pool)

    def _draw(self, pool: str, parts: int = 1) -> str:
        deck = self._decks.setdefault((pool, parts), self._deck(pool, parts))
        surrogate = next(name for name in deck if self._is_free(name))
        self._taken.update(surrogate.lower().split())
        return surrogate

    def _is_free(self, name: str) -> bool:
        words = name.lower().split()
        return self._taken.isdisjoint(words) and self._barred.isdisjoint(words)

    def _deck(self, pool: str, parts: int) -> Iterator[str]:
        """Endless: a post that uses up the pool gets compounds of its names."""
        names = POOLS[pool]
        if parts == 1:
            yield from self._random.sample(names, len(names))
        for length in count(max(parts, 2)):
            for _ in range(len(names) ** length):
                compound = "".join(self._random.choices(names, k=length)).replace(" ", "")
                yield compound if pool == "initial" else compound.capitalize()


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower()
