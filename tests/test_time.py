"""Dates, seasons and panels, however they are stored or ordered."""

import base64
import json
import re
import subprocess
import sys
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import granular_ref as g
from granular_ref import plots
from granular_ref.cli import main
from granular_ref.columns import Encoding
from granular_ref.inputs.intake import group_numbers
from granular_ref.tables import read_training

both = pytest.mark.parametrize(
    "kind", [g.AdditiveGranularRegressor, g.RefinedGranularRegressor]
)


def trend(n=400, start="2020", freq="D"):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"date": pd.date_range(start, periods=n, freq=freq), "feed": rng.normal(size=n)}
    )
    return X, pd.Series(
        50 + 0.1 * np.arange(n) + 3 * X["feed"] + rng.normal(size=n), name="y"
    )


def visitors(n=1280):
    X = pd.DataFrame({"date": pd.date_range("2021", periods=n)})
    season = 80 * np.sin(2 * np.pi * X["date"].dt.day_of_year / 365)
    noise = np.random.default_rng(0).normal(0, 15, n)
    return X, 400 + season + 120 * (X["date"].dt.day_of_week > 4) + noise


def panel(units=25, years=14, seed=0):
    rng = np.random.default_rng(seed)
    unit, year = np.divmod(np.arange(units * years), years)
    X = pd.DataFrame(
        {"plant": unit + 1, "year": 2005 + year, "staff": rng.uniform(0, 10, len(unit))}
    )
    y = (
        100
        + rng.normal(0, 20, units)[unit]
        + 2.5 * year
        + 2 * X["staff"]
        + rng.normal(0, 2, len(unit))
    )
    return X, y.rename("y")


def fit(X, y, kind=g.AdditiveGranularRegressor):
    return kind(random_state=0).fit(X, y)


def scores(model, X, y):
    Y = model.predict_granule(X)
    return g.metrics.coverage(y, Y), np.sqrt(np.mean((y - Y.mode) ** 2))


@pytest.fixture
def command(tmp_path, capsys):
    def command(frame, *options):
        frame.to_csv(tmp_path / "d.csv", index=False)
        arguments = [
            "fit",
            str(tmp_path / "d.csv"),
            "--target",
            "y",
            "--json",
            *options,
        ]
        assert main([*arguments, "--save", str(tmp_path / "m.json")]) == 0
        return json.loads(capsys.readouterr().out), g.load(tmp_path / "m.json")

    return command


@settings(max_examples=12)
@given(st.sampled_from([trend, visitors, panel]), st.integers(0, 999))
def test_shuffling_the_rows_changes_neither_roles_nor_answers(make, seed):
    X, y = make()
    frame = X.assign(y=y)
    files = [
        read_training(own, "y")
        for own in (frame, frame.sample(frac=1, random_state=seed))
    ]
    first, second = (fit(file.X, file.y) for file in files)
    assert [(f.time, f.unit, f.inputs) for f in files[:1]] == [
        (files[1].time, files[1].unit, list(X))
    ]
    assert first.input_names_ == second.input_names_ == Encoding.fit(X[::-1]).inputs
    Y = first.predict_granule(X)
    assert_allclose(second.predict_granule(X), Y, atol=0.05 * Y.width.mean())


MONTHS = pd.date_range("1960", periods=12, freq="QS").repeat(3)
STORED = {
    "ISO": MONTHS.strftime("%Y-%m-%d"),
    "year and month": MONTHS.strftime("%Y-%m"),
    "named month": MONTHS.strftime("%b %Y"),
    "year, then month": MONTHS.strftime("%Y %b"),
    "short year": MONTHS.strftime("%b-%y"),
    "2000Q1": MONTHS.to_period("Q").astype(str),
    "Q1 2000": [f"Q{day.quarter} {day.year}" for day in MONTHS],
    "period": MONTHS.to_period("Q"),
    "objects": MONTHS.date,
    "digits": MONTHS.strftime("%Y%m%d").astype(int),
    "serial": (MONTHS - pd.Timestamp("1899-12-30")).days,
    "zone's name": MONTHS.strftime("%Y-%m-%d 00:00 EST"),
    "offset": MONTHS.strftime("%Y-%m-%dT00:00:00+09:00"),
    "zone": MONTHS.tz_localize("Asia/Tokyo"),
    "arrow": pd.array(MONTHS.date, pd.ArrowDtype(pa.date32())),
}


