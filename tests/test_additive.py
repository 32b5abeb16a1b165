"""What the additive model finds, on data whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from granular_ref import (
    AdditiveGranularRegressor,
    CalibratedGranularRegressor,
    RefinedGranularRegressor,
    datasets,
    metrics,
)
from granular_ref.beyond.additive import problem


def made_up(n=1500, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(0, 10, (n, 8)), columns=list("abcdefgh"))
    X["kind"] = rng.choice(["red", "green", "blue"], n)
    X["colour"] = rng.choice(list("uvwxyz"), n)
    red = X["kind"] == "red"
    y = 2 * X["a"] - abs(X["b"] - 5) + 4 * red + 5 * red * (X["c"] > 6) - 3
    y += rng.normal(0, 1 + X["a"] / 5)
    X.loc[::9, "b"] = np.nan
    return X, y.rename("y")


def coded(count=30, each=12, seed=0):
    """Rents by area and by a postcode whose order means nothing; and each row's effect of that."""
    rng = np.random.default_rng(seed)
    place = np.arange(count).repeat(each)
    effect = rng.normal(0, 70, count)[place]
    X = pd.DataFrame(
        {"code": 4100 + 3 * place, "area": rng.uniform(30, 160, len(place))}
    )
    return X, 400 + 2 * X["area"] + effect + rng.normal(0, 15, len(place)), effect


def fit(X, y, groups=None, **params):
    return AdditiveGranularRegressor(random_state=0, **params).fit(X, y, groups)


def tables(model):
    return {rule.table.name: rule.table for rule in model.rules_ if rule.table}


def turns(values):
    signs = np.sign(np.diff(values))
    return np.count_nonzero(np.diff(signs[signs != 0]))


def test_each_true_input_is_in_one_rule_and_noise_seldom_in_any():
    found = [tables(fit(*made_up(seed=seed), cv=2)) for seed in range(20)]
    assert all(set(own) >= {"a", "b", "c and kind"} for own in found)
    assert sum(len(own) > 3 for own in found) <= 5
    assert np.median([sum(t.values.size for t in own.values()) for own in found]) <= 28


def test_a_step_that_holds_for_one_group_is_shown_for_it_alone():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"bmi": rng.normal(30, 6, 1300), "smoker": rng.random(1300) < 0.2})
    y = 8 + X["smoker"] * (13 + 20 * (X["bmi"] > 30)) + rng.normal(0, 4.5, 1300)
    model = fit(X, y)
    rows = pd.DataFrame(
        {"bmi": [22, 28, 32, 40] * 2, "smoker": [False] * 4 + [True] * 4}
    )
    assert list(tables(model)) == ["bmi and smoker"]
    assert_allclose(model.predict(rows), [8] * 4 + [21, 21, 41, 41], atol=2.5)


def test_two_daily_peaks_on_working_days_and_the_mean_of_skewed_counts():
    rng = np.random.default_rng(0)
    hour, works, temp = (
        rng.integers(24, size=6000),
        rng.random(6000) < 0.7,
        rng.random(6000),
    )
    bump = {
        at: np.exp(-((hour - at) ** 2) / width)
        for at, width in [(8, 1), (17, 2), (13, 25)]
    }
    mean = (10 + np.where(works, 450 * (bump[8] + bump[17]), 300 * bump[13])) * (
        0.5 + temp
    )
    X = pd.DataFrame({"hour": hour, "works": works, "temp": temp})
    y = rng.poisson(mean * rng.gamma(8, 1 / 8, 6000))
    model = fit(X, y)
    assert model.multiplies_
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.01)
    for peak in (8, 17):
        rows = works & (hour == peak)
        assert model.predict(X[rows]).mean() == pytest.approx(
            mean[rows].mean(), rel=0.07
        )
    assert "very" not in str(model.rules_)


def test_no_curve_of_concrete_turns_twice_and_water_does_not_rise():
    found = tables(fit(*datasets.load("concrete", return_X_y=True, as_frame=True)))
    lines = [line for t in found.values() for line in (*t.values, *t.values.T)]
    assert max(map(turns, lines)) <= 1
    assert found["water"].values[-1] == found["water"].values.min()
    assert sum(" and " in name for name in found) == 1


def test_a_curve_turns_as_often_as_the_truth_does():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (800, 1))
    for truth, count in [
        (np.sin(14 * x), 4),
        (4 * (x - 0.5) ** 2, 1),
        (x.clip(0.5), 0),
    ]:
        (table,) = tables(fit(x, truth[:, 0] + rng.normal(0, 0.3, 800))).values()
        assert turns(table.values[:, 0]) == count


def test_weak_inputs_can_share_a_table():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (500, 6))
    assert list(tables(fit(X, X[:, 1] * X[:, 4] + rng.normal(0, 0.2, 500)))) in (
        ["x1 and x4"],
        ["x4 and x1"],
    )


