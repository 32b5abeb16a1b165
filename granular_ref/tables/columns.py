"""One column of a table, read by what the user has said and the file shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from granular_ref._support.arrays import Array
from granular_ref.columns import cells, dates, values
from granular_ref.columns.written import Parsed, Written
from granular_ref.tables.table import Table

SHOWN_WORDS = 5


@dataclass
class Column:
    """A column of a table, by its name."""

    table: Table
    name: Any

    @property
    def cells(self) -> pd.Series:
        """The cells as read, by line."""
        return self.table.frame[self.name]

    @property
    def is_numeric(self) -> bool:
        """Whether pandas has already made numbers of it."""
        return self.cells.dtype.kind in "fiu"

    @cached_property
    def written(self) -> Written:
        """The cells as text."""
        return values.written(self.cells, self.table.options.missing)

    @cached_property
    def kind(self) -> str:
        """What most cells are: "number", "date", "time" or "category"."""
        series = nw.from_native(self.cells.rename(str(self.name)), series_only=True)
        text = None if self.is_numeric else self.written
        return values.kind_of(series, self.table.options.missing, text)

    def parse(self, kind: str, style: dates.Style | None = None) -> Parsed:
        """Each row's number, days or hours. What the user says of dates overrules `style`."""
        options = self.table.options
        style = style or dates.Style()
        if options.day_first is not None:
            style = style._replace(day_first=options.day_first)
        if self.is_numeric and kind == "number":
            numbers = self.cells.to_numpy(float)
            stray = np.isinf(numbers)
        else:
            mark = self._mark() if kind == "number" else "."
            numbers, stray, style = self.written.parse(kind, mark, style)
        gaps = stray | np.isin(numbers, cells.marked_numbers(options.missing))
        return Parsed(
            np.where(gaps, np.nan, numbers) if gaps.any() else numbers, stray, style
        )

    def _mark(self) -> str:
        """The decimal mark: by this column's evidence, or else by the file's."""
        table = self.table
        texts = self.written.texts
        if mark := table.options.decimal or cells.decimal_mark(texts) or table.decimal:
            return mark
        for code, text in enumerate(texts):
            may_group = "." in text and ("€" in text or table.separator == ";")
            if ("," in text or may_group) and cells.marks(text):
                raise ValueError(
                    f"Line {self.cells.index[self.written.codes == code][0]}: {text!r} in "
                    f"{self.name!r} could be a decimal or thousands; pass --decimal point "
                    "or --decimal comma."
                )
        return "."

    def note_unread(self, fate: str, stray: Array) -> None:
        """Tell of the cells that are neither values nor gaps."""
        words = [
            repr(str(w).strip()[:30]) for w in self.cells[stray].unique()[:SHOWN_WORDS]
        ]
        self.table.remark(
            fate, stray, f": cannot read {', '.join(words)} in {self.name!r}"
        )
