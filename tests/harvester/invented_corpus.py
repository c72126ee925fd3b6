"""Stored posts made directly, for tests of what comes after a harvest."""

import hashlib

from harvester.corpus import store
from harvester.corpus.store import StoredPost
from harvester.workspace import Workspace


def stored_post(number, gender="female", birth_year=1990, **fields):
    name = hashlib.sha256(str(number).encode()).hexdigest()
    text = fields.pop("text", f"Post {number} is about chores. " + "It goes on and on. " * 12)
    defaults = {
        "id": name[:16],
        "author": name[16:32],
        "subreddit": "relationships",
        "month": "2020-06",
        "age": birth_year and 2020 - birth_year,
        "title": f"Title {number}",
        "words": len(text.split()),
        "fingerprint": number,
    }
    return StoredPost(gender=gender, birth_year=birth_year, text=text, **defaults | fields)


def make_corpus(path, posts):
    workspace = Workspace(path)
    with workspace.open(create=True) as db:
        store.save_posts(db, posts)
    return workspace


def stored_posts(workspace, where="1", params=()):
    with workspace.open() as db:
        return list(store.stream_posts(db, where, params))


def all_bytes(folder):
    return b"\0".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
