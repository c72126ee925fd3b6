"""Intervals and tests.

Wilson and McNemar take items to be independent, which one author's words are not. The bootstraps
resample whole authors, and are what decisions rest on.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import special

from adapt.scoring.scores import Score

ALPHA = 0.05
RESAMPLES = 2000
_Z = float(special.ndtri(1 - ALPHA / 2))


class Estimate(NamedTuple):
    """A figure with its 95% interval. With a single author, the interval is unbounded."""

    value: float
    error: float  # the bootstrap's standard error
    authors: int

    @property
    def margin(self) -> float:
        if self.authors < 2:
            return math.inf
        return float(special.stdtrit(self.authors - 1, 1 - ALPHA / 2)) * self.error

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def p_greater(self) -> float:
        """The one-sided p of a true value of zero or less.

        Student's t, not the share of resamples: that share is far too small with few authors.
        """
        if self.authors < 2 or not self.error:
            return float(self.authors < 2 or self.value <= 0)
        return float(special.stdtr(self.authors - 1, -self.value / self.error))

    @property
    def p(self) -> float:
        """The two-sided p of a true value of zero."""
        return min(1.0, 2 * self._replace(value=abs(self.value)).p_greater)


class Figure(msgspec.Struct, frozen=True):
    """A score or a difference of scores, with its 95% interval over authors if there are two."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, estimate: Estimate, floor: float = -1) -> Self:
        if estimate.authors < 2:
            return cls(estimate.value)
        return cls(estimate.value, max(estimate.low, floor), min(estimate.high, 1))

    def points(self, sign: str = "") -> str:
        """In percentage points: `95.10 (94.80 to 95.40)`."""
        value, low, high = (f"{100 * (x or 0):{sign}.2f}" for x in msgspec.structs.astuple(self))
        return value if self.low is None else f"{value} ({low} to {high})"


def wilson(right: int, total: int) -> tuple[float, float]:
    """The 95% score interval of a proportion (Wilson 1927)."""
    if not total:
        return 0.0, 1.0
    centre = right + _Z**2 / 2
    spread = _Z * math.sqrt(right * (total - right) / total + _Z**2 / 4)
    return (centre - spread) / (total + _Z**2), (centre + spread) / (total + _Z**2)


def mid_p(only_first: int, only_second: int) -> float:
    """McNemar's two-sided mid-p (Fagerland et al. 2013), from the items just one system gets."""
    fewer, total = min(only_first, only_second), only_first + only_second
    below = special.bdtr(fewer - 1, total, 0.5) if fewer else 0.0
    return min(1.0, float(special.bdtr(fewer, total, 0.5) + below))


def mcnemar(first: Score, second: Score) -> float:
    """Mid-p of two systems on the same gold. An item is a word, or a whole sentence."""
    a, b = np.concatenate(first.hits), np.concatenate(second.hits)
    return mid_p(int((a & ~b).sum()), int((b & ~a).sum()))


def error_reduction(old: float, new: float) -> tuple[float, float]:
    """Absolute and relative."""
    return new - old, (new - old) / (1 - old) if old < 1 else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusts p-values so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()


def estimate(scores: Sequence[Score]) -> Estimate:
    """The mean of several seeds' scores on the same gold."""
    return _summarise(_resampled(scores), scores)


def paired_gain(new: Sequence[Score], old: Sequence[Score]) -> Estimate:
    """How far the mean of `new` lies above that of `old`, all on the same gold."""
    return _summarise(_resampled(new) - _resampled(old), new)


def gap(first: Sequence[Score], second: Sequence[Score]) -> Estimate:
    """The difference between two groups with no author in common."""
    a, b = estimate(first), estimate(second)
    return Estimate(a.value - b.value, math.hypot(a.error, b.error), min(a.authors, b.authors))


def seed_margin(values: Sequence[float]) -> float:
    """How far the mean of these runs would lie above one more run by luck, one time in forty.

    Not in twenty: a few runs estimate their spread badly, and scores are not quite normal.
    """
    runs = len(values)
    if runs < 2:
        return math.inf
    quantile = special.stdtrit(runs - 1, 1 - ALPHA / 2)
    return float(quantile * np.std(values, ddof=1) * math.sqrt(1 + 1 / runs))


def _resampled(scores: Sequence[Score]) -> NDArray[np.float64]:
    """The mean score on the authors as they are, then on each resample of them.

    The draws depend only on the number of authors, which is what pairs two systems.
    """
    counts = np.stack([score.by_author() for score in scores]).astype(float)
    authors = counts.shape[1]
    rng = np.random.default_rng(0)
    draws = rng.multinomial(authors, np.full(authors, 1 / authors), RESAMPLES)
    totals = np.vstack([np.ones(authors), draws]) @ counts
    return (2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)).mean(axis=0)


def _summarise(values: NDArray[np.float64], scores: Sequence[Score]) -> Estimate:
    authors = scores[0].authors
    # The plain bootstrap's variance is short by (n - 1) / n.
    error = values[1:].std() * math.sqrt(authors / max(authors - 1, 1))
    # A mean of equal scores may differ from them in its last bit, which must not pass for a gain.
    return Estimate(round(float(values[0]), 12) + 0.0, round(float(error), 12), authors)
