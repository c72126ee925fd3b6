"""Assembles the `harvest` command from the commands that the packages define."""

import importlib
import pkgutil

import typer

from harvester.console import PlainErrors

app = typer.Typer(
    cls=PlainErrors,
    help="Build a Reddit corpus balanced by age and gender, and adapt models to each group.",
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
    app()
