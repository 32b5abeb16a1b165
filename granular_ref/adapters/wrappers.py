"""Reach a granular model through scikit-learn's pipelines, searches and target transforms."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context, get_config
from sklearn.frozen import FrozenEstimator
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter
lazy from sklearn.compose import TransformedTargetRegressor
lazy from sklearn.pipeline import Pipeline

from granular_ref._support.arrays import Array
from granular_ref.granules.triangular import Triangular, as_triangular


def inner_model(estimator: Any) -> Any:
    """What a scikit-learn pipeline, search or wrapper holds; otherwise None."""
    if isinstance(estimator, Pipeline):
        return estimator[-1]
    if isinstance(estimator, TransformedTargetRegressor):
        return getattr(estimator, "regressor_", estimator.regressor)
    if isinstance(estimator, FrozenEstimator):
        return estimator.estimator
    if hasattr(estimator, "refit"):  # a search
        return getattr(estimator, "best_estimator_", estimator.estimator)
    return None


def granular_core(estimator: Any) -> Any:
    """The regressor with `predict_granule` that this is or holds, or None."""
    while estimator is not None and not hasattr(estimator, "predict_granule"):
        estimator = inner_model(estimator)
    return estimator


def fit_in_groups(model: Any, X: Any, y: Any, groups: Any) -> Any:
    """Fit a model, and give the groups to whatever inside it holds rows out."""
    prefix, last = "", model
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        prefix += f"{name}__"
    if groups is None or not _takes_groups(last):
        model.fit(X, y)
    elif get_config()["enable_metadata_routing"] or inner_model(last) is not None:
        with config_context(enable_metadata_routing=True):  # a search would keep them
            model.fit(X, y, groups=groups)
    else:
        model.fit(X, y, **{f"{prefix}groups": groups})
    return model


def _takes_groups(model: Any) -> bool:
    if isinstance(model, FrozenEstimator):
        return False
    if (inner := inner_model(model)) is None:
        return has_fit_parameter(model, "groups")
    splits_by_them = get_routing_for_object(getattr(model, "cv", None)).consumes(
        "split", ["groups"]
    )
    return bool(splits_by_them) or _takes_groups(inner)


def predict_granule(estimator: Any, X: ArrayLike) -> Triangular:
    """The granules of a fitted model, or of a scikit-learn object that holds one.

    That may be a `Pipeline`, a search or a `TransformedTargetRegressor`, whose granules
    come back in the units of the target.
    """
    name = type(estimator).__name__
    if hasattr(estimator, "predict_granule"):
        return as_triangular(estimator.predict_granule(X), f"The granules of {name}")
    if (inner := inner_model(estimator)) is None:
        raise ValueError(f"A {name} does not predict granules.")
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            X = X if step in (None, "passthrough") else step.transform(X)
    Y = predict_granule(inner, X)
    if not isinstance(estimator, TransformedTargetRegressor):
        return Y
    return _transformed_back(np.array(Y), estimator.transformer_, inner)


def _transformed_back(Y: Array, transformer: Any, inner: Any) -> Triangular:
    """Granules in the target's own units."""

    def apply(step: Any, corners: Array) -> Array:
        return np.reshape(step(corners.reshape(-1, 1)), corners.shape)

    with np.errstate(all="ignore"):
        again = apply(transformer.transform, apply(transformer.inverse_transform, Y))
    # A foot can lie where no target could, as below 0 for a square root.
    astray = ~np.isclose(again, Y)
    astray[:, 1] = False
    if astray.any() and hasattr(inner, "target_range_"):
        Y[astray] = Y[astray].clip(*inner.target_range_)
    Y = apply(transformer.inverse_transform, Y)
    corners = [Y.min(axis=1), Y[:, 1], Y.max(axis=1)]  # a falling transform swaps feet
    return as_triangular(np.transpose(corners), "The granules, transformed back,")
