"""Rows that are copies of one another, as opposed to rows that recur by nature."""

import numpy as np

from granular_ref._support.arrays import Array

MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which is odd
HALF = np.uint64(32)
SMALL_GRID = 100  # cells
FEW_LEVELS = 10


def _fingerprints(columns: Array, start: Array) -> Array:
    """A 64-bit number for each row, equal for equal rows."""
    mixed = start.copy()
    for column in columns:
        mixed ^= (column + 0.0).view(np.uint64)  # so that -0 is 0
        for _ in range(2):
            mixed ^= mixed >> HALF
            mixed *= MIXER
    return mixed


def copies(X: Array, y: Array) -> Array | None:
    """The first row that each row is a copy of, or None if there are no copies.

    Equal rows are not copies in coarse data, where they turn up by chance and their
    frequencies are information.
    """
    if (np.diff(np.sort(y)) != 0).all():
        return None
    inputs = _fingerprints(X.T, np.zeros(len(y), np.uint64))
    whole = _fingerprints(y[None], inputs)
    if (np.diff(np.sort(whole)) != 0).all():
        return None
    _, firsts, places, counts = np.unique(
        whole, return_index=True, return_inverse=True, return_counts=True
    )
    recur = _recurs(inputs[firsts]) & _recurs(y[firsts])
    if np.average(recur, weights=counts - 1) >= 0.5 or _is_small_grid(X[firsts]):
        return None
    return firsts[places]


def _recurs(values: Array) -> Array:
    """Which values also stand elsewhere."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places] > 1


def _is_small_grid(X: Array) -> bool:
    """Whether distinct rows fill much of a small grid, so that a new row must be one."""
    if len(X) > SMALL_GRID:
        return False
    levels = [len(np.unique(column)) for column in X.T]
    return max(levels) <= FEW_LEVELS and np.prod(levels, dtype=float) <= 2 * len(X)
