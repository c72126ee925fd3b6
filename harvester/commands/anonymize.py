"""`harvest anonymize`: the harvest's anonymiser, for any text."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from harvester.common.console import SeedOption

app = typer.Typer()


@app.command()
def anonymize(
    file: Annotated[
        Path, typer.Argument(help="JSON lines with `text`, plain or Markdown; - is standard input.")
    ],
    seed: SeedOption = 0,
) -> None:
    """Replace names, places, employers and contact details in any text.

    Prints a JSON line for each line read: the new `text`, and the `spans` (`start`, `end`, `kind`)
    that were replaced, as offsets into the input.

    Example: harvest anonymize posts.jsonl > pseudonymised.jsonl
    """
    import msgspec

    from harvester.anonymiser.lines import anonymise_file

    encoder = msgspec.json.Encoder()
    for batch in anonymise_file(file, seed):
        sys.stdout.buffer.write(encoder.encode_lines(batch))
    sys.stdout.buffer.flush()
