"""Allocation of granularity: numbers widened into intervals, cgk (15) to (19)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from granular_ref._support.arrays import Array
from granular_ref._support.equations import equation


class Interval(NamedTuple):
    """Intervals, in an array of any shape.

    Attributes:
        lower: Their lower ends.
        upper: Their upper ends.
    """

    lower: Array
    upper: Array


@equation("cgk 15", "cgk 16")
def uniform_interval(a: ArrayLike, epsilon: float) -> Interval:
    """Widen every parameter by the same share ε0, which is (17) and (18) at ε- = ε+.

    Examples:
        >>> uniform_interval([-10, 0, 10], 0.25).lower
        array([-12.5 ,  -0.25,   7.5 ])
    """
    return flexible_interval(a, epsilon, epsilon)


@equation("cgk 17", "cgk 18")
def flexible_interval(a: ArrayLike, minus: ArrayLike, plus: ArrayLike) -> Interval:
    """From a(1 - ε-) to a(1 + ε+), in order; a parameter of 0 becomes [-ε-, ε+]."""
    a, minus, plus = np.broadcast_arrays(a, minus, plus)
    shrunk = a * (1 - minus)
    grown = a * (1 + plus)
    return Interval(
        np.where(a == 0, -minus, np.minimum(shrunk, grown)),
        np.where(a == 0, plus, np.maximum(shrunk, grown)),
    )


def gaussian_levels(a: Array, y: Array, epsilon: float) -> tuple[Array, Array]:
    """ε- and ε+ that add up to 2ε, and lean each interval toward the bulk of y.

    The paper says only that they follow the Gaussian of the data. Here each side of
    a parameter gets that side's share of the probability.
    """
    size = np.abs(y).max()
    below = ndtr((a - y.mean()) / size / (y / size).std(ddof=1))
    minus = 2 * epsilon * np.where(a < 0, 1 - below, below)  # a(1 - ε-) is above a < 0
    return minus, 2 * epsilon - minus


@equation("cgk 19")
def granular_prototypes(V: Array, epsilon: float, ranges: Array) -> Interval:
    """A box about each centre, reaching ε times each input's range either way."""
    return Interval(V - epsilon * ranges, V + epsilon * ranges)


def input_coverage(X: Array, boxes: Interval) -> float:
    """The share of rows that lie in at least one box."""
    inside = np.zeros(len(X), dtype=bool)
    for lower, upper in zip(*boxes):
        inside |= ((lower <= X) & (upper >= X)).all(axis=1)
    return float(inside.mean())
