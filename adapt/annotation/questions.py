"""Questions: one word to tag, or one possible boundary, asked in rounds.

A round keeps the population that it was drawn from, and each question its chance of being drawn.
Answers estimate nothing without those weights, so they are read here and never among the gold.
"""

import hashlib
import random
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from adapt.annotation import gold, versions
from adapt.annotation.checking import check_tags
from adapt.annotation.items import DEFAULT_ANNOTATOR, Item
from adapt.text.alignment import locate
from adapt.text.documents import Document, Sentence, Span, Task
from harvester.corpus import erasure, store
from harvester.corpus.store import as_json, transaction
from harvester.errors import InputError

Purpose = Literal["retrain", "audit", "teaching"]

BOUNDARY, NO_BOUNDARY = "boundary", "none"
CUT_WRONGLY, CANNOT_TELL = "cut wrongly", "cannot tell"  # answers that give no label
AROUND_A_BOUNDARY = 200  # characters shown on each side

# Conditions on a question, for `find_questions`.
IN_OPEN_ROUND = "round IN (SELECT id FROM rounds WHERE closed IS NULL)"
_UNANSWERED = "NOT EXISTS (SELECT 1 FROM finished WHERE id = item)"


class Question(msgspec.Struct, frozen=True):
    """Made by `about_word` or `about_boundary`."""

    document: str
    start: int  # of `text`, in the document
    text: str
    mark: Span  # in `text`: the word, or the one after which a sentence may end
    chance: float  # of being drawn into its round
    said: dict[str, str]  # by model: a tag, or BOUNDARY or NO_BOUNDARY
    choices: tuple[str, ...]  # in the order shown
    words: tuple[str, ...] = ()  # of the sentence, for a tag
    position: int = 0  # of the marked word among them
    details: dict[str, Any] = {}  # the asker's own, such as a stratum

    @classmethod
    def about_word(
        cls,
        document: Document,
        sentence: Sentence,
        position: int,
        chance: float,
        said: Mapping[str, str],
        also: Iterable[str] = (),
        **details: Any,
    ) -> Self:
        """The choices are what the models said and `also`, such as the runners-up."""
        text = document.text[sentence.start : sentence.end]
        mark = list(locate(text, sentence.words))[position]
        # Sorted, then shuffled by the place alone: the order cannot tell who said what.
        choices = sorted({*said.values(), *also})
        random.Random(f"{document.id} {sentence.start} {position}").shuffle(choices)
        asked = chance, dict(said), tuple(choices), sentence.words, position, details
        return cls(document.id, sentence.start, text, mark, *asked)

    @classmethod
    def about_boundary(
        cls, document: Document, end: int, chance: float, said: Mapping[str, str], **details: Any
    ) -> Self:
        """Whether a sentence ends at the offset `end`, which is just after a word or a mark."""
        start = max(0, end - AROUND_A_BOUNDARY)
        left, right = document.text[start:end], document.text[end : end + AROUND_A_BOUNDARY]
        if start and " " in left.strip():
            left = left.lstrip().partition(" ")[2]
        if end + len(right) < len(document.text):
            right = right.rpartition(" ")[0] or right
        mark = len(left.rstrip()) - len(left.split()[-1]), len(left)
        asked = chance, dict(said), (BOUNDARY, NO_BOUNDARY)
        return cls(document.id, end - len(left), left + right, mark, *asked, details=details)

    @property
    def pieces(self) -> tuple[str, str, str]:
        """The text before the mark, the marked word, and the text after it."""
        start, end = self.mark
        return self.text[:start], self.text[start:end], self.text[end:]


class Counted(msgspec.Struct, frozen=True):
    """A document of the population, with the number of its words or possible boundaries."""

    document: Document
    size: int
    totals: dict[str, float] = {}  # other sums that an estimate needs, such as predicted errors


