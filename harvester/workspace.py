"""The folder that holds one corpus: its database, models, reports and locks."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from harvester.corpus import store
from harvester.corpus.key import Key, key_path, make_key, read_key
from harvester.errors import InputError, TryAgain

if TYPE_CHECKING:
    from sqlite_utils import Database, Migrations

BUSY_TIMEOUT_SECONDS = 600
_FINGERPRINT = "key fingerprint"


class Workspace:
    """Names the folder; nothing is read or made until it is opened."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.database = self.path / "corpus.db"
        self.models = self.path / "models"
        self.reports = self.path / "reports"

    def exists(self) -> bool:
        return self.database.is_file()

    def open(self, *migrations: Migrations, create: bool = False) -> Database:
        """Opens the database, with the corpus's tables and those of `migrations` up to date.

        The result closes itself in a `with` block, and belongs to the thread that opened it.
        """
        from sqlite_utils import Database

        from harvester.corpus.schema import CORPUS

        self._require(create)
        db = Database(
            sqlite3.connect(self.database, timeout=BUSY_TIMEOUT_SECONDS), execute_plugins=False
        )
        try:
            self._configure(db)
            migrate(db, CORPUS, *migrations)
        except BaseException:
            db.close()
            raise
        return db

    def key(self, db: Database) -> Key:
        """The key of this corpus. The first call binds the corpus to it, making it if need be."""
        path = key_path()
        if path.resolve().is_relative_to(self.path.resolve()):
            raise InputError(
                f"the key {path} would lie inside the workspace, where it undoes the pseudonyms "
                "of any copy; set HARVEST_KEY_FILE to a path outside it, or use another --workspace"
            )
        advice = "set HARVEST_KEY_FILE to the key it was made with, or start a new --workspace"
        with store.transaction(db):
            expected = store.get_setting(db, _FINGERPRINT)
            if not path.exists():
                if expected:
                    raise InputError(f"the key of {self.path} is not at {path}; {advice}")
                make_key(path)
            key = read_key(path)
            if expected is None:
                store.set_setting(db, _FINGERPRINT, key.fingerprint)
            elif key.fingerprint != expected:
                raise InputError(f"{path} is not the key of {self.path}; {advice}")
        return key

    @contextmanager
    def lock(self, name: str, wait: float = 0) -> Iterator[None]:
        """Lets one process at a time do the named work. A killed process leaves no lock behind."""
        from filelock import FileLock, Timeout

        self._require(create=False)
        try:
            held = FileLock(self.path / "locks" / f"{name}.lock").acquire(timeout=wait)
        except Timeout:
            raise TryAgain(
                f"another {name} is running in {self.path}; run this again when it has finished"
            ) from None
        with held:
            yield

    def _require(self, create: bool) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"the workspace {self.path} is a file; give --workspace a folder")
        if create:
            self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        elif not self.exists():
            raise InputError(
                f"there is no corpus in {self.path}; check --workspace, or make one with "
                "`harvest --subreddit NAME`"
            )

    def _configure(self, db: Database) -> None:
        try:
            journal_mode = db.journal_mode
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.database}: {error}; restore it from a backup, or use another --workspace"
            ) from error
        if journal_mode != "wal":
            # SQLite does not wait for other connections when it changes the journal mode.
            with self.lock("set-up", wait=BUSY_TIMEOUT_SECONDS):
                db.enable_wal()
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA foreign_keys = ON")


def migrate(db: Database, *migrations: Migrations) -> None:
    """Applies what is pending, and refuses tables that a later version has changed."""
    for steps in migrations:
        known = {step.name for step in steps._migrations}
        if any(step.name not in known for step in steps.applied(db)):
            raise InputError(
                "this workspace was written by a newer version of cohort-harvest; upgrade to use it"
            )
        if steps.pending(db):
            with store.transaction(db):
                steps.apply(db)
