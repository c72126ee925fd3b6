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
    keep: Annotated[
        Path | None, typer.Option(help="Words and phrases never to take for names, one a line.")
    ] = None,
    remove: Annotated[
        Path | None, typer.Option(help="Words and phrases always to replace, one a line.")
    ] = None,
) -> None:
    """Replace names, places, employers and contact details in any text.

    Prints a JSON line for each line read: the new `text`, the `spans` (`start`, `end`, `kind`)
    that were replaced, as offsets into the input, and the `surrogates`, as offsets into `text`.

    Example: harvest anonymize posts.jsonl > pseudonymised.jsonl
    """
    import msgspec

    from harvester.anonymiser.lines import anonymise_file
    from harvester.anonymiser.word_lists import WordLists

    encoder = msgspec.json.Encoder()
    for batch in anonymise_file(file, seed, WordLists.read(keep, remove)):
        sys.stdout.buffer.write(encoder.encode_lines(batch))
    sys.stdout.buffer.flush()
