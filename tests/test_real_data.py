"""Figures and intervals on the kinds of data that people really have."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, cross_validate

import granular_ref as g
from granular_ref import metrics, selection
from granular_ref.beyond.blocks import effective_size
from granular_ref.beyond.outliers import mistyped
from granular_ref.cli import main
from granular_ref.held_out.copies import copies
from granular_ref.held_out.folds import folds
from granular_ref.inputs.training import Training
from tests.conftest import curve

OWN = {
    "additive": g.AdditiveGranularRegressor(coverage=0.9, random_state=0),
    "refined": g.RefinedGranularRegressor(6, coverage=0.9, random_state=0),
    "calibrated": g.CalibratedGranularRegressor(
        g.GranularRegressor(6, 2), random_state=0
    ),
}
own = pytest.mark.parametrize("model", OWN.values(), ids=OWN)
self_sizing = pytest.mark.parametrize("model", [*OWN.values()][:2], ids=[*OWN][:2])
pytestmark = pytest.mark.filterwarnings("ignore:Only . distinct")


def covered(model, X, y):
    return metrics.coverage(y, model.predict_granule(X))


def patients(count, visits, seed):
    rng = np.random.default_rng(seed)
    who = np.arange(count).repeat(visits)
    age, bmi, own = rng.normal(size=(3, count))[:, who]
    X = pd.DataFrame({"age": age, "bmi": bmi, "voice": rng.normal(size=len(who))})
    return X, 3 * age + X["voice"] + 8 * own + rng.normal(size=len(who)), who


def daily(days=1000):
    rng = np.random.default_rng(0)
    temp = 12 - 10 * np.cos(np.arange(days) / 58) + rng.normal(0, 2, days)
    X = pd.DataFrame({"date": pd.date_range("2020", periods=days), "temp": temp})
    return X, pd.Series(
        100 + 0.08 * np.arange(days) + 3 * temp + rng.normal(0, 5, days)
    )


def houses(n=400):
    rng = np.random.default_rng(0)
    garage = rng.choice(np.array(["attached", "detached", None]), n)
    X = pd.DataFrame(
        {"area": rng.uniform(50, 250, n), "garage": garage, "lift": rng.random(n) < 0.5}
    )
    y = 2 * X["area"] - 150 * X["garage"].isna() + 100 + rng.normal(0, 10, n)
    X["frontage"] = np.where(rng.random(n) < 0.2, np.nan, rng.uniform(5, 30, n))
    return X, y


@own
def test_copies_give_what_the_distinct_rows_give(model):
    X, y = curve(100)
    once, thrice = (clone(model).fit(X.repeat(k, axis=0), y.repeat(k)) for k in (1, 3))
    assert_allclose(thrice.predict_granule(X), once.predict_granule(X))


def test_rows_that_recur_by_nature_are_no_copies():
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(500, 2)).astype(float)
    assert copies(X, X.sum(axis=1) + rng.poisson(1, 500)) is None
    assert copies(X, X.sum(axis=1)) is None
    assert copies(*(part.repeat(2, axis=0) for part in curve(20))).tolist()[:4] == [
        0,
        0,
        2,
        2,
    ]


@pytest.mark.parametrize("cv", [4, TimeSeriesSplit(3)])
def test_no_fold_parts_a_row_from_its_copy(cv):
    X, y = (np.tile(part.T, 2).T for part in curve(50))
    for train, held in folds(cv, Training(X, list("abc"), y=y), 0):
        assert not set(y[train]) & set(y[held])


@own
@pytest.mark.parametrize("cv", [5, GroupKFold(4)])
def test_new_subjects_are_covered(model, cv):
    new = patients(600, 1, seed=99)[:2]
    fits = [
        clone(model).set_params(cv=cv).fit(*patients(30, 10, seed)) for seed in range(3)
    ]
    assert 0.85 < np.mean([covered(fitted, *new) for fitted in fits]) < 0.99
    if not hasattr(fits[0], "estimator_"):
        assert max(len(fitted.rules_) for fitted in fits) <= 4


def test_groups_reach_the_model_through_routing_and_the_sweep():
    X, y, who = patients(30, 10, 0)
    with config_context(enable_metadata_routing=True):
        found = cross_validate(
            OWN["refined"],
            X,
            y,
            cv=GroupKFold(3),
            params={"groups": who},
            scoring=selection.SCORERS,
        )
    assert found["test_coverage"].mean() > 0.8
    model = g.GranularRegressor(clustering="cgk")
    rows, groups = (
        selection.sweep(
            model, X, y, [12], [3], groups=labels, progress=False, random_state=0
        )
        for labels in (None, who)
    )
    assert groups.coverage.item() < rows.coverage.item() - 0.1


def test_blocks_of_equal_rows_are_worth_one_each():
    labels = np.arange(40).repeat(5)
    values = np.random.default_rng(0).normal(size=200)
    assert effective_size(values[labels], labels) == pytest.approx(40, rel=0.02)
    assert effective_size(values, labels) > 150


@self_sizing
@pytest.mark.parametrize("as_text", [False, True])
def test_a_trend_is_followed_with_widening_granules(model, as_text):
    X, y = daily()
    X = X.astype({"date": str}) if as_text else X
    fitted = clone(model).fit(X[:730], y[:730])
    assert covered(fitted, X[730:], y[730:]) > 0.85
    assert abs(np.mean(y[900:] - fitted.predict(X[900:]))) < 4
    first, *_, last = np.diff(
        np.asarray(fitted.predict_granule(X[729:].assign(temp=12)))
    ).sum(axis=1)
    assert last > 1.1 * first


@own
def test_a_time_series_splitter(model):
    X, y = daily()
    X = np.c_[np.arange(len(y)), X["temp"]]
    fitted = clone(model).set_params(cv=TimeSeriesSplit(3)).fit(X[:730], y[:730])
    assert covered(fitted, X[730:], y[730:]) > 0.8


@self_sizing
@pytest.mark.parametrize(
    ("n", "d", "draws"), [(60, 60, 12), (60, 150, 12), (30, 4, 25)]
)
def test_few_rows(model, n, d, draws):
    shares = []
    for seed in range(draws):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n + 400, d))
        y = 2 * X[:, 0] - X[:, 1] + rng.normal(size=n + 400)
        shares.append(covered(clone(model).fit(X[:n], y[:n]), X[n:], y[n:]))
    assert 0.87 < np.mean(shares) < 0.97


@self_sizing
@pytest.mark.parametrize(("n", "flagged", "adds"), [(2000, 30, 900), (100_000, 6, 50)])
def test_a_small_real_group(model, n, flagged, adds):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(n, 2)), np.arange(n) < flagged]
    y = 100 + 5 * X[:, 0] + adds * X[:, 2] + rng.normal(size=n)
    fitted = clone(model).set_params(max_rows=2000).fit(X, y)
    assert fitted.predict([[0, 0, 1]]).item() == pytest.approx(100 + adds, rel=0.03)


@own
def test_one_mistyped_target(model):
    X, y = curve(300)
    y += 50
    typed = np.where(np.arange(300) == 40, 100 * y, y)
    assert mistyped(X, typed).tolist() == [40]
    clean, spoilt = (
        clone(model).fit(X, target).predict_granule(X) for target in (y, typed)
    )
    assert spoilt.width.mean() == pytest.approx(clean.width.mean(), rel=0.2)
    assert np.abs(spoilt.mode - clean.mode).mean() < 0.2 * clean.width.mean()


@own
def test_no_bound_is_negative_and_labels_follow_the_distribution(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 1))
    fitted = clone(model).fit(X, np.exp(X[:, 0] + 0.5 * rng.normal(size=400)))
    assert fitted.predict_granule(3 * X).lower.min() >= 0
    assert fitted._label(1.0) == "medium"


@own
@pytest.mark.parametrize(
    "library", [pd.DataFrame, lambda X: pl.DataFrame(X.to_dict("list"), strict=False)]
)
def test_a_table_as_it_is(model, library, tmp_path):
    X, y = houses()
    fitted = clone(model).fit(
        library(X.astype(object).where(X.notna(), None).infer_objects()), y
    )
    g.save(fitted, tmp_path / "model.json")
    fitted = g.load(tmp_path / "model.json")
    rows = pd.DataFrame(
        {
            "area": [150, 150, 150, np.nan],
            "garage": ["attached", None, "carport", "attached"],
        }
    ).assign(lift=True, frontage=np.nan)
    Y = fitted.predict_granule(rows)
    assert Y.mode[0] - Y.mode[1] > 60
    assert min(Y.width[2:]) > 1.1 * Y.width[0]
    assert "garage is missing, or has a value" in str(fitted.explain(rows.iloc[2]))
    assert list(fitted.feature_names_in_) == list(X)


def test_coverage_by_part():
    X = pd.DataFrame(
        {"kind": list("ab") * 30, "day": pd.date_range("2020", periods=60, freq="W")}
    )
    mode = np.arange(60.0)
    y = mode + 9 * ((X["kind"] == "b") & (mode >= 30))
    found = selection.coverage_by_part(y, np.c_[mode - 1, mode, mode + 1], X).to_frame()
    assert found.groupby("by", sort=False)["coverage"].agg(list).to_dict() == {
        "prediction": [1] * 5 + [0.5] * 5,
        "kind": [1, 0.5],
        "day": [1] * 3 + [0.5] * 3,
    }
    found = selection.coverage_by_part(
        y, np.c_[mode - 1, mode, mode + 1], X.assign(z=-mode), ["z"]
    )
    assert [part.coverage for part in found.parts if part.by == "z"] == [0.5] * 3 + [
        1
    ] * 3


@pytest.fixture
def command(tmp_path, capsys):
    def command(X, y, *options):
        path = tmp_path / "data.csv"
        X.assign(y=np.asarray(y)).to_csv(path, index=False)
        assert (
            main(
                [
                    "fit",
                    str(path),
                    "--target",
                    "y",
                    "--coverage=0.9",
                    "--json",
                    *options,
                ]
            )
            == 0
        )
        return json.loads(capsys.readouterr().out)

    return command


def test_the_command_picks_the_split(command):
    X, y, who = patients(30, 10, 0)
    found = command(X.assign(**{"Farm ID": who}), y - 3 * X["age"] - X["voice"])
    assert (found["group"], found["inputs"]) == ("Farm ID", list(X))
    assert "a new 'Farm ID'" in found["split"]
    assert "This model is no better than guessing the mean." in found["notes"]
    found = command(*daily(500))
    assert (found["time"], found["inputs"]) == ("date", ["date", "temp"])
    assert found["mean"]["rmse"] > 3 * found["rmse"]
    assert "This model is no better than linear regression." in found["notes"]
    assert command(*daily(500), "--time", "none")["inputs"] == ["temp"]


@pytest.mark.parametrize("model", ["additive", "cgk"])
def test_the_command_uses_every_row_and_names_a_slip(command, model):
    X, y = houses(100)
    clean = command(X, y, "--model", model)
    spoilt = command(X, y.mask(y.index == 40, 100 * y), "--model", model)
    assert clean["rows_used"] == 100
    assert any("mistyped on line 42" in note for note in spoilt["notes"])
    assert spoilt["performance_index"] == pytest.approx(
        clean["performance_index"], abs=0.06
    )


@pytest.mark.parametrize(("join", "word"), [(np.add, "sum"), (np.multiply, "product")])
def test_the_command_names_inputs_that_give_the_target_away(command, join, word):
    X = pd.DataFrame(curve(100)[0] + 1, columns=["casual", "temp", "registered"])
    notes = command(X, join(X["casual"], X["registered"]))["notes"]
    assert any(
        n.startswith("'casual' and 'registered' give") and word in n for n in notes
    )
