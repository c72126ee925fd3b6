"""`harvest sample`: freezes a balanced sample."""

from typing import Annotated, Literal

import typer

from harvester.common.console import (
    DEFAULT_WORKSPACE,
    JsonOption,
    SeedOption,
    WorkspaceOption,
    print_json,
    print_table,
)
from harvester.workspace import Workspace

app = typer.Typer()


@app.command()
def sample(
    name: Annotated[str, typer.Argument(help="What to call it, for `harvest export --sample`.")],
    per_cell: Annotated[
        int, typer.Option(min=1, help="Female posts, and male posts, for each birth year.")
    ] = 5,
    seed: SeedOption = 0,
    strict: Annotated[
        bool, typer.Option("--strict", help="In a thin year, take equally few of both genders.")
    ] = False,
    preset: Annotated[
        Literal["thesis"] | None,
        typer.Option(help="thesis: 250-750 words and 25-75 sentences, both counted by NLTK."),
    ] = None,
    min_words: Annotated[
        int | None, typer.Option(min=0, help="The shortest body; 50 if not given.")
    ] = None,
    max_words: Annotated[int | None, typer.Option(min=0, help="The longest body.")] = None,
    min_sentences: Annotated[
        int | None, typer.Option(min=0, help="The fewest sentences, counted by NLTK.")
    ] = None,
    max_sentences: Annotated[
        int | None, typer.Option(min=0, help="The most sentences, counted by NLTK.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard an earlier sample of this name.")
    ] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Freeze a sample that is balanced by gender and birth year.

    It has one post an author and no reposts, and takes every author who states a gender other
    than female or male. It depends only on the stored posts and these options.

    Example: harvest sample study-1 --per-cell 10 --seed 7 --strict
    """
    from harvester.sampling import Rules, freeze

    rules = Rules.from_preset(
        preset,
        per_cell=per_cell,
        seed=seed,
        strict=strict,
        min_words=min_words,
        max_words=max_words,
        min_sentences=min_sentences,
        max_sentences=max_sentences,
    )
    drawn = freeze(Workspace(workspace), name, rules, replace=replace)
    if as_json:
        print_json(drawn)
        return
    print_table(f"{name}: {drawn.posts:,} posts", *drawn.grid.table())
    female, male = drawn.shortfall["female"], drawn.shortfall["male"]
    if female or male:
        advice = "; --strict evens the genders" if female != male else ""
        print(f"Shortfall: {female:,} female and {male:,} male places are unfilled{advice}.")
