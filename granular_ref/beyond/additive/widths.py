"""(A7): the additive model's intervals, from its held-out errors."""

from dataclasses import dataclass, replace

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.dependence import few_that_matter
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.additive.rounding import to_share
from granular_ref.beyond.additive.scorecard import Table, Widths, values_at
from granular_ref.beyond.spreads import Errors, fit_spreads
from granular_ref.columns import Encoding
from granular_ref.rules.numbers import outward, round_to

RANKS = (0.02, 0.5, 0.98)  # of the modes at which the spreads are stated
#: First penalties, as in `spreads.FIRST`. These few parameters may move more freely.
FIRST = np.array([0.5, 50, 3, 20, 20])
#: Of a printed spread or factor; a tenth would move the coverage by 0.015.
FINENESS = 0.01
#: Of the evidence for a factor, which is then rarely there by chance.
FACTOR_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Shape:
    """Widths whose size is still open."""

    widths: Widths
    encoding: Encoding

    def sides(self, X: Array, answers: Array) -> Array:
        """The left and right spreads, shape (2, n)."""
        return self.widths.at(answers[:, 1], X, self.encoding)

    def stretched(self, factor: float) -> Widths:
        """The widths at this size, in round numbers. No more than all of a mode is taken off."""
        widths = self.widths
        factor *= 1 + FINENESS / 2  # so that rounding never uncovers a tied error
        below, above = (
            to_share(side * factor, FINENESS) for side in (widths.below, widths.above)
        )
        return replace(
            widths, below=below.clip(max=1) if widths.relative else below, above=above
        )


def _stated_at(modes: Array, at: Array) -> tuple[Array, Array]:
    """Round marks among these modes, and the degree in each of the modes `at`."""
    marks = np.quantile(modes, RANKS)
    steps = np.minimum(np.ptp(marks) or np.inf, np.abs(marks)) / 10
    marks = np.unique(np.vectorize(round_to)(marks, steps))
    return marks, np.array(
        [np.interp(at, marks, indicator) for indicator in np.eye(len(marks))]
    )


def of_chances(chances: Array, variances: Array, encoding: Encoding) -> Shape:
    """Standard errors in log-odds, from each row's chance and the variance of its log-odds."""
    marks, z = _stated_at(chances, chances)
    errors = np.sqrt((z @ variances + variances.mean()) / (z.sum(axis=1) + 1))
    return Shape(Widths(marks, errors, errors, False, []), encoding)


def from_errors(
    errors: Errors, modes: Array, relative: bool, encoding: Encoding
) -> tuple[Shape, Array]:
    """Spreads that follow the mode, times a factor for each input that they clearly follow.

    `modes` are the finished model's, for the held-out rows.
    """
    if relative:
        errors = errors._replace(values=errors.values / errors.modes)
    marks, z = _stated_at(modes, errors.modes)
    conditions = _conditions(errors.X, encoding)
    degrees = values_at(conditions, errors.X, encoding)
    chosen = _followed(z, degrees, errors)
    means, deviations = degrees[chosen].mean(axis=1), degrees[chosen].std(axis=1)
    t = (degrees[chosen] - means[:, None]) / deviations[:, None]
    spreads, optimism = fit_spreads(z, t, errors, FIRST)

    rates = spreads.growth / deviations
    logs: dict[Axis, Array] = {}
    for place, rate, mean in zip(chosen, rates, means):
        (axis,) = conditions[place].axes
        logs[axis] = logs.get(axis, 0) + rate * (conditions[place].values - mean)
    least = np.exp(sum(log_factors.min() for log_factors in logs.values()))
    factors = [
        Table(
            [axis], np.log(to_share(np.exp(log_factors - log_factors.min()), FINENESS))
        )
        for axis, log_factors in logs.items()
    ]
    widths = Widths(
        marks, least * spreads.left, least * spreads.right, relative, factors
    )
    return Shape(widths, encoding), optimism


def _conditions(X: Array, encoding: Encoding) -> list[Table]:
    """Degrees from 0 to 1 that widths may follow: each level, and a ramp along each number."""
    found = []
    for j, (column, span) in enumerate(zip(encoding.columns, encoding.spans)):
        if column.levels:
            axis = Axis(j, np.empty(0))
            found += [
                Table([axis], indicator[:, None]) for indicator in column.codebook.T
            ]
        elif (
            column.kind not in ("category", "season")
            and column.name != encoding.clock
            and not len(column.codes)
        ):
            x = column.given(X[:, span])
            if not len(x) or not np.ptp(x):
                continue
            low, high = np.quantile(x, RANKS[::2], method="nearest")
            if low == high:
                continue
            axis = Axis(j, np.array(outward(low, high, high - low, column.kind)))
            cells = np.eye(axis.size(encoding))
            found += [Table([axis], indicator[:, None]) for indicator in cells[1:]]
    return found


def _followed(z: Array, degrees: Array, errors: Errors) -> list[int]:
    """The conditions that the errors' size follows beyond chance, given the mode."""
    if not len(degrees):
        return []
    known = np.linalg.qr(z.T)[0]
    sizes = np.sqrt(np.abs(errors.values) / np.abs(errors.values).mean())
    table = np.vstack([degrees, sizes])
    table -= table @ known @ known.T
    return few_that_matter(table[:-1], table[-1], errors.weight * FACTOR_WEIGHT)
