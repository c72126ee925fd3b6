"""`harvest status`: what the workspace holds, and what needs attention."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer
from msgspec.structs import astuple

from harvester.common.console import (
    DEFAULT_WORKSPACE,
    JsonOption,
    WorkspaceOption,
    print_json,
    print_table,
)
from harvester.common.dates import format_instant
from harvester.corpus.derived import stale_warning
from harvester.corpus.mending import held_warning
from harvester.corpus.store import Run
from harvester.workspace import Workspace

if TYPE_CHECKING:
    from adapt.workspace.status import Status

app = typer.Typer()


@app.command()
def status(workspace: WorkspaceOption = DEFAULT_WORKSPACE, as_json: JsonOption = False) -> None:
    """Show coverage, drop reasons, the grid of gender by birth year, gold, models and last runs.

    Example: harvest status
    """
    from adapt.workspace.status import status as read_status

    state = read_status(Workspace(workspace))
    if as_json:
        print_json(state)
        return
    for title, columns, rows in _tables(state):
        if rows:
            print_table(title, columns, rows)
    for line in _notices(state):
        print(line)


def _tables(state: Status) -> Iterator[tuple[str, list[str], list]]:
    yield (f"Corpus: {state.posts:,} posts", *state.grid.table())
    yield "Dropped posts", ["reason", "posts"], list(state.dropped.items())
    yield (
        "Coverage",
        ["source", "subreddit", "after", "before"],
        list(map(astuple, state.coverage)),
    )
    yield (
        "Samples",
        ["name", "posts", "unfilled places", "erased since"],
        [(s.name, s.posts, sum(s.shortfall.values()), s.erased) for s in state.samples],
    )
    yield (
        "Sentences of gold",
        ["task", "group", "adaptation", "development", "test", "items waiting"],
        list(map(astuple, state.gold)),
    )
    yield (
        "Serving",
        ["group", "task", "model", "made"],
        [(m.group, m.task, m.name, format_instant(m.created)) for m in state.models if m.serving],
    )
    yield (
        "Last runs",
        ["run", "started", "seconds", "outcome", "result"],
        [
            (
                run.kind,
                format_instant(run.started),
                run.finished - run.started,
                run.outcome,
                _of(run),
            )
            for run in state.runs
        ],
    )


def _of(run: Run) -> str:
    details = run.details
    if run.kind == "harvest":
        return f"stored {details['stored']:,} of {details['read']:,}"
    if run.kind == "recheck":
        return f"replaced {details['replaced']:,}, withdrew {details['withdrawn']:,}"
    if run.kind == "retrain":
        return f"promoted {', '.join(details['promoted']) or 'nothing'}"
    return ": ".join([details["job"], *details["failures"][:1]])


def _notices(state: Status) -> Iterator[str]:
    if state.split_year:
        yield f"`young` means born in {state.split_year} or later."
    if state.unsettled:
        yield f"{state.unsettled:,} posts are too new to be sampled or exported."
    if state.first_month_kept:
        yield f"Retention keeps out posts from before {state.first_month_kept}."
    if not any(model.serving for model in state.models):
        yield "The shipped models serve every group."
    for batch in state.batches:
        yield f"Batch {batch.id}: {batch.waiting:,} of {batch.items:,} items wait to be annotated."
    for asked in state.rounds:
        yield (
            f"Round {asked.id} ({asked.purpose}): {asked.waiting:,} of {asked.questions:,} "
            "questions wait for an answer."
        )
    for gap in state.gaps:
        yield f"Gap: {gap}"
    for export in state.exports:
        if export.stale:
            moved = "" if export.present else " It is no longer there; was it moved?"
            yield stale_warning(export.folder) + moved
    if state.reread_due:
        yield (
            f"{state.reread_due:,} posts were read under older rules or word lists. To mend them "
            "in full, harvest their dumps again, or their dates with --reread."
        )
    if state.recheck_due:
        yield f"Without their source, run `harvest recheck`: {state.recheck_due:,} posts are due."
    if state.held:
        yield held_warning(state.held)
    if state.needs_scrubbing:
        yield "An erasure was cut short; the next harvest or `harvest forget` finishes it."
