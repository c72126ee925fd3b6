import numpy as np
import pytest
from scipy import sparse, stats

from adapt.comparison.habits import contrast, discovery_rates


def rates(rng, authors, words):
    """Rare and bursty, as words are."""
    chances = np.geomspace(0.01, 0.9, words)
    used = rng.random((authors, words)) < chances
    return sparse.csr_array(used * rng.lognormal(0, 1, (authors, words)))


@pytest.mark.parametrize("seed", range(5))
def test_a_contrast_is_least_squares_with_a_level_for_each_stratum(seed):
    rng = np.random.default_rng(seed)
    values, strata = rates(rng, 80, 6), rng.integers(0, 12, 80)
    first = rng.random(80) < (strata + 1) / 14
    design = np.column_stack([first, np.eye(12)[strata]])
    expected = np.linalg.lstsq(design, values.toarray())[0][0]
    assert contrast(values, first, strata).difference == pytest.approx(expected)


def test_with_equal_sets_and_one_stratum_it_is_nearly_students_test():
    rng = np.random.default_rng(0)
    values, first = rng.normal(size=(400, 20)), np.arange(400) < 200
    found = contrast(sparse.csr_array(values), first, np.zeros(400))
    assert found.p == pytest.approx(
        stats.ttest_ind(values[first], values[~first]).pvalue, abs=0.005
    )


@pytest.mark.parametrize("share", [0.5, 0.1])
@pytest.mark.parametrize("noisier", [1, 4])
def test_chance_makes_few_discoveries_however_unequal_the_sets(share, noisier):
    rng, fired = np.random.default_rng(1), 0
    values, strata = rates(rng, 300, 300).toarray(), rng.integers(0, 8, 300)
    for _ in range(50):
        first = rng.random(300) < share
        # Shorter posts: the same mean rate, from fewer uses.
        thinned = values * (rng.random(values.shape) < 1 / noisier) * noisier
        seen = sparse.csr_array(np.where(first[:, None], thinned, values))
        found = contrast(seen, first, strata, np.where(first, 100, 100 * noisier))
        fired += discovery_rates([found.p])[0].min() < 0.05
    assert fired <= 3


def test_sets_that_share_no_stratum_or_do_not_vary_show_nothing():
    first = np.arange(20) < 10
    assert contrast(sparse.csr_array(first[:, None] * 1.0), first, first).p == [1]
    same = sparse.csr_array(np.full((20, 1), 0.1))
    assert contrast(same, first, np.arange(20) % 3).p > 0.99


def test_a_small_family_is_not_drowned_by_a_large_one():
    words, habits = discovery_rates([np.linspace(0.001, 1, 5000), np.array([0.001, 0.5])])
    assert habits[0] < 0.05 < min(habits[1], words.min())
