"""From a table to the columns that a fitted model expects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from granular_ref import columns
from granular_ref._support.arrays import Array
from granular_ref.columns import dates
from granular_ref.models.base import GranularModel
from granular_ref.tables.columns import Column
from granular_ref.tables.reading import Source, read_table
from granular_ref.tables.table import Options, Request, Table

NO_ANSWER = "No prediction for"
WIDER = "A wider interval for"
SHOWN = 5


@dataclass(frozen=True, eq=False)
class Inputs:
    """One row of X per row of the table. `usable` is False for those that cannot be read."""

    X: pd.DataFrame
    usable: Array
    table: Table


def read_inputs(
    path: Source,
    model: GranularModel,
    options: Options | None = None,
    keep: Sequence[str] = (),
) -> Inputs:
    """Read a file for prediction. Columns are matched by name, and others ignored.

    Those in `keep` stay in the result's `table` as they are written.
    """
    encoding = model._columns()
    names = [column.name for column in encoding.given]
    request = Request(names, [*model.categories_, *keep], every_row=True)
    table = read_table(path, options or Options(), request)
    marks = [*table.options.missing, *encoding.missing]
    table.options = replace(table.options, missing=marks)
    found = {name: table.find(name) for name in names}
    if absent := [name for name, match in found.items() if match is None]:
        listed = ", ".join(map(repr, absent[:10]))
        raise ValueError(
            f"The file lacks {listed}, which the model needs. {table.suggest(absent[0])}"
        )
    values = {}
    unusable = np.zeros(len(table.frame), bool)
    all_unknown = ~unusable
    unknowns = []
    for known in encoding.given:
        column = Column(table, found[known.name])
        read = _categories if known.kind == "category" else _numbers
        values[known.name], stray, unknown, why = read(column, known)
        column.note_unread(NO_ANSWER, stray)
        unusable |= stray
        all_unknown &= unknown | stray
        unknowns.append((unknown, why))

    if model.encoding_ is None:  # one of the papers' models, which takes numbers alone
        all_unknown = np.any([unknown for unknown, _ in unknowns], axis=0)
    unusable |= all_unknown
    for unknown, why in unknowns:
        table.remark(NO_ANSWER, unknown & all_unknown, f": {why}")
        table.remark(WIDER, unknown & ~unusable, f": {why}")
    return Inputs(pd.DataFrame(values, copy=False), ~unusable, table)


def _numbers(column: Column, known: columns.Column) -> tuple[Any, Array, Array, str]:
    """Its values, the rows that cannot be read, those that the model does not know, and why."""
    values, stray, _ = column.parse(known.kind, known.style)
    unknown = np.isnan(values) & ~stray & (not known.has_gaps)
    if len(known.codes):
        unknown |= ~np.isnan(values) & ~np.isin(values, known.codes)
        return (
            values,
            stray,
            unknown,
            f"{column.name!r} is missing, or a code that training did not see",
        )
    found = dates.moments_of(values) if known.kind == "date" else values
    return found, stray, unknown, f"{column.name!r} is missing"


def _categories(column: Column, known: columns.Column) -> tuple[Any, Array, Array, str]:
    """As `_numbers`."""
    codes, texts = column.written.codes, column.written.texts
    places = known.places(texts, column.table.options.missing)
    unknown = (places < 0)[codes] & bool(known.levels)
    strange = texts[pd.unique(codes[unknown])[:SHOWN]]
    names = " or ".join(repr(text) if text else "missing" for text in strange)
    why = f"{column.name!r} is {names}, which training saw rarely or never"
    labels = np.array([*known.levels, ""], object)[places]
    spelt = pd.Categorical(np.where(places < 0, texts, labels))[codes]
    return spelt, np.zeros(len(codes), bool), unknown, why
