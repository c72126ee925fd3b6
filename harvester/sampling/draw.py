"""Chooses the posts of a sample, from the index alone unless the rules need their text."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from harvester.groups import GENDERS
from harvester.sampling.rules import Rules

if TYPE_CHECKING:
    from sqlite_utils import Database

Cell = tuple[str, int | None]  # gender and birth year

_PRIME = 2**31 - 1  # small enough for SQLite to multiply two remainders exactly
_NO_LIMIT = 2**62


class Candidate(NamedTuple):
    slot: int
    author: str | None
    fingerprint: int
    gender: str
    birth_year: int | None


COLUMNS = ", ".join(Candidate._fields)


def draw(db: Database, rules: Rules, members: Iterable[Candidate] = ()) -> list[int]:
    """The slots of the posts that fill the places which `members` leave open."""
    members = list(members)
    authors = {member.author for member in members}
    bodies = {member.fingerprint for member in members}
    cells: defaultdict[Cell, list[int]] = defaultdict(list)
    for member in members:
        cells[member.gender, member.birth_year].append(member.slot)

    for cell in _scarcest_first(db):
        chosen, places = cells[cell], rules.per_cell if cell[0] in GENDERS else _NO_LIMIT
        if len(chosen) >= places:
            continue
        for post in _shuffled(db, rules, cell):
            # A missing or deleted account is not one person, so None rules out nobody.
            if (post.author and post.author in authors) or post.fingerprint in bodies:
                continue
            if rules.reads_text and not rules.admits(_text(db, post.slot)):
                continue
            authors.add(post.author)
            bodies.add(post.fingerprint)
            chosen.append(post.slot)
            if len(chosen) == places:
                break

    if rules.strict:
        for year in {year for _, year in cells}:
            fewest = min(len(cells[gender, year]) for gender in GENDERS)
            for gender in GENDERS:
                del cells[gender, year][fewest:]
    kept = {member.slot for member in members}
    return sorted(slot for slots in cells.values() for slot in slots if slot not in kept)


def _scarcest_first(db: Database) -> list[Cell]:
    """An author with posts in two cells is spent on the one that has fewer to choose from."""
    rows = db.execute(
        """
        SELECT gender, birth_year FROM posts
        WHERE settled AND gender != 'unknown' AND (birth_year IS NOT NULL OR gender NOT IN (?, ?))
        GROUP BY gender, birth_year
        ORDER BY gender IN (?, ?), count(*), gender, birth_year
        """,
        [*GENDERS, *GENDERS],
    )
    return list(rows)


def _shuffled(db: Database, rules: Rules, cell: Cell) -> Iterator[Candidate]:
    """A cell's posts of the right length, in an order that only their ids and the seed decide."""
    digest = hashlib.sha256(str(rules.seed).encode()).digest()
    factor, offset = (int.from_bytes(digest[i : i + 8]) % (_PRIME - 1) + 1 for i in (0, 8))
    least, most = rules.min_words, _NO_LIMIT if rules.max_words is None else rules.max_words
    if rules.words_by == "nltk":  # which counts punctuation too, and is asked later
        least, most = least // 3, 2 * most
    query = f"""
        SELECT {COLUMNS} FROM posts
        WHERE gender = ? AND birth_year IS ? AND settled AND words BETWEEN ? AND ?
        ORDER BY ((slot & {_PRIME}) * {factor} + {offset}) % {_PRIME}, slot
        LIMIT ? OFFSET ?"""
    # The first few nearly always fill the cell, and finding them is much quicker than a full sort.
    few = min(2 * rules.per_cell + 20, _NO_LIMIT)
    for limit, skipped in ((few, 0), (-1, few)):
        params = [*cell, min(least, _NO_LIMIT), min(most, _NO_LIMIT), limit, skipped]
        yield from map(Candidate._make, db.execute(query, params).fetchall())


def _text(db: Database, slot: int) -> str:
    return str(db.execute("SELECT text FROM posts WHERE slot = ?", [slot]).fetchone()[0])
