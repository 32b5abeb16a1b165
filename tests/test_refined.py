import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import train_test_split

from granular_ref import RefinedGranularRegressor, datasets, metrics
from granular_ref.beyond import spreads
from granular_ref.beyond.likelihood import Likelihood
from granular_ref.beyond.refined.inputs import Warp
from granular_ref.beyond.refined.mixture import Mixture, strengths
from granular_ref.beyond.refined.penalties import Penalties
from granular_ref.beyond.refined.target import Target
from granular_ref.beyond.refined.tuning import Tuner
from tests.conftest import curve


def fit(X, y, **params):
    return RefinedGranularRegressor(random_state=0, **params).fit(X, y)


def plain(y):
    return Target(Likelihood("identity", y, 0.0, 1.0))


def linear(inputs, y):
    return Tuner(Mixture(inputs, inputs[:0], 1), plain(y), np.zeros((1, 0))).run(8)


def from_the_rules_alone(rules, X):
    """The recipe in the docs, on nothing but the exported table."""
    log_z, trend, stretch = rules["log weight"].to_numpy(), rules["mode"].to_numpy(), 0
    for name in X:
        rule = {
            key: rules[f"{key}: {name}"].to_numpy()
            for key in (
                "centre",
                "tolerance",
                "slope",
                "growth",
                "low",
                "high",
                "shift",
            )
        }
        x, centre = X[[name]].to_numpy().clip(rule["low"], rule["high"]), rule["centre"]
        logged = not np.isnan(rule["shift"][0])
        gap = (
            np.log2((x + rule["shift"]) / (centre + rule["shift"]))
            if logged
            else x - centre
        )
        if f"curve: {name}" in rules:
            knots, values = (
                np.array(rules[f"{k}: {name}"].iloc[0]) for k in ("knots", "curve")
            )
            axis = (
                (lambda v, s=rule["shift"][0]: np.log(v + s)) if logged else np.asarray
            )
            trend = trend + np.interp(axis(x), axis(knots), values)
        log_z = log_z - (gap / rule["tolerance"]) ** 2 / 2
        trend = trend + rule["slope"] * gap
        stretch = stretch + rule["growth"] * gap
    z = np.exp(log_z - log_z.max(axis=1, keepdims=True))
    z /= z.sum(axis=1, keepdims=True)
    feet = [
        (rules[corner] - rules["mode"]).to_numpy()
        for corner in ("lower", "mode", "upper")
    ]
    limits = rules["low"].iloc[0], rules["high"].iloc[0]
    mode, shift = (z * trend).sum(axis=1), rules["log shift"].iloc[0]
    mode = (mode if np.isnan(shift) else np.exp(mode) - shift).clip(*limits)
    unit = 1 if np.isnan(shift) else mode + shift
    Y = [mode + unit * (z * foot * np.exp(stretch)).sum(axis=1) for foot in feet]
    return np.transpose(Y).clip(*limits)


@pytest.mark.parametrize("name", ["concrete", "boston"])
@pytest.mark.parametrize(
    "params", [{}, {"coverage": None, "clustering": "cgk"}, {"max_rules": 1}], ids=str
)
def test_the_exported_rules_are_the_whole_model(name, params):
    X_train, X_test, y_train, _ = datasets.paper_split(
        *datasets.load(name, return_X_y=True, as_frame=True)
    )
    model = fit(X_train, y_train, **params)
    rows = pd.concat([X_test, X_test * 3, -X_test])
    assert_allclose(
        from_the_rules_alone(model.rules_.to_frame(), rows),
        model.predict_granule(rows),
        atol=1e-7,
    )


def test_every_printed_statement_is_true_of_the_rules_rows():
    X, y = datasets.load("concrete", return_X_y=True, as_frame=True)
    model = fit(X, y)
    led_by = model.firing_strengths(X).argmax(axis=1)
    summary = model.rules_.summary()
    assert len(summary) > 3
    for r, rule in enumerate(summary.to_dict("records")):
        own = led_by == r
        assert rule["rows"] == own.sum()
        assert y[own].quantile(0.05) <= rule["mode"] <= y[own].quantile(0.95)
        conditions = rule["if"].split(" and ")
        assert len(conditions) <= 3
        for name, words in (c.split(" is ") for c in conditions if " is " in c):
            ends = [float(n) for n in re.findall(r"[\d.]+", words)]
            low = -np.inf if words.startswith("up to") else ends[0]
            high = np.inf if words.endswith("or more") else ends[-1]
            assert X[name][own].between(low, high).mean() >= 0.9


def test_an_exact_sum_of_skewed_inputs_stays_exact():
    X = np.random.default_rng(0).gamma(0.5, size=(400, 3))
    y = X[:, 0] + X[:, 1]
    assert np.median(np.abs(fit(X, y).predict(X) - y)) < 1e-3


