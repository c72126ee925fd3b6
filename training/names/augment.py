"""Writes other names into real posts and changes their capitals.

Few posts name anyone, and most of those names are American and capitalised. But every "he" and
"my sister" marks a spot where any name could stand.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from training.names import LISTS
from training.names.corpora import Example, Piece
from training.names.inventor import Inventor
from training.names.sources import Sources

_PERSON = re.compile(
    r"\b(?:[Mm]y|[Hh]is|[Hh]er|[Tt]his|[Aa]|[Oo]ur|[Aa]nother) (?:\w+ )?"
    rf"(?:{'|'.join(LISTS['people'])})\b(?!['’])"
)
_PRONOUNS = [
    re.compile(r"\b(?:[Hh]e|him|[Hh]is)\b(?!['’][dl])"),
    re.compile(r"\b(?:[Ss]he|[Hh]er)\b(?!['’][dl])"),
    re.compile(r"\b(?:me|them|us|someone|everyone|people|[Tt]hey)\b(?!['’])"),
]
_MONTH = re.compile(r"\b(?:January|February|March|July|September|October|November|December)\b")
_AFTER_OBJECT = re.compile(
    r"\W*[.,!?)\n]| (?:and|to|that|I|if|about|an?|the|for|in|on|at|but|because|so|when|up|out|how"
    r"|what|she|he|it|as|with|again|why)\b"
)
_SOMEWHERE = re.compile(
    r"(?:(?<=\bin )|(?<=\bto )|(?<=\bfrom ))"
    r"(?:town|(?:another|a different|a new|the|my|his|her) (?:city|state|hometown|town))\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=\n)(?!\n)")
_SENTENCE_GAP = re.compile(r"(?<=[a-z][.!?] )(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_][\w'’]*")


class Augmenter:
    def __init__(self, sources: Sources, seed: int) -> None:
        self._random = random.Random(seed)
        self._inventor = Inventor(sources, self._random)

    def post(self, example: Example, pronoun_rates: Sequence[float] = (0.03, 0.1, 0.3)) -> Example:
        example = self._substitute(example)
        for chance in (0.8, 0.3):
            if self._chance(chance):
                example = self._add_person(example, self._random.choice(pronoun_rates))
        example = self._rewrite(example, _MONTH, 0.8, lambda _: self._inventor.fill("{month}"))
        example = self._rewrite(example, _SOMEWHERE, 0.7, lambda _: self._inventor.fill("{place}"))
        example = self._rewrite(example, _SENTENCE_GAP, 0.04, lambda _: self._invented())
        return self._recase(example)

    def excerpts(self, example: Example, count: int) -> Iterator[Example]:
        """The title and a few short passages, where one mention is all the evidence there is."""
        sentences: list[Example] = [[]]
        for text, label in example:
            first, *others = _SENTENCE_END.split(text) if label == "none" else [text]
            sentences[-1].append((first, label))
            sentences += ([(other, label)] for other in others)
        for start in [0, *self._random.choices(range(len(sentences)), k=count)]:
            passage = sentences[start : start + self._random.choice([1, 1, 2, 3])]
            yield self.post(list(chain.from_iterable(passage)), (0.4, 0.7))
        yield self._recase(self._invented())

    def _invented(self) -> Example:
        return self._inventor.fill(self._random.choice(LISTS["sentences"]) + " ")

    def snippet(self, example: Example) -> Example:
        return self._recase(self._substitute(example) if self._chance(0.6) else example)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _substitute(self, example: Example) -> Example:
        chosen: dict[str, str] = {}
        return [
            (
                chosen.setdefault(
                    text.lower(), self._inventor.draw("name" if label == "person" else label)
                ),
                label,
            )
            if label in ("person", "place") and not text.startswith(("@", "#"))
            else (text, label)
            for text, label in example
        ]

    def _add_person(self, example: Example, pronoun_rate: float) -> Example:
        """Introduces one person, or not, and names them in place of some pronouns."""
        choice = self._random.choice
        name, introduction = self._inventor.draw("name"), choice(LISTS["introductions"])
        introduced = self._chance(0.7)
        if self._chance(0.35):
            frame = choice([" ({})", " ({})", ", {},", ", {}.", ". {}.", " {}"])
            introduction = frame.format(choice(LISTS["namings"]))
            if self._chance(0.2):
                introduction = introduction.replace("{name}", '"{name}"')
            if self._chance(0.2) and _PERSON.search("".join(text for text, _ in example)):
                name, introduced = self._inventor.draw("alias"), True
        waiting = [introduction] if introduced else []

        def at_noun(noun: re.Match[str]) -> Example:
            if waiting:
                return [(noun[0], "none"), *self._inventor.fill(waiting.pop(), name=name)]
            return [(name.split()[0], "person")] if self._chance(0.15) else [(noun[0], "none")]

        def at_pronoun(pronoun: re.Match[str]) -> Example:
            word = pronoun[0].lower()
            owns = word == "his" or (
                word == "her" and not _AFTER_OBJECT.match(pronoun.string, pronoun.end())
            )
            short = name if self._chance(0.2) else name.split()[0]
            if owns and len(short) > 2 and self._chance(0.15):
                return [(short + "s", "person")]
            return [(short, "person"), ("'s" * owns, "none")]

        example = self._rewrite(example, _PERSON, 1, at_noun)
        if plain := [use for use in LISTS["plain_uses"] if use.startswith(f"{name} ")]:
            example = self._rewrite(
                example, _SENTENCE_GAP, 0.15, lambda _: [(choice(plain), "none")]
            )
        return self._rewrite(
            example, choice(_PRONOUNS[:2] * 2 + _PRONOUNS[2:]), pronoun_rate, at_pronoun
        )

    def _rewrite(
        self,
        example: Example,
        pattern: re.Pattern[str],
        rate: float,
        change: Callable[[re.Match[str]], Example],
    ) -> Example:
        def pieces() -> Iterator[Piece]:
            for text, label in example:
                position = 0
                for match in pattern.finditer(text) if label == "none" else ():
                    if self._chance(rate):
                        yield text[position : match.start()], label
                        yield from change(match)
                        position = match.end()
                yield text[position:], label

        return list(pieces())

    def _recase(self, example: Example) -> Example:
        style = self._random.random()
        if style < 0.18:
            return [(text.lower(), label) for text, label in example]
        if style < 0.25:
            return [
                (_WORD.sub(lambda w: w[0][0].upper() + w[0][1:], text), label)
                for text, label in _opening(example)
            ]
        if style < 0.27:
            return [(text.upper(), label) for text, label in _opening(example)]
        if style < 0.42:  # careless with names
            rate = self._random.choice([0.2, 0.5, 1])
            return [
                (
                    text.lower()
                    if label != "none" and text != "A" and self._chance(rate)
                    else text,
                    label,
                )
                for text, label in example
            ]
        if style < 0.45:
            return [
                (text.upper() if label != "none" and self._chance(0.4) else text, label)
                for text, label in example
            ]
        if style < 0.5:  # stray capitals
            return self._rewrite(example, _WORD, 0.02, lambda w: [(w[0].capitalize(), "none")])
        return example


def _opening(example: Example, characters: int = 500) -> Iterator[Piece]:
    for text, label in example:
        if label == "none" and len(text) > characters:
            yield text[: text.rfind(" ", 0, characters) + 1], label
            return
        yield text, label
        characters = max(characters - len(text), 0)
