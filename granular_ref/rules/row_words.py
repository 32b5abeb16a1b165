"""One row's values, as an explanation words them."""

from collections.abc import Iterator

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.columns import Column, Encoding
from granular_ref.columns.column import GAP
from granular_ref.inputs.training import Rows
from granular_ref.rules.explanation import Breakdown, Share
from granular_ref.rules.numbers import value_words

UNKNOWN = "unknown"


def _value(column: Column, inputs: Array) -> str:
    if column.kind == "category":
        return column.levels[column.level_of(inputs[None])[0]] if column.levels else ""
    if column.has_gaps and inputs[1]:
        return GAP
    if column.kind in ("date", "season"):
        return value_words(inputs[0], column.kind)
    return f"{inputs[0]:.15g}" if len(column.codes) else f"{inputs[0]:g}"


def values(rows: Rows, encoding: Encoding) -> Iterator[str]:
    for j, (column, span) in enumerate(zip(encoding.columns, encoding.spans)):
        unknown = rows.unknown is not None and rows.unknown[0, j]
        yield UNKNOWN if unknown else _value(column, rows.X[0, span])


def outside(rows: Rows, encoding: Encoding, bounds: Array) -> tuple[str, ...]:
    """Words for each column that lies outside its training range, or is unknown."""
    found = []
    unknown = encoding.with_unseen_codes(rows.X, rows.unknown)
    beyond = (rows.X[0] < bounds[0]) | (rows.X[0] > bounds[1])
    for j, (column, span) in enumerate(zip(encoding.columns, encoding.spans)):
        if unknown is not None and unknown[0, j]:
            found.append(
                f"{column.name} is missing, or has a value that was rare or unseen"
            )
        elif column.kind != "category" and beyond[span.start]:
            ends = np.array([rows.X[0], *bounds])[:, span] * [1, 0][: len(column.usual)]
            value, low, high = (_value(column, end) for end in ends)
            found.append(f"{column.name} is {value}, and training saw {low} to {high}")
    return tuple(found)


def breakdown(
    rows: Rows, encoding: Encoding, start: float, origin: str, adds: Array
) -> Breakdown:
    """What each column adds, the largest first."""
    shares = map(Share, encoding.names, values(rows, encoding), adds.tolist())
    return Breakdown(start, origin, tuple(sorted(shares, key=lambda s: -abs(s.adds))))
