"""A subclass, or any regressor with `predict_granule`, is obeyed wherever it is put."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import granular_ref as g
from granular_ref import GranularRegressor, Triangular, selection
from granular_ref.models.base import GranularModel
from tests.conftest import curve

X, Y = curve()
FRAME = pd.DataFrame(X, columns=list("abc"))
WRAPPERS = {
    "tree": lambda m: g.TreeGranularRegressor(m, structure=((0, 1), 2)),
    "searched": lambda m: g.TreeGranularRegressor(m, structure="search", max_nodes=1),
    "aggregated": lambda m: g.AggregatedGranularRegressor(
        m, submodels=[LinearRegression()]
    ),
    "calibrated": g.CalibratedGranularRegressor,
    "optimized": lambda m: g.OptimizedGranularRegressor(m, generations=2, population=5),
    "optimized tree": lambda m: WRAPPERS["optimized"](WRAPPERS["tree"](m)),
}


def fitted(name, model, rows=X):
    return WRAPPERS[name](model).set_params(random_state=0).fit(rows, Y)


class Unbiased(GranularRegressor):
    def fit(self, X, y):
        self.bias = False
        return super().fit(X, y)


class Banded(GranularRegressor):
    """Starts from the inherited modes."""

    def predict_granule(self, X):
        mode = super().predict_granule(X).mode + 10
        return Triangular(mode - 1, mode, mode + 1)


class Line(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.line_ = LinearRegression().fit(X, y)
        return self

    def predict_granule(self, X):
        return self.line_.predict(X)[:, None] + [-1, 0, 1]


@pytest.mark.parametrize("name", WRAPPERS)
@pytest.mark.parametrize("rows", [X, FRAME], ids=["array", "frame"])
def test_a_subclass_fit_is_obeyed(name, rows):
    own = fitted(name, Unbiased(4, 2), rows)
    same = fitted(name, GranularRegressor(4, 2, bias=False), rows)
    assert_allclose(own.predict_granule(rows), same.predict_granule(rows), atol=1e-12)
    assert str(own.rules_) == str(same.rules_)
    assert str(own.explain(X[0])) == str(same.explain(X[0]))


def test_predict_follows_a_subclass_predict_granule():
    own, plain = (m(random_state=0).fit(X, Y) for m in (Banded, GranularRegressor))
    assert_allclose(own.predict(X), plain.predict(X) + 10)
    assert_array_equal(own.predict_granule(X).mode, own.predict(X))
    assert_array_equal(pickle.loads(pickle.dumps(own)).predict(X), own.predict(X))


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_subclass_predict_granule_is_obeyed(name):
    model = fitted(name, Banded(4, 2), FRAME)
    assert np.mean(model.predict(FRAME) - Y) == pytest.approx(10, abs=0.2)
    assert "answers by its own methods" in str(model.rules_)
    with pytest.raises(ValueError, match="cannot follow the predict_granule"):
        model.explain(X[0])
    with pytest.raises(ValueError, match="cannot follow the predict_granule"):
        g.granularity.allocate(model, FRAME, 0.1)


def test_a_lower_node_passes_up_the_subclass_mode():
    tree = fitted("tree", Banded(4, 2))
    assert tree.nodes_[-1].model.input_range_[0, 0] > 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["tree", "searched", "aggregated", "calibrated"])
@pytest.mark.parametrize("rows", [X, FRAME], ids=["array", "frame"])
@pytest.mark.parametrize(
    "part",
    [Line(), make_pipeline(FunctionTransformer(), Line())],
    ids=["own", "pipeline"],
)
def test_any_regressor_with_predict_granule(name, rows, part):
    model = fitted(name, part, rows)
    assert model.score(rows, Y) > 0.9
    assert np.ptp(model.predict_granule(rows).width) < 1e-9
    assert len(model.rules_) == 0
    assert "has no rules to show" in str(model.rules_)
    assert not hasattr(model, "contexts_")


def test_a_part_may_ask_for_columns_by_name():
    class ByName(Line):
        def fit(self, X, y):
            return super().fit(X[["a"]], y)

        def predict_granule(self, X):
            return super().predict_granule(X[["a"]])

    expected = LinearRegression().fit(X[:, :1], Y).predict(X[:, :1])
    assert_allclose(fitted("calibrated", ByName(), FRAME).predict(FRAME), expected)


def test_what_the_optimiser_cannot_obey_stops_it():
    class OwnContexts(GranularRegressor):
        def fit(self, X, y):
            self.contexts = "quantile"
            return super().fit(X, y)

    class OwnTree(g.TreeGranularRegressor):
        def fit(self, X, y):
            return super().fit(X, y)

    for model, message in [
        (OwnContexts(), "does not use the `contexts`"),
        (OwnTree(), "would not obey its own fit"),
        (Line(), "a Line does not"),
        (g.TreeGranularRegressor(Line()), "a Line does not"),
    ]:
        with pytest.raises(ValueError, match=message):
            fitted("optimized", model)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([[0, 1, 2]], "gave 1 granules for"),
        ([[2, 1, 0]], "granules of Bad must be finite"),
    ],
)
def test_bad_granules_are_named(answer, message):
    part = type("Bad", (Line,), {"predict_granule": lambda self, X: answer})()
    with pytest.raises(ValueError, match=message):
        fitted("tree", part)


def test_a_subclass_is_never_saved_as_its_parent(tmp_path):
    for model in (Unbiased().fit(X, Y), fitted("tree", Unbiased())):
        with pytest.raises(ValueError, match="it is a Unbiased"):
            g.save(model, tmp_path / "model.json")


def test_predict_gives_one_answer_inside_and_outside_fit():
    class Thorough(Banded):
        def fit(self, X, y):
            self.bias_left_ = np.mean(y - super().fit(X, y).predict(X))
            return self

        def predict(self, X):
            return super().predict(X)

    model, plain = (m(random_state=0).fit(X, Y) for m in (Thorough, GranularRegressor))
    assert model.bias_left_ == pytest.approx(-10)
    assert_allclose(model.predict(X), plain.predict(X) + 10)


def test_a_wrapper_stops_at_a_predict_that_it_would_pass_over():
    class Doubled(GranularRegressor):
        def predict(self, X):
            return 2 * super().predict(X)

    with pytest.raises(ValueError, match="has a predict of its own"):
        fitted("tree", Doubled())


def test_a_subclass_with_fewer_parameters_is_optimised():
    class Fixed(Unbiased):
        def __init__(self, random_state=None):
            super().__init__(4, 2, random_state=random_state)

    own, same = (fitted("optimized", m) for m in (Fixed(), Unbiased(4, 2)))
    assert_array_equal(own.contexts_, same.contexts_)


class WinnerTakesAll(GranularRegressor):
    def firing_strengths(self, X):
        z = super().firing_strengths(X)
        return 1.0 * (z == z.max(axis=1, keepdims=True))


def test_own_firing_strengths_are_obeyed():
    model = WinnerTakesAll(4, 2, random_state=0).fit(FRAME, Y)
    winners = (
        GranularRegressor(4, 2, random_state=0)
        .fit(X, Y)
        .firing_strengths(X)
        .argmax(axis=1)
    )
    peaks = model.contexts_[winners // 2, 1]
    assert_allclose(model.predict(FRAME), peaks + np.mean(Y - peaks))
    for name in ("tree", "calibrated", "optimized"):
        assert len(set(fitted(name, WinnerTakesAll(4, 2)).predict(X).round(9))) <= 4
    with pytest.raises(ValueError, match="cannot follow the firing_strengths"):
        model.explain(X[0])
    refined = type(
        "Own", (g.RefinedGranularRegressor,), {"firing_strengths": lambda self, X: X}
    )
    with pytest.raises(ValueError, match="tunes its own firing strengths"):
        refined().fit(X, Y)


def test_a_model_needs_only_the_two_documented_methods():
    methods = {name: vars(Line)[name] for name in ("fit", "predict_granule")}
    kind = type("Own", (GranularModel,), methods)
    assert kind().fit(X, Y).score(X, Y) > 0.9
    assert "Own has no rules to show" in str(fitted("calibrated", kind()).rules_)


def test_the_scorer_gives_the_true_pi_of_a_model_of_residuals():
    class Incremental(GranularRegressor):
        def fit(self, X, y):
            line = LinearRegression().fit(X, y)
            super().fit(X, y - line.predict(X))
            self.line_ = line
            return self

        def predict_granule(self, X):
            return super().predict_granule(X) + self.line_.predict(X)

    model = Incremental(random_state=0).fit(X, Y + 50)
    true = g.metrics.performance_index(Y + 50, model.predict_granule(X))
    assert selection.pi_scorer(model, X, Y + 50) == true
