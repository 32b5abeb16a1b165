"""Values that look mistyped, as opposed to those of a small real group."""

import numpy as np
from scipy.spatial.distance import cdist

from granular_ref._support.arrays import Array, chunks
from granular_ref._support.scaling import Scaling

LEAST_ROWS = 10
FEW = 3  # so many rows may be mistyped in any table
FEW_SHARE = 0.01
MOST = 50
BULK = (0.02, 0.98)
FAR = 4.0  # bulk ranges beyond the bulk
APART = 3.0  # times as far from the median as the next target
ALIKE = 0.3  # a neighbour this far out, as a share of a row's own distance, is its like


def fences(X: Array) -> Array:
    """Each column's range, cut short of values that lie very far from all the rest."""
    low, near_low, near_high, high = np.quantile(
        X, [0, *BULK, 1], axis=0, method="nearest"
    )
    reach = np.where(near_high > near_low, FAR * (near_high - near_low), np.inf)
    return np.array(
        [np.maximum(low, near_low - reach), np.minimum(high, near_high + reach)]
    )


def mistyped(X: Array, y: Array) -> Array:
    """The rows whose target lies far from all others, and is unlike its neighbour's.

    There are never more than a few: many such rows are a tail, or a group.
    """
    if len(y) < LEAST_ROWS:
        return np.empty(0, int)
    gaps = y - np.median(y)
    suspects = np.concatenate([_standing_apart(side * gaps) for side in (1, -1)])
    if not len(suspects) or np.ptp(np.delete(y, suspects)) == 0:
        return np.empty(0, int)
    alike = gaps[_neighbours(X, suspects)] / gaps[suspects] > ALIKE
    return np.sort(suspects[~alike])


def _standing_apart(gaps: Array) -> Array:
    """The few largest gaps, if a wide step parts them from the rest."""
    most = int(np.clip(FEW_SHARE * len(gaps), min(FEW, len(gaps) // LEAST_ROWS), MOST))
    top = np.argpartition(-gaps, most)[: most + 1]
    top = top[np.argsort(-gaps[top])]
    steps = np.flatnonzero(gaps[top[:-1]] > APART * gaps[top[1:]].clip(0))
    for last in steps[::-1]:
        low, high = np.quantile(np.delete(gaps, top[: last + 1]), BULK)
        if high > low and gaps[top[last]] > high + FAR * (high - low):
            return top[: last + 1]
    return np.empty(0, int)


def _neighbours(X: Array, rows: Array) -> Array:
    """The nearest other row to each of these. Standardising gives a rare flag weight."""
    scaling = Scaling.standardising(X)
    suspects = scaling.apply(X[rows])
    nearest, least = np.zeros(len(rows), int), np.full(len(rows), np.inf)
    first = 0
    for chunk in chunks(X):
        D = cdist(suspects, scaling.apply(chunk), "sqeuclidean")
        D[rows[:, None] == first + np.arange(len(chunk))] = np.inf
        nearest = np.where(D.min(axis=1) < least, first + D.argmin(axis=1), nearest)
        least = np.minimum(least, D.min(axis=1))
        first += len(chunk)
    return nearest
