"""Precision and recall of identified authors."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from classifier.author.identification import Identification
from classifier.tokens.genders import UNKNOWN
from classifier.tokens.token import AgeRange


class Author(msgspec.Struct, frozen=True):
    age: int | None = None
    age_range: AgeRange | None = None
    gender: str = UNKNOWN


class AuthorScore(msgspec.Struct):
    """An author is right when age and gender both are. Naming one where none is stated is wrong."""

    stated: int
    named: int
    right: int
    precision: float | None
    recall: float | None


def as_author(found: Identification) -> Author | None:
    return Author(found.age, found.age_range, found.gender) if found.gender else None


def score(pairs: Iterable[tuple[Author | None, Author | None]]) -> dict[str, AuthorScore]:
    """Scores (labelled, found) pairs: under "all", and under each gender."""
    stated, named, right = Counter[str](), Counter[str](), Counter[str]()
    for labelled, found in pairs:
        if labelled:
            stated.update(["all", labelled.gender])
        if found:
            named.update(["all", found.gender])
            if found == labelled:
                right.update(["all", found.gender])
    return {
        group: AuthorScore(
            stated[group],
            named[group],
            right[group],
            precision=right[group] / named[group] if named[group] else None,
            recall=right[group] / stated[group] if stated[group] else None,
        )
        for group in ["all", *sorted((stated | named).keys() - {"all"})]
    }
