"""`harvest sample`: freezes a balanced sample."""

import re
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
        int, typer.Option(min=1, help="Female posts, and male posts, for each birth year or band.")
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
    subreddit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this subreddit; repeat it, or join with commas."),
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only whole months from this date on.")
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only whole months before this date.")
    ] = None,
    no_updates: Annotated[
        bool, typer.Option("--no-updates", help="Leave out posts that follow up an earlier one.")
    ] = False,
    ages: Annotated[
        str | None,
        typer.Option("--ages", metavar="AGES", help="Cells by age at posting, such as 18-24,28-"),
    ] = None,
    bands: Annotated[
        str | None,
        typer.Option(metavar="YEARS", help="Cells by birth cohort, such as -1989,1995-"),
    ] = None,
    match: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help="Make the groups alike in any of subreddit,year,length."),
    ] = None,
    split_year: Annotated[
        int | None,
        typer.Option(min=1900, max=2100, help="For --match: the first birth year of `young`."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard an earlier sample of this name.")
    ] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Freeze a sample that is balanced by gender and birth year, or by gender and age.

    It has one post an author and no reposts. A table shows what else its groups differ in. The
    same posts and options give the same sample under any key.

    Example: harvest sample study-1 --ages 18-24,28- --match subreddit,year,length --per-cell 200
    """
    import msgspec

    from harvester import sampling
    from harvester.sampling.rules import Rules, month_from, month_of
    from harvester.sources.base import Selection

    variables = re.findall(r"[^\s,]+", ",".join(match or ()).lower())
    rules = Rules.from_preset(
        preset,
        per_cell=per_cell,
        seed=seed,
        strict=strict,
        min_words=min_words,
        max_words=max_words,
        min_sentences=min_sentences,
        max_sentences=max_sentences,
        subreddits=tuple(sorted(Selection.of(subreddit).subreddits)) if subreddit else (),
        after=after and month_from(after),
        before=before and month_of(before),
        updates=not no_updates,
        ages=ages,
        bands=bands,
        match=tuple(sorted(set(variables))),
        split_year=split_year,
    )
    place = Workspace(workspace)
    drawn = sampling.freeze(place, name, rules, replace=replace)
    with place.open() as db:
        balance = sampling.sample_balance(db, drawn)
    if as_json:
        print_json({**msgspec.structs.asdict(drawn), "balance": balance})
        return
    counts = (["cell", "posts"], list(drawn.cells.items())) if drawn.cells else drawn.grid.table()
    print_table(f"{name}: {drawn.posts:,} posts, checksum {drawn.checksum}", *counts)
    female, male = drawn.shortfall["female"], drawn.shortfall["male"]
    if female or male:
        advice = "; --strict evens the genders" if female != male else ""
        print(f"Shortfall: {female:,} female and {male:,} male places are unfilled{advice}.\n")
    if balance.rows:
        print_table("Balance", *balance.table())
    print("\n".join(balance.verdict))
