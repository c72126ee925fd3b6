"""`harvest --subreddit NAME`: the command that runs when no other is named."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harvester.common.console import (
    DEFAULT_WORKSPACE,
    ClusterOption,
    JsonOption,
    VersionOption,
    WorkspaceOption,
    has_subcommand,
    log,
    print_json,
    print_table,
)
from harvester.corpus.derived import stale_warning

if TYPE_CHECKING:
    from harvester.collect import HarvestResult


def collect_command(
    ctx: typer.Context,
    subreddit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A subreddit to harvest, or a link to it. Repeatable."),
    ] = None,
    dump: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="Read this file or folder (- is standard input), not the network. Repeatable.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=NAME",
            help="Read a field, such as selftext, from a column or key of this name. Repeatable.",
        ),
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="DATE", help="Take posts from this time on (UTC).")
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="Take posts up to, but not at, this time.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="arctic-shift (the default), pullpush, pushshift or reddit."
        ),
    ] = None,
    api_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Replace the source's scheme and host.")
    ] = None,
    reread: Annotated[
        bool, typer.Option("--reread", help="Also read dumps and spans that earlier runs finished.")
    ] = False,
    author_model: Annotated[
        Path | None,
        typer.Option(
            metavar="MODEL", help="A model from `harvest train author`, in place of ours."
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=64,
            metavar="N",
            help="Processes that read and anonymise (default: one a core, up to 8).",
        ),
    ] = None,
    cluster: ClusterOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
    version: VersionOption = False,
) -> None:
    """Build a Reddit corpus balanced by age and gender, and adapt models to each group.

    With no command, collects posts whose authors state their age, stores them
    pseudonymised, and tops up the balanced sample `current`.

    Example: harvest --subreddit relationships --after 2024-01 --before 2024-02
    """
    if has_subcommand(ctx):
        return
    from harvester.collect import Request, collect
    from harvester.corpus.key import key_path
    from harvester.sources.base import Selection
    from harvester.sources.columns import parse_columns
    from harvester.workspace import Workspace

    selection = Selection.of(subreddit or [], after, before)
    dumps, columns = tuple(dump or ()), parse_columns(column or ())
    request = Request(
        selection, dumps, source, api_url, reread, author_model, jobs, cluster, columns
    )
    corpus = Workspace(workspace)
    is_new = not corpus.exists()
    try:
        harvest = collect(corpus, request)
    except KeyboardInterrupt:
        log("harvest: interrupted; what is stored stays, and the same command will do the rest")
        raise
    if as_json:
        print_json(harvest)
    else:
        print_harvest(harvest)
        print(
            "Next: `harvest status` shows the corpus, and `harvest export DIR` writes the sample."
        )
        if is_new:
            print(f"Back up the key {key_path()}: harvesting and erasing need it.")
    if harvest.finished_dumps:
        first, *others = harvest.finished_dumps
        names = f"{first} and {len(others):,} more" if others else first
        log(f"not read, since an earlier run finished the same request (see --reread): {names}")
    for failure in harvest.failures:
        log(f"harvest: {failure}")
    if harvest.failures:
        raise typer.Exit(1)


def print_harvest(harvest: HarvestResult) -> None:
    counts = [
        ("read", harvest.read),
        *((f"  {reason}", count) for reason, count in harvest.dropped.items()),
        ("stored", harvest.stored),
    ]
    rows = [(name, count, f"{count / (harvest.read or 1):.1%}") for name, count in counts]
    print_table("Harvest", ["posts", "number", "share"], rows)
    if harvest.erased:
        print(f"Stored posts erased because they have left Reddit since: {harvest.erased:,}.")
    for line in harvest.mended.lines():
        print(line)
    for folder in harvest.stale_exports:
        print(stale_warning(folder))
    for gap in harvest.gaps:
        print(f"Gap: {gap}")
    for note in harvest.notes:
        print(f"Note: {note}.")
    sample = harvest.sample
    genders = ", ".join(f"{count:,} {gender}" for gender, count in sample.grid.genders.items())
    print(f"The sample `{sample.name}` holds {sample.posts:,} posts: {genders}.")
