"""`harvest models`: the registry."""

from typing import Annotated

import typer

from adapt.models import DEFAULTS, SHIPPED
from adapt.text.documents import Task
from harvester.common.console import (
    DEFAULT_WORKSPACE,
    JsonOption,
    WorkspaceOption,
    has_subcommand,
    log,
    print_json,
    print_table,
)
from harvester.common.dates import format_instant
from harvester.workspace import Workspace

app = typer.Typer(name="models")


@app.callback(invoke_without_command=True)
def models(
    context: typer.Context,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """List, promote and roll back the workspace's models, and choose their base.

    Example: harvest models
    """
    if not has_subcommand(context):
        list_models(workspace, as_json)


@app.command("list")
def list_models(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE, as_json: JsonOption = False
) -> None:
    """List every version. Its folder, under the workspace's models/, has its card.

    Example: harvest models list
    """
    from adapt.registry import Registry

    registry = Registry(Workspace(workspace))
    versions, bases = registry.versions(), {task: registry.base(task).name for task in DEFAULTS}
    if as_json:
        print_json({"models": versions, "base": bases})
    elif versions:
        rows = [
            (
                version.name,
                format_instant(version.created),
                version.facts["strategy"],
                version.facts["verdict"],
                "serving" if version.serving else "",
            )
            for version in versions
        ]
        print_table("Models", ["name", "made", "strategy", "at the gate", "now"], rows)
        print(f"Where none of these serves, {' and '.join(bases.values())} do.")
    else:
        print(f"{' and '.join(bases.values())} serve every group. `harvest retrain` makes others.")


@app.command()
def base(
    model: Annotated[
        str,
        typer.Argument(help=f"{', '.join(SHIPPED)}, a name from `harvest models`, or a folder."),
    ],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Choose the model that the workspace starts from and falls back to, for that model's task.

    Promoted models keep serving until the gate replaces them, or you roll them back.

    Example: harvest models base base-tagger
    """
    from adapt.registry import Registry

    registry = Registry(Workspace(workspace))
    name, chosen = registry.choose_base(model)
    promoted = [v.name for v in registry.versions() if v.serving and v.task == chosen.task]
    log(f"{name} is now this workspace's base {chosen.task}.")
    if promoted:
        log(f"Still serving: {', '.join(promoted)}. `harvest models rollback` takes one back.")
    if as_json:
        print_json({"task": chosen.task, "base": name, "promoted": promoted})


@app.command()
def promote(
    name: Annotated[str, typer.Argument(help="A name from `harvest models`.")],
    unevaluated: Annotated[
        bool, typer.Option("--unevaluated", help="Allow a model that no gold has tested.")
    ] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Make a version serve its group.

    Example: harvest models promote tagger-pooled@1
    """
    from adapt.registry import Registry

    version = Registry(Workspace(workspace)).promote(name, unevaluated=unevaluated)
    log(f"{name} now serves {version.group}.")
    if as_json:
        print_json({"serving": name})


@app.command()
def rollback(
    task: Annotated[Task, typer.Argument(help="The task whose model to take back.")],
    group: Annotated[
        str, typer.Option(metavar="NAME", help="The group that it serves.")
    ] = "pooled",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    as_json: JsonOption = False,
) -> None:
    """Undo a group's latest promotion. The model is kept, and can be promoted again.

    Example: harvest models rollback tagger --group pooled
    """
    from adapt.registry import Registry

    registry = Registry(Workspace(workspace))
    retired = registry.roll_back(task, group.lower())
    now = registry.serving_name(task, group)
    log(f"{now} now serves {group}, in place of {retired.name}.")
    if as_json:
        print_json({"retired": retired.name, "serving": now})
