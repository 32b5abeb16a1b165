"""A table on its way to print: some of the smooth fit's cells have been joined."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from granular_ref._support.arrays import Array, block_diagonal
from granular_ref.beyond.additive import coarsening
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.additive.scorecard import Table
from granular_ref.columns import Encoding
from granular_ref.rules.rule_table import EMPTY


@dataclass(frozen=True, eq=False)
class Side:
    """One axis of a draft. A curve's second side has one cell, and no axis."""

    axis: Axis | None
    joins: Array  # (the smooth fit's cells, cells): how each is made of those that are left
    degrees: Array  # (n, cells)
    points: Array  # those that are left, if they are ordered
    period: float  # after which they come round again, or 0
    is_time: bool  # whether it is the trend or the season, which may turn freely

    @classmethod
    def whole(cls, axis: Axis | None, X: Array, encoding: Encoding) -> Side:
        """An axis with all its cells."""
        degrees = axis.degrees(X, encoding) if axis else np.ones((len(X), 1))
        points = axis.points if axis and axis.is_ordered else np.empty(0)
        period = axis.period(encoding) if axis else 0
        is_time = bool(
            period or (axis and encoding.names[axis.column] == encoding.clock)
        )
        return cls(axis, np.eye(degrees.shape[1]), degrees, points, period, is_time)

    @property
    def size(self) -> int:
        """How many cells it has."""
        return self.degrees.shape[1]

    def coarser(self, values: Array, rows: Array, price: float) -> tuple[Array, Array]:
        """How its cells join at this price for each, and the points that are left."""
        k = len(self.points)
        if (rows * (values - np.average(values, 0, rows)) ** 2).sum() < price:
            return np.ones((self.size, 1)), np.empty(0)
        if not k:
            groups = coarsening.merged_levels(values, rows, price)
            return np.eye(groups.max() + 1)[groups], self.points
        kept = coarsening.fewest_points(
            self.points, values[:k], rows[:k], price, self.period
        )
        lines = [
            np.interp(
                self.points, self.points[kept], indicator, period=self.period or None
            )
            for indicator in np.eye(len(kept))
        ]
        gap = np.eye(self.size - k)
        return block_diagonal([np.transpose(lines), gap]), self.points[kept]

    def joined(self, joins: Array, points: Array) -> Side:
        """The same axis, with those cells."""
        return replace(
            self, joins=self.joins @ joins, degrees=self.degrees @ joins, points=points
        )

    def printed(self) -> tuple[list[Axis], Array]:
        """Its axis, if it still tells rows apart, and which of the smooth fit's cells remain."""
        cells = np.arange(len(self.joins))
        if self.axis is None or self.size == 1:
            return [], cells[:1]
        if not self.axis.is_ordered:
            return [self.axis], cells
        dropped = np.flatnonzero(~np.isin(self.axis.points, self.points))
        return [replace(self.axis, points=self.points)], np.delete(cells, dropped)


@dataclass(frozen=True, eq=False)
class Draft:
    """Values on two sides, and the smooth table that they stand for."""

    smooth: Table
    first: Side
    second: Side
    values: Array
    weights: Array  # of the training rows, with a mean of 1

    @classmethod
    def of(cls, table: Table, X: Array, encoding: Encoding, weights: Array) -> Draft:
        """A smooth table, with all its cells."""
        first, second, *_ = (
            Side.whole(axis, X, encoding) for axis in [*table.axes, None]
        )
        return cls(table, first, second, table.values, weights).within_the_data()

    @cached_property
    def rows(self) -> Array:
        """The weight in each cell, and one row more, which holds an empty cell in place."""
        return 1 + (self.first.degrees.T * self.weights) @ self.second.degrees

    @property
    def variance(self) -> float:
        """How much its values vary over the rows."""
        mean = np.average(self.values, weights=self.rows)
        return np.average((self.values - mean) ** 2, weights=self.rows)

    @cached_property
    def counts(self) -> Array:
        """The training rows in each cell, each counted by its degree."""
        return self.first.degrees.T @ self.second.degrees

    def within_the_data(self) -> Draft:
        """Cells that no row lies in are held within the range of the others."""
        if self.first.is_time or self.second.is_time:  # a trend runs on past the data
            return self
        seen = self.values[self.counts >= min(EMPTY, self.counts.max())]
        return replace(self, values=self.values.clip(seen.min(), seen.max()))

    def among_the_rows(self, line: Array) -> Array:
        """A line of cells, without the empty ones at its ends."""
        filled = np.flatnonzero(self.counts.flat[line] >= EMPTY)
        return line[filled[0] : filled[-1] + 1] if len(filled) else line[:1]

    def design(self) -> Array:
        """Each row's degree in each cell, shape (n, cells)."""
        degrees = self.first.degrees[:, :, None] * self.second.degrees[:, None]
        return degrees.reshape(len(degrees), -1)

    def coarser(self, price: float) -> Draft:
        """The cells that are worth their price. A point on one side costs a line of cells."""
        across = 1
        for _ in self.smooth.axes:
            first = self.first.coarser(self.values, self.rows, price * across)
            down = first[0].shape[1]
            second = self.second.coarser(self.values.T, self.rows.T, price * down)
            across = second[0].shape[1]
        a, b = first[0] == 1, second[0] == 1
        values = a.T @ (self.rows * self.values) @ b / (a.T @ self.rows @ b)
        sides = self.first.joined(*first), self.second.joined(*second)
        return Draft(self.smooth, *sides, values, self.weights)

    def curves(self, known: Collection[int]) -> list[tuple[int, Array]]:
        """Each line of cells whose turns are limited: the column, and the cells' positions."""
        cells = np.arange(self.values.size).reshape(self.values.shape)
        return [
            (side.axis.column, line[: len(side.points)])
            for side, lines in [(self.first, cells.T), (self.second, cells)]
            if side.axis and len(side.points) > 1
            if side.axis.column in known or not side.is_time
            for line in lines
        ]

    def table(self) -> Table:
        """The rule, with a mean of 0. Its errors count how far it lies from the smooth fit."""
        mean = np.average(self.values, weights=self.counts)
        values = self.first.joins @ (self.values - mean) @ self.second.joins.T
        errors = np.hypot(np.asarray(self.smooth.errors), values - self.smooth.values)
        (first, down), (second, across) = self.first.printed(), self.second.printed()
        cells = np.ix_(down, across)
        shape = (len(down if first else across), -1)
        return Table(
            first + second, values[cells].reshape(shape), errors[cells].reshape(shape)
        )
