"""The file that keeps a teacher's tags between runs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from harvester.corpus import derived, erasure, store
from harvester.errors import TryAgain
from harvester.workspace import Workspace


def cache_path(workspace: Workspace) -> Path:
    return workspace.path / "teacher-labels.db"


@contextmanager
def caching(workspace: Workspace, posts: Collection[str]) -> Iterator[None]:
    """Wraps the labelling of these posts, so that an erasure finds them even in the midst of it.

    Tags lie under hashes that only the teacher can repeat, so one post takes them all along.
    """
    with workspace.open() as db:
        with store.transaction(db):
            if len(store.stored(db, posts)) < len(set(posts)):
                raise TryAgain("a post was erased while a model learned from it; retrain again")
            derived.record_own(db, cache_path(workspace), "labels", posts)
            erasures = erasure.erasures(db)
        try:
            yield
        finally:
            if erasure.erasures(db) != erasures:  # Labelling may have made the file anew.
                derived.delete(cache_path(workspace))
