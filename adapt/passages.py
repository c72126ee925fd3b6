"""Plain text or JSON lines of any size, read in flat memory and split into sentences."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import msgspec

from adapt.documents import Span
from harvester import files
from harvester.errors import InputError

BATCH = 2**18  # characters

Split = Callable[[Sequence[str]], list[list[Span]]]

_UP_TO_LAST_BLANK_LINE = re.compile(r".*\n[^\S\n]*\n", re.DOTALL)
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_JSON_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"[^"\n]*"\s*:')


class Passage(msgspec.Struct, frozen=True):
    """One record of JSON lines, or a stretch of plain text that ends where a sentence does."""

    text: str
    sentences: list[Span]
    line: int | None = None  # a record's line in its file; None for plain text
    id: Any = None  # a record's own `id`, if it has one

    def sentence_texts(self) -> list[str]:
        """Each sentence on one line, with every run of white space as one space."""
        return [" ".join(self.text[start:end].split()) for start, end in self.sentences]


class _Record(msgspec.Struct):
    text: str
    id: Any = None


def read_passages(path: Path, split: Split) -> Iterator[list[Passage]]:
    """Batches of a file's passages, in order. Standard input's first bytes tell its format."""
    name, empty = files.display_name(path), True
    with files.open_bytes(path) as stream:
        is_json = _looks_like_json(stream) if path == files.STDIN else files.is_json_lines(path)
        for batch in (_records if is_json else _plain)(files.as_text(stream), name, split):
            empty = False
            yield batch
    if empty:
        raise InputError(f"{name} is empty; give plain text, or JSON lines with `text`")


def _looks_like_json(stream: io.BufferedReader) -> bool:
    return bool(_JSON_OBJECT.match(stream.peek(256)))


def _records(text: TextIO, name: str, split: Split) -> Iterator[list[Passage]]:
    numbered = files.json_records(text, name, _Record)
    while True:
        batch, size = [], 0
        for line, record in numbered:
            batch.append((line, record))
            size += len(record.text) + 100  # so that empty records fill a batch too
            if size >= BATCH:
                break
        if not batch:
            return
        found = split([record.text for _, record in batch])
        yield [Passage(r.text, s, line, r.id) for (line, r), s in zip(batch, found, strict=True)]


def _plain(text: TextIO, name: str, split: Split) -> Iterator[list[Passage]]:
    rest = ""
    while more := text.read(BATCH):
        if "\0" in more:
            raise InputError(f"{name} is not UTF-8 text; save it as UTF-8")
        block = rest + more
        passage = _finished_part(block, split) if len(more) == BATCH else _whole(block, split)
        rest = block[len(passage.text) :]
        if passage.text.strip():
            yield [passage]
    if rest.strip():
        yield [_whole(rest, split)]


def _whole(text: str, split: Split) -> Passage:
    return Passage(text, split([text])[0])


def _finished_part(block: str, split: Split) -> Passage:
    """The start of a block, up to a boundary that the text still to come cannot move."""
    earliest = len(block) - BATCH  # what is held back never outgrows a batch
    if paragraphs := _UP_TO_LAST_BLANK_LINE.match(block, earliest):
        return _whole(block[: paragraphs.end()], split)
    # The last boundary was judged without the words after it, so two sentences wait.
    sentences = split([block])[0]
    for waiting in (2, 1):
        if len(sentences) > waiting and (cut := sentences[-waiting][0]) >= earliest:
            return Passage(block[:cut], sentences[:-waiting])
    words = _UP_TO_LAST_SPACE.match(block, earliest)
    return _whole(block[: words.end()] if words else block, split)
