"""`harvest annotate`: draws batches, exchanges them as files, and takes in gold."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from adapt.annotation.items import DEFAULT_ANNOTATOR
from adapt.annotation.plan import DEFAULT_SIZES, MAX_SIZE, Choice, Plan
from adapt.commands.options import AgesOption, BandsOption
from harvester.common.console import (
    DEFAULT_WORKSPACE,
    JsonOption,
    SeedOption,
    WorkspaceOption,
    has_subcommand,
    log,
    print_json,
    print_table,
)
from harvester.errors import InputError
from harvester.workspace import Workspace

app = typer.Typer(name="annotate")

_SIZES = f"Default: {DEFAULT_SIZES['tagger']} to tag, {DEFAULT_SIZES['splitter']} to split."


def _size(part: str) -> typer.models.OptionInfo:
    return typer.Option(
        min=0, max=MAX_SIZE, metavar="N", help=f"{part} sentences for each group. {_SIZES}"
    )


@app.callback(invoke_without_command=True)
def annotate(
    context: typer.Context,
    task: Annotated[
        Literal["tagger", "splitter"] | None, typer.Option(help="Draw for one task, not both.")
    ] = None,
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeatable. Default: the gender and age groups."),
    ] = None,
    bands: BandsOption = None,
    ages: AgesOption = None,
    sample: Annotated[
        str | None, typer.Option(metavar="NAME", help="Draw from this sample, not from all posts.")
    ] = None,
    adaptation: Annotated[int | None, _size("Adaptation")] = None,
    development: Annotated[int | None, _size("Development")] = None,
    test: Annotated[int | None, _size("Test")] = None,
    by: Annotated[Choice, typer.Option(help="How adaptation sentences are chosen.")] = "random",
    pretag_all: Annotated[
        bool,
        typer.Option(
            "--pretag-all",
            help="Pre-annotate development and test too, which favours the model that does it.",
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what sets of this size can detect.")
    ] = False,
    seed: SeedOption = 0,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Draw a batch to annotate, on the page of `harvest serve` or in your own editor.

    Example: harvest annotate --task tagger --group young --by uncertainty
    """
    if has_subcommand(context):
        return None
    from adapt.annotation.power import detectable_gain, power_statement

    tasks = (task,) if task else Plan().tasks
    plan = Plan(
        tasks, tuple(group or ()), adaptation, development, test, by, pretag_all, seed, sample
    )
    sizes = {t: (plan.size(t, "development"), plan.size(t, "test")) for t in tasks}
    if not any(plan.size(t, "adaptation") or any(sizes[t]) for t in tasks):
        raise InputError("every size is 0; raise --adaptation, --development or --test")
    place = Workspace(workspace)
    if not dry_run:
        place.open().close()  # a wrong workspace is refused before anything else is said
    for each in tasks:
        log(power_statement(each, *sizes[each]))
    detects = {
        t: {"development": detectable_gain(t, sizes[t][0]), "test": detectable_gain(t, sizes[t][1])}
        for t in tasks
    }
    if dry_run:
        return print_json({"batch": None, "detects": detects}) if as_json else None

    from adapt.annotation.batches import draw_batch
    from harvester.groups import Groups
    from harvester.sampling import frozen_groups

    batch = draw_batch(place, Groups.chosen(bands, ages) or frozen_groups(place), plan)
    if as_json:
        drawn = {"batch": batch.id, "items": batch.items, "groups": batch.shares}
        return print_json({**drawn, "detects": detects})
    print_table(
        f"Batch {batch.id}: {batch.items:,} items, holding these sentences",
        ["Task", "Group", "Adaptation", "Development", "Test", "Development detects", ""],
        [
            (
                *(s.task, s.group, s.adaptation, s.development, s.test),
                f"{100 * g:.1f} points" if (g := detectable_gain(s.task, s.development)) else "-",
                "too few posts" if s.short else "",
            )
            for s in batch.shares
        ],
    )
    return log("Annotate it with `harvest serve`, or `harvest annotate export DIR`.")


