"""Every version of everyone's work. Nothing here overwrites: a save adds a version.

A save names the version that it builds on. If its annotator has saved another since, it is set
aside as a conflict, which changes nothing until she settles it.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace
from sqlite_utils import Database

from adapt.annotation.items import Sentences, State
from harvester.corpus.store import LISTED, as_json, transaction
from harvester.errors import InputError

# Where an annotator stands with an item. "changed" is a draft on top of her finished work.
Standing = Literal["new", "draft", "done", "changed", "skipped"]
Work = Sentences | str  # an item's annotation, or a question's answer

PAGE, RESTORED = "page", "restored"  # origins; that of a file is `FILE` and what tells it apart
FILE = "file "

_decode_work = msgspec.json.Decoder(Work).decode


class Conflict(InputError):
    """Work has changed since the version that someone wants to build on."""


class Revision(msgspec.Struct, frozen=True):
    name: str  # chosen by whoever saves it, so that a save that is sent twice is stored once
    state: State
    work: Work
    checked: tuple[int, ...] = ()  # those of the offer's doubts that the annotator has settled
    origin: str = PAGE
    base: str | None = None  # the name of the version that it builds on
    saved: int | None = None  # epoch seconds
    aside: Literal["open", "settled"] | None = None
    id: int = 0  # grows with every save in the workspace

    def says(self, state: State, work: Work) -> bool:
        return (self.state, self.work) == (state, work)


class History(list[Revision]):
    """One annotator's versions of one item, oldest first."""

    @property
    def line(self) -> list[Revision]:
        """Those that built on one another."""
        return [version for version in self if not version.aside]

    @property
    def latest(self) -> Revision | None:
        return next(reversed(self.line), None)

    @property
    def head(self) -> str | None:
        """The name that the next save must build on."""
        return self.latest.name if self.latest else None

    @property
    def verdict(self) -> Revision | None:
        """Her finishing or skipping of the item, unless she took it back."""
        last = next((v for v in reversed(self.line) if v.state != "draft"), None)
        return last if last and last.state != "reopened" else None

    @property
    def standing(self) -> Standing:
        if self.verdict is None:
            return "draft" if self.latest else "new"
        if self.verdict.state == "skipped":
            return "skipped"
        return "done" if self.verdict is self.latest else "changed"

    @property
    def conflicts(self) -> list[Revision]:
        return [version for version in self if version.aside == "open"]


def new_name() -> str:
    return secrets.token_hex(8)


def histories(
    db: Database, annotator: str, item_ids: Iterable[str], work: bool = True
) -> dict[str, History]:
    """By item id, and empty for an untouched item. Without the `work`, they are quick to read."""
    found: dict[str, History] = defaultdict(History)
    rows = db.execute(
        "SELECT item, name, state, iif(?, work, '[]'), checked, origin, base, saved, aside, id "
        f"FROM versions WHERE item IN {LISTED} AND annotator = ? ORDER BY id",
        [work, as_json(list(item_ids)), annotator],
    )
    for item, name, state, written, checked, *rest in rows:
        doubts = msgspec.json.decode(checked, type=tuple[int, ...])
        found[item].append(Revision(name, state, _decode_work(written), doubts, *rest))
    return found


def history(db: Database, annotator: str, item_id: str) -> History:
    return histories(db, annotator, [item_id])[item_id]


def finished_by(db: Database, annotator: str) -> dict[str, Work]:
    """What one annotator has finished, by item id, whether or not it is the gold."""
    query = "SELECT item, work FROM verdicts WHERE annotator = ? AND state = 'done'"
    return {item: _decode_work(work) for item, work in db.execute(query, [annotator])}


def annotators(db: Database) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT annotator FROM versions ORDER BY 1")]


def newest_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM versions").fetchone()[0])


def save(db: Database, annotator: str, item_id: str, version: Revision) -> bool:
    """False if its base is not the annotator's latest version, so that it had to be set aside."""
    with transaction(db):
        past = history(db, annotator, item_id)
        for stored in past:
            if stored.name == version.name:
                return stored.aside != "open"
        agrees = past.latest is not None and past.latest.says(version.state, version.work)
        fits = agrees or version.base == past.head
        append(db, annotator, [(item_id, version if fits else replace(version, aside="open"))])
        return fits


def restore(db: Database, annotator: str, item_id: str, name: str, seen: str) -> None:
    """Makes any version the latest again, and so settles the item's conflicts.

    `seen` names the last version that the annotator was shown, so that she overrules no other.
    """
    with transaction(db):
        past = history(db, annotator, item_id)
        chosen = next((version for version in past if version.name == name), None)
        if chosen is None or past[-1].name != seen:
            raise Conflict("this item has changed again meanwhile; choose once more")
        db.execute(
            "UPDATE versions SET aside = 'settled' "
            "WHERE item = ? AND annotator = ? AND aside = 'open'",
            [item_id, annotator],
        )
        if chosen is not past.latest:
            again = replace(chosen, name=new_name(), origin=RESTORED, base=past.head, aside=None)
            append(db, annotator, [(item_id, again)])


def append(db: Database, annotator: str, versions: Sequence[tuple[str, Revision]]) -> None:
    """Adds versions by item id, for a caller that has read their histories in this transaction."""
    now = int(time.time())
    with transaction(db):
        db.conn.executemany(
            """INSERT INTO versions
                (item, annotator, name, state, work, checked, origin, base, aside, saved, since)
            VALUES (?1, ?2, ?, ?, ?, ?, ?, ?, ?, ?, (
                SELECT coalesce(since, id) FROM verdicts
                WHERE item = ?1 AND annotator = ?2 AND state = 'done'
            ))""",
            (
                (
                    *(item_id, annotator, v.name, v.state),
                    *(as_json(v.work), as_json(v.checked), v.origin, v.base, v.aside, now),
                )
                for item_id, v in versions
            ),
        )
