"""The gate: does the model that would ship beat the serving one by more than luck would?

Luck has two sources. Which authors happen to be in the development set is met by a paired
bootstrap over authors. Which seed the serving model happened to get is not: with enough authors,
a bootstrap finds any two seeds different. So the gain must also clear the spread between seeds.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from adapt.comparison.inference import MIN_AUTHORS, spread
from adapt.scoring import Score
from adapt.scoring.statistics import ALPHA, Estimate, holm, paired_gain

Verdict = Literal[
    "promoted", "passed", "within the luck of seeds", "not better", "too few authors", "unevaluated"
]
# One seed shows no spread, so it must clear this many margins over authors instead.
_ALONE = 3


class Contest(NamedTuple):
    """Scores on the same development authors."""

    candidate: Sequence[Score]  # one for each seed
    serving: Score
    start: Score | None = None  # of the model that every seed continued from, if they did

    @property
    def seeds(self) -> list[int]:
        """Worst first. One that took no step is the old model again, and no candidate at all."""
        ranked = sorted(range(len(self.candidate)), key=lambda seed: self.candidate[seed].value)
        return [seed for seed in ranked if not self._is_start(self.candidate[seed])] or ranked

    @property
    def shipped(self) -> int:
        """The middle seed: the best would be flattered by these very authors."""
        return self.seeds[(len(self.seeds) - 1) // 2]

    def seed_margin(self, gain: Estimate) -> float:
        """How far it would lie above one more run of its own kind by luck, one time in forty.

        Not in twenty: a few runs estimate their spread badly, and scores are not quite normal.
        """
        values = [self.candidate[seed].value for seed in self.seeds]
        if self._is_start(self.serving):
            return 0.0  # whatever luck the serving model had, every seed began with it
        if len(values) == 1:
            return _ALONE * gain.margin
        return gain.widened(spread(values) * (1 + 1 / len(values)), len(values) - 1).margin

    def _is_start(self, score: Score) -> bool:
        return self.start is not None and np.array_equal(score.counts, self.start.counts)


class Ruling(NamedTuple):
    gain: Estimate  # of the seed that would ship
    p: float  # one-sided, after Holm's correction
    seed_margin: float
    verdict: Verdict


def judge(contests: Sequence[Contest], family: int = 0) -> list[Ruling]:
    """Rules on each contest. `family` counts these and all others that the run holds."""
    gains = [paired_gain([c.candidate[c.shipped]], [c.serving]) for c in contests]
    adjusted = holm([gain.p_greater for gain in gains] + [1.0] * (family - len(gains)))
    return [_rule(*each) for each in zip(contests, gains, adjusted, strict=False)]


def _rule(contest: Contest, gain: Estimate, p: float) -> Ruling:
    if contest.serving.authors < MIN_AUTHORS:
        return Ruling(gain, p, 0.0, "too few authors")
    margin = contest.seed_margin(gain)
    ahead: Verdict = "passed" if gain.value > margin else "within the luck of seeds"
    return Ruling(gain, p, margin, ahead if p < ALPHA else "not better")
