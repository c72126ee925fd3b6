"""The steps of a job. Each has its command's options as keys, and calls the same function."""

from pathlib import Path
from typing import Annotated

import msgspec

from adapt.retrain.settings import Positive, RetrainSettings
from adapt.workspace import export
from harvester import collect
from harvester.common.console import log
from harvester.common.dates import parse_instant
from harvester.corpus import derived, erasure
from harvester.errors import InputError, TryAgain
from harvester.export.shards import SHARD_SIZE, Format
from harvester.groups import Axis
from harvester.sources.base import Selection
from harvester.sources.columns import parse_columns
from harvester.sources.survey import DELETIONS_UNSEEN
from harvester.workspace import Workspace


class _Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Making a step checks it, so that a job file is refused before anything runs."""


class Harvest(_Step, frozen=True):
    subreddit: tuple[str, ...]
    dump: tuple[Path, ...] = ()
    after: str | None = None
    before: str | None = None
    source: str | None = None
    api_url: str | None = None
    author_model: Path | None = None
    column: str | tuple[str, ...] | dict[str, str] = ()
    praw_ini: Path | None = None  # by default the one beside the job file

    def __post_init__(self) -> None:
        from harvester.sources.network import SOURCES

        self._request()
        if self.source and (self.dump or self.source not in SOURCES):
            raise InputError(f"give dump, or else a source: one of {', '.join(SOURCES)}")

    def run(self, workspace: Workspace) -> None:
        harvest = collect.collect(workspace, self._request())
        for folder in harvest.stale_exports:
            log(derived.stale_warning(folder))
        for note in harvest.notes:
            if not note.endswith(DELETIONS_UNSEEN):  # which nothing mends, and exports tell
                log(note)
        if harvest.failures:
            raise TryAgain("; ".join(harvest.failures))

    def _request(self) -> collect.Request:
        selection = Selection.of(self.subreddit, self.after, self.before)
        written = [self.column] if isinstance(self.column, str) else self.column
        pairs = map("=".join, written.items()) if isinstance(written, dict) else written
        return collect.Request(
            selection,
            self.dump,
            self.source,
            self.api_url,
            author_model=self.author_model,
            columns=parse_columns(pairs),
            praw_ini=self.praw_ini,
        )


class Forget(_Step, frozen=True):
    post: tuple[str, ...] = ()
    author: tuple[str, ...] = ()
    before: str | None = None
    older_than: Annotated[int, msgspec.Meta(ge=0)] | None = None
    include_gold: bool = False

    def __post_init__(self) -> None:
        months = (self.before is not None) + (self.older_than is not None)
        if months > 1 or not (months or self.post or self.author):
            raise InputError("say what to forget: post, author, and either before or older_than")
        if self.before is not None:
            parse_instant(self.before)

    def run(self, workspace: Workspace) -> None:
        for folder in erasure.forget(workspace, *msgspec.structs.astuple(self)).stale_exports:
            log(derived.stale_warning(folder))


class Export(_Step, frozen=True):
    dir: Path
    sample: str | None = None
    all: bool = False
    format: Format = "jsonl"
    by: Axis | None = None
    bands: str | None = None
    ages: str | None = None
    no_text: bool = False
    shard_size: Positive = SHARD_SIZE

    def __post_init__(self) -> None:
        self._settings()
        if self.all and self.sample:
            raise InputError("give sample or all, not both")

    def run(self, workspace: Workspace) -> None:
        export.export(workspace, self.dir, self._settings())

    def _settings(self) -> export.ExportSettings:
        sample = None if self.all else self.sample or "current"
        return export.ExportSettings(
            sample, self.format, self.by, self.bands, not self.no_text, self.shard_size, self.ages
        )


class Retrain(RetrainSettings, frozen=True):
    def run(self, workspace: Workspace) -> None:
        from adapt.retrain.run import retrain

        retrain(workspace, self)


Step = Harvest | Forget | Export | Retrain
STEPS: dict[str, type[Step]] = {
    step.__name__.lower(): step for step in (Harvest, Forget, Export, Retrain)
}
