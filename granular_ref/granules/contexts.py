"""Contexts: triangular fuzzy sets on the output, one row (lower, peak, upper) each."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from granular_ref._support.arrays import Array
from granular_ref._support.equations import equation
from granular_ref._support.parameters import check_integer, check_option
from granular_ref.granules.triangular import as_triangular

MAX_CONTEXTS = 1000

#: From the outputs and P to rows of (lower, peak, upper).
ContextFunction = Callable[[Array, int], ArrayLike]


@equation("mgfm 1", "cgk 1")
def membership(y: Array, context: Array) -> Array:
    """The degree f_k = T(y_k) to which each output belongs to a context.

    Examples:
        >>> membership(np.array([0.0, 1.0, 2.0, 5.0]), np.array([0.0, 2.0, 6.0]))
        array([0.  , 0.5 , 1.  , 0.25])
    """
    lower, peak, upper = np.asarray(context).tolist()
    heights = [float(lower == peak), 1.0, float(upper == peak)]  # a side may be upright
    return np.interp(y, context, heights, left=0, right=0)


def uniform_peaks(y: Array, P: int) -> Array:
    """P equally spaced peaks from the least output to the greatest."""
    return np.linspace(y.min(), y.max(), P)


def flexible_peaks(y: Array, P: int) -> Array:
    """P peaks at equal steps of probability under the normal fitted to y."""
    low, high = y.min(), y.max()
    unit = (y - low) / (high - low)
    mean = unit.mean()
    std = unit.std(ddof=1)
    levels = np.linspace(ndtr(-mean / std), ndtr((1 - mean) / std), P)
    inner = low + (high - low) * (mean + std * ndtri(levels[1:-1]))
    return np.concatenate([[low], inner.clip(low, high), [high]])


def quantile_peaks(y: Array, P: int) -> Array:
    """P peaks with equally many outputs between neighbours."""
    return np.quantile(y, np.linspace(0, 1, P))


PEAKS = {
    "uniform": uniform_peaks,
    "flexible": flexible_peaks,
    "quantile": quantile_peaks,
}


def triangles(peaks: Array, ends: str = "clipped") -> Array:
    """Stand each foot on the neighbouring peak. Peaks that coincide merge.

    The outer sides are upright ("clipped") or mirror the inner ones ("extended").

    Examples:
        >>> triangles(np.array([0.0, 1.0, 1.0]), "extended")
        array([[-1.,  0.,  1.],
               [ 0.,  1.,  2.]])
    """
    peaks = np.array(sorted(set(np.asarray(peaks).tolist())))
    first, last = peaks[0], peaks[-1]
    if ends == "extended":
        first, last = 2 * first - peaks[1], 2 * last - peaks[-2]
    corners = np.concatenate([[first], peaks, [last]])
    return np.array([corners[:-2], corners[1:-1], corners[2:]]).T.copy()


def make_contexts(
    y: Array,
    P: int,
    kind: str | ContextFunction | ArrayLike = "uniform",
    ends: str = "clipped",
) -> Array:
    """The contexts for outputs y, in order of their peaks; shape (at most P, 3).

    `kind` is "uniform", "flexible" or "quantile", to which `ends` applies; or a function
    of y and P that returns the triangles; or the triangles themselves.

    Examples:
        >>> make_contexts(np.array([0.0, 1.0, 4.0]), 3)
        array([[0., 0., 2.],
               [0., 2., 4.],
               [2., 4., 4.]])
    """
    check_integer("n_contexts", P, 2, MAX_CONTEXTS)
    check_option("ends", ends, ("clipped", "extended"))
    if isinstance(kind, str) or kind is None:
        check_option("contexts", kind, PEAKS, "a function, or a P x 3 array")
        return triangles(PEAKS[kind](y, P), ends)
    if callable(kind):
        return _in_order(kind(y.copy(), int(P)), "What contexts returns", P)
    return _in_order(kind, "contexts", MAX_CONTEXTS)


def _in_order(corners: ArrayLike, name: str, most: int) -> Array:
    given = as_triangular(corners, name)
    check_integer("The number of rows in contexts", len(given), 2, most)
    return np.ascontiguousarray(given[np.argsort(given.mode, kind="stable")])


def move_feet(contexts: Array, moves: Array) -> Array:
    """Move the 2P - 2 inner feet, in the order p13, p21, p23, p31, ... of cgk Table 7.

    A move is a share of the foot's distance to its peak: -1 puts the foot on the
    peak, and 1 doubles the distance.

    Examples:
        >>> move_feet(triangles(np.array([0.0, 4.0])), np.array([-0.5, 0.25]))
        array([[ 0.,  0.,  2.],
               [-1.,  4.,  4.]])
    """
    shares = np.zeros_like(contexts)
    shares[:-1, 2] = moves[0::2]
    shares[1:, 0] = moves[1::2]
    peaks = contexts[:, 1:2]
    moved = contexts + shares * (contexts - peaks)
    return np.where(shares > -1, moved, peaks)  # exactly, whatever the rounding


def labels(P: int) -> list[str]:
    """A linguistic label for each of P contexts.

    Examples:
        >>> labels(4)
        ['low', 'fairly low', 'fairly high', 'high']
    """
    degrees = [[], [""], ["", "fairly "], ["very ", "", "fairly "]]
    if len(degrees) <= P // 2:
        return [f"level {t + 1} of {P}" for t in range(P)]
    words = ["very ", ""] if P == 5 else degrees[P // 2]
    low, high = [f"{w}low" for w in words], [f"{w}high" for w in reversed(words)]
    return low + ["medium"] * (P % 2) + high


def label_of(value: float, cuts: Array) -> str:
    """One of five labels, which change at the four cuts. On a cut, the milder is taken.

    Examples:
        >>> label_of(2.5, np.array([1, 2, 3, 4])), label_of(0, np.array([0, 0, 0, 4]))
        ('medium', 'medium')
    """
    below = np.count_nonzero(value < cuts[:2])
    above = np.count_nonzero(value > cuts[2:])
    return labels(5)[2 - below + above]
