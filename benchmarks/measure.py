"""Timing and reporting shared by the benchmarks."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
HARVEST = [sys.executable, str(ROOT / "cli.py")]

# A child's peak memory starts at its parent's, so a small process stands between us and it.
_WATCHER = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float  # of the largest process
    stdout: str


def cpu_seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def run(argv: Sequence[object], **options) -> Run:
    """Runs a command to its end. Its output goes to a file, so that no pipe holds it back."""
    with tempfile.TemporaryFile() as out, tempfile.NamedTemporaryFile("r") as usage:
        watched = [sys.executable, "-S", "-c", _WATCHER, usage.name, *map(str, argv)]
        subprocess.run(watched, stdout=out, check=True, **options)
        wall, cpu, peak = map(float, usage.read().split())
        out.seek(0)
        peak_mb = peak / (2**20 if sys.platform == "darwin" else 2**10)
        return Run(wall, cpu, peak_mb, out.read().decode())


def report(title: str, rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, ready for the docs. The first row is its header."""
    header, *body = ([_cell(value) for value in row] for row in rows)
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *body):
        print("| " + " | ".join(row) + " |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
