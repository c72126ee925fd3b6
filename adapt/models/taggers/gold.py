"""The part of a corpus that a tagger can learn from."""

from collections.abc import Sequence

from msgspec.structs import replace

from adapt.text.documents import Document, count_sentences
from harvester.errors import InputError


def tagged_only(documents: Sequence[Document]) -> list[Document]:
    """The documents without their untagged sentences."""
    tagged = [replace(d, sentences=tuple(s for s in d.sentences if s.tags)) for d in documents]
    if not count_sentences(tagged):
        raise InputError(
            "there is no tagged sentence to learn from; "
            "give CoNLL-U with an XPOS column, bracketed trees or word/TAG text"
        )
    return tagged