def test_a_category_is_told_in_its_true_direction():
    rng = np.random.default_rng(0)
    male = rng.random(400) < 0.5
    X = pd.DataFrame(
        {"sex": np.where(male, "m", "f"), "size": male + rng.normal(size=400)}
    )
    text = str(
        fit(X, 50 * male + 10 * X["size"] + rng.normal(size=400), max_rules=1).rules_
    )
    assert "+50 if sex is m, not f" in text or "-50 if sex is f, not m" in text


def test_r1_worked_by_hand():
    warp = Warp.fit(np.array([[0.0], [10.0]]), np.array([True]))
    # The mean and the deviation are 5, and the limits lie 1.5 past the range.
    assert_allclose(warp.apply(np.array([[5.0], [10], [99]])), [[1, 1, 1], [0, 1, 1.3]])


def test_r2_to_r4_worked_by_hand():
    one = np.ones((1, 1))
    mixture = Mixture(one, one, 2)
    theta = np.array(
        [10, -1, 3, np.log(3), 0]
    )  # rules at 9 and 13, with odds of 3 to 1
    state = mixture.state(theta)
    assert_allclose(strengths(np.log([[3.0], [1.0]])), [[0.75], [0.25]])
    assert_allclose([state.mode, state.disagreement], [[10], [0.75 * 1 + 0.25 * 9]])
    tuner = Tuner(mixture, plain(np.array([12.0])), np.array([[np.log(3)], [0]]))
    # An error of 2, the discord of 3, and penalties of 0.01 and 1 on the levels.
    assert tuner.cost(theta, state) == pytest.approx((4 + 0.015 * 3) / 0.2 + 1 + 10)


def test_r5_worked_by_hand():
    penalties = Penalties(np.array([0, 1]), np.array([0, 1]), np.ones(2))
    found = penalties.updated(np.array([0, 0.5]), np.array([1, 0.5])).strength[1]
    typical = (0.5 + 0.5) / (0.25 + 0.5 / 3)
    assert found == pytest.approx((0.5 + 1) / (0.25 + 1 / typical))


def test_r6_and_r7_on_a_mean():
    y = np.array([-1.0, 1, -1, 1])
    tuner = Tuner(
        Mixture(np.ones((1, 4)), np.ones((0, 4)), 1), plain(y), np.zeros((1, 0))
    )
    tuner.variance = 1.0
    # Four errors of 1 under a t with 16 degrees, and a curvature of 4 against 0.01.
    expected = -4 * 8.5 * np.log(17 / 16) - np.log(4.01 / 0.01) / 2
    assert tuner.evidence() == pytest.approx(expected, abs=1e-4)
    tuner.variance = 1e4  # so that the errors are normal: the other three average ∓1/3
    tuner.penalties.strength[:] = 1e-12
    assert_allclose(tuner.left_out_errors(), y * 4 / 3, rtol=1e-3)


def test_the_pull_of_the_disagreement_equals_finite_differences():
    rng = np.random.default_rng(0)
    inputs = np.vstack([np.ones(9), rng.normal(size=(2, 9))])
    mixture, theta = Mixture(inputs, inputs, 2), rng.normal(size=15)
    halves = [
        [mixture.state(theta + s * h).disagreement.sum() / 2 for s in (1, -1)]
        for h in 1e-6 * np.eye(15)
    ]
    expected = np.diff(halves)[:, 0] / 2e-6
    assert_allclose(
        mixture.pull(mixture.state(theta), np.zeros(9), 1), expected, atol=1e-6
    )


def test_the_jacobian_equals_finite_differences():
    rng = np.random.default_rng(0)
    inputs = np.vstack([np.ones(9), rng.normal(size=(3, 9))])
    mixture, theta = Mixture(inputs, inputs[:3], 2), rng.normal(size=4 + 12)
    steps = 1e-6 * np.eye(16)
    expected = (
        np.array(
            [
                mixture.state(theta + h).mode - mixture.state(theta - h).mode
                for h in steps
            ]
        )
        / 2e-6
    )
    state, force = mixture.state(theta), rng.normal(size=9)
    assert_allclose(mixture.jacobian(state, force), expected * force, atol=1e-5)
    assert_allclose(mixture.pull(state, force), expected @ force, atol=1e-7)


def test_left_out_errors_are_near_those_of_real_refits():
    X, y = curve(40, d=8)
    inputs = np.vstack([np.ones(40), (X - 0.5).T * 3.5])
    tuner = linear(inputs, y)
    rows = np.arange(40)
    real = y - [tuner.retuned(np.delete(rows, k), [k], 15)[0] for k in rows]
    miss = [
        np.abs(errors - real).mean()
        for errors in (tuner.left_out_errors(), tuner.residuals)
    ]
    assert miss[0] < miss[1] / 3


def test_spreads_recover_a_known_law():
    rng = np.random.default_rng(0)
    t = rng.normal(size=(1, 20_000))
    side = np.where(rng.random(20_000) < 0.25, -1, 3)  # a side's chance is its share
    errors = side * np.abs(rng.standard_t(spreads.TAILS, 20_000)) * np.exp(0.5 * t[0])
    held = spreads.Errors(t.T, np.zeros(20_000), errors, weight=1.0, for_pi=False)
    found, _ = spreads.fit_spreads(np.ones((1, 20_000)), t, held)
    assert_allclose(np.concatenate(found), [1, 3, 0.5], rtol=0.08)


