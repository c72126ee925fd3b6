"""`harvest search` and `harvest compare`: how the groups write."""

import re
import shutil
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from adapt.commands.options import AgesOption, BandsOption
from harvester.common.console import (
    DEFAULT_WORKSPACE,
    JsonOption,
    WorkspaceOption,
    log,
    print_json,
    print_table,
)
from harvester.groups import Axis, Groups
from harvester.workspace import Workspace

app = typer.Typer()

DISCOVERIES_SHOWN = 20
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


@app.command()
def search(
    pattern: Annotated[
        str, typer.Argument(help="A word or phrase; * stands for any letters.", show_default=False)
    ] = "",
    is_regex: Annotated[bool, typer.Option("--regex", help="It is a regular expression.")] = False,
    match_case: Annotated[bool, typer.Option("--match-case", help="Mind letter case.")] = False,
    tag: Annotated[
        str | None, typer.Option(help="Only where the first word has this Penn or universal tag.")
    ] = None,
    sample: Annotated[
        str | None, typer.Option(metavar="NAME", help="Search a sample, not every settled post.")
    ] = None,
    group: Annotated[str | None, typer.Option(help="Only this group's posts.")] = None,
    bands: BandsOption = None,
    ages: AgesOption = None,
    limit: Annotated[int, typer.Option(min=0, help="The most lines to show.")] = 40,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Show a word in its contexts, and how often each group uses it.

    Example: harvest search like --tag UH --group young
    """
    from adapt.study.search import Concordance, Query

    query = Query(pattern, is_regex, match_case, tag, sample, group)
    concordance = Concordance(Workspace(workspace), query, Groups.chosen(bands, ages))
    lines = []
    side = max((shutil.get_terminal_size((160, 0)).columns - 40) // 2, 20)
    for hit in concordance.first(limit):
        lines.append(hit)
        if not as_json:
            left, match, right = (
                _UNPRINTABLE.sub(" ", t) for t in (hit.left, hit.match, hit.right)
            )
            who = hit.groups[-1] if hit.groups else "no group"
            print(f"{who:15} {left[-side:]:>{side}}[{match}]{right[:side]}", flush=True)
    rates = concordance.rates()
    if as_json:
        print_json({"lines": lines, "rates": rates, "complete": concordance.complete})
        return
    print()
    columns = ("group", "posts", "with a hit", "hits", "per 10,000 words")
    print_table("Rates", columns, map(msgspec.structs.astuple, rates))
    if not concordance.complete:
        log("Tagging is slow, so these rates are of a random share of the posts.")
    log("Rates are not adjusted or tested; `harvest compare` does both.")


@app.command()
def compare(
    sample: Annotated[str, typer.Option(metavar="NAME", help="The sample to study.")] = "current",
    by: Annotated[
        Axis, typer.Option(case_sensitive=False, help="The groups to compare.")
    ] = "gender",
    bands: BandsOption = None,
    ages: AgesOption = None,
    tagger: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Not the one that serves everyone.")
    ] = None,
    splitter: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Not the one that serves everyone.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="For the report, tables and figures; else in the workspace."
        ),
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Compare the groups' words, tags, sentences and punctuation.

    Authors are compared within a subreddit and year, and false discoveries are held to 5%.

    Example: harvest compare --sample study --by age --out paper
    """
    from adapt.study.compare import compare

    chosen = Groups.chosen(bands, ages)
    result = compare(
        Workspace(workspace), sample, by, groups=chosen, tagger=tagger, splitter=splitter, out=out
    )
    if as_json:
        print_json({**msgspec.structs.asdict(result), "discoveries": result.discoveries})
        return
    print(result.headline, *result.notices, "", sep="\n")
    rows = [
        (d.name, d.kind, f"{d.group} − {d.against}", f"{d.estimate:+.2f}", d.unit, f"{d.q:.2g}")
        for d in result.discoveries[:DISCOVERIES_SHOWN]
    ]
    if rows:
        print_table("The clearest", ("", "kind", "groups", "difference", "unit", "q"), rows)
    print(f"The report is {result.report}, with its tables and figures beside it.")
