"""The record that every source yields, and the posts that a harvest asks for."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

_LAST_SECOND = 4_102_444_800  # 2100
_NO_ACCOUNT = {"", "[deleted]", "[removed]", "None"}
_REMOVAL_NOTICE = re.compile(
    r"\s*\\?\[ ?(?:(?:removed|deleted)\\?\]\s*\Z|(?:removed|deleted) by (?:user|reddit|moderator))",
    re.IGNORECASE,
)
_OVERWRITTEN = re.compile(r"mass (?:deleted|edited) (?:and anonymi[sz]ed )?with \[?redact", re.I)


class RawPost(msgspec.Struct, frozen=True):
    """A post as its source gave it. It is held in memory only, never written."""

    id: str  # base 36, lower case, without `t3_`
    subreddit: str
    created: int  # epoch seconds
    title: str
    body: str
    author: str | None = None  # None for a missing or deleted account
    removed: bool = False  # by its author, a moderator or Reddit

    def __repr__(self) -> str:
        return "RawPost(...)"


class Selection(msgspec.Struct, frozen=True):
    """Subreddits, in lower case, and the range of time [after, before)."""

    subreddits: tuple[str, ...]
    after: int | None = None
    before: int | None = None

    def holds(self, post: RawPost) -> bool:
        return (
            post.subreddit.lower() in self.subreddits
            and (self.after is None or post.created >= self.after)
            and (self.before is None or post.created < self.before)
        )


def parse_post(record: Mapping[str, Any]) -> RawPost | None:
    """Reads a submission under Reddit's field names; None if it lacks what every post has."""
    post_id, subreddit, title = record.get("id"), record.get("subreddit"), record.get("title")
    body, author = record.get("selftext") or "", record.get("author")
    created = _seconds(record.get("created_utc"))
    if type(post_id) is int:
        post_id = str(post_id)
    if not (
        isinstance(post_id, str)
        and isinstance(subreddit, str)
        and isinstance(title, str)
        and isinstance(body, str)
        and post_id
        and subreddit
        and created
    ):
        return None
    return RawPost(
        id=post_id.lower().removeprefix("t3_"),
        subreddit=subreddit,
        created=created,
        title=title,
        body=body,
        author=author if isinstance(author, str) and author not in _NO_ACCOUNT else None,
        removed=_is_removed(record, title, body),
    )


def _seconds(value: Any) -> int | None:
    try:
        seconds = int(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return seconds if 0 < seconds < _LAST_SECOND else None


def _is_removed(record: Mapping[str, Any], title: str, body: str) -> bool:
    meta = record.get("_meta")
    return bool(
        record.get("removed_by_category")
        or (isinstance(meta, Mapping) and meta.get("was_deleted_later"))
        or _REMOVAL_NOTICE.match(title)
        or _REMOVAL_NOTICE.match(body)
        or _OVERWRITTEN.search(body[-200:])
    )
