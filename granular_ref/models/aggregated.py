"""A-CGK-GM, sub-models under a granular model: cgk section 2.3."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from granular_ref._support.arrays import Array, map_chunks
from granular_ref._support.parameters import Seed, check_jobs, fixed_seed
from granular_ref.held_out.folds import folds, out_of_fold
from granular_ref.inputs.intake import prediction_rows
from granular_ref.inputs.training import Rows, Training
from granular_ref.models.composite import Composite, Fitter
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.parts import granular_template, granules_of, rows_for, seeded
from granular_ref.rules.explanation import Account
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules
from granular_ref.submodels import LinearRegressor, MLPRegressor, RBFRegressor

#: A row is brought within this many ranges of the data, so that no sub-model overflows.
FAR_RANGES = 1e12
WIDEST_RANGE = 1e290


def _named(submodels: Any) -> dict[str, Any]:
    if submodels is None:
        return {
            "linear": LinearRegressor(),
            "mlp": MLPRegressor(),
            "rbf": RBFRegressor(),
        }
    items = list(submodels.items()) if isinstance(submodels, Mapping) else submodels
    if not isinstance(items, list | tuple) or not items:
        raise ValueError(
            f"submodels must be a list or dict of regressors; got {submodels!r}."
        )
    named: dict[str, Any] = {}
    for item in items:
        name, model = item if isinstance(item, tuple) else (type(item).__name__, item)
        if not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise ValueError(f"submodels must be regressors; got {model!r}.")
        while name in named:
            name = f"{name}'"
        named[str(name)] = model
    return named


def _fitted(submodels: dict[str, Any], data: Training) -> dict[str, Any]:
    return {name: clone(model).fit(data.X, data.y) for name, model in submodels.items()}


def _outputs(submodels: dict[str, Any], X: Array, inputs: list[str]) -> Array:
    rows = Rows(X, inputs)
    answers = [model.predict(rows_for(model, rows)) for model in submodels.values()]
    Z = np.array(list(map(np.ravel, answers)), float).T
    if np.isnan(Z).any():
        name = list(submodels)[np.isnan(Z).any(axis=0).argmax()]
        raise ValueError(f"The sub-model {name!r} predicted NaN.")
    return Z


class AggregatedGranularRegressor(Composite):
    """Ordinary regressors whose predictions are the inputs of a granular model.

    Args:
        estimator: The upper model, any regressor with `predict_granule`. None is
            `GranularRegressor(clustering="cgk", shrinkage=0.1)`: predictions of one
            target are nearly collinear, and want more shrinkage than other inputs.
        submodels: Any scikit-learn regressors, as a list, a list of (name, regressor)
            or a dict. They are given arrays. None is the paper's linear regression,
            MLP and RBF network, named linear, mlp and rbf. Tune one by its name, as in
            `set_params(mlp__alpha=1)`. A `FrozenEstimator` is used as it is, and so
            should have been trained on other rows.
        cv: Folds, or a splitter, for the out-of-fold predictions that the upper model
            learns from, so that an overfitted sub-model cannot mislead it. None uses
            in-sample predictions, as the paper does.
        n_jobs: How many folds joblib fits at once.
        random_state: The seed, also for any template that has none.

    Attributes:
        submodels_ (dict): The sub-models by name, fitted on all the rows.
        estimator_ (GranularModel): The upper model.

    Examples:
        >>> X = np.random.default_rng(0).uniform(size=(100, 5))
        >>> model = AggregatedGranularRegressor(random_state=0).fit(X, X.sum(axis=1))
        >>> model.estimator_.input_names_
        ['linear', 'mlp', 'rbf']

    References:
        C.-U. Yeom and K.-C. Kwak (2022). [cgk](https://doi.org/10.3390/app12147226),
        section 2.3.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        submodels: Sequence[Any] | Mapping[str, Any] | None = None,
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.submodels = submodels
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with `deep`, also each sub-model and its own, by name."""
        params = super().get_params(deep)
        for name, model in self._tunable().items() if deep else ():
            nested = model.get_params() if hasattr(model, "get_params") else {}
            params |= {name: model} | {f"{name}__{k}": v for k, v in nested.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, among them a sub-model as `name` and its own as `name__param`."""
        self.submodels = params.pop("submodels", self.submodels)
        if {key.partition("__")[0] for key in params} & set(self._tunable()):
            named = _named(self.submodels)
            for name in self._tunable():
                named[name] = params.pop(name, named[name])
            self.submodels = named
        return super().set_params(**params)

    def _tunable(self) -> dict[str, Any]:
        """The sub-models whose names can stand in the name of a parameter."""
        try:
            named = _named(self.submodels)
        except ValueError:  # `fit` reports it
            return {}
        taken = self._get_param_names()
        return {k: v for k, v in named.items() if k not in taken and "__" not in k}

    def _fit(self, data: Training, fit_final: Fitter) -> None:
        check_jobs(self.n_jobs)
        seed = fixed_seed(self.random_state)
        default = GranularRegressor(clustering="cgk", shrinkage=0.1)
        upper = granular_template(self.estimator, default, seed)
        lower = {name: seeded(m, seed) for name, m in _named(self.submodels).items()}

        def unseen(train: Training, held: Training) -> Array:
            return _outputs(_fitted(lower, train), held.X, train.inputs)

        self.submodels_ = _fitted(lower, data)
        if self.cv is None:
            Z = _outputs(self.submodels_, data.X, data.inputs)
        else:
            parts = folds(self.cv, data, seed)
            held, Z = out_of_fold(unseen, data, parts, len(lower), self.n_jobs)
            data = data.take(held)
        self.estimator_ = fit_final(upper, data.with_inputs(Z, list(lower)))

    def _final_inputs(self, X: Array) -> Array:
        low, high = self.input_range_
        reach = (high - low).clip(max=WIDEST_RANGE) * FAR_RANGES
        near = X.clip(low - reach, high + reach)
        return _outputs(self.submodels_, near, self.input_names_)

    def _infer(self, X: Array) -> Array:
        return granules_of(
            self.estimator_, Rows(self._final_inputs(X), [*self.submodels_])
        )

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        account = super()._account(x, levels)
        values = dict(zip(self.submodels_, self._final_inputs(x)[0].tolist()))
        return account._replace(parts={**account.parts, **values})

    def _rules(self) -> Rules:
        rules = super()._rules()
        names = ", ".join(self.submodels_)
        note = f"{names}: the sub-models' predictions of {self.target_name_}."
        return replace(rules, notes=(*rules.notes, note))

    def submodel_predictions(self, X: ArrayLike) -> Array:
        """What the upper model sees of X: one column per sub-model."""
        rows = prediction_rows(self, X).X
        return map_chunks(self._final_inputs, rows, len(self.submodels_))