@app.command()
def export(
    path: Annotated[
        Path,
        typer.Argument(
            help="A folder; or a file: .conllu for tags, .txt for boundaries, .csv for questions."
        ),
    ],
    batch: Annotated[
        int | None,
        typer.Option(min=1, max=2**31, help="All of this batch. Default: every waiting item."),
    ] = None,
    round_: Annotated[
        int | None, typer.Option("--round", min=1, max=2**31, help="All of this round's questions.")
    ] = None,
    finished: Annotated[
        bool,
        typer.Option("--finished", help="The gold, with author, gender, birth year and part."),
    ] = False,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whom the files are for. Default: main.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Write waiting items and questions for your own editor, or the finished gold.

    Example: harvest annotate export batch
    """
    from adapt.annotation.exporting import export_batch, export_finished

    if finished and (batch or round_ or annotator):
        raise InputError(
            "--finished writes all the gold; leave out --batch, --round and --annotator"
        )
    place, whose = Workspace(workspace), DEFAULT_ANNOTATOR if annotator is None else annotator
    result = (
        export_finished(place, path)
        if finished
        else export_batch(place, path, batch, whose, round_)
    )
    if as_json:
        return print_json(result)
    title = "Exported the gold" if finished else f"Exported for {whose}"
    print_table(title, ["File", "Items"], [(file.path, file.items) for file in result.files])
    if result.left_out:
        log(f"Left out: {', '.join(f'{n:,} {what}' for what, n in result.left_out.items())}.")
    if finished:
        return log(f"Score a model on it with `harvest evaluate MODEL {shlex.quote(str(path))}`.")
    again = ["harvest", "annotate", "import", str(path)]
    again += ["--annotator", whose] if whose != DEFAULT_ANNOTATOR else []
    again += ["--workspace", str(workspace)] if workspace != DEFAULT_WORKSPACE else []
    return log(f"When you have edited them, run `{shlex.join(again)}`.")


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Edited exports, or annotated corpora.")],
    task: Annotated[
        Literal["tagger", "splitter", "parser"] | None,
        typer.Option(help="Take only this task's gold. Default: whatever the files hold."),
    ] = None,
    authors: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A table of document, author, gender and birth_year."),
    ] = None,
    sentences: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Take only N of a corpus's sentences, at random."),
    ] = None,
    all_checked: Annotated[
        bool,
        typer.Option("--all-checked", help="Items that you left as exported are right, too."),
    ] = False,
    annotator: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Whose work this is. Default: whom the file names, else main."
        ),
    ] = None,
    keep: Annotated[
        Literal["stored", "file"] | None,
        typer.Option(help="Which wins where stored work has changed since the export."),
    ] = None,
    seed: SeedOption = 0,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Check gold and store it, whole or not at all.

    Example: harvest annotate import batch
    """
    from adapt.annotation.importing import ALL_TASKS, import_gold

    result = import_gold(
        *(Workspace(workspace), paths, authors, sentences),
        tasks=[task] if task else ALL_TASKS,
        annotator=annotator,
        all_checked=all_checked,
        keep=keep,
        seed=seed,
    )
    if as_json:
        print_json(result)
    else:
        print(
            f"Added {result.added:,} items as the work of {' and '.join(result.annotators)}; "
            f"{result.known:,} were stored already."
        )
    if result.sentences and not as_json:
        print_table(
            "Their sentences",
            ["Task", "Adaptation", "Development", "Test"],
            [(name, *parts.values()) for name, parts in result.sentences.items()],
        )
    for count, note in (
        (result.answers, "Answers to questions"),
        (result.late, "Answers to a round that is closed, which decide nothing now"),
        (result.corrected, "Corrections of finished work"),
        (result.overruled, "Left out, in favour of the stored work"),
        (result.accepted, "Taken as checked, though left as exported"),
        (result.waiting, "Untouched, so still open (--all-checked takes the complete ones)"),
        (result.erased, "Left out, since they were erased or discarded"),
        (result.unfit, "Boundaries left out, since the text is not the stored post's"),
        (result.stray, "Sentences left out, since a tag in them is not a Penn tag"),
        (result.ungrouped, "In no group, for lack of gender and birth year (see --authors)"),
    ):
        if count:
            log(f"{note}: {count:,}")


@app.command()
def discard(
    batch: Annotated[int, typer.Argument(min=1, max=2**31, help="The batch's number.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Drop a batch's untouched items. Gold and drafts stay; import any edited export first.

    Example: harvest annotate discard 1
    """
    from adapt.annotation.gold import discard_batch

    count = discard_batch(Workspace(workspace), batch)
    if as_json:
        return print_json({"discarded": count})
    return print(f"Discarded {count:,} untouched items of batch {batch}.")


@app.command()
def agreement(
    first: Annotated[str, typer.Argument(help="An annotator's name; the default one is `main`.")],
    second: Annotated[str, typer.Argument(help="Another annotator's name.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Cohen's kappa between two annotators, on the items that both finished.

    Example: harvest annotate agreement main second
    """
    from adapt.annotation.agreement import agreement

    results = agreement(Workspace(workspace), first, second)
    if as_json:
        return print_json({"agreement": results})
    return print_table(
        f"{first} and {second}",
        ["Task", "Items", "Decisions", "Same", "Kappa", "Tokens cut otherwise", "Most confused"],
        [
            (
                *(r.task, r.items, r.decisions, f"{r.observed:.1%}"),
                "undefined" if r.kappa is None else f"{r.kappa:.3f}",
                r.cut_differently,
                ", ".join(f"{a}/{b} {count}" for a, b, count in r.confusions),
            )
            for r in results
        ],
    )


@app.command()
def tags() -> None:
    """List the Penn tags, with a reminder of each.

    Example: harvest annotate tags
    """
    from adapt.text.tagset import TAGS

    rows = [(tag.name, tag.meaning, tag.examples) for tag in TAGS]
    print_table("Penn tags", ["Tag", "Meaning", "Examples"], rows)