class PopulationRow(msgspec.Struct, frozen=True):
    """What a round keeps of a `Counted`."""

    post: str | None
    writer: int  # the same number for all of an author's documents and questions in the round
    gender: str | None
    birth_year: int | None
    age: int | None
    size: int
    totals: dict[str, float]


class Asked(msgspec.Struct, frozen=True):
    """A stored question, with the answer that was given first."""

    item: Item  # its id, task, post and author
    round: int
    writer: int
    question: Question
    answer: str | None
    annotator: str | None

    @property
    def label(self) -> str | None:
        """The answer, if it is one that a model's can be compared with."""
        return None if self.answer in (CUT_WRONGLY, CANNOT_TELL) else self.answer


class Round(msgspec.Struct, frozen=True):
    id: int
    purpose: Purpose
    task: Task
    reason: str  # for the annotator, so it names no model's choice
    population: str  # in words
    details: dict[str, Any]  # the asker's own, such as the frozen candidates
    created: int
    closed: int | None
    questions: int
    waiting: int  # with no answer
    erased: int  # since they were asked

    def is_ready(self, force: bool) -> bool:
        """Whether all is answered, or anything is and that is to be made do with."""
        return not self.waiting or (force and self.waiting < self.questions)


def ask(
    db: Database,
    purpose: Purpose,
    task: Task,
    questions: Sequence[Question],
    documents: Sequence[Counted],
    *,
    reason: str,
    population: str,
    details: Mapping[str, Any] | None = None,
) -> Round:
    """Opens a round. `documents` are the whole population, and so include those asked about.

    Questions are shuffled, so that those answered by any time are a random share of them.
    `reason`, `population` and `details` outlive erasures, and must hold nothing of a post.
    """
    by_id = {each.document.id: each.document for each in documents}
    places = {(q.document, q.start + q.mark[1]) for q in questions}
    if len(places) < len(questions) or not all(0 < q.chance <= 1 for q in questions):
        raise ValueError("a round asks about each place once, with a chance above 0 and up to 1")
    with transaction(db):
        number = db.execute(
            "INSERT INTO rounds (purpose, task, reason, population, details, asked, created) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                *(purpose, task, reason, population, as_json(dict(details or {}))),
                *(len(questions), int(time.time())),
            ],
        ).lastrowid
        posts = store.stored(db, by_id)
        # An erasure may have come while the questions were being drawn.
        out = erasure.kept_out(db, [(d.id, d.author) for d in by_id.values()])
        kept = {name: d for name, d in by_id.items() if name not in out}
        writers = {name: n for n, name in enumerate(sorted({d.writer for d in kept.values()}))}
        db.conn.executemany(
            "INSERT INTO round_documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    *(number, d.id if d.id in posts else None, writers[d.writer]),
                    *(d.gender, d.birth_year, d.age, each.size, as_json(each.totals)),
                )
                for each in documents
                if (d := kept.get(each.document.id))
            ),
        )
        for question in random.Random(number).sample(questions, len(questions)):
            document = by_id[question.document]
            item = _item(number, task, question, document, document.id in posts)
            if document.id in kept and gold.add_items(db, [item]):
                row = [item.id, number, writers[document.writer], as_json(question)]
                db.execute("INSERT INTO questions VALUES (?, ?, ?, ?)", row)
        return _rounds(db, "id = ?", [number])[0]


def _item(number: int | None, task: Task, question: Question, d: Document, stored: bool) -> Item:
    place = f"{number}\n{d.id}\n{question.start}\n{question.mark}"
    item_id = hashlib.blake2b(place.encode(), digest_size=10).hexdigest()
    item = Item(item_id, task, d.id, question.start, question.text, d.id if stored else None)
    return replace(item.written_by(d), drawn="question")


def rounds(db: Database, purpose: Purpose | None = None) -> list[Round]:
    """Oldest first, open or closed."""
    return _rounds(db, "purpose = coalesce(?, purpose)", [purpose])


