"""`harvest recheck`: today's rules for posts that earlier ones judged."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from harvester.common.console import DEFAULT_WORKSPACE, JsonOption, WorkspaceOption, print_json
from harvester.corpus.derived import stale_warning
from harvester.workspace import Workspace

app = typer.Typer()


@app.command()
def recheck(
    include_frozen: Annotated[
        bool, typer.Option("--include-frozen", help="Change frozen samples and gold too.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    author_model: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="The model that you harvested with, if not ours."),
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Apply today's author rules and identifier patterns to stored posts.

    If you still have their source, harvest it again instead: that also finds missed names, and
    restores words that were taken for names.

    Example: harvest recheck --dry-run
    """
    from adapt.workspace.recheck import recheck

    done = recheck(
        Workspace(workspace),
        include_frozen=include_frozen,
        dry_run=dry_run,
        author_model=author_model,
    )
    if as_json:
        print_json(msgspec.structs.asdict(done) | {"dry_run": dry_run})
        return
    if dry_run:
        print("Nothing was changed. Without --dry-run, the outcome would be this.")
    print(f"{done.unchanged:,} posts were checked and needed no change.", *done.lines(), sep="\n")
    if done.items:
        print(f"{done.items:,} items of gold or of batches went with their text.")
    for folder in done.stale_exports:
        print(stale_warning(folder))
