"""Rewrites gold text the way people type online, keeping its sentences.

Treebanks have lost their line breaks and hold few emoji, lists or missing spaces, so a splitter
that saw only them would never learn those.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from adapt.documents import Document, Sentence

_TAILS = ("🙂", "🙂", "🙂🙂", ":)", ":(", ":/", ":D", ";)", "<3", "lol", "lol", "haha", "lmao")
_BULLETS = ("- ", "* ", "-", "{}. ", "{}. ", "{}) ", "> ")
_LABELS = ("TL;DR:", "tl;dr", "TLDR:", "TL;DR -", "**TL;DR:**", "Edit:", "EDIT:", "Update:", "PS.")
_FULL_STOP = re.compile(r"(?<=\w\w)\.$")
_CLOSED = re.compile(r"[.?!][\"”')]*$")


@dataclass(frozen=True)
class _Habits:
    """How often the writer of a paragraph does each thing."""

    lower_case: float = 0.0
    no_stop: float = 0.0
    line_break: float = 0.0
    no_space: float = 0.0
    tail: float = 0.0
    bullet: float = 0.0
    wrap: float = 0.0


_WRITERS = (
    _Habits(lower_case=0.9, no_space=0.03, line_break=0.1),
    _Habits(lower_case=0.1, no_stop=0.1, no_space=0.2, tail=0.1),
    _Habits(lower_case=0.1, no_stop=0.8, line_break=1.0, tail=0.1),
    _Habits(lower_case=0.7, no_stop=0.6, line_break=0.9, tail=0.1),
    _Habits(lower_case=0.3, no_stop=0.6, line_break=1.0, bullet=1.0),
    _Habits(lower_case=0.1, no_stop=0.1, tail=0.6),
    _Habits(lower_case=0.1, no_stop=0.4),
    _Habits(wrap=1.0),
)


def restyled(document: Document, random: Random) -> Document:
    text: list[str] = []
    sentences, length = [], 0
    for paragraph in _paragraphs(document):
        for sentence, gap in _retyped(paragraph, random):
            sentences.append(Sentence(length, length + len(sentence)))
            text += sentence, gap
            length += len(sentence) + len(gap)
    return Document(document.id, "".join(text), tuple(sentences), domains=document.domains)


def _paragraphs(document: Document) -> list[list[str]]:
    paragraphs: list[list[str]] = []
    end = 0
    for sentence in document.sentences:
        if not paragraphs or document.text.count("\n", end, sentence.start) > 1:
            paragraphs.append([])
        paragraphs[-1].append(" ".join(document.text[sentence.start : sentence.end].split()))
        end = sentence.end
    return paragraphs


def _retyped(paragraph: list[str], random: Random) -> Iterator[tuple[str, str]]:
    """Each sentence of a paragraph and the gap after it."""

    def chance(probability: float) -> bool:
        return random.random() < probability

    habits = random.choice(_WRITERS)
    bullet = random.choice(_BULLETS) if chance(habits.bullet) else ""
    width, column = random.randint(35, 100) if chance(habits.wrap) else 0, 0
    for number, sentence in enumerate(paragraph, 1):
        if chance(habits.lower_case):
            sentence = (sentence[:1].lower() + sentence[1:]).replace(" I ", " i ")
        tail = chance(habits.tail)
        if chance(0.7 if tail else habits.no_stop):
            sentence = _FULL_STOP.sub("", sentence)
        if tail:
            sentence += " " + random.choice(_TAILS)
        elif chance(habits.tail / 3):
            words = sentence.split(" ")
            words[random.randrange(len(words))] += random.choice((" 🙂", "🙂"))
            sentence = " ".join(words)
        if bullet:
            sentence = bullet.format(number) + sentence
        elif number == 1 and chance(0.05):
            sentence = f"{random.choice(_LABELS)} {sentence}"
        gap = "\n" if chance(habits.line_break) else " "
        if _CLOSED.search(sentence) and sentence[-1] in ".?!" and chance(habits.no_space):
            gap = ""
        if width:
            sentence, column = _wrapped(sentence, width, column)
            following = paragraph[number].partition(" ")[0] if number < len(paragraph) else ""
            gap, column = ("\n", 0) if column + len(following) >= width else (" ", column + 1)
        yield sentence, gap if number < len(paragraph) else "\n\n"


def _wrapped(sentence: str, width: int, column: int) -> tuple[str, int]:
    """The sentence as it falls from a column of a hard-wrapped page, and where it ends."""
    lines = textwrap.wrap(
        sentence, width, initial_indent=" " * column, break_long_words=False, break_on_hyphens=False
    ) or [""]
    return "\n".join(lines).lstrip(), len(lines[-1])
