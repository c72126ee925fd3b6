"""`harvest split`: text in, sentences out."""

import sys
from pathlib import Path
from typing import Annotated, cast

import msgspec
import typer

from adapt.commands.options import choose_model
from adapt.models.base import Splitter
from adapt.pipeline.passages import SplitPassage, open_input
from harvester.common.console import DEFAULT_WORKSPACE, WorkspaceOption

app = typer.Typer()


@app.command()
def split(
    file: Annotated[
        Path,
        typer.Argument(help="Plain text, or JSON lines (.jsonl) with `text`; - is standard input."),
    ],
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="A splitter's folder, not the shipped one."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use the splitter that serves this group.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Split text into sentences.

    Plain text gives a sentence a line. JSON lines give a line each, with the record's `id` if it
    has one, its `text`, and `sentences`, a list of start and end offsets.

    Example: harvest split posts.jsonl > sentences.jsonl
    """
    splitter = cast(Splitter, choose_model("splitter", model, group, workspace))
    with open_input(file) as source:
        for batch in source.passages(splitter.split):
            sys.stdout.buffer.write(b"".join(map(_lines, batch)))
    sys.stdout.buffer.flush()


def _lines(passage: SplitPassage) -> bytes:
    if passage.line is None:
        return "\n".join([*passage.sentence_texts(), ""]).encode()
    known_as = {} if passage.id is None else {"id": passage.id}
    record = {**known_as, "text": passage.text, "sentences": passage.sentences}
    return msgspec.json.encode(record) + b"\n"
