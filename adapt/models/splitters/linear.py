"""What the linear splitters share: each kind only proposes cuts and describes them."""

import copy
import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from adapt.models.base import Splitter
from adapt.models.linear import Examples, Linear, Training, stable_hash
from adapt.models.splitters.page import JoinedTexts, pages
from adapt.text.documents import Document, Span
from classifier.model_folder import Arrays

Settings = dict[str, Any]


class LinearSplitter(Splitter):
    linear = True
    training: ClassVar[Training]
    # Saved with each model, so that changing them here leaves older models working.
    default_features: ClassVar[Settings]

    def __init__(self, features: Settings, weights: Linear) -> None:
        self.features = features
        self.weights = weights

    @abstractmethod
    def candidates(self, page: JoinedTexts) -> tuple[NDArray, Examples]:
        """The offsets at which a sentence may end, in order, and a row of features for each."""

    @classmethod
    def train(cls, documents: Sequence[Document], *, seed: int = 0) -> Self:
        examples, gold, domains = cls(cls.default_features, Linear(2))._examples(documents)
        weights = Linear.train(examples, gold, cls.training, domains=domains, seed=seed)
        return cls(cls.default_features, weights)

    def continued(self, documents: Sequence[Document], *, step: float, seed: int = 0) -> Self:
        examples, gold, _ = self._examples(documents)
        model = copy.copy(self)
        model.weights = self.weights.continued(examples, gold, self.training, step=step, seed=seed)
        return model

    def split(self, texts: Sequence[str], domains: Sequence[str] = ()) -> list[list[Span]]:
        return [spans for p in pages(texts) for spans in p.sentences(self._cuts(p, domains))]

    def _cuts(self, page: JoinedTexts, domains: Sequence[str]) -> NDArray:
        cuts, examples = self.candidates(page)
        return cuts[self.weights.predict(examples, domains)[0] == 1]

    def weighed(self, examples: Examples, domains: Sequence[str] = ()) -> NDArray:
        """Each candidate's margin, as `margins` gives it."""
        labels, leads = self.weights.predict(examples, domains)
        return np.where(labels, leads, -leads) / (self.training.margin or 1)

    def margins(self, text: str, domains: Sequence[str] = ()) -> dict[int, float]:
        """How firmly a sentence ends (above 0) or goes on (below) at each offset that was weighed.

        1 is the lead that training asks for, so a value between -1 and 1 is a doubt.
        """
        page = JoinedTexts([text])
        cuts, examples = self.candidates(page)
        signed = self.weighed(examples, domains)
        return dict(zip((cuts - page.starts[0]).tolist(), signed.tolist(), strict=True))

    def state(self) -> tuple[Settings, Arrays]:
        settings, arrays = self.weights.state()
        return {"features": self.features, "weights": settings}, arrays

    @classmethod
    def from_state(cls, settings: Settings, arrays: Arrays) -> Self:
        return cls(settings["features"], Linear.from_state(settings["weights"], arrays))

    def _examples(
        self, documents: Sequence[Document]
    ) -> tuple[Examples, NDArray, list[tuple[int, Sequence[str]]]]:
        rows, priors, labels = [], [], []
        counts: list[int] = []
        for page in pages([document.text for document in documents]):
            cuts, examples = self.candidates(page)
            known, gold = page.judge(cuts, documents[len(counts) : len(counts) + len(page)])
            rows.append(examples.features[known])
            if examples.priors is not None:
                priors.append(examples.priors[known])
            labels.append(gold[known])
            counts += np.diff(cuts[known].searchsorted(page.starts)).tolist()
        domains = zip(counts, (document.domains for document in documents), strict=True)
        examples = Examples(np.concatenate(rows), priors=np.concatenate(priors) if priors else None)
        return examples, np.concatenate(labels), [*domains]


class PatternSplitter(LinearSplitter):
    """A splitter whose candidates end where a pattern matches, with readable features."""

    most_features: ClassVar[int]

    @abstractmethod
    def describe(self, match: re.Match[str]) -> Iterable[str]:
        """The features of one candidate."""

    def candidates(self, page: JoinedTexts) -> tuple[NDArray, Examples]:
        matches = list(re.finditer(self.features["candidate"], page.text))
        features = np.zeros((len(matches), self.most_features), np.uint32)
        for row, match in zip(features, matches, strict=True):
            hashes = [*map(stable_hash, self.describe(match))]
            row[: len(hashes)] = hashes
        return np.array([match.end() for match in matches], np.int64), Examples(features)