@pytest.mark.parametrize("form", STORED)
def test_a_date_is_the_same_however_it_is_stored(form, tmp_path):
    expected = Encoding.fit(plain := pd.DataFrame({"date": MONTHS})).transform(plain)
    frame = pd.DataFrame({"date": STORED[form]})
    frame.assign(y=range(36)).to_csv(tmp_path / "d.csv", index=False)
    for X in (frame, read_training(tmp_path / "d.csv", "y").X):
        encoding = Encoding.fit(X)
        assert encoding.names == [encoding.clock, "season of date"]
        assert_array_equal(encoding.transform(X), expected)


def test_an_iso_week_is_its_monday():
    X = pd.DataFrame({"week": ["2020-W01", "2020 W53", "2021W01"]})
    days = Encoding.fit(X).transform(X)[:, 0].astype(int).astype("M8[D]")
    assert days.astype(str).tolist() == ["2019-12-30", "2020-12-28", "2021-01-04"]


def test_a_unix_time_and_a_year_with_a_fraction_are_dates():
    days = pd.date_range("1990", periods=30, freq="MS")
    expected = Encoding.fit(plain := pd.DataFrame({"date": days})).transform(plain)
    seconds = (days - pd.Timestamp(0)).total_seconds()
    for name, numbers in [
        ("timestamp", seconds),
        ("timestamp", 1000 * seconds),
        ("time", 1990 + np.arange(30) / 12),
    ]:
        X = pd.DataFrame({name: numbers})
        assert_array_equal(Encoding.fit(X).transform(X), expected)


@both
def test_an_index_of_dates_is_the_time(kind, tmp_path):
    X, y = trend()
    dated = X.set_index("date")
    g.save(fit(dated[:300], y[:300], kind), tmp_path / "m.json")
    model = g.load(tmp_path / "m.json")
    assert (model.n_features_in_, len(model.feature_importances_)) == (1, 1)
    assert scores(model, dated[300:], y[300:])[1] < 1.3
    assert_array_equal(model.predict(X[300:]), model.predict(dated[300:]))
    assert model.explain(dated.iloc[350]).granule.mode == pytest.approx(
        model.predict(dated)[350]
    )
    assert (
        scores(model, X[["feed"]][:300], y[:300])[0] > 0.85
    )  # without dates, it is unsure


@both
def test_a_stray_date_is_named_and_does_no_harm(kind, command):
    X, y = trend()
    X.loc[100, "date"] = pd.Timestamp("2002-04-10")
    with pytest.warns(UserWarning, match=r"'date' lies far .* positions \[100\]"):
        model = fit(X[:300], y[:300], kind)
    coverage, rmse = scores(model, X[300:], y[300:])
    assert coverage > 0.9
    assert rmse < 1.3
    found, _ = command(X.assign(y=y))
    assert any(
        "far from all its other values on line 102" in note for note in found["notes"]
    )
    assert found["baseline"]["rmse"] < 1.3


@pytest.mark.parametrize("as_text", [True, False])
def test_an_open_ended_date_affects_only_its_own_row(as_text):
    X, y = trend(300)
    days = X["date"].to_numpy("M8[s]")
    never = np.datetime64("9999-12-31", "s")
    form = (lambda own: own.astype("M8[D]").astype(str)) if as_text else np.array
    X["end"] = form(np.where(np.arange(300) % 3, days + np.timedelta64(99, "D"), never))
    model = fit(X, y)
    assert model.encoding_.clock == "date"
    spoilt = X.assign(date=form(np.where(np.arange(300), days, never)))
    assert_array_equal(model.predict(spoilt)[1:], model.predict(X)[1:])


