"""Options that several of these commands share, and what they name."""

from pathlib import Path
from typing import Annotated, Literal, cast

import typer

from adapt.models import default_model, load_model
from adapt.models.base import Model, Splitter
from adapt.text.documents import Task
from harvester.errors import InputError
from harvester.workspace import Workspace

AuthorsOption = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="A table of document, author, gender and birth_year."),
]
AxesOption = Annotated[
    list[str] | None,
    typer.Option(metavar="AXIS", show_default="gender, age", help="Or crossed. Repeatable."),
]
BandsOption = Annotated[
    str | None,
    typer.Option(
        "--bands",
        metavar="BANDS",
        help="Birth-year bands in place of old and young: -1979,1980-1989,1990-",
    ),
]
AgesOption = Annotated[
    str | None,
    typer.Option(
        "--ages",
        metavar="AGES",
        help="Bands of age at posting in place of old and young: 18-24,25-34,35-",
    ),
]
PartOption = Annotated[
    Literal["train", "dev", "test", "all"],
    typer.Option(help="The part to use of a folder or archive that has a usual split."),
]
ANY_MODEL = "A shipped model's name, a model's folder, spacy:NAME or python:MODULE:FUNCTION."
ToolTaskOption = Annotated[
    Literal["tagger", "splitter"] | None,
    typer.Option(case_sensitive=False, show_default="tagger", help="What another tool does."),
]
UniversalOption = Annotated[
    bool, typer.Option("--universal", help="Score universal tags, not Penn tags.")
]
SplitterOption = Annotated[
    str | None, typer.Option(metavar="MODEL", help="A splitter's name or folder.")
]
JobsOption = Annotated[
    int | None, typer.Option(min=1, show_default="all cores", help="Cores to work on.")
]


def choose_model(task: Task, model: str | Path | None, group: str | None, workspace: Path) -> Model:
    """What `--model` or `--group` name, and for neither the workspace's base, if any."""
    if model and group:
        raise InputError("give --model or --group, not both")
    # A workspace with no folder of models has chosen no base, and opening it takes time.
    if model or not (group or Workspace(workspace).models.is_dir()):
        return load_model(model or default_model(task), task)
    from adapt.registry import Registry

    if not group:
        return load_model(Registry(Workspace(workspace)).base(task), task)
    # A mistyped workspace must not pass for one with no models.
    Workspace(workspace).open().close()
    return Registry(Workspace(workspace)).serving(task, group).model


def choose_splitter(splitter: str | None, group: str | None, workspace: Path) -> Splitter:
    """Beside a tagger or a parser, where `--group` may be meant for that alone."""
    return cast(
        Splitter, choose_model("splitter", splitter, None if splitter else group, workspace)
    )
