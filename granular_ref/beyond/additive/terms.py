"""The terms of the penalised likelihood: what a rule may be, and its prior."""

from dataclasses import dataclass, replace
from math import ceil, prod

import numpy as np

from granular_ref._support.arrays import Array, block_diagonal
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.inflation import FOLLOWED
from granular_ref.beyond.knots import knots, shapes, waves
from granular_ref.columns import Encoding
from granular_ref.columns.calendar import CYCLES, LENGTHS, MONTH_STARTS, YEAR
from granular_ref.columns.dates import days_of, moments_of
from granular_ref.rules.numbers import outward, round_to

PRODUCTS = 40  # the most shapes of a table on two numbers; each of k levels gets 1 / √k of that

ONE = np.ones((1, 1))
MINUTES_A_DAY = 1440
HALF_MONTHS = np.sort(np.append(MONTH_STARTS, MONTH_STARTS + 15.0))


@dataclass(frozen=True, eq=False)
class Term:
    """A sum of shapes on one or two axes, whose coefficients are independent and normal.

    Their variances are `parts @ v`, where v has one unknown for each column of `parts`.
    """

    axes: tuple[Axis, ...]
    shapes: Array  # (cells, coefficients)
    parts: Array  # (coefficients, unknown variances)
    design: Array  # (coefficients, n): each shape at each training row

    @property
    def columns(self) -> set[int]:
        """The positions of its inputs among the user's columns."""
        return {axis.column for axis in self.axes}

    @property
    def plain_prior(self) -> Array:
        """The coefficients' shares of its variance, if all its parts count alike."""
        return self.parts.sum(axis=1) / self.parts.sum()

    def take(self, rows: Array) -> Term:
        """The same term, on some of the training rows."""
        return replace(self, design=self.design[:, rows])


def of_column(j: int, X: Array, encoding: Encoding) -> Term:
    """A value for each level of a category, or a curve along a number.

    A curve has three parts: a straight line, smooth bends, and a rough random walk.
    A trend has no smooth part, and one more point far ahead. A season goes round.
    """
    column = encoding.columns[j]
    if column.levels:
        return _levels(Axis(j, np.empty(0)), len(column.levels), X, encoding)
    x = column.given(X[:, encoding.spans[j]])
    points = knots(x) if len(x) else column.usual[:1]
    if len(points) == 1:
        return _term(Axis(j, points), np.empty((1, 0)), np.empty((0, 0)), X, encoding)
    if column.kind == "season":
        points = np.unique(x)
        points = points if len(points) <= len(HALF_MONTHS) else HALF_MONTHS
        values, sizes = waves(points, YEAR)
        parts = _shares([sizes**2, sizes, np.ones(len(sizes))])
    elif column.name == encoding.clock:
        points = _trend_points(x, points, column.kind)
        values, sizes = shapes(x, points, by_rank=False)
        parts = block_diagonal([ONE, _shares([sizes])])
    else:
        values, sizes = shapes(x, points)
        parts = block_diagonal([ONE, _shares([sizes**2, sizes])])
    return _term(Axis(j, points), values, parts, X, encoding)


def _trend_points(x: Array, points: Array, kind: str) -> Array:
    """The knots of the time, from its very first to one more period past its last.

    Where there are seasons they are a year apart, so that the trend cannot pass for those.
    """
    first, last = outward(x.min(), x.max(), np.ptp(x) / len(points), kind)
    inner = points[1:-1]
    if kind == "date" and last - first >= CYCLES * LENGTHS["season"]:
        inner = days_of(moments_of(inner + YEAR / 2).astype("M8[Y]").astype("M8[D]"))
        inner = inner[(first + YEAR / 2 < inner) & (inner < last - YEAR / 2)]
    elif (
        kind == "date"
    ):  # to whole days if they are far enough apart, or else to minutes
        per_day = 1 if np.ptp(x) > len(points) else MINUTES_A_DAY
        inner = np.rint(inner * per_day) / per_day
    ahead = round_to(last + FOLLOWED * (last - first), (last - first) / len(points))
    return np.unique([first, *inner, last, np.ceil(ahead) if kind == "date" else ahead])


def _shares(parts: list[Array]) -> Array:
    """Each part's variances over the shapes, adding up to 1. No more parts than shapes."""
    found = np.column_stack(parts)[:, : len(parts[0])]
    return found / found.sum(axis=0)


def codes_axis(j: int, X: Array, encoding: Encoding) -> Axis:
    """A cell for each of a column's whole numbers."""
    x = encoding.columns[j].given(X[:, encoding.spans[j]])
    codes, rows = np.unique(x, return_counts=True)
    return Axis(j, codes, rows / len(x))


def of_codes(j: int, X: Array, encoding: Encoding) -> Term:
    """A value for each of a column's whole numbers, whatever their order."""
    axis = codes_axis(j, X, encoding)
    return _levels(axis, len(axis.points), X, encoding)


def level_count(*terms: Term) -> int:
    """How many combinations of levels these inputs have, leaving out those with an order."""
    return prod(len(term.design) for term in terms if not term.axes[0].is_ordered)


def of_pair(first: Term, second: Term) -> Term:
    """What a table adds to its two inputs' own terms: the gentlest products of their shapes."""
    variances = np.outer(first.plain_prior, second.plain_prior).ravel()
    levels = level_count(first, second)
    count = levels * ceil(PRODUCTS / np.sqrt(levels))
    kept = np.argsort(-variances, kind="stable")[:count]
    a, b = np.divmod(kept, len(second.design))
    products = first.shapes[:, None, a] * second.shapes[:, b]
    return Term(
        first.axes + second.axes,
        products.reshape(-1, len(kept)),
        variances[kept, None] / variances[kept].sum(),
        first.design[a] * second.design[b],
    )


def _levels(axis: Axis, count: int, X: Array, encoding: Encoding) -> Term:
    values = np.eye(count) if count > 2 else np.array([[-1.0], [1.0]])
    return _term(axis, values, np.ones((values.shape[1], 1)), X, encoding)


def _term(
    axis: Axis, values: Array, parts: Array, X: Array, encoding: Encoding
) -> Term:
    """A term of these shapes and one more for any gap, each with a mean of 0 over the rows."""
    if encoding.columns[axis.column].has_gaps:
        values, parts = (block_diagonal([matrix, ONE]) for matrix in (values, parts))
    design = axis.blend(values, X, encoding)
    means = design.mean(axis=0)
    return Term(
        (axis,), values - means, parts, np.ascontiguousarray((design - means).T)
    )
