"""`harvest identify`: the author's stated age and gender, for any posts."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def identify(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="JSON lines with `title` and optional `selftext`; - for stdin."
        ),
    ],
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Use a model from `harvest train author`."),
    ] = None,
) -> None:
    """Find the age and gender that each post's author states. Prints a JSON line a post.

    It reports any age, and stores nothing. Example: harvest identify posts.jsonl
    """
    import msgspec

    from classifier.author import AuthorModel
    from harvester.authors.identifying import identify_file

    encode = msgspec.json.Encoder().encode
    for record in identify_file(file, AuthorModel.load(model) if model else None):
        sys.stdout.buffer.write(encode(record) + b"\n")
    sys.stdout.buffer.flush()
