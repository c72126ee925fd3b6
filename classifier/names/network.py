"""A small network that decides on a word from all of its mentions in a post."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from classifier.model_folder import Arrays
from classifier.names.features import Candidates, Feature
from classifier.names.words import Ints

CLASSES = ("none", "person", "place", "organisation")


def embedding_rows(features: Iterable[Feature]) -> Iterable[Ints]:
    """Gives each feature a block of rows of its own in one table."""
    first = 0
    for _, size, values in features:
        yield first + values.astype(np.intp)
        first += size


class NameNetwork:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._embeddings = arrays["embeddings"].astype(np.int16)

    def probabilities(self, candidates: Candidates) -> NDArray[np.float32]:
        """A row for each candidate, a column for each of `CLASSES`."""
        total = np.zeros((len(candidates.at), self._embeddings.shape[1]), np.int16)
        for rows in embedding_rows(candidates.features()):
            total += self._embeddings.take(rows, axis=0)
        mention = np.maximum(total, 0).astype(np.float32)
        # "Let's call her Hope" is evidence about every other "Hope" in the post.
        word = np.maximum.reduceat(mention, candidates.group_starts)
        hidden = self._layer("mention", mention) + self._layer("word", word)[candidates.group]
        scores = self._layer("output", np.maximum(hidden, 0))
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def _layer(self, name: str, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        # Not `@`: BLAS starts threads, and rounds a row differently in batches of other sizes.
        weights = self._arrays[f"{name}_weights"]
        return np.einsum("ni,oi->no", inputs, weights) + self._arrays[f"{name}_bias"]
