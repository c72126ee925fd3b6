"""The account of a harvest: every post that is read is either stored or dropped for a reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import msgspec

from harvester.corpus import store

if TYPE_CHECKING:
    from sqlite_utils import Database

# The reasons of the stages, in the order in which a post meets them. The author classifier adds
# its own reasons for abstaining.
UNREADABLE = "unreadable record"
TOO_LONG = "over the size limit"
REMOVED = "removed or deleted"
ERASED = "erased earlier"
EXPIRED = "older than the retention limit"
KNOWN = "already stored"


class Funnel(msgspec.Struct):
    stored: int = 0
    dropped: Counter[str] = msgspec.field(default_factory=Counter)

    @property
    def read(self) -> int:
        return self.stored + self.dropped.total()

    def drop(self, reason: str, count: int = 1) -> None:
        if count:
            self.dropped[reason] += count


def record_drops(db: Database, drops: Collection[tuple[str, str]], again: bool = False) -> None:
    """Notes the latest reason of each post, given by its stored id.

    `again` says that commit 874de03 may have read these posts too, and has them in its sums.
    """
    reasons = {store.slot(post): reason for post, reason in drops}
    if again:
        query = f"SELECT slot FROM drops WHERE slot IN {store.LISTED}"
        known = {slot for (slot,) in db.execute(query, [store.as_json(list(reasons))])}
        _take_over(db, Counter(reason for slot, reason in reasons.items() if slot not in known))
    db.conn.executemany(
        "INSERT OR IGNORE INTO drop_reasons (reason) VALUES (?)", zip(sorted(set(reasons.values())))
    )
    db.conn.executemany(
        "REPLACE INTO drops SELECT ?, id FROM drop_reasons WHERE reason = ?",
        sorted(reasons.items()),
    )


def record_sums(db: Database, source: str, counts: Mapping[str, int], again: bool = False) -> None:
    """For records that have no id: the most that one reading of this source has met."""
    query = "SELECT reason, count FROM drop_sums WHERE source = ?"
    more = Counter(counts) - Counter(dict(db.execute(query, [source])))
    if again:
        _take_over(db, more)
    rows = [(source, reason, counts[reason]) for reason in more]
    db.conn.executemany("REPLACE INTO drop_sums VALUES (?, ?, ?)", rows)


def _take_over(db: Database, counts: Counter[str]) -> None:
    query = "UPDATE drop_sums SET count = max(count - ?2, 0) WHERE source = '' AND reason = ?1"
    db.conn.executemany(query, counts.items())


def drop_reasons(db: Database) -> dict[str, int]:
    """How many posts stay out for each reason, commonest first, however often they were read."""
    rows = db.execute("""
        SELECT reason, sum(count) AS posts FROM (
            SELECT reason, count FROM drop_sums UNION ALL
            SELECT named.reason, count FROM drop_reasons AS named JOIN (
                SELECT reason AS id, count(*) AS count FROM drops GROUP BY reason
            ) USING (id)
        ) GROUP BY reason HAVING posts ORDER BY posts DESC, reason""")
    return dict(rows)
