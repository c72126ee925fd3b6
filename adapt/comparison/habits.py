"""Many differences at once between two sets of authors, such as one for each word.

Each author is one observation, and is compared only with authors of the same stratum. Tokens are
no observations: one author who says "literally" twenty times is one habit, not twenty.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

Vector = NDArray[np.float64]


class Contrasts(NamedTuple):
    """For each measure, the first set's mean less the second's, within strata."""

    difference: Vector
    margin: Vector  # half of the 95% interval
    p: Vector
    authors: tuple[int, int]  # of each set, in the strata that hold both


def contrast(
    values: sparse.csr_array, first: NDArray[np.bool_], strata: NDArray, lengths: NDArray | int = 1
) -> Contrasts:
    """Least squares with a level for each stratum. `values` has a row of rates for each author.

    The variance is the largest of three, since each is too small somewhere: that from shuffling
    authors within strata, when the smaller set varies more; the sandwich, when nobody in that set
    uses a rare word; and both, when one set's rates come from texts of far smaller `lengths`.
    """
    _, stratum = np.unique(strata, return_inverse=True)
    authors = np.arange(len(stratum))
    sizes = np.bincount(stratum)
    share = (np.bincount(stratum, first) / sizes)[stratum]
    lever = first - share
    information, shared = lever @ lever, lever != 0
    counted = (int((first & shared).sum()), int((~first & shared).sum()))
    if not information:
        nothing = np.zeros(values.shape[1])
        return Contrasts(nothing, nothing + np.inf, nothing + 1, counted)

    def sums(weights: Vector) -> sparse.csr_array:
        return sparse.csr_array((weights, (stratum, authors))) @ values

    means, squares = sums(1 / sizes[stratum]), values.power(2)

    def variance(weights: Vector) -> Vector:
        """The weighted squares around each stratum's mean, expanded to keep the matrix sparse."""
        weights = weights * (sizes / np.maximum(sizes - 1, 1))[stratum]
        around = np.bincount(stratum, weights) @ means.power(2) - 2 * (sums(weights) * means).sum(0)
        return (weights @ squares + around) / information**2

    # A measure that is the same for everyone leaves rounding errors above and below the line.
    rounding = 1e-12 * squares.max(axis=0).toarray().ravel() / information + 1e-300
    inverse = 1 / np.broadcast_to(lengths, first.shape)
    noise = np.where(first, inverse[first].mean(), inverse[~first].mean())
    shuffled = share * (1 - share)
    by_length = shuffled * np.average(noise, weights=lever**2) / noise
    error = np.sqrt(np.max([*map(variance, (shuffled, lever**2, by_length)), rounding], axis=0))
    difference = lever @ values / information
    t = stats.t(max(sum(counted) - len(np.unique(stratum[shared])) - 1, 1))
    return Contrasts(difference, t.ppf(0.975) * error, 2 * t.sf(abs(difference) / error), counted)


def discovery_rates(families: Sequence[Vector]) -> list[Vector]:
    """Benjamini and Hochberg's q over all families at once, each family having an equal share.

    Unweighted, ten thousand words would drown a dozen habits of punctuation.
    """
    sizes = [len(p) for p in families]
    even = sum(sizes) / max(sum(map(bool, sizes)), 1)
    weighted = np.concatenate([np.minimum(p * len(p) / even, 1) for p in families])
    q = stats.false_discovery_control(weighted) if len(weighted) else weighted
    parts = np.split(q, np.cumsum(sizes)[:-1])
    # A heavy weight must not make a discovery of what would not pass even when tested alone.
    return [np.maximum(part, p) for part, p in zip(parts, families, strict=True)]
