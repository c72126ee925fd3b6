"""The account of a harvest: every post that is read is either stored or dropped for a reason."""

from collections import Counter

import msgspec

# The reasons of the stages, in the order in which a post meets them. The author classifier adds
# its own reasons for abstaining.
UNREADABLE = "unreadable record"
TOO_LONG = "over the size limit"
REMOVED = "removed or deleted"
ERASED = "erased earlier"
EXPIRED = "older than the retention limit"
KNOWN = "already stored"
NO_AGE = "no age stated"
MINOR = "author under 18"


class Funnel(msgspec.Struct):
    stored: int = 0
    dropped: Counter[str] = msgspec.field(default_factory=Counter)

    @property
    def read(self) -> int:
        return self.stored + self.dropped.total()

    def drop(self, reason: str, count: int = 1) -> None:
        if count:
            self.dropped[reason] += count
