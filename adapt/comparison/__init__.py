"""Trials, controls, inference, findings, plots and pages, written once for every comparison."""

GOLD_STRATEGIES = ("continue", "naive", "feda")  # those that adapt on gold alone
