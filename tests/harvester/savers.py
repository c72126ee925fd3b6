"""Writes posts as each program that people save them with does, after its source or its manual."""

import csv
import json
from datetime import UTC, datetime

import pytest

SAVERS = {}


def saver(name):
    return lambda write: SAVERS.setdefault(name, write)


def link(post):
    return f"/r/{post['subreddit']}/comments/{post['id']}/a_title/"


def url(post):
    return "https://www.reddit.com" + link(post)


def when(post, form):
    return datetime.fromtimestamp(post["created_utc"], UTC).strftime(form)


def account(post):
    return None if post["author"] == "[deleted]" else post["author"]


def table(path, rows, header=True, encoding="utf-8", above="", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(above)
        writer = csv.writer(file, **dialect)
        writer.writerows([list(rows[0])] * header + [list(row.values()) for row in rows])


def listing(children, kind="t3"):
    things = [{"kind": kind, "data": child} for child in children]
    return {"kind": "Listing", "data": {"after": None, "children": things, "before": None}}


def document(name, shape, **layout):
    saver(name)(lambda path, posts: path.write_text(json.dumps(shape(posts), **layout), "utf-8"))


def lines(name, shape, **layout):
    def write(path, posts):
        path.write_text("".join(json.dumps(shape(p), **layout) + "\n" for p in posts), "utf-8")

    saver(name)(write)


def rows(name, shape, **options):
    saver(name)(lambda path, posts: table(path, list(map(shape, posts)), **options))


lines("dump.jsonl", dict)
lines("jq.json", dict, indent=2, ensure_ascii=False)
lines("things.jsonl", lambda post: {"kind": "t3", "data": post})
lines("replies.jsonl", lambda post: {"data": [post]})
lines(
    "scraper.jsonl",
    lambda p: {
        "Title": p["title"],
        "text": p["selftext"],
        "author": {"id": "t2_1", "name": account(p)},
        "permalink": link(p),
        "createdAt": when(p, "%Y-%m-%dT%H:%M:%S.000Z"),
    },
)
document("array.json", list, indent=1)
document("by-id.json", lambda posts: {post["id"]: post for post in posts})
document("arctic-shift.json", lambda posts: {"data": posts})
document("listing.json", listing, indent=4)
document("pages.json", lambda posts: [listing(posts[:1]), listing(posts[1:]), listing([])])
document(
    "pandas-to-dict.json",
    lambda posts: [
        {**p, "removed_by_category": float("nan"), "selftext": p["selftext"] or float("nan")}
        for p in posts
    ],
)


@saver("a-post-a-file")
def folder(path, posts):
    path.mkdir()
    for post in posts:
        (path / f"{post['id']}.json").write_text(json.dumps(post, indent=4))


def with_pandas(name, write):
    def save(path, posts):
        pandas = pytest.importorskip("pandas")
        frame = pandas.DataFrame(posts).replace({"selftext": {"": None}})
        frame["removed_by_category"] = float("nan")
        frame["created_utc"] = pandas.to_datetime(frame["created_utc"], unit="s")
        write(frame, path)

    saver(f"pandas{name}")(save)


with_pandas(".csv", lambda frame, path: frame.to_csv(path))
with_pandas(".tsv.gz", lambda frame, path: frame.to_csv(path, sep="\t", na_rep="NaN"))
with_pandas(".parquet", lambda frame, path: frame.to_parquet(path))
with_pandas(".xlsx", lambda frame, path: frame.to_excel(path))
for orient in "columns", "records", "index", "split", "table":
    with_pandas(
        f"-{orient}.json",
        lambda frame, path, orient=orient: frame.to_json(path, orient=orient, date_format="iso"),
    )

rows("body-first.csv", lambda post: dict(reversed(post.items())))
rows(
    "praw.csv",
    lambda p: {
        "Title": p["title"],
        "ID": p["id"],
        "URL": url(p),
        "Body": p["selftext"],
        "Created": float(p["created_utc"]),
        "Author": str(account(p)),
    },
)
lines(
    "praw-repr.jsonl",
    lambda p: {
        **p,
        "author": account(p) and f"Redditor(name={p['author']!r})",
        "subreddit": f"Subreddit(display_name={p['subreddit']!r})",
    },
)


def postgresql_row(post):
    return post | {
        "created_utc": when(post, "%Y-%m-%d %H:%M:%S+00"),
        "author": account(post) or r"\N",
        "removed_by_category": r"\N",
        "was_deleted_later": "f",
    }


rows("postgresql.csv", postgresql_row, lineterminator="\n")


@saver("postgresql.tsv")
def copy_text(path, posts):
    escapes = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
    found = list(map(postgresql_row, posts))
    cells = [found[0], *(row.values() for row in found)]
    text = ("\t".join(c if c == r"\N" else c.translate(escapes) for c in row) for row in cells)
    path.write_text("\n".join(text) + "\n", "utf-8")


def r_row(post):
    return {"": "1", **post, "selftext": post["selftext"] or "NA", "author": account(post) or "NA"}


rows("r.csv", r_row, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
rows("r-csv2.csv", r_row, quoting=csv.QUOTE_NONNUMERIC, delimiter=";")

LOW_BYTES = {ord(mark): ord(mark) & 0xFF for mark in "‘’“”–—"}
rows(
    "redditextractor.csv",
    lambda p: {
        "url": url(p),
        "author": p["author"],
        "date": when(p, "%Y-%m-%d"),
        "timestamp": p["created_utc"],
        "title": p["title"].translate(LOW_BYTES),
        "text": p["selftext"].translate(LOW_BYTES),
        "subreddit": p["subreddit"],
        "comments": 3,
    },
    quoting=csv.QUOTE_NONNUMERIC,
)


def urs_row(post):
    return {
        "author": f"u/{post['author']}" if account(post) else "[deleted]",
        "created_utc": when(post, "%m-%d-%Y %H:%M:%S"),
        "id": post["id"],
        "is_original_content": False,
        "name": f"t3_{post['id']}",
        "nsfw": False,
        "permalink": link(post),
        "selftext": post["selftext"],
        "title": post["title"],
        "url": url(post),
    }


rows("urs.csv", urs_row)
document(
    "urs.json",
    lambda posts: {
        "scrape_settings": {"subreddit": "relationships", "category": "new"},
        "data": list(map(urs_row, posts)),
    },
    indent=4,
)
rows(
    "pushshiftdumps-to-csv.csv",
    lambda p: {
        "author": f"u/{p['author']}",
        "title": p["title"],
        "score": 1,
        "created": when(p, "%Y-%m-%d %H:%M"),
        "link": url(p),
        "text": p["selftext"],
        "url": "https://www.reddit.com/r/cats/comments/other/",
    },
)
rows(
    "pushshiftdumps-filter.csv",
    lambda p: dict(
        enumerate([1, when(p, "%Y-%m-%d"), p["title"], f"u/{p['author']}", url(p), p["selftext"]])
    ),
    header=False,
)
rows(
    "excel.csv",
    lambda p: {name.title(): value for name, value in p.items()} | {"Was Deleted Later": "FALSE"},
    encoding="utf-8-sig",
    above="sep=;\r\n",
    delimiter=";",
)


@saver("excel.xlsx")
def workbook(path, posts):
    import openpyxl

    book = openpyxl.Workbook()
    for row in ["My posts"], [], list(posts[0]), *(list(post.values()) for post in posts):
        book.active.append(row)
    book.save(path)


@saver("mirror.parquet")
def parquet(path, posts):
    import pyarrow as pa
    import pyarrow.parquet as pq

    marked = [post | {"_meta": {"was_deleted_later": False}} for post in posts]
    pq.write_table(pa.Table.from_pylist(marked), path)
