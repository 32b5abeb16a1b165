import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from joblib import Parallel, delayed, parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context, get_config
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from granular_ref import (
    AdditiveGranularRegressor,
    CalibratedGranularRegressor,
    GranularRegressor,
    TreeGranularRegressor,
    metrics,
    selection,
)
from granular_ref._support.arrays import thread_count
from granular_ref.tables import read_training
from reproduce import published, runs
from tests.conftest import curve
from tests.regressors import GRANULAR, small

X, Y = curve()


def test_scorers_through_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), make_pipeline(small(random_state=0)))
    found = cross_validate(pipeline, X, Y, cv=KFold(2), scoring=selection.SCORERS)
    granules = small(random_state=0).fit(X[60:], Y[60:]).predict_granule(X[:60])
    assert found["test_coverage"][0] == metrics.coverage(Y[:60], granules)
    assert found["test_pi"][0] == pytest.approx(
        metrics.performance_index(Y[:60], granules, np.ptp(Y))
    )
    assert_allclose(
        found["test_pi"], found["test_coverage"] * found["test_specificity"]
    )


def test_a_sweep_agrees_with_a_grid_search(terminal):
    model, grid = (
        GranularRegressor(random_state=0),
        {"n_contexts": [2, 4, 6], "n_clusters": [1, 3]},
    )
    found = selection.sweep(model, X, Y, **grid, cv=KFold(3))
    search = GridSearchCV(model, grid, scoring=selection.pi_scorer, cv=KFold(3)).fit(
        X, Y
    )
    assert_allclose(found.pi.T.ravel(), search.cv_results_["mean_test_score"])
    assert found.best == search.best_params_
    assert_array_equal(selection.predict_granule(search, X).mode, search.predict(X))
    assert "Sweep" in terminal.readouterr().err
    assert len(found.plot().texts) == 6
    plt.close()


def test_a_fold_of_one_value_is_scored_on_the_training_range():
    model = small().fit(X, Y)
    expected = metrics.specificity(model.predict_granule(X[:1]), np.ptp(Y))
    assert selection.specificity_scorer(model, X[:1], Y[:1]) == expected


def test_refusals():
    with pytest.raises(ValueError, match="contexts is an array"):
        selection.sweep(small(contexts=[[0, 1, 2], [1, 2, 3]]), X, Y)
    with pytest.raises(ValueError, match="exactly one GranularRegressor"):
        selection.sweep(TreeGranularRegressor(), X, Y)
    with pytest.raises(ValueError, match="Ridge does not predict granules"):
        selection.pi_scorer(Ridge().fit(X, Y), X, Y)


def everything(n_jobs):
    tree = TreeGranularRegressor(small())
    swept = selection.sweep(
        tree, X, Y, [3, 4], [2], n_jobs=n_jobs, progress=False, random_state=0
    )
    folded = CalibratedGranularRegressor(
        GRANULAR["refined"], n_jobs=n_jobs, random_state=0
    )
    jobs = [(cell.setting, 0) for cell in published.cells("cgk", 3)[-3:]]
    tables = [run.test for run in runs.in_parallel(runs.run, jobs, "")]
    return np.r_[swept.pi.ravel(), folded.fit(X, Y).stretch_, tables]


def test_a_dask_cluster_gives_the_same_bits():
    with parallel_config("sequential"):
        expected = everything(None)
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster, Client(cluster) as client:
        with parallel_config("dask"):
            assert_array_equal(everything(-1), expected)
        assert cluster.scheduler.n_tasks > 0
        assert client.submit(thread_count, -1).result() == 1


def test_joblib_workers_share_out_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    inside = Parallel(2)(delayed(thread_count)(-1) for _ in range(2))
    assert inside == [max(1, thread_count(-1) // 2)] * 2


def test_scorers_through_stateless_steps():
    pipeline = make_pipeline(
        FunctionTransformer(np.sqrt), "passthrough", small(random_state=0)
    )
    granules = small(random_state=0).fit(np.sqrt(X), Y).predict_granule(np.sqrt(X))
    expected = metrics.performance_index(Y, granules)
    assert selection.pi_scorer(pipeline.fit(X, Y), X, Y) == expected


@pytest.mark.parametrize(
    ("there", "back"), [(np.log, np.exp), (np.negative, np.negative)]
)
def test_scorers_through_a_transformed_target(there, back):
    y = np.exp(Y)
    model = TransformedTargetRegressor(
        small(random_state=0), func=there, inverse_func=back
    )
    inner = small(random_state=0).fit(X, there(y)).predict_granule(X)
    expected = np.sort(back(np.asarray(inner)))
    assert_allclose(selection.predict_granule(model.fit(X, y), X), expected)
    assert selection.pi_scorer(model, X, y) == metrics.performance_index(y, expected)
    assert selection.specificity_scorer(model, X[:1], y[:1]) == pytest.approx(
        metrics.specificity(expected[:1], np.ptp(y))
    )


class NeedsConfiguration(GranularRegressor):
    def fit(self, X, y):
        assert get_config()["working_memory"] == 7
        return super().fit(X, y)


def test_workers_get_scikit_learns_configuration():
    with config_context(working_memory=7):
        model = NeedsConfiguration()
        selection.sweep(model, X, Y, [3, 4], [2], n_jobs=2, progress=False)
        CalibratedGranularRegressor(model, n_jobs=2).fit(X, Y)


def test_a_foot_below_a_square_roots_zero_becomes_zero():
    y = np.where(X[:, 0] < 0.5, 0, (Y - Y.min()) ** 2)
    inner = small(ends="extended", random_state=0)
    model = TransformedTargetRegressor(inner, func=np.sqrt, inverse_func=np.square)
    expected = selection.coverage_scorer(inner.fit(X, np.sqrt(y)), X, np.sqrt(y))
    assert selection.coverage_scorer(model.fit(X, y), X, y) == expected
    assert_allclose(selection.predict_granule(model, X).mode, model.predict(X))


def test_feature_selection_runs_on_a_table_with_gaps():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(size=(200, 3)), columns=["a", "b", "c"])
    y = 5 * X["b"] + rng.normal(0, 0.2, 200)
    X = X.mask(rng.random(X.shape) < 0.1)
    model = AdditiveGranularRegressor(random_state=0)
    chosen = SequentialFeatureSelector(model, n_features_to_select=1, cv=2).fit(X, y)
    assert chosen.get_feature_names_out().tolist() == ["b"]


def test_a_table_from_a_file_fares_as_its_equal_does(tmp_path):
    rows = "".join(
        f"{k % 7},{'ab'[k % 2]},{k % 7 + 3 * (k % 2) + k / 50}\n" for k in range(60)
    )
    (tmp_path / "data.csv").write_text(f"size,kind,y\n{rows}")
    data = read_training(tmp_path / "data.csv", "y")
    twin = data.X.copy()
    twin.attrs = {}
    model = AdditiveGranularRegressor(random_state=0)
    first, second = (model.fit(X, data.y).predict(X) for X in (data.X, twin))
    assert first.tolist() == second.tolist()
    for X in (data.X, twin):
        with pytest.raises(ValueError, match=r"'kind' of X is not numeric.*Encoding"):
            GranularRegressor().fit(X, data.y)
