"""Divides a corpus into training and test documents that have no author in common."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from adapt.comparison.gate import MIN_AUTHORS
from adapt.corpora import switchboard
from adapt.text.documents import Document, count_sentences, in_runs
from harvester.groups import Groups

PASSAGES = 100


class Division(NamedTuple):
    train: list[Document]
    test: list[Document]
    how: str


def divide(documents: Sequence[Document], share: float, groups: Groups, seed: int) -> Division:
    """The usual split if it is sound; else this share of each group's authors is the test part."""
    documents, unit = _units(documents, max(share, 0.25))
    train, test = ([d for d in documents if d.part == part] for part in ("train", "test"))
    tested = {document.writer for document in test}
    # Switchboard's split is only ours, and tests too few speakers to compare their groups.
    usual = train and not switchboard.SIDE_ID.fullmatch(train[0].id)
    if usual and len(tested) >= MIN_AUTHORS and tested.isdisjoint(d.writer for d in train):
        return Division(train, test, "its usual split")
    if share in (0, 1):
        return Division([], documents, "whole") if share else Division(documents, [], "whole")

    strata = {d.writer: groups.of(d.gender, d.birth_year) for d in documents}
    writers = sorted(strata)
    random.Random(seed).shuffle(writers)
    writers.sort(key=strata.__getitem__)
    tested = set(writers[:: round(1 / share)])
    return Division(
        [document for document in documents if document.writer not in tested],
        [document for document in documents if document.writer in tested],
        f"{len(tested):,} of {len(writers):,} {unit} held out",
    )


def _units(documents: Sequence[Document], share: float) -> tuple[list[Document], str]:
    """Few documents of unknown authorship are cut up, or there would be nothing to resample."""
    writers = {document.writer for document in documents}
    if len(writers) > 1 and any(document.author for document in documents):
        return list(documents), "authors"
    described = len({(d.gender, d.birth_year) for d in documents}) > 1
    if described or len(writers) * share >= MIN_AUTHORS:
        return list(documents), "documents"
    total = count_sentences(documents)
    # A passage of one sentence would hold no boundary.
    size = max(math.ceil(total / PASSAGES), min(total // 2, 3), 1)
    cut = (passage for document in documents for passage in in_runs(document, size))
    return [replace(p, id=f"{p.id}#{n}", author=None) for n, p in enumerate(cut)], "passages"
