"""From a table to training data, saying what is left out and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from granular_ref._support.arrays import Array
from granular_ref.columns import cells, dates, roles, timing, values
from granular_ref.columns.encoding import READING
from granular_ref.columns.roles import HINT, LeftOut
from granular_ref.columns.written import Parsed
from granular_ref.tables.columns import Column
from granular_ref.tables.reading import Source, read_table
from granular_ref.tables.table import Options, Request, Table

NO_ROLE = "none"  # as the name of a group or a time, says that there is none
SHOWN_WORDS = 3


@dataclass(frozen=True, eq=False)
class TrainingData:
    """What a model is fitted on, and an account of how it was read.

    Attributes:
        X: The inputs: numbers, categories and dates, with their gaps. Every regressor
            of ours takes this frame, and the papers' too.
        y: The targets: numbers, or a category of two outcomes.
        groups: Each row's group, for `fit(X, y, groups=groups)`; or None.
        time: The column of X that is the time, or None.
        lines: Each row's line in the file.
        rows_read: The rows of data in the file, with a target or without.
        notes: What was left out or changed, and why.
        unit: In a panel, the column of X that says whose series a row is of.
    """

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    time: str | None
    lines: pd.Index
    rows_read: int
    notes: list[str]
    unit: str | None = None

    @property
    def inputs(self) -> list[str]:
        """The names of the columns of X."""
        return list(self.X)


def read_training(
    path: Source,
    target: str,
    options: Options | None = None,
    drop: Sequence[str] = (),
    use: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
) -> TrainingData:
    """Read a file for fitting. Every row that has a target is kept.

    Args:
        path: A CSV, TSV, white-space or Excel file, or a DataFrame.
        target: The target's name, its number from 1, or "last".
        options: Answers for a file that is ambiguous.
        drop: Columns to leave out.
        use: Columns to keep as inputs though they look like identifiers or dates.
        categorical: Columns to read as categories, exactly as they are spelt.
        group: The column of each row's group, or "none". None looks for an identifier
            that repeats, unless that is the unit of a panel.
        time: The column that is the time, or "none". None looks for dates or years.
    """
    table = read_table(path, options or Options(), Request([target], categorical))
    rows_read = len(table.frame)
    y = _take_target(table, target)
    chooser = _Chooser(
        table,
        taken=[y.name],
        dropped=set(map(table.column, drop)),
        asked=set(map(table.column, [*use, *categorical])),
        exact=set(map(table.column, categorical)),
    )
    groups = chooser.roles(time, group)
    X = chooser.inputs()
    lines = table.frame.index
    return TrainingData(
        X, y, groups, chooser.time, lines, rows_read, table.notes, chooser.unit
    )


def _take_target(table: Table, target: str) -> pd.Series:
    """The targets. Rows without one leave the table."""
    if not target:
        raise ValueError(
            f"Name the column to predict with --target. {table.suggest('')}"
        )
    name = table.column(target)
    column = Column(table, name)
    if column.kind != "number" and not column.is_numeric:
        return _take_outcomes(table, column)
    y, stray, _ = column.parse("number")
    _refuse_many_strays(column, stray)
    if (gaps := np.isnan(y)).all():
        raise ValueError(f"The target {name!r} is empty.")
    column.note_unread("Left out", stray)
    table.remark("Left out", gaps & ~stray, f": {name!r} is missing")
    table.frame = table.frame[~gaps]
    return pd.Series(y[~gaps], name=name)


def _take_outcomes(table: Table, column: Column) -> pd.Series:
    """A target of two words, such as No and Yes."""
    codes, spellings = column.written.categories(exact=False)
    if len(spellings) != 2:
        words = ", ".join(repr(group[0]) for group in spellings[:SHOWN_WORDS])
        raise ValueError(
            f"The target {column.name!r} must hold numbers, or two words such as No and "
            f"Yes. It has {len(spellings):,}: {words}{', ...' * (len(spellings) > SHOWN_WORDS)}."
        )
    table.remark("Left out", codes < 0, f": {column.name!r} is missing")
    table.frame = table.frame[codes >= 0]
    return pd.Series(_categorical(codes[codes >= 0], spellings), name=column.name)


@dataclass
class _Chooser:
    """Gives each column its role, by what the user has said and the columns show."""

    table: Table
    taken: list[str]  # the target and the group
    dropped: set[str]
    asked: set[str]
    exact: set[str]
    time: str | None = None
    unit: str | None = None
    parsed: dict[str, Parsed] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.columns = {name: Column(self.table, name) for name in self.table.frame}

    def roles(self, time: str | None, group: str | None) -> pd.Series | None:
        """Settle the time and the unit. Returns the groups, if the rows are in any."""
        self.time = self._named("--time", time)
        if self.time and self._kind(self.time) == "category":
            raise ValueError(
                f"--time needs dates or numbers, and {self.time!r} has neither."
            )
        if chosen := self._named("--group", group):
            self.taken.append(chosen)
        if self.time or time is None:
            free = (
                name
                for name in self.columns
                if name not in (*self.taken, *self.dropped)
            )
            kinds = {name: self._kind(name) for name in free}
            self.time, unit = timing.find(kinds, cache(self._values), self.time)
            self.unit = None if chosen else unit
        if group is None and not self.unit and (chosen := self._repeated_identifier()):
            self.taken.append(chosen)
        if not chosen:
            return None
        labels = self.columns[chosen].written.categories(exact=True)
        return pd.Series(_categorical(*labels), name=chosen)

    def inputs(self) -> pd.DataFrame:
        """The columns that are inputs, with how they were read."""
        found = {}
        notes = self.table.notes
        for name in self.table.frame.columns.drop(self.taken):
            try:
                found[name] = self._input(self.columns[name])
            except LeftOut as reason:
                notes.append(f"Column {name!r} is left out: {reason}.")
        if not found:
            raise ValueError(
                f"No column is left to predict from. {' '.join(notes[-3:])}"
            )
        X = pd.DataFrame(found, copy=False)
        self.time, self.unit = (
            name if name in found else None for name in (self.time, self.unit)
        )
        X.attrs[READING] = {
            "time": self.time,
            "unit": self.unit,
            "missing": list(self.table.options.missing),
            "styles": {
                name: tuple(parsed.style) for name, parsed in self.parsed.items()
            },
        }
        return X

    def _named(self, option: str, name: str | None) -> str | None:
        """The column that --time or --group names, if any."""
        if name is None or (cells.key(name) == NO_ROLE and not self.table.find(name)):
            return None
        if (found := self.table.column(name)) in (
            *self.taken,
            *self.dropped,
            self.time,
        ):
            raise ValueError(
                f"{option} cannot be {found!r}: it is the target, the time or dropped."
            )
        return found

    def _kind(self, name: str) -> str:
        return "category" if name in self.exact else self.columns[name].kind

    def _parse(self, name: str) -> Parsed:
        if name not in self.parsed:
            self.parsed[name] = self.columns[name].parse(self._kind(name))
        return self.parsed[name]

    def _values(self, name: str) -> Array:
        if self._kind(name) == "category" or roles.is_identifier(name):
            return self.columns[name].written.numbered()
        return self._parse(name).values

    def _repeated_identifier(self) -> str | None:
        """Of the identifiers that repeat, the one with the most groups."""
        counts = {
            name: roles.group_count(column.written)
            for name, column in self.columns.items()
            if roles.is_identifier(name)
            and name not in (*self.taken, *self.asked, self.time)
            and not column.cells.is_unique
        }
        return max(filter(counts.get, counts), key=counts.__getitem__, default=None)

    def _input(self, column: Column) -> Any:
        name = column.name
        asked = name in (*self.asked, self.time, self.unit)
        if name in self.dropped:
            raise LeftOut("you dropped it")
        if roles.is_identifier(name) and not asked:
            raise LeftOut(f"its name says that it is an identifier{HINT}")
        if name != self.unit and self._kind(name) != "category":
            return self._measure(column, asked)
        codes, spellings = roles.categories_of(
            column.written, name in self.exact, asked
        )
        if merges := [
            " = ".join(map(repr, group)) for group in spellings if len(group) > 1
        ]:
            advice = "--categorical keeps spellings apart"
            self.table.notes.append(f"In {name!r}, {'; '.join(merges)}. {advice}.")
        self.table.remark(f"{name!r} is missing on", codes < 0)
        return _categorical(codes, spellings)

    def _measure(self, column: Column, asked: bool) -> Any:
        """A column of numbers, dates or times. A time of day goes with a date."""
        name, kind = column.name, column.kind
        if not asked and (kind == "date" or (kind == "time" and not self.time)):
            raise LeftOut(f"it holds {kind}s{HINT}")
        numbers, stray, style = self._parse(name)
        _refuse_many_strays(column, stray)
        roles.require_measure(name, numbers, asked)
        column.note_unread("Taken as a gap on", stray)
        self.table.remark(f"{name!r} is missing on", np.isnan(numbers) & ~stray)
        if style.first_year:
            self.table.notes.append(
                f"In {name!r}, a year of two digits is taken to be from {style.first_year} "
                f"to {style.first_year + dates.CENTURY - 1}."
            )
        if kind == "date":
            return dates.moments_of(numbers)
        return (
            numbers
            if kind == "number"
            else np.where(np.isnan(numbers), None, column.cells)
        )


def _categorical(codes: Array, spellings: list[list[str]]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, [group[0] for group in spellings])


def _refuse_many_strays(column: Column, stray: Array) -> None:
    if values.has_many_strays(stray):
        line, word = next(column.cells[stray].items())
        raise ValueError(
            f"{column.name!r} mixes numbers with {stray.sum()} other values, such as {word!r} "
            f"on line {line}. Correct them, or use --missing, --categorical or --drop."
        )
