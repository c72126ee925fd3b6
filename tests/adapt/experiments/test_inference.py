from collections import Counter

import numpy as np
import pytest
from scipy import stats

from adapt.experiments.inference import gain, question
from adapt.experiments.study import Runs
from adapt.scoring import Score, statistics


def runs(accuracies, words=2000, rng=None):
    """`accuracies` has a row for each repeat and a column for each author."""
    right = rng.binomial(words, accuracies) if rng else np.rint(words * accuracies).astype(int)
    names = [f"a{n}" for n in range(right.shape[1])]
    counts = np.stack([right, *[np.full_like(right, words)] * 2], axis=-1)
    return Runs([Score(names, repeat, []) for repeat in counts], Counter())


def test_the_luck_of_draws_is_seldom_taken_for_a_difference():
    rng, false, fooled = np.random.default_rng(0), 0, 0
    for _ in range(200):
        authors = rng.normal(0.9, 0.01, 20)
        a, b = (runs(authors + rng.normal(0, 0.005, (5, 1)), rng=rng) for _ in "ab")
        false += gain(a, b).estimate.p < 0.05
        fooled += statistics.paired_gain(a.scores, b.scores).p < 0.05
    assert false <= 16 and fooled > 60


def test_where_authors_agree_it_is_the_paired_t_test_over_repeats():
    new, old = np.array([[0.91, 0.93, 0.92, 0.95], [0.9, 0.9, 0.91, 0.92]])
    found = gain(*(runs(np.tile(each[:, None], 10)) for each in (new, old)))
    assert found.estimate.p == pytest.approx(stats.ttest_rel(new, old).pvalue)
    assert found.reduction == pytest.approx(1 - (1 - new.mean()) / (1 - old.mean()))


def test_a_finding_must_survive_the_other_comparisons_of_its_question():
    old = runs(np.full((1, 10), 0.9))
    slight = gain(runs(0.9 + np.array([[3, 2, 2, 1, 1, 1, 1, 0, 0, -1]]) / 100), old)
    assert question("", "", [({}, slight)]).answer == "Yes in 1 of 1 comparison."
    among_many = question("", "", [({}, slight), *[({}, gain(old, old))] * 9])
    assert among_many.answer.startswith("No clear difference in 1 of 10; the very same score in 9")
