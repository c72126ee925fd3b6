"""Balanced samples of the stored posts. Harvest once, sample often."""

from harvester.sampling.grid import Grid, corpus_grid, frozen_groups
from harvester.sampling.rules import Rules
from harvester.sampling.samples import (
    CURRENT,
    IN_SAMPLE,
    MIGRATIONS,
    Sample,
    describe,
    freeze,
    list_samples,
    top_up,
)

__all__ = [
    "CURRENT",
    "IN_SAMPLE",
    "MIGRATIONS",
    "Grid",
    "Rules",
    "Sample",
    "corpus_grid",
    "describe",
    "freeze",
    "frozen_groups",
    "list_samples",
    "top_up",
]
