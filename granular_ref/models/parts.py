"""How one model fits and asks another, whether that is ours or the user's."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref.adapters.overrides import (
    has_custom_answer,
    is_built_in,
    is_overridden,
)
from granular_ref.adapters.wrappers import (
    fit_in_groups,
    granular_core,
    inner_model,
    predict_granule,
)
from granular_ref.granules.triangular import as_triangular
from granular_ref.inputs.training import Rows, Training
from granular_ref.models.base import GranularModel
from granular_ref.rules.rule_list import Rules


def seeded(template: Any, seed: int) -> Any:
    """An unfitted copy, with `seed` wherever the template has no seed of its own."""
    fresh = clone(template, safe=False)
    _seed(fresh, seed)
    return fresh


def _seed(model: Any, seed: int) -> None:
    if isinstance(model, FrozenEstimator | type):
        return
    if not hasattr(model, "get_params"):
        if getattr(model, "random_state", seed) is None:
            model.random_state = seed
        return
    ours = isinstance(model, GranularModel)  # these hand their seed down themselves
    for name, value in model.get_params(deep=not ours).items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: seed})
        elif ours:
            _seed(value, seed)


def granular_template(
    estimator: Any, default: GranularModel, seed: int, or_plain: bool = False
) -> Any:
    """A seeded copy of the `estimator` parameter, or of its default.

    With `or_plain`, a regressor with no granules will do.
    """
    template = default if estimator is None else estimator
    inner = granular_core(template)
    answers = inner is not None or (or_plain and hasattr(template, "predict"))
    if not answers or isinstance(template, type) or not hasattr(template, "fit"):
        kind = "a regressor" if or_plain else "a regressor with predict_granule"
        raise ValueError(f"estimator must be {kind}, or None; got {estimator!r}.")
    inherits = isinstance(inner, GranularModel) and not is_overridden(
        inner, "predict_granule"
    )
    if inherits and is_overridden(inner, "predict"):
        raise ValueError(
            f"{type(inner).__name__} has a predict of its own, but a wrapper goes by its "
            "predict_granule. Write that instead; predict then follows it."
        )
    return seeded(template, seed)


def fit_part(template: Any, data: Training, **changes: Any) -> Any:
    """Fit a copy of a template. The user's own code gets a table or an array."""
    part = copy(template) if is_built_in(template) else clone(template, safe=False)
    vars(part).update(changes)
    if is_built_in(part):
        return part.fit(data, data.y)  # `clone` and the checks are slow
    fit_in_groups(part, rows_for(part, data), data.y.copy(), data.groups)
    if isinstance(part, GranularModel):
        part.target_name_ = data.target
        unnamed = not hasattr(part, "feature_names_in_")
        if unnamed and getattr(part, "n_features_in_", None) == len(data.inputs):
            part.input_names_ = list(data.inputs)
    return part


def rows_for(part: Any, rows: Rows) -> Any:
    """Rows as the user's own code takes them: the table, named numbers, or an array."""
    may_read_it = granular_core(part) is not None or inner_model(part) is not None
    if rows.table is not None and getattr(part, "_takes_tables", may_read_it):
        return rows.table
    words_itself = getattr(part, "_takes_tables", False)  # and so needs the names
    if rows.named or words_itself or hasattr(part, "feature_names_in_"):
        return require("pandas", "cli").DataFrame(
            rows.X, columns=rows.inputs, copy=True
        )
    return rows.X.copy()


def granules_of(part: Any, rows: Rows) -> Array:
    """A fitted part's granules for checked rows, shape (n, 3)."""
    encodes_itself = getattr(part, "_takes_tables", False) and is_overridden(
        part, "fit"
    )
    if not (has_custom_answer(part) or encodes_itself):
        return part._granules(rows.X)
    X = rows_for(part, rows)
    if granular_core(part) is None:  # a plain regressor's have no width
        modes = np.ravel(part.predict(X))
        Y = as_triangular(
            np.transpose([modes] * 3), f"The answers of {type(part).__name__}"
        )
    else:
        Y = predict_granule(part, X)
    if len(Y) != len(rows.X):
        raise ValueError(
            f"{type(part).__name__} gave {len(Y)} granules for {len(rows.X)} rows."
        )
    return np.asarray(Y)


def rules_of(part: Any) -> Rules:
    """A fitted part's rules, or a note that it has none."""
    rules = getattr(part, "rules_", None)
    name = type(part).__name__
    if not isinstance(rules, Rules):
        return Rules((), (f"{name} has no rules to show.",))
    if has_custom_answer(part):
        note = f"{name} answers by its own methods, not by these rules alone."
        return replace(rules, notes=(*rules.notes, note))
    return rules
