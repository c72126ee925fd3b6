"""Trains a recipe once for each seed and scores it. This is the work that runs in parallel."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from adapt.documents import Document, draw_sentences
from adapt.models import load_model
from adapt.models.base import Model
from adapt.scoring import Score, score
from adapt.strategies import train_model


class Recipe(NamedTuple):
    """What a model learns from: so many gold sentences of these groups, and maybe their text."""

    groups: tuple[str, ...]
    sentences: int
    distilled: bool = False


class Method(NamedTuple):
    """What all of a task's recipes have in common."""

    strategy: str
    base: Model
    source: Sequence[Document]  # only for strategies that train on it again
    seeds: int
    teacher: Path | None  # loaded where it is used, being too large to send to a worker
    teacher_words: int
    cache: Path


class Trial(NamedTuple):
    scores: list[Score]  # on the held-out authors, one for each seed
    model: Model  # the first seed's: picking the best would flatter it
    trained_on: set[str]  # the ids of that model's documents


def run_trial(
    method: Method,
    recipe: Recipe,
    pool: Sequence[Document],
    text: Sequence[Document],
    held_out: Sequence[Document],
) -> Trial:
    base = method.base
    teacher = load_model(method.teacher) if recipe.distilled and method.teacher else None
    scores, first = [], None
    for seed in range(method.seeds):
        target = draw_sentences(pool, recipe.sentences, seed, whole=base.task == "splitter")
        model = train_model(
            "distill" if teacher else method.strategy,
            type(base),
            base=base,
            source=method.source,
            target=target,
            unlabelled=text,
            teacher=teacher,
            teacher_words=method.teacher_words,
            cache=method.cache,
            seed=seed,
        )
        scores.append(score(model, held_out))
        first = first or (model, {document.id for document in (*target, *text)})
    assert first
    return Trial(scores, *first)
