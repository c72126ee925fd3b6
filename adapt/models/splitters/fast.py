"""Our own splitter, which also finds the boundaries that no punctuation marks."""

import re
from collections.abc import Sequence
from random import Random
from typing import Self

import numpy as np
from numpy.typing import NDArray

from adapt.documents import Document
from adapt.models.linear import Linear, Training
from adapt.models.splitters import pieces
from adapt.models.splitters.characters import LOWER
from adapt.models.splitters.linear import LinearSplitter, Settings
from adapt.models.splitters.page import Page
from adapt.models.splitters.restyle import restyled

# Each joins some `pieces.TRAITS` of the piece before a cut, or of others: +1 is the one after it.
_TEMPLATES = """
    gap, mark gap case+1, trail gap lead+1 case+1, case mark gap case+1,
    case-1 case mark case+1 case+2, mark-1 case mark case+1 mark+1, word, word+1, word mark,
    word+1 case+1, word+1 case+1 mark, word mark case+1, word gap, word+1 case+1 gap, word word+1,
    word-1 word, word+1 word+2, word-1, word+2, word+2 case+1, word+1 case+1 case,
    word case case+1, suffix, suffix+1, suffix+1 case+1 suffix+2, suffix-1 suffix, shape trail,
    lead+1 shape+1 trail+1, shape mark shape+1, shape-1 shape mark, shape+1 mark+1 shape+2,
    length case mark case+1, trail-1 trail case+1, trail lead+1 trail+1 case+2, since mark case+1,
    until mark case+1, since+1 until+1 closer+1 mark, opener mark, opener case+1 mark,
    opener since, caps since mark case+1, caps case+1 case+2 mark, open mark case+1,
    open+1 open mark lead+1, column gap mark case+1, column gap closer+1, style mark gap case+1,
    closer mark case+1, gap+1 gap mark case+1, gap-1 gap mark shape,
    case-2 case-1 case case+1 mark, case+1 case+2 case+3 mark
"""


class FastSplitter(LinearSplitter):
    kind = "fast"
    training = Training(epochs=10, margin=100, dropout=0.3, bits=20)
    default_features = {"templates": [t.strip() for t in _TEMPLATES.split(",")]}  # noqa: RUF012

    def __init__(self, features: Settings, weights: Linear) -> None:
        super().__init__(features, weights)
        self._parts = np.array(
            [
                (column, int(offset or 0), pieces.TRAITS.index(trait))
                for column, template in enumerate(features["templates"])
                for trait, offset in re.findall(r"([a-z]+)([+-]\d)?", template)
            ]
        )

    @classmethod
    def train(cls, documents: Sequence[Document], *, seed: int = 0) -> Self:
        random = Random(seed)
        return super().train([*documents, *(restyled(d, random) for d in documents)], seed=seed)

    def candidates(self, page: Page) -> tuple[NDArray, NDArray]:
        room = np.empty((len(page.text), len(pieces.TRAITS)), np.uint32)
        found = room[: pieces.find_pieces(page.characters, room)]
        left, right = found[:-1], found[1:]
        marked = (left[:, pieces.MARK] != 0) | (left[:, pieces.GAP] != pieces.SPACED)
        marked |= (right[:, pieces.CASE] != LOWER) | (right[:, pieces.LEAD] != 0)
        chosen = np.flatnonzero(marked & (left[:, pieces.GAP] != pieces.PARAGRAPH))
        features = np.empty((len(chosen), len(self.features["templates"])), np.uint32)
        pieces.hash_features(found, chosen, self._parts, features)
        return found[chosen, pieces.END].astype(np.int64), features
