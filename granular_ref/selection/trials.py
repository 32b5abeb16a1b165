"""One model on one split, as the sweep and comparisons run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from joblib.parallel import get_active_backend
from sklearn.base import BaseEstimator, clone
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import _num_samples

from granular_ref import metrics
from granular_ref._support.arrays import Array
from granular_ref._support.progress import bar
from granular_ref._support.validation import take_rows, target_data
from granular_ref.adapters.wrappers import fit_in_groups, predict_granule
from granular_ref.granules.triangular import Triangular
from granular_ref.held_out.folds import Fold
from granular_ref.inputs.intake import group_numbers, is_table, training_rows
from granular_ref.inputs.training import Training


class Trial(NamedTuple):
    """A fitted model, and its granules for targets that it has not seen."""

    model: Any
    y: Array
    granules: Triangular
    span: float  # the range of all the data set's targets
    seconds: float  # that the fit took

    def scores(self) -> dict[str, float]:
        """PI and its two factors."""
        coverage = metrics.coverage(self.y, self.granules)
        specificity = metrics.specificity(self.granules, self.span)
        return {
            "pi": coverage * specificity,
            "coverage": coverage,
            "specificity": specificity,
        }

    def errors(self) -> dict[str, float]:
        """The modes' RMSE, and their mean error as a share of the target, if none is 0."""
        misses = np.abs(self.y - self.granules.mode)
        return {
            "rmse": np.hypot.reduce(misses) / np.sqrt(len(misses)),
            "mape": np.mean(misses / np.abs(self.y)) if self.y.all() else np.nan,
        }


@dataclass(frozen=True, eq=False)
class DataSet:
    """The user's rows as given, and as the folds need to see them."""

    X: Any
    y: Any
    checked: Training

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any = None) -> DataSet:
        """Rows that only a pipeline can read, such as arrays with gaps, count as distinct."""
        if is_table(X) or _is_finite(X):
            return cls(
                X, y, training_rows(BaseEstimator(), X, y, groups, takes_tables=True)
            )
        n = _num_samples(X)
        target = target_data(BaseEstimator(), y, n)
        distinct = np.arange(float(n))[:, None]
        return cls(
            X, y, Training(distinct, ["row"], y=target, groups=group_numbers(groups, n))
        )

    def trial(self, template: Any, fold: Fold) -> Trial:
        """Fit a copy of a model on a fold's training rows, and answer the others."""
        train, held = fold
        data = self.checked
        groups = None if data.groups is None else data.groups[train]
        X, y = (take_rows(part, train) for part in (self.X, self.y))
        model = clone(template, safe=False)
        start = perf_counter()
        fit_in_groups(model, X, y, groups)
        seconds = perf_counter() - start
        granules = predict_granule(model, take_rows(self.X, held))
        return Trial(model, data.y[held], granules, float(np.ptp(data.y)), seconds)


def _is_finite(X: Any) -> bool:
    array = np.asarray(X)
    return (
        array.ndim == 2
        and array.dtype.kind in "fiub"
        and bool(np.isfinite(array).all())
    )


def in_parallel(
    function: Callable[..., Any],
    jobs: Sequence[tuple[Any, ...]],
    title: str,
    n_jobs: int | None,
    progress: bool,
) -> list[Any]:
    """`function(*job)` for each job, on the current joblib backend."""
    streams = get_active_backend()[0].supports_return_generator
    results = Parallel(n_jobs, return_as="generator" if streams else "list")(
        delayed(function)(*job) for job in jobs
    )
    return list(bar(results, title, len(jobs), progress))
