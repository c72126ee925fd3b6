"""Runs a harvest from dumps: reads each that is not finished, and remembers those that now are."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from harvester import store
from harvester.console import log, progress
from harvester.sources.background import in_process
from harvester.sources.base import NotADump, RawPost, Selection
from harvester.sources.dumps import Batch, Damaged, Dump, find_dumps, read_dump
from harvester.workers import WORTH_WORKERS

if TYPE_CHECKING:
    from harvester.pipeline import Intake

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
        self._wanted: Counter[str] = Counter()
        self._met = Batch()

    def __enter__(self) -> Self:
        self._batches = self.enter_context(self._open(self._dumps[0]))
        return self

    def run(self, intake: Intake) -> None:
        """A damaged dump is left in the intake's failures, and the others are still read."""
        passed_over = []
        with progress("reading", sum(dump.size for dump in self._dumps) or None) as advance:
            for number, dump in enumerate(self._dumps):
                try:
                    if number:
                        self._batches = self.enter_context(self._open(dump))
                    self._harvest(intake, dump, advance)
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
                if not self._wanted[subreddit]:
                    log(self._why_none(subreddit))

    def _open(self, dump: Dump) -> AbstractContextManager[Any]:
        if dump.size >= WORTH_A_PROCESS:
            return in_process(read_dump, dump, self._selection, ahead=_BATCHES_AHEAD)
        return closing(read_dump(dump, self._selection))

    def _harvest(self, intake: Intake, dump: Dump, advance: Callable[[float], None]) -> None:
        asked = self._selection
        request = msgspec.json.encode(
            [sorted(asked.subreddits), asked.after, asked.before]
        ).decode()
        digest = dump.digest()
        if digest and not self._reread and store.dump_is_finished(intake.db, digest, request):
            self.finished_before.append(dump.name)
            advance(dump.size)
            return
        shown = 0
        for posts, position in self._rounds(intake):
            intake.take(posts)
            advance(position - shown)
            shown = position
        if digest:
            store.finish_dump(intake.db, digest, request)

    def _rounds(self, intake: Intake) -> Iterator[tuple[list[RawPost], int]]:
        """The posts that arrive in a moment: enough for workers only if reading outruns us."""
        posts: list[RawPost] = []
        characters, position, due = 0, 0, time.monotonic() + _ROUND_SECONDS
        try:
            for batch in self._batches:
                self._note(intake, batch)
                posts += batch.posts
                characters += batch.characters
                position = batch.position
                full = len(posts) >= WORTH_WORKERS * intake.jobs or characters >= _ROUND_CHARACTERS
                if full or time.monotonic() >= due:
                    yield posts, position
                    posts, characters, due = [], 0, time.monotonic() + _ROUND_SECONDS
        except Damaged:
            yield posts, position
            raise
        yield posts, position

    def _note(self, intake: Intake, batch: Batch) -> None:
        intake.funnel.dropped += batch.dropped
        self._wanted.update(post.subreddit.lower() for post in batch.posts)
        self._met.out_of_range.update(batch.out_of_range)
        if len(self._met.others) < 1000:
            self._met.others.update(batch.others)

    def _why_none(self, subreddit: str) -> str:
        months = sorted(month for name, month in self._met.out_of_range if name == subreddit)
        if months:
            return (
                f"no post of r/{subreddit} lies in the range; those in the dump are from "
                f"{months[0]} to {months[-1]}, so check --after and --before"
            )
        # A profile's name is a username.
        seen = [name for name, _ in self._met.others.most_common() if not name.startswith("u_")]
        if close := get_close_matches(subreddit, [name.lower() for name in seen], 1, 0.8):
            return f"the dump has no post of r/{subreddit}; did you mean r/{close[0]}?"
        examples = ", ".join(f"r/{name}" for name in seen[:5])
        return f"the dump has no post of r/{subreddit}; " + (
            f"among its subreddits are {examples}" if seen else "check the name"
        )
