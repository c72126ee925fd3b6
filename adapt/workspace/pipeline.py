"""The `Pipeline` that users import: one that can also ask a workspace for its models."""

from pathlib import Path
from typing import Any

from adapt.models import splitter_beside
from adapt.models.base import Splitter, Tagger
from adapt.pipeline.texts import Pipeline
from harvester.errors import InputError
from harvester.workspace import Workspace


class WorkspacePipeline(Pipeline):
    """Splits, tokenizes and tags text. Threads may share one.

    Each model is an object, a name or a folder. One that is not given is the one that serves
    `group` in `workspace` at this moment, or with no workspace the shipped one.
    """

    def __init__(
        self,
        tagger: Tagger | str | Path | None = None,
        splitter: Splitter | str | Path | None = None,
        *,
        workspace: Workspace | str | Path | None = None,
        group: str | None = None,
        jobs: int | None = None,
    ) -> None:
        models: dict[Any, Any] = {"tagger": tagger, "splitter": splitter or splitter_beside(tagger)}
        if workspace is not None:
            from adapt.registry import Registry

            if not isinstance(workspace, Workspace):
                workspace = Workspace(Path(workspace))
            workspace.open().close()  # a mistyped one must not pass for one with no models
            serving = Registry(workspace).serving
            models = {task: given or serving(task, group).model for task, given in models.items()}
        elif group:
            raise InputError("a group's models are in a workspace; give workspace= as well")
        super().__init__(**models, jobs=jobs)
