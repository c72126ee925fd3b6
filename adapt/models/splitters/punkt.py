"""NLTK's Punkt (Kiss and Strunk 2006). It learns from text alone and ignores gold boundaries."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer, PunktTrainer

from adapt.models.base import Splitter
from adapt.models.splitters.page import BREAK, pages
from adapt.text.documents import Document, Span
from classifier.model_folder import Arrays

_PARAGRAPH = re.compile(r"[^\n]++(?:\n[^\n]++)*+")


class PunktSplitter(Splitter):
    kind = "punkt"

    def __init__(self, parameters: PunktParameters) -> None:
        self.parameters = parameters

    @classmethod
    def train(cls, documents: Sequence[Document], *, seed: int = 0) -> Self:
        return cls(PunktTrainer(BREAK.join(document.text for document in documents)).get_params())

    def split(self, texts: Sequence[str], domains: Sequence[str] = ()) -> list[list[Span]]:
        tokenizer = PunktSentenceTokenizer(self.parameters)
        sentences = []
        for page in pages(texts):
            cuts = [
                paragraph.start() + end
                for paragraph in _PARAGRAPH.finditer(page.text)
                for _, end in tokenizer.span_tokenize(paragraph[0])
            ]
            sentences += page.sentences(np.array(cuts, np.int64))
        return sentences

    def state(self) -> tuple[dict[str, Any], Arrays]:
        learned = self.parameters
        settings = {
            "abbreviations": sorted(learned.abbrev_types),
            "collocations": sorted(learned.collocations),
            "starters": sorted(learned.sent_starters),
            # Looking a word up adds it with no flags.
            "orthography": {word: flags for word, flags in learned.ortho_context.items() if flags},
        }
        return settings, {}

    @classmethod
    def from_state(cls, settings: dict[str, Any], arrays: Arrays) -> Self:
        learned = PunktParameters()
        learned.abbrev_types = set(settings["abbreviations"])
        learned.collocations = set(map(tuple, settings["collocations"]))
        learned.sent_starters = set(settings["starters"])
        learned.ortho_context.update(settings["orthography"])
        return cls(learned)
