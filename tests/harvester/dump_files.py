"""Invented posts, the files that hold them, and a look at what a harvest made of them."""

import json
import random
import sqlite3
from contextlib import closing

from harvester.common.files import zstd

START = 1_700_000_000  # 2023-11-14 22:13:20
SENTENCE = "we argued about the garden and then cooked dinner but nobody wanted to wash up"


def post(number, **fields):
    """An adult's post in r/relationships. A field set to `...` is left out."""
    words = random.Random(number).choices(SENTENCE.split(), k=60)
    record = {
        "id": f"zq{number}x",
        "subreddit": "relationships",
        "created_utc": START + number,
        "author": f"quiet_heron_{number}",
        "title": f"I ({20 + number % 30}{'FM'[number % 7 % 2]}) cannot agree with my flatmate",
        "selftext": " ".join(words) + ".",
    }
    return {name: value for name, value in (record | fields).items() if value is not ...}


def as_lines(records):
    """Records as JSON lines; bytes stand for themselves."""
    encoded = (r if isinstance(r, bytes) else json.dumps(r).encode() for r in records)
    return b"".join(line + b"\n" for line in encoded)


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = as_lines(records)
    path.write_bytes(zstd.compress(data) if path.suffix == ".zst" else data)
    return path


def rows(workspace, query="SELECT * FROM posts"):
    with closing(sqlite3.connect(workspace / "corpus.db")) as db:
        db.row_factory = sqlite3.Row
        return list(map(dict, db.execute(query)))


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
