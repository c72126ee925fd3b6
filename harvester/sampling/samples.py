"""Named samples: `current`, which follows the harvests, and frozen ones."""

import re
import time
from collections.abc import Sequence

import msgspec
from sqlite_utils import Database, Migrations

from harvester.corpus import store
from harvester.errors import InputError
from harvester.groups import GENDERS
from harvester.sampling.draw import COLUMNS, Candidate, draw
from harvester.sampling.grid import Grid, corpus_grid
from harvester.sampling.rules import Rules
from harvester.workspace import Workspace

CURRENT = "current"
# A condition on `posts`, whose one parameter is the sample's name.
IN_SAMPLE = "slot IN (SELECT slot FROM sample_posts WHERE sample = ?)"
MIGRATIONS = Migrations("samples")

_NAME = re.compile(r"\w[\w.+-]{0,63}")


@MIGRATIONS()
def create_samples(db: Database) -> None:
    db.execute("""
        CREATE TABLE samples (
            name TEXT PRIMARY KEY,
            drawn INTEGER NOT NULL,
            size INTEGER NOT NULL,
            rules TEXT NOT NULL
        )""")
    db.execute("""
        CREATE TABLE sample_posts (
            sample TEXT NOT NULL REFERENCES samples ON DELETE CASCADE,
            slot INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
            PRIMARY KEY (sample, slot)
        ) WITHOUT ROWID""")
    db.execute("CREATE INDEX sample_posts_by_post ON sample_posts (slot)")


class Sample(msgspec.Struct, frozen=True):
    name: str
    drawn: int  # epoch seconds
    rules: Rules
    posts: int
    erased: int  # members erased since it was drawn
    grid: Grid
    shortfall: dict[str, int]  # open places by gender, from its first birth year to its last


def top_up(workspace: Workspace) -> Sample:
    """Fills the open places of `current`, which keeps the members it has."""
    with workspace.open(MIGRATIONS) as db, store.transaction(db):
        members = _members(db, CURRENT)
        added = draw(db, Rules(), members)
        _save(db, CURRENT, Rules(), [*(member.slot for member in members), *added])
        return describe(db, CURRENT)


def freeze(workspace: Workspace, name: str, rules: Rules, *, replace: bool = False) -> Sample:
    """Draws a sample that depends only on the stored posts and the rules, and then stays put."""
    if name == CURRENT:
        raise InputError(f"every harvest tops up `{CURRENT}`; give a frozen sample another name")
    if not _NAME.fullmatch(name):
        raise InputError("a sample's name is up to 64 letters, digits, dots and dashes; change it")
    with workspace.open(MIGRATIONS) as db, store.transaction(db):
        slots = draw(db, rules)
        if not slots:
            raise InputError(
                f"none of the {corpus_grid(db).total:,} settled posts fits this sample; "
                "harvest more, or loosen its limits"
            )
        if name in _names(db) and not replace:
            frozen = describe(db, name)
            if frozen.rules == rules and slots == sorted(m.slot for m in _members(db, name)):
                return frozen
            raise InputError(
                f"the sample {name!r} is frozen, and this draw differs from it; "
                "choose another name, or add --replace"
            )
        _save(db, name, rules, slots)
        return describe(db, name)


def describe(db: Database, name: str) -> Sample:
    row = db.execute("SELECT drawn, size, rules FROM samples WHERE name = ?", [name]).fetchone()
    if row is None:
        known = f"choose from {', '.join(names)}, or " if (names := _names(db)) else ""
        raise InputError(f"there is no sample {name!r}; {known}draw one with `harvest sample NAME`")
    drawn, size, rules = row[0], row[1], msgspec.json.decode(row[2], type=Rules)
    # `+` keeps SQLite from walking the index of all posts just because it is sorted as we group.
    query = f"SELECT +gender, birth_year, count(*) FROM posts WHERE {IN_SAMPLE} GROUP BY 1, 2"
    grid = Grid.of(db.execute(query, [name]))
    return Sample(name, drawn, rules, grid.total, size - grid.total, grid, _shortfall(grid, rules))


def list_samples(db: Database) -> list[Sample]:
    return [describe(db, name) for name in _names(db)]


def _shortfall(grid: Grid, rules: Rules) -> dict[str, int]:
    years = [y.birth_year for y in grid.years if y.birth_year and any(map(y.posts.get, GENDERS))]
    places = rules.per_cell * (years[-1] - years[0] + 1) if years else 0
    return {gender: places - grid.genders[gender] for gender in GENDERS}


def _names(db: Database) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM samples ORDER BY name")]


def _members(db: Database, name: str) -> list[Candidate]:
    rows = db.execute(f"SELECT {COLUMNS} FROM posts WHERE {IN_SAMPLE}", [name])
    return list(map(Candidate._make, rows))


def _save(db: Database, name: str, rules: Rules, slots: Sequence[int]) -> None:
    db.execute("DELETE FROM samples WHERE name = ?", [name])
    db.execute(
        "INSERT INTO samples VALUES (?, ?, ?, ?)",
        [name, int(time.time()), len(slots), store.as_json(rules)],
    )
    # In the order of their hashes, so that the file does not show which members came first.
    db.conn.executemany(
        "INSERT INTO sample_posts VALUES (?, ?)", ((name, s) for s in sorted(slots))
    )
