"""Intervals and tests that allow for both kinds of luck: which authors, and which run.

Resampling authors alone would find any two draws of 100 sentences different. So the variance
between repeats, each with its own seed and draw, is added to the bootstrap's. Counts may be
weighted, and a single model is a trial of one repeat: `Runs([score])`.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from adapt.models.base import Model
from adapt.scoring import Score, statistics
from adapt.scoring.statistics import Estimate, Figure

MIN_AUTHORS = 5


class Runs(NamedTuple):
    """What the repeats of one trial scored on one test."""

    scores: Sequence[Score]
    share: float = 0.0  # how much of its pool each draw of gold took
    confusions: Sequence[tuple[str, str, int]] = ()  # gold tag, given tag and count
    models: Sequence[Model] = ()

    @property
    def values(self) -> NDArray[np.float64]:
        return np.array([score.value for score in self.scores])

    @property
    def authors(self) -> int:
        return self.scores[0].authors

    def where(self, keep: Sequence[bool]) -> Self:
        return type(self)([score.where(keep) for score in self.scores], self.share)


class Difference(NamedTuple):
    estimate: Estimate
    authors: int
    reduction: float | None = None  # the share of errors that went
    same: bool = False  # no document's counts differ

    @property
    def figure(self) -> Figure:
        return Figure.of(self.estimate)


def level(runs: Runs) -> Figure:
    """From answers, the lower end allows for two more errors on items that are seldom asked about.

    A draw that meets few of the errors that nobody doubted gives too high a score, and with it too
    small a variance.
    """
    found = _with_repeats(statistics.estimate(runs.scores), runs.values)
    weights, items = np.array(runs.scores[0].weights), max(runs.scores[0].totals[1], 1)
    missed = weights @ weights / (weights.sum() or 1) / items
    wider = found._replace(error=math.hypot(found.error, math.sqrt(2) * missed))
    return structs.replace(Figure.of(found), low=Figure.of(wider, floor=0).low)


def gain(new: Runs, old: Runs, unseen: float = 0) -> Difference:
    """Two trials on the same gold. Repeats pair up, since they share a seed.

    `unseen` is variance between draws that these repeats could not show.
    """
    found = statistics.paired_gain(new.scores, old.scores)
    _, reduction = statistics.error_reduction(float(old.values.mean()), float(new.values.mean()))
    same = bool(np.equal([s.counts for s in new.scores], [s.counts for s in old.scores]).all())
    found = _with_repeats(found, new.values - old.values, unseen)
    return Difference(found, new.authors, reduction, same)


def gap(first: Runs, second: Runs) -> Difference:
    """One trial on two sets of authors."""
    found = _with_repeats(statistics.gap(first.scores, second.scores), first.values - second.values)
    return Difference(found, min(first.authors, second.authors))


def adjusted_gap(first: Score, second: Score, strata: Sequence[Sequence[str]]) -> Difference:
    """The gap among authors of one stratum, such as a subreddit and year. `strata` has the first
    score's, one for each row, and the second's.

    Both sides are weighted to one mix of strata, in which each counts by how well it can compare
    them (Mantel and Haenszel 1959). A stratum with only one side does not count.
    """
    sizes = [Counter[str](), Counter[str]()]
    for size, score, names in zip(sizes, (first, second), strata, strict=True):
        for name, items in zip(names, score.counts[:, 2].tolist(), strict=True):
            size[name] += items
    sides = []
    for own, other, score, names in zip(sizes, sizes[::-1], (first, second), strata, strict=True):
        weights = np.array([other[name] / (own[name] + other[name] or 1) for name in names])
        if not (weighted := weights @ score.counts[:, 2]):
            return Difference(Estimate(0.0, 1.0, 0), 0)
        # To the number of even items that would be as precise, which is what errors rest on.
        weights *= weighted / (weights**2 @ score.counts[:, 2])
        side = replace(score, counts=score.counts * weights[:, None])
        sides.append(Runs([side.where((weights > 0).tolist())]))
    return gap(*sides)


def spread(values: NDArray | list[float]) -> float:
    """The variance between repeats, of which one alone shows none."""
    return float(np.var(values, ddof=1)) if len(values) > 1 else 0.0


def _with_repeats(found: Estimate, values: NDArray, unseen: float = 0) -> Estimate:
    return found.widened(spread(values) / len(values) + unseen, len(values) - 1)
