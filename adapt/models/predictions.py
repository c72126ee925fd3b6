"""What any tool made of a text, read from CoNLL-U and laid over that text by its characters."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from adapt.corpora import read_corpus
from adapt.models.outside import Outside, cut_at
from adapt.text.alignment import Spelling
from adapt.text.documents import Document, Sentence, Task, fingerprint, sentences_of
from adapt.text.tagset import penn_spelling
from harvester.errors import InputError

MOST_MISSED = 50  # in a row, before any is found: each costs a search of the whole file


class Predictions(Outside):
    """Documents pair up by `# newdoc id`. Where none does, the file is read as one text.

    `annotate` leaves out what the file lacks, and `covered` says what that leaves.
    """

    def __init__(self, path: Path, task: Task) -> None:
        self.task, self.path = task, path  # type: ignore[misc]
        self.recut = 0
        self.documents = read_corpus(path)
        if task == "tagger" and not all(s.tags for s in sentences_of(self.documents)):
            raise InputError(f"{path} has sentences with no tags; give CoNLL-U with XPOS or UPOS")
        self.edition = fingerprint(self.documents)

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        return [predicted for _, predicted in self.covered(documents)]

    def covered(self, documents: Sequence[Document]) -> list[tuple[Document, Document]]:
        """As much of each document as the file holds, with the file's annotation of that."""
        wanted = {document.id for document in documents}
        named: dict[str, list[Document]] = {}
        for document in self.documents:
            named.setdefault(document.id, []).append(document)
        whole = None if wanted & named.keys() else self._reading(self.documents)
        self.recut, pairs = 0, list[tuple[Document, Document]]()
        for number, document in enumerate(documents):
            if whole and not pairs and number > MOST_MISSED:
                break
            if whole or document.id in named:
                pairs += self._laid_over(document, *(whole or self._reading(named[document.id])))
        if not pairs:
            raise InputError(
                f"{self.path} holds none of the text to be scored; run the tool on that text, and "
                "keep each document's name in `# newdoc id`"
            )
        return pairs

    def _reading(self, documents: Sequence[Document]) -> tuple[Spelling, list[str]]:
        if self.task == "splitter":
            return Spelling([d.text[s.start : s.end] for d in documents for s in d.sentences]), []
        sentences = list(sentences_of(documents))
        tags = [penn_spelling(tag) for sentence in sentences for tag in sentence.tags]
        return Spelling([word for sentence in sentences for word in sentence.words]), tags

    def _laid_over(
        self, document: Document, spelling: Spelling, tags: Sequence[str]
    ) -> Iterator[tuple[Document, Document]]:
        if self.task == "splitter":
            if (ends := spelling.ends_in(document.text)) is not None:
                sentences = tuple(Sentence(*span) for span in cut_at(document.text, ends))
                yield document, replace(document, sentences=sentences)
            return
        kept, tagged = list[Sentence](), list[Sentence]()
        for number, sentence in enumerate(document.sentences):
            if not kept and number > MOST_MISSED:
                break
            if match := spelling.find(sentence.words):
                self.recut += match.recut
                kept.append(sentence)
                tagged.append(replace(sentence, tags=tuple(tags[n] for n in match.tokens)))
        if kept:
            yield (
                replace(document, sentences=tuple(kept)),
                replace(document, sentences=tuple(tagged)),
            )
