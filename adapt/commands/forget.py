"""`harvest forget`: erasure on request, and retention."""

from typing import Annotated

import msgspec
import typer

from adapt.workspace import forgetting
from harvester.common.console import DEFAULT_WORKSPACE, JsonOption, WorkspaceOption, print_json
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
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Erase posts for good, with their gold and the models that learned from them.

    No later harvest stores them again.

    Example: harvest forget --older-than 24 --dry-run
    """
    request = forgetting.ErasureRequest(
        tuple(post or ()), tuple(author or ()), before, older_than, include_gold, dry_run
    )
    erasure = forgetting.forget(Workspace(workspace), request)
    posts = erasure.posts
    if as_json:
        derived = msgspec.to_builtins(erasure)
        print_json(derived.pop("posts") | derived | {"dry_run": dry_run})
        return
    verb = "Would erase" if dry_run else "Erased"
    print(f"{verb} {posts.erased:,} posts, {erasure.annotated:,} of them annotated.")
    if erasure.outside:
        print(f"{verb} {erasure.outside:,} documents of gold that was imported from outside.")
    elif not (posts.erased or posts.spared or dry_run):
        print("Nothing stored matches. What you named is still kept out of later harvests.")
    if posts.spared:
        print(f"{posts.spared:,} annotated posts are spared; --include-gold erases them too.")
    if erasure.models:
        print(f"{verb} the models {', '.join(erasure.models)}; `harvest retrain` makes new ones.")
    for folder in posts.stale_exports:
        print(f"Delete this export, or write it again, as it holds one of them: {folder}")
    if posts.copies:
        print(f"Other posts have the same body; --post erases them too: {' '.join(posts.copies)}")
