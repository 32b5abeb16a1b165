"""The curves of (R3): how the trend that all rules share bends along single inputs."""

from dataclasses import dataclass

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.knots import knots, locate, shapes

SMOOTHNESS = 0.6  # 1 would penalise the changes of slope, and 0.5 the slopes


@dataclass(frozen=True, eq=False)
class Curve:
    """A broken line along one warped input, level beyond its ends."""

    input: int
    knots: Array
    values: Array

    def at(self, t: Array) -> Array:
        """Its value at each row of t, which has ones on top."""
        return np.interp(t[1 + self.input], self.knots, self.values)


@dataclass(frozen=True, eq=False)
class Bends:
    """The shapes that one input's curve is a sum of. None has a level or a slope.

    The gentler a shape, the larger it is, so that one penalty on all favours smoothness.
    """

    input: int
    knots: Array
    shapes: Array  # (shapes, knots)

    @classmethod
    def of(cls, input: int, x: Array) -> Bends | None:
        """The shapes for an input with these values, or None if it has only two."""
        points = knots(x)
        if len(points) < 3:
            return None
        values, sizes = shapes(x, points)
        return cls(input, points, (values[:, 1:] * sizes**SMOOTHNESS).T)

    def at(self, x: Array) -> Array:
        """Each shape at these values, shape (shapes, n)."""
        below, degree = locate(x, self.knots)
        return self.shapes[:, below] + np.diff(self.shapes)[:, below] * degree

    def curve(self, weights: Array) -> Curve:
        """The sum of the shapes under these weights."""
        return Curve(self.input, self.knots, weights @ self.shapes)
