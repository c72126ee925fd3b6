"""The state of a whole workspace: its corpus, gold and models."""

from typing import NamedTuple

from adapt.annotation import gold, questions
from adapt.registry import Registry, Version
from adapt.workspace.overview import Overview, overview
from harvester.groups import Groups
from harvester.workspace import Workspace


class Status(NamedTuple):
    corpus: Overview
    gold: list[gold.GoldCount]
    batches: list[gold.OpenBatch]
    rounds: list[questions.Round]
    models: list[Version]


def status(workspace: Workspace) -> Status:
    corpus = overview(workspace)
    with gold.open_gold(workspace) as db:
        batches, rounds = gold.open_batches(db), questions.open_rounds(db)
    counts = gold.gold_counts(workspace, Groups.split_at(corpus.split_year))
    return Status(corpus, counts, batches, rounds, Registry(workspace).versions())
