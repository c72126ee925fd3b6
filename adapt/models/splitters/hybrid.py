"""The default splitter: a linear pass, and a small network for the places where that is weak."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from adapt.models.graph import Graph
from adapt.models.linear import Examples, Linear
from adapt.models.splitters.cues import add_cues
from adapt.models.splitters.fast import FastSplitter
from adapt.models.splitters.linear import LinearSplitter, Settings
from adapt.models.splitters.page import JoinedTexts
from adapt.models.splitters.windows import long_runs, windows
from adapt.text.documents import Document
from classifier.model_folder import Arrays

# Templates over the traits of `cues`.
_CUES = """
    role mark case+1, role mark role+1 case+1, role-1 case-1 role role+1 case+1,
    role mark case+1 role+2 case+2, role+1 case+1 mark gap, role mark lead+1 shape+1,
    since role mark role+1 case+1, word mark role+1 case+1, word-1 role mark role+1,
    case-1 case mark role+1 case+1, role word+1 mark, initial case mark case+1,
    trail case+1 role+2 trail+2, item mark gap, item+1 mark gap, item+1 item+2 lead+1 shape+1,
    item+2 mark+1 length+1, item+1 case+1 case+2, aside mark case+1, aside+1 lead+1 mark aside
"""


class FirstPass(FastSplitter):
    """`fast`, with cues."""

    default_features = {  # noqa: RUF012
        "templates": [
            *FastSplitter.default_features["templates"],
            *map(str.strip, _CUES.split(",")),
        ]
    }

    def pieces(self, page: JoinedTexts) -> NDArray:
        pieces = super().pieces(page)
        add_cues(pieces, page.codes, page.characters)
        return pieces

    def first_margins(
        self, page: JoinedTexts, domains: Sequence[str] = ()
    ) -> tuple[NDArray, NDArray]:
        """The page's pieces, and the margin of a cut after each: NaN if it is no candidate."""
        pieces = self.pieces(page)
        chosen = np.flatnonzero(pieces["candidate"])
        margins = np.full(len(pieces), np.nan, np.float32)
        margins[chosen] = self.weighed(self.describe(pieces, chosen), domains)
        return pieces, margins


class HybridSplitter(LinearSplitter):
    """Its own `weights` start empty. They are the correction that adapting learns."""

    kind = "hybrid"
    training = FastSplitter.training
    default_features = {  # noqa: RUF012
        "doubt": 1.5,  # the network is asked where the first pass's margin is within this of 0
        # Its log-odds, the margin and 1 are weighed by these, to give a new margin.
        "in doubt": [0.5, 1.0, 0.15],
        "in a long run": [0.25, 0.07, 0.19],
    }

    def __init__(
        self,
        features: Settings,
        weights: Linear,
        first: FirstPass,
        network: Graph,
        vocabulary: NDArray,
    ) -> None:
        super().__init__(features, weights)
        self.first, self.network, self.vocabulary = first, network, vocabulary

    @classmethod
    def train(cls, documents: Sequence[Document], *, seed: int = 0) -> Self:
        """Needs the extra `neural`."""
        from adapt.models.splitters.teaching import teach

        return cls(cls.default_features, Linear(2), *teach(documents, seed=seed))

    def candidates(self, page: JoinedTexts) -> tuple[NDArray, Examples]:
        return self._to_correct(*self._judge(page))

    def _to_correct(self, pieces: NDArray, margins: NDArray) -> tuple[NDArray, Examples]:
        chosen = np.flatnonzero(~np.isnan(margins))
        priors = np.outer(margins[chosen], (0, self.training.margin))
        examples = replace(self.first.describe(pieces, chosen), priors=priors)
        return pieces["end"][chosen].astype(np.int64), examples

    def _cuts(self, page: JoinedTexts, domains: Sequence[str]) -> NDArray:
        pieces, margins = self._judge(page, domains)
        if not len(self.weights.delta.cells):
            return pieces["end"][margins > 0]
        cuts, examples = self._to_correct(pieces, margins)
        return cuts[self.weighed(examples) > 0]

    def _judge(self, page: JoinedTexts, domains: Sequence[str] = ()) -> tuple[NDArray, NDArray]:
        pieces, margins = self.first.first_margins(page, domains)
        in_run = long_runs(pieces)
        weak = in_run | (np.abs(margins) < self.features["doubt"])
        shares = np.array([self.features["in doubt"], self.features["in a long run"]])
        for rows, numbers, decided in windows(pieces, weak, self.vocabulary):
            odds, at = self.network(rows=rows)[0][decided], numbers[decided]
            network, linear, bias = shares[in_run[at].astype(int)].T
            margins[at] = network * odds + linear * np.nan_to_num(margins[at], nan=-1) + bias
        return pieces, margins

    def state(self) -> tuple[Settings, Arrays]:
        (settings, arrays), (first, first_arrays) = super().state(), self.first.state()
        arrays |= {f"first {name}": array for name, array in first_arrays.items()}
        arrays |= {"network": self.network.array, "vocabulary": self.vocabulary}
        return {**settings, "first": first}, arrays

    @classmethod
    def from_state(cls, settings: Settings, arrays: Arrays) -> Self:
        first = {n.removeprefix("first "): a for n, a in arrays.items() if n.startswith("first ")}
        return cls(
            settings["features"],
            Linear.from_state(settings["weights"], arrays),
            FirstPass.from_state(settings["first"], first),
            Graph(arrays["network"]),
            arrays["vocabulary"],
        )
