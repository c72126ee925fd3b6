"""Erasure of posts together with what was made from them: gold and models."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from harvester.workspace import Workspace

if TYPE_CHECKING:
    from sqlite_utils import Database

    from harvester.erasure import Forgotten


class Request(msgspec.Struct, frozen=True):
    posts: tuple[str, ...] = ()  # ids or links
    authors: tuple[str, ...] = ()
    before: str | None = None  # for retention: a month
    older_than: int | None = None  # or a number of months
    include_gold: bool = False  # retention takes annotated posts too
    dry_run: bool = False


class Erasure(msgspec.Struct, frozen=True):
    posts: Forgotten
    annotated: int  # of the erased posts
    models: list[str]  # deleted, having learned from one of them


def forget(workspace: Workspace, request: Request) -> Erasure:
    from adapt.annotation.gold import annotated_posts
    from adapt.registry import Registry
    from harvester import erasure

    annotated: set[str] = set()
    models: list[str] = []

    def survey(db: Database, posts: Sequence[str]) -> None:
        annotated.update(annotated_posts(db).intersection(posts))
        models.extend(version.name for version in Registry(workspace).trained_on(db, posts))

    forgotten = erasure.forget(
        workspace,
        posts=request.posts,
        authors=request.authors,
        before=request.before,
        older_than=request.older_than,
        survey=survey,
        hook=erase_derived,
        spare=None if request.include_gold else annotated_posts,
        dry_run=request.dry_run,
    )
    return Erasure(forgotten, len(annotated), models)


def erase_derived(db: Database, posts: Sequence[str]) -> None:
    """The hook of every erasure, whether asked for or found necessary by a harvest."""
    from adapt.annotation.gold import erase_gold
    from adapt.registry import Registry

    _, _, file = db.execute("PRAGMA database_list").fetchone()
    erase_gold(db, posts)
    Registry(Workspace(Path(file).parent)).erase(db, posts)
