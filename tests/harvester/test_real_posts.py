"""A harvest and an export of real posts, searched byte by byte for what must not be there."""

import json
import re

from harvester.common.records import read_records
from tests.harvester.dump_files import all_bytes, rows

SUBREDDITS = ("relationships", "relationship_advice")
LINK = re.compile(r"https?://(?:www\.)?([\w./-]+\w)")
MENTION = re.compile(r"\bu/([\w-]{6,})")


def identifiers(record):
    text = " ".join(record.get(field) or "" for field in ("title", "selftext", "url"))
    yield from LINK.findall(text) + MENTION.findall(text)
    for field in ("id", "author", "author_fullname"):
        if record.get(field) not in (None, "", "[deleted]"):
            yield record[field]


def found_in(content, wanted):
    # Every identifier lies within a run of these characters. Most runs recur, or are too short.
    runs = set(re.findall(r"[\w./-]+", content.decode("latin-1").lower()))
    pieces = {
        run[start : start + length]
        for length in set(map(len, wanted))
        for run in runs
        for start in range(len(run) - length + 1)
    }
    return wanted & pieces


def test_no_username_id_link_or_minor_is_stored_or_exported(harvest, shared, tmp_path):
    dump, corpus = shared / "reddit/submissions.ndjson.zst", tmp_path / "corpus"
    records = [record for record in read_records(dump, dict) if record["subreddit"] in SUBREDDITS]
    wanted = {found.lower() for record in records for found in identifiers(record)}
    some = {found.lower() for record in records[:50] for found in identifiers(record)}
    assert found_in(json.dumps(records[:50]).encode(), some) == some

    subreddits = [f"--subreddit={name}" for name in SUBREDDITS]
    result = harvest(*subreddits, "--dump", dump, "--workspace", corpus, "--jobs", 1, "--json").json
    harvest("export", tmp_path / "export", "--all", "--workspace", corpus)

    assert result["read"] == len(records)
    assert result["stored"] > len(records) / 2
    assert found_in(all_bytes(tmp_path), wanted) == set()
    assert min(row["age"] for row in rows(corpus) if row["age"] is not None) >= 18
