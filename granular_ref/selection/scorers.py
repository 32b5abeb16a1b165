"""Scorers for scikit-learn's model selection."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.compose import TransformedTargetRegressor

from granular_ref import metrics
from granular_ref._support.arrays import Array
from granular_ref.adapters.overrides import is_overridden
from granular_ref.adapters.wrappers import inner_model, predict_granule


def _training_range(estimator: Any) -> Array:
    """The least and the greatest target that a fitted model learned from, if it tells.

    A subclass's own `fit` may have given ours other targets, such as residuals.
    """
    if hasattr(estimator, "target_range_") and not is_overridden(estimator, "fit"):
        return estimator.target_range_
    if (inner := inner_model(estimator)) is None:
        return np.empty(0)
    ends = _training_range(inner)
    if isinstance(estimator, TransformedTargetRegressor) and len(ends):
        return np.ravel(estimator.transformer_.inverse_transform(ends[:, None]))
    return ends


def _range(estimator: Any, y: ArrayLike) -> float:
    """That of the training targets and y together, which is the same in every fold."""
    return metrics.target_range(np.append(_training_range(estimator), y))


def pi_scorer(estimator: Any, X: ArrayLike, y: ArrayLike) -> float:
    """The performance index, for `scoring=`.

    Widths are measured by the range of the training and the scored targets together, so
    the number of folds does not change it. A regressor whose `fit` is not ours tells
    nothing of its training targets, and y alone then sets the range; `sweep` and `compare`
    need not.
    """
    return metrics.performance_index(
        y, predict_granule(estimator, X), _range(estimator, y)
    )


def coverage_scorer(estimator: Any, X: ArrayLike, y: ArrayLike) -> float:
    """The coverage, for `scoring=`."""
    return metrics.coverage(y, predict_granule(estimator, X))


def specificity_scorer(estimator: Any, X: ArrayLike, y: ArrayLike) -> float:
    """The specificity, for `scoring=`, by the range that `pi_scorer` uses."""
    return metrics.specificity(predict_granule(estimator, X), _range(estimator, y))


#: All three, for `cross_validate(scoring=SCORERS)`.
SCORERS = {
    "pi": pi_scorer,
    "coverage": coverage_scorer,
    "specificity": specificity_scorer,
}
