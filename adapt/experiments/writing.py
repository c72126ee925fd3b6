"""Writes results as JSON, as tables in CSV and LaTeX, as figures, and as a report."""

import csv
import io
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from adapt.comparison.pages import render
from adapt.comparison.plots import as_data_url
from adapt.experiments.charts import draw
from adapt.experiments.results import DIFFERENCE, REDUCTION, Chart, Results, Section, Table, Value
from adapt.scoring.statistics import Figure
from harvester.common.files import atomic_file

REPORT = "report.html"
_FORMULA = re.compile(r"^(?=\s*[-=+@])")  # a corpus's name or a tag may look like one
_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        "[": "{[}",
        "−": "$-$",
        "→": r"$\to$",
    }
)


class Shown(NamedTuple):
    """A value as readers see it."""

    text: str
    interval: str = ""


class PrintedTable(NamedTuple):
    """A table as readers see it."""

    header: list[str]
    rows: list[list[Shown]]
    words: list[bool]  # for each column, whether it holds words and so aligns left

    @classmethod
    def of(cls, table: Table) -> "PrintedTable":
        header, rows = _grid(table)
        words = [
            any(isinstance(value, str) for value in column) for column in zip(*rows, strict=True)
        ]
        return cls(header, [list(map(_shown, header, row)) for row in rows], words)


def write_results(results: Results, out: Path) -> None:
    """`results.json` comes last, so whatever it names is there."""
    shown = []
    for section in results.sections:
        stem = re.sub(r"\W+", "-", f"{results.experiment} {section.task} {section.title}")
        tables = list(_tables(section, out / "tables", stem))
        shown.append((section, tables, list(_charts(section, out / "figures", stem))))
    settings = msgspec.to_builtins(results.settings, enc_hook=str)
    page = render(
        "experiment.html", results=results, sections=shown, settings=settings, created=time.time()
    )
    _write(out / REPORT, page.encode())
    _write(out / "results.json", msgspec.json.format(msgspec.json.encode(results, enc_hook=str)))


def _tables(section: Section, folder: Path, stem: str) -> Iterator[tuple[Table, PrintedTable, str]]:
    for table in section.tables:
        name, sheet = f"{stem}-{table.name}", PrintedTable.of(table)
        caption = f"{section.heading}. {table.title}"
        _write(folder / f"{name}.csv", _csv(table).encode())
        _write(folder / f"{name}.tex", _latex(sheet, caption, name).encode())
        yield table, sheet, name


def _charts(section: Section, folder: Path, stem: str) -> Iterator[tuple[Chart, str, str]]:
    for chart in section.charts:
        name, plot = f"{stem}-{chart.name}", draw(chart)
        for suffix in ("pdf", "png"):
            with atomic_file(folder / f"{name}.{suffix}") as draft:
                plot.savefig(draft, dpi=120)
        yield chart, as_data_url(plot), name


def _write(path: Path, content: bytes) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(content)


def _grid(table: Table) -> tuple[list[str], list[list[Value]]]:
    columns = list(max(table.rows, key=lambda row: len(row.values)).values)
    rows = [[*row.labels.values(), *map(row.values.get, columns)] for row in table.rows]
    return [*table.rows[0].labels, *columns], rows


def _shown(column: str, value: Value) -> Shown:
    if isinstance(value, Figure):
        text, _, interval = value.points("+" * (column == DIFFERENCE)).partition(" ")
        return Shown(text.replace("-", "−"), interval.strip("()").replace("-", "−"))
    if isinstance(value, float):
        if column == REDUCTION:
            return Shown(f"{value:.1%}".replace("-", "−"))
        return Shown("<0.001" if value < 0.001 else f"{value:.3f}")
    return Shown(f"{value:,}" if isinstance(value, int) else value or "")


def _csv(table: Table) -> str:
    """Figures run from 0 to 1, and the ends of an interval have columns of their own."""
    header, rows = _grid(table)

    def columns() -> Iterator[list[object]]:
        for name, *values in zip(header, *rows, strict=True):
            if any(isinstance(value, Figure) for value in values):
                for field, suffix in (("value", ""), ("low", " low"), ("high", " high")):
                    yield [f"{name}{suffix}", *(getattr(v, field, None) for v in values)]
            else:
                yield [name, *values]

    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row]
        for row in zip(*columns(), strict=True)
    )
    return text.getvalue()


def _latex(sheet: PrintedTable, caption: str, label: str) -> str:
    def cell(shown: Shown) -> str:
        text, interval = (part.translate(_LATEX) for part in shown)
        return rf"{text} {{\scriptsize ({interval})}}" if interval else text

    header, *rows = (
        " & ".join(map(cell, row)) + r" \\" for row in (map(Shown, sheet.header), *sheet.rows)
    )
    return render(
        "experiment.tex",
        alignment="".join("l" if words else "r" for words in sheet.words),
        header=header,
        rows=rows,
        caption=caption.translate(_LATEX),
        label=label,
    )
