"""How a whole table becomes inputs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.validation import as_frame, input_name
from granular_ref.columns import values
from granular_ref.columns.column import Column, median
from granular_ref.columns.roles import in_time_order

#: The key in a DataFrame's `attrs` under which `read_training` tells how it was read.
READING = "granular_ref"
MAX_CELLS = 2**30  # rows x inputs


@dataclass(frozen=True, eq=False)
class Encoding:
    """The columns that a model was fitted on, as in its `encoding_`.

    Attributes:
        columns: One `Column` for each of the user's.
        clock: The name of the column by which the rows are in time order, if any.
        missing: Further marks for a gap, such as "-200".
        from_file: Whether the columns came from a file. A table to predict may then hold
            the file's other columns too.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"area": [50, None, 70] * 3, "lift": ["no", "yes", "no"] * 3})
        >>> encoding = Encoding.fit(table)
        >>> encoding.inputs
        ['area', 'area=missing', 'lift=yes']
        >>> encoding.transform(table[:2])
        array([[50.,  0.,  0.],
               [70.,  1.,  1.]])
    """

    columns: list[Column]
    clock: str | None = None
    missing: list[str] = field(default_factory=list)
    from_file: bool = False

    @classmethod
    def fit(cls, table: Any) -> "Encoding":
        """Learn the columns of a pandas, polars or pyarrow table."""
        reading = reading_of(table) or {}
        missing = list(reading.get("missing", []))
        frame = as_frame(table)
        by_name = {
            input_name(label): frame.get_column(label) for label in frame.columns
        }
        orders = reading.get("day_first", {})
        columns = [
            Column.fit(name, series, missing, orders.get(name))
            for name, series in by_name.items()
        ]
        clocks = (c.name for c in columns if c.kind == "date" and _ticks(c, by_name))
        clock = reading["time"] if "time" in reading else next(clocks, None)
        return cls(columns, clock if clock in by_name else None, missing, bool(reading))

    @classmethod
    def of_numbers(cls, X: Array, names: Sequence[str]) -> "Encoding":
        """Columns that are inputs as they stand."""
        usual = median(X)[:, None]
        return cls([Column(name, "number", own) for name, own in zip(names, usual)])

    def __post_init__(self) -> None:
        if not self.inputs:
            raise ValueError(
                "No column is left to predict from: a category needs two levels, each "
                "with three rows or more."
            )
        ((name, count),) = Counter(self.inputs).most_common(1)
        if count > 1:
            raise ValueError(
                f"Encoding the columns would give two inputs named {name!r}."
            )

    @cached_property
    def names(self) -> list[str]:
        """The names of the user's columns."""
        return [column.name for column in self.columns]

    @cached_property
    def inputs(self) -> list[str]:
        """The names of the inputs."""
        return [name for column in self.columns for name in column.inputs]

    @cached_property
    def spans(self) -> list[slice]:
        """Where each column's inputs stand among all the inputs."""
        ends = accumulate((len(column.usual) for column in self.columns), initial=0)
        return [slice(start, end) for start, end in pairwise(ends)]

    @cached_property
    def is_plain(self) -> bool:
        """Whether the inputs are the columns themselves."""
        return self.inputs == self.names and not self.missing

    @cached_property
    def numeric(self) -> Array:
        """Whether each input is a measure, and not the indicator of a level or a gap."""
        own = [(c.kind != "category", len(c.usual)) for c in self.columns]
        return np.array(
            [first and i == 0 for first, count in own for i in range(count)]
        )

    @property
    def clock_input(self) -> int | None:
        """The position of the input that is time."""
        if (
            self.clock is None
            or self.columns[self.names.index(self.clock)].kind == "category"
        ):
            return None
        return self.spans[self.names.index(self.clock)].start

    def in_order_of(self, X: Array) -> "Encoding":
        """For rows X that are known to run in time: a number that only rises is the clock."""
        rising = (
            column.name
            for column, span in zip(self.columns, self.spans)
            if column.kind == "number"
            and in_time_order(x := X[:, span.start])
            and (np.diff(x) >= 0).all()
        )
        return replace(self, clock=self.clock or next(rising, None))

    def with_unseen_codes(self, X: Array, unknown: Array | None) -> Array | None:
        """`unknown` by row and column, with the codes that training did not see."""
        if not any(len(column.codes) for column in self.columns):
            return unknown
        unseen = [
            c.unseen_codes(X[:, span]) for c, span in zip(self.columns, self.spans)
        ]
        return np.column_stack(unseen) | (False if unknown is None else unknown)

    def transform(self, table: Any) -> Array:
        """The inputs of a table that has these columns, shape (n, inputs)."""
        frame = as_frame(table)
        labels = {input_name(label): label for label in frame.columns}
        return self.encode([frame.get_column(labels[name]) for name in self.names])[0]

    def encode(self, series: Sequence[Any]) -> tuple[Array, Array | None]:
        """The inputs; and by row and column, any values that training does not know."""
        n = len(series[0])
        if n * len(self.inputs) > MAX_CELLS:
            raise ValueError(
                f"{n:,} rows of {len(self.inputs):,} inputs, with one for each category, "
                f"need too much memory; the limit is {MAX_CELLS:,} numbers."
            )
        X = np.empty((n, len(self.inputs)), order="F")
        unknown = [
            column.encode(own, self.missing, X[:, span])
            for column, own, span in zip(self.columns, series, self.spans)
        ]
        return X, np.column_stack(unknown) if any(map(np.any, unknown)) else None


def reading_of(table: Any) -> dict[str, Any] | None:
    """How a table was read, if `read_training` made it."""
    attrs = getattr(table, "attrs", None)
    return attrs.get(READING) if isinstance(attrs, dict) else None


def _ticks(column: Column, by_name: dict[str, Any]) -> bool:
    series = by_name[column.name]
    return in_time_order(values.numbers(series, "date", (), column.day_first))
