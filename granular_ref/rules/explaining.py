"""Account for one answer of any model, by its rules and by its inputs."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.granules.triangular import Triangular
from granular_ref.inputs.training import Rows
from granular_ref.rules import attribution, row_words
from granular_ref.rules.categories import indicator_levels
from granular_ref.rules.explanation import Explanation
from granular_ref.rules.rule import Level

if TYPE_CHECKING:
    from granular_ref.models.base import GranularModel


def explain(model: GranularModel, row: Rows) -> Explanation:
    """One row's answer, the rules behind it, and what each column adds."""
    explanation = by_rules(model, row, indicator_levels(model.encoding_))
    start, origin, shares = model._breakdown(row.X)
    breakdown = row_words.breakdown(row, model._columns(), start, origin, shares[0])
    return replace(explanation, breakdown=breakdown)


def by_rules(model: GranularModel, row: Rows, levels: dict[str, Level]) -> Explanation:
    """One row's answer and the rules behind it."""
    account = model._account(row.X, levels)
    Y = Triangular(*model._answer(row)[0].tolist())
    outside = row_words.outside(row, model._columns(), model.input_range_)
    span = float(np.ptp(model.target_range_))
    span = min(span, 100 * Y.width) or span  # so that the three corners print apart
    label = model._label(Y.mode)
    return Explanation.of(model._answer_name(), span, Y, label, account, outside)


def by_inputs(model: GranularModel, X: Array) -> tuple[float, str, Array]:
    """The answer for a reference row, words for it, and each column's Shapley share of the rest."""
    row, origin = reference_row(model)
    shares = attribution.shapley(model._plain_modes, X, row, model._columns().spans)
    return float(model._plain_modes(row[None])[0]), origin, shares


def reference_row(model: GranularModel) -> tuple[Array, str]:
    """The row that an explanation starts from, and words for its answer."""
    if model.input_means_ is not None:
        return model.input_means_, "the answer with every input at its average"
    middle = (model.input_range_ / 2).sum(axis=0)
    if model.encoding_:
        middle = np.concatenate([column.usual for column in model.encoding_.columns])
    return middle, "the answer with every input in the middle of its range"
