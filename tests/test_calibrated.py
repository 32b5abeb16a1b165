import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LinearRegression, Ridge

from granular_ref import (
    CalibratedGranularRegressor,
    OptimizedGranularRegressor,
    metrics,
)
from granular_ref.beyond import conformal
from tests.conftest import curve
from tests.regressors import GRANULAR, small


def test_the_rank():
    assert [conformal.rank(n, 0.9) for n in (9, 10, 19, 99, 100)] == [9, 10, 18, 90, 91]
    assert conformal.threshold(np.arange(19.0, 0, -1), 0.9) == pytest.approx(18)
    assert [conformal.rows_needed(level) for level in (0.5, 0.9, 0.95, 0.99)] == [
        1,
        9,
        19,
        99,
    ]


def test_split_calibration_covers_as_the_theorem_says():
    """With 9 calibration rows, a new row is covered 8 times in 10 exactly."""
    covered = []
    for seed in range(400):
        model = CalibratedGranularRegressor(
            small(), coverage=0.8, cv=0.25, random_state=seed
        )
        X, y = curve(236, seed=seed)
        covered.append(
            metrics.coverage(y[36:], model.fit(X[:36], y[:36]).predict_granule(X[36:]))
        )
    assert np.mean(covered) == pytest.approx(0.8, abs=0.018)  # three standard errors


@pytest.mark.parametrize("name", GRANULAR)
def test_any_model_is_brought_to_the_level(name):
    X, y = curve(4000, seed=1)
    model = CalibratedGranularRegressor(
        GRANULAR[name], coverage=0.7, random_state=0
    ).fit(*curve(1000))
    assert metrics.coverage(y, model.predict_granule(X)) == pytest.approx(0.7, abs=0.07)
    assert_array_equal(model.predict(X), model.estimator_.predict(X))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"coverage": 0.99}, "at least 99 rows to calibrate on; got 30"),
        ({"cv": 0.2}, "at least 9 rows to calibrate on; got 6"),
        ({"cv": 0.999}, "no varying target"),
        ({"cv": 1.5}, "cv, as a fraction, must be"),
        ({"coverage": 1}, "coverage must be"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(ValueError, match=message):
        CalibratedGranularRegressor(**params).fit(*curve(30))


@pytest.mark.parametrize("name", ["calibrated", "refined"])
def test_models_whose_feet_cannot_be_optimised(name):
    with pytest.raises(
        ValueError, match="estimator must answer straight from contexts"
    ):
        OptimizedGranularRegressor(GRANULAR[name]).fit(*curve())


def test_a_spread_of_zero_is_stretched_too():
    """Rows on the end prototypes get granules with an upright side."""
    X = np.repeat([[0.0], [1.0]], 50, axis=0)
    y = X[:, 0] + np.random.default_rng(0).normal(0, 0.01, 100)
    upright = small(bias=False, contexts=[[0, 0, 1], [0, 1, 1]])
    model = CalibratedGranularRegressor(upright, random_state=0).fit(X, y)
    assert 0.9 <= metrics.coverage(y, model.predict_granule(X)) < 0.96


def test_a_granule_with_no_width_is_given_one():
    class Point(LinearRegression):
        def predict_granule(self, X):
            return self.predict(X)[:, None].repeat(3, axis=1)

    model = CalibratedGranularRegressor(Point(), random_state=0).fit(*curve(500))
    X, y = curve(3000, seed=1)
    assert metrics.coverage(y, model.predict_granule(X)) == pytest.approx(0.9, abs=0.04)


def test_a_plain_regressor_gets_the_conformal_interval_of_its_errors():
    X, y = curve(600)
    table = pd.DataFrame(X).add_prefix("x").assign(kind=["a", "b"] * 300)
    y = y + 4 * (table["kind"] == "b")
    model = CalibratedGranularRegressor(LinearRegression(), random_state=0).fit(
        table[:300], y[:300]
    )
    Y = model.predict_granule(table[300:])
    assert np.ptp(Y.width) < 1e-9
    assert metrics.coverage(y[300:], Y) == pytest.approx(0.9, abs=0.05)
    assert model.predict_granule(table[:1].assign(kind="c")).width > 5 * Y.width[0]


def test_a_plain_regressor_has_no_rules_to_explain():
    X, y = curve()
    with pytest.raises(ValueError, match="from rules, and Ridge has none"):
        CalibratedGranularRegressor(Ridge()).fit(X, y).explain(X[0])
