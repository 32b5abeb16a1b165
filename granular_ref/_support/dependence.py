"""Which inputs a target depends on, where correlation alone would not tell."""

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.scaling import Scaling

NOTHING_NEW = 1e-9  # of its variance is left to an input that others explain


def dependence(X: Array, y: Array, bins: int = 8) -> Array:
    """The share of y's variance that each column's bins explain, monotone or not."""
    target = Scaling.standardising(y[:, None]).apply(y)
    edges = np.quantile(X, np.linspace(0, 1, bins + 1)[1:-1], axis=0)
    shares = []
    for column, bounds in zip(X.T, edges.T):
        cell = bounds.searchsorted(column, "left") + bounds.searchsorted(
            column, "right"
        )
        shares.append(
            (np.bincount(cell, target) ** 2 / np.bincount(cell).clip(1)).sum()
        )
    return np.array(shares) / len(y)


def few_that_matter(t: Array, y: Array, weight: float = 1.0) -> list[int]:
    """The inputs that a forward search takes, each explaining more than the best of noise.

    `t` has a standardised input in each row. Each data row counts for this `weight`.
    """
    d, n = t.shape
    left = t - t.mean(axis=1, keepdims=True)
    errors = y - y.mean()
    chosen: list[int] = []
    while len(chosen) < n // 4:
        sizes = np.einsum("jn,jn->j", left, left)
        gains = (left @ errors) ** 2 / sizes.clip(NOTHING_NEW * n)
        best = int(gains.argmax())
        if weight * (n - len(chosen)) * gains[best] <= 2 * (np.log(d) + 1) * (
            errors @ errors
        ):
            break
        direction = left[best] / np.sqrt(sizes[best])
        errors = errors - direction * (direction @ errors)
        left = left - np.outer(left @ direction, direction)
        chosen.append(best)
    return chosen
