"""What a corpus holds, to check before training on it."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import msgspec

from adapt.text.documents import Document, sentences_of
from harvester.groups import Groups, median_year


class Summary(msgspec.Struct, frozen=True):
    documents: int
    sentences: int
    words: int
    tagged_sentences: int
    trees: int
    authors: int
    sentences_by_part: dict[str, int]
    sentences_by_group: dict[str, int]
    tags: dict[str, int]  # commonest first

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        sentences, groups = list(sentences_of(documents)), corpus_groups(documents)
        parts: Counter[str] = Counter()
        by_group: Counter[str] = Counter()
        for document in documents:
            size = len(document.sentences)
            parts.update({document.part: size} if document.part else {})
            own = groups.of(document.gender, document.birth_year, document.age)
            by_group.update(dict.fromkeys(own, size))
        return cls(
            documents=len(documents),
            sentences=len(sentences),
            words=sum(len(sentence.words) for sentence in sentences),
            tagged_sentences=sum(bool(sentence.tags) for sentence in sentences),
            trees=sum(bool(sentence.tree) for sentence in sentences),
            authors=len({document.author for document in documents} - {None}),
            sentences_by_part=dict(parts),
            sentences_by_group={name: by_group[name] for name in groups.names() if by_group[name]},
            tags=dict(Counter(tag for s in sentences for tag in s.tags).most_common()),
        )


def corpus_groups(
    documents: Sequence[Document], bands: str | None = None, ages: str | None = None
) -> Groups:
    """The given bands, or else old and young at the median birth year of the corpus's authors."""
    years = {document.writer: document.birth_year for document in documents}
    return Groups.chosen(bands, ages) or Groups.split_at(median_year(years.values()))
