"""Trains an author classifier on a user's titles, and audits it beside the shipped one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from classifier.author import identify
from classifier.author.scoring import Author, AuthorScore, as_author, score
from classifier.author.training import TooFewLabels, cross_validate, fit
from classifier.model_folder import check_destination
from harvester.authors.labels import read_labelled_titles
from harvester.common.files import display_name
from harvester.errors import InputError


class Mistake(msgspec.Struct):
    """A title that cross-validation got wrong. It is named by its line, and never quoted."""

    file: str
    line: int
    labelled: Author | None
    found: Author | None
    probability: float


class Audit(msgspec.Struct):
    model: Path
    titles: int
    cross_validated: dict[str, AuthorScore]  # under "all", and under each gender
    shipped: dict[str, AuthorScore]  # the shipped model on the same titles
    mistakes: list[Mistake]
    weights: dict[str, float]


def train_author(files: Sequence[Path], out: Path) -> Audit:
    """Saves a model fitted to all the titles, and reports on models that saw four fifths each."""
    check_destination(out)
    rows = [(path, *row) for path in files for row in read_labelled_titles(path)]
    titles = [title for _, _, title in rows]
    try:
        held_out = cross_validate(titles)
    except TooFewLabels as error:
        raise InputError(str(error)) from None
    labels = [title.author for title in titles]
    shipped = identify([(title.title, "") for title in titles])
    model = fit(titles)
    sources = {"files": [path.name for path in files]}
    replace(model, provenance={**sources, **model.provenance}).save(out)
    return Audit(
        model=out,
        titles=len(titles),
        cross_validated=score(zip(labels, map(as_author, held_out), strict=True)),
        shipped=score(zip(labels, map(as_author, shipped), strict=True)),
        mistakes=[
            Mistake(display_name(path), line, title.author, author, round(found.probability, 4))
            for (path, line, title), found in zip(rows, held_out, strict=True)
            if (author := as_author(found)) != title.author
        ],
        weights=dict(model.weights),
    )
