"""How good the answers were, where the file to predict has the target too."""

import numpy as np

from granular_ref import metrics
from granular_ref._support.arrays import Array
from granular_ref.beyond.evaluation import chance_scores
from granular_ref.columns import outcomes
from granular_ref.models.base import GranularModel
from granular_ref.rules.numbers import figures
from granular_ref.tables.columns import Column
from granular_ref.tables.prediction import Inputs


def scored(model: GranularModel, inputs: Inputs, Y: Array) -> str | None:
    """A sentence on the rows that have both an answer and a target, if any do."""
    try:
        y = _targets(model, inputs)
    except ValueError as error:  # the answers stand, whatever is wrong with the targets
        return f"The answers could not be scored. {error}"
    if y is None or not (both := ~np.isnan(y) & inputs.usable).any():
        return None
    y, Y = y[both], Y[both]
    opening = f"On the {len(y):,} row{'s' * (len(y) > 1)} with {model.target_name_!r}"
    if getattr(model, "_gives_chances", False):
        low, high = model.target_range_
        happened, chances = y == high, (Y[:, 1] - low) / (high - low)
        scores = chance_scores(happened, chances)
        return (
            f"{opening}, the log loss is {figures(scores['log_loss'])} and the Brier score "
            f"{figures(scores['brier_score'])}. The chances add up to "
            f"{figures(chances.sum())}, and it happened {happened.sum():,} times."
        )
    rmse = np.hypot.reduce(y - Y[:, 1], initial=0) / np.sqrt(len(y))
    return (
        f"{opening}, the intervals cover {metrics.coverage(y, Y):.1%}, "
        f"and the RMSE is {figures(rmse)}."
    )


def _targets(model: GranularModel, inputs: Inputs) -> Array | None:
    if (name := inputs.table.find(model.target_name_)) is None:
        return None
    column = Column(inputs.table, name)
    if words := getattr(model, "outcomes_", None):
        return outcomes.positions(list(column.written.texts), words)[
            column.written.codes
        ]
    return column.parse("number").values
