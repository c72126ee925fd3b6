"""The gate: does a candidate beat the serving model by more than luck would?

Luck has two sources. Which authors happen to be in the development set is met by a paired
bootstrap over authors. Which seed the serving model happened to get is not: with enough authors,
a bootstrap finds any two seeds different. So the gain must also clear the spread between seeds.
"""

from collections.abc import Sequence
from typing import NamedTuple

from adapt.scoring import Score
from adapt.scoring.statistics import ALPHA, Estimate, holm, paired_gain, seed_margin

MIN_AUTHORS = 5


class Contest(NamedTuple):
    """Scores on the same development authors: one for each seed, and the serving model's."""

    candidate: Sequence[Score]
    serving: Score


class Ruling(NamedTuple):
    gain: Estimate
    p: float
    seed_margin: float

    @property
    def wins(self) -> bool:
        enough = self.gain.authors >= MIN_AUTHORS
        return enough and self.p < ALPHA and self.gain.value > self.seed_margin


def judge(contests: Sequence[Contest], family: int = 0) -> list[Ruling]:
    """Rules on each contest. `family` counts these and all others that the run holds."""
    gains = [paired_gain(candidate, [serving]) for candidate, serving in contests]
    adjusted = holm([gain.p_greater for gain in gains] + [1.0] * (family - len(gains)))
    return [
        Ruling(gain, p, seed_margin([score.value for score in contest.candidate]))
        for contest, gain, p in zip(contests, gains, adjusted, strict=False)
    ]
