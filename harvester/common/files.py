"""Reading users' files as they really save them, and writing ours whole or not at all."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any, TextIO, TypeVar

import msgspec

from harvester.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")

STDIN = Path("-")
MAX_LINE = 16 * 2**20  # characters; the longest Reddit post on record has 430,000
MAX_LINES_ABOVE_HEADER = 20
COMPRESSED_SUFFIXES = (".zst", ".xz", ".bz2", ".gz")
# What a cut-off or corrupt archive raises. bz2 raises a bare OSError, like a failing disk.
DAMAGED = (EOFError, zstd.ZstdError, lzma.LZMAError, gzip.BadGzipFile, zlib.error)

_ZSTD_MAGIC = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # a frame, or a skipped one
_SURROGATE = re.compile("[\ud800-\udfff]")


class NoHeader(InputError):
    """No line near the top of a table names the required columns."""


def decompressed(stream: IO[bytes]) -> Any:
    """The stream's content, unpacked if its first bytes say that it is compressed."""
    buffered: Any = stream if hasattr(stream, "peek") else io.BufferedReader(stream)  # type: ignore[type-var]
    magic = buffered.peek(10)
    if _ZSTD_MAGIC.match(magic):
        # Reddit dumps use a 2 GiB window, which a default decoder refuses.
        return zstd.ZstdFile(buffered, options={zstd.DecompressionParameter.window_log_max: 31})
    if magic.startswith(b"\xfd7zXZ\x00"):
        return lzma.LZMAFile(buffered)
    if magic.startswith(b"BZh") and magic[4:10] == b"1AY&SY":
        return bz2.BZ2File(buffered)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=buffered)
    return buffered


def display_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def plain_suffix(name: str | PurePath) -> str:
    """The suffix that tells a file's format: `.conllu` for `Train.CoNLLU.gz`."""
    path = Path(str(name).lower())
    return (path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path).suffix


def is_json_lines(path: Path) -> bool:
    return plain_suffix(path) in (".jsonl", ".ndjson", ".json")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Names the file when it turns out to be damaged, or not text."""
    try:
        yield
    except DAMAGED:
        raise InputError(f"{name} is cut off or damaged; copy or download it again") from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Opens a file, or standard input for `-`, and unpacks it if it is compressed."""
    with ExitStack() as stack, reading(display_name(path)):
        yield decompressed(
            sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        )


def as_text(stream: IO[bytes]) -> TextIO:
    """UTF-8 with or without a byte-order mark, and any line ending read as a newline."""
    return io.TextIOWrapper(stream, encoding="utf-8-sig")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    with open_bytes(path) as stream:
        yield as_text(stream)


def numbered_lines(text: TextIO, name: str) -> Iterator[tuple[int, str]]:
    """Lines from 1, refusing an endless one before it fills the memory."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise InputError(
                f"{name}, line {number}: longer than {MAX_LINE:,} characters; break it into lines"
            )
        yield number, line


def json_lines(path: Path, record: type[T]) -> Iterator[T]:
    """One typed record for each line that is not blank. A file with none is refused."""
    name, empty = display_name(path), True
    with open_text(path) as text:
        for _, parsed in json_records(text, name, record):
            empty = False
            yield parsed
    if empty:
        raise InputError(f"{name} is empty; give a file with one JSON object a line")


def json_records(text: TextIO, name: str, record: type[T]) -> Iterator[tuple[int, T]]:
    """Line numbers and records. Keys match in any case; half an emoji becomes U+FFFD."""
    for number, line in numbered_lines(text, name):
        if not line.strip():
            continue
        try:
            # Not msgspec's decoder, which refuses the lone surrogates that real posts hold.
            fields = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise InputError(
                f"{name}, line {number}: not a JSON object; give JSON lines, one object a line"
            )
        if "\\ud" in line or "\\uD" in line:
            fields = {key: _encodable(value) for key, value in fields.items()}
        fields = {key.strip().lower(): value for key, value in fields.items()}
        yield number, typed(fields, record, f"{name}, line {number}")


def typed(fields: Mapping[str, Any], record: type[T], place: str) -> T:
    try:
        return msgspec.convert(fields, record, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}; mend that line") from None


def _encodable(value: object) -> object:
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def csv_rows(
    text: TextIO, name: str, required: Collection[str], aliases: Mapping[str, str] | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers and rows of a table, wherever its header is and whatever separates its cells.

    Column names are lower-cased, joined by underscores and looked up in `aliases`. The header is
    the first line that names every required column. Cells are trimmed, and empty rows skipped.
    """

    def column(cell: str) -> str:
        key = re.sub(r"[\s_-]+", "_", cell.strip().lower())
        return (aliases or {}).get(key, key)

    csv.field_size_limit(MAX_LINE)
    lines = (line for _, line in numbered_lines(text, name))
    for above, line in enumerate(islice(lines, MAX_LINES_ABOVE_HEADER + 1)):
        for separator in ",;\t|":
            columns = list(map(column, next(csv.reader([line], delimiter=separator), [])))
            if set(required) <= set(columns):
                # Left to the reader again, so that it counts the header's line.
                yield from _rows(chain([line], lines), name, separator, columns, above)
                return
    raise NoHeader(
        f"{name} has no header that names the columns {', '.join(required)}; add or rename them"
    )


def _rows(
    lines: Iterator[str], name: str, separator: str, columns: list[str], above: int
) -> Iterator[tuple[int, dict[str, str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        header = next(reader)
        for cells in reader:
            number = above + reader.line_num
            if any(map(str.strip, cells[len(columns) :])):
                raise InputError(
                    f"{name}, line {number}: {len(cells)} cells under {len(columns)} columns; "
                    f"put quotes around cells that hold {separator!r}"
                )
            if cells != header and any(map(str.strip, cells)):
                row = dict.fromkeys(columns, "")
                # Backwards, so that the first of two columns with one name wins.
                row.update(reversed(list(zip(columns, map(str.strip, cells), strict=False))))
                yield number, row
    except csv.Error as error:
        raise InputError(f"{name}, line {above + reader.line_num}: {error}; mend it") from None


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    """A hidden folder beside the path, since only a rename within one file system is atomic."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f".{path.name}.", suffix=".part", dir=path.parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yields a path to write, which becomes `path` only if the block ends well."""
    path = path.resolve()
    with _staging(path) as folder:
        yield folder / path.name
        (folder / path.name).replace(path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yields an empty folder, which replaces `path` and all in it only if the block ends well."""
    path = path.resolve()
    with _staging(path) as folder:
        (folder / "new").mkdir()
        yield folder / "new"
        if path.is_dir():
            path.rename(folder / "old")
        (folder / "new").rename(path)
