"""The compiled loops of the linear learner.

A table of weights is one flat array. A feature's hash picks a place in it, and the cells from
there on are that feature's weights for label 0, 1, 2 and so on. Rows overlap, but nearly all
weights are zero, so they seldom clash; there are no keys to store or look up, and a new label
is only one more cell.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

MAX_LABELS = 1024  # a table is a power of two of places, and this many cells more
LANES = 64  # labels are summed this many at a time, which compiles to a few vector instructions

_MIX = np.uint64(0x9E3779B97F4A7C15)
_PREVIOUS, _BEFORE_PREVIOUS = np.uint64(0x85EBCA6B), np.uint64(0xC2B2AE35)
_HIGH = np.uint64(32)


@njit(nogil=True, inline="always")
def _place(feature: int, history: int, previous: int, before_previous: int) -> np.uint64:
    """Where a feature's row starts. Saved models depend on this never changing."""
    key = np.uint64(feature)
    key += np.uint64((history & 1) * (previous + 2)) * _PREVIOUS
    key += np.uint64((history >> 1) * (before_previous + 2)) * _BEFORE_PREVIOUS
    return (key * _MIX) >> _HIGH


@njit(nogil=True, cache=True)
def _add_rows(
    scores: NDArray, table: NDArray, scale: float, places: NDArray, count: int, sums: NDArray
) -> None:
    if len(table) == 0:
        return
    mask = np.uint64(len(table) - MAX_LABELS - 1)
    for first in range(0, len(scores), LANES):
        for lane in range(LANES):
            sums[lane] = 0
        for feature in range(count):
            row = (places[feature] & mask) + np.uint64(first)
            for lane in range(LANES):
                sums[lane] += table[row + np.uint64(lane)]
        for lane in range(LANES):
            scores[np.uint64(first + lane)] += np.float32(scale) * np.float32(sums[lane])


@njit(nogil=True, inline="always")
def _best_except(scores: NDArray, labels: int, excluded: int) -> int:
    best, highest = 0, np.float32(-np.inf)
    for label in range(labels):
        if scores[label] > highest and label != excluded:
            best, highest = label, scores[label]
    return best


@njit(nogil=True, cache=True)
def decode(
    features: NDArray,
    history: NDArray,
    bounds: NDArray,
    tables: tuple[NDArray, NDArray],
    scales: tuple[float, float],
    labels: int,
    guesses: NDArray,
    margins: NDArray,
) -> None:
    """Labels each sequence greedily from left to right, filling `guesses` and `margins`."""
    places = np.empty(features.shape[1], np.uint64)
    scores = np.empty((labels + LANES - 1) // LANES * LANES, np.float32)
    sums = np.empty(LANES, np.int32)
    base, delta = tables
    for sequence in range(len(bounds) - 1):
        previous = before_previous = -1
        for example in range(bounds[sequence], bounds[sequence + 1]):
            count = 0
            for column in range(len(places)):
                feature = features[example, column]
                places[count] = _place(feature, history[column], previous, before_previous)
                count += feature != 0
            scores[:] = 0
            _add_rows(scores, base, scales[0], places, count, sums)
            _add_rows(scores, delta, scales[1], places, count, sums)
            best = _best_except(scores, labels, -1)
            guesses[example] = best
            margins[example] = scores[best] - scores[_best_except(scores, labels, best)]
            previous, before_previous = best, previous


@njit(nogil=True, cache=True)
def learn(
    features: NDArray,
    history: NDArray,
    bounds: NDArray,
    tables: tuple[NDArray, NDArray],
    scales: tuple[float, float],
    labels: int,
    gold: NDArray,
    order: NDArray,
    step: float,
    margin: float,
    dropout: float,
    noise: np.uint64,
    weights: NDArray,
    averages: NDArray,
) -> None:
    """Runs the perceptron over the sequences in `order`, on top of the frozen `tables`.

    `weights` counts updates, each worth `step`. `averages` receives their mean over time: an
    update counts for the share of the run that is still to come.
    """
    places = np.empty(features.shape[1], np.uint64)
    scores = np.empty((labels + LANES - 1) // LANES * LANES, np.float32)
    sums = np.empty(LANES, np.int32)
    base, delta = tables
    mask = np.uint64(len(weights) - MAX_LABELS - 1)
    dropped_below = np.uint64(dropout * 2.0**32)
    for turn in range(len(order)):
        to_come = 1 - turn / len(order)
        previous = before_previous = -1
        for example in range(bounds[order[turn]], bounds[order[turn] + 1]):
            count = 0
            for column in range(len(places)):
                feature = features[example, column]
                places[count] = _place(feature, history[column], previous, before_previous)
                noise = noise * _MIX + _PREVIOUS
                count += (feature != 0) & (noise >> _HIGH >= dropped_below)
            scores[:] = 0
            _add_rows(scores, base, scales[0], places, count, sums)
            _add_rows(scores, delta, scales[1], places, count, sums)
            _add_rows(scores, weights, step, places, count, sums)
            right = np.int64(gold[example])
            rival = _best_except(scores, labels, right)
            lead = scores[right] - scores[rival]
            if lead <= margin:
                for feature in range(count):
                    row = np.int64(places[feature] & mask)
                    weights[row + right] += 1
                    weights[row + rival] -= 1
                    averages[row + right] += to_come
                    averages[row + rival] -= to_come
            previous, before_previous = (right if lead > 0 else rival), previous
