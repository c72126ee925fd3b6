"""Trials, controls, inference, findings, plots and pages, written once for every comparison."""
