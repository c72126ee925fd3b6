"""From raw text to tagged sentences: the interface for Python users, the service and exports."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import msgspec

from adapt.models import DEFAULTS, load_model
from adapt.models.base import Splitter, Tagger
from adapt.pipeline.passages import SplitPassage
from adapt.pipeline.streaming import ConlluWriter
from adapt.text import tokenizer
from adapt.text.documents import Span
from adapt.text.upos import upos


class Token(msgspec.Struct, frozen=True, gc=False):
    """A word at `[start, end)` of the whole text, with its Penn tag and its universal class."""

    text: str
    start: int
    end: int
    xpos: str
    upos: str


class TaggedSentence(msgspec.Struct, frozen=True, gc=False):
    text: str
    start: int
    end: int
    tokens: list[Token]


class Pipeline:
    """Splits, tokenizes and tags text. Threads may share one.

    Each model is an object, a folder, or by default the shipped one.

    >>> [(token.text, token.xpos) for token in Pipeline().tag("It works.")[0].tokens]
    [('It', 'PRP'), ('works', 'VBZ'), ('.', '.')]
    """

    def __init__(
        self,
        tagger: Tagger | str | Path | None = None,
        splitter: Splitter | str | Path | None = None,
    ) -> None:
        if not isinstance(tagger, Tagger):
            tagger = cast(Tagger, load_model(tagger or DEFAULTS["tagger"], "tagger"))
        if not isinstance(splitter, Splitter):
            splitter = cast(Splitter, load_model(splitter or DEFAULTS["splitter"], "splitter"))
        self.tagger, self.splitter = tagger, splitter

    def split(self, text: str) -> list[str]:
        """The text's sentences."""
        return [text[start:end] for start, end in self.splitter.split([text])[0]]

    def tag(self, text: str) -> list[TaggedSentence]:
        """The text's sentences, with their tokens."""
        return self.tag_texts([text])[0]

    def tag_texts(self, texts: Sequence[str]) -> list[list[TaggedSentence]]:
        """`tag` for many texts at once, which is faster."""
        if isinstance(texts, str):
            raise TypeError("tag_texts takes a list of texts; for one text, call tag")
        pairs = list(zip(texts, self.splitter.split(texts), strict=True))
        words = [tokenizer.words(text[start:end]) for text, spans in pairs for start, end in spans]
        tagged = zip(words, self.tagger.tag(words), strict=True)
        return [[_sentence(text, span, *next(tagged)) for span in spans] for text, spans in pairs]

    def conllu(self, text: str, document_id: str | None = None) -> str:
        """The text in CoNLL-U, as a document of its own if it has an id."""
        passage = SplitPassage(text, self.splitter.split([text])[0], id=document_id)
        return ConlluWriter(self.tagger).passages([passage])


def _sentence(text: str, span: Span, words: list[str], tags: list[str]) -> TaggedSentence:
    start, end = span
    tokens, at = [], start
    for word, xpos, universal in zip(words, tags, upos(words, tags), strict=True):
        at = text.index(word, at)
        tokens.append(Token(word, at, at := at + len(word), xpos, universal))
    return TaggedSentence(text[start:end], start, end, tokens)
