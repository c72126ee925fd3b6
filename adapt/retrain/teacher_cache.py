"""The file that keeps a teacher's tags between runs, and which posts they came from."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harvester.corpus import store
from harvester.workspace import Workspace


def cache_path(workspace: Workspace) -> Path:
    return workspace.path / "teacher-labels.db"


@contextmanager
def caching(workspace: Workspace, posts: Collection[str]) -> Iterator[None]:
    """Wraps the labelling of these posts, so that an erasure finds them even in the midst of it."""
    _note(workspace, posts)
    try:
        yield
    finally:
        _note(workspace, posts)
        with workspace.open() as db:
            erase_labels(workspace, store.tombstoned(db, posts))


def erase_labels(workspace: Workspace, posts: Collection[str]) -> None:
    """Tags lie under hashes that only the teacher can repeat, so one post takes them all along."""
    path = cache_path(workspace)
    if not (posts and path.exists()):
        return
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            clean = {post for (post,) in cache.execute("SELECT id FROM posts")}.isdisjoint(posts)
    except sqlite3.DatabaseError:
        clean = False
    if not clean:
        path.unlink(missing_ok=True)


def _note(workspace: Workspace, posts: Collection[str]) -> None:
    with closing(sqlite3.connect(cache_path(workspace), timeout=60)) as cache, cache:
        cache.execute("CREATE TABLE IF NOT EXISTS posts (id TEXT PRIMARY KEY) WITHOUT ROWID")
        cache.executemany("INSERT OR IGNORE INTO posts VALUES (?)", ((post,) for post in posts))
