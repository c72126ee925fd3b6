"""The thesis's trigram tagger, TnT (Brants 2000), as NLTK implements it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Self

import msgspec
import numpy as np
from nltk.tag import TnT

from adapt.models.base import Tagger, Words
from adapt.models.taggers.gold import tagged_only
from adapt.text.documents import Document, sentences_of
from classifier.model_folder import Arrays

State = tuple[str, bool]  # a tag, and whether its word is capitalised


class TntTagger(Tagger):
    """TnT counts words with tags, and sequences of tags, but never words in sequence.

    So only those are saved: NLTK rebuilds the same model from them, and no sentence can be read.
    """

    kind = "tnt"

    def __init__(self, counts: list[tuple[str, str, int]], sequences: list[list[State]]) -> None:
        self._counts, self._sequences = counts, sequences
        self._vocabulary = {word for word, _, _ in counts}
        words: dict[State, list[tuple[str, str]]] = defaultdict(list)
        for word, tag, count in counts:
            words[_state(word, tag)] += [(word, tag)] * count
        self._tnt = TnT(C=True)
        self._tnt.train([[words[state].pop() for state in states] for states in sequences])

    @classmethod
    def train(cls, documents: Sequence[Document], *, seed: int = 0) -> Self:
        gold = sentences_of(tagged_only(documents))
        sentences = [list(zip(s.words, s.tags, strict=True)) for s in gold]
        counts = Counter(pair for sentence in sentences for pair in sentence)
        return cls(
            sorted((word, tag, count) for (word, tag), count in counts.items()),
            sorted([_state(*pair) for pair in sentence] for sentence in sentences),
        )

    def tag(self, sentences: Sequence[Words], domains: Sequence[str] = ()) -> list[list[str]]:
        return [[tag for _, tag in self._tnt.tag(list(words))] for words in sentences]

    def unknown(self, words: Collection[str]) -> set[str]:
        return set(words) - self._vocabulary

    def state(self) -> tuple[dict[str, Any], Arrays]:
        tables = msgspec.json.encode([self._counts, self._sequences])
        return {}, {"tables": np.frombuffer(tables, np.uint8)}

    @classmethod
    def from_state(cls, settings: dict[str, Any], arrays: Arrays) -> Self:
        layout = tuple[list[tuple[str, str, int]], list[list[State]]]
        return cls(*msgspec.json.decode(arrays["tables"].tobytes(), type=layout))


def _state(word: str, tag: str) -> State:
    return tag, word[:1].isupper()
