"""Plain text, JSON lines or CoNLL-U of any size, read a batch at a time in flat memory."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, TextIO, TypeVar

import msgspec

from adapt.corpora.conllu import Block, conllu_blocks
from adapt.text.documents import Span
from harvester.common import files
from harvester.errors import InputError

BATCH = 2**18  # characters
CONLLU_BATCH = 2000  # sentences

T = TypeVar("T")
Format = Literal["conllu", "json", "plain"]
Split = Callable[[Sequence[str]], list[list[Span]]]

_UP_TO_LAST_BLANK_LINE = re.compile(r".*\n[^\S\n]*\n", re.DOTALL)
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_CONLLU = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n")
_JSON_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"[^"\n]*"\s*:')


class SplitPassage(msgspec.Struct, frozen=True):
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


class Input(NamedTuple):
    """An open file of text to work on."""

    text: TextIO
    name: str
    format: Format

    def passages(self, split: Split) -> Iterator[list[SplitPassage]]:
        if self.format == "conllu":
            raise InputError(f"{self.name} is CoNLL-U, and so is split already; give its text")
        batches = (_records if self.format == "json" else _plain)(self.text, self.name, split)
        return _some(batches, f"{self.name} is empty; give plain text, or JSON lines with `text`")

    def blocks(self) -> Iterator[list[Block]]:
        lines = (line for _, line in files.numbered_lines(self.text, self.name))
        blocks = conllu_blocks(lines, self.name)
        batches = iter(lambda: list(islice(blocks, CONLLU_BATCH)), [])
        return _some(batches, f"{self.name} has no sentences; give CoNLL-U with a line a word")


@contextmanager
def open_input(path: Path) -> Iterator[Input]:
    """The file's name tells its format, or else its first lines do, once unpacked."""
    with files.open_bytes(path) as stream:
        found = _format(path, stream.peek(1))
        yield Input(files.as_text(stream), files.display_name(path), found)


def _format(path: Path, head: bytes) -> Format:
    if files.plain_suffix(path) == ".conllu" or _CONLLU.match(head):
        return "conllu"
    return "json" if files.is_json_lines(path) or _JSON_OBJECT.match(head) else "plain"


def _some(batches: Iterator[list[T]], complaint: str) -> Iterator[list[T]]:
    first = next(batches, None)
    if first is None:
        raise InputError(complaint)
    return chain([first], batches)


def _records(text: TextIO, name: str, split: Split) -> Iterator[list[SplitPassage]]:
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
        yield [
            SplitPassage(r.text, s, line, r.id) for (line, r), s in zip(batch, found, strict=True)
        ]


def _plain(text: TextIO, name: str, split: Split) -> Iterator[list[SplitPassage]]:
    rest = ""
    while more := text.read(BATCH):
        if "\0" in more:
            raise InputError(f"{name} is not UTF-8 text; save it as UTF-8, or unpack it")
        block = rest + more
        passage = _finished_part(block, split) if len(more) == BATCH else _whole(block, split)
        rest = block[len(passage.text) :]
        if passage.text.strip():
            yield [passage]
    if rest.strip():
        yield [_whole(rest, split)]


def _whole(text: str, split: Split) -> SplitPassage:
    return SplitPassage(text, split([text])[0])


def _finished_part(block: str, split: Split) -> SplitPassage:
    """The start of a block, up to a boundary that the text still to come cannot move."""
    earliest = len(block) - BATCH  # what is held back never outgrows a batch
    if paragraphs := _UP_TO_LAST_BLANK_LINE.match(block, earliest):
        return _whole(block[: paragraphs.end()], split)
    # The last boundary was judged without the words after it, so two sentences wait.
    sentences = split([block])[0]
    for waiting in (2, 1):
        if len(sentences) > waiting and (cut := sentences[-waiting][0]) >= earliest:
            return SplitPassage(block[:cut], sentences[:-waiting])
    words = _UP_TO_LAST_SPACE.match(block, earliest)
    return _whole(block[: words.end()] if words else block, split)
