"""Our default tagger: spelling, ambiguity classes and context, with a margin and dropout."""

from collections.abc import Sequence
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from adapt.models.linear import Training, stable_hash
from adapt.models.taggers import spelling
from adapt.models.taggers.greedy import GreedyTagger
from adapt.models.taggers.lexicon import Lexicon
from adapt.models.taggers.spelling import SPELLING, spell
from adapt.models.taggers.templates import Batch
from classifier.model_folder import Arrays

FOLDS = 10
RUN = 1000  # neighbouring tokens share their rare words, so they go in the same fold
_WORD, _LOWER, _STEM, _CASE = map(SPELLING.index, ("word", "lower", "stem", "case"))


class FastTagger(GreedyTagger):
    kind = "fast"
    ATTRIBUTES = (
        *SPELLING,
        *("cased_class", "cased_usual", "class", "usual", "stem_class", "stem_usual"),
        "style",
    )
    TEMPLATES = (
        *("word[0]", "lower[0]", "shape[0]", "last_part[0]", "length[0] case[0]"),
        *(f"prefix{length}[0]" for length in range(1, 5)),
        *(f"suffix{length}[0]" for length in range(1, 6)),
        *("cased_class[0]", "class[0] case[0]", "usual[0]", "stem_class[0] ending[0]"),
        *("lower[-2]", "lower[-1]", "lower[+1]", "lower[+2]"),
        *("lower[-1] lower[0]", "lower[0] lower[+1]", "lower[-1] lower[+1]"),
        *("suffix3[-1]", "suffix3[+1]", "shape[-1] shape[0]", "shape[0] shape[+1]"),
        *("case[-1] case[0] case[+1]", "style[0] case[0] usual[0]"),
        *("class[+1]", "class[+2]", "usual[+1] usual[+2]", "class[0] usual[+1]"),
        *("lower[0] usual[+1]", "class[0] lower[+1]", "class[0] lower[-1]"),
        *("tag[-1]", "tag[-2] tag[-1]", "tag[-1] lower[0]", "tag[-1] class[0]"),
        *("tag[-1] usual[+1]", "tag[-1] suffix2[0]", "tag[-2] lower[-1]"),
    )
    TRAINING = Training(epochs=10, margin=30, dropout=0.15, bits=24)
    CONTINUING = Training(epochs=10, margin=30, dropout=0.15, bits=24)

    lexicon = Lexicon()

    def _describe(self, types: Sequence[str]) -> NDArray:
        return _with_classes(spell(types), self.lexicon)

    def _in_context(self, attributes: NDArray, bounds: NDArray) -> NDArray:
        # A capital says little in a headline, and its absence little where there are none.
        lengths = np.diff(bounds)
        starts = bounds[:-1][lengths > 0]
        lower, capitalised = (
            np.add.reduceat(attributes[:, _CASE] == crc32(case), starts, dtype=int)
            for case in (spelling.LOWER, spelling.CAPITALISED)
        )
        style = 1 + (capitalised > 0) + 2 * (lower > 0) + 4 * (capitalised > lower)
        attributes[:, -1] = style.repeat(lengths[lengths > 0])
        return attributes

    def _study(self, batch: Batch, gold: NDArray) -> NDArray:
        # A token sees only other folds' classes; else training would trust them blindly, and
        # would never meet an unknown word.
        spelt = spell(batch.types)
        keys = _keys(spelt)[batch.tokens, :2]
        tags = np.array([stable_hash(tag) for tag in self.tags], np.uint32)[gold]
        folds = np.arange(len(gold)) // min(RUN, len(gold) // FOLDS + 1) % FOLDS
        attributes = np.empty((len(gold), len(self.ATTRIBUTES)), np.uint32)
        for fold in range(FOLDS):
            held = folds == fold
            lexicon = Lexicon.count(keys[~held].ravel(), tags[~held].repeat(2))
            attributes[held] = _with_classes(spelt, lexicon)[batch.tokens[held]]
        self.lexicon = Lexicon.count(keys.ravel(), tags.repeat(2))
        return attributes

    def state(self) -> tuple[dict[str, Any], Arrays]:
        settings, arrays = super().state()
        return settings, {**arrays, **self.lexicon._asdict()}

    @classmethod
    def from_state(cls, settings: dict[str, Any], arrays: Arrays) -> Self:
        tagger = super().from_state(settings, arrays)
        tagger.lexicon = Lexicon(arrays["words"], arrays["entries"])
        return tagger


def _keys(spelt: NDArray) -> NDArray:
    """A word is looked up as written, in any case, and by its stem; `~` sets the first apart."""
    return np.column_stack([~spelt[:, _WORD], spelt[:, _LOWER], spelt[:, _STEM]])


def _with_classes(spelt: NDArray, lexicon: Lexicon) -> NDArray:
    classes = lexicon.look_up(_keys(spelt).ravel()).reshape(-1, 6)
    return np.hstack([spelt, classes, np.zeros((len(spelt), 1), np.uint32)])
