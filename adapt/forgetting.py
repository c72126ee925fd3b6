"""Erasure of what was made from posts: gold and models."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harvester.workspace import Workspace

if TYPE_CHECKING:
    from sqlite_utils import Database


def erase_derived(db: Database, posts: Sequence[str]) -> None:
    """The hook of every erasure, whether asked for or found necessary by a harvest."""
    from adapt.annotation.gold import erase_gold
    from adapt.registry import Registry

    _, _, file = db.execute("PRAGMA database_list").fetchone()
    workspace = Workspace(Path(file).parent)
    erase_gold(db, posts)
    Registry(workspace).erase(db, posts)
