"""Erases posts: from the tables, from every later harvest, and from the bytes of the files."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec

from harvester.common.dates import parse_instant
from harvester.corpus import exports, store
from harvester.corpus.key import Key
from harvester.corpus.store import LISTED, as_json
from harvester.errors import InputError, TryAgain
from harvester.workspace import BUSY_TIMEOUT_SECONDS, Workspace

if TYPE_CHECKING:
    from sqlite_utils import Database

# Erases what was derived from these posts. It runs inside the transaction, before they go.
ErasureHook = Callable[["Database", Sequence[str]], object]

WAIT_FOR_READERS_SECONDS = 30.0
_SCRUBBED = "erasures scrubbed"

_STORED_ID = re.compile(r"[0-9a-f]{16}")
_POST_ID = re.compile(r"(?:t3_)?([0-9a-z]{1,16})")
_POST_LINK = re.compile(r"(?:/comments|/gallery|(?:^|//)(?:www\.)?redd\.it)/([0-9a-z]+)")
_USERNAME = re.compile(r"@?([\w-]+)", re.ASCII)
_USER_LINK = re.compile(r"(?:^|/)u(?:ser)?/([\w-]+)(?:[/?]|$)", re.ASCII)


class Forgotten(msgspec.Struct, frozen=True):
    """What `forget` did, or would do in a dry run."""

    erased: int
    spared: int  # old enough for retention to erase, but annotated
    stale_exports: list[str]  # folders that hold an erased post
    copies: list[str]  # ids of posts, not asked for and so kept, with the same body as one erased
    first_month: str | None  # retention keeps earlier posts out


def forget(
    workspace: Workspace,
    *,
    posts: Sequence[str] = (),
    authors: Sequence[str] = (),
    before: str | None = None,
    older_than: int | None = None,
    survey: ErasureHook | None = None,
    hook: ErasureHook | None = None,
    spare: Callable[[Database], Collection[str]] | None = None,
    dry_run: bool = False,
) -> Forgotten:
    """Erases posts by id or link, all posts of authors, or whole months, and keeps them out.

    `spare` names the posts that retention leaves alone. A post or an author that is asked for by
    name is never spared, and is kept out even if nothing of it is stored yet. `survey` is shown
    the posts before anything is erased, in a dry run too.
    """
    first_month = _first_month(before, older_than)
    if not (posts or authors or first_month):
        raise InputError("say what to forget: --post, --author, --before or --older-than")
    with workspace.open(exports.MIGRATIONS) as db:
        names = _pseudonyms(workspace.key(db), posts, authors) if posts or authors else []
        with store.transaction(db):
            asked = _ids(db, f"id IN {LISTED} OR author IN {LISTED}", names, names)
            old = _ids(db, "month < ?", first_month) - asked if first_month else set()
            spared = old.intersection(spare(db)) if old and spare else set()
            ids = sorted(asked | old - spared)
            result = Forgotten(
                erased=len(ids),
                spared=len(spared),
                stale_exports=sorted(set(exports.holding(db, ids).values())),
                copies=sorted(_copies(db, asked).difference(ids)),
                first_month=first_month,
            )
            if survey:
                survey(db, ids)
            if dry_run:
                return result
            store.add_tombstones(db, names)
            if first_month:
                _keep_out_before(db, first_month)
            erase(db, ids, hook)
        scrub(db)
    return result


def erase(db: Database, ids: Collection[str], hook: ErasureHook | None = None) -> int:
    """Tombstones posts and deletes those that are stored, whose number it returns.

    Their bytes stay in the files until `scrub`, which is called once after any number of these.
    """
    with store.transaction(db):
        store.add_tombstones(db, ids)
        held = sorted(store.stored(db, ids))
        if held:
            if hook:
                hook(db, held)
            exports.note_erasure(db, held)
            # Foreign keys take them out of samples and of the posts that wait to settle.
            db.execute(f"DELETE FROM posts WHERE id IN {LISTED}", [as_json(held)])
    return len(held)


def scrub(db: Database) -> None:
    """Removes the bytes of erased posts from the files, also those that a killed run left."""
    if not needs_scrubbing(db):
        return
    erasures = exports.erasures(db)
    # `secure_delete` misses the copies that a row leaves behind when SQLite moves it between pages.
    db.vacuum()
    db.execute(f"PRAGMA busy_timeout = {WAIT_FOR_READERS_SECONDS * 1000:.0f}")
    blocked, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    db.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_SECONDS * 1000}")
    if blocked:
        raise TryAgain(
            "the posts are erased, but their bytes stay in the database files while another "
            "program is in the middle of reading them; let it finish, then run this again"
        )
    store.set_setting(db, _SCRUBBED, erasures)


def needs_scrubbing(db: Database) -> bool:
    return bool(exports.erasures(db) > store.get_setting(db, _SCRUBBED, 0))


def _pseudonyms(key: Key, posts: Sequence[str], authors: Sequence[str]) -> list[str]:
    # No message repeats what was typed: it names a person, and messages end up in logs.
    names = []
    for written in posts:
        text = written.strip().lower()
        found = _POST_ID.fullmatch(text) or _POST_LINK.search(text)
        if not found:
            raise InputError(
                "--post takes a Reddit id, an exported id, or a link with /comments/ID in it; "
                "open a share link (/s/...) in a browser to get that link"
            )
        names.append(key.post(found[1]))
    for written in authors:
        text = written.strip().lower().replace("\\_", "_")  # as Markdown writes it
        found = _USERNAME.fullmatch(text) or _USER_LINK.search(text)
        if not found:
            raise InputError(
                "--author takes one username or exported author id; a deleted account has "
                "neither, so name its posts with --post"
            )
        names.append(key.author(found[1]))
    as_exported = (written.strip().lower() for written in (*posts, *authors))
    return [*names, *filter(_STORED_ID.fullmatch, as_exported)]


def _first_month(before: str | None, older_than: int | None) -> str | None:
    if before is not None and older_than is not None:
        raise InputError("give --before or --older-than, not both")
    if older_than is not None:
        if older_than < 0:
            raise InputError("--older-than takes a number of months, 0 or more")
        today = datetime.now(UTC)
        year, month = divmod(max(12 * today.year + today.month - 1 - older_than, 0), 12)
        return f"{year:04}-{month + 1:02}"
    if before is None:
        return None
    moment = datetime.fromtimestamp(parse_instant(before), UTC)
    if moment.day != 1:
        raise InputError(
            f"a post's time is kept only to the month, so give --before a month: {moment:%Y-%m}"
        )
    return f"{moment:%Y-%m}"


def _keep_out_before(db: Database, month: str) -> None:
    # A month in the future must not shut out posts that are not yet written.
    month = min(month, f"{datetime.now(UTC):%Y-%m}")
    store.set_setting(
        db, store.FIRST_MONTH, max(month, store.get_setting(db, store.FIRST_MONTH, ""))
    )


def _copies(db: Database, ids: Collection[str]) -> set[str]:
    if not ids:
        return set()
    bodies = f"(SELECT fingerprint FROM posts WHERE id IN {LISTED})"
    return _ids(db, f"words > 0 AND fingerprint IN {bodies}", list(ids))


def _ids(db: Database, where: str, *params: str | list[str]) -> set[str]:
    values = [param if isinstance(param, str) else as_json(param) for param in params]
    return {post_id for (post_id,) in db.execute(f"SELECT id FROM posts WHERE {where}", values)}
