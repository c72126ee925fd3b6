import numpy as np

from adapt.comparison.gate import Contest, judge
from adapt.retrain.promotion import _verdict
from adapt.scoring import Score


def scores(rng, accuracies, authors=40, words=2000):
    """A score for each true accuracy, on authors who differ in difficulty."""
    difficulty, names = rng.normal(0, 0.01, authors), [str(n) for n in range(authors)]
    right = [rng.binomial(words, accuracy + difficulty) for accuracy in accuracies]
    return [Score(names, np.column_stack([r, *[[words] * authors] * 2]), []) for r in right]


def wins(rng, gain, seed_spread, **sizes):
    serving, *candidate = scores(
        rng, 0.92 + np.r_[0, [gain] * 3] + rng.normal(0, seed_spread, 4), **sizes
    )
    return judge([Contest(candidate, serving)])[0].wins


def test_a_real_gain_passes():
    rng = np.random.default_rng(0)
    assert sum(wins(rng, 0.02, 0.001) for _ in range(20)) == 20


def test_a_lucky_seed_seldom_passes_however_large_the_development_set():
    rng = np.random.default_rng(0)
    assert sum(wins(rng, 0, 0.003, words=50_000) for _ in range(300)) <= 0.05 * 300


def test_a_clear_gain_that_seeds_could_give_is_not_called_no_better():
    serving, *candidate = scores(np.random.default_rng(0), [0.92, 0.925, 0.93, 0.94])
    assert _verdict(judge([Contest(candidate, serving)])[0]) == "within the luck of seeds"


def test_four_authors_are_too_few_for_any_gain():
    assert not wins(np.random.default_rng(0), 0.04, 0, authors=4)


def test_more_comparisons_raise_the_bar():
    serving, *candidate = scores(np.random.default_rng(0), [0.92, 0.923, 0.923, 0.923])
    [alone], [among_many] = (judge([Contest(candidate, serving)], family) for family in (1, 10))
    assert among_many.p == 10 * alone.p
