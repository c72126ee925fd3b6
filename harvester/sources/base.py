"""The record that every source yields, and the posts that a harvest asks for."""

import re
import time
from collections.abc import Iterable, Mapping
from typing import Any, Self
from unicodedata import normalize

import msgspec

from harvester.common.dates import parse_instant
from harvester.errors import InputError

# What a file holds for one post: its fields under Reddit's names, or the reason why it is skipped.
Record = Mapping[str, Any] | str
# All that is read of a record. A comment has a `body` and no `title`.
FIELDS = (
    *("id", "subreddit", "created_utc", "title", "selftext", "author"),
    *("removed_by_category", "_meta", "body"),
)

_LAST_SECOND = 4_102_444_800  # 2100
_SUBREDDIT = re.compile(r"[a-z0-9][a-z0-9_]{1,23}")
_SUBREDDIT_LINK = re.compile(r"(?:https?://)?(?:\w+\.)?reddit\.com/r/([\w+]+)(?:[/?#].*)?")
_PROFILE = re.compile(r"(?:^/?|[\s,+]/?|reddit\.com/)(?:u/|user/|(?:r/)?u_)")
_NO_ACCOUNT = {"", "[deleted]", "[removed]", "None"}
_REMOVAL_NOTICE = re.compile(
    r"\s*\\?\[ ?(?:(?:removed|deleted)\\?\]\s*\Z|(?:removed|deleted) by (?:user|reddit|moderator))",
    re.IGNORECASE,
)
_OVERWRITTEN = re.compile(r"mass (?:deleted|edited) (?:and anonymi[sz]ed )?with \[?redact", re.I)


class NotADump(InputError):
    """A file holds something other than posts. Among the files of a folder, it is passed over."""


class RawPost(msgspec.Struct, frozen=True):
    """A post as its source gave it. It is held in memory only, never written."""

    id: str  # base 36, lower case, without `t3_`
    subreddit: str
    created: int  # epoch seconds
    title: str
    body: str
    author: str | None = None  # None for a missing or deleted account
    removed: bool = False  # by its author, a moderator or Reddit

    @property
    def month(self) -> str:
        return time.strftime("%Y-%m", time.gmtime(self.created))

    def __repr__(self) -> str:
        return "RawPost(...)"


class Selection(msgspec.Struct, frozen=True):
    """Subreddits, in lower case, and the range of time [after, before)."""

    subreddits: tuple[str, ...]
    after: int | None = None
    before: int | None = None

    @classmethod
    def of(
        cls, subreddits: Iterable[str], after: str | None = None, before: str | None = None
    ) -> Self:
        """From names, links and dates as people write them."""
        names = [name for written in subreddits for name in _subreddit_names(written)]
        if not names:
            raise InputError("say which subreddit to harvest, as in `--subreddit relationships`")
        start, end = (None if day is None else parse_instant(day) for day in (after, before))
        if start is not None and end is not None and start >= end:
            raise InputError("no time lies in the range: --after must be earlier than --before")
        return cls(tuple(dict.fromkeys(names)), start, end)

    def holds(self, post: RawPost) -> bool:
        return (
            post.subreddit.lower() in self.subreddits
            and (self.after is None or post.created >= self.after)
            and (self.before is None or post.created < self.before)
        )


def parse_post(record: Mapping[str, Any]) -> RawPost | None:
    """Reads a submission under Reddit's field names; None if it lacks what every post has."""
    post_id, subreddit, title = record.get("id"), subreddit_of(record), record.get("title")
    body, author = record.get("selftext", record.get("body")) or "", record.get("author")
    created = _seconds(record.get("created_utc"))
    if type(post_id) is int:
        post_id = str(post_id)
    if not (
        isinstance(post_id, str)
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


def subreddit_of(record: Mapping[str, Any]) -> str:
    """Empty if there is none. A name typed as ` r/relationships` must not pass for another's."""
    name = record.get("subreddit")
    return normalize("NFKC", name).strip(" ./").removeprefix("r/") if isinstance(name, str) else ""


def holds_comments(name: str) -> NotADump:
    return NotADump(
        f"{name} holds comments, not posts; give the submissions file that goes with it "
        "(RS_... or ..._submissions)"
    )


def _subreddit_names(written: str) -> list[str]:
    """The names in `r/Relationships`, in a link, or in a list joined by `+` or commas."""
    text = written.strip().lower()
    if _PROFILE.search(text):
        raise InputError("--subreddit takes a community; a person's own posts are never looked up")
    if link := _SUBREDDIT_LINK.fullmatch(text):
        text = link[1]
    names = [part.strip("/").removeprefix("r/") for part in re.split(r"[\s,+]+", text) if part]
    if not names or not all(map(_SUBREDDIT.fullmatch, names)):
        raise InputError(
            f"{written[:40]!r} is not a subreddit; give its name (letters, digits and "
            "underscores), r/NAME or a link to it"
        )
    return names


def _seconds(value: object) -> int | None:
    """Dumps write epoch seconds as integers, floats or strings; tables also write dates."""
    try:
        if not isinstance(value, int | float) or value >= _LAST_SECOND:
            value = parse_instant(str(value)) if value else 0
        return int(value) if 0 < value < _LAST_SECOND else None
    except (InputError, ValueError, OverflowError):
        return None


def _is_removed(record: Mapping[str, Any], title: str, body: str) -> bool:
    meta = record.get("_meta")
    return bool(
        record.get("removed_by_category")
        or (isinstance(meta, Mapping) and meta.get("was_deleted_later"))
        or _REMOVAL_NOTICE.match(title)
        or _REMOVAL_NOTICE.match(body)
        or _OVERWRITTEN.search(body[-200:])
    )
