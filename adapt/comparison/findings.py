"""Questions: a family of differences, tested together and answered in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import Any, Literal

import msgspec

from adapt.comparison.inference import MIN_AUTHORS, Difference, Runs, level
from adapt.comparison.tables import DIFFERENCE, HOLM, REDUCTION, Labels, P, Row, Table
from adapt.scoring.statistics import ALPHA, holm

YES, REVERSE, UNCLEAR, SAME, TOO_FEW = "yes", "the reverse", "unclear", "same", "too few authors"
_WORDING = {
    YES: "yes",
    REVERSE: "the reverse",
    UNCLEAR: "no clear difference",
    SAME: "the very same score",
    TOO_FEW: "too few authors to tell",
}
# A true difference of this many margins is found four times in five: (1.96 + 0.84) / 1.96.
_DETECTABLE = 1.43
_UNLIKELY = 0.2  # no two models or groups worth comparing lie further apart

Kind = Literal["adaptation", "own-vs-pooled", "gap"]
Compared = Iterable[tuple[Labels, Difference]]


class Finding(msgspec.Struct, frozen=True):
    """A difference of scores, from -1 to 1. A single author gives no interval."""

    kind: Kind
    task: str
    groups: Sequence[str]
    estimate: float
    low: float | None
    high: float | None
    significant: bool


def levels(labels: Labels, runs: Mapping[str, Runs]) -> Row:
    return Row(labels, {name: level(each) for name, each in runs.items()})


def question(name: str, title: str, differences: Compared, among: int = 1) -> Table:
    """A family of two-sided tests under Holm's correction. Above zero must mean yes.

    `among` counts the questions that share one chance in twenty of a false finding.
    """
    asked, rows, unclear = list(differences), [], []
    adjusted = holm([min(among * difference.estimate.p, 1) for _, difference in asked])
    for (labels, difference), p in zip(asked, adjusted, strict=True):
        verdict = _verdict(difference, p)
        unclear += [difference.estimate.margin] * (verdict == UNCLEAR)
        figures = {REDUCTION: difference.reduction, P: difference.estimate.p, HOLM: p}
        values = {key: float(f"{x:.4g}") for key, x in figures.items() if x is not None}
        counted: Labels = {"authors": difference.authors, "answer": verdict}
        rows.append(Row(labels, {DIFFERENCE: difference.figure, **values, **counted}))
    return Table(name, title, rows, _answer(rows) + _power(unclear))


def ask(
    kind: Kind, task: str, title: str, asked: Mapping[Any, Difference], among: int = 1
) -> tuple[Table, list[Finding]]:
    """A `question` about groups, and its findings. A gap is the first group less the second."""
    joint = " − " if kind == "gap" else " + "
    table = question(kind, title, (({"for": joint.join(g)}, d) for g, d in asked.items()), among)
    return table, [
        Finding(kind, task, groups, f.value, f.low, f.high, row.values["answer"] in (YES, REVERSE))
        for groups, row in zip(asked, table.rows, strict=True)
        for f in [row.values[DIFFERENCE]]
    ]


def _verdict(difference: Difference, p: float) -> str:
    if difference.authors < MIN_AUTHORS:
        return TOO_FEW
    if p >= ALPHA:
        return SAME if difference.same else UNCLEAR
    return YES if difference.estimate.value > 0 else REVERSE


def _answer(rows: Sequence[Row]) -> str:
    def parts() -> Iterator[str]:
        for verdict, words in _WORDING.items():
            found = [row for row in rows if row.values["answer"] == verdict]
            if found and "for" in found[0].labels:
                yield f"{words} for {', '.join(_named(row, len(rows) == 1) for row in found)}"
            elif found:
                yield f"{words} in {len(found)} of {len(rows)} comparison{'s' * (len(rows) > 1)}"

    answer = "; ".join(parts())
    return f"{answer[:1].upper()}{answer[1:]}."


def _named(row: Row, alone: bool) -> str:
    verdict, figure = row.values["answer"], row.values[DIFFERENCE]
    if verdict in (YES, REVERSE) or (alone and verdict == UNCLEAR):
        return f"{row.labels['for']}: {figure.points('+')} points"
    return str(row.labels["for"])


def _power(margins: Sequence[float]) -> str:
    if not margins:
        return ""
    if (least := _DETECTABLE * median(margins)) > _UNLIKELY:
        return " There are too few authors or repeats to detect any likely difference."
    return f" A true difference under about {100 * least:.2f} points could easily be missed."
