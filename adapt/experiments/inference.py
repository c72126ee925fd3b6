"""Intervals and tests that allow for both kinds of luck: which authors, and which run.

Resampling authors alone would find any two draws of 100 sentences different. So the variance
between repeats, each with its own seed and draw, is added to the bootstrap's.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median, variance
from typing import NamedTuple

from adapt.comparison.gate import MIN_AUTHORS
from adapt.experiments.results import DIFFERENCE, HOLM, REDUCTION, Labels, P, Row, Table
from adapt.experiments.study import Runs
from adapt.scoring import statistics
from adapt.scoring.statistics import Estimate, Figure

YES, REVERSE, UNCLEAR, SAME, TOO_FEW = "yes", "the reverse", "unclear", "same", "too few authors"
# A true difference of this many margins is found four times in five: (1.96 + 0.84) / 1.96.
_DETECTABLE = 1.43


class Difference(NamedTuple):
    estimate: Estimate
    authors: int
    reduction: float | None = None  # the share of errors that went

    @property
    def figure(self) -> Figure:
        return _figure(self.estimate, floor=-1)


Compared = Iterable[tuple[Labels, Difference]]


def level(runs: Runs) -> Figure:
    return _figure(_with_repeats(statistics.estimate(runs.scores), _values(runs)), floor=0)


def levels(labels: Labels, runs: Mapping[str, Runs]) -> Row:
    return Row(labels, {name: level(each) for name, each in runs.items()})


def gain(new: Runs, old: Runs) -> Difference:
    """Two trials on the same gold. Repeats pair up, since they share a seed."""
    found = statistics.paired_gain(new.scores, old.scores)
    _, reduction = statistics.error_reduction(fmean(_values(old)), fmean(_values(new)))
    return Difference(_with_repeats(found, _differences(new, old)), found.authors, reduction)


def gap(first: Runs, second: Runs) -> Difference:
    """One trial on two sets of authors."""
    found = statistics.gap(first.scores, second.scores)
    return Difference(_with_repeats(found, _differences(first, second)), found.authors)


def question(name: str, title: str, differences: Compared) -> Table:
    """A family of two-sided tests under Holm's correction. Above zero must mean yes."""
    asked = list(differences)
    adjusted = statistics.holm([difference.estimate.p for _, difference in asked])
    rows, verdicts, unclear_margins = [], Counter[str](), []
    for (labels, difference), p in zip(asked, adjusted, strict=True):
        verdict = _verdict(difference, p)
        verdicts[verdict] += 1
        if verdict == UNCLEAR:
            unclear_margins.append(difference.estimate.margin)
        reduction = {} if difference.reduction is None else {REDUCTION: difference.reduction}
        figures = {**reduction, P: difference.estimate.p, HOLM: p}
        values = {key: float(f"{value:.4g}") for key, value in figures.items()}
        counted: Labels = {"authors": difference.authors, "answer": verdict}
        rows.append(Row(labels, {DIFFERENCE: difference.figure, **values, **counted}))
    return Table(name, title, rows, _answer(verdicts, unclear_margins))


def _verdict(difference: Difference, p: float) -> str:
    if difference.authors < MIN_AUTHORS:
        return TOO_FEW
    if not (difference.estimate.value or difference.estimate.error):
        return SAME
    if p >= statistics.ALPHA:
        return UNCLEAR
    return YES if difference.estimate.value > 0 else REVERSE


def _answer(verdicts: Counter[str], unclear_margins: Sequence[float]) -> str:
    wording = {
        YES: "yes",
        REVERSE: "the reverse",
        UNCLEAR: "no clear difference",
        SAME: "the very same score",
        TOO_FEW: "too few authors to tell",
    }
    total = verdicts.total()
    parts = [f"{words} in {verdicts[v]} of {total}" for v, words in wording.items() if verdicts[v]]
    answer = f"{'; '.join(parts).capitalize()} comparison{'s' * (total > 1)}."
    if unclear_margins:
        points = 100 * _DETECTABLE * median(unclear_margins)
        answer += f" A typical unclear one, taken alone, could have detected {points:.2f} points."
    return answer


def _with_repeats(found: Estimate, values: Sequence[float]) -> Estimate:
    """Adds the variance between repeats. Degrees of freedom are Welch and Satterthwaite's."""
    between = variance(values) / len(values) if len(values) > 1 else 0.0
    if found.authors < 2 or not between:
        return found
    total = found.error**2 + between
    freedom = total**2 / (found.error**4 / (found.authors - 1) + between**2 / (len(values) - 1))
    return Estimate(found.value, math.sqrt(total), round(freedom) + 1)


def _values(runs: Runs) -> list[float]:
    return [score.value for score in runs.scores]


def _differences(first: Runs, second: Runs) -> list[float]:
    return [a - b for a, b in zip(_values(first), _values(second), strict=True)]


def _figure(estimate: Estimate, floor: float) -> Figure:
    """Rounded, since the last digits of a sum differ between machines."""
    exact = Figure.of(estimate, floor)
    low, high = (None if end is None else round(end, 6) for end in (exact.low, exact.high))
    return Figure(round(exact.value, 6), low, high)
