"""The report of a retraining run. It holds figures only, and no word of any post."""

import time
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from adapt.comparison import plots
from adapt.comparison.gate import MIN_AUTHORS
from adapt.comparison.pages import render
from adapt.retrain.results import Retrained, TaskResult
from adapt.retrain.settings import RetrainSettings
from harvester import sampling
from harvester.common.files import atomic_file
from harvester.groups import Groups
from harvester.workspace import Workspace


def write_report(
    workspace: Workspace,
    result: Retrained,
    settings: RetrainSettings,
    groups: Groups,
    notice: str | None,
) -> Path:
    with workspace.open(sampling.MIGRATIONS) as db:
        grid = sampling.corpus_grid(db, sampling.IN_SAMPLE, [sampling.CURRENT])
    now = time.time()
    page = render(
        "retrain.html",
        result=result,
        settings=msgspec.to_builtins(settings, enc_hook=str),
        bands=groups.bands,
        min_authors=MIN_AUTHORS,
        notice=notice,
        created=now,
        grid=grid,
        grid_plot=plots.as_data_url(plots.sample_grid(grid)) if grid.total else None,
        task_plots={task.task: _task_plots(task) for task in result.tasks},
    )
    path = workspace.reports / f"retrain-{datetime.fromtimestamp(now, UTC):%Y-%m-%d-%H%M%S}.html"
    with atomic_file(path) as draft:
        draft.write_text(page, "utf-8")
    return path


def _task_plots(task: TaskResult) -> dict[str, str]:
    drawn = {}
    if task.columns:
        series = {
            column: {row.group: row.scores[column] for row in task.groups if column in row.scores}
            for column in task.columns
        }
        drawn["scores"] = plots.intervals(series, f"{task.metric}, %")
    if task.gaps:
        gaps = {" − ".join(gap.groups): gap for gap in task.gaps}
        series = {
            "before this run": {name: gap.before for name, gap in gaps.items()},
            "after it": {name: gap.after for name, gap in gaps.items()},
        }
        drawn["gaps"] = plots.intervals(series, f"gap in {task.metric}, points", zero=True)
    return {name: plots.as_data_url(plot) for name, plot in drawn.items()}
