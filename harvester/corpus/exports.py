"""Remembers which posts each export held, so that an erasure can name the exports it outdates."""

import hashlib
import os
import time
from array import array
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec
from sqlite_utils import Database, Migrations

from harvester.corpus import store
from harvester.workspace import migrate

MIGRATIONS = Migrations("exports")
_ERASURES = "erasures"


@MIGRATIONS()
def create_exports(db: Database) -> None:
    db.execute("""
        CREATE TABLE exports (
            id INTEGER PRIMARY KEY,
            folder TEXT NOT NULL,
            written INTEGER NOT NULL,
            format TEXT NOT NULL,
            posts INTEGER NOT NULL,
            stale INTEGER NOT NULL DEFAULT 0,
            members BLOB NOT NULL
        )""")


class PastExport(msgspec.Struct, frozen=True):
    folder: str
    written: int
    format: str
    posts: int
    stale: bool  # it holds a post that has since been erased
    present: bool  # its folder is still where it was written


def marks(ids: Iterable[str]) -> bytes:
    """Eight bytes a post that recognise its id without holding it."""
    return b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in ids)


def remember(db: Database, folder: Path, file_format: str, members: bytes | bytearray) -> int:
    """Records an export, given the `marks` of its posts, and returns its number."""
    with store.transaction(db):
        cursor = db.execute(
            "INSERT INTO exports (folder, written, format, posts, members) VALUES (?, ?, ?, ?, ?)",
            [str(folder), int(time.time()), file_format, len(members) // 8, members],
        )
    return int(cursor.lastrowid or 0)


def drop_replaced(db: Database, folder: Path, newest: int) -> None:
    with store.transaction(db):
        db.execute("DELETE FROM exports WHERE folder = ? AND id < ?", [str(folder), newest])


def holding(db: Database, ids: Collection[str]) -> dict[int, str]:
    """The numbers and folders of the exports that hold any of these posts."""
    if not ids:
        return {}
    wanted = set(array("q", marks(ids)))
    return {
        number: folder
        for number, folder, members in db.execute("SELECT id, folder, members FROM exports")
        if not wanted.isdisjoint(memoryview(members).cast("q"))
    }


def note_erasure(db: Database, ids: Collection[str]) -> None:
    with store.transaction(db):
        migrate(db, MIGRATIONS)
        for number in holding(db, ids):
            db.execute("UPDATE exports SET stale = 1 WHERE id = ?", [number])
        store.set_setting(db, _ERASURES, erasures(db) + 1)


def erasures(db: Database) -> int:
    """How many times posts have been erased. Work that began at a lower count may hold one."""
    return int(store.get_setting(db, _ERASURES, 0))


def past_exports(db: Database) -> list[PastExport]:
    rows = db.execute("SELECT folder, written, format, posts, stale FROM exports ORDER BY id")
    return [
        PastExport(folder, written, file_format, posts, bool(stale), os.access(folder, os.F_OK))
        for folder, written, file_format, posts, stale in rows
    ]
