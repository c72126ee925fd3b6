"""Balanced samples of the stored posts. Harvest once, sample often."""

from harvester.sampling.balance import Balance, balance_of
from harvester.sampling.grid import Grid, cohorts, corpus_grid, frozen_groups
from harvester.sampling.rules import Rules
from harvester.sampling.samples import (
    CURRENT,
    IN_SAMPLE,
    MIGRATIONS,
    Sample,
    describe,
    freeze,
    groups_of,
    list_samples,
    sample_balance,
    top_up,
)

__all__ = [
    "CURRENT",
    "IN_SAMPLE",
    "MIGRATIONS",
    "Balance",
    "Grid",
    "Rules",
    "Sample",
    "balance_of",
    "cohorts",
    "corpus_grid",
    "describe",
    "freeze",
    "frozen_groups",
    "groups_of",
    "list_samples",
    "sample_balance",
    "top_up",
]