def test_a_line_takes_one_rule_and_leaves_noise_out():
    X = np.random.default_rng(0).normal(size=(300, 9))
    rules = fit(X[:, :8], 2 * X[:, 0] + 0.1 * X[:, 8]).rules_.to_frame()
    assert len(rules) == 1
    assert rules["slope: x0"].item() == pytest.approx(2, abs=0.02)
    assert (rules.filter(like="slope") == 0).to_numpy().sum() >= 4


@pytest.mark.parametrize("d", [2, 25])
@pytest.mark.parametrize(
    "law",
    [
        lambda X: X[:, 0] ** 2,
        lambda X: X[:, 0] * X[:, 1],
        lambda X: np.sin(8 * X[:, 0]),
    ],
    ids=["bowl", "saddle", "wave"],
)
def test_shapes_that_no_correlation_shows(law, d):
    rng = np.random.default_rng(1)
    X = rng.uniform(-1, 1, (1400, d))
    y = law(X) + 0.05 * rng.normal(size=1400)
    assert fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.9


@pytest.mark.parametrize("max_rules", [1, 2, 5, 7])
def test_max_rules(concrete, max_rules):
    assert (
        1 <= len(fit(concrete[0], concrete[2], max_rules=max_rules).rules_) <= max_rules
    )


@pytest.mark.parametrize("level", [0.6, 0.9])
def test_a_promised_coverage_is_kept(level):
    X, y = datasets.load("concrete", return_X_y=True)
    covered = []
    for seed in range(6):
        X_train, X_test, y_train, y_test = train_test_split(
            X, y, test_size=0.5, random_state=seed
        )
        covered.append(
            metrics.coverage(
                y_test, fit(X_train, y_train, coverage=level).predict_granule(X_test)
            )
        )
    assert level - 0.025 <= np.mean(covered) <= level + 0.04


def test_one_wild_target_does_not_spoil_the_rest():
    (X, y), new = curve(300), curve(seed=1)
    y[0], X[1, 0] = 1e9, -1e9
    assert fit(X, y).score(*new) > 0.95


def test_a_sample_that_misses_the_rare_rows():
    model = fit(curve(5000)[0], np.r_[np.zeros(4999), 1], max_rows=20)
    assert np.isfinite(model.predict(curve()[0])).all()


@pytest.mark.parametrize(
    ("params", "shape", "message"),
    [
        ({"max_rules": 0}, (20, 2), "max_rules must be"),
        ({"coverage": 90}, (20, 2), "coverage must be"),
        ({"coverage": 0.99}, (20, 2), "at least 99 rows"),
        ({"clustering": "gk"}, (20, 2), "clustering must be"),
        ({}, (4, 50_000), "limit is 1,000"),
    ],
)
def test_refusals(params, shape, message):
    with pytest.raises(ValueError, match=message):
        fit(*curve(*shape), **params)


def test_a_row_past_the_edge_keeps_a_width():
    assert (fit(*curve()).predict_granule([[9, 0, -9], [-9, 0, 9]]).width > 0.05).all()


def test_the_penalty_on_a_noise_input_grows_past_that_on_a_real_one():
    rng = np.random.default_rng(0)
    inputs = np.vstack([np.ones(200), rng.normal(size=(6, 200))])
    tuner = linear(inputs, inputs[1] + 0.3 * rng.normal(size=200))
    real, *noise = tuner.penalties.strength[1:]
    assert min(noise) > 1.2 * real


def test_a_long_tailed_input_is_taken_by_its_logarithm():
    x = np.exp(np.random.default_rng(0).normal(size=(400, 1)))
    model = fit(x, 5 * np.log2(x[:, 0]), max_rules=1)
    assert model.rules_.to_frame()["slope: x0"].item() == pytest.approx(5, abs=0.05)
    assert_allclose(model.predict([[0.25], [1], [4]]), [-10, 0, 10], atol=0.05)


def test_the_firing_strengths_are_those_of_the_explanation():
    X, y = curve(300)
    model = fit(X, y + 9 * X[:, 0] * X[:, 1])
    z = model.firing_strengths(X)
    by_name = {f.rule.name: f.strength for f in model.explain(X[5]).firings}
    assert len(by_name) > 1
    assert_allclose(z[5], [by_name[rule.name] for rule in model.rules_])


def test_the_summary_names_every_input_that_matters():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 8)), columns=list("abcdefgh"))
    X["town"] = rng.choice(list("pqrstuvwxyz"), 900)
    effects = dict(zip("pqrstuvwxyz", rng.normal(size=11)))
    y = X[list("abcdefg")].sum(axis=1) + X["town"].map(effects) + rng.normal(size=900)
    (line,) = (note for note in fit(X, y).rules_.notes if "that matter" in note)
    assert {*re.findall(r"(\w+) \d+%", line)} >= {*"abcdefg", "town"}
