"""One annotator's view of the batches: the queue, an item ready to edit, and saving it."""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
from sqlite_utils import Database

from adapt.annotation import gold
from adapt.annotation.checking import Written, annotation_of, is_complete, locate
from adapt.annotation.gold import Sentences
from adapt.annotation.items import Item, State
from adapt.annotation.parts import Part, part_of
from adapt.text.documents import Task
from adapt.text.tokenizer import words
from harvester.corpus import store
from harvester.errors import InputError
from harvester.groups import Groups

CONTEXT = 240  # characters of the post shown on each side of a sentence


class NoSuchItem(InputError):
    """It was never drawn, or its post has been erased since."""


class QueueEntry(msgspec.Struct, frozen=True):
    id: str
    task: Task
    part: Part
    groups: tuple[str, ...]
    state: State | Literal["new"]  # for this annotator
    taken: bool  # someone else has finished or skipped it


class EditableToken(msgspec.Struct, frozen=True):
    text: str
    gap: str  # the white space after it
    tag: str
    doubtful: bool
    ends: bool  # it is the last of its sentence


class EditableItem(msgspec.Struct, frozen=True):
    tokens: list[EditableToken]
    before: str
    after: str
    model: str | None  # that made the suggestions


def queue(db: Database, annotator: str) -> list[QueueEntry]:
    """The items of every batch, in working order, each in the groups that its batch knew."""
    groups = {
        batch: msgspec.json.decode(settings, type=Groups)
        for batch, settings in db.execute(
            "SELECT id, json_extract(settings, '$.groups') FROM batches"
        )
    }
    rows = db.execute(
        """SELECT items.id, task, coalesce(author, document), batch, gender, birth_year,
            coalesce(max(state) FILTER (WHERE annotator = :name), 'new'),
            count(state) FILTER (WHERE annotator != :name AND state != 'draft')
        FROM items LEFT JOIN annotations ON item = items.id
        WHERE batch IS NOT NULL GROUP BY items.rowid ORDER BY items.rowid""",
        {"name": annotator},
    )
    return [
        QueueEntry(
            item_id, task, part_of(writer), groups[batch].of(gender, born), state, bool(others)
        )
        for item_id, task, writer, batch, gender, born, state, others in rows
    ]


def sheet(db: Database, annotator: str, item_id: str) -> EditableItem:
    """Their own work so far, else what was offered. Never another annotator's."""
    item = _item(db, item_id)
    work = gold.annotations_by(db, annotator, "item = ?", [item_id])
    _, sentences = work.get(item_id, (None, item.offered.sentences))
    post = db.execute("SELECT text FROM posts WHERE id = ?", [item.post]).fetchone()
    text, end = post[0] if post else "", item.start + len(item.text)
    before, after = text[: item.start], text[end:]
    return EditableItem(
        list(_tokens(item, sentences)),
        before if len(before) <= CONTEXT else "…" + before[-CONTEXT:].partition(" ")[2],
        after if len(after) <= CONTEXT else after[:CONTEXT].rpartition(" ")[0] + "…",
        item.offered.model,
    )


def save(
    db: Database, annotator: str, item_id: str, state: State, written: Sequence[Written]
) -> None:
    with store.transaction(db):
        item = _item(db, item_id)
        sentences = annotation_of(item, written)
        if state == "done" and not is_complete(item, sentences):
            raise InputError("a word has no tag yet; tag it, or save the item as a draft")
        gold.save_annotations(db, annotator, state, [(item_id, sentences)])


def _item(db: Database, item_id: str) -> Item:
    for item in gold.find_items(db, "id = ? AND batch IS NOT NULL", [item_id]):
        return item
    raise NoSuchItem("there is no such item; its post may have been erased")


def _tokens(item: Item, sentences: Sentences) -> Iterator[EditableToken]:
    forms: list[str] = []
    tags: list[str] = []
    for sentence in sentences:
        found = sentence.words or words(item.text[sentence.start : sentence.end])
        forms += found
        tags += sentence.tags or [""] * len(found)
    spans = list(locate(item.text, forms))
    nexts = [start for start, _ in spans[1:]] + [spans[-1][1]]
    ends, doubtful = {s.end for s in sentences}, set(item.offered.doubtful)
    for (start, end), following, tag in zip(spans, nexts, tags, strict=True):
        text, gap = item.text[start:end], item.text[end:following]
        yield EditableToken(text, gap, tag, end in doubtful, end in ends)
