"""Inputs that give the target away, as its parts or under another name."""

import numpy as np

from granular_ref._support.arrays import Array, spread_rows
from granular_ref._support.scaling import Scaling

ROWS = 4000
ROWS_PER_INPUT = 3
MOST_INPUTS = 200
MOST_PARTS = 8
TRUSTED = 0.98  # of the rows, so that a few slips do not hide a formula
EXACT = 0.005  # the error that a formula leaves, in standard deviations of the target
PART = 5.0  # an input is a part if it moves the target by so many such errors
LEAKING_CORRELATION = 0.97  # the correlation of an input that nearly repeats the target


def formula(X: Array, y: Array) -> tuple[str, list[int]]:
    """The word "sum" or "product", and the inputs that y is one of; or nothing."""
    rows = spread_rows(len(y), ROWS)
    X, y = X[rows], y[rows]
    if parts := _parts(X, y):
        return "sum", parts
    positive = np.flatnonzero((X > 0).all(axis=0))
    if (
        len(positive)
        and y.min() > 0
        and (parts := _parts(np.log(X[:, positive]), np.log(y)))
    ):
        return "product", positive[parts].tolist()
    return "", []


def _parts(X: Array, y: Array) -> list[int]:
    n, d = X.shape
    if d > MOST_INPUTS or n < ROWS_PER_INPUT * (d + 1) or np.ptp(y) == 0:
        return []
    inputs = np.column_stack([Scaling.standardising(X).apply(X), np.ones(n)])
    target = Scaling.standardising(y[:, None]).apply(y)
    kept = np.ones(n, bool)
    for _ in range(3):
        slopes = np.linalg.lstsq(inputs[kept], target[kept], rcond=EXACT**2)[0]
        errors = np.abs(target - inputs @ slopes)
        kept = errors <= np.quantile(errors, TRUSTED)
    left = np.sqrt(np.mean(errors[kept] ** 2))
    parts = np.flatnonzero(np.abs(slopes[:-1]) > PART * max(left, EXACT**2)).tolist()
    return (
        parts if left <= EXACT * target[kept].std() and len(parts) <= MOST_PARTS else []
    )
