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
            metavar="FILE",
            help="JSON or a table with `title`, `selftext`; - for stdin.",
        ),
    ],
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Use a model from `harvest train author`."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=64, metavar="N", help="Processes (default: one a core, up to 8)."),
    ] = None,
) -> None:
    """Find the age and gender that each post's author states. Prints a JSON line a post.

    It reports any age, and stores nothing. Example: harvest identify posts.jsonl
    """
    from classifier.author import AuthorModel
    from harvester.authors.identifying import identify_file

    chosen = AuthorModel.load(model) if model else None
    sys.stdout.buffer.writelines(identify_file(file, chosen, jobs))
    sys.stdout.buffer.flush()
