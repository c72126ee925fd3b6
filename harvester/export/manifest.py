"""What an export says about itself: a manifest for programs, and a data statement for people."""

import platform
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlite_utils import Database

from harvester.corpus import coverage, funnel, mending, store
from harvester.errors import InputError
from harvester.export.shards import (
    ALL_FIELDS,
    NUMBER_FIELDS,
    SHARD_SIZE,
    TEXT_FIELDS,
    Fields,
    Format,
    Shard,
    marks_of,
)
from harvester.groups import Axis, Band
from harvester.sampling import CURRENT, Grid, Sample, corpus_grid

TOOL = "cohort-harvest"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
PAGES = ("README.md", "DATA_STATEMENT.md")


class ExportSettings(msgspec.Struct, frozen=True):
    sample: str | None = CURRENT  # None for every settled post
    format: Format = "jsonl"
    by: Axis | None = None
    bands: str | None = None  # the user's own birth-year bands, in place of old and young
    text: bool = True
    shard_size: int = SHARD_SIZE

    def __post_init__(self) -> None:
        if self.shard_size < 1:
            raise InputError("--shard-size must be 1 or more")
        if not self.text and self.format in ("conllu", "txt"):
            raise InputError(
                f"--no-text leaves nothing to write as {self.format}; use jsonl or csv"
            )
        if self.bands and self.by not in ("age", "crossed"):
            raise InputError("--bands divides by birth year; add --by age or --by crossed")

    @property
    def fields(self) -> Fields:
        return tuple(field for field in ALL_FIELDS if self.text or field not in TEXT_FIELDS)


class Subreddit(msgspec.Struct, frozen=True):
    name: str
    posts: int
    words: int
    first_month: str
    last_month: str
    youngest: int | None
    oldest: int | None


class Harvests(msgspec.Struct, frozen=True):
    """How the whole corpus was collected. Times are cut to the day, and no file is named."""

    sources: list[str]
    covered: list[coverage.Stretch]
    gaps: list[coverage.Stretch]
    dropped: dict[str, int]
    first_month_kept: str | None
    deletions_unseen: bool = False  # some came from a file that could not mark later deletions


class Anonymising(msgspec.Struct, frozen=True):
    """The exported posts that one version of the rules judged, with one pair of word lists."""

    posts: int
    updates: int
    rules: int
    rechecked: int  # a later version, if one has been applied to their stored text
    keep: list[str]  # the workspace's own words to keep
    remove: int  # how many words it had to remove; they are private


class Manifest(msgspec.Struct, frozen=True):
    tool: str
    format_version: int
    versions: dict[str, str]
    written: str
    settings: ExportSettings
    posts: int
    shards: list[Shard]
    subreddits: list[Subreddit]
    grid: Grid
    bands: tuple[Band, ...]
    sample: Sample | None
    models: dict[str, Any]  # those that predicted the sentences and tags of CoNLL-U
    harvests: Harvests
    anonymising: list[Anonymising]


def describe_export(
    db: Database,
    settings: ExportSettings,
    selection: tuple[str, list[str]],
    shards: list[Shard],
    sample: Sample | None,
    bands: tuple[Band, ...],
    models: dict[str, Any],
) -> Manifest:
    where, params = selection
    subreddits = db.execute(
        "SELECT subreddit, count(*), sum(words), min(month), max(month), min(age), max(age) "
        f"FROM posts WHERE {where} GROUP BY subreddit COLLATE NOCASE",
        params,
    )
    libraries = (TOOL, "nltk", "numpy", "pyarrow")
    return Manifest(
        tool=TOOL,
        format_version=FORMAT_VERSION,
        versions={
            "python": platform.python_version(),
            **{n: metadata.version(n) for n in libraries},
        },
        written=coverage.iso(int(time.time())),
        settings=settings,
        posts=sum(shard.posts for shard in shards),
        shards=shards,
        subreddits=[Subreddit(*row) for row in subreddits],
        grid=sample.grid if sample else corpus_grid(db),
        bands=bands,
        sample=sample,
        models=models,
        harvests=_harvests(db),
        anonymising=list(_anonymising(db, where, params)),
    )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    templates = Environment(
        loader=PackageLoader("harvester.export"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["n"] = "{:,}".format
    values = {**msgspec.structs.asdict(manifest), "number_fields": NUMBER_FIELDS}
    for page in PAGES:
        text = templates.get_template(f"{page}.j2").render(values)
        (folder / page).write_text(text, encoding="utf-8")


def files_of_export(folder: Path) -> set[Path]:
    """The files that an earlier export wrote in this folder; none if it is not an export."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes())
        if manifest["tool"] == TOOL:
            shards = [Path(shard["path"]) for shard in manifest["shards"]]
            marks = [marks_of(shard) for shard in shards if shard.suffix == ".txt"]
            return {folder / name for name in (MANIFEST, *PAGES, *shards, *marks)}
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return set()


def _anonymising(db: Database, where: str, params: list[str]) -> Iterator[Anonymising]:
    used = [{"keep": [], "remove": 0}, *store.get_setting(db, mending.WORD_LISTS, [])]
    rows = db.execute(
        "SELECT count(*), sum(is_update), rules, rechecked FROM posts "
        f"WHERE {where} GROUP BY rules, rechecked",
        params,
    )
    for posts, updates, *editions in rows:
        (rules, _, read_with), (rechecked, _, checked_with) = (e.partition(".") for e in editions)
        # A recheck can remove more words, but cannot bring back any to keep.
        keep = used[int(read_with or 0)]["keep"]
        remove = used[int(checked_with or read_with or 0)]["remove"]
        yield Anonymising(posts, updates, int(rules), int(rechecked), keep, remove)


def _harvests(db: Database) -> Harvests:
    def by_day(stretches: list[coverage.Stretch]) -> list[coverage.Stretch]:
        # An interrupted harvest ends at the very second of a post.
        return [
            msgspec.structs.replace(s, after=s.after[:10], before=s.before[:10]) for s in stretches
        ]

    sources = db.execute(
        "SELECT DISTINCT json_extract(details, '$.source') AS source FROM runs "
        "WHERE kind = 'harvest' AND source IS NOT NULL ORDER BY source"
    )
    return Harvests(
        sources=[source for (source,) in sources],
        covered=by_day(coverage.covered(db)),
        gaps=by_day(coverage.gaps(db)),
        dropped=funnel.drop_reasons(db),
        first_month_kept=store.get_setting(db, store.FIRST_MONTH),
        deletions_unseen=store.get_setting(db, store.DELETIONS_UNSEEN, False),
    )
