"""The rows that are not data: totals, statistics, remarks and the header again."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.columns import cells, dates, values
from granular_ref.tables.columns import Column
from granular_ref.tables.table import Table

TOTAL = re.compile(r"(?i)((grand |sub-?)?totals?|summe|gesamt):?")
STATISTIC = re.compile(
    r"(?i)(sum|mean|average|avg|median|sd|std|std?\.? ?dev|min(imum)?|max(imum)?|count):?"
)
NOTE = re.compile(r"(?i)#( |$)|(source|note)s?:")
SENTENCE = re.compile(r"^[`#*]|:|\w+ \w+ \w+")  # a remark, if it is alone in its row
MOST_TOTALS = 0.25  # of the rows; more make "total" a category
LEAST_TERMS = 3  # of a sum that has no label
ROUNDING = 1e-4
LONGEST_FOOTER = 50
SOME_ROWS = 200  # are enough to tell which columns are empty


def leave_out_non_data(table: Table, header: Sequence[str], every_row: bool) -> None:
    """Drop such rows, with a note. With `every_row`, only the last ones, so that none shifts."""

    def leave_out(rows: Array, why: str) -> None:
        if rows.any() and not rows.all():
            table.remark("Left out", rows, f": {why}")
            table.frame = table.frame[~rows]

    leave_out(_footer(table, every_row), "totals or remarks below the data")
    if not every_row:
        leave_out(_repeats(table, header), "the header again")
        leave_out(_labelled(table), "a total or a remark")
        leave_out(_sums(table), "it sums the rows above")


def _footer(table: Table, every_row: bool) -> Array:
    """The last rows, as far as each is a remark, or has a label that no other row has."""
    frame = table.frame
    width = int(np.count_nonzero(frame.head(SOME_ROWS).count()))
    written = cache(lambda j: Column(table, j).written)
    end = len(frame)
    earliest = max(end - LONGEST_FOOTER, 1)
    while width > 1 and end > earliest and len(row := frame.iloc[end - 1].dropna()):
        label = values.label(row.iloc[0])
        if not _is_label(label, len(row), width, every_row):
            break
        if written(row.index[0]).where(label.__eq__)[: end - 1].any():
            break
        end -= 1
    return np.arange(len(frame)) >= end


def _is_label(text: str, filled: int, width: int, every_row: bool) -> bool:
    """Whether the first of a row's `filled` cells tells that it is not data."""
    if cells.kind_of([text], 1) != "category" or text.lower() in cells.MISSING:
        return False
    if TOTAL.fullmatch(text) or (NOTE.match(text) and filled != width):
        return True
    if every_row:
        return filled == 1 and bool(SENTENCE.search(text))
    return filled == 1 or bool(STATISTIC.fullmatch(text))


def _repeats(table: Table, header: Sequence[str]) -> Array:
    """The rows in which most cells are names from the header."""
    names = {name.casefold() for name in header if name}
    texts = table.frame.select_dtypes(exclude="number")
    hits = np.zeros(len(texts))
    for j in texts if 2 * texts.shape[1] > len(names) else ():
        hits += Column(table, j).written.where(lambda text: text.casefold() in names)
    return 2 * hits > max(len(names), 2)


def _labelled(table: Table) -> Array:
    """The rows that their first cell calls a total; or among numbers, a statistic or a comment."""
    first = Column(table, table.frame.head(SOME_ROWS).count().gt(0).idxmax())
    if first.is_numeric:
        return np.zeros(len(table.frame), bool)
    written = first.written
    totals = written.where(TOTAL.fullmatch)
    if first.kind != "category":
        return totals | written.where(STATISTIC.fullmatch) | written.where(NOTE.match)
    names = {f"{text} Total" for text in written.texts}  # as Excel words a subtotal
    subtotals = written.where(names.__contains__)
    subtotals &= ~first.cells.duplicated(keep=False).to_numpy()
    return subtotals | (totals & (totals.mean() < MOST_TOTALS))


def _sums(table: Table) -> Array:
    """The last row, if its numbers, of which there are several, sum those above."""
    rows = np.zeros(len(table.frame), bool)
    matches = 0
    for j, cell in table.frame.iloc[-1].dropna().items():
        if not cells.marks(str(cell)):
            continue
        column = Column(table, j)
        numbers = column.cells.to_numpy()
        if not column.is_numeric:
            numbers = column.written.parse(
                "number", table.decimal or ".", dates.Style()
            ).values
        terms = np.nan_to_num(numbers[:-1], posinf=0, neginf=0)
        if np.count_nonzero(terms) >= LEAST_TERMS:
            if not np.isclose(terms.sum(), numbers[-1], rtol=ROUNDING, atol=0):
                return rows
            matches += 1
    rows[-1] = matches > 1
    return rows
