"""Reads JSON lines in blocks. A bad line costs that line alone."""

import io
import json
from collections.abc import Collection, Generator, Set
from contextlib import closing
from typing import Any, TypedDict

import msgspec

from harvester.common.files import DAMAGED
from harvester.corpus.funnel import TOO_LONG, UNREADABLE
from harvester.sources.background import in_thread
from harvester.sources.base import FIELDS, Record

MAX_LINE = 16 * 2**20  # bytes
BLOCK = 4 * 2**20
# The start of a file is parsed in full, and shows what the file holds.
_PARSED_IN_FULL = 2**20
_BLOCKS_AHEAD = 4
_PADDING = "\0\ufeff \t\r\n,"

_Submission = TypedDict("_Submission", dict.fromkeys(FIELDS, Any), total=False)  # type: ignore[misc]
_SUBMISSION = msgspec.json.Decoder(_Submission)
_USUAL = {"id", "subreddit", "created_utc", "title", "selftext", "author"}


def read_submissions(
    stream: io.BufferedIOBase, subreddits: Collection[str], overlap: bool
) -> Generator[list[Record], None, None]:
    """For each block, the records that may belong to the subreddits.

    With `overlap`, a thread unpacks the next blocks while this one is searched.
    """
    seen = 0
    with closing(in_thread(blocks(stream), _BLOCKS_AHEAD) if overlap else blocks(stream)) as ahead:
        for block in ahead:
            if isinstance(block, str):
                yield [block]
                continue
            if seen < _PARSED_IN_FULL:
                lines = bytes(block).split(b"\n")
            else:
                from harvester.sources.search import candidate_lines

                lines = candidate_lines(block, subreddits)
            seen += len(block)
            yield parse_lines(lines, _SUBMISSION, _USUAL)


def blocks(stream: io.BufferedIOBase) -> Generator[memoryview | str, None, None]:
    """Runs of whole lines, and `TOO_LONG` in place of each line that is over the limit.

    What a damaged stream gave before it failed is yielded before the error is raised.
    """
    rest: bytes | memoryview = b""  # the start of a line that the last block cut
    skipping = False
    while True:
        # A long line doubles the block, so that it is copied few times.
        block = bytearray(min(max(BLOCK, 2 * len(rest)), MAX_LINE + 1))
        view = memoryview(block)
        view[: len(rest)] = rest
        size, error = _fill(stream, view, len(rest))
        start, end = 0, block.rfind(b"\n", 0, size) + 1
        if skipping and end:
            start, skipping = block.find(b"\n") + 1, False
        if start < end:
            yield view[start:end]
        rest = b"" if skipping else view[end:size]
        if error:
            raise error
        if len(rest) > MAX_LINE:
            rest, skipping = b"", True
            yield TOO_LONG
        if size < len(block):
            if rest:
                yield memoryview(bytes(rest) + b"\n")
            return


def _fill(stream: io.BufferedIOBase, block: memoryview, size: int) -> tuple[int, Exception | None]:
    # One `read` of the whole block would lose all of it to an error at its end.
    try:
        while size < len(block) and (count := stream.readinto1(block[size:])):
            size += count
    except (*DAMAGED, OSError) as error:
        return size, error
    return size, None


def parse_lines(lines: list[bytes], decoder: msgspec.json.Decoder, usual: Set[str]) -> list[Record]:
    """A record for each line that is not blank. One that lacks a usual field gets a second look."""
    records: list[Record] = []
    for line in lines:
        try:
            record = decoder.decode(line)
        except (ValueError, RecursionError):
            record = {}
        if not record.keys() >= usual:
            record = _parse_leniently(line)
        if record is not None:
            records.append(record)
    return records


def _parse_leniently(line: bytes) -> Record | None:
    """Takes NULs around a line, raw control codes, half an emoji, and names in any case."""
    try:
        text = line.decode(errors="surrogatepass").strip(_PADDING)
        if not text:
            return None
        fields = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return UNREADABLE
    if not isinstance(fields, dict):
        return UNREADABLE
    return {name.strip().lower(): value for name, value in fields.items()}
