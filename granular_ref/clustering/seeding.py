"""Where the centres start."""

import numpy as np
from scipy.spatial.distance import cdist

from granular_ref._support.arrays import Array
from granular_ref.clustering import cfcm

INITS = ("k-means++", "random")
SAMPLE_ROWS = 2048
SAMPLE_ROWS_PER_CLUSTER = 4


def spread_centres(X: Array, f: Array, draws: Array) -> Array:
    """k-means++: one distinct row per uniform draw, or as many as there are.

    A row's chance is its f times its squared distance to the rows already picked.
    """
    chance = f
    nearest = np.inf
    picked = []
    for draw in draws.tolist():
        cumulative = chance.cumsum()
        if cumulative[-1] == 0:
            break
        row = cumulative.searchsorted((1 - draw) * cumulative[-1])
        picked.append(row)
        nearest = np.minimum(nearest, cdist(X[row : row + 1], X, "sqeuclidean")[0])
        chance = f * nearest
    return X[picked]


def uniform_draws(rng: np.random.Generator, init: str, c: int, n: int) -> Array:
    """All the chance that a start needs, a row for each of c clusters.

    k-means++ takes one number for each cluster, and random memberships one for each
    cluster and sampled row.
    """
    return rng.random((c, min(n, sample_size(c)) if init == "random" else 1))


def sample_size(c: int) -> int:
    """The most rows that c starting centres are drawn from."""
    return max(SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER * c)


def random_centres(X: Array, f: Array, draws: Array, m: float) -> Array:
    """Step 1 of both papers: the centres of random memberships that sum to each f."""
    U = 1 - draws[:, : len(f)]  # a row for each cluster, which NumPy sums faster
    U *= f / U.sum(axis=0)
    U /= U.max(axis=1, keepdims=True)  # so that u^m cannot underflow for every row
    return cfcm.centres(X, U.T, m)


def count_distinct(X: Array, most: int) -> int:
    """How many distinct rows X has, counting no further than `most`."""
    seen = set()
    for row in X:
        seen.add(tuple(row.tolist()))
        if len(seen) == most:
            break
    return len(seen)
