"""Learn a table's columns: what each holds, which is the time, and what the calendar adds."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array, spread_rows
from granular_ref.columns import calendar, dates, timing, values
from granular_ref.columns.column import MEDIAN_ROWS, Column
from granular_ref.columns.roles import is_identifier
from granular_ref.columns.written import Parsed


class Learner:
    """Reads each of a table's columns at most once.

    `reading` is what `read_training` has already found out, or been told.
    """

    def __init__(self, series: dict[str, Any], reading: dict[str, Any]) -> None:
        self.series = series
        self.missing = list(reading.get("missing", []))
        self.parsed: dict[str, Parsed] = {}
        self.kinds = {
            name: self._kind(name, reading.get("styles", {})) for name in series
        }
        self.values = cache(self._values)
        if reading:
            named = (reading.get(role) for role in timing.Timing._fields)
            self.timing = timing.Timing(
                *(name if name in series else None for name in named)
            )
        else:
            self.timing = timing.find(self.kinds, self.values)
            self._warn_of_strays()

    def columns(self) -> list[Column]:
        """One for each of the table's, and then those of the calendar."""
        return [*map(self._column, self.series), *self._calendar()]

    def _kind(self, name: str, styles: dict[str, Any]) -> str:
        series = self.series[name]
        kind = values.kind_of(series, self.missing)
        if kind != "category":
            parsed = values.parse(
                series, kind, self.missing, dates.Style(*styles.get(name, ()))
            )
            if values.has_many_strays(parsed.stray):
                return "category"
            self.parsed[name] = parsed
        return kind

    def _values(self, name: str) -> Array:
        if name in self.parsed and not is_identifier(name):
            return self.parsed[name].values
        return values.written(self.series[name]).numbered()

    def _column(self, name: str) -> Column:
        if self._restates(name, "year"):  # it would only compete with the trend
            return Column.unused(name)
        if name == self.timing.unit or name not in self.parsed:
            return Column.of_categories(name, self.series[name])
        return Column.of_numbers(name, self.kinds[name], self.parsed[name])

    def _calendar(self) -> Iterator[Column]:
        """The cycles of the dates that the user's columns do not hold already."""
        clock = self.timing.time
        if clock is None or self.kinds[clock] != "date":
            return
        days = self.parsed[clock].values
        days = days[~np.isnan(days) & ~timing.strays(days)]
        for part in calendar.parts_in(days):
            alike = "month" if part == "season" else part
            if not any(self._restates(name, alike) for name in self.series):
                column = Column.of_part(part, clock, days)
                yield from (
                    [column] if column.inputs and column.name not in self.series else []
                )

    def _restates(self, name: str, part: str) -> bool:
        """Whether a column tells just what the year, month, weekday or hour of the date does."""
        clock = self.timing.time
        if clock is None or self.kinds[clock] != "date" or name == clock:
            return False
        rows = spread_rows(len(self.series[name]), MEDIAN_ROWS)
        days, x = self.parsed[clock].values[rows], self.values(name)[rows]
        given = ~np.isnan(days + x)
        parts, numbers = calendar.part_of(days[given], part), x[given]
        pairs = set(zip(parts, numbers))
        return 1 < len(set(parts)) == len(set(numbers)) == len(pairs)

    def _warn_of_strays(self) -> None:
        if (clock := self.timing.time) and (
            stray := timing.strays(self.values(clock))
        ).any():
            warnings.warn(
                f"The column {clock!r} lies far from all its other values in the rows at "
                f"positions {np.flatnonzero(stray)[:10].tolist()}, so those are not learned from.",
                stacklevel=2,
            )
