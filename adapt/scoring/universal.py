"""The universal tags of Morini (2019, Appendix A), for scoring across tag sets.

They are coarser than UD's own: auxiliaries are verbs, and subordinators adpositions.
"""

from collections.abc import Callable, Sequence
from functools import cache

from msgspec.structs import replace

from adapt.text.documents import Document, sentences_of, with_sentences
from adapt.text.tagset import penn_spelling
from adapt.text.upos import upos

_PENN_TAGS_OF = {
    "ADJ": "JJ JJR JJS",
    "ADP": "IN RP TO|IN SCONJ",
    "ADV": "RB RBR RBS WRB",
    "CCONJ": "CC",
    "DET": "DT PDT PRP$ WDT WP$",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "EX PRP WP",
    "PROPN": "NNP NNPS",
    "PUNCT": "`` '' , . : -LRB- -RRB- ( ) HYPH",
    "SYM": "$ # NFP SYM",
    "VERB": "BES HVS MD VB VBD VBG VBN VBP VBZ AUX",
    "X": "ADD AFX FW GW LS XX",
}
_UNIVERSAL = {tag: name for name, tags in _PENN_TAGS_OF.items() for tag in (name, *tags.split())}
_UD_TAGS = {*_PENN_TAGS_OF, "AUX", "SCONJ"}


@cache
def universal(tag: str) -> str:
    """Switchboard has undecided tags (`JJ|RB`), and joined ones for mistyped words (`^DT^NN`)."""
    if tag in _UNIVERSAL:
        return _UNIVERSAL[tag]
    parts = [_UNIVERSAL.get(part, "X") for part in tag.partition("|")[0].lstrip("^").split("^")]
    return next((part for part in parts if part in ("VERB", "NOUN")), parts[0])


def on_one_tagset(
    *corpora: Sequence[Document], coarse: bool = False
) -> tuple[str, list[list[Document]]]:
    """Gold and predictions in the finest tags that all of them can give, and the name of those."""
    if coarse:
        return "universal", [*map(with_universal_tags, corpora)]
    if any(map(has_universal_tags, corpora)):
        return "upos", [*map(with_upos, corpora)]
    return "full", [_retagged(documents, cache(penn_spelling)) for documents in corpora]


def with_universal_tags(documents: Sequence[Document]) -> list[Document]:
    return _retagged(documents, universal)


def _retagged(documents: Sequence[Document], new: Callable[[str], str]) -> list[Document]:
    mapped = (replace(s, tags=tuple(map(new, s.tags))) for s in sentences_of(documents))
    return with_sentences(documents, mapped)


def with_upos(documents: Sequence[Document]) -> list[Document]:
    """UD's own tags. Those of a tagger that learned from such gold stay as they are."""
    if has_universal_tags(documents):
        return list(documents)
    mapped = (replace(s, tags=tuple(upos(s.words, s.tags))) for s in sentences_of(documents))
    return with_sentences(documents, mapped)


def has_universal_tags(documents: Sequence[Document]) -> bool:
    return all(_UD_TAGS.issuperset(sentence.tags) for sentence in sentences_of(documents))
