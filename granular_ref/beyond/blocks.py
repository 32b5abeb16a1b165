"""Rows whose errors go together: those of one group, or of one stretch of time."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from granular_ref._support.arrays import Array
from granular_ref._support.scaling import Scaling
from granular_ref.held_out.folds import FOLDS
from granular_ref.inputs.training import Training

STRETCHES = 6  # of time
RIDGE = 1e-2  # for each row, on standardised inputs
MOST_SHARED = 0.99


def block_labels(data: Training) -> Array | None:
    """Each row's block, numbered from 0, or None if the rows are independent."""
    if data.groups is not None:
        labels = data.groups
    elif data.times is not None:
        ends = np.quantile(data.times, np.arange(1, STRETCHES) / STRETCHES)
        labels = ends.searchsorted(data.times)
    else:
        return None
    return np.unique(labels, return_inverse=True)[1]


def shared_part(values: Array, labels: Array) -> float:
    """ρ, the share of the values' variance that the rows of a block have in common."""
    sizes = np.bincount(labels)
    centred = values - values.mean()
    sums = np.bincount(labels, centred)
    pairs = (sizes * (sizes - 1)).sum()
    if not (pairs and centred.any()):
        return 0.0
    covariance = (sums @ sums - centred @ centred) / pairs
    return float(np.clip(covariance / centred.var(), 0, MOST_SHARED))


def effective_size(values: Array, labels: Array | None) -> float:
    """The effective sample size of these values, by Kish's design effect."""
    if labels is None:
        return len(values)
    sizes = np.bincount(labels)
    company = sizes @ sizes / len(values)
    return len(values) / (1 + (company - 1) * shared_part(values, labels))


@dataclass(frozen=True, eq=False)
class Blocks:
    """Takes from each row the part of its block's mean that makes errors independent.

    Least squares on rows so treated is that of a random effect for each block. A block
    then tells no more of what sets blocks apart than a few rows would.
    """

    labels: Array
    taken: Array  # the share of its mean, for each block

    @classmethod
    def of(cls, data: Training, y: Array) -> Blocks | None:
        """The blocks of some rows, with ρ judged by a line's errors on blocks left out."""
        if (
            data.groups is None
            or (labels := block_labels(data)) is None
            or not labels.any()
        ):
            return None
        rho = shared_part(_linear_errors(data.X, y, labels % FOLDS), labels)
        return cls(
            labels, 1 - np.sqrt((1 - rho) / (1 + (np.bincount(labels) - 1) * rho))
        )

    def take(self, rows: Array) -> Blocks:
        """Those of some of the rows."""
        return Blocks(self.labels[rows], self.taken)

    def whiten(self, values: Array, rows: slice | Array = slice(None)) -> Array:
        """Treat values whose last axis runs over these rows."""
        labels = self.labels[rows]
        sizes = np.bincount(labels, minlength=len(self.taken)).clip(1)
        weights = (self.taken / sizes).astype(values.dtype)[labels]
        shape = (len(self.taken), len(labels))
        taking = csr_array((weights, (labels, np.arange(len(labels)))), shape)
        return values - (taking @ values.T).T[..., labels]


def whiten(
    blocks: Blocks | None, values: Array, rows: slice | Array = slice(None)
) -> Array:
    """`Blocks.whiten`, or the values themselves if the rows are independent."""
    return values if blocks is None else blocks.whiten(values, rows)


def _linear_errors(X: Array, y: Array, fold_of: Array) -> Array:
    inputs = Scaling.standardising(X).apply(X)
    errors = Scaling.standardising(y[:, None]).apply(y)
    target = errors.copy()
    for fold in np.unique(fold_of):
        held = fold_of == fold
        means = inputs[~held].mean(axis=0)
        known = inputs[~held] - means
        gram = known.T @ known + RIDGE * len(known) * np.eye(len(means))
        slopes = np.linalg.solve(gram, known.T @ target[~held])
        errors[held] -= target[~held].mean() + (inputs[held] - means) @ slopes
    return errors
