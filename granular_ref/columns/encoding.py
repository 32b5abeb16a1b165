"""How a whole table becomes inputs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import narwhals as nw
import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.validation import as_frame, input_name
from granular_ref.columns.column import Column, median
from granular_ref.columns.learning import Learner
from granular_ref.columns.written import Parsed

#: The key in a DataFrame's `attrs` under which `read_training` tells how it was read.
READING = "granular_ref"
MAX_CELLS = 2**30  # rows x inputs


@dataclass(frozen=True, eq=False)
class Encoding:
    """The columns that a model was fitted on, as in its `encoding_`.

    Attributes:
        columns: One `Column` for each of the user's, and then any made from the time.
        clock: The name of the column that is the time, if any.
        missing: Further marks for a gap, such as "-200".
        from_file: Whether the columns came from a file. A table to predict may then hold
            the file's other columns too.
        unit: In a panel, the name of the column that says whose series a row is of.
        index: If the time came from a DataFrame's index, its name among the columns.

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
    unit: str | None = None
    index: str | None = None

    @classmethod
    def fit(cls, table: Any) -> Encoding:
        """Learn the columns of a pandas, polars or pyarrow table."""
        return cls.learned(table)[0]

    @classmethod
    def learned(cls, table: Any) -> tuple[Encoding, Learner]:
        """`fit`, and what was read of the table on the way."""
        reading = reading_of(table) or {}
        series = columns_of(table)
        index = None
        if (dated := dated_index(table)) is not None and dated.name not in series:
            index = dated.name
            series[index] = dated
        learner = Learner(series, reading)
        time, unit = learner.timing
        return cls(
            learner.columns(), time, learner.missing, bool(reading), unit, index
        ), learner

    @classmethod
    def of_numbers(cls, X: Array, names: Sequence[str]) -> Encoding:
        """Columns that are inputs as they stand."""
        usual = median(X)[:, None]
        return cls([Column(name, "number", value) for name, value in zip(names, usual)])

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
        """The names of all its columns."""
        return [column.name for column in self.columns]

    @cached_property
    def given(self) -> list[Column]:
        """The columns that are read, and not made from the time."""
        return [column for column in self.columns if not column.part]

    @cached_property
    def features(self) -> list[str]:
        """The names of the columns of the user's table."""
        return [column.name for column in self.given if column.name != self.index]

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
        layouts = [(c.kind != "category", len(c.usual)) for c in self.columns]
        return np.array(
            [first and i == 0 for first, count in layouts for i in range(count)]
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

    def in_order_of(self, X: Array) -> Encoding:
        """For rows X that are known to run in time: a number that only rises is the clock."""
        rising = (
            column.name
            for column, span in zip(self.columns, self.spans)
            if column.kind == "number"
            and np.ptp(x := X[:, span.start])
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
        series = columns_of(table)
        return self.encode(
            self.with_index([series[name] for name in self.features], table)
        )[0]

    def with_index(self, series: list[Any], table: Any) -> list[Any]:
        """The user's columns, and then the dates of the table's index if they were the time.

        Without those, each row has a gap.
        """
        if self.index is None:
            return series
        dated = dated_index(table)
        if dated is None:
            dated = series[0].is_null().cast(nw.Float64) * np.nan
        return [*series, columns_of(table).get(self.index, dated)]

    def encode(
        self, series: Sequence[Any], parsed: Mapping[str, Parsed] | None = None
    ) -> tuple[Array, Array | None]:
        """The inputs; and by row and column, any values that training does not know.

        `series` are the `given` columns, of which some may have been `parsed` already.
        """
        n = len(series[0])
        if n * len(self.inputs) > MAX_CELLS:
            raise ValueError(
                f"{n:,} rows of {len(self.inputs):,} inputs, with one for each category, "
                f"need too much memory; the limit is {MAX_CELLS:,} numbers."
            )
        X = np.empty((n, len(self.inputs)), order="F")
        times = np.empty(0)
        unknown = []
        for j, (column, span) in enumerate(zip(self.columns, self.spans)):
            if column.part:
                found = column.read_part(times)
            else:
                found = column.read(
                    series[j], self.missing, (parsed or {}).get(column.name)
                )
            if column.name == self.clock:
                times = found
            unknown.append(column.encode(found, X[:, span]))
        return X, np.column_stack(unknown) if any(map(np.any, unknown)) else None


def reading_of(table: Any) -> dict[str, Any] | None:
    """How a table was read, if `read_training` made it."""
    attrs = getattr(table, "attrs", None)
    return attrs.get(READING) if isinstance(attrs, dict) else None


def columns_of(table: Any) -> dict[str, Any]:
    """A table's columns by name."""
    frame = as_frame(table)
    return {input_name(label): frame.get_column(label) for label in frame.columns}


def dated_index(table: Any) -> Any:
    """The dates or periods that a pandas DataFrame is indexed by, as a column; or None."""
    index = getattr(table, "index", None)
    for level in range(getattr(index, "nlevels", 0)):
        labels = table.index.get_level_values(level)
        if labels.inferred_type in ("datetime64", "datetime", "date", "period"):
            series = labels.to_series(
                index=range(len(labels)), name=str(labels.name or "date")
            )
            return nw.from_native(series, series_only=True)
    return None
