"""Which way each step of a curve may run, and least squares under those directions."""

from itertools import pairwise

import numpy as np
from scipy.optimize import nnls

from granular_ref._support.arrays import Array

TURN_PRICE = 1.25  # the z² that each turn must show, times the root of its curve's rows


def directions(values: Array, rows: Array, roots: Array, noise: float) -> Array:
    """+1 or -1 for each step of a curve, without the turns that the evidence is weak for.

    A leg runs from one turn to the next, and its evidence is the z² of its clearest rise. The
    smallest leg that is not worth its turns joins its neighbours, and so on; the largest
    always stays. `roots @ roots.T` is the values' covariance, at a noise of variance 1.
    """
    signs = np.where(np.diff(values) < 0, -1, 1)
    price = TURN_PRICE * np.sqrt(rows.sum()) * noise
    variances = ((roots - roots[:, None]) ** 2).sum(axis=2)  # of each difference

    def size(leg: tuple[int, int]) -> float:
        span = slice(leg[0], leg[1] + 1)
        return (
            rows[span]
            @ (values[span] - np.average(values[span], weights=rows[span])) ** 2
        )

    def is_weak(start: int, end: int) -> bool:
        span = slice(start, end + 1)
        rises = np.triu(signs[start] * (values[span] - values[span, None]), 1).clip(0)
        brought = int(start > 0) + int(end < len(signs))
        return bool((rises**2 <= brought * price * variances[span, span]).all())

    while len(turns := np.flatnonzero(np.diff(signs)) + 1):
        *lesser, _ = sorted(pairwise([0, *turns, len(signs)]), key=size)
        if not (weak := [leg for leg in lesser if is_weak(*leg)]):
            break
        signs[slice(*weak[0])] *= -1
    return signs


def constrained(free: Array, roots: Array, steps: Array) -> Array:
    """The likeliest values with no negative entry in `steps @ values`.

    `free` are the likeliest of all. The dual problem is non-negative least squares.
    """
    if (steps @ free >= 0).all():
        return free
    normals = (steps @ roots).T
    pushes = nnls(normals, -np.linalg.solve(roots, free), maxiter=normals.size)[0]
    return free + roots @ (normals @ pushes)
