"""Lessons on the apostrophe that no noun follows, which posts are too short of: "It is Tess'."

Only an earlier opening quote tells it from a closing one, so sentences come with and without.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from adapt.models.base import Words

SENTENCES = 3000
_QUOTES = set("'’‘`´")
_NEVER = -14.0  # a log chance


def apostrophe_lessons(
    sentences: Sequence[Words], taught: NDArray, tags: Sequence[str], seed: int
) -> tuple[list[Words], NDArray]:
    """Copies of sentences with an apostrophe after a noun in "s", and their log chances."""
    random = np.random.default_rng(seed)
    certain = dict(zip(tags, _NEVER * (1 - np.eye(len(tags), dtype=taught.dtype)), strict=True))
    starts = np.cumsum([0, *map(len, sentences)])
    made: list[Words] = []
    rows: list[NDArray] = []
    for number in random.permutation(len(sentences)):
        words, chances = [*sentences[number]], [*taught[starts[number] : starts[number + 1]]]
        best = [tags[row.argmax()] for row in chances]
        # Plurals are so much commoner that they would crowd out the names.
        nouns = ("NNP", "NNPS", "NNS") if random.random() < 0.15 else ("NNP",)
        ends = [
            at
            for at in range(1, len(words))
            if best[at - 1] in nouns
            and words[at - 1].endswith("s")
            and best[at] in (".", ",", "CC", "IN")
        ]
        if not ends or _QUOTES & set(words):
            continue
        end = ends[-1]
        opening = max(end - random.integers(1, 6), 0)
        for mark, at, tag in (
            [("'", end, "POS")]
            if random.random() < 0.6
            else [("'", end, "''"), (str(random.choice(["'", "‘"])), opening, "``")]
        ):
            words.insert(at, mark)
            chances.insert(at, certain[tag])
        made.append(words)
        rows += chances
        if len(made) == SENTENCES:
            break
    return made, np.array(rows, taught.dtype).reshape(-1, len(tags))
