"""Tables as people save them: any separator, a title above the header, empty rows."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import IO, Any, NamedTuple, TextIO

from harvester.common.files import MAX_LINE, numbered_lines
from harvester.errors import InputError

MAX_LINES_ABOVE_HEADER = 20
MAX_BROKEN_ROWS = 1000  # each makes the lines after it be read again

# Not all that Python strips: \x1c and \x1d are what some programs leave of curly quotes.
_SPACES = " \t\n\r\v\f\x85\xa0\u2002\u2003\u2007\u2009\u2028\u2029\u202f\u3000"
_COPY_NULL = re.compile(r"(?:^|\t)\\N(?:\t|$)")
_COPY_ESCAPE = re.compile(r"\\([\\bfnrtv])")
_COPY_MEANS = dict(zip("\\bfnrtv", "\\\b\f\n\r\t\v", strict=True))
_DOUBLED_QUOTES = re.compile(r'(?:^|\t)"(?:[^"\t]*+"")++[^"\t]*+"(?:\t|$)')
_OPEN_QUOTE = re.compile(r'(?:^|\t)"(?:[^"]|"")*+\Z')


class NoHeader(InputError):
    """No line near the top of a table names the required columns."""


class BrokenRow(NamedTuple):
    line: int
    fault: str  # with the next step


@lru_cache(4096)
def column_name(written: str) -> str:
    """
    >>> column_name(" Birth-Year")
    'birth_year'
    """
    return re.sub(r"[\s_-]+", "_", written.strip().lower())


class CsvTable:
    """The header is the line near the top whose cells `score` highest; the first, of equals."""

    def __init__(
        self,
        lines: Iterable[str],
        score: Callable[[list[str]], int],
        header: list[str] | None = None,  # for a table that is known to lack one
    ) -> None:
        csv.field_size_limit(MAX_LINE)
        self._source = iter(lines)
        top = list(islice(self._source, MAX_LINES_ABOVE_HEADER + 1))
        splits = [(at, s, _cells(line, s)) for at, line in enumerate(top) for s in ",;\t|"]
        above, self.separator, self.header = max(
            splits, key=lambda split: score(split[2]), default=(0, ",", [])
        )
        if header:
            above, self.separator, self.header = -1, ",", header
        self.cut_short = False  # whether the latest row lacks its last cells and its line's end
        self._waiting, self._line = deque(top[above + 1 :]), above + 2
        # PostgreSQL's and MySQL's own format has escapes where CSV has quotes.
        self._escaped = (
            self.separator == "\t"
            and all(line.count("\t") == len(self.header) - 1 for line in self._waiting)
            and any(_COPY_NULL.search(line) or r"\n" in line for line in self._waiting)
        )

    def rows(
        self, is_row: Callable[[list[str]], bool] = lambda cells: False
    ) -> Iterator[tuple[int, list[str]] | BrokenRow]:
        """Each row that is not empty, with its first line, trimmed and as wide as the header.

        `is_row` knows the start of a row, which inside a cell shows that a quote was left open.
        """
        width, broken, lost = len(self.header), 0, False
        while broken < MAX_BROKEN_ROWS:
            cells, lines = self._next_row()
            if not lines:
                return
            if cells is None or (lines[1:] and any(map(is_row, self._lines_inside(cells)))):
                fault = "a quote opens and is not closed; close it, or double it if it is text"
            elif any(map(str.strip, cells[width:])):
                fault = (
                    f"{len(cells)} cells under {width} columns; "
                    f"put quotes around cells that hold {self.separator!r}"
                )
            else:
                fault = ""
            number = self._line
            if fault or (lost and len(cells or ()) < width):
                # What follows may be the rest of this row, or sound rows that it has swallowed.
                self._waiting.extendleft(reversed(lines[1:]))
                self._line += 1
                broken += not lost or len(lines) > 1
                if not lost:
                    yield BrokenRow(number, fault)
                lost = True
                continue
            self._line, lost = number + len(lines), False
            self.cut_short = len(cells or ()) < width and not lines[-1].endswith("\n")
            if cells and cells != self.header and any(map(str.strip, cells)):
                trimmed = [cell.strip(_SPACES) for cell in cells[:width]]
                yield number, trimmed + [""] * (width - len(cells))
        yield BrokenRow(self._line, "too many rows are broken to read on; save the table again")

    def _is_quoted(self, line: str) -> bool:
        """Whether a line of a table that seemed to have escapes is CSV after all."""
        if not _OPEN_QUOTE.search(line):
            return bool(_DOUBLED_QUOTES.search(line))
        self._waiting.extend(islice(self._source, 1 - bool(self._waiting)))
        both = [line, *islice(self._waiting, 1)]
        return any(each.count("\t") != len(self.header) - 1 for each in both)

    def _lines_inside(self, cells: list[str]) -> Iterator[list[str]]:
        """The later lines of each cell, split as rows, if they reach as far as that cell."""
        for at, cell in enumerate(cells):
            for line in cell.split("\n")[1:]:
                if line.count(self.separator) >= max(at, 2):
                    yield _cells(line, self.separator)

    def _next_row(self) -> tuple[list[str] | None, list[str]]:
        """The cells, or None if the quotes do not add up, and the lines that were read for them."""
        lines: list[str] = []

        def feed() -> Iterator[str]:
            while line := self._waiting.popleft() if self._waiting else next(self._source, ""):
                lines.append(line)
                yield line

        if self._escaped:
            line = next(feed(), "")
            if not self._is_quoted(line):
                cells = line.rstrip("\n").split("\t")
                return [_COPY_ESCAPE.sub(lambda m: _COPY_MEANS[m[1]], c) for c in cells], lines
            self._waiting.appendleft(lines.pop())
        reader = csv.reader(feed(), delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            return next(reader, []), lines
        except csv.Error:
            # Words or spaces after a closing quote do no harm in a row of one line.
            cells = _cells(lines[0], self.separator)
            harmless = len(lines) == 1 and len(cells) == len(self.header)
            return (cells if harmless and lines[0].count('"') % 2 == 0 else None), lines


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def csv_rows(
    text: TextIO, name: str, required: Collection[str], aliases: Mapping[str, str] | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers and rows of a table whose header names every required column.

    Column names are lower-cased, joined by underscores and looked up in `aliases`.
    """

    def columns(cells: list[str]) -> list[str]:
        return [(aliases or {}).get(key, key) for key in map(column_name, cells)]

    def complete(cells: list[str]) -> bool:
        return set(required) <= set(columns(cells))

    table = CsvTable((line for _, line in numbered_lines(text, name)), complete)
    if not complete(table.header):
        raise NoHeader(
            f"{name} has no header that names the columns {', '.join(required)}; add or rename them"
        )
    names = columns(table.header)
    for row in table.rows():
        if isinstance(row, BrokenRow):
            raise InputError(f"{name}, line {row.line}: {row.fault}")
        yield row[0], by_column(names, row[1])


def by_column(names: list[str], cells: list[str]) -> dict[str, str]:
    """Of two columns with one name, the first wins."""
    row = dict(zip(names, cells, strict=True))
    if len(row) < len(names):
        row.update(zip(reversed(names), reversed(cells), strict=True))
    return row


def parquet_batches(
    file: IO[bytes], wanted: Callable[[list[str]], Iterable[str]], rows: int
) -> Iterator[Any]:
    """Arrow batches of the columns that `wanted` picks. Damage is an `EOFError`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        yield from table.iter_batches(rows, columns=list(wanted(table.schema_arrow.names)))
    except pa.ArrowException as error:
        raise EOFError from error
