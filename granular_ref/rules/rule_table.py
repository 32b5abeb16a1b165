"""A rule that is a curve on one input or a table on two, in the user's names and units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.rules.grid import Grid
from granular_ref.rules.numbers import value_words

EMPTY = 0.5  # rows, each counted by its degree, under which a cell has none
ADD = "add"
MULTIPLY = "multiply by"
ADD_LOG_ODDS = "add to log-odds"


class Side(NamedTuple):
    """One input of a rule."""

    name: str
    kind: str  # that of the column, or "codes"
    points: list[Any]  # numbers in order, then any words

    @property
    def ordered(self) -> int:
        """How many of its points are joined by straight lines."""
        if self.kind == "codes":
            return 0
        return sum(not isinstance(point, str) for point in self.points)

    @property
    def title(self) -> str:
        """Its name, which says so if its numbers are mere labels."""
        return f"{self.name} (as codes)" if self.kind == "codes" else self.name

    @property
    def labels(self) -> list[str]:
        """Each point as it prints."""
        words = [value_words(point, self.kind) for point in self.points]
        if self.ordered == 1:  # all that it tells is whether there is a number
            words[0] = "given"
        return [f'"{word}"' if ", " in word else word for word in words]

    def groups(self, values: Array) -> dict[str, list[int]]:
        """The positions under each printed label. Levels with equal values share one."""
        if self.ordered:
            return {label: [place] for place, label in enumerate(self.labels)}
        alike: dict[tuple, list[int]] = {}
        for place, line in enumerate(values.tolist()):
            alike.setdefault(tuple(line), []).append(place)
        labels = self.labels
        ordered = sorted(alike, key=sum) if len(alike) < len(labels) else alike
        return {", ".join(labels[i] for i in alike[key]): alike[key] for key in ordered}


NO_SIDE = Side("", "category", [""])


@dataclass(frozen=True, eq=False)
class RuleTable:
    """A value for each point of one input, or for each two points of two.

    Attributes:
        first: The input along the rows of `values`.
        second: The input along its columns. A curve has one column, and no name here.
        operation: What is done with a value: "add", "multiply by" or "add to log-odds".
        values: As printed.
        lower: With `upper`, the 90% uncertainty band of each value; or NaN.
        upper: See `lower`.
        rows: The training rows in each cell, each counted by its degree; or NaN.
    """

    first: Side
    second: Side
    operation: str
    values: Array
    lower: Array
    upper: Array
    rows: Array

    @property
    def name(self) -> str:
        """Its inputs."""
        return " and ".join(filter(None, [self.first.name, self.second.name]))

    def transposed(self) -> RuleTable:
        """With its inputs swapped."""
        arrays = (array.T for array in (self.values, self.lower, self.upper, self.rows))
        return RuleTable(self.second, self.first, self.operation, *arrays)

    def grid(self) -> Grid:
        """It as it prints."""
        across, down = self.first.groups(self.values), self.second.groups(self.values.T)

        def words(a: list[int], b: list[int]) -> str:
            text = change_words(self.values[a[0], b[0]], self.operation)
            return f"({text})" if self.rows[np.ix_(a, b)].sum() < EMPTY else text

        cells = [[words(a, b) for a in across.values()] for b in down.values()]
        return Grid(self.first.title, self.second.title, [*across], [*down], cells)

    def records(self) -> Iterator[dict[str, Any]]:
        """One for each cell."""
        first, second = (
            side.labels if side.kind in ("date", "season") else side.points
            for side in (self.first, self.second)
        )
        for cell in np.ndindex(self.values.shape):
            yield {
                "input": self.first.title,
                "point": first[cell[0]],
                "second input": self.second.title,
                "second point": second[cell[1]],
                "operation": self.operation,
                "value": self.values[cell],
                "lower": self.lower[cell],
                "upper": self.upper[cell],
                "rows": self.rows[cell],
            }


def amount_words(value: float, sign: str = "") -> str:
    """Every digit of a round number, with commas between thousands."""
    text = f"{value:{sign if value else ''},.15g}"
    return f"{Decimal(text):{sign}f}" if re.search(r"e-0[5-8]$", text) else text


def change_words(value: float, operation: str) -> str:
    """A value with its sign, or as a factor."""
    return (
        f"×{amount_words(value)}" if operation == MULTIPLY else amount_words(value, "+")
    )
