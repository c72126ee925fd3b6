"""Chooses the posts of a sample, from the index alone unless the rules need their text.

No order here may depend on an id, an author's hash or a fingerprint, since the key decides those.
"""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from harvester.corpus import store
from harvester.groups import GENDERS
from harvester.sampling.rules import Rules

if TYPE_CHECKING:
    from sqlite_utils import Database

Cell = tuple[str, int | None, int | None]  # gender, and the first and last birth year or age

_PRIME = 2**31 - 1  # small enough for SQLite to multiply two remainders exactly
_NO_LIMIT = 2**62


class Candidate(NamedTuple):
    slot: int
    author: str | None
    fingerprint: int
    gender: str
    birth_year: int | None

    def repeats(self, other: Candidate) -> bool:
        # A missing or deleted account is not one person, so None rules out nobody.
        return self.fingerprint == other.fingerprint or None is not self.author == other.author


COLUMNS = ", ".join(Candidate._fields)


class Taken:
    """The authors and bodies that a sample has so far, and so what else it may take."""

    def __init__(self, db: Database, rules: Rules) -> None:
        self._db, self._rules = db, rules
        self._authors: set[str] = set()
        self._bodies: set[int] = set()

    def candidate(self, slot: int) -> Candidate:
        query = f"SELECT {COLUMNS} FROM posts WHERE slot = ?"
        return Candidate._make(self._db.execute(query, [slot]).fetchone())

    def allows(self, post: Candidate) -> bool:
        if post.author in self._authors or post.fingerprint in self._bodies:
            return False
        if not self._rules.reads_text:
            return True
        (text,) = self._db.execute("SELECT text FROM posts WHERE slot = ?", [post.slot]).fetchone()
        return self._rules.admits(text)

    def add(self, post: Candidate) -> None:
        self._bodies.add(post.fingerprint)
        if post.author:
            self._authors.add(post.author)


def draw(db: Database, rules: Rules, members: Iterable[Candidate] = ()) -> list[int]:
    """The slots of a sample by birth year that keeps what it can of `members`, or of a new one."""
    taken = Taken(db, rules)
    cells: defaultdict[Cell, list[int]] = defaultdict(list)
    for member in members:
        if taken.allows(member):  # A later post may have shown that two are copies of one text.
            taken.add(member)
            cells[member.gender, member.birth_year, member.birth_year].append(member.slot)

    for cell in _scarcest_first(db, rules):
        chosen, places = cells[cell], rules.per_cell if cell[0] in GENDERS else _NO_LIMIT
        if len(chosen) >= places:
            continue
        for post in filter(taken.allows, _shuffled(db, rules, cell)):
            taken.add(post)
            chosen.append(post.slot)
            if len(chosen) == places:
                break

    if rules.strict:
        for first, last in {cell[1:] for cell in cells}:
            fewest = min(len(cells[gender, first, last]) for gender in GENDERS)
            for gender in GENDERS:
                del cells[gender, first, last][fewest:]
    return sorted(slot for slots in cells.values() for slot in slots)


def eligible(rules: Rules, by_length: bool = True) -> tuple[str, list[object]]:
    """The condition on `posts` that the rules' filters make, and its parameters."""
    least, most = rules.min_words, _NO_LIMIT if rules.max_words is None else rules.max_words
    if rules.words_by == "nltk":  # which counts punctuation too, and is asked later
        least, most = least // 3, 2 * most
    conditions: dict[str, object] = {
        "words >= ?": by_length and min(least, _NO_LIMIT),
        "words < ?": by_length and min(most + 1, _NO_LIMIT),
        f"lower(subreddit) IN {store.LISTED}": rules.subreddits and store.as_json(rules.subreddits),
        "month >= ?": rules.after,
        "month < ?": rules.before,
        "is_update != ?": not rules.updates,
    }
    asked = {condition: value for condition, value in conditions.items() if value}
    return " AND ".join(["settled", *asked]), list(asked.values())


def rank(seed: int) -> str:
    """A post's place in a shuffle that only its lot and the seed decide, as SQL."""
    digest = hashlib.sha256(str(seed).encode()).digest()
    factor, offset = (int.from_bytes(digest[i : i + 8]) % (_PRIME - 1) + 1 for i in (0, 8))
    return f"((((lot & {_PRIME}) * {factor} + {offset}) % {_PRIME}) << 31 | lot >> 31)"


def _scarcest_first(db: Database, rules: Rules) -> list[Cell]:
    """An author with posts in two cells is spent on the one that has fewer to choose from."""
    where, params = eligible(rules, by_length=False)
    query = f"""
        SELECT gender, {_column(rules)}, count(*) FROM posts
        WHERE {where} AND gender != 'unknown' GROUP BY 1, 2"""
    sizes, groups = Counter[Cell](), rules.groups
    for gender, value, count in db.execute(query, params):
        if groups:
            for band in groups.bands:
                if value is not None and band.first <= value <= band.last:
                    sizes[gender, band.first, band.last] += count
        elif value is not None or gender not in GENDERS:
            sizes[gender, value, value] += count
    return sorted(sizes, key=lambda cell: (cell[0] in GENDERS, sizes[cell], cell[0], cell[1] or 0))


def _shuffled(db: Database, rules: Rules, cell: Cell) -> Iterator[Candidate]:
    gender, first, last = cell
    where, params = eligible(rules)
    within = "IS NULL" if first is None else f"BETWEEN {first} AND {last}"
    query = f"""
        SELECT {COLUMNS} FROM posts WHERE gender = ? AND {_column(rules)} {within} AND {where}
        ORDER BY {rank(rules.seed)}, slot LIMIT ? OFFSET ?"""
    # The first few nearly always fill the cell, and finding them is much quicker than a full sort.
    few = min(2 * rules.per_cell + 20, _NO_LIMIT)
    for limit, skipped in ((few, 0), (-1, few)):
        rows = db.execute(query, [gender, *params, limit, skipped]).fetchall()
        yield from map(Candidate._make, rows)


def _column(rules: Rules) -> str:
    return "age" if rules.ages else "birth_year"
