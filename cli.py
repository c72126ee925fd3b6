"""Assembles the `harvest` command from the commands that the packages define."""

import importlib
import pkgutil

import typer

from adapt.forgetting import erase_derived
from harvester.console import PlainErrors

app = typer.Typer(
    cls=PlainErrors,
    # A harvest erases posts that it finds deleted, and must reach gold and models as well.
    context_settings={"obj": erase_derived},
    no_args_is_help=True,
    add_completion=False,
    # Typer's own tracebacks show local variables, which may hold a post.
    pretty_exceptions_enable=False,
)

for package in ("harvester.commands", "adapt.commands", "schedules.commands"):
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__):
        module = importlib.import_module(f"{package}.{found.name}")
        if hasattr(module, "app"):
            app.add_typer(module.app)
        if hasattr(module, "collect_command"):
            app.callback(invoke_without_command=True)(module.collect_command)

if __name__ == "__main__":
    app(prog_name="harvest")
