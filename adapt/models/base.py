"""The verbs that every model has, whatever its task and kind."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from adapt.text.documents import Document, Sentence, Span, Task, sentences_of, with_sentences
from classifier.model_folder import Arrays, Container, write_model

Words = Sequence[str]


class Model(ABC):
    task: ClassVar[Task]
    kind: ClassVar[str]
    # Only a linear model has features to copy per domain, and weights to step away from.
    linear: ClassVar[bool] = False
    container: ClassVar[Container] = "npz"

    # How it came to be: strategy, seed and the hashes of its training data.
    lineage: dict[str, Any] = {}  # noqa: RUF012 (replaced, never changed in place)

    @classmethod
    @abstractmethod
    def train(cls, documents: Sequence[Document], *, seed: int = 0) -> Self:
        """Learns from gold. A linear model also learns a copy per `Document.domains`."""

    def continued(self, documents: Sequence[Document], *, step: float, seed: int = 0) -> Self:
        """A new linear model, moved from this one towards the documents by updates of `step`."""
        raise TypeError(f"a {self.kind} {self.task} has no weights to continue from")

    def absorbed(self, documents: Sequence[Document], *, seed: int = 0) -> Self:
        """`continued` for text that a model labelled, which is plentiful and earns full steps."""
        return self.continued(documents, step=1.0, seed=seed)

    @abstractmethod
    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        """The same documents, with this task's annotation replaced by predictions."""

    @abstractmethod
    def state(self) -> tuple[dict[str, Any], Arrays]:
        """Everything that prediction needs, as JSON settings and plain arrays."""

    @classmethod
    @abstractmethod
    def from_state(cls, settings: dict[str, Any], arrays: Arrays) -> Self:
        """The inverse of `state`."""

    def save(self, folder: str | Path) -> None:
        settings, arrays = self.state()
        header = {"task": self.task, "kind": self.kind, "lineage": self.lineage}
        write_model(Path(folder), {**header, "settings": settings}, arrays, self.container)


class Tagger(Model):
    task = "tagger"

    @abstractmethod
    def tag(self, sentences: Sequence[Words], domains: Sequence[str] = ()) -> list[list[str]]:
        """A Penn tag for every word."""

    @abstractmethod
    def unknown(self, words: Collection[str]) -> set[str]:
        """Those of the words that training never showed it."""

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        tagged: list[Sentence] = []
        for domains, run in _by_domains(documents):
            sentences = list(sentences_of(run))
            tags = self.tag([sentence.words for sentence in sentences], domains)
            tagged += (replace(s, tags=tuple(t)) for s, t in zip(sentences, tags, strict=True))
        return with_sentences(documents, tagged)


class Splitter(Model):
    task = "splitter"

    @abstractmethod
    def split(self, texts: Sequence[str], domains: Sequence[str] = ()) -> list[list[Span]]:
        """The trimmed span of every sentence of every text."""

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        return [
            replace(document, sentences=tuple(Sentence(*span) for span in spans))
            for domains, run in _by_domains(documents)
            for document, spans in zip(run, self.split([d.text for d in run], domains), strict=True)
        ]


class Parser(Model):
    task = "parser"

    @abstractmethod
    def parse(self, sentences: Sequence[Words]) -> list[str]:
        """A bracketed tree for every sentence."""

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        sentences = list(sentences_of(documents))
        trees = self.parse([sentence.words for sentence in sentences])
        parsed = (replace(s, tree=tree) for s, tree in zip(sentences, trees, strict=True))
        return with_sentences(documents, parsed)


def _by_domains(documents: Sequence[Document]) -> Iterator[tuple[tuple[str, ...], list[Document]]]:
    for domains, run in groupby(documents, lambda document: document.domains):
        yield domains, list(run)
