"""What a retraining run can be told, by the command or by a job file."""

from pathlib import Path
from typing import Annotated

import msgspec

from adapt.documents import Task
from harvester.groups import Axis

Positive = Annotated[int, msgspec.Meta(ge=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    tasks: tuple[Task, ...] = ("tagger", "splitter")
    by: tuple[Axis, ...] = ("gender", "age")
    bands: str | None = None  # in place of old and young
    split_year: int | None = None  # the first birth year of young; by default the median
    strategy: str = "continue"
    source: tuple[Path, ...] = ()  # a treebank to train the base on, in place of the shipped one
    base: tuple[Path, ...] = ()  # or trained models, at most one for each task
    kind: str | None = None
    teacher: Path | None = None  # adds candidates distilled from it on the groups' own text
    teacher_words: Positive = 500_000
    seeds: Annotated[int, msgspec.Meta(ge=2, le=100)] = 3
    min_sentences: Positive = 30  # a group with less adaptation gold falls back to pooled
    max_sentences: Positive = 5000  # no model learns from more
