"""Trains a recipe once for each seed and scores it. This is the work that runs in parallel."""

from collections.abc import Sequence
from typing import NamedTuple

from adapt.models.base import Model
from adapt.retrain.method import Method
from adapt.scoring import Score, score
from adapt.strategies import train_model
from adapt.text.documents import Document, draw_sentences


class Recipe(NamedTuple):
    """What a model learns from: so many gold sentences of these groups, and maybe their text."""

    groups: tuple[str, ...]
    sentences: int
    with_text: bool = False


class Trial(NamedTuple):
    scores: list[Score]  # on the held-out authors, one for each seed
    model: Model  # the first seed's: picking the best would flatter it
    trained_on: set[str]  # the ids of that model's documents


class Assignment(NamedTuple):
    """All that a worker needs for one recipe."""

    method: Method
    sentences: int
    pool: Sequence[Document]
    held_out: Sequence[Document]
    text: Sequence[Document] = ()


def run_trial(assignment: Assignment) -> Trial:
    method, sentences, pool, held_out, text = assignment
    base = method.base
    scores, first = [], None
    for seed in range(method.seeds):
        target = draw_sentences(pool, sentences, seed, whole=base.task == "splitter")
        model = train_model(
            (text and method.text_strategy) or method.strategy,
            type(base),
            base=base,
            source=method.source,
            target=target,
            unlabelled=text,
            teacher=method.teacher,
            teacher_words=method.text_words,
            cache=method.cache,
            seed=seed,
        )
        scores.append(score(model, held_out))
        first = first or (model, {*method.inherited, *(d.id for d in (*target, *text))})
    assert first
    return Trial(scores, *first)
