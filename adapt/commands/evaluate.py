"""`harvest evaluate`: a model against gold."""

from pathlib import Path
from typing import Annotated, Any

import typer

from adapt.commands.options import (
    ANY_MODEL,
    AgesOption,
    AuthorsOption,
    BandsOption,
    PartOption,
    ToolTaskOption,
    UniversalOption,
)
from harvester.common.console import JsonOption, log, print_json, print_table

app = typer.Typer()


@app.command()
def evaluate(
    model: Annotated[str, typer.Argument(help=ANY_MODEL)],
    files: Annotated[list[Path], typer.Argument(help="Gold: corpus files, folders or archives.")],
    against: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Test the gain over this other model.")
    ] = None,
    task: ToolTaskOption = None,
    universal: UniversalOption = False,
    max_length: Annotated[
        int | None, typer.Option(min=1, help="Score only trees of at most this many words.")
    ] = None,
    part: PartOption = "test",
    authors: AuthorsOption = None,
    bands: BandsOption = None,
    ages: AgesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a tagger, splitter or parser against gold, overall and by group.

    Example: harvest evaluate base-tagger corpora/ewt
    """
    from adapt.corpora import read_gold
    from adapt.corpora.summary import corpus_groups
    from adapt.models.outside import load_any
    from adapt.scoring import evaluation

    scored = load_any(model, task)
    rival = load_any(against, scored.task) if against else None
    gold = read_gold(files, scored.task, authors=authors, part=part)
    for caveat in evaluation.caveats(scored, gold):
        log(caveat)
    groups = corpus_groups(gold, bands, ages)
    if max_length and scored.task != "splitter":
        gold = evaluation.up_to_length(gold, max_length)
    result = evaluation.evaluate(scored, gold, groups=groups, universal=universal, against=rival)
    if as_json:
        print_json(result)
    else:
        _show(result)


def _show(result: dict[str, Any]) -> None:
    tables = {name: result.pop(name, None) for name in ("groups", "confusions", "against")}
    print_table("Score", ["", "value"], _rows(result))
    if groups := tables["groups"]:
        columns = list(max(groups.values(), key=len))
        rows = [[name, *(_cell(row.get(c)) for c in columns)] for name, row in groups.items()]
        print_table("By group", ["group", *columns], rows)
    if confusions := tables["confusions"]:
        print_table("Confusions", list(confusions[0]), [list(row.values()) for row in confusions])
    if tables["against"]:
        print_table("Against the other model", ["", "value"], _rows(tables["against"]))


def _rows(figures: dict[str, Any]) -> list[tuple[str, object]]:
    return [(name.replace("_", " "), _cell(value)) for name, value in figures.items()]


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        return " to ".join(str(_cell(end)) for end in value)
    return f"{value:.4f}" if isinstance(value, float) else "" if value is None else value