def open_rounds(db: Database, purpose: Purpose | None = None) -> list[Round]:
    return [each for each in rounds(db, purpose) if each.closed is None]


def pending(db: Database, purpose: Purpose, force: bool) -> tuple[Round | None, bool]:
    """The open round, and whether it is ready to be used."""
    found = next(iter(open_rounds(db, purpose)), None)
    return found, bool(found and found.is_ready(force))


def _rounds(db: Database, where: str, params: Sequence) -> list[Round]:
    stored = "SELECT count(*) FROM questions WHERE round = rounds.id"
    rows = db.execute(
        f"""SELECT id, purpose, task, reason, population, details, created, closed, ({stored}),
            ({stored} AND {_UNANSWERED}), asked - ({stored})
        FROM rounds WHERE {where} ORDER BY id""",
        params,
    )
    return [replace(Round(*row), details=msgspec.json.decode(row[5])) for row in rows]


def close_round(db: Database, number: int) -> None:
    """Its questions are offered no longer. They and their answers stay."""
    with transaction(db):
        query = "UPDATE rounds SET closed = coalesce(closed, ?) WHERE id = ?"
        if not db.execute(query, [int(time.time()), number]).rowcount:
            raise InputError(f"there is no round {number}; `harvest status` lists the open ones")


def population_of(db: Database, number: int) -> list[PopulationRow]:
    """The round's documents, less the posts erased since, whose questions have gone as well."""
    columns = ", ".join(PopulationRow.__struct_fields__)
    rows = db.execute(f"SELECT {columns} FROM round_documents WHERE round = ?", [number])
    return [replace(PopulationRow(*row), totals=msgspec.json.decode(row[-1])) for row in rows]


def questions_of(db: Database, number: int) -> list[Asked]:
    """All of a round's questions, answered or not, in the order in which they are asked."""
    return find_questions(db, "round = ?", [number])


def open_questions(db: Database) -> list[Asked]:
    """Those of open rounds that nobody has answered."""
    return find_questions(db, f"{IN_OPEN_ROUND} AND {_UNANSWERED}")


def find_questions(db: Database, where: str, params: Sequence = ()) -> list[Asked]:
    # Not a join, for which SQLite would first work out all the gold of the workspace.
    query = f"""SELECT item, round, writer, question,
            (SELECT json_extract(work, '$') FROM finished WHERE id = item),
            (SELECT annotator FROM finished WHERE id = item)
        FROM questions WHERE {where} ORDER BY rowid"""
    rows = db.execute(query, params).fetchall()
    listed = as_json([row[0] for row in rows])
    items = {item.id: item for item in gold.find_items(db, f"id IN {store.LISTED}", [listed])}
    return [
        Asked(items[item_id], number, writer, msgspec.json.decode(question, type=Question), *given)
        for item_id, number, writer, question, *given in rows
        if item_id in items
    ]


def check_answer(task: Task, given: str) -> None:
    if given in (CUT_WRONGLY, CANNOT_TELL):
        return
    if task == "tagger":
        check_tags([given])
    elif given not in (BOUNDARY, NO_BOUNDARY):
        raise InputError(f"the answer is not `{BOUNDARY}`, `{NO_BOUNDARY}` or `{CANNOT_TELL}`")


def answer(db: Database, answers: Mapping[str, str], annotator: str = DEFAULT_ANNOTATOR) -> None:
    """Stores first answers by item id, all or none. The page and files can also correct one."""
    with transaction(db):
        asked = find_questions(db, f"item IN {store.LISTED}", [as_json(list(answers))])
        if len(asked) < len(answers):
            raise InputError("there is no such question; its post may have been erased")
        for item in (each.item for each in asked):
            check_answer(item.task, answers[item.id])
            version = versions.Revision(versions.new_name(), "done", answers[item.id], origin="")
            if not versions.save(db, annotator, item.id, version):
                raise versions.Conflict(f"{annotator} has already answered {item.id} otherwise")