def test_two_digit_years_keep_their_century(command):
    X, y = trend(400, "1960", "MS")
    X["date"] = (X["date"] + pd.Timedelta(days=14)).dt.strftime("%d/%m/%y")
    found, model = command(X.assign(y=y)[:360])
    assert any(
        "two digits is taken to be from 1924 to 2023" in note for note in found["notes"]
    )
    assert "1960-01-15" in str(model.rules_)
    assert scores(model, X[360:], y[360:])[1] < 1.3
    assert scores(fit(X[:360], y[:360]), X[360:], y[360:])[1] < 1.3


@both
def test_the_weekday_and_the_season_come_from_the_date(kind):
    X, y = visitors()
    model = fit(X[:1100], y[:1100], kind)
    coverage, rmse = scores(model, X[1100:], y[1100:])
    assert coverage > 0.87
    assert rmse < 18
    assert model.feature_importances_.tolist() == pytest.approx([1])


def test_they_print_as_rules_and_the_season_joins_up():
    X, y = visitors()
    model = fit(X, y)
    assert {rule.table.name for rule in model.rules_} == {
        "season of date",
        "weekday of date",
    }
    assert "Sat, Sun" in str(model.rules_)
    r = [rule.table.name for rule in model.rules_].index("season of date")
    around = pd.DataFrame({"date": pd.date_range("2023-12-20", periods=24)})
    assert_allclose(np.diff(model.contributions(around)[:, r]), 1.35, atol=0.35)
    plots.rules(model)[r].figure.canvas.draw()


def test_the_calendar_needs_enough_cycles_and_adds_nothing_twice():
    def parts(dates, **columns):
        return [
            c.part
            for c in Encoding.fit(pd.DataFrame({"d": dates, **columns})).columns
            if c.part
        ]

    days = pd.date_range("2020", periods=800)
    assert parts(pd.date_range("2020", periods=100, freq="h")) == ["hour"]
    assert parts(days[:400]) == ["weekday"]
    assert parts(days[::7]) == ["season"]
    assert parts(days, m=days.month_name(), w=days.day_of_week) == []
    assert (
        Encoding.fit(pd.DataFrame({"d": days, "yr": days.year - 2020}))
        .columns[1]
        .inputs
        == []
    )


@both
def test_a_panel_is_asked_about_later_rows_of_its_units(kind):
    X, y = panel()
    past = X["year"] < 2016
    model = fit(X[past], y[past], kind)
    assert (model.encoding_.clock, model.encoding_.unit) == ("year", "plant")
    coverage, rmse = scores(model, X[~past], y[~past])
    assert coverage > 0.87
    assert rmse < 3
    new, truth = panel(400, 3, seed=1)
    assert (
        scores(model, new.assign(plant=99, year=new["year"] + 11), truth + 2.5 * 11)[0]
        > 0.85
    )


def test_the_command_says_which_question_it_answers(command):
    X, y = panel()
    frame = X.assign(y=y).rename(columns={"plant": "firm_id"})
    found, _ = command(frame)
    assert (found["time"], found["unit"], found["group"]) == ("year", "firm_id", None)
    assert "a later 'year' of a 'firm_id' that is in the file" in found["split"]
    found, _ = command(frame, "--group", "firm_id")
    assert (found["unit"], found["group"]) == (None, "firm_id")
    assert found["rmse"] > 15


def test_a_year_that_describes_the_row_is_not_the_time():
    rng = np.random.default_rng(0)
    cars = pd.DataFrame(
        {"year": rng.integers(1990, 2010, 200), "make": rng.choice(list("abcdef"), 200)}
    )
    assert Encoding.fit(cars.assign(miles=rng.integers(10**5, size=200))).clock is None
    assert Encoding.fit(pd.DataFrame({"year": range(1950, 2000)})).clock == "year"


