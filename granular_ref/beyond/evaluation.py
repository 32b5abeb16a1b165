"""Held-out figures for granular models, beside linear regression's and the mean's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
lazy from sklearn.linear_model import LogisticRegression

from granular_ref import metrics
from granular_ref._support.arrays import Array, spread_rows
from granular_ref._support.scaling import Scaling
from granular_ref._support.validation import take_rows
from granular_ref.beyond import conformal
from granular_ref.beyond.blocks import block_labels, effective_size
from granular_ref.beyond.limits import target_limits
from granular_ref.columns.calendar import YEAR
from granular_ref.granules.triangular import Triangular
from granular_ref.held_out.folds import FOLDS, LATER_CUTS, Fold, folds, out_of_fold
from granular_ref.inputs.intake import training_rows
from granular_ref.inputs.training import Training
from granular_ref.submodels import LinearRegressor

LEAST_ROWS = 10
MANY_ROWS = 10_000  # past this, one fold of independent rows is measurement enough
MANY_GROUPS = 200  # and past this, one fold of groups
MOST_BASELINE_ROWS = 20_000
LINEAR = "linear"
LOGISTIC = "logistic"
MEAN = "mean"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows, and the granules that each model gave them without having seen them."""

    rows: Array
    y: Array
    span: float  # the range that widths are measured by
    granules: dict[str, Triangular]
    method: str
    ends: Array | None = None  # the target's two values, if the answers are chances

    @property
    def baseline(self) -> str:
        """The name of the regression that the models are set beside."""
        return LINEAR if self.ends is None else LOGISTIC

    def chances(self, name: str) -> tuple[Array, Array]:
        """Whether the event happened in each row, and one model's chance of it."""
        assert self.ends is not None
        return self.y == self.ends[1], (
            self.granules[name].mode - self.ends[0]
        ) / self.span

    def figures(self, name: str) -> dict[str, float]:
        """One model's PI, coverage, mean width and the RMSE of its mode.

        For chances they are the log loss and the Brier score.
        """
        Y = self.granules[name]
        if self.ends is not None:
            scores = chance_scores(*self.chances(name))
            return scores | {"rmse": self.span * np.sqrt(scores["brier_score"])}
        errors = (self.y - Y.mode) / self.span
        return {
            "performance_index": metrics.performance_index(self.y, Y, self.span),
            "coverage": metrics.coverage(self.y, Y),
            "width": float(Y.width.mean()),
            "rmse": float(self.span * np.sqrt((errors**2).mean())),
        }


def chance_scores(happened: Array, chances: Array) -> dict[str, float]:
    """Two proper scores, both of which are better when lower."""
    given = np.where(happened, chances, 1 - chances).clip(np.finfo(float).eps, 1)
    return {"log_loss": -np.log(given).mean(), "brier_score": np.mean((1 - given) ** 2)}


def _inputs(data: Training) -> Array:
    """For a regression, in which a season is its first two waves."""
    X = data.X
    if data.encoding and data.encoding.columns[-1].kind == "season":
        angles = 2 * np.pi / YEAR * X[:, -1:] * [1, 2]
        return np.hstack([X[:, :-1], np.sin(angles), np.cos(angles)])
    return X


def _linear(train: Training, held: Training) -> Array:
    return (
        LinearRegressor().fit(_inputs(train), train.y).predict(_inputs(held))[:, None]
    )


def _logistic(train: Training, held: Training) -> Array:
    scaling = Scaling.standardising(_inputs(train))
    model = LogisticRegression(max_iter=1000).fit(
        scaling.apply(_inputs(train)), train.y > train.y.min()
    )
    return (
        train.y.min()
        + np.ptp(train.y) * model.predict_proba(scaling.apply(_inputs(held)))[:, 1:]
    )


def _mean(train: Training, held: Training) -> Array:
    return np.full((len(held.y), 1), train.y.mean())


