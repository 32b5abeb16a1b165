"""The fuzzy sets on one input: the rows or the columns of a rule's table."""

from dataclasses import dataclass, field

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.knots import locate
from granular_ref.columns import Encoding
from granular_ref.columns.calendar import YEAR


@dataclass(frozen=True, eq=False)
class Axis:
    """The cells of one column, in which each row's degrees add up to 1.

    A number has a triangular context at each of `points`, and the end ones stay at 1
    beyond them. A category has a cell for each level. Whole numbers that are codes have a
    cell for each of `points`. A gap in numbers or codes has one more cell, the last.
    """

    column: int
    points: Array  # empty for a category
    #: For codes: each one's share of the rows, which is the degree of an unseen code in it.
    shares: Array = field(default_factory=lambda: np.empty(0))

    @property
    def is_codes(self) -> bool:
        """Whether its numbers are only labels."""
        return len(self.shares) > 0

    @property
    def is_ordered(self) -> bool:
        """Whether values between two points are joined by a straight line."""
        return len(self.points) > 0 and not self.is_codes

    def size(self, encoding: Encoding) -> int:
        """How many cells it has."""
        column = encoding.columns[self.column]
        return len(column.levels) or len(self.points) + column.has_gaps

    def period(self, encoding: Encoding) -> int:
        """After how long its points come round again, or 0 if they never do."""
        return YEAR * (encoding.columns[self.column].kind == "season")

    def blend(self, values: Array, X: Array, encoding: Encoding) -> Array:
        """mgfm (7) on this input: each row's degrees times `values`, which has a row per cell."""
        column = encoding.columns[self.column]
        inputs = X[:, encoding.spans[self.column]]
        if len(column.levels) == 2:
            return values[0] + inputs * (values[1] - values[0])
        if column.levels:
            return inputs @ values
        at_points = values[: len(self.points)]
        if self.is_codes:
            found = np.vstack([at_points, self.shares @ at_points])[
                self.place_of(inputs[:, 0])
            ]
        elif values.shape[1] == 1 and column.kind != "season":  # a curve, in one step
            found = np.interp(inputs[:, :1], self.points, at_points[:, 0])
        else:
            below, degree = locate(inputs[:, 0], self.points, self.period(encoding))
            steps = np.concatenate([at_points[1:], at_points[:1]]) - at_points
            found = steps.take(below, axis=0)
            found *= degree[:, None]
            found += at_points.take(below, axis=0)
        if column.has_gaps:
            found[inputs[:, 1] == 1] = values[-1]
        return found

    def degrees(self, X: Array, encoding: Encoding) -> Array:
        """Each row's degree in each cell, shape (n, cells)."""
        return self.blend(np.eye(self.size(encoding)), X, encoding)

    def place_of(self, codes: Array) -> Array:
        """Each code's position among the points, or -1."""
        places = self.points.searchsorted(codes).clip(max=len(self.points) - 1)
        return np.where(self.points[places] == codes, places, -1)
