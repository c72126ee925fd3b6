"""Anonymises a file of JSON lines, a batch at a time."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from harvester.anonymiser import Anonymised, Passage, anonymise
from harvester.anonymiser.word_lists import NO_LISTS, WordLists
from harvester.common.files import display_name, json_lines
from harvester.errors import InputError

MAX_TEXT = 2_000_000  # characters; a text is read whole, since a name is known by all its mentions
BATCH = 200_000  # characters


class _Line(msgspec.Struct):
    text: str


def anonymise_file(
    path: Path, seed: int = 0, lists: WordLists = NO_LISTS
) -> Iterator[list[Anonymised]]:
    """Yields results in the order of the lines. Each line is a post of its own."""
    batch: list[Passage] = []
    size = 0
    for number, line in enumerate(json_lines(path, _Line), 1):
        if len(line.text) > MAX_TEXT:
            raise InputError(
                f"{display_name(path)}: text {number} has over {MAX_TEXT:,} characters; "
                "divide it among several lines"
            )
        digest = hashlib.blake2b(f"{seed} {line.text}".encode()).digest()
        batch.append(Passage((line.text,), digest))
        size += len(line.text) + 1
        if size >= BATCH:
            yield [result for (result,) in anonymise(batch, lists)]
            batch, size = [], 0
    yield [result for (result,) in anonymise(batch, lists)]
