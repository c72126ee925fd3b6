"""Erasure of posts together with what was made from them: gold, models and a teacher's tags."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from harvester.workspace import Workspace

if TYPE_CHECKING:
    from sqlite_utils import Database

    from harvester.corpus.erasure import Forgotten


class ErasureRequest(msgspec.Struct, frozen=True):
    posts: tuple[str, ...] = ()  # ids or links
    authors: tuple[str, ...] = ()
    before: str | None = None  # for retention: a month
    older_than: int | None = None  # or a number of months
    include_gold: bool = False  # retention takes annotated posts too
    dry_run: bool = False


class Erasure(msgspec.Struct, frozen=True):
    posts: Forgotten
    annotated: int  # of the erased posts
    outside: int  # documents of imported gold that are no stored post, but bore a name asked for
    models: list[str]  # deleted, having learned from one of them


def forget(workspace: Workspace, request: ErasureRequest) -> Erasure:
    from adapt.annotation import gold
    from adapt.registry import Registry
    from harvester.corpus import erasure, exports

    registry = Registry(workspace)
    annotated: set[str] = set()
    outside: set[str] = set()
    models: list[str] = []

    def survey(db: Database, posts: Sequence[str]) -> None:
        # Imported gold has its author as it was written: a name, or an exported id.
        names = [name.strip(" /@").rpartition("/")[2].lower() for name in request.authors]
        names += [workspace.key(db).author(name) for name in names]
        items = gold.outside_items(db, map(str.strip, request.posts), names)
        outside.update(items.values())
        annotated.update(gold.annotated_posts(db).intersection(posts))
        models.extend(version.name for version in registry.trained_on(db, [*posts, *outside]))
        if items and not request.dry_run:
            gold.erase_items(db, items)
            registry.erase(db, outside)
            exports.note_erasure(db, ())  # so that their bytes are scrubbed too

    forgotten = erasure.forget(
        workspace,
        posts=request.posts,
        authors=request.authors,
        before=request.before,
        older_than=request.older_than,
        survey=survey,
        hook=erase_derived,
        spare=None if request.include_gold else gold.annotated_posts,
        dry_run=request.dry_run,
    )
    return Erasure(forgotten, len(annotated), len(outside), models)


def erase_derived(db: Database, posts: Sequence[str]) -> None:
    """The hook of every erasure, whether asked for or found necessary by a harvest."""
    from adapt.annotation.gold import erase_gold
    from adapt.registry import Registry
    from adapt.retrain.teacher_cache import erase_labels

    _, _, file = db.execute("PRAGMA database_list").fetchone()
    workspace = Workspace(Path(file).parent)
    erase_gold(db, posts)
    Registry(workspace).erase(db, posts)
    erase_labels(workspace, posts)
