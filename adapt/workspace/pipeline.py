"""The `Pipeline` that users import: one that can also ask a workspace for its models."""

from pathlib import Path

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
        if workspace is not None:
            from adapt.registry import Registry

            if not isinstance(workspace, Workspace):
                workspace = Workspace(Path(workspace))
            workspace.open().close()  # a mistyped one must not pass for one with no models
            served = Registry(workspace).pipeline(group, tagger=tagger, splitter=splitter)
            tagger, splitter = served.tagger, served.splitter
        elif group:
            raise InputError("a group's models are in a workspace; give workspace= as well")
        super().__init__(tagger, splitter, jobs=jobs)
