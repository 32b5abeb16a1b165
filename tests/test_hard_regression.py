"""Hard inputs, for every granular regressor on both backends."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.utils import get_tags

from granular_ref import Triangular
from tests.conftest import curve
from tests.regressors import BOTH_BACKENDS, GRANULAR, small

pytestmark = pytest.mark.filterwarnings("ignore:Only . distinct")
X, Y = curve()


@pytest.fixture(params=BOTH_BACKENDS)
def model(request):
    return clone(BOTH_BACKENDS[request.param]).set_params(random_state=0)


def answers(model, X, y=Y):
    return np.asarray(model.fit(X, y).predict_granule(X))


def assert_sound(granules):
    granules = np.asarray(granules)
    assert np.isfinite(granules).all()
    assert (np.diff(granules) >= 0).all()


def test_shapes_and_the_mode(model):
    granules = model.fit(X, Y).predict_granule(X)
    assert np.asarray(granules).shape == (120, 3)
    assert_array_equal(model.predict(X), granules.mode)
    assert np.corrcoef(granules.mode, Y)[0, 1] > 0.8
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_granule(X), granules)


@pytest.mark.parametrize(
    ("scale", "shift"), [(2.0**-20, 0), (2.0**500, 0), (1, 2.0**31)]
)
def test_units_do_not_matter(model, scale, shift):
    grid, target = (
        np.round(X * 2**16) / 2**16,
        np.round(Y * 2**16) / 2**16,
    )  # shift exactly
    expected = answers(model, grid, target)
    # The additive model's points and values are round numbers in the user's units.
    tolerance = 0.35 if hasattr(model, "contributions") else 0.02
    assert_allclose(
        answers(model, grid * scale + shift, target), expected, atol=tolerance
    )
    assert_allclose(
        (answers(model, grid, target * scale + shift) - shift) / scale,
        expected,
        atol=tolerance,
    )


@pytest.mark.parametrize(
    "rows",
    [
        np.c_[X, np.ones(120)],
        np.c_[X, 2 * X[:, 0]],
        X[:, :1],
        np.round(X),
        np.ones((120, 2)),
        curve(d=150)[0],
    ],
    ids=["constant", "collinear", "one column", "repeats", "all constant", "wide"],
)
def test_degenerate_inputs(model, rows):
    assert_sound(answers(model, rows))
    assert "nan" not in str(model.rules_)


@pytest.mark.parametrize(
    "target",
    [
        np.exp(4 * Y),
        np.where(Y > 1, 1.0, 0),
        np.r_[np.zeros(119), 1],
        np.r_[Y[:-1], 1e9],
    ],
    ids=["skewed", "two values", "one differs", "outlier"],
)
def test_awkward_targets(model, target):
    assert_sound(answers(model, X, target))
    assert len(model.rules_) >= 1 or "No clear effect was found" in str(model.rules_)


@pytest.mark.parametrize(
    ("rows", "target", "message"),
    [
        (X, np.ones(120), "target is constant"),
        (np.r_[X[1:], [[np.inf] * 3]], Y, "X contains infinity"),
        (X, np.r_[Y[1:], np.nan], "y contains NaN"),
        (X, [*Y[1:], None], "y contains NaN"),
        (X, np.r_[Y[1:], np.inf], "y contains infinity"),
        (np.ma.masked_greater(X, 0.9), Y, "masked"),
        (X, np.arange(120).astype("M8[D]"), "y holds dates"),
        (X[:0], Y[:0], "0 sample"),
        (X, Y[1:], "inconsistent numbers"),
    ],
)
def test_bad_data_is_named_and_the_last_fit_survives(model, rows, target, message):
    frame = pd.DataFrame(X[:, :2], columns=["a", "b"])
    before = answers(model, frame)
    with pytest.raises(ValueError, match=message):
        model.fit(rows, target)
    assert_array_equal(model.predict_granule(frame), before)


def test_nan_in_an_array_is_refused_or_is_the_gap_that_it_is_in_a_table(model):
    rows = X.copy()
    rows[::10, 0] = np.nan
    if get_tags(model).input_tags.allow_nan:
        by_table = answers(model, pd.DataFrame(rows))
        assert_array_equal(model.predict_granule(rows), by_table)
        assert_array_equal(answers(model, rows), by_table)
        assert_allclose(answers(model, rows.tolist()), by_table, atol=1e-12)
        first = np.asarray(model.fit(X, Y).predict_granule(rows))[:1]
        assert_sound(Triangular(*first.T))
        assert_allclose(model.predict_granule([[None, *rows[0, 1:]]]), first)
        assert_allclose(model.explain(rows[0]).granule, first[0])
    else:
        with pytest.raises(ValueError, match="X contains NaN"):
            model.fit(rows, Y)
        with pytest.raises(ValueError, match="X contains NaN"):
            model.fit(X, Y).predict(rows)


def test_rows_far_outside(model):
    model.fit(X * 1e-150, Y)
    far = np.array(
        [[1e200, 0, 0], [-1e200, 1e200, 1e200], [1e-140, 0, 0], [0, 1e308, -1e308]]
    )
    assert_sound(model.predict_granule(far))
    with pytest.raises(ValueError, match="infinity"):
        model.predict([[0, 0, np.inf]])


@pytest.mark.parametrize("columns", [["a", "b", "c"], [5, 6, 7]])
def test_columns_in_another_order(model, columns):
    frame = pd.DataFrame(X, columns=columns)
    model.fit(frame, Y)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[columns[::-1]])
    with pytest.raises(ValueError, match=r"same order|should match"):
        model.predict(frame.set_axis([columns[1], columns[0] * 2, columns[2]], axis=1))


def test_any_layout_gives_the_float64_result(model):
    whole = np.round(X * 50)
    expected = answers(model, whole)
    frozen = whole.copy()
    frozen.flags.writeable = False
    layouts = [whole.astype(int), whole.astype("f4"), np.asfortranarray(whole)]
    for rows in [*layouts, whole.repeat(2, 1)[:, ::2], frozen, whole.tolist()]:
        assert_allclose(answers(model, rows), expected, rtol=0, atol=1e-12)
        assert_array_equal(rows, whole)


def test_one_seed_gives_the_same_bits_and_no_global_state_moves(model):
    state = pickle.dumps(np.random.get_state())  # noqa: NPY002
    first = answers(model, X)
    model.set_params(**{key: 2 for key in model.get_params() if key.endswith("n_jobs")})
    assert_array_equal(answers(model, X), first)
    model.set_params(random_state=None).fit(X, Y)
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002


def test_a_long_batch_equals_its_pieces(model):
    rows, _ = curve(9000, seed=1)
    whole = np.asarray(model.fit(X, Y).predict_granule(rows))
    assert_allclose(whole[-5:], model.predict_granule(rows[-5:]), atol=1e-12)
    rows[-1, 0] = np.inf
    with pytest.raises(ValueError, match="X contains infinity"):
        model.predict(rows)


def test_prediction_holds_no_more_than_its_answer_and_a_chunk():
    rows = curve(200_000, d=8)[0].astype("f4")
    for template in GRANULAR.values():
        model = clone(template).fit(*curve(d=8))
        tracemalloc.start()
        model.predict_granule(rows)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 3 * 8 * len(rows) + 2**22


def test_numpy_scalars_as_parameters(model):
    expected = answers(model, X)
    whole = {k: np.int16(v) for k, v in model.get_params().items() if type(v) is int}
    assert_array_equal(answers(model.set_params(**whole), X), expected)


@pytest.mark.parametrize("table", [pa.table, pl.DataFrame])
def test_tables_of_other_libraries(model, table):
    columns = dict(zip("abc", X.T))
    assert_allclose(answers(model, table(columns)), answers(model, X), atol=1e-12)
    assert model.fit(table(columns), Y).input_names_ == ["a", "b", "c"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(table(dict(reversed(columns.items()))))


def test_the_papers_models_name_a_column_of_text():
    with pytest.raises(ValueError, match="'town' of X is not numeric"):
        small().fit(pd.DataFrame({"town": ["a", "b"] * 60}), Y)


@pytest.mark.parametrize("table", [pd.DataFrame, pa.table, pl.DataFrame])
def test_a_date_never_becomes_a_number_unasked(table):
    days = np.arange(120).astype("M8[D]")
    with pytest.raises(ValueError, match="'day' of X holds dates"):
        small().fit(table({"a": X[:, 0], "day": days}), Y)
