"""A harvest from dumps that a cluster's workers read, classify and anonymise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from classifier.author import AuthorModel
from harvester.common.workers import spread
from harvester.corpus.key import Key, key_path, read_key
from harvester.corpus.store import StoredPost
from harvester.errors import InputError
from harvester.intake.admission import Intake, without_removed
from harvester.intake.from_dumps import DumpHarvest
from harvester.intake.stages import prepare
from harvester.sources.base import NotADump, Selection
from harvester.sources.dumps import Damaged, Dump, read_dump
from harvester.sources.tally import SubredditTally

# About 200 MB of posts. For the rest of a dump that holds more, a worker reads it again.
PORTION_POSTS = 100_000


class Assignment(msgspec.Struct, frozen=True):
    """It names the key's file, so that the key itself never crosses the network."""

    dump: Dump
    size: int
    selection: Selection
    key_file: Path
    fingerprint: str
    model: AuthorModel | None
    most: int
    first_batch: int = 0


class Portion(msgspec.Struct):
    """All that a worker sends back: pseudonymised posts, keyed hashes and counts."""

    posts: list[StoredPost] = []
    removed: list[str] = []
    dropped: Counter[str] = msgspec.field(default_factory=Counter)
    met: SubredditTally = msgspec.field(default_factory=SubredditTally)
    rest: Assignment | None = None
    error: Damaged | NotADump | None = None  # raised by a worker, it would end the other dumps


class ClusterHarvest(DumpHarvest):
    """Stores the dumps in the order of a local run, so that the corpus is the same."""

    def __init__(self, paths: Sequence[Path], selection: Selection, reread: bool = False) -> None:
        super().__init__(paths, selection, reread)
        if not (self._dumps and all(dump.parts for dump in self._dumps)):
            raise InputError("--cluster reads dump files, not a pipe or the network; give --dump")

    def __enter__(self) -> Self:
        return self

    def run(self, intake: Intake) -> None:
        shared = self._selection, key_path().absolute(), intake.key.fingerprint, intake.author_model
        unread = [dump for dump in self._dumps if not self._is_finished(intake, dump)]
        orders = [
            Assignment(replace(dump, path=dump.path.absolute()), dump.size, *shared, PORTION_POSTS)
            for dump in unread
        ]
        self._portions: Iterator[tuple[Dump, Portion]] = zip(
            unread, spread(fulfil, orders, intake.jobs), strict=True
        )
        super().run(intake)

    def _harvest(self, intake: Intake, dump: Dump, advance: Callable[[float], None]) -> None:
        # Passes over the portion of a copy of some dump that this run has just finished.
        portion = next(portion for its, portion in self._portions if its == dump)
        while True:
            intake.take_prepared(portion.posts, portion.removed)
            intake.funnel.dropped += portion.dropped
            self._met.add(portion.met)
            if not portion.rest:
                break
            [portion] = spread(fulfil, [portion.rest])
        advance(dump.size)
        if portion.error:
            raise portion.error


def fulfil(order: Assignment) -> Portion:
    """Runs on a worker."""
    key, portion = _shared_key(order), Portion()
    try:
        with closing(read_dump(order.dump, order.selection)) as batches:
            for number, batch in enumerate(batches):
                if number < order.first_batch:
                    continue
                if len(portion.posts) >= order.most:
                    return replace(portion, rest=replace(order, first_batch=number))
                removed, posts = without_removed(batch.posts, key)
                kept, dropped = prepare(posts, key, order.model) if posts else ([], Counter())
                portion.posts += kept
                portion.removed += removed
                portion.dropped += batch.dropped + dropped
                portion.met.add(batch.met)
    except (Damaged, NotADump) as error:
        portion.error = error
    return portion


def _shared_key(order: Assignment) -> Key:
    """Checks that this machine sees the files that the harvest does."""
    key = read_key(order.key_file) if order.key_file.exists() else None
    if not key or key.fingerprint != order.fingerprint:
        unseen = order.key_file
    elif order.dump.size != order.size:
        unseen = order.dump.path
    else:
        return key
    raise InputError(
        f"a worker does not see the same {unseen}; put the dumps and the key (HARVEST_KEY_FILE) "
        "where every machine reads them under one path"
    )