@pytest.mark.parametrize(("n", "d"), [(25, 4), (200, 3), (200, 12)])
def test_pure_noise_seldom_makes_a_rule(n, d):
    def has_rules(seed):
        rng = np.random.default_rng(seed)
        return (
            len(fit(rng.normal(size=(n, d)), rng.normal(10, size=n), cv=2).rules_) > 0
        )

    assert np.mean([has_rules(seed) for seed in range(50)]) <= 0.2


def test_a_textbook_effect_in_few_rows():
    """The yields of a 2 × 2 × 2 trial, in which the first treatment has a t of 2.6."""
    X = np.array(list(np.ndindex(2, 2, 2)) * 3, float)
    noise = np.random.default_rng(0).normal(size=24)
    design = np.c_[np.ones(24), X]
    noise -= design @ np.linalg.lstsq(design, noise, rcond=None)[0]
    model = fit(X, 55 + 5.6 * X[:, 0] - 4 * X[:, 2] + 4.8 * noise / noise.std())
    assert np.ptp(tables(model)["x0"].values) == pytest.approx(5.6, rel=0.2)


def test_an_effect_within_subjects_is_found_with_few_of_them():
    slopes = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        who, day = np.divmod(np.arange(80), 10)
        y = 250 + 10 * day + rng.normal(0, 150, 8)[who] + rng.normal(0, 30, 80)
        ends = fit(day[:, None], y, who, cv=2).predict([[0], [9]])
        slopes.append((ends[1] - ends[0]) / 9)
    assert np.count_nonzero(np.abs(np.array(slopes) - 10) < 3.5) >= 19


def test_what_sets_a_few_subjects_apart_by_chance_makes_no_rule():
    def has_rules(seed):
        rng = np.random.default_rng(seed)
        who = np.arange(20).repeat(20)
        age, level = rng.normal(size=(2, 20))[:, who]
        return (
            len(fit(age[:, None], 3 * level + rng.normal(size=400), who, cv=2).rules_)
            > 0
        )

    assert np.mean([has_rules(seed) for seed in range(20)]) <= 0.2


def test_codes_get_a_value_each_and_say_so():
    X, y, effect = coded()
    model = fit(X, y)
    assert "Read as codes (labels, and not amounts): code." in str(model.rules_)
    assert np.std(model.predict(X) - 2 * X["area"] - effect) < 8
    assert np.array_equal(fit(X.to_numpy(), y).predict(X.to_numpy()), model.predict(X))


def test_whole_numbers_that_measure_stay_a_curve():
    def has_codes(seed):
        rng = np.random.default_rng(seed)
        X = rng.integers(4, size=(150, 3))
        y = X @ [1, 0.3, 0.2] + rng.normal(size=150)
        return "codes" in str(fit(X, y, cv=2).rules_)

    assert not any(map(has_codes, range(30)))


@pytest.mark.parametrize("kind", [AdditiveGranularRegressor, RefinedGranularRegressor])
def test_an_unseen_code_gets_an_interval_that_holds(kind):
    new, truth, _ = coded(600, 1, seed=99)
    new["code"] += 1
    covered = []
    for seed in range(8):
        model = kind(random_state=0).fit(*coded(15, seed=seed)[:2])
        covered.append(metrics.coverage(truth, model.predict_granule(new)))
    assert sum(share >= 0.85 for share in covered) >= 6
    assert "code is missing, or has a value" in str(model.explain(new.iloc[0]))


def test_a_calibrated_model_widens_for_an_unseen_code_too():
    X, y, _ = coded()
    model = CalibratedGranularRegressor(
        AdditiveGranularRegressor(), random_state=0
    ).fit(X, y)
    seen, unseen = (
        model.predict_granule(X.assign(code=code)).width.mean() for code in (4100, 9)
    )
    assert unseen > 3 * seen


def test_a_count_that_is_almost_always_zero():
    X = np.random.default_rng(0).normal(size=(15_000, 2))
    y = np.r_[np.zeros(14_997), 1, 2, 1]
    assert fit(X, y).predict(X).sum() == pytest.approx(4, rel=0.5)


def test_an_almost_exact_law_gets_a_narrow_interval():
    heat = np.arange(0.0, 361, 20)[:, None]
    pressure = np.exp(18 - 7200 / (heat[:, 0] + 273))
    Y = fit(heat, pressure).predict_granule(heat)
    assert metrics.coverage(pressure, Y) >= 0.89
    assert np.median(Y.width / pressure) < 0.4


def test_an_exact_line_is_two_points():
    x = np.arange(41.0)[:, None]
    model = fit(x, 3 * x[:, 0] - 50)
    assert tables(model)["x0"].values.tolist() == [[-60], [60]]
    assert metrics.coverage(3 * x[:, 0] - 50, model.predict_granule(x)) == 1
    rounded = tables(fit(x, np.pi * x[:, 0] - 50))["x0"].values
    assert rounded.tolist() == [[-62.832], [62.832]]


