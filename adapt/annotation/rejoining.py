"""Finds the items again in a file that an outside editor has saved: by id, then by text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from adapt.annotation.checking import Written, annotation_of
from adapt.annotation.exporting import ID_PREFIX
from adapt.annotation.items import Item, Sentences
from adapt.corpora.conllu import FORM, UPOS, XPOS, conllu_blocks
from adapt.text.alignment import comparable
from adapt.text.documents import Task
from harvester.errors import InputError

_ID = re.compile(rf"{ID_PREFIX}([0-9a-f]{{20}})", re.IGNORECASE)
_WORD_ROW = re.compile(r"^\d+(?:\t.*|(?: +\S+){9} *)$", re.MULTILINE)
_NOT_A_COMMENT = re.compile(r"^[^#\s]", re.MULTILINE)


class Piece(NamedTuple):
    """A sentence of the file, with the item id that stands directly above it."""

    line: int
    id: str | None
    written: Written
    text: str  # comparable


class Rejoined(NamedTuple):
    line: int
    item: Item
    sentences: Sentences


def rejoin(text: str, name: str, items: Sequence[Item]) -> tuple[list[Rejoined], int] | None:
    """The items that a file annotates, and how many of its items are no longer stored.

    None if it is not an exported batch: it has no item id, and most of its text is no item's.
    """
    # One row is no proof of CoNLL-U: a sentence of ten words may start with a number.
    in_rows = 2 * len(_WORD_ROW.findall(text)) > len(_NOT_A_COMMENT.findall(text))
    task: Task = "tagger" if in_rows else "splitter"
    pieces = list(_conllu(text, name) if task == "tagger" else _lines(text))
    runs = list(_runs(pieces, _Index([item for item in items if item.task == task])))
    if not _ID.search(text) and 2 * sum(len(run) for item, run in runs if item) <= len(pieces):
        return None
    found: dict[str, Rejoined] = {}
    gone = set()
    for item, run in runs:
        try:
            if item is None and run[0].id:
                gone.add(run[0].id)
            elif item is None:
                raise InputError(
                    "this text belongs to no item; put it back as it was, or delete it"
                )
            elif item.id in found:
                raise InputError(f"this item also stands at line {found[item.id].line}; keep one")
            else:
                sentences = annotation_of(item, [piece.written for piece in run])
                found[item.id] = Rejoined(run[0].line, item, sentences)
        except InputError as error:
            lines = f"lines {run[0].line} to {run[-1].line}" if run[1:] else f"line {run[0].line}"
            raise InputError(f"{name}, {lines}: {error}") from None
    if not found:
        raise InputError(
            f"none of the items of {name} is in this workspace; check --workspace, or export again"
        )
    return list(found.values()), len(gone)


def _conllu(text: str, name: str) -> Iterator[Piece]:
    for block in conllu_blocks(text.split("\n"), name):
        rows = block.words
        named = _ID.search(" ".join(block.comments))
        tags = tuple("" if row[XPOS] == "_" else row[XPOS].upper() for row in rows)
        if named and not any(tags) and any(row[UPOS] != "_" for row in rows):
            raise InputError(
                f"{name}, line {block.line}: Penn tags belong in XPOS, the fifth column; move them"
            )
        words = tuple(row[FORM] for row in rows)
        item_id = named and named[1].lower()
        yield Piece(block.line, item_id, Written(words, tags), comparable("".join(words)))


def _lines(text: str) -> Iterator[Piece]:
    item_id, in_heading = None, True
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if named := _ID.search(line):
            item_id, in_heading = named[1].lower(), False
        elif line and not (in_heading and line.startswith("#")):
            yield Piece(number, item_id, Written((line,)), comparable(line))
            item_id, in_heading = None, False


class _Index:
    """Items by id and by text. Of several with one text, each is handed out once, in order."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.by_id = {item.id: item for item in items}
        self._by_text: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            self._by_text[comparable(item.text)].append(item)
        self._texts = sorted(self._by_text)

    def take(self, item: Item) -> None:
        if item in (same := self._by_text[comparable(item.text)]):
            same.remove(item)

    def spelled_by(self, pieces: Sequence[Piece], first: int) -> tuple[Item, int] | None:
        """The longest item that pieces from `first` on spell, and the piece after its last."""
        text, longest = "", None
        for last in range(first, len(pieces)):
            text += pieces[last].text
            place = bisect_left(self._texts, text)
            if place == len(self._texts) or not self._texts[place].startswith(text):
                break
            if self._by_text.get(text):
                longest = self._by_text[text][0], last + 1
        return longest


def _runs(pieces: Sequence[Piece], index: _Index) -> Iterator[tuple[Item | None, Sequence[Piece]]]:
    """Cuts the pieces into runs that are one item each."""
    first = 0
    while first < len(pieces):
        item_id, end = pieces[first].id, first + 1
        item = index.by_id.get(item_id or "")
        # An unknown id is an erased item's, and must not claim another with its text ("Thanks.").
        if item_id is None and (spelled := index.spelled_by(pieces, first)):
            item, end = spelled
        elif item_id:
            missing = len(comparable(item.text)) - len(pieces[first].text) if item else 1
            while missing > 0 and end < len(pieces) and pieces[end].id in (None, item_id):
                missing -= len(pieces[end].text) if item else 0
                end += 1
        if item:
            index.take(item)
        yield item, pieces[first:end]
        first = end
