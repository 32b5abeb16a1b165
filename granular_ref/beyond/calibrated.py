"""Ours, not the papers': conformal calibration of any granular model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.parameters import (
    Seed,
    check_jobs,
    check_number,
    fixed_seed,
)
from granular_ref.adapters.overrides import is_built_in
from granular_ref.adapters.wrappers import granular_core, inner_model
from granular_ref.beyond.base import IntervalModel
from granular_ref.beyond.intervals import Request
from granular_ref.beyond.spreads import Errors
from granular_ref.columns import Encoding
from granular_ref.inputs.training import Rows, Training
from granular_ref.models.composite import Composite, Fitter
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.parts import (
    fit_part,
    granular_template,
    granules_of,
)
from granular_ref.rules.explanation import Account
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules

FLOOR = 1e-3  # of the target's range; added to each spread, since one may be 0


@dataclass(frozen=True)
class Floored:
    """The spreads of a model's own granules, each with a floor added."""

    floor: float

    def sides(self, X: Array, answers: Array) -> Array:
        """The left and right spreads, shape (2, n)."""
        return np.diff(answers).T + self.floor


@dataclass(frozen=True, eq=False)
class Wrapped:
    """A fitted model as `fit_intervals` asks for it."""

    template: Any
    model: Any
    data: Training
    encoding: Encoding

    def answers(self, rows: Training) -> Array:
        return granules_of(self.model, rows)

    def refitted(self, train: Array, held: Array, afresh: bool) -> Array:
        model = fit_part(self.template, self.data.take(train))
        return granules_of(model, self.data.take(held))

    def modes(self, X: Array) -> Array:
        """A regressor that is given the user's table must cope with its unknown values."""
        if is_built_in(self.model):
            return self.model._plain_modes(X)
        if granular_core(self.model) is None and inner_model(self.model) is None:
            return granules_of(self.model, Rows(X, self.data.inputs, self.data.named))[
                :, 1
            ]
        return np.zeros(len(X))

    def shape(self, errors: Errors) -> tuple[Floored, Array]:
        return Floored(FLOOR * float(np.ptp(self.data.y))), np.ones(len(errors.values))

    def chance_shape(self) -> None:
        return None


class CalibratedGranularRegressor(IntervalModel, Composite):
    """Stretches a model's granules about their modes, to cover a stated share.

    **What is guaranteed.** With a fraction as `cv`, and rows that are exchangeable, a
    new row is covered with probability at least `coverage`; barring ties, at most
    1 / (n + 1) more, for n calibration rows. If none of the N targets is negative, no
    bound is either, which can cost up to 1 / (N + 1) if a new one may be. That is an
    average over data sets and rows, not a promise for each region of the inputs. With
    folds, every row both trains and calibrates, but the theorem does not apply: coverage
    holds as far as the model fitted on all rows is no worse than those fitted on the folds.

    It takes a table as it is, with text and gaps, and encodes it for any model but a
    pipeline or one with a `predict_granule` of its own.

    Args:
        estimator: Any scikit-learn regressor. One without `predict_granule` gets intervals
            of one width. None is `GranularRegressor(clustering="cgk")`.
        coverage: The share of new rows to cover, between 0 and 1. None makes the
            intervals as wide as maximises PI.
        cv: Folds or a splitter; or a fraction such as 0.25, to calibrate on that share
            of the rows and train on the rest. Groups stay whole, and rows with a time
            are calibrated on the later ones.
        n_jobs: How many folds joblib fits at once.
        random_state: The seed, also for a template that has none.

    Attributes:
        estimator_ (GranularModel): The fitted model, before calibration.
        stretch_ (float): The factor on both spreads.
        floor_ (float): What each spread gains first, since one may be 0.

    Examples:
        >>> rng = np.random.default_rng(0)
        >>> X = rng.uniform(size=(4000, 1))
        >>> y = X[:, 0] + rng.normal(0, 0.1, 4000)
        >>> model = CalibratedGranularRegressor(coverage=0.8, random_state=0)
        >>> Y = model.fit(X[:2000], y[:2000]).predict_granule(X[2000:])
        >>> print(f"{np.mean((Y.lower <= y[2000:]) & (y[2000:] <= Y.upper)):.1f}")
        0.8

    References:
        J. Lei, M. G'Sell, A. Rinaldo, R. J. Tibshirani and L. Wasserman (2018).
        Distribution-free predictive inference for regression. Journal of the American
        Statistical Association 113(523), 1094-1111.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        coverage: float | None = 0.9,
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.coverage = coverage
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, data: Training, fit_final: Fitter) -> None:
        if self.coverage is not None:
            check_number("coverage", self.coverage, 0, 1, ends="()")
        check_jobs(self.n_jobs)
        seed = fixed_seed(self.random_state)
        default = GranularRegressor(clustering="cgk")
        template = granular_template(self.estimator, default, seed, or_plain=True)

        def learn(sample: Training, sound: Training) -> Wrapped:
            model = fit_final(template, sample)
            knows_codes = is_built_in(model) and model._takes_tables
            return Wrapped(
                template, model, sample, (model if knows_codes else self)._columns()
            )

        request = Request(
            self.coverage, self.cv, seed, n_jobs=self.n_jobs, floors=False
        )
        found = self._calibrated(learn, data, request)
        self.estimator_ = found.fit.model
        self.encoding_ = found.fit.encoding
        self.floor_ = found.shape.floor
        self.stretch_ = found.stretch
        self.limits_ = found.limits
        if not found.importances.any():
            self.importances_ = None

    def _stretched(self, Y: Array) -> Array:
        left, right = self.stretch_ * (np.diff(Y).T + self.floor_)
        Y[:, 0] = Y[:, 1] - left
        Y[:, 2] = Y[:, 1] + right
        return Y.clip(*self.limits_, out=Y)

    def _infer(self, X: Array) -> Array:
        return self._stretched(super()._infer(X))

    def _answer(self, rows: Rows) -> Array:
        if rows.table is None or is_built_in(self.estimator_):
            return super()._answer(rows)
        return self._widened(self._stretched(granules_of(self.estimator_, rows)), rows)

    def _limits(self) -> Array:
        return self.limits_

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        account = super()._account(x, levels)
        return account._replace(rules=self._relabelled(account.rules))

    def _relabelled(self, rules: Rules) -> Rules:
        """The rules, with words that follow how the target is distributed."""
        if self.label_cuts_ is None:
            return rules
        relabelled = [
            rule
            if rule.wording
            else replace(rule, label=self._label(rule.consequent.mode))
            for rule in rules
        ]
        return replace(rules, rules=tuple(relabelled))

    def _rules(self) -> Rules:
        rules = self._relabelled(super()._rules())
        note = (
            f"To calibrate, each spread of the answer gains {self.floor_:.4g} "
            f"and is multiplied by {self.stretch_:.4g}."
        )
        return replace(rules, notes=(*rules.notes, note, *self._time_notes()))