@pytest.mark.parametrize(
    "kind",
    [
        g.AdditiveGranularRegressor,
        g.RefinedGranularRegressor,
        g.CalibratedGranularRegressor,
    ],
)
def test_a_model_covers_its_own_rows_though_the_later_ones_are_quieter(kind):
    X, y = trend()
    y += np.random.default_rng(1).normal(0, 15, 400) * (np.arange(400) < 200)
    assert scores(fit(X, y, kind), X, y)[0] >= 0.88


def test_a_miss_of_the_stated_coverage_is_said_first(command):
    X, y = trend()
    found, _ = command(
        X.assign(
            y=y + np.random.default_rng(1).normal(size=400) * 1.03 ** np.arange(400)
        )
    )
    assert found["notes"][0].startswith(
        f"Take care: the intervals covered only {found['coverage']:.0%}"
    )
    assert "feed" in {
        part["by"] for part in command(X.assign(y=y))[0]["coverage_by_part"]
    }


def test_equal_values_mean_the_same_in_any_type():
    X = pd.DataFrame(
        {
            "lift": [True, False] * 30,
            "zip": pd.Categorical(["01234", "01234", "20000"] * 20),
        }
    )
    model = fit(
        X,
        5 * X["lift"]
        + 9 * (X["zip"] == "01234")
        + np.random.default_rng(0).normal(size=60),
    )
    asked = pd.DataFrame({"lift": [1, 0] * 30, "zip": [1234, 1234, 20000] * 20})
    assert_array_equal(model.predict_granule(asked), model.predict_granule(X))


@pytest.mark.parametrize(
    "library",
    [
        pa.table,
        pl.DataFrame,
        lambda X: pa.table(X).to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_arrow_columns_are_read_or_named(library):
    X, y = trend(60)
    columns = {
        "date": [None, *X["date"].dt.date[1:]],
        "big": [2**60 + i**3 for i in range(60)],
        "kind": list("ab") * 30,
    }
    table = library(columns | {"feed": X["feed"].tolist()})
    assert scores(fit(table, y), table, y)[1] < 1.5
    with pytest.raises(ValueError, match="'tags' holds lists"):
        fit(library(columns | {"tags": [[1, 2]] * 60}), y)


def test_long_identifiers_never_pass_through_floats():
    ids = [None, *(1234567890123456000 + i % 5 for i in range(19))]
    for groups in (
        pd.Series(ids, dtype="Int64"),
        pl.Series(ids),
        pa.chunked_array([ids]),
        ids,
    ):
        assert len(set(group_numbers(groups, 20))) == 6


def test_too_many_categories_are_refused_before_any_is_encoded():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {name: pd.Categorical(rng.integers(400, size=50_000)) for name in "abc"}
    )
    tracemalloc.start()
    with pytest.raises(ValueError, match="1,200 inputs"):
        fit(X, rng.normal(size=50_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


def test_answers_are_written_by_a_build_of_polars_that_needs_no_avx2():
    code = "import polars, sys; assert '_polars_runtime_compat' in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_control_characters_are_harmless(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = trend(60)
    kinds = ["a\x1b[2J", "b\x07"] * 30
    X.assign(**{"k\x01": kinds, "y\x1b": y + [0, 9] * 30}).to_csv("d.csv", index=False)
    assert (
        main(
            [
                "fit",
                "d.csv",
                "--target",
                "last",
                "--save",
                "m.json",
                "--report",
                "r.html",
            ]
        )
        == 0
    )
    for arguments in (
        ["rules", "m.json", "--format", "csv"],
        ["predict", "m.json", "d.csv", "--keep", "3"],
        ["explain", "m.json", "d.csv"],
    ):
        assert main(arguments) == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert not {"\x1b", "\x07", "\x01"} & set("".join([*capsys.readouterr(), page]))
    images = re.findall(r"base64,([^\"]+)", page)
    assert len([ElementTree.fromstring(base64.b64decode(own)) for own in images]) >= 3
