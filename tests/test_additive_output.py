"""The additive model is what it prints, in every form."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from granular_ref import datasets, plots
from granular_ref.beyond.additive.example import worked_example
from granular_ref.rules.grid import Grid
from tests import reader
from tests.test_additive import coded, fit, made_up


def outcome():
    X, y = made_up()
    return X, np.random.default_rng(1).random(len(y)) < expit((y - 10) / 4)


def counts():
    X, y = made_up()
    return X, np.random.default_rng(1).poisson(np.exp(y / 8 - 1))


CASES = {
    "adding": made_up,
    "multiplying": lambda: (made_up()[0], np.exp(made_up()[1] / 8)),
    "counts": counts,
    "chances": outcome,
    "codes": lambda: coded(count=12)[:2],
    "concrete": lambda: datasets.load("concrete", return_X_y=True, as_frame=True),
}


@pytest.mark.parametrize("coverage", [0.9, None])
@pytest.mark.parametrize("case", CASES)
def test_the_model_is_exactly_what_it_prints(case, coverage):
    X, y = CASES[case]()
    model = fit(X, y, coverage=coverage)
    text = str(model.rules_)
    lines = text.splitlines()
    assert max(map(len, lines)) <= 100
    assert len(lines) <= 60
    far = X.copy()
    far[X.select_dtypes(float).columns] *= 3
    back = {"log": np.exp, "logit": expit, "identity": np.array}[model.scorecard_.link]
    for rows in (X, far):
        Y = model.predict_granule(rows)
        assert_allclose(reader.granules(text, rows), Y, atol=1e-8)
        contributions = model.contributions(rows)
        assert contributions.shape == (len(X), len(model.rules_))
        assert_allclose(
            back(model.base_ + contributions.sum(axis=1)), Y.mode, atol=1e-9
        )


def test_the_interval_states_its_coverage_and_no_range_of_the_data():
    X, y = made_up()
    text = str(fit(X, y).rules_)
    assert "set to cover 90% of new rows" in text
    assert "cuts off" not in text
    best = fit(X, y, coverage=None)
    assert f"covered {best.coverage_:.0%} of held-out rows" in str(best.rules_)


def test_an_input_without_a_rule_is_told_truly():
    X, y = made_up(seed=1)
    text = " ".join(str(fit(X, y, max_rules=1).rules_).split())
    assert "Left out to keep the rules short: b, c, kind." in text
    assert (
        "No clear effect was found, beside these rules, for d, e, f, g, h, colour"
        in text
    )


def test_the_frame_holds_the_whole_model_one_number_to_a_cell():
    X, y = made_up()
    X = X.dropna()
    model = fit(X, y[X.index])
    frame = model.rules_.to_frame()

    def at(cells):
        first, second = cells[["input", "second input"]].iloc[0]
        labels = zip(cells["point"].astype(str), cells["second point"].astype(str))
        title = ", by ".join(filter(None, [first, second]))
        return title, dict(zip(labels, cells["value"]))

    rules = frame[frame["operation"] == "add"].groupby("rule")
    mode = frame.loc["base", "value"] + sum(
        reader.value(*at(own), X, float) for _, own in rules
    )
    factors = (
        frame.loc[["interval factor"]].groupby("input")
        if "interval factor" in frame.index
        else ()
    )
    factor = np.exp(sum(reader.value(*at(own), X, np.log) for _, own in factors))
    spreads = frame[frame["operation"] == "above"]
    upper = mode + factor * np.interp(
        mode, spreads["point"].astype(float), spreads["value"]
    )
    Y = model.predict_granule(X)
    assert_allclose([mode, upper], [Y.mode, Y.upper])


def test_the_worked_row_ends_in_the_models_answer():
    X, y = made_up()
    model = fit(X, y)
    table, sentence = worked_example(model, X[1:2])
    steps = [reader.number(row[1]) for row in table[2:]]
    Y = np.asarray(model.predict_granule(X[1:2]))[0]
    assert reader.number(table[1][2]) + sum(steps) == pytest.approx(Y[1], abs=0.01)
    ends = re.search(
        rf"from ({reader.NUMBER}) to ({reader.NUMBER})\.$", sentence
    ).groups()
    assert_allclose(list(map(reader.number, ends)), Y[::2], atol=0.01)


def test_a_wide_table_repeats_its_heading_and_long_labels_wrap():
    hours = [str(hour) for hour in range(30)]
    cells = [["+1,000"] * 30] * 2
    wide = Grid("hour", "day", hours, ["off", "work"], cells).text()
    assert wide.count("hour, by day") == 3
    assert len(reader.tables(wide)["hour, by day"]) == 60
    codes = ", ".join(map(str, range(1000, 1100)))
    long = Grid("code", "", [codes, "7"], [""], [["+1", "-1"]]).text()
    assert re.findall(r"\d{4}", long) == codes.split(", ")
    assert max(map(len, f"{wide}\n{long}".splitlines())) <= 100


def test_names_stay_text_in_every_export():
    X, y = made_up()
    X = X.rename(columns={"a": "<b>$a$\x1b"}).replace({"red": "=r|d & \\"})
    rules = fit(X, y).rules_
    assert "\x1b" not in rules.to_text()
    assert "<b>" not in rules.to_html() + rules.to_markdown()
    assert rules.to_html().count("<thead>") == rules.to_html().count("<table>")
    assert r"=r\textbar{}d \& \textbackslash{}" in rules.to_latex()


def test_a_rule_is_drawn_with_its_band():
    rng = np.random.default_rng(0)
    X, y = made_up()
    X["$x$"] = rng.choice(["$p$", r"$\q$"], len(X))
    y = y + 3 * (X["$x$"] == "$p$") + 6 * np.sin(X["d"]) * np.sin(X["e"])
    model = fit(X, y)
    drawn = dict(zip((rule.table.name for rule in model.rules_), plots.rules(model)))
    table = next(rule.table for rule in model.rules_ if rule.table.name == "a")
    assert_allclose(drawn["a"].lines[0].get_ydata(), table.values[:, 0])
    band = drawn["a"].collections[0].get_paths()[0].vertices[:, 1]
    assert_allclose([band.min(), band.max()], [table.lower.min(), table.upper.max()])
    legend = drawn["c and kind"].get_legend()
    assert "red" in [text.get_text() for text in legend.get_texts()]
    assert (
        type(drawn.get("d and e", drawn.get("e and d")).collections[0]).__name__
        == "QuadMesh"
    )
    drawn["a"].figure.canvas.draw()  # raises if a name was taken for mathematics
    plt.close()


def test_the_words_of_an_effect_agree_with_a_rule_on_rare_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"cylinders": np.r_[[3] * 5, rng.choice([4, 6, 8], 495)]})
    y = 20 - 9 * (X["cylinders"] == 3) + rng.normal(size=500)
    (effect,) = fit(X, y).effects(X)
    assert re.fullmatch(
        r"rises: 1[01](\.\d\d?)? at 3, \d\d(\.\d\d?)? at \d", effect.words()
    )


def test_a_cell_without_rows_is_marked_and_makes_no_wild_guess():
    rng = np.random.default_rng(0)
    a = rng.uniform(0, 10, 3000)
    X = pd.DataFrame({"a": a, "b": a + rng.uniform(-2, 2, 3000)})
    y = np.sin(X["a"]) * (X["b"] - X["a"]) + rng.normal(0, 0.1, 3000)
    model = fit(X, y)
    assert "A number in brackets has no training rows near it." in str(model.rules_)
    assert np.abs(model.rules_[0].table.values).max() < 2 * np.abs(y).max()
