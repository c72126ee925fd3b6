"""Runs a harvest from dumps: reads each that is not finished, and remembers those that now are."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from harvester.common.console import log, progress
from harvester.common.workers import WORTH_WORKERS, default_jobs
from harvester.corpus import store
from harvester.sources.background import in_process
from harvester.sources.base import NotADump, RawPost, Selection
from harvester.sources.dumps import Damaged, Dump, find_dumps, read_dump
from harvester.sources.tally import SubredditTally

if TYPE_CHECKING:
    from harvester.intake.admission import Intake

# A smaller file is read before a process could start.
WORTH_A_PROCESS = 16 * 2**20
_BATCHES_AHEAD = 64
_ROUND_SECONDS = 0.2
_ROUND_CHARACTERS = 32_000_000


class DumpHarvest(ExitStack):
    """Entering it starts on the first dump, which is then unpacked while the workspace opens."""

    def __init__(self, paths: Sequence[Path], selection: Selection, reread: bool = False) -> None:
        super().__init__()
        self.finished_before: list[str] = []
        self._dumps, others = find_dumps(paths)
        if others:
            more = f" and {len(others) - 1:,} more" if others[1:] else ""
            log(f"passed over, as not named like a dump: {others[0]}{more}")
        self._selection = selection
        self._reread = reread
        asked = [sorted(selection.subreddits), selection.after, selection.before]
        self._request = store.as_json(asked)
        self._digests: dict[Dump, str | None] = {}
        self._met = SubredditTally()

    def __enter__(self) -> Self:
        self._batches = self.enter_context(self._open(self._dumps[0]))
        return self

    def run(self, intake: Intake) -> None:
        """A damaged dump is left in the intake's failures, and the others are still read."""
        passed_over = []
        with progress("reading", sum(dump.size for dump in self._dumps) or None) as advance:
            for dump in self._dumps:
                try:
                    if self._is_finished(intake, dump):
                        self.finished_before.append(dump.name)
                        advance(dump.size)
                    else:
                        self._harvest(intake, dump, advance)
                        if digest := self._digests[dump]:
                            store.finish_dump(intake.db, digest, self._request)
                except Damaged as error:
                    intake.failures.append(str(error))
                except NotADump as error:
                    passed_over.append(error)
                    if dump.named or len(passed_over) == len(self._dumps):
                        raise
                    log(f"passed over: {error}")
                finally:
                    self.close()
        if not (self.finished_before or intake.failures):
            for subreddit in self._selection.subreddits:
                if subreddit not in self._met.wanted:
                    log(self._met.why_none(subreddit))

    def _open(self, dump: Dump) -> AbstractContextManager[Any]:
        if dump.size >= WORTH_A_PROCESS:
            return in_process(read_dump, dump, self._selection, ahead=_BATCHES_AHEAD)
        return closing(read_dump(dump, self._selection))

    def _is_finished(self, intake: Intake, dump: Dump) -> bool:
        if dump not in self._digests:
            self._digests[dump] = dump.digest()
        digest = None if self._reread else self._digests[dump]
        return bool(digest and store.dump_is_finished(intake.db, digest, self._request))

    def _harvest(self, intake: Intake, dump: Dump, advance: Callable[[float], None]) -> None:
        if dump != self._dumps[0]:
            self._batches = self.enter_context(self._open(dump))
        shown = 0
        for posts, position in self._rounds(intake):
            intake.take(posts)
            advance(position - shown)
            shown = position

    def _rounds(self, intake: Intake) -> Iterator[tuple[list[RawPost], int]]:
        """The posts that arrive in a moment: enough for workers only if reading outruns us."""
        posts: list[RawPost] = []
        most = WORTH_WORKERS * (intake.jobs or default_jobs())
        characters, position, due = 0, 0, time.monotonic() + _ROUND_SECONDS
        try:
            for batch in self._batches:
                intake.funnel.dropped += batch.dropped
                self._met.add(batch.met)
                posts += batch.posts
                characters += batch.characters
                position = batch.position
                full = len(posts) >= most or characters >= _ROUND_CHARACTERS
                if full or time.monotonic() >= due:
                    yield posts, position
                    posts, characters, due = [], 0, time.monotonic() + _ROUND_SECONDS
        except Damaged:
            yield posts, position
            raise
        yield posts, position
