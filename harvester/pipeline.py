"""Takes the posts of any source into the corpus, and accounts for each of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from harvester import erasure, store
from harvester.funnel import ERASED, EXPIRED, KNOWN, REMOVED, Funnel
from harvester.sources.base import RawPost
from harvester.workers import WORTH_WORKERS, spread
from harvester.workspace import Workspace

if TYPE_CHECKING:
    from sqlite_utils import Database

    from classifier.author import AuthorModel

_POSTS_A_TASK = 100


class Intake:
    """One harvest's way into the corpus, and its record of what happened."""

    def __init__(
        self,
        workspace: Workspace,
        db: Database,
        *,
        hook: erasure.ErasureHook | None = None,
        author_model: AuthorModel | None = None,
        jobs: int = 1,
    ) -> None:
        self.workspace = workspace
        self.db = db
        self.key = workspace.key(db)
        self.funnel = Funnel()
        self.erased = 0  # stored posts that turned out to have been removed since
        self.gaps: list[object] = []
        self.failures: list[str] = []
        self.jobs = jobs
        self._hook = hook
        self._author_model = author_model
        self._workers_started = False

    def take(
        self,
        posts: Sequence[RawPost],
        settled: bool = True,
        also: Callable[[], object] = lambda: None,
    ) -> None:
        """Stores the posts that qualify, and runs `also` in the same transaction.

        A cursor committed ahead of its posts would leave a gap that no rerun fills.
        """
        fresh, known = self._screen(self._surviving(posts))
        prepared = self._prepare(fresh, settled)
        with store.transaction(self.db):
            stored = store.save_posts(self.db, prepared)
            if settled:
                store.settle(self.db, known)
            also()
        self.funnel.stored += stored
        self.funnel.drop(KNOWN, len(prepared) - stored)

    def erase(self, ids: Collection[str]) -> None:
        """Keeps out posts that are gone from Reddit, and deletes those that are stored."""
        if ids:
            self.erased += erasure.erase(self.db, ids, self._hook)

    def _surviving(self, posts: Sequence[RawPost]) -> list[RawPost]:
        """Drops removed posts for good: another record of one may still hold its text."""
        removed = [self.key.post(post.id) for post in posts if post.removed]
        self.erase(removed)
        self.funnel.drop(REMOVED, len(removed))
        return [post for post in posts if not post.removed]

    def _screen(self, posts: Sequence[RawPost]) -> tuple[list[RawPost], set[str]]:
        """The posts worth the costly stages, and the ids of those that are already stored."""
        ids = [self.key.post(post.id) for post in posts]
        authors = [self.key.author(post.author) if post.author else None for post in posts]
        kept_out = store.tombstoned(self.db, filter(None, ids + authors))
        known = store.stored(self.db, ids)
        first_month = store.get_setting(self.db, store.FIRST_MONTH, "")
        fresh = []
        for post, post_id, author in zip(posts, ids, authors, strict=True):
            if post_id in known:
                self.funnel.drop(KNOWN)
            elif post_id in kept_out or author in kept_out:
                self.funnel.drop(ERASED)
            elif first_month and post.month < first_month:
                self.funnel.drop(EXPIRED)
            else:
                fresh.append(post)
        return fresh, known

    def _prepare(self, posts: Sequence[RawPost], settled: bool) -> list[store.StoredPost]:
        if not posts:
            return []
        from harvester.stages import prepare

        work = partial(prepare, key=self.key, model=self._author_model, settled=settled)
        tasks = [posts[at : at + _POSTS_A_TASK] for at in range(0, len(posts), _POSTS_A_TASK)]
        self._workers_started |= self.jobs > 1 and len(posts) >= WORTH_WORKERS
        prepared = []
        for kept, dropped in spread(work, tasks, self.jobs if self._workers_started else 1):
            prepared += kept
            self.funnel.dropped += dropped
        return prepared
