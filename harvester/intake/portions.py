"""Makes portions of a dump fit to store, in this process, another, or on another machine."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from harvester.corpus.identifiers import account_ids
from harvester.corpus.key import Key, read_key
from harvester.corpus.posts import StoredPost
from harvester.errors import InputError
from harvester.sources.base import NotADump, RawPost, Selection
from harvester.sources.columns import Columns
from harvester.sources.dumps import Dump
from harvester.sources.reading import Damaged, DumpStretch, read_dump
from harvester.sources.tally import SubredditTally

# About 200 MB of posts. For the rest of a dump that holds more, a worker reads it again.
PORTION_POSTS = 100_000


class Portion(msgspec.Struct):
    """All that a worker sends back: pseudonymised posts, keyed hashes and counts."""

    posts: list[StoredPost] = []
    removed: list[str] = []
    known: set[str] = set()  # found to be stored already, and so not prepared
    dropped: Counter[str] = msgspec.field(default_factory=Counter)  # records that have no id
    rejected: list[tuple[str, str]] = []  # posts, by their keyed hashes, each with the reason
    bodiless: set[str] = set()  # such a record is no ground for mending a post that has a body
    aliases: dict[str, list[str]] = {}  # the other ids under which an author may be kept out
    met: SubredditTally = msgspec.field(default_factory=SubredditTally)
    remarks: set[str] = set()
    position: int = 0
    last: bool = False  # of its dump
    error: Damaged | NotADump | None = None  # raised, it would end the other dumps too
    rest: "Assignment | None" = None

    def extend(self, later: Self) -> None:
        self.posts += later.posts
        self.removed += later.removed
        self.known |= later.known
        self.dropped += later.dropped
        self.rejected += later.rejected
        self.bodiless |= later.bodiless
        self.aliases |= later.aliases
        self.met.add(later.met)
        self.remarks |= later.remarks
        self.position, self.last, self.error = later.position, later.last, later.error


# A portion, and the posts that have yet to be prepared for it.
Draft = tuple[Portion, Sequence[RawPost]]


class Assignment(msgspec.Struct, frozen=True):
    """A dump for a worker. It names the key's file, so that the key never crosses the network."""

    dump: Dump
    size: int
    selection: Selection
    columns: Columns
    key_file: Path
    fingerprint: str
    stage_options: Mapping[str, Any]
    most: int
    first_stretch: int = 0


def without_removed(posts: Sequence[RawPost], key: Key) -> tuple[list[str], list[RawPost]]:
    """The stored ids of the posts that are removed, and the other posts."""
    return [key.post(p.id) for p in posts if p.removed], [p for p in posts if not p.removed]


def drafts(stretches: Iterator[DumpStretch], key: Key) -> Iterator[Draft]:
    """Those of one dump. The last says how it ended."""
    try:
        for stretch in stretches:
            removed, posts = without_removed(stretch.posts, key)
            facts = ("dropped", "met", "remarks", "position", "last")
            yield (
                Portion(removed=removed, **{name: getattr(stretch, name) for name in facts}),
                posts,
            )
    except (Damaged, NotADump) as error:
        yield Portion(last=True, error=error), []


def completed(draft: Draft, key: Key, stage_options: Mapping[str, Any]) -> Portion:
    portion, posts = draft
    if not posts:
        return portion
    from harvester.intake.stages import prepare

    kept, rejected = prepare(posts, key, **stage_options)
    accounts = (account_ids(key, post.author) for post in posts if post.author)
    return replace(
        portion,
        posts=kept,
        rejected=portion.rejected + rejected,
        bodiless={key.post(post.id) for post in posts if not post.body},
        aliases={author: others for author, *others in accounts},
    )


def fulfil(order: Assignment) -> Portion:
    """Runs on a worker."""
    key, portion = _shared_key(order), Portion()
    with closing(read_dump(order.dump, order.selection, order.columns)) as stretches:
        for number, draft in islice(enumerate(drafts(stretches, key)), order.first_stretch, None):
            if len(portion.posts) >= order.most:
                return replace(portion, rest=replace(order, first_stretch=number))
            portion.extend(completed(draft, key, order.stage_options))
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
