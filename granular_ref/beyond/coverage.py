"""Coverage by part: a share that holds overall can still fail for some kind of row."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from granular_ref import metrics
from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref.columns import Column, Encoding
from granular_ref.granules.triangular import as_triangular
from granular_ref.inputs.intake import is_table
from granular_ref.rules import markup
from granular_ref.rules.numbers import figures, value_words

PREDICTION = "prediction"
TENTHS = 10
PERIODS = 6
LEVELS = 12  # the most frequent; the others are one part
OTHERS = "any other"


class Part(NamedTuple):
    """Some rows, and how their granules did."""

    by: str  # "prediction", or the name of a column
    part: str
    rows: int
    coverage: float
    width: float


@dataclass(frozen=True, repr=False)
class CoverageByPart:
    """What `coverage_by_part` gives. It prints as text, and shows as a table.

    Examples:
        >>> found = coverage_by_part([1, 5], [[0, 1, 2], [2, 3, 4]])
        >>> [(part.part, part.coverage) for part in found.parts]
        [('1', 1.0), ('3', 0.0)]
    """

    parts: tuple[Part, ...]

    def to_frame(self) -> Any:
        """A DataFrame with the columns `by`, `part`, `rows`, `coverage` and `width`."""
        return require("pandas", "cli").DataFrame(self.parts)

    def table(self) -> markup.Table:
        """A heading, and a row of words for each part."""
        rows = [
            [p.by, p.part, f"{p.rows:,}", f"{p.coverage:.0%}", figures(p.width)]
            for p in self.parts
        ]
        return [list(Part._fields), *rows]

    def __repr__(self) -> str:
        return markup.text_table(self.table())

    def _repr_html_(self) -> str:
        return markup.html_blocks([self.table()])


def coverage_by_part(
    y: ArrayLike,
    granules: metrics.Granules,
    X: Any = None,
    inputs: Collection[str] = (),
) -> CoverageByPart:
    """Coverage by tenth of the prediction; and with a table X, by category and by period.

    `inputs` names further columns of numbers, to be cut into ranges.

    Give it rows that the model has not seen. A part of n rows is itself uncertain, by
    about ±0.6 / √n at a coverage of 0.9.
    """
    metrics.coverage(y, granules)  # checks that they match
    target = np.ravel(y).astype(float)
    Y = as_triangular(granules)
    splits = [(PREDICTION, _ranges(Y.mode, TENTHS, "number"))]
    if X is not None:
        if not is_table(X) or len(X) != len(target):
            raise ValueError(
                f"X must be a DataFrame with a row for each of the {len(target)} targets."
            )
        encoding = Encoding.fit(X)
        numbers = encoding.transform(X)
        for column, span in zip(encoding.columns, encoding.spans):
            if column.levels:
                splits.append((column.name, _levels(column, numbers[:, span])))
            elif column.inputs and (
                column.kind == "date" or column.name in (encoding.clock, *inputs)
            ):
                splits.append(
                    (column.name, _ranges(numbers[:, span.start], PERIODS, column.kind))
                )
    return CoverageByPart(
        tuple(
            Part(
                by,
                name,
                int(rows.sum()),
                metrics.coverage(target[rows], Y[rows]),
                float(Y.width[rows].mean()),
            )
            for by, parts in splits
            for name, rows in parts
            if rows.any()
        )
    )


def calibration(happened: Array, chances: Array) -> markup.Table:
    """By tenth of the chances: their mean, beside how often the event happened."""
    rows = [
        [
            part,
            f"{members.sum():,}",
            f"{chances[members].mean():.1%}",
            f"{happened[members].mean():.1%}",
        ]
        for part, members in _ranges(chances, TENTHS, "number")
    ]
    return [["chance", "rows", "mean chance", "happened"], *rows]


def _ranges(values: Array, count: int, kind: str) -> Iterator[tuple[str, Array]]:
    """About equal parts, in order. Equal values stay together."""
    cuts = np.unique(np.quantile(values, np.arange(1, count) / count, method="lower"))
    for low, high in pairwise([-np.inf, *cuts, np.inf]):
        if (rows := (low < values) & (values <= high)).any():
            ends = (values[rows].min(), values[rows].max())
            words = [value_words(end, kind, np.ptp(values) / TENTHS) for end in ends]
            yield " to ".join(dict.fromkeys(words)), rows


def _levels(column: Column, inputs: Array) -> Iterator[tuple[str, Array]]:
    places = column.level_of(inputs)
    common = np.sort(np.argsort(-column.level_counts(inputs), kind="stable")[:LEVELS])
    for place in common:
        yield column.levels[place], places == place
    yield OTHERS, ~np.isin(places, common)
