"""Takes the posts of any source into the corpus, and accounts for each of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from harvester.corpus import erasure, store
from harvester.corpus.funnel import ERASED, EXPIRED, KNOWN, REMOVED, Funnel
from harvester.intake.portions import Portion, completed, without_removed
from harvester.sources.base import RawPost
from harvester.workspace import Workspace

if TYPE_CHECKING:
    from sqlite_utils import Database

    from classifier.author import AuthorModel

AnyPost = TypeVar("AnyPost", RawPost, store.StoredPost)
Marks = tuple[str, str | None, str]  # the keyed hashes of a post and of its author, and its month


class Intake:
    """One harvest's way into the corpus, and its record of what happened."""

    def __init__(
        self,
        workspace: Workspace,
        db: Database,
        *,
        author_model: AuthorModel | None = None,
    ) -> None:
        self.workspace = workspace
        self.db = db
        self.key = workspace.key(db)
        self.funnel = Funnel()
        self.erased = 0  # stored posts that turned out to have been removed since
        self.gaps: list[object] = []
        self.failures: list[str] = []
        self.notes: list[str] = []  # what was assumed of a source, or could not be known
        # For `stages.prepare`, in whichever process it runs.
        self.stage_options: dict[str, Any] = {"model": author_model}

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
        fresh, known = self.worth_preparing(posts, self.funnel.dropped)
        ready = completed((Portion(), fresh), self.key, self.stage_options | {"settled": settled})
        self.funnel.dropped += ready.dropped
        self.take_prepared(ready.posts, removed, known if settled else (), also)

    def worth_preparing(
        self, posts: Sequence[RawPost], dropped: Counter[str]
    ) -> tuple[list[RawPost], set[str]]:
        """The posts worth the costly stages, and the ids of those that are already stored."""
        marks = [
            (self.key.post(post.id), post.author and self.key.author(post.author), post.month)
            for post in posts
        ]
        return self._screen(posts, marks, dropped)

    def take_prepared(
        self,
        posts: Sequence[store.StoredPost],
        removed: Sequence[str],
        settled: Collection[str] = (),
        also: Callable[[], object] = lambda: None,
    ) -> None:
        """Stores posts that have been through the stages, and settles others by their ids."""
        # For good: another record of a removed post may still hold its text.
        self.erase(removed)
        self.funnel.drop(REMOVED, len(removed))
        marks = [(post.id, post.author, post.month) for post in posts]
        fresh, known = self._screen(posts, marks, self.funnel.dropped)
        with store.transaction(self.db):
            stored = store.save_posts(self.db, fresh)
            store.settle(self.db, {*settled, *(p.id for p in posts if p.settled and p.id in known)})
            also()
        self.funnel.stored += stored
        self.funnel.drop(KNOWN, len(fresh) - stored)

    def erase(self, ids: Collection[str]) -> None:
        """Keeps out posts that are gone from Reddit, and deletes those that are stored."""
        if ids:
            self.erased += erasure.erase(self.db, ids)

    def _screen(
        self, posts: Sequence[AnyPost], marks: Sequence[Marks], dropped: Counter[str]
    ) -> tuple[list[AnyPost], set[str]]:
        if not posts:
            return [], set()
        kept_out = store.tombstoned(self.db, (name for mark in marks for name in mark[:2] if name))
        known = store.stored(self.db, (post_id for post_id, _, _ in marks))
        first_month = store.get_setting(self.db, store.FIRST_MONTH, "")
        fresh = []
        for post, (post_id, author, month) in zip(posts, marks, strict=True):
            if post_id in known:
                dropped[KNOWN] += 1
            elif post_id in kept_out or author in kept_out:
                dropped[ERASED] += 1
            elif month < first_month:
                dropped[EXPIRED] += 1
            else:
                fresh.append(post)
        return fresh, known
