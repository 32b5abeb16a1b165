"""Allocation of granularity on a fitted model: cgk section 3.1.

These work on any model that answers from contexts. In a tree or an aggregated model
they concern the top model, and so its inputs.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import trapezoid

from granular_ref import metrics
from granular_ref._support.arrays import Array, map_chunks
from granular_ref._support.parameters import check_number, check_option
from granular_ref.adapters.overrides import require_inherited_answer
from granular_ref.granules import allocation
from granular_ref.granules.triangular import Triangular
from granular_ref.inputs.intake import prediction_rows
from granular_ref.models.base import (
    GranularModel,
    NoContextsError,
)
from granular_ref.models.composite import Composite
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.inference import weighted_corners

ROUNDING = 1e-12  # keeps a row on a bound covered


@dataclass(frozen=True, eq=False)
class Curve:
    """Coverage and specificity at each level of granularity ε.

    Examples:
        >>> model = GranularRegressor(3, 1).fit([[0], [1], [2]], [10, 20, 30])
        >>> output_curve(model, [[0], [2]], [12, 32], levels=[0, 0.1, 0.25]).coverage
        array([0. , 0.5, 1. ])

    References:
        C.-U. Yeom and K.-C. Kwak (2022). [cgk](https://doi.org/10.3390/app12147226),
        section 3.1.
    """

    epsilon: Array
    coverage: Array
    specificity: Array

    @property
    def area(self) -> float:
        """The area under coverage, over specificity. Larger is better."""
        return float(-trapezoid(self.coverage, self.specificity))

    @property
    def best_epsilon(self) -> float:
        """The level with the highest PI."""
        return float(self.epsilon[(self.coverage * self.specificity).argmax()])


def _context_model(model: GranularModel, X: ArrayLike) -> tuple[Any, Array]:
    """The `GranularRegressor` that gives a model's answer, and what it sees of X."""
    part: Any = model
    rows = prediction_rows(model, X).X
    require_inherited_answer(part, "granularity")
    while isinstance(part, Composite):
        require_inherited_answer(part._final_part, "granularity")
        rows = map_chunks(part._final_inputs, rows, len(part._final_part.input_names_))
        part = part._final_part
    if not isinstance(part, GranularRegressor):
        raise NoContextsError(f"{type(part).__name__} does not answer from contexts.")
    return part, rows


def _levels(levels: ArrayLike) -> Array:
    for epsilon in np.ravel(levels).tolist():
        check_number("epsilon", epsilon, 0)
    return np.sort(np.ravel(levels)).astype(float)


def _widened(top: Any, Z: Array, epsilon: float, kind: str, y_train: Any) -> Triangular:
    check_option("kind", kind, ("uniform", "flexible"))
    base = top.rule_base_
    a = base.consequents[:, 1]
    if kind == "uniform":
        ends = allocation.uniform_interval(a, epsilon)
    elif y_train is None:
        raise ValueError('kind="flexible" needs y_train, the training targets.')
    else:
        metrics.target_range(y_train)
        levels = allocation.gaussian_levels(a, np.asarray(y_train, float), epsilon)
        ends = allocation.flexible_interval(a, *levels)
    A = Triangular(ends.lower, a, ends.upper)

    def answer(rows: Array) -> Array:
        return np.asarray(weighted_corners(base.firing_strengths(rows, top.backend), A))

    return Triangular(*map_chunks(answer, Z, 3).T) + base.bias


def allocate(
    model: GranularModel,
    X: ArrayLike,
    epsilon: float,
    kind: str = "uniform",
    y_train: ArrayLike | None = None,
) -> Triangular:
    """The model's answers when each rule's modal value is widened by ε.

    These intervals take the place of the contexts' feet. ε is the paper's ε0, a
    share of each parameter. "uniform" is cgk (15) and (16). "flexible" is (17) and
    (18), and needs the training targets.
    """
    check_number("epsilon", epsilon, 0)
    return _widened(*_context_model(model, X), epsilon, kind, y_train)


def output_curve(
    model: GranularModel,
    X: ArrayLike,
    y: ArrayLike,
    kind: str = "uniform",
    y_train: ArrayLike | None = None,
    levels: ArrayLike | None = None,
) -> Curve:
    """How the granules of `allocate` trade specificity for coverage of y.

    Without `levels` this is the whole curve, exactly: a step up at each ε that first covers
    a row, on to where no specificity is left. The paper widens a value by a share of itself,
    so the curve depends on the target's origin: it differs between °C and kelvin, and a
    rule whose value is near 0 hardly widens at all.
    """
    span = metrics.target_range(y)
    unit = _widened(*_context_model(model, X), 1.0, kind, y_train)  # linear in ε
    metrics.coverage(y, unit)  # checks that they match
    errors = np.ravel(y) - unit.mode
    reach = np.where(errors < 0, unit.mode - unit.lower, unit.upper - unit.mode)
    with np.errstate(divide="ignore"):
        needed = np.divide(
            np.abs(errors), reach, out=np.zeros(len(reach)), where=errors != 0
        )
    return _curve(needed, unit.width / span, levels)


def prototype_curve(
    model: GranularModel, X: ArrayLike, levels: ArrayLike | None = None
) -> Curve:
    """How the boxes of cgk (19) trade specificity, 1 - 2ε, for coverage of the rows.

    Without `levels` this is the whole curve, exactly.
    """
    top, Z = _context_model(model, X)
    V = top.cluster_centers_
    reach = allocation.granular_prototypes(
        0 * V[0], 1.0, np.ptp(top.input_range_, axis=0)
    ).upper

    def first_covered(rows: Array) -> Array:
        needed = np.full(len(rows), np.inf)
        for v in V:
            gaps = np.abs(rows - v)
            with np.errstate(divide="ignore"):
                np.divide(gaps, reach, out=gaps, where=gaps > 0)
            needed = np.minimum(needed, gaps.max(axis=1))
        return needed[:, None]

    return _curve(map_chunks(first_covered, Z, 1)[:, 0], np.array([2.0]), levels)


def _curve(needed: Array, widths: Array, levels: ArrayLike | None) -> Curve:
    """The curve of rows that are covered from these ε on, at these widths per unit of ε."""
    needed = np.sort(needed)
    widths = np.sort(widths)
    if levels is None:
        steps = np.unique(needed[np.isfinite(needed)])
        last = max([0, *steps[-1:], *(1 / widths[widths > 0][:1])])
        epsilon = np.concatenate([[0], steps.repeat(2), [last]])
        covered = np.append(0, needed.searchsorted(steps, "right")).repeat(2)
    else:
        epsilon = _levels(levels)
        covered = needed.searchsorted(epsilon * (1 + ROUNDING), "right")
    # Specificity is the mean of max(0, 1 - ε w), to which only the narrowest widths add.
    with np.errstate(divide="ignore"):
        narrow = widths.searchsorted(1 / epsilon)
    specificity = (narrow - epsilon * np.append(0, widths.cumsum())[narrow]) / len(
        widths
    )
    return Curve(epsilon, covered / len(needed), specificity.clip(0))
