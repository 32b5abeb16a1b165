"""What users would otherwise pick: a regressor with conformal intervals from crepes."""

from copy import copy
from typing import Any, Self

import numpy as np
from crepes import ConformalRegressor
from cubist import Cubist
from interpret.glassbox import ExplainableBoostingRegressor
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

from benchmarks.catboost_process import CatBoost
from granular_ref import metrics
from granular_ref._support.arrays import Array

#: Each learner, and the most splits that it is run on, since some are slow.
LEARNERS: dict[str, tuple[Any, int]] = {
    "linear": (LinearRegression(), 5),
    "boosting": (HistGradientBoostingRegressor(random_state=0), 2),
    "extra trees": (ExtraTreesRegressor(random_state=0), 2),
    "Cubist": (Cubist(n_rules=24, n_committees=1, random_state=0), 3),
    "CatBoost": (CatBoost(), 2),
    "EBM": (ExplainableBoostingRegressor(outer_bags=2, interactions=10, n_jobs=1), 1),
}
LEVELS = np.arange(0.5, 0.996, 0.005)


class Conformal:
    """Calibrated on five-fold residuals, then refitted on all the training rows."""

    def __init__(self, learner: Any) -> None:
        self.learner = clone(learner)
        self.forest: RandomForestRegressor | None = None

    def fit(self, X: Array, y: Array) -> Self:
        held = np.empty(len(y))
        for train, test in KFold(5, shuffle=True, random_state=0).split(X):
            held[test] = clone(self.learner).fit(X[train], y[train]).predict(X[test])
        self.learner.fit(X, y)
        self.limits = {"y_min": y.min(), "y_max": y.max()}
        return self._calibrated(y, held, None)

    def adaptive(self, X: Array) -> Conformal:
        """The same fit, with widths that follow a forest on the size of the residuals.

        The forest's out-of-bag estimates stand in for the rows that it has seen.
        """
        y, held, _ = self.training
        other = copy(self)
        size = np.abs(y - held)
        other.floor = 0.1 * size.mean()
        other.forest = RandomForestRegressor(
            min_samples_leaf=10, max_features=0.5, oob_score=True, random_state=0
        ).fit(X, size)
        return other._calibrated(y, held, other.forest.oob_prediction_ + other.floor)

    def _calibrated(self, y: Array, held: Array, sigmas: Array | None) -> Self:
        self.conformal = ConformalRegressor().fit(y - held, sigmas=sigmas)
        self.training = y, held, sigmas
        return self

    def best_level(self) -> float:
        """The level with the highest PI on the training rows' held-out predictions."""
        y, held, sigmas = self.training
        usable = LEVELS[(1 - LEVELS) * (len(y) + 1) > 1.001]
        return max(
            usable,
            key=lambda a: metrics.performance_index(y, self._granules(held, sigmas, a)),
        )

    def predict_granule(self, X: Array, level: float) -> Array:
        sigmas = self.forest.predict(X) + self.floor if self.forest else None
        return self._granules(self.learner.predict(X), sigmas, level)

    def _granules(self, mode: Array, sigmas: Array | None, level: float) -> Array:
        mode = mode.clip(*self.limits.values())  # the same clipping as ours
        lower, upper = self.conformal.predict_int(
            mode, sigmas=sigmas, confidence=level, **self.limits
        ).T
        return np.column_stack([lower, mode, upper])
