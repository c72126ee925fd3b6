"""Finds dump files, tells their formats apart, and reads the posts of a selection from them."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harvester.common import files
from harvester.corpus.funnel import TOO_LONG, UNREADABLE
from harvester.errors import InputError, TryAgain
from harvester.sources import convokit, lines, tables
from harvester.sources.base import (
    NotADump,
    RawPost,
    Record,
    Selection,
    holds_comments,
    parse_post,
    subreddit_of,
)
from harvester.sources.tally import SubredditTally

MAX_POST = 1_000_000  # characters; the longest Reddit post on record has 430,000
_BATCH_POSTS, _BATCH_CHARACTERS = 200, 400_000
_BATCH_STRETCHES = 8
_SUFFIXES = ("", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".zip")
_PARQUET, _ZIP = b"PAR1", b"PK\x03\x04"
_SAMPLES, _SAMPLE_BYTES = 64, 2**18


class Damaged(TryAgain):
    """A file is cut off or corrupt."""


class DumpStretch(msgspec.Struct):
    """The wanted posts of one stretch of a file, and what else was met there."""

    posts: list[RawPost] = []
    characters: int = 0  # of those posts
    dropped: Counter[str] = msgspec.field(default_factory=Counter)
    met: SubredditTally = msgspec.field(default_factory=SubredditTally)
    position: int = 0  # bytes of the file read so far


class Dump(msgspec.Struct, frozen=True):
    """A file, a ConvoKit folder or a stream."""

    path: Path
    named: bool = True  # False if it was found in a folder, and so may be anything

    @property
    def name(self) -> str:
        return files.display_name(self.path)

    @property
    def parts(self) -> list[Path]:
        """The files that hold it; none for a pipe, which can be read only once."""
        if self.path == files.STDIN:
            return []
        inside = [self.path / convokit.UTTERANCES, self.path / convokit.CONVERSATIONS]
        return [part for part in (inside if self.path.is_dir() else [self.path]) if part.is_file()]

    @property
    def size(self) -> int:
        return sum(part.stat().st_size for part in self.parts)

    def digest(self) -> str | None:
        """Tells contents apart, whatever the file is called."""
        return "".join(map(_digest, self.parts)) or None


def find_dumps(paths: Sequence[Path]) -> tuple[list[Dump], list[Path]]:
    """The dumps that the paths stand for, each once, and the other files in their folders."""
    dumps: dict[Path, Dump] = {}
    others: list[Path] = []
    for path in map(Path.expanduser, map(Path, paths)):
        if path != files.STDIN and not path.exists():
            raise InputError(f"there is no file or folder {path}; check --dump")
        if path.is_relative_to("/dev") and path.is_file():
            path = path.resolve()  # /dev/stdin is another file in the process that will read it
        found = list(_walk(path, others)) if path != files.STDIN and path.is_dir() else [path]
        if not found:
            raise InputError(
                f"there is no dump in {path}; give a folder of JSON lines (plain, .zst, .xz, .bz2 "
                "or .gz), CSV or Parquet files, or a ConvoKit corpus"
            )
        for each in found:
            whole = each.parent if each.name == convokit.UTTERANCES else each
            dumps.setdefault(whole.absolute(), Dump(whole, named=each == path))
    return list(dumps.values()), others


def _walk(folder: Path, others: list[Path]) -> Iterator[Path]:
    if (folder / convokit.UTTERANCES).exists():
        yield folder
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            # A link to a folder above would lead round in a circle.
            if not folder.resolve().is_relative_to(path.resolve()):
                yield from _walk(path, others)
        elif path.is_file() and (files.plain_suffix(path) in _SUFFIXES or _compressed(path)):
            yield path
        else:
            others.append(path)


def _compressed(path: Path) -> bool:
    return path.suffix.lower() in files.COMPRESSED_SUFFIXES


def _digest(path: Path) -> str:
    size = path.stat().st_size
    with path.open("rb") as file:
        if size <= _SAMPLES * _SAMPLE_BYTES or not _compressed(path):
            return hashlib.file_digest(file, "sha256").hexdigest()
        # A change in a compressed file shifts all that follows, and the checksum at its end.
        digest = hashlib.sha256(str(size).encode())
        for sample in range(_SAMPLES):
            file.seek((size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
        return digest.hexdigest()


def read_dump(dump: Dump, selection: Selection) -> Generator[DumpStretch, None, None]:
    """Yields all that a damaged dump still holds before it raises `Damaged`."""
    batch, kinds = DumpStretch(), Counter[str]()
    try:
        with ExitStack() as stack:
            stretches, position = _open(dump, selection, stack)
            for number, records in enumerate(stretches, 1):
                for record in records:
                    kinds[_sort(record, selection, batch)] += 1
                    if len(batch.posts) == _BATCH_POSTS or batch.characters >= _BATCH_CHARACTERS:
                        yield replace(batch, position=position())
                        batch = DumpStretch()
                if number % _BATCH_STRETCHES == 0:
                    _require_posts(dump, kinds)
                    yield replace(batch, position=position())
                    batch = DumpStretch()
            _require_posts(dump, kinds)
            # Before the file is closed: giving back a 2 GiB window takes a while.
            yield replace(batch, position=dump.size)
    except (*files.DAMAGED, OSError) as error:
        # bz2 and Parquet report damage as an OSError, but without a number.
        if isinstance(error, OSError) and error.errno:
            raise
        if "not enough memory" in str(error):
            raise TryAgain(
                f"{dump.name} needs up to 2 GiB of memory to unpack; free some"
            ) from None
        yield replace(batch, position=dump.size)
        raise Damaged(
            f"{dump.name} is cut off or damaged; the posts before the damage are kept, and the "
            "rest will be read when you have copied or downloaded it again"
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{dump.name} is not UTF-8 text; save it as UTF-8") from None


def _sort(record: Record, selection: Selection, batch: DumpStretch) -> str:
    """Puts a record in its place in the batch, and says what kind of thing it is."""
    if isinstance(record, str):
        batch.dropped[record] += 1
        return "line"
    if "body" in record and "title" not in record:
        return "comment"
    post, subreddit = parse_post(record), subreddit_of(record)
    if subreddit and subreddit.lower() not in selection.subreddits:
        batch.met.others[subreddit] += 1
    elif post is None:
        batch.dropped[UNREADABLE] += 1
    elif not selection.holds(post):
        batch.met.out_of_range.add((post.subreddit.lower(), post.month))
    elif (characters := len(post.title) + len(post.body)) > MAX_POST:
        batch.dropped[TOO_LONG] += 1
    else:
        batch.posts.append(post)
        batch.met.wanted.add(post.subreddit.lower())
        batch.characters += characters
    return "post" if post else "object"


def _require_posts(dump: Dump, kinds: Counter[str]) -> None:
    if kinds["post"]:
        return
    if kinds["comment"]:
        raise holds_comments(dump.name)
    if not kinds:
        raise NotADump(f"{dump.name} holds no posts: it is empty; check --dump")
    if kinds["object"]:
        raise NotADump(
            f"{dump.name} holds no Reddit posts; each needs id, subreddit, created_utc and title"
        )
    raise NotADump(
        f"{dump.name} is not a dump: it should be UTF-8 JSON lines with a post on each line, CSV, "
        "Parquet or a ConvoKit corpus (`jq -c '.[]'` turns a JSON array into lines)"
    )


def _open(
    dump: Dump, selection: Selection, stack: ExitStack
) -> tuple[Iterator[list[Record]], Callable[[], int]]:
    """Records a stretch at a time, and a function that tells how far into the file they are."""
    if dump.path != files.STDIN and dump.path.is_dir():
        return convokit.read_convokit(dump.path), lambda: 0
    file = (
        sys.stdin.buffer if dump.path == files.STDIN else stack.enter_context(dump.path.open("rb"))
    )
    on_disk = bool(dump.parts)
    stream = files.decompressed(file)
    head = stream.peek(1)
    if stream is file and _compressed(dump.path) and not any(head) and (head or not dump.named):
        raise EOFError  # a download that has not begun, which must not be passed over
    if head.startswith((_PARQUET, _ZIP)) and not (on_disk and stream is file):
        raise InputError(
            f"{dump.name} is Parquet or zip, which cannot be streamed; give the file itself"
        )
    if head.startswith(_PARQUET):
        stretches = tables.read_parquet(stream, dump.name, selection.subreddits)
    elif head.startswith(_ZIP):
        stretches = convokit.read_convokit(dump.path)
    elif files.plain_suffix(dump.path) in (".csv", ".tsv") or _looks_like_table(head):
        stretches = tables.read_csv(files.as_text(stream), dump.name)
    else:
        # A thread that waits on a pipe could not be stopped by Ctrl-C.
        reader = lines.read_submissions(stream, selection.subreddits, overlap=on_disk)
        stretches = stack.enter_context(closing(reader))
    return stretches, file.tell if on_disk else lambda: 0


def _looks_like_table(head: bytes) -> bool:
    before_any_json, *_ = re.split(rb"[{\[]", head, maxsplit=1)
    return bool(re.search(rb'(?i)\b(?:id|title)"?[,;\t|]', before_any_json))
