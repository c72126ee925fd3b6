"""Ambiguity classes: the tags that each word is known to take.

They show a left-to-right tagger what may come next, and tell it when a word is new.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from adapt.models.linear import stable_hash

UNKNOWN = stable_hash("unknown")
RAREST = 0.05  # a tag with a smaller share of a word's tokens is left out of its class


class AmbiguityClasses(NamedTuple):
    words: NDArray = np.zeros(1, np.uint32)  # hashes, sorted
    entries: NDArray = np.zeros((1, 2), np.uint32)  # hashes of the class and the commonest tag

    @classmethod
    def of(cls, words: NDArray, tags: NDArray) -> Self:
        """Builds it from the hashes of the word and the tag of every token."""
        pairs, counts = np.unique(words.astype(np.uint64) << 32 | tags, return_counts=True)
        if not len(pairs):
            return cls()
        words, tags = (pairs >> 32).astype(np.uint32), pairs.astype(np.uint32)
        types, starts, owner = np.unique(words, return_index=True, return_inverse=True)
        common = counts >= RAREST * np.add.reduceat(counts, starts)[owner]
        classes = np.add.reduceat(tags * common, starts, dtype=np.uint32)
        commonest = tags[np.lexsort((-counts, owner))[starts]]
        return cls(types, np.column_stack([classes, commonest]))

    def extended(self, words: NDArray, tags: NDArray) -> Self:
        """Adds the new words. The known ones keep the classes that weights were learned with."""
        new = self.of(words, tags)
        lacking = self.look_up(new.words)[:, 1] == UNKNOWN
        at = self.words.searchsorted(new.words[lacking])
        return self._replace(
            words=np.insert(self.words, at, new.words[lacking]),
            entries=np.insert(self.entries, at, new.entries[lacking], axis=0),
        )

    def look_up(self, words: NDArray) -> NDArray:
        at = self.words[:-1].searchsorted(words)
        return np.where((self.words[at] == words)[..., None], self.entries[at], np.uint32(UNKNOWN))
