"""`harvest forget`: erasure on request, and retention."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from harvester.common.console import DEFAULT_WORKSPACE, JsonOption, WorkspaceOption, print_json
from harvester.errors import InputError
from harvester.workspace import Workspace

app = typer.Typer()


@app.command()
def forget(
    post: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID_OR_URL", help="A Reddit id or link, or an exported id. Repeatable."
        ),
    ] = None,
    author: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A username, or an exported author id. Repeatable."),
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="MONTH", help="Erase every month before this one.")
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option(min=0, metavar="MONTHS", help="Keep only this month and so many before it."),
    ] = None,
    include_gold: Annotated[
        bool, typer.Option("--include-gold", help="Erase old posts even if they are annotated.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    dealt_with: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Every copy of this stale export is gone. Repeatable."),
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Erase posts for good, with their gold and the models that learned from them.

    No later harvest stores them again.

    Example: harvest forget --older-than 24 --dry-run
    """
    from harvester.corpus import derived, erasure

    corpus = Workspace(workspace)
    if dealt_with:
        if post or author or before or older_than is not None or dry_run:
            raise InputError("--dealt-with stands alone; run the rest as a command of its own")
        with corpus.open() as db:
            derived.dealt_with(db, dealt_with)
            stale = derived.stale_exports(db)
        if as_json:
            print_json({"stale_exports": stale})
        else:
            print(f"Noted. Stale exports left: {len(stale):,}.")
        return
    done = erasure.forget(
        corpus, post or (), author or (), before, older_than, include_gold, dry_run
    )
    if as_json:
        print_json(msgspec.structs.asdict(done) | {"dry_run": dry_run})
        return
    verb = "Would erase" if dry_run else "Erased"
    if done.resumed and not dry_run:
        print("Finished an erasure that had been cut short.")
    if done.erased or not done.resumed:
        print(f"{verb} {done.erased:,} posts, {done.annotated:,} of them annotated.")
    if done.outside:
        print(f"{verb} {done.outside:,} documents of gold that was imported from outside.")
    elif not (done.erased or done.spared or done.resumed or dry_run):
        print("Nothing stored matches. What you named is still kept out of later harvests.")
    if done.spared:
        print(f"{done.spared:,} annotated posts are spared; --include-gold erases them too.")
    if done.models:
        print(f"{verb} the models {', '.join(done.models)}; `harvest retrain` makes new ones.")
    for folder in done.stale_exports:
        print(f"This export would be stale: {folder}" if dry_run else derived.stale_warning(folder))
    if done.copies:
        print(f"Other posts have the same body; --post erases them too: {' '.join(done.copies)}")
