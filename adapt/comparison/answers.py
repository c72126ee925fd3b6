"""Spot checks: which words to ask about, and what the answers say of all the words.

An answer stands for as many words as one over its chance of being drawn (Horvitz and Thompson
1952). The weighted counts are `Score`s, so they get their intervals over authors as gold does.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from adapt.annotation.items import Item
from adapt.annotation.questions import (
    Asked,
    Counted,
    PopulationRow,
    Question,
    population_of,
    questions_of,
)
from adapt.comparison.controls import EVERYONE, in_pool
from adapt.scoring import Score
from adapt.text.documents import Document
from harvester.groups import Groups

DOUBT = "doubt"  # the chance that a word's tag is wrong, and its sum over a document
EVEN_SHARE = 0.15  # of questions by doubt, or misplaced confidence would go unseen

# By model, its tag for every word of the documents in order; "" where it does not apply.
Said = Mapping[str, Sequence[str]]
Drawn = tuple[list[Question], list[Counted]]  # as `questions.ask` takes them


def pick(weights: NDArray, count: int, seed: int) -> dict[int, float]:
    """Up to `count` different places, in proportion to their weights, each with its chance."""
    rng = np.random.default_rng(seed)
    places = rng.permutation(np.flatnonzero(weights))
    chances, weights = np.ones(len(places)), weights[places]
    certain = np.full(len(places), len(places) <= count)
    while not certain.all():
        chances[~certain] = (count - certain.sum()) * weights[~certain] / weights[~certain].sum()
        if chances.max() <= 1:
            break
        certain |= chances >= 1
        chances[certain] = 1
    # Systematic sampling in a random order gives exactly `count`, with exactly these chances.
    passed = np.floor(np.r_[0, chances.cumsum()] + rng.random())
    return {int(places[n]): float(chances[n]) for n in np.flatnonzero(np.diff(passed))}


def differing(said: Said) -> NDArray[np.bool_]:
    """For each word, whether the models that apply to it give more than one tag."""
    return np.array([len(set(tags) - {""}) > 1 for tags in zip(*said.values(), strict=True)], bool)


def by_doubt(doubt: NDArray) -> NDArray:
    """The weights that estimate accuracy best, were `doubt` true (Zrnic and Candès 2024)."""
    spread = np.sqrt(doubt * (1 - doubt))
    return EVEN_SHARE + (1 - EVEN_SHARE) * spread / (spread.mean() or 1)


def word_questions(
    documents: Sequence[Document],
    said: Said,
    chances: Mapping[int, float],
    *,
    also: Sequence[Sequence[str]] = (),
    doubt: NDArray | None = None,
) -> Drawn:
    """Questions on the words that `pick` chose. `also` gives further choices, such as runners-up.

    With `doubt` for every word, answers need only correct it, which takes far fewer of them.
    """
    questions, population, first, waiting = [], [], 0, sorted(chances, reverse=True)
    for document in documents:
        start = first
        for sentence in document.sentences:
            while waiting and waiting[-1] < first + len(sentence.words):
                n = waiting.pop()
                tags = {name: each[n] for name, each in said.items() if each[n]}
                others = [each[n] for each in also if each[n]]
                details = {} if doubt is None else {DOUBT: float(doubt[n])}
                asked = document, sentence, n - first, chances[n], tags, others
                questions.append(Question.about_word(*asked, **details))
            first += len(sentence.words)
        totals = {} if doubt is None else {DOUBT: float(doubt[start:first].sum())}
        population.append(Counted(document, first - start, totals))
    return questions, population


class Answers(NamedTuple):
    """A round of questions, about words or boundaries, as far as it is answered."""

    population: Sequence[PopulationRow]
    asked: Sequence[Asked]

    @classmethod
    def of(cls, db: Database, round_number: int) -> Self:
        return cls(population_of(db, round_number), questions_of(db, round_number))

    @classmethod
    def supposing(cls, drawn: Drawn, answers: Iterable[str]) -> Self:
        """As if these had been given, to see what a round could show before anyone is asked."""
        questions, counted = drawn
        documents = {each.document.id: each.document for each in counted}
        writers = {name: n for n, name in enumerate({d.writer: 0 for d in documents.values()})}
        population = [
            PopulationRow(None, writers[d.writer], d.gender, d.birth_year, d.age, c.size, c.totals)
            for c, d in zip(counted, documents.values(), strict=True)
        ]
        asked = [
            Asked(Item("", "tagger", d.id, 0, "").written_by(d), 0, writers[d.writer], q, given, "")
            for q, given in zip(questions, answers, strict=True)
            for d in [documents[q.document]]
        ]
        return cls(population, asked)

    def accuracy(self, model: str, groups: Groups, pool: Collection[str] = (EVERYONE,)) -> Score:
        """Of a round in which every word had a chance: expected errors, corrected by the answers.

        A question with no label says nothing, and is taken to be like those that have one.
        """
        usable = [each for each in self.asked if each.label]
        right = [
            each.question.details.get(DOUBT, 0) - (each.question.said[model] != each.label)
            for each in usable
        ]
        expected = [row.size - row.totals.get(DOUBT, 0) for row in self.population]
        return self._score(expected, usable, right, groups, pool)

    def wins(self, model: str, groups: Groups, pool: Collection[str] = (EVERYONE,)) -> Score:
        """Of a round on the words where models differ: the share of all words that are among
        those, and that this model has right. It is no accuracy, but differences between two are
        differences in accuracy. An answer that gives no label favours neither."""
        usable = [each for each in self.asked if each.answer]
        right = [each.question.said.get(model) == each.answer for each in usable]
        return self._score([0] * len(self.population), usable, right, groups, pool)

    def _score(
        self,
        expected: Sequence[float],
        usable: Sequence[Asked],
        right: Sequence[float],
        groups: Groups,
        pool: Collection[str],
    ) -> Score:
        """A row for each document of the population, then one for each answer."""
        # Questions come in a random order, so those answered so far stand for the rest.
        weights = [len(self.asked) / len(usable) / each.question.chance for each in usable]
        counts = np.zeros((len(expected) + len(usable), 3))
        counts[:, 0] = np.r_[expected, np.multiply(right, weights)]
        counts[: len(expected), 1:] = np.c_[[row.size for row in self.population]]
        writers = [str(row.writer) for rows in (self.population, usable) for row in rows]
        flags = in_pool([*self.population, *(each.item for each in usable)], groups, pool)
        return Score(writers, counts, [], float(np.median(weights or 1))).where(flags)
