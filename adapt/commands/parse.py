"""`harvest parse`: text in, bracketed trees out."""

import sys
from pathlib import Path
from typing import Annotated, cast

import typer

from adapt.commands.options import SplitterOption, choose_model, choose_splitter
from adapt.models.base import Parser
from harvester.common.console import DEFAULT_WORKSPACE, WorkspaceOption, log
from harvester.errors import InputError

app = typer.Typer()


@app.command()
def parse(
    file: Annotated[
        Path,
        typer.Argument(
            help="Plain text, records with `text` (JSON lines, CSV, Parquet), CoNLL-U, or a folder "
            "of those; - is standard input."
        ),
    ],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="A parser's folder.")
    ] = None,
    splitter: SplitterOption = None,
    group: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use the parser that serves this group.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Parse text into bracketed trees, a line each.

    Text is split and tokenised first; CoNLL-U keeps its own words. A sentence that is too long, or
    has no parse, gets a flat tree, and these are counted on standard error.

    Example: harvest parse posts.jsonl --model my-parser > posts.mrg
    """
    from adapt.models.parser.trees import is_flat
    from adapt.pipeline import streaming

    if not model and not group:
        raise InputError(
            "no parser ships with the package; train one with "
            "`harvest train parser TREEBANK --out MODEL` and name it with --model"
        )
    parser = cast(Parser, choose_model("parser", model, group, workspace))
    chosen = choose_splitter(splitter, group, workspace)
    sentences = flat = 0
    for trees in streaming.parse_file(file, parser, chosen):
        sys.stdout.buffer.write("\n".join([*trees, ""]).encode())
        sys.stdout.buffer.flush()
        sentences += len(trees)
        flat += sum(map(is_flat, trees))
    if flat:
        log(f"{flat:,} of {sentences:,} sentences were too long or had no parse, and are flat")
