import warnings
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from granular_ref import (
    AggregatedGranularRegressor,
    GranularRegressor,
    OptimizedGranularRegressor,
    Triangular,
    metrics,
)
from granular_ref.granules import contexts
from granular_ref.inputs.training import Training
from granular_ref.models.candidates import (
    CachedSteps,
    Candidates,
    soft_performance_index,
)
from granular_ref.submodels import LinearRegressor
from tests.conftest import curve
from tests.regressors import GRANULAR, small

X, Y = curve()


def pi(model, X=X, y=Y):
    return metrics.performance_index(y, model.predict_granule(X))


@given(st.lists(st.floats(-1, 1), min_size=8, max_size=8), st.floats(-1e9, 1e9))
def test_triangles_stay_valid(moves, shift):
    before = contexts.make_contexts(Y + shift, 5, "flexible", "extended")
    after = contexts.move_feet(before, np.array(moves))
    assert (np.diff(after) >= 0).all()
    assert_array_equal(after[:, 1], before[:, 1])
    assert (after[0, 0], after[-1, 2]) == (before[0, 0], before[-1, 2])


@pytest.mark.parametrize("name", ["cfcm", "cgk", "tree", "aggregated"])
def test_it_raises_training_pi_within_its_reach(name):
    plain = clone(GRANULAR[name]).set_params(random_state=0).fit(X, Y)
    model = OptimizedGranularRegressor(
        plain, reach=0.5, generations=10, random_state=0
    ).fit(X, Y)
    before = plain.contexts_
    assert pi(model) > pi(plain)
    assert_array_equal(model.initial_contexts_, before)
    assert (
        np.abs(model.contexts_ - before) <= 0.5001 * np.abs(before - before[:, 1:2])
    ).all()


def test_the_clusters_are_those_of_the_moved_contexts():
    model = OptimizedGranularRegressor(
        small(), softness=0, generations=5, random_state=0
    ).fit(X, Y)
    rebuilt = small(contexts=model.contexts_, random_state=0).fit(X, Y)
    assert_array_equal(model.predict_granule(X), rebuilt.predict_granule(X))
    assert model.history_[-1, 0] == pytest.approx(pi(model))


def test_the_unmoved_contexts_are_in_the_first_population():
    plain = small(random_state=0).fit(X, Y)
    for seed in range(10):
        model = OptimizedGranularRegressor(
            plain, softness=0, generations=0, population=2, random_state=seed
        )
        assert model.fit(X, Y).history_[0, 0] >= pi(plain) - 1e-12


def test_nothing_unchanged_is_fitted_again(monkeypatch):
    clustered, fitted = Counter(), []
    cluster, fit = CachedSteps._cluster, LinearRegressor._fit
    monkeypatch.setattr(
        CachedSteps,
        "_cluster",
        lambda s, *key: clustered.update([key]) or cluster(s, *key),
    )
    monkeypatch.setattr(
        LinearRegressor, "_fit", lambda *args: fitted.append(fit(*args))
    )
    inner = AggregatedGranularRegressor(small(), submodels=[LinearRegressor()], cv=3)
    OptimizedGranularRegressor(inner, generations=20, random_state=0).fit(X, Y)
    assert len(fitted) == 3 + 1
    assert set(clustered.values()) == {1}


def test_a_search_on_a_sample_still_fits_all_rows():
    model = OptimizedGranularRegressor(
        small(), max_rows=50, generations=5, random_state=0
    ).fit(X, Y)
    assert np.mean(Y - model.predict(X)) == pytest.approx(0, abs=1e-12)


def test_the_defaults_beat_the_paper_on_concrete(concrete):
    X_train, X_test, y_train, y_test = concrete
    model = OptimizedGranularRegressor(AggregatedGranularRegressor(), random_state=0)
    assert pi(model.fit(X_train, y_train), X_test, y_test) >= 0.67


@pytest.mark.parametrize(
    "bad",
    [
        {"reach": 1.5},
        {"softness": -1},
        {"generations": -1},
        {"population": 1},
        {"crossover_rate": 2},
        {"mutation_rate": -1},
        {"patience": 0},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        OptimizedGranularRegressor(**bad).fit(X, Y)


def test_soft_pi_worked_by_hand():
    # The mean error is 2, so the blur is 1. The targets lie 3 and 5 above a lower foot.
    y, granules = np.array([3.0, 5]), Triangular(*np.array([[0.0, 2, 4]] * 2).T)
    step = [1 / (1 + np.exp(-gap)) for gap in (3, -1, 5, 1)]
    covered = (step[0] - step[1] + step[2] - step[3]) / 2
    assert soft_performance_index(y, granules, 10, 0.5) == pytest.approx(covered * 0.6)


def test_the_search_is_scored_with_its_softness():
    model = OptimizedGranularRegressor(
        small(), reach=0, softness=0.7, generations=0, random_state=0
    ).fit(X, Y)
    expected = soft_performance_index(Y, model.predict_granule(X), np.ptp(Y), 0.7)
    assert model.history_[0, 0] == pytest.approx(expected)
    assert expected != pytest.approx(pi(model), abs=0.01)


def test_candidates_have_no_bias_if_the_model_has_none():
    model = OptimizedGranularRegressor(
        small(bias=False), softness=0, generations=5, random_state=0
    ).fit(X, Y)
    assert model.history_[-1, 0] == pytest.approx(pi(model))


def test_the_search_sees_max_rows_and_all_rows_have_the_last_word():
    sizes = set()

    def two_minded(y, granules):
        sizes.add(len(y))
        sample_likes_wide = 1 if len(y) < len(Y) else -1
        return sample_likes_wide * granules.width.mean()

    model = OptimizedGranularRegressor(
        small(), fitness=two_minded, max_rows=50, generations=5, random_state=0
    ).fit(X, Y)
    assert sizes == {50, 120}
    assert_array_equal(model.contexts_, model.initial_contexts_)


@pytest.mark.parametrize(("reach", "steps"), [(0.9, 32), (0.065, 16), (0.001, 1)])
def test_a_foot_moves_in_steps(reach, steps):
    X, y = curve()
    model = GranularRegressor(2, 1).fit(X, y)
    data = Training(X, model.input_names_, y=y)
    placings = Candidates(model, model, data, np.mean, reach, len(y))
    feet = {placings.contexts([gene, 0])[0, 2] for gene in np.linspace(-1, 1, 500)}
    assert len(feet) == 2 * steps + 1


def test_a_large_candidate_takes_fewer_steps():
    X, y = curve(5000, d=30)
    model = small(clustering="cgk", random_state=0).fit(X, y)
    data = Training(X, model.input_names_, y=y)
    # 2e8 multiplications, at 2 contexts x 5000 rows x 2 clusters x 30 x 35 a step.
    assert CachedSteps(model, data, data).runs[0].settings.max_iter == 9


@pytest.mark.parametrize("clustering", ["cfcm", "cgk"])
@pytest.mark.parametrize("firing", ["learned", "euclidean"])
@pytest.mark.parametrize("m", [1.3, 2, 5])
def test_rules_that_fire_as_one_give_the_models_granules(
    clustering, firing, m, backend
):
    model = small(clustering=clustering, firing=firing, fuzzifier=m, backend=backend)
    with warnings.catch_warnings(action="ignore"):
        model.set_params(random_state=0).fit(X, Y)
    data = Training(X, model.input_names_, y=Y)
    cached = CachedSteps(model, data, data).granules(model.contexts_)
    assert_allclose(cached, model.predict_granule(X), atol=1e-10)
