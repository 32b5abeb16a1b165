"""The kernel is held equal to the NumPy equations, and both to the theory."""

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from granular_ref import ContextFCM, ContextGK, GranularRegressor, has_kernel
from granular_ref._support.scaling import Scaling
from granular_ref.clustering import backend as backends
from granular_ref.clustering import cfcm, seeding
from granular_ref.clustering.loop import Prototypes
from tests.conftest import blobs, curve

pytestmark = pytest.mark.filterwarnings("ignore:Only . distinct")
fuzzifiers = st.sampled_from([2.0, 1.5, 3.0]) | st.floats(1.01, 30)


@st.composite
def problems(draw, methods=(ContextFCM, ContextGK), m=fuzzifiers):
    """A clusterer, rows and a context, with sizes on both sides of a block."""
    n, d, c = (
        draw(st.integers(40, 300)),
        draw(st.integers(1, 19)),
        draw(st.integers(1, 7)),
    )
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    X = rng.normal(size=(n, d)) + 3 * rng.normal(size=(c, d))[rng.integers(c, size=n)]
    f = rng.uniform(-0.3, 1.2, n).clip(0, 1)
    init = X[:c] + rng.normal(size=(c, d))
    return draw(st.sampled_from(methods))(c, fuzzifier=draw(m), init=init, tol=0), X, f


def on_both(model, X, f, **params):
    settings = model.get_params() | params
    return [
        type(model)(**settings | {"backend": b}).fit(X, context=f)
        for b in ("kernel", "numpy")
    ]


def assert_agree(kernel, numpy, tolerance):
    assert_allclose(
        kernel.cluster_centers_, numpy.cluster_centers_, atol=tolerance, rtol=0
    )
    assert_allclose(kernel.memberships_, numpy.memberships_, atol=tolerance, rtol=0)
    assert kernel.objective_ == pytest.approx(numpy.objective_, rel=tolerance, abs=0)


@given(problems(methods=[ContextFCM]))
def test_the_random_start_agrees(problem):
    model, X, f = problem
    rows = np.flatnonzero(f)
    scaling = Scaling.standardising(X)
    sample = backends.scaled_rows(X, rows, scaling)
    assert_array_equal(sample, scaling.apply(X[rows]))
    draws = np.random.default_rng(len(X)).random((model.n_clusters, len(X)))
    start = (sample, f[rows], draws, model.fuzzifier)
    assert_allclose(
        backends.random_centres(*start), seeding.random_centres(*start), atol=1e-12
    )


@pytest.mark.parametrize("backend", ["kernel", "numpy"])
@pytest.mark.parametrize("n", [150, 9000])
def test_each_row_counts_for_its_strongest_rule(backend, n):
    X, y = curve(n)
    model = GranularRegressor(
        fuzzifier=1.5, max_iter=5, backend=backend, random_state=0
    )
    strongest = model.fit(X, y).firing_strengths(X).argmax(axis=1)
    assert_array_equal(model.support_.rows, np.bincount(strongest, minlength=18))


def test_the_kernel_is_built():
    assert has_kernel()


@given(problems())
def test_one_step_agrees(problem):
    assert_agree(*on_both(*problem, max_iter=1), 1e-10)


@given(problems())
def test_many_steps_agree(problem):
    model, X, f = problem
    # At a large m centres close in on single rows, and from then on u hangs on the
    # last bit. So compare as late as possible before that.
    for steps in (25, 12, 6, 3):
        kernel, numpy = on_both(model, X, f, max_iter=steps)
        if cfcm.euclidean(X, numpy.cluster_centers_).min() > 1e-8:
            assert_agree(kernel, numpy, 1e-6)
            return
    reject()


@given(problems(m=st.floats(1.2, 3)))
def test_both_stop_at_the_same_step(problem):
    kernel, numpy = on_both(*problem, tol=1e-4, max_iter=60)
    assert kernel.n_iter_ == numpy.n_iter_


@given(problems(m=st.floats(1.2, 30)), st.sampled_from(["kernel", "numpy"]))
def test_memberships_share_out_f(problem, backend):
    model, X, f = problem
    model.set_params(max_iter=3, backend=backend).fit(X, context=f)
    assert cfcm.is_partition(model.memberships_, f)


@given(problems(methods=[ContextFCM]), st.sampled_from(["kernel", "numpy"]))
def test_the_objective_never_rises(problem, backend):
    model, X, f = problem
    J = np.array(
        [
            model.set_params(max_iter=k, backend=backend).fit(X, context=f).objective_
            for k in range(1, 8)
        ]
    )
    assert (J[1:] <= J[:-1] * (1 + 1e-12)).all()


@given(st.floats(1.001, 100))
def test_the_vector_power_holds_over_the_whole_range(m):
    X = np.geomspace(1e-140, 0.5, 500)[:, None]
    where = (
        X,
        Scaling(np.zeros(1), np.ones(1)),
        Prototypes(np.array([[0.0], [1.0]])),
        m,
    )
    expected = backends.shares(*where, "numpy")
    assert_allclose(
        backends.shares(*where, "kernel"), expected, rtol=1e-11, atol=1e-300
    )


@pytest.mark.parametrize("method", [ContextFCM, ContextGK])
def test_chunks_and_threads_change_nothing(method):
    X, _ = blobs(d=3, size=15_000)
    f = np.random.default_rng(0).uniform(-1, 1, len(X)).clip(0)
    model = method(3, max_iter=4, random_state=0)
    one, numpy = on_both(model, X, f)
    assert_agree(one, numpy, 1e-10)
    for n_jobs in (2, 3, -1):
        model.set_params(n_jobs=n_jobs).fit(X, context=f)
        assert_array_equal(model.memberships_, one.memberships_)
        assert model.objective_ == one.objective_


@pytest.mark.parametrize("clustering", ["cfcm", "cgk"])
@pytest.mark.parametrize("firing", ["learned", "euclidean"])
def test_prediction_agrees(clustering, firing):
    model = GranularRegressor(
        clustering=clustering, firing=firing, fuzzifier=1.7, random_state=0
    )
    model.fit(*curve())
    X, _ = curve(5000, seed=1)
    kernel = model.predict_granule(X)
    assert_allclose(
        kernel, model.set_params(backend="numpy").predict_granule(X), atol=1e-10
    )


def test_the_kernel_checks_shapes():
    scaling, X = Scaling(np.zeros(2), np.ones(2)), np.zeros((3, 2))
    for at in (
        Prototypes(np.zeros((2, 5))),
        Prototypes(np.zeros((2, 2)), np.zeros((1, 2, 2))),
    ):
        with pytest.raises(ValueError, match="disagree in shape"):
            backends.fire(X, scaling, at, 2.0)
    with pytest.raises(ValueError, match="disagree in shape"):
        backends.fire(X, scaling, Prototypes(np.zeros((2, 2))), 2.0, np.zeros((1, 3)))


def test_without_the_kernel_numpy_runs_and_says_so(monkeypatch):
    expected = (
        GranularRegressor(backend="numpy", random_state=0)
        .fit(*curve())
        .cluster_centers_
    )
    monkeypatch.setattr(backends, "_kernels", None)
    backends._warn_once.cache_clear()
    with pytest.warns(RuntimeWarning, match="without its compiled kernel") as caught:
        model = GranularRegressor(random_state=0).fit(*curve())
    assert_array_equal(model.cluster_centers_, expected)
    assert len(caught) == 1
