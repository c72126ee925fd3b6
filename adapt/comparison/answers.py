"""Spot checks: which words to ask about, and what the answers say of all the words.

An answer stands for as many words as one over its chance of being drawn (Horvitz and Thompson
1952). The weighted counts are `Score`s, so they get their intervals over authors as gold does.
"""

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from sqlite_utils import Database

from adapt.annotation.items import Item
from adapt.annotation.questions import (
    BOUNDARY,
    Asked,
    Counted,
    PopulationRow,
    Question,
    Round,
    population_of,
    questions_of,
)
from adapt.comparison.controls import EVERYONE, in_pool
from adapt.scoring import Score
from adapt.text.documents import Document
from harvester.groups import Groups

MOST_QUESTIONS = 300
POPULATION_WORDS = 150_000
CHOICES = 3
CUTS, FALSE_CUTS = "cuts", "false cuts"  # a splitter's in a document, and the doubt over those
DOUBT = "doubt"  # the chance that a tag or a cut is wrong, and its sum over a document
EVEN_SHARE = 0.15  # of questions by doubt, or misplaced confidence would go unseen

# By model, its tag for every word of the documents in order; "" where it does not apply.
Said = Mapping[str, Sequence[str] | NDArray]
Drawn = tuple[list[Question], list[Counted]]  # as `questions.ask` takes them


class Inquiry(msgspec.Struct, frozen=True):
    """What a run asks of its user, or why it asks nothing."""

    note: str
    round: int | None = None
    asked: int = 0
    waiting: int = 0


def waiting(opened: Round) -> Inquiry:
    then = {"retrain": "decides on", "teaching": "learns from", "audit": "scores"}[opened.purpose]
    what = "single words" if opened.task == "tagger" else "possible boundaries"
    return Inquiry(
        f"{opened.waiting:,} of {opened.questions:,} questions on {what} wait for you in "
        "`harvest serve`, or in `harvest annotate export DIR`. When all are answered, the next "
        f"run {then} them; --force makes do with those that are.",
        opened.id,
        opened.questions,
        opened.waiting,
    )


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


def likeliest(names: Sequence[str], chances: NDArray) -> list[NDArray]:
    """Each word's best tag, then each one's second, and so on. A lone choice would anchor."""
    return list(np.array(names, object)[np.argsort(-chances)[:, :CHOICES].T])


def word_questions(
    documents: Sequence[Document],
    said: Said,
    chances: Mapping[int, float],
    *,
    also: Sequence[NDArray] = (),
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
                asked = Question.about_word(document, sentence, n - first, chances[n], tags, others)
                details = {} if doubt is None else {DOUBT: float(doubt[n])}
                questions.append(replace(asked, details=details))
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

    @property
    def labelled(self) -> list[Asked]:
        """A question with no label says nothing, and is taken to be like those that have one."""
        return [each for each in self.asked if each.label]

    def weights(self, usable: Sequence[Asked]) -> NDArray:
        """Questions come in a random order, so those answered so far stand for the rest."""
        return np.array([len(self.asked) / len(usable) / each.question.chance for each in usable])

    def accuracy(self, model: str, groups: Groups, pool: Collection[str] = (EVERYONE,)) -> Score:
        """Of a round in which every word had a chance: expected errors, corrected by answers."""
        expected = [(r.size - r.totals.get(DOUBT, 0), r.size, r.size) for r in self.population]
        found = [
            (q.details.get(DOUBT, 0) - (q.said[model] != each.label), 0, 0)
            for each in self.labelled
            for q in [each.question]
        ]
        return self._score(expected, self.labelled, found, groups, pool)

    def boundary_f1(self, model: str, groups: Groups, pool: Collection[str] = (EVERYONE,)) -> Score:
        """Of a round in which every gap had a chance: the model's cuts, less its expected errors,
        corrected by answers."""
        expected = [
            (cuts - false, cuts - false + row.totals[DOUBT] - false, cuts)
            for row in self.population
            for cuts, false in [(row.totals[CUTS], row.totals[FALSE_CUTS])]
        ]
        found = []
        for each in self.labelled:
            surprise = (each.question.said[model] != each.label) - each.question.details[DOUBT]
            is_cut = each.question.said[model] == BOUNDARY
            found.append((-surprise, -surprise, 0) if is_cut else (0, surprise, 0))
        score = self._score(expected, self.labelled, found, groups, pool)
        # An error costs F1 half an item.
        halves = [weight / 2 for weight in score.weights]
        return dataclasses.replace(score, unit=score.unit / 2, weights=halves)

    def wins(self, model: str, groups: Groups, pool: Collection[str] = (EVERYONE,)) -> Score:
        """Of a round on the words where models differ: the share of all words that are among
        those, and that this model has right. It is no accuracy, but differences between two are
        differences in accuracy. An answer that gives no label favours neither."""
        usable = [each for each in self.asked if each.answer]
        found = [(each.question.said.get(model) == each.answer, 0, 0) for each in usable]
        expected = [(0, row.size, row.size) for row in self.population]
        return self._score(expected, usable, found, groups, pool)

    def _score(
        self,
        expected: Sequence[Sequence[float]],
        usable: Sequence[Asked],
        found: Sequence[Sequence[float]],
        groups: Groups,
        pool: Collection[str],
    ) -> Score:
        """A row of counts for each document of the population, then one for each answer."""
        weights = self.weights(usable)
        counts = np.array([*expected, *found], float).reshape(-1, 3)
        counts[len(expected) :] *= weights[:, None]
        writers = [str(row.writer) for rows in (self.population, usable) for row in rows]
        flags = in_pool([*self.population, *(each.item for each in usable)], groups, pool)
        unit = float(np.median(weights)) if usable else 1
        return Score(writers, counts, [], unit, [0] * len(expected) + [*weights]).where(flags)
