"""Every id under which a post or an author may be on record, from any way of writing them."""

import re
from unicodedata import normalize

from harvester.corpus.key import Key

_STORED_ID = re.compile(r"[0-9a-f]{16}")
_POST = re.compile(
    r"^(?:t3_)?([0-9a-z]{1,16})$|(?:/comments|/gallery|(?:^|//)(?:www\.)?redd\.it)/([0-9a-z]+)"
)
_USER = re.compile(r"^@?([\w-]+)$|(?:^|/)u(?:ser)?/([\w-]+)(?:[/?]|$)", re.ASCII)
# Commit 874de03 hashed an author just as its file wrote her.
_SPELLINGS = ("{}", "u/{}", "/u/{}", "@{}")


def reddit_id(written: str) -> str | None:
    found = _POST.search(_folded(written))
    return found and (found[1] or found[2])


def username(written: str) -> str | None:
    found = _USER.search(_folded(written))
    return found and (found[1] or found[2])


def post_ids(key: Key, written: str) -> set[str]:
    """Of a Reddit id or link, an exported id, or the name of a document from outside."""
    return {key.post(reddit_id(written) or _folded(written)), *_as_exported(written)}


def author_ids(key: Key, written: str) -> set[str]:
    """Of a username or link, an exported id, or the name of an author from outside."""
    name = username(written) or _folded(written)
    return {*account_ids(key, name), *_as_exported(written)}


def account_ids(key: Key, name: str) -> list[str]:
    """Of a bare username. Today's id comes first."""
    return [key.author(spelling.format(name)) for spelling in _SPELLINGS]


def _as_exported(written: str) -> list[str]:
    return list(filter(_STORED_ID.fullmatch, [_folded(written)]))


def _folded(written: str) -> str:
    # Markdown puts a backslash before an underscore.
    return " ".join(normalize("NFKC", written).lower().replace("\\_", "_").split())