def banded(
    modes: Callable[[Training, Training], Array],
    train: Training,
    held: Training,
    coverage: float | None,
    seed: int,
) -> Array:
    """Modes ± one half-width from held-out errors: conformal at `coverage`, or PI's best."""
    train = train.take(spread_rows(len(train.y), MOST_BASELINE_ROWS))
    rows, unseen = out_of_fold(modes, train, folds(FOLDS, train, seed), 1)
    errors = np.abs(train.y[rows] - unseen[:, 0])
    if coverage is None:
        errors = np.sort(errors)
        covered = np.arange(1, len(errors) + 1)
        half = errors[(covered * (1 - 2 * errors / np.ptp(train.y))).argmax()]
    else:
        effective = effective_size(errors, block_labels(train.take(rows)))
        half = conformal.threshold(errors, coverage, effective)
    limits = target_limits(train, train.is_independent and coverage is None)
    return (modes(train, held) + np.array([-half, 0, half])).clip(*limits)


def held_out(
    templates: Mapping[str, Any],
    table: Any,
    data: Training,
    trusted: Array,
    coverage: float | None,
    seed: int,
    chances: bool,
    progress: Callable[[list[Fold]], Any] = iter,
) -> HeldOut:
    """Refit unfitted models, and both baselines, on the same folds of a table.

    `data` is the table as checked. Each model encodes its own training rows afresh. Only
    the `trusted` rows are scored, and set the range. The models may give `chances`.
    """
    if len(data.y) < LEAST_ROWS:
        raise ValueError(
            f"At least {LEAST_ROWS} rows are needed; there are {len(data.y)}."
        )
    parts, method = _parts(data, seed)
    names = [*templates, LOGISTIC if chances else LINEAR, MEAN]
    scored, answers = [], []
    for train, held in progress(parts):
        held = held[trusted[held]]
        known = data.take(train[trusted[train]])
        if np.ptp(known.y) == 0:  # these rows teach only one value
            found = [np.full((len(held), 3), known.y[0])] * len(names)
        else:
            found = [
                _refitted(template, table, data, train, held)
                for template in templates.values()
            ]
            new = data.take(held)
            if chances:
                found += [
                    baseline(known, new).repeat(3, axis=1)
                    for baseline in (_logistic, _mean)
                ]
            else:
                found += [
                    banded(baseline, known, new, coverage, seed)
                    for baseline in (_linear, _mean)
                ]
        scored.append(held)
        answers.append(found)
    rows = np.concatenate(scored)
    granules = {
        name: Triangular(*np.vstack(by_fold).T)
        for name, by_fold in zip(names, zip(*answers))
    }
    ends = np.array([data.y[trusted].min(), data.y[trusted].max()])
    span = float(np.ptp(ends))
    return HeldOut(
        rows, data.y[rows], span, granules, method, ends if chances else None
    )


def fit_encoded(template: Any, table: Any, y: Any, groups: Array | None) -> Any:
    """Fit a copy of any of the package's models to a table with text, dates and gaps."""
    model = clone(template)
    data = training_rows(model, table, y, groups, takes_tables=True)
    return model.fit(data, data.y)


def _refitted(
    template: Any, table: Any, data: Training, train: Array, held: Array
) -> Array:
    if not len(held):
        return np.empty((0, 3))
    groups = None if data.groups is None else data.groups[train]
    model = fit_encoded(template, take_rows(table, train), data.y[train], groups)
    return np.asarray(model.predict_granule(take_rows(table, held)))


def _parts(data: Training, seed: int) -> tuple[list[Fold], str]:
    """The folds, and words for them. A long table needs fewer."""
    parts = folds(FOLDS, data, seed)
    units = len(data.y if data.groups is None else np.unique(data.groups))
    is_long = len(data.y) > MANY_ROWS and units > MANY_GROUPS
    if data.times is not None:
        of = "rows" if data.groups is None else "rows of other groups"
        if len(data.y) > MANY_ROWS and data.groups is not None:
            parts = parts[
                :: len(LATER_CUTS) + 1
            ]  # a third of the groups in each period
            return (
                parts,
                "later rows of some groups, predicted from earlier rows of others",
            )
        share = sum(len(held) for _, held in parts) / len(data.y)
        return (
            parts,
            f"the latest {share:.0%} of the rows, each predicted from earlier {of}",
        )
    if is_long and all(np.ptp(data.y[rows]) > 0 for rows in parts[0]):
        return parts[
            :1
        ], f"a held-out fifth of the {'rows' if data.groups is None else 'groups'}"
    return parts, f"{len(parts)}-fold cross-validation" + " of whole groups" * (
        data.groups is not None
    )
