"""The fitted additive model: the very numbers that it prints."""

from dataclasses import dataclass, replace

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.likelihood import chance_granules, mean_of
from granular_ref.columns import Encoding


@dataclass(frozen=True, eq=False)
class Table:
    """(A1): a rule. It is a curve on one input, or a table on two."""

    axes: list[Axis]
    values: Array  # (cells of the first axis, cells of the second or 1)
    errors: Array | None = None  # the standard error of each value
    rows: Array | None = None  # the training rows' degrees in each cell, added up

    @property
    def columns(self) -> list[int]:
        """The positions of its inputs among the user's columns."""
        return [axis.column for axis in self.axes]

    def counted(self, X: Array, encoding: Encoding) -> Table:
        """The same table, with these rows counted into its cells."""
        first, second, *_ = (
            *(a.degrees(X, encoding) for a in self.axes),
            np.ones((len(X), 1)),
        )
        return replace(self, rows=first.T @ second)

    def at(self, X: Array, encoding: Encoding) -> Array:
        """Its value at each row."""
        first, *second = self.axes
        blended = first.blend(self.values, X, encoding)
        if not second:
            return blended[:, 0]
        return np.einsum("nb,nb->n", blended, second[0].degrees(X, encoding))


def values_at(tables: list[Table], X: Array, encoding: Encoding) -> Array:
    """Each table's value at each row, shape (tables, n)."""
    found = [table.at(X, encoding) for table in tables]
    return np.reshape(found, (len(tables), len(X)))


@dataclass(frozen=True, eq=False)
class Sum:
    """(A2): a base and the rules, which add up on the scale of a link."""

    link: str
    base: float  # a factor, if the link is "log"
    tables: list[Table]

    def modes(self, X: Array, encoding: Encoding) -> Array:
        """The mode of each row, before any limit."""
        return self.from_total(values_at(self.tables, X, encoding).sum(axis=0))

    def from_total(self, total: Array) -> Array:
        """The mode, or the chance, where the rules' values add up to this."""
        if self.link == "log":
            return self.base * np.exp(total)
        return mean_of(self.base + total, self.link)

    def can_pass(self, limits: Array) -> bool:
        """Whether some row's mode could lie beyond these limits."""
        ends = [[table.values.min(), table.values.max()] for table in self.tables]
        reach = self.from_total(np.reshape(ends, (-1, 2)).sum(axis=0))
        return self.link != "logit" and bool((reach != reach.clip(*limits)).any())


@dataclass(frozen=True, eq=False)
class Widths:
    """How far the interval reaches below and above a mode."""

    modes: Array
    below: Array  # at each of those modes; in log-odds for a chance
    above: Array
    relative: bool  # whether those are shares of the mode
    factors: list[Table]  # the logarithms of what both are multiplied by

    def at(self, mode: Array, X: Array, encoding: Encoding) -> Array:
        """The two spreads of each row, shape (2, n)."""
        sides = [
            np.interp(mode, self.modes, spreads) for spreads in (self.below, self.above)
        ]
        factor = np.exp(values_at(self.factors, X, encoding).sum(axis=0))
        return np.array(sides) * (factor * mode if self.relative else factor)


@dataclass(frozen=True, eq=False)
class Scorecard(Sum):
    """All that the additive model has learned."""

    widths: Widths
    limits: (
        Array  # (2,): every corner is held between these; for chances, the two outcomes
    )
    left_out: list[int]  # the columns with a clear effect that have no rule

    @property
    def is_limited(self) -> bool:
        """Whether the limits can change a mode, and so make a rule of their own."""
        return self.can_pass(self.limits)

    def mode_at(self, total: Array) -> Array:
        """The answer, where the rules' values add up to this."""
        low, high = self.limits
        found = self.from_total(total)
        return (low + (high - low) * found if self.link == "logit" else found).clip(
            low, high
        )

    def granules(self, X: Array, encoding: Encoding) -> Array:
        """The granule of each row, shape (n, 3)."""
        total = values_at(self.tables, X, encoding).sum(axis=0)
        mode = self.from_total(total)
        if self.link == "logit":
            below, above = self.widths.at(mode, X, encoding)
            return chance_granules(self.base + total, below, above, self.limits)
        mode = mode.clip(*self.limits)
        below, above = self.widths.at(mode, X, encoding)
        Y = np.array([mode - below, mode, mode + above])
        return Y.clip(*self.limits, out=Y).T

    def shares(self, X: Array, encoding: Encoding) -> Array:
        """Each column's part in the sum of the rules, shape (columns, n).

        The two inputs of a table share its value as Shapley would: each gets half, and half
        of what it alone tells beyond what the other alone does.
        """
        shares = np.zeros((len(encoding.columns), len(X)))
        for table in self.tables:
            shares[table.columns] += table.at(X, encoding) / len(table.axes)
            if len(table.axes) == 2 and table.rows is not None:
                a, b = table.rows.sum(axis=1), table.rows.sum(axis=0)
                alone = table.values @ b / b.sum(), a @ table.values / a.sum()
                first, second = (
                    axis.blend(main_effect[:, None], X, encoding)[:, 0]
                    for axis, main_effect in zip(table.axes, alone)
                )
                shares[table.columns] += np.outer([0.5, -0.5], first - second)
        return shares

    def contributions(self, X: Array, encoding: Encoding) -> Array:
        """Each rule's value at each row, with the limit's last; shape (n, rules)."""
        values = values_at(self.tables, X, encoding)
        if not self.is_limited:
            return values.T
        free = self.from_total(values.sum(axis=0))
        held = free.clip(*self.limits)
        limit = np.log(held / free) if self.link == "log" else held - free
        return np.vstack([values, limit]).T
