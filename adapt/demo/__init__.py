"""The whole job, offline, on invented posts with model-labelled tags and boundaries."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from adapt.annotation.batches import queue_batch
from adapt.annotation.importing import Imported, import_documents
from adapt.annotation.plan import Plan
from adapt.corpora.layout import lay_out
from adapt.corpora.plain import tagged_line, tagged_words
from adapt.retrain.results import Retrained
from adapt.retrain.run import retrain
from adapt.text.documents import Document
from adapt.workspace.export import ExportSettings, export
from harvester.collect import HarvestResult, Request, collect
from harvester.common.console import log
from harvester.corpus.key import Key
from harvester.errors import InputError
from harvester.export.manifest import Manifest
from harvester.sampling import frozen_groups
from harvester.sources.base import Selection
from harvester.workspace import Workspace

POSTS = Path(__file__).with_name("posts.jsonl")
GOLD = Path(__file__).with_name("gold.toml")
NOTICE = (
    "These posts are invented, and their tags and boundaries are model-labelled. "
    "The figures show only how the tool works, and say nothing about any group of people."
)
_TO_TRY = Plan(adaptation=8, development=2, test=2)  # on the annotation page
_MARKER = "INVENTED.txt"


class Demo(NamedTuple):
    workspace: Path
    export: Path
    harvested: HarvestResult
    exported: Manifest
    gold: Imported
    retrained: Retrained


def run_demo(folder: Path) -> Demo:
    """Works in a folder of its own, so that no invented post can get into a real corpus."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise InputError(f"{folder} holds other files; give the demo a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).write_text(f"{NOTICE}\n", "utf-8")
    workspace, shards = Workspace(folder / "workspace"), folder / "export"

    log("1/4 Harvesting: finding each author, anonymising, sampling")
    request = Request(Selection.of(["relationships"]), (POSTS,), reread=True)
    harvested = collect(workspace, request)
    log("2/4 Exporting the balanced sample")
    exported = export(workspace, shards, ExportSettings(by="gender"))
    log("3/4 Importing gold")
    with workspace.open() as db:
        key = workspace.key(db)
    gold = import_documents(workspace, list(_gold(key)), ["tagger", "splitter"])
    log("4/4 Adapting a tagger and a splitter to each group (a first run also compiles)")
    # One process: on so little gold, starting others would take longer than the work.
    retrained = retrain(workspace, force=True, jobs=1, notice=NOTICE)
    queue_batch(workspace, frozen_groups(workspace), _TO_TRY)
    return Demo(workspace.path, shards, harvested, exported, gold, retrained)


def _gold(key: Key) -> Iterator[Document]:
    """Under a stored post's id, gold is joined to that post and takes its author."""
    for post, tagged in tomllib.loads(GOLD.read_text("utf-8")).items():
        lines = [tagged_line(tagged_words(line)) for line in tagged.splitlines()]
        yield lay_out(key.post(post), (line._replace(text=" ".join(line.words)) for line in lines))
