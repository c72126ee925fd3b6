"""Reads posts from CSV and Parquet files, under Pushshift's, PRAW's or the usual column names."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, TextIO

from harvester.common.dates import parse_instant
from harvester.common.files import csv_rows
from harvester.errors import InputError
from harvester.sources.base import FIELDS, NotADump, Record, holds_comments

_ROWS = 500
# For each field, the columns that may hold it, best first. Pushshift's `created` is not UTC.
_COLUMNS = {field: (field,) for field in FIELDS if field != "body"} | {
    "id": ("id", "post_id", "submission_id"),
    "subreddit": ("subreddit", "subreddit_name", "subreddit.name"),
    "created_utc": ("created_utc", "created", "created_at", "timestamp", "date"),
    "selftext": ("selftext", "self_text", "body", "text"),
    "author": ("author", "author_name", "username"),
    "_meta.was_deleted_later": ("_meta.was_deleted_later", "was_deleted_later"),
    "link": ("permalink", "full_link", "url"),
}
_NULLS = {"", "nan", "na", "n/a", "none", "null", "<na>", "false", "0", "0.0"}
_DELETED_LATER = re.compile(r"""was_deleted_later['"]: ?true""", re.IGNORECASE)
# The day or the month first, or a count of days whose start differs between spreadsheets.
_DOUBTFUL_DATE = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d\d|\d{5}(?:[.,]\d+)?$")
_OWN_LINK = re.compile(r"/r/(\w+)/comments/(\w+)")


def read_csv(text: TextIO, name: str) -> Iterator[list[Record]]:
    records = _csv_records(text, name)
    while batch := list(islice(records, _ROWS)):
        yield batch


def _csv_records(text: TextIO, name: str) -> Iterator[Record]:
    columns = None
    rows = csv_rows(text, name, ["id"], dict.fromkeys(_COLUMNS["id"], "id"))
    try:
        first = list(islice(rows, 1))
    except InputError as error:
        raise NotADump(str(error)) from None
    for number, row in chain(first, rows):
        columns = columns or _match_columns(row, name)
        cells: dict[str, Any] = {field: row[column] for field, column in columns.items()}
        if _DOUBTFUL_DATE.match(cells["created_utc"]):
            try:
                parse_instant(cells["created_utc"])
            except InputError as error:
                # Skipped as unreadable, the first twelve days of each month would go missing.
                raise InputError(f"{name}, line {number}: {error}") from None
        yield _record(cells)


def read_parquet(file: IO[bytes], name: str, subreddits: Collection[str]) -> Iterator[list[Record]]:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        columns = _match_columns(table.schema_arrow.names, name)
        batches = table.iter_batches(4 * _ROWS, columns=list(columns.values()))
        for number, batch in enumerate(batches):
            # The first rows show what the file holds; of the rest, few are worth converting.
            if number and "subreddit" in columns:
                names = pc.utf8_lower(batch[columns["subreddit"]].cast(pa.string()))
                wanted = [*subreddits, *(f"r/{each}" for each in subreddits), "", None]
                batch = batch.filter(pc.is_in(names, pa.array(wanted)))
            batch = batch.select(list(columns.values())).rename_columns(list(columns))
            yield list(map(_record, batch.to_pylist()))
    except pa.ArrowException as error:
        raise EOFError from error


def _match_columns(header: Iterable[str], name: str) -> dict[str, str]:
    """The column that holds each field."""
    present = {column.lower(): column for column in header}
    columns = {}
    for field, spellings in _COLUMNS.items():
        if found := [present[spelling] for spelling in spellings if spelling in present]:
            columns[field] = found[0]
    if "subreddit" in columns:
        columns.pop("link", None)
    needed = [
        "id",
        "title",
        "selftext",
        "created_utc",
        *([] if "link" in columns else ["subreddit"]),
    ]
    if missing := [field for field in needed if field not in columns]:
        if "title" in missing and "body" in present:
            raise holds_comments(name)
        raise NotADump(f"{name} has no column {', '.join(missing)}; add or rename it")
    return columns


def _record(cells: dict[str, Any]) -> Record:
    """Gives back the types that a table has flattened."""
    link = _OWN_LINK.search(str(cells.get("link")))
    # A link post's `url` names another post, in another subreddit.
    if link and link[2] == cells["id"]:
        cells["subreddit"] = link[1]
    for field in ("removed_by_category", "author", "_meta.was_deleted_later"):
        if str(cells.get(field)).lower() in _NULLS:
            cells[field] = None
    if cells["_meta.was_deleted_later"] or _DELETED_LATER.search(str(cells.get("_meta"))):
        cells["_meta"] = {"was_deleted_later": True}
    return cells