def test_noise_on_a_large_mean_keeps_the_rules_adding():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(10, 300, 2))
    assert not any(
        fit(x, 100 + 5 * x.sum(axis=1) + rng.normal(size=300), cv=2).multiplies_
        for x in X
    )


def test_a_rare_flag_with_a_large_effect():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(120_000, 2)), np.arange(120_000) < 12]
    y = 100 + 5 * X[:, 0] + 700 * X[:, 2] + rng.normal(size=120_000)
    assert fit(X, y).predict([[0, 0, 1]]).item() == pytest.approx(800, rel=0.01)


def test_a_curve_among_very_many_inputs():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (400, 300))
    y = X[:, 7] + 2 * X[:, 250] ** 2 + rng.normal(0, 0.2, 400)
    assert {"x7", "x250"} <= set(tables(fit(X, y)))


def test_the_bands_hold_the_truth_about_nine_times_in_ten():
    inside = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 3, 300)
        (table,) = tables(
            fit(x[:, None], np.sin(x) + rng.normal(0, 0.3, 300) - 5, cv=2)
        ).values()
        truth = np.sin(table.first.points) - np.sin(x).mean()
        inside += [*((table.lower[:, 0] <= truth) & (truth <= table.upper[:, 0]))]
    assert 0.8 <= np.mean(inside) <= 0.99


@pytest.mark.parametrize("given", [{"b": 1, "c": -1}, [0, 1, -1, *[0] * 7]])
def test_a_known_direction_is_kept_in_curves_and_tables(given):
    X, y = made_up()
    model = fit(X, y - 3 * X["c"] / 4, monotonic_cst=given)
    rows = X.dropna()[:40]
    for name, sign in [("b", 1), ("c", -1)]:
        along = np.array(
            [model.predict(rows.assign(**{name: x})) for x in np.linspace(-1, 11, 49)]
        )
        assert (sign * np.diff(along, axis=0) >= -1e-9).all()
        assert np.ptp(along, axis=0).max() > 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"z": 1}, "names 'z'"),
        ({"a": 2}, "-1, 0 or 1"),
        ({"kind": 1}, "categories"),
        ([1], "each of the 10"),
    ],
)
def test_a_bad_direction_is_named(given, message):
    with pytest.raises(ValueError, match=message):
        fit(*made_up(100), monotonic_cst=given)


@pytest.mark.parametrize("most", [1, 2, 3])
def test_max_rules(most):
    X, y = made_up()
    assert 1 <= len(fit(X, y.clip(0), max_rules=most).rules_) <= most


def test_the_interval_follows_an_input_that_the_noise_follows_and_no_other():
    def factors(seed, growth):
        rng = np.random.default_rng(seed)
        X = rng.uniform(size=(600, 3))
        model = fit(X, X[:, 0] + rng.normal(0, 0.1 + growth * X[:, 1]) - 9)
        return [table.columns for table in model.scorecard_.widths.factors]

    assert factors(0, 0.4) == [[1]]
    assert sum(bool(factors(seed, 0)) for seed in range(25)) == 0


@pytest.mark.parametrize(("treatment", "least", "most"), [(0, 0, 1), (3, 9, 10)])
def test_slopes_that_differ_by_subject_make_a_table_only_if_an_input_explains_them(
    treatment, least, most
):
    def has_table(seed):
        rng = np.random.default_rng(seed)
        who, day = np.divmod(np.arange(1200), 40)
        X = pd.DataFrame(
            {"day": day / 10, "age": rng.normal(size=30)[who], "treated": who % 2}
        )
        slope = rng.normal(size=30)[who] + treatment * X["treated"]
        y = slope * X["day"] + rng.normal(size=1200)
        return any(" and " in name for name in tables(fit(X, y, who, cv=2)))

    assert least <= sum(map(has_table, range(10))) <= most


def test_a_modest_joint_effect_of_two_numbers_earns_its_table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 2))
    assert (
        len(
            tables(fit(X, X.sum(axis=1) + 0.3 * X.prod(axis=1) + rng.normal(size=3000)))
        )
        == 1
    )


def test_the_work_is_bounded_in_rows_and_in_columns(monkeypatch):
    sizes = []
    search = problem.Search
    monkeypatch.setattr(
        problem, "Search", lambda *a: sizes.append((len(a[2]), len(a[1]))) or search(*a)
    )
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2500, 30))
    fit(X, np.exp(X[:, 0] + rng.normal(size=2500)))
    assert sizes == [(2000, 24)] * 3 + [
        (2500, 24)
    ]  # each scale on a sample, then the best


def test_rounding_the_interval_barely_moves_its_coverage():
    X, y = made_up(30_000)
    model = fit(X[:4000], y[:4000], coverage=0.8)
    assert metrics.coverage(y[4000:], model.predict_granule(X[4000:])) == pytest.approx(
        0.8, abs=0.015
    )
