"""The file formats, and the dealing of a stream of posts into files of bounded size."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Literal

import msgspec

from harvester.corpus.posts import Post

Format = Literal["jsonl", "parquet", "csv", "conllu", "txt"]
Fields = tuple[str, ...]
Write = Callable[[Sequence[Post]], object]
# Opens a file, and yields the function that adds a batch of posts to it.
Opener = Callable[[Path], AbstractContextManager[Write]]

ALL_FIELDS: Fields = Post.__struct_fields__
TEXT_FIELDS: Fields = ("title", "text", "surrogates")
NUMBER_FIELDS: Fields = ("age", "birth_year")
SHARD_SIZE = 10_000  # posts
BATCH = 1000  # posts held in memory for each group

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


class Shard(msgspec.Struct, frozen=True):
    path: str  # from the export's folder
    group: str | None
    posts: int
    bytes: int
    sha256: str


def jsonl(fields: Fields) -> Opener:
    record, values = msgspec.defstruct("Record", fields), attrgetter(*fields)
    encode = msgspec.json.Encoder().encode_lines

    def lines(posts: Sequence[Post]) -> bytes:
        return encode(posts if fields == ALL_FIELDS else [record(*values(p)) for p in posts])

    return _appending(lines)


def csv(fields: Fields) -> Opener:
    values = attrgetter(*fields)

    def rows(posts: Sequence[Post]) -> bytes:
        return "".join([",".join(map(_cell, values(post))) + "\r\n" for post in posts]).encode()

    # Without the byte-order mark, Excel reads the file in the computer's legacy encoding.
    return _appending(rows, header=(",".join(fields) + "\r\n").encode("utf-8-sig"))


def parquet(fields: Fields) -> Opener:
    from pyarrow.parquet import ParquetWriter

    from harvester.export.tables import as_arrow

    schema = as_arrow([], fields).schema
    repetitive = [field for field in fields if field not in ("id", "author", *TEXT_FIELDS)]

    @contextmanager
    def opened(path: Path) -> Iterator[Write]:
        with ParquetWriter(path, schema, use_dictionary=repetitive) as writer:
            yield lambda posts: writer.write_table(as_arrow(posts, fields))

    return opened


def text(render: Callable[[Sequence[Post]], str]) -> Opener:
    return _appending(lambda posts: render(posts).encode())


def plain() -> Opener:
    """Plain text has no room for marks, so they lie in a file beside it, a line for each post."""

    @contextmanager
    def opened(path: Path) -> Iterator[Write]:
        with (
            text(plain_text)(path) as write,
            jsonl(("id", "is_update", "surrogates"))(marks_of(path)) as mark,
        ):
            yield lambda posts: (write(posts), mark(posts))

    return opened


def marks_of(shard: Path) -> Path:
    return shard.with_suffix(".marks")


def plain_text(posts: Sequence[Post]) -> str:
    """Title and body. A form feed ends each post: white space to other tools, and never in one."""
    return "".join(f"{post.title}\n\n{post.text}".replace("\f", " ") + "\n\n\f\n" for post in posts)


def _appending(encode: Callable[[Sequence[Post]], bytes], header: bytes = b"") -> Opener:
    @contextmanager
    def opened(path: Path) -> Iterator[Write]:
        with path.open("wb") as file:
            file.write(header)
            yield lambda posts: file.write(encode(posts))

    return opened


def _cell(value: str | int | tuple | None) -> str:
    # The csv module copies a character at a time, and takes over twice as long.
    if isinstance(value, tuple):
        value = msgspec.json.encode(value).decode()
    if not isinstance(value, str):
        return "" if value is None else str(value)
    guard = "'" if value.lstrip().startswith(_FORMULA_STARTS) else ""
    return '"' + guard + value.replace('"', '""') + '"'


class Sharder(ExitStack):
    """Writes one group's posts to numbered files. On the way out it closes any that is open."""

    def __init__(
        self, root: Path, group: str | None, suffix: str, opener: Opener, shard_size: int
    ) -> None:
        super().__init__()
        self._root, self._group, self._suffix = root, group, suffix
        self._opener, self._shard_size = opener, shard_size
        # Checksums take as long as writing does, and can use another core.
        self._hasher = self.enter_context(ThreadPoolExecutor(1))
        self._file = self.enter_context(ExitStack())
        self._shards: list[Future[Shard]] = []
        self._waiting: list[Post] = []
        self._written = 0  # to the open file

    def add(self, posts: Iterable[Post]) -> None:
        self._waiting += posts
        while len(self._waiting) >= (room := min(BATCH, self._shard_size - self._written)):
            self._flush(room)
            if self._written == self._shard_size:
                self._end_shard()

    def finish(self) -> list[Shard]:
        if self._waiting:
            self._flush(len(self._waiting))
        if self._written:
            self._end_shard()
        return [shard.result() for shard in self._shards]

    @property
    def _path(self) -> Path:
        name = f"part-{len(self._shards):05}.{self._suffix}"
        return self._root / "data" / (self._group or "") / name

    def _flush(self, count: int) -> None:
        if not self._written:
            # Never the root: a draft that an erasure has deleted must not come back.
            for folder in (self._root / "data", self._path.parent):
                folder.mkdir(exist_ok=True)
            self._write = self._file.enter_context(self._opener(self._path))
        self._write(self._waiting[:count])
        del self._waiting[:count]
        self._written += count

    def _end_shard(self) -> None:
        self._file.close()
        self._shards.append(self._hasher.submit(self._describe, self._path, self._written))
        self._written = 0

    def _describe(self, path: Path, posts: int) -> Shard:
        checksum = hashlib.sha256()
        with path.open("rb") as file:
            # Large reads: the thread has to wait for the interpreter's lock after each.
            while block := file.read(2**23):
                checksum.update(block)
        name = path.relative_to(self._root).as_posix()
        return Shard(name, self._group, posts, path.stat().st_size, checksum.hexdigest())
