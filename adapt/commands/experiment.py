"""`harvest experiment`: the papers' experiments on any corpora."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from adapt.commands.options import AgesOption, AuthorsOption, BandsOption, JobsOption
from adapt.experiments.settings import ExperimentSettings, Extent, Name
from harvester.common.console import (
    DEFAULT_WORKSPACE,
    ClusterOption,
    JsonOption,
    SeedOption,
    WorkspaceOption,
    print_json,
)
from harvester.common.workers import on_cluster
from harvester.workspace import Workspace

if TYPE_CHECKING:
    from adapt.experiments.run import Results

app = typer.Typer()


def _of_grid(text: str, **more: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="To change the grid", **more)


@app.command()
def experiment(
    name: Annotated[Name, typer.Argument(help="The experiment to run.")],
    source: Annotated[
        list[Path], typer.Option(metavar="FILE", help="A corpus to train on. Repeatable.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="For the results. A second run resumes from it.")
    ],
    target: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            show_default="the workspace's gold",
            help="A corpus to adapt to and test on. Repeatable.",
        ),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="The paper's grid, in place of a small and quick one.")
    ] = False,
    task: Annotated[
        list[str] | None, _of_grid("tagger, splitter or parser. Repeatable.", metavar="NAME")
    ] = None,
    kind: Annotated[
        list[str] | None, _of_grid("A kind of model, such as tnt. Repeatable.", metavar="NAME")
    ] = None,
    strategy: Annotated[
        list[str] | None, _of_grid("continue, naive or feda. Repeatable.", metavar="NAME")
    ] = None,
    size: Annotated[
        list[int] | None, _of_grid("Sentences of adaptation gold, or of seed. Repeatable.", min=1)
    ] = None,
    text_size: Annotated[
        list[int] | None, _of_grid("Sentences to self-train on. Repeatable.", min=1)
    ] = None,
    repeats: Annotated[
        int | None, _of_grid("Runs of each, with another seed and draw.", min=1, max=100)
    ] = None,
    source_sentences: Annotated[
        int | None, _of_grid("The most sentences of a source to train on.", min=1)
    ] = None,
    test_sentences: Annotated[
        int | None, _of_grid("The most sentences of a corpus to test on.", min=1)
    ] = None,
    embeddings: Annotated[
        str | None, _of_grid("For bilstm-crf: an encoder's hub name or folder.")
    ] = None,
    epochs: Annotated[int | None, _of_grid("For bilstm-crf: passes over the data.", min=1)] = None,
    authors: AuthorsOption = None,
    bands: BandsOption = None,
    ages: AgesOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Repeat an experiment of Morini (2019) or McDonnell, and write tables, figures and a report.

    Example: harvest experiment groups --source corpora/ewt --target corpora/swda --out out
    """
    from adapt.experiments.run import run_experiment

    grid = Extent(
        kinds=_names(kind),
        strategies=_names(strategy),
        sizes=tuple(size or ()),
        text_sizes=tuple(text_size or ()),
        repeats=repeats or 0,
        source_sentences=source_sentences or 0,
        test_sentences=test_sentences or 0,
    )
    neural = {"embeddings": embeddings, "epochs": epochs}
    settings = ExperimentSettings(
        name,
        tuple(source),
        tuple(target or ()),
        tasks=_names(task),
        full=full,
        grid=grid,
        seed=seed,
        authors=authors,
        bands=bands,
        ages=ages,
        neural={option: value for option, value in neural.items() if value},
    )
    with on_cluster(cluster):
        results = run_experiment(settings, out, Workspace(workspace), jobs=jobs)
    if as_json:
        print_json(results)
    else:
        _show(results, out)


def _names(given: list[str] | None) -> tuple[Any, ...]:
    return tuple(name.lower() for name in given or ())


def _show(results: Results, out: Path) -> None:
    from adapt.experiments.run import REPORT

    for section in results.sections:
        for table in section.tables:
            if table.answer:
                print(f"{table.title} {table.answer}")
            else:
                table.print(f"{section.heading}. ")
        print()
    print(*results.notes, f"Report: {out / REPORT}", sep="\n")
