"""Takes the posts of any source into the corpus, and accounts for each of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from harvester.common.workers import WORTH_WORKERS, spread
from harvester.corpus import erasure, store
from harvester.corpus.funnel import ERASED, EXPIRED, KNOWN, REMOVED, Funnel
from harvester.sources.base import RawPost
from harvester.workspace import Workspace

if TYPE_CHECKING:
    from sqlite_utils import Database

    from classifier.author import AuthorModel
    from harvester.corpus.key import Key

AnyPost = TypeVar("AnyPost", RawPost, store.StoredPost)
Marks = tuple[str, str | None, str]  # the keyed hashes of a post and of its author, and its month

_POSTS_A_TASK = 100


def without_removed(posts: Sequence[RawPost], key: Key) -> tuple[list[str], list[RawPost]]:
    """The stored ids of the posts that are removed, and the other posts."""
    return [key.post(p.id) for p in posts if p.removed], [p for p in posts if not p.removed]


class Intake:
    """One harvest's way into the corpus, and its record of what happened."""

    def __init__(
        self,
        workspace: Workspace,
        db: Database,
        *,
        author_model: AuthorModel | None = None,
        jobs: int | None = 1,
    ) -> None:
        self.workspace = workspace
        self.db = db
        self.key = workspace.key(db)
        self.funnel = Funnel()
        self.erased = 0  # stored posts that turned out to have been removed since
        self.gaps: list[object] = []
        self.failures: list[str] = []
        self.jobs = jobs
        self.author_model = author_model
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
        removed, posts = without_removed(posts, self.key)
        marks = [
            (self.key.post(post.id), post.author and self.key.author(post.author), post.month)
            for post in posts
        ]
        fresh, known = self._screen(posts, marks, removed)
        self._save(self._prepare(fresh, settled), known if settled else (), also)

    def take_prepared(self, posts: Sequence[store.StoredPost], removed: Sequence[str]) -> None:
        """The same for posts that another machine has taken through the stages."""
        marks = [(post.id, post.author, post.month) for post in posts]
        self._save(*self._screen(posts, marks, removed))

    def erase(self, ids: Collection[str]) -> None:
        """Keeps out posts that are gone from Reddit, and deletes those that are stored."""
        if ids:
            self.erased += erasure.erase(self.db, ids)

    def _screen(
        self, posts: Sequence[AnyPost], marks: Sequence[Marks], removed: Sequence[str]
    ) -> tuple[list[AnyPost], set[str]]:
        """The posts worth the costly stages, and the ids of those that are already stored."""
        # For good: another record of a removed post may still hold its text.
        self.erase(removed)
        self.funnel.drop(REMOVED, len(removed))
        kept_out = store.tombstoned(self.db, (name for mark in marks for name in mark[:2] if name))
        known = store.stored(self.db, (post_id for post_id, _, _ in marks))
        first_month = store.get_setting(self.db, store.FIRST_MONTH, "")
        fresh = []
        for post, (post_id, author, month) in zip(posts, marks, strict=True):
            if post_id in known:
                self.funnel.drop(KNOWN)
            elif post_id in kept_out or author in kept_out:
                self.funnel.drop(ERASED)
            elif month < first_month:
                self.funnel.drop(EXPIRED)
            else:
                fresh.append(post)
        return fresh, known

    def _save(
        self,
        posts: Sequence[store.StoredPost],
        settled: Collection[str],
        also: Callable[[], object] = lambda: None,
    ) -> None:
        with store.transaction(self.db):
            stored = store.save_posts(self.db, posts)
            store.settle(self.db, settled)
            also()
        self.funnel.stored += stored
        self.funnel.drop(KNOWN, len(posts) - stored)

    def _prepare(self, posts: Sequence[RawPost], settled: bool) -> list[store.StoredPost]:
        if not posts:
            return []
        from harvester.intake.stages import prepare

        work = partial(prepare, key=self.key, model=self.author_model, settled=settled)
        tasks = [posts[at : at + _POSTS_A_TASK] for at in range(0, len(posts), _POSTS_A_TASK)]
        self._workers_started |= len(posts) >= WORTH_WORKERS
        prepared = []
        for kept, dropped in spread(work, tasks, self.jobs if self._workers_started else 1):
            prepared += kept
            self.funnel.dropped += dropped
        return prepared
