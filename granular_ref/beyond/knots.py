"""Where a curve may bend, and the shapes that it is a sum of."""

from typing import NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.outliers import fences
from granular_ref.rules.numbers import round_to

KNOTS = 4  # times the fifth root of the rows


def knots(x: Array) -> Array:
    """Round numbers along the values x: at each of a few, or half by rank and half by size."""
    count = round(KNOTS * len(x) ** 0.2)
    values, rows = np.unique(x, return_counts=True)
    if len(values) <= 2 * count:
        return _rounded(values, 0.01)
    values, rows = np.unique(x.clip(*fences(x[:, None])[:, 0]), return_counts=True)
    places = _places(values, rows)
    chosen = np.rint(
        np.interp(np.linspace(0, 1, count), places, np.arange(len(values)))
    )
    return _rounded(np.unique(values[chosen.astype(int)]), 1.0)


def _places(values: Array, rows: Array) -> Array:
    """From 0 to 1 along sorted values, each of which has so many rows."""
    ranks = rows.cumsum() - rows / 2
    return np.mean(
        [(places - places[0]) / (places[-1] - places[0]) for places in (values, ranks)],
        axis=0,
    )


def _rounded(points: Array, share: float) -> Array:
    """Each point to a power of ten, at most this share of the way to its nearest neighbour."""
    if len(points) < 2:
        return points
    gaps = np.diff(points)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    return np.unique(list(map(round_to, points, share * nearest)))


def locate(x: Array, points: Array, period: float = 0) -> tuple[Array, Array]:
    """The point at or below each x, and x's degree in the fuzzy set of the next one.

    With a period, the first point comes again after the last.
    """
    if period:
        x = (x - points[0]) % period + points[0]
        points = np.append(points, points[0] + period)
    place = np.interp(x, points, np.arange(len(points)))
    below = np.minimum(place.astype(int), max(len(points) - 2, 0))
    return below, place - below


class Shapes(NamedTuple):
    """Curves through the same points, each of mean 0 and variance 1, and uncorrelated."""

    values: Array  # (points, shapes): a straight line, and then ever faster waves
    sizes: Array  # the variance of each wave in a random walk, over that of the first


def shapes(x: Array, points: Array, by_rank: bool = True) -> Shapes:
    """The straight line, and the principal components of what a random walk adds to it."""
    below, degree = locate(x, points)
    k = len(points)
    rows = 1 + np.bincount(below, 1 - degree, k) + np.bincount(below + 1, degree, k)
    root = np.sqrt(rows / rows.sum())[:, None]
    along = (points - points[0]) / np.ptp(points)
    frame = np.linalg.qr(root * np.column_stack([np.ones(k), along]), "complete")[0]
    line, bends = frame[:, 1:2], frame[:, 2:]
    places = _places(points, rows) if by_rank else along
    walk = root * np.minimum.outer(places, places) * root.T
    sizes, waves = np.linalg.eigh(bends.T @ walk @ bends)
    values = np.hstack([line, bends @ waves[:, ::-1]]) / root
    return Shapes(values, sizes[::-1] / sizes[-1:])


def waves(points: Array, period: float) -> Shapes:
    """For a curve that goes round: ever faster cosines and sines, in the same form."""
    order = np.arange(len(points) - 1)
    speeds = order // 2 + 1
    angles = 2 * np.pi * np.outer(points / period, speeds) - np.pi / 2 * (order % 2)
    return Shapes(np.sqrt(2) * np.cos(angles), 1 / speeds**2)
