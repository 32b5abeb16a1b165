"""From a table to training data, saying what is left out and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from granular_ref._support.arrays import Array
from granular_ref.columns import cells, dates, roles
from granular_ref.columns.encoding import READING
from granular_ref.columns.roles import HINT, LeftOut
from granular_ref.tables.columns import Column
from granular_ref.tables.reading import Source, read_table
from granular_ref.tables.table import Options, Request, Table

NO_ROLE = "none"  # as the name of a group or a time, says that there is none
FEW_STRAYS = 3
STRAY_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class TrainingData:
    """What a model is fitted on, and an account of how it was read.

    Attributes:
        X: The inputs: numbers, categories and dates, with their gaps. Every regressor
            of ours takes this frame, and the papers' too.
        y: The targets: numbers, or a category of two outcomes.
        groups: Each row's group, for `fit(X, y, groups=groups)`; or None.
        time: The column of X by which the rows run in time, or None.
        lines: Each row's line in the file.
        rows_read: The rows of data in the file, with a target or without.
        notes: What was left out or changed, and why.
    """

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    time: str | None
    lines: pd.Index
    rows_read: int
    notes: list[str]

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
            that repeats.
        time: The column by which rows run in time, or "none". None looks for dates in order.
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
    chooser.time = chooser.named("--time", time)
    groups = chooser.groups(group)
    X = chooser.inputs(seeks_time=time is None)
    lines = table.frame.index
    return TrainingData(X, y, groups, chooser.time, lines, rows_read, table.notes)


def _take_target(table: Table, target: str) -> pd.Series:
    """The targets. Rows without one leave the table."""
    if not target:
        raise ValueError(
            f"Name the column to predict with --target. {table.suggest('')}"
        )
    name = table.column(target)
    column = Column(table, name)
    if column.kind != "number":
        return _take_outcomes(table, column)
    y, stray = column.values("number")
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
        words = ", ".join(repr(own[0]) for own in spellings[:FEW_STRAYS])
        raise ValueError(
            f"The target {column.name!r} must hold numbers, or two words such as No and "
            f"Yes. It has {len(spellings):,}: {words}{', ...' * (len(spellings) > FEW_STRAYS)}."
        )
    table.remark("Left out", codes < 0, f": {column.name!r} is missing")
    table.frame = table.frame[codes >= 0]
    return pd.Series(_categorical(codes[codes >= 0], spellings), name=column.name)


@dataclass
class _Chooser:
    """Gives each column its role, by what the user has said and `roles` can tell."""

    table: Table
    taken: list[str]  # the target and the group
    dropped: set[str]
    asked: set[str]
    exact: set[str]
    time: str | None = None
    day_first: dict[str, bool | None] = field(default_factory=dict)

    def named(self, option: str, name: str | None) -> str | None:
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
        self.asked.add(found)
        return found

    def groups(self, group: str | None) -> pd.Series | None:
        """The named labels, or else the identifier that repeats and has the most groups."""
        counts = {}
        for name, own in self.table.frame.items() if group is None else ():
            is_free = name not in (*self.taken, *self.asked)
            if is_free and roles.is_identifier(name) and not own.is_unique:
                counts[name] = roles.group_count(Column(self.table, name).written)
        most = max(filter(counts.get, counts), key=counts.__getitem__, default=None)
        if not (found := self.named("--group", group) or most):
            return None
        self.taken.append(found)
        labels = Column(self.table, found).written.categories(exact=True)
        return pd.Series(_categorical(*labels), name=found)

    def inputs(self, seeks_time: bool) -> pd.DataFrame:
        """The columns that are inputs, with how they were read."""
        found = {}
        notes = self.table.notes
        for name in self.table.frame.columns.drop(self.taken):
            try:
                found[name] = self._input(name, seeks_time and not self.time)
            except LeftOut as reason:
                notes.append(f"Column {name!r} is left out: {reason}.")
        if not found:
            raise ValueError(
                f"No column is left to predict from. {' '.join(notes[-3:])}"
            )
        X = pd.DataFrame(found, copy=False)
        marks = list(self.table.options.missing)
        X.attrs[READING] = {
            "time": self.time,
            "missing": marks,
            "day_first": self.day_first,
        }
        return X

    def _input(self, name: str, seeks_time: bool) -> Any:
        column = Column(self.table, name)
        asked = name in self.asked
        if name in self.dropped:
            raise LeftOut("you dropped it")
        if roles.is_identifier(name) and not asked:
            raise LeftOut(f"its name says that it is an identifier{HINT}")
        if name not in self.exact and column.kind != "category":
            return self._measure(column, asked, seeks_time)
        if name == self.time:
            raise ValueError(
                f"--time needs dates or numbers, and {name!r} has neither."
            )
        codes, spellings = roles.categories_of(
            column.written, name in self.exact, asked
        )
        if merges := [" = ".join(map(repr, own)) for own in spellings if len(own) > 1]:
            advice = "--categorical keeps spellings apart"
            self.table.notes.append(f"In {name!r}, {'; '.join(merges)}. {advice}.")
        self.table.remark(f"{name!r} is missing on", codes < 0)
        return _categorical(codes, spellings)

    def _measure(self, column: Column, asked: bool, seeks_time: bool) -> Any:
        """A column of numbers, dates or times."""
        name, kind = column.name, column.kind
        if kind == "time" and not asked:
            raise LeftOut(f"it holds times{HINT}")
        try:
            values, stray = column.values(kind)
        except dates.UnclearDates:  # they stop the reading only if they may matter
            readings = (column.values(kind, order)[0] for order in (True, False))
            if asked or (seeks_time and any(map(roles.in_time_order, readings))):
                raise
            raise LeftOut(f"it holds dates{HINT}") from None
        if kind == "number" and roles.are_dates(name, values):
            values, stray = column.values(kind := "date")
        _refuse_many_strays(column, stray)
        if roles.is_the_clock(name, kind, values, asked, seeks_time):
            self.time = name
        column.note_unread("Taken as a gap on", stray)
        self.table.remark(f"{name!r} is missing on", np.isnan(values) & ~stray)
        if kind == "date":
            order = self.table.options.day_first
            self.day_first[name] = (
                dates.is_day_first(column.written.texts) if order is None else order
            )
            return dates.moments_of(values)
        return (
            values
            if kind == "number"
            else np.where(np.isnan(values), None, column.cells)
        )


def _categorical(codes: Array, spellings: list[list[str]]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, [own[0] for own in spellings])


def _refuse_many_strays(column: Column, stray: Array) -> None:
    if stray.sum() > max(FEW_STRAYS, STRAY_SHARE * len(stray)):
        line, word = next(column.cells[stray].items())
        raise ValueError(
            f"{column.name!r} mixes numbers with {stray.sum()} other values, such as {word!r} "
            f"on line {line}. Correct them, or use --missing, --categorical or --drop."
        )
