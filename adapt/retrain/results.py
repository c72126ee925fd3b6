"""What a retraining run found. The table, the report and `--json` are all made from this."""

from pathlib import Path
from typing import Literal

import msgspec

from adapt.scoring.statistics import Figure
from adapt.text.documents import Task

EVERYONE = "all"

# The controls learn from equally many sentences, so they differ only in whose those are.
NONE, POOLED, OPPOSITE, OWN, RAREST = CONTROLS = (
    "no adaptation",
    "pooled",
    "opposite group",
    "own group",
    "least represented",
)
BEFORE, AFTER = "served before", "serves now"

Verdict = Literal[
    "promoted", "passed", "within the luck of seeds", "not better", "too few authors", "unevaluated"
]


class GroupResult(msgspec.Struct, frozen=True):
    group: str
    sentences: dict[str, int]  # of gold, by part
    test_authors: int
    scores: dict[str, Figure]  # on test authors, by control, and BEFORE and AFTER
    served_by: str
    falls_back: bool  # too little gold for a model of its own


class Gap(msgspec.Struct, frozen=True):
    """The first group's score less the second's, under the models that serve them."""

    groups: tuple[str, str]
    before: Figure
    after: Figure


class Decision(msgspec.Struct, frozen=True):
    """A candidate at the gate, on development authors."""

    group: str
    candidate: str
    sentences: int
    rival: str
    verdict: Verdict
    authors: int = 0
    gain: Figure | None = None
    p: float | None = None  # one-sided, after Holm's correction
    seed_margin: float | None = None
    version: str | None = None  # its name in the registry, if it was kept


class TaskResult(msgspec.Struct, frozen=True):
    task: Task
    strategy: str  # by which gold was learned
    metric: str
    finding: str
    control_sentences: int
    least_represented: str | None
    groups: list[GroupResult]
    gaps: list[Gap]
    decisions: list[Decision]

    @property
    def columns(self) -> list[str]:
        """The controls that some group has a score for, and the model that serves now."""
        return [c for c in (*CONTROLS, AFTER) if any(c in row.scores for row in self.groups)]

    @property
    def falling_back(self) -> list[str]:
        return [row.group for row in self.groups if row.falls_back]


class Retrained(msgspec.Struct, frozen=True):
    changed: bool  # False when nothing was new, and so nothing was done
    promoted: list[str] = []
    tasks: list[TaskResult] = []
    unknown_words: dict[str, float] = {}  # by group, the share that the base tagger never saw
    queued_batch: int | None = None
    report: Path | None = None
