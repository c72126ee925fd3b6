"""The one record type that corpora, gold and every model's predictions share."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

Task = Literal["tagger", "splitter", "parser"]
Span = tuple[int, int]


class Sentence(msgspec.Struct, frozen=True):
    """A trimmed span of its document's text, with whatever annotation it has."""

    start: int
    end: int
    words: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()  # Penn tags, one a word; empty when untagged
    tree: str | None = None  # one bracketed line under ROOT, whose leaves are `words`


class Document(msgspec.Struct, frozen=True):
    """A text and its sentences. For tags and trees, these may be only some of its sentences."""

    id: str
    text: str
    sentences: tuple[Sentence, ...] = ()
    author: str | None = None
    gender: str | None = None
    birth_year: int | None = None
    domains: tuple[str, ...] = ()  # FEDA's feature copies that fire for it, such as "target"

    @property
    def writer(self) -> str:
        """The unit of splitting and resampling: the author if known, else the document."""
        return self.author or self.id


def sentences_of(documents: Iterable[Document]) -> Iterator[Sentence]:
    for document in documents:
        yield from document.sentences


def count_sentences(documents: Iterable[Document]) -> int:
    return sum(len(document.sentences) for document in documents)


def with_sentences(documents: Iterable[Document], sentences: Iterable[Sentence]) -> list[Document]:
    """The inverse of `sentences_of`: deals the sentences back to their documents, in order."""
    rest = iter(sentences)
    return [replace(d, sentences=tuple(next(rest) for _ in d.sentences)) for d in documents]


def fingerprint(documents: Sequence[Document]) -> str:
    """A hash of the text and annotation, to record what a model or an experiment was given."""
    digest = hashlib.sha256()
    for document in documents:
        digest.update(msgspec.msgpack.encode(document))
    return digest.hexdigest()
