"""One task of one experiment: its corpora and grid, and the way to have models scored."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

import msgspec
import numpy as np

from adapt.experiments.cells import Base, Cache, Cell, Outcome, Test, pack, unpack
from adapt.experiments.corpora import Corpus
from adapt.experiments.settings import NEURAL, ExperimentSettings
from adapt.models import KINDS, model_class
from adapt.scoring import Score
from adapt.scoring.universal import with_universal_tags
from adapt.text.documents import Document, Task, count_sentences, draw_sentences

Key = TypeVar("Key", bound=Hashable)

_SEEDLESS = ("tnt", "punkt", "pcfg")  # they only count, so one base serves every repeat


class Method(NamedTuple):
    kind: str
    strategy: str

    def __str__(self) -> str:
        return f"{self.kind}, {self.strategy}"


class Trial(NamedTuple):
    """A cell for each repeat. Its data has one item for each repeat, or one for them all."""

    kind: str
    source: Sequence[bytes]
    tests: Mapping[str, Test]
    strategy: str = "none"
    target: Sequence[bytes] = (b"",)
    unlabelled: Sequence[bytes] = (b"",)


class Runs(NamedTuple):
    """What the repeats of one trial scored on one test."""

    scores: list[Score]
    confusions: Counter[tuple[str, str]]  # summed over the repeats

    def where(self, keep: Sequence[bool]) -> Self:
        return type(self)([score.where(keep) for score in self.scores], Counter())


@dataclass
class Study:
    task: Task
    settings: ExperimentSettings
    cache: Cache
    sources: list[Corpus]
    targets: list[Corpus]
    notes: list[str]

    @property
    def metric(self) -> str:
        return "accuracy" if self.task == "tagger" else "F1"

    @property
    def corpora(self) -> list[Corpus]:
        return list(dict.fromkeys([*self.sources, *self.targets]))

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in KINDS[self.task] if kind in self.settings.grid.kinds]

    @property
    def methods(self) -> list[Method]:
        """A model with no weights to copy or to move can be adapted only naively."""
        strategies = dict.fromkeys(self.settings.grid.strategies)
        return [
            Method(kind, strategy)
            for kind in self.kinds
            for strategy in (strategies if model_class(self.task, kind).linear else ["naive"])
        ]

    @property
    def seeds(self) -> range:
        return range(self.settings.seed, self.settings.seed + self.settings.grid.repeats)

    def pairs(self) -> Iterator[tuple[Corpus, Corpus]]:
        """Each source with each other target, in universal tags if either has no others."""
        every = [(source, target) for source in self.sources for target in self.targets]
        for source, target in [pair for pair in every if pair[0] is not pair[1]] or every:
            if source.universal == target.universal:
                yield source, target
            else:
                self.notes.append(f"from {source.name} to {target.name}, tags are universal")
                yield in_universal_tags(source), in_universal_tags(target)

    def sizes(self, available: int, what: str, asked: Iterable[int] = ()) -> list[int]:
        """The grid's sizes, with those that are too large cut down to what there is."""
        grid = self.settings.grid
        asked = list(asked or (self.task == "splitter" and grid.boundary_sizes) or grid.sizes)
        if max(asked) > available:
            self.notes.append(f"sizes stop at {available:,} sentences, the most that {what}")
        return sorted({min(size, available) for size in asked})

    def packed(self, documents: Sequence[Document]) -> bytes:
        if self.task != "splitter":
            # Only the words are read, and a few drawn sentences would bring whole texts along.
            documents = [msgspec.structs.replace(d, text="…") for d in documents]
        return pack(documents)

    def drawn(self, documents: Sequence[Document], size: int, seed: int) -> bytes:
        return self.packed(draw_sentences(documents, size, seed, whole=self.task == "splitter"))

    def draws(self, documents: Sequence[Document], size: int) -> list[bytes]:
        """Another draw of so many sentences for each repeat."""
        return [self.drawn(documents, size, seed) for seed in self.seeds]

    def training(self, source: Corpus) -> list[bytes]:
        """The source's training part, within the grid's limit."""
        limit = self.settings.grid.source_sentences
        if not 0 < limit < count_sentences(source.train):
            return [self.packed(source.train)]
        self.notes.append(f"models learn from only {limit:,} sentences of {source.name}")
        return [self.drawn(source.train, limit, self.settings.seed)]

    def test(self, corpus: Corpus, universal: bool = False) -> Test:
        return Test(self.packed(corpus.test), universal)

    def run(self, trials: Mapping[Key, Trial]) -> dict[Key, dict[str, Runs]]:
        """For each trial, its runs on each of its tests."""
        cells = {key: list(self._cells(trial)) for key, trial in trials.items()}
        every = {cell for repeats in cells.values() for cell in repeats}
        outcomes = self.cache.outcomes(every, f"{self.task.capitalize()}s")
        return {
            key: {
                name: _runs(test, [outcomes[cell][number] for cell in cells[key]])
                for number, (name, test) in enumerate(trial.tests.items())
            }
            for key, trial in trials.items()
        }

    def _cells(self, trial: Trial) -> Iterator[Cell]:
        options = tuple(self.settings.neural.items()) if trial.kind == NEURAL else ()
        for repeat, seed in enumerate(self.seeds):
            source, target, unlabelled = (
                data[repeat % len(data)] for data in (trial.source, trial.target, trial.unlabelled)
            )
            base = Base(
                self.task, trial.kind, source, seed * (trial.kind not in _SEEDLESS), options
            )
            yield Cell(base, tuple(trial.tests.values()), trial.strategy, target, unlabelled)


def in_universal_tags(corpus: Corpus) -> Corpus:
    train, test = map(with_universal_tags, (corpus.train, corpus.test))
    return replace(corpus, train=train, test=test, universal=True)


def _runs(test: Test, outcomes: Sequence[Outcome]) -> Runs:
    writers = [document.writer for document in unpack(test.gold)]
    mistakes: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        mistakes.update({(gold, given): count for gold, given, count in outcome.confusions})
    return Runs([Score(writers, np.array(o.counts, np.int64), []) for o in outcomes], mistakes)
