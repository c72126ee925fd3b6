"""`harvest export`: a sample, or the whole corpus, as shards."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from adapt.commands.options import AgesOption, BandsOption
from harvester.common.console import (
    DEFAULT_WORKSPACE,
    JsonOption,
    WorkspaceOption,
    print_json,
    print_table,
)
from harvester.errors import InputError
from harvester.export.shards import SHARD_SIZE, Format
from harvester.groups import Axis
from harvester.workspace import Workspace

app = typer.Typer()


@app.command()
def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier export.")
    ],
    sample: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sample to write, if not `current`.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Write every settled post, not a sample.")
    ] = False,
    file_format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="CoNLL-U has predicted tags.")
    ] = "jsonl",
    by: Annotated[
        Axis | None, typer.Option(case_sensitive=False, help="Give each group its own folder.")
    ] = None,
    bands: BandsOption = None,
    ages: AgesOption = None,
    no_text: Annotated[bool, typer.Option("--no-text", help="Leave out title and body.")] = False,
    shard_size: Annotated[int, typer.Option(min=1, help="The most posts in a file.")] = SHARD_SIZE,
    tagger: Annotated[
        str | None, typer.Option(metavar="MODEL", help="For CoNLL-U, not the shipped tagger.")
    ] = None,
    splitter: Annotated[
        str | None, typer.Option(metavar="MODEL", help="For CoNLL-U, not the shipped splitter.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Write posts as shards, with a manifest and a data statement.

    The folder appears whole or not at all. It replaces an earlier export, and nothing else.

    Example: harvest export corpus --format parquet --by gender
    """
    from adapt.workspace.export import ExportSettings, export

    if everything and sample is not None:
        raise InputError("give --sample or --all, not both")
    name = None if everything else "current" if sample is None else sample
    settings = ExportSettings(name, file_format, by, bands, not no_text, shard_size, ages)
    manifest = export(Workspace(workspace), folder, settings, tagger=tagger, splitter=splitter)
    if as_json:
        print_json(manifest)
        return
    files = Counter(shard.group for shard in manifest.shards)
    rows = [
        (group or "all", sum(s.posts for s in manifest.shards if s.group == group), count)
        for group, count in files.items()
    ]
    print_table("Exported", ("group", "posts", "files"), rows)
    print(f"Read {folder / 'DATA_STATEMENT.md'} before you share it.")
