"""Rows that have been checked, as one model hands them to another."""

from dataclasses import dataclass, replace
from typing import Any, Self

from granular_ref._support.arrays import Array
from granular_ref._support.validation import take_rows
from granular_ref.columns import Encoding


@dataclass(frozen=True, eq=False)
class Rows:
    """Inputs as numbers, with their names."""

    X: Array
    inputs: list[str]
    named: bool = False  # whether the user gave them as a table, by name
    #: By row and column: a value that training does not know.
    unknown: Array | None = None
    table: Any = None  # the user's own table, if X is an encoding of it

    def take(self, rows: Array) -> Self:
        """Some of the rows."""
        return replace(
            self,
            X=self.X[rows],
            unknown=None if self.unknown is None else self.unknown[rows],
            table=None if self.table is None else take_rows(self.table, rows),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Training(Rows):
    """Finite float64 rows, their targets, and what ties rows to one another."""

    y: Array
    target: str = "y"
    encoding: Encoding | None = None
    groups: Array | None = None  # each row's group, numbered from 0
    times: Array | None = None  # each row's moment, if the table has a time
    outcomes: list[str] | None = None  # the words for 0 and 1, if the target was text

    @property
    def is_independent(self) -> bool:
        """Whether the rows are tied by neither groups nor time."""
        return self.groups is None and self.times is None

    def take(self, rows: Array) -> Self:
        """Some of the rows."""
        return replace(
            super().take(rows),
            y=self.y[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )

    def with_inputs(self, X: Array, inputs: list[str]) -> Training:
        """The same targets, to be learned from other inputs."""
        return Training(
            X,
            inputs,
            y=self.y,
            target=self.target,
            groups=self.groups,
            times=self.times,
        )
