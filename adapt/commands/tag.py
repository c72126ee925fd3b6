"""`harvest tag`: text in, CoNLL-U out."""

import sys
from pathlib import Path
from typing import Annotated, cast

import typer

from adapt.commands.options import JobsOption, SplitterOption, choose_model, choose_splitter
from adapt.models import splitter_beside
from adapt.models.base import Tagger
from harvester.common.console import DEFAULT_WORKSPACE, WorkspaceOption

app = typer.Typer()


@app.command()
def tag(
    file: Annotated[
        Path,
        typer.Argument(
            help="Plain text, records with `text` (JSON lines, CSV, Parquet), CoNLL-U, or a folder "
            "of those; - is standard input."
        ),
    ],
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="A tagger's name or folder."),
    ] = None,
    splitter: SplitterOption = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Use the tagger and the splitter that serve this group."),
    ] = None,
    jobs: JobsOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Tag text with parts of speech, as CoNLL-U.

    Text is split into sentences and words first. CoNLL-U keeps its words and all else, and gets
    new XPOS (Penn) and UPOS (Universal Dependencies) columns. Each document is marked as predicted.

    Example: harvest tag posts.jsonl > posts.conllu
    """
    from adapt.pipeline import streaming

    tagger = cast(Tagger, choose_model("tagger", model, group, workspace))
    chosen = choose_splitter(splitter or splitter_beside(model), group, workspace)
    for piece in streaming.tag_file(file, tagger, chosen, jobs):
        sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()
