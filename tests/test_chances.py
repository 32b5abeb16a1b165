"""A target with two values gives chances."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import granular_ref as g
from granular_ref.cli import main

both = pytest.mark.parametrize(
    "kind", [g.AdditiveGranularRegressor, g.RefinedGranularRegressor]
)


def debts(n=4000, seed=0, base=-5.5):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"balance": rng.normal(size=n), "student": rng.integers(2, size=n)}
    )
    chances = expit(base + 2.6 * X["balance"] - 0.6 * X["student"])
    return X, 1 * (rng.random(n) < chances), chances


@both
def test_chances_are_as_good_as_logistic_regressions(kind):
    (X, y, _), (new, truth, _) = debts(), debts(40_000, seed=1)
    model = kind(random_state=0).fit(X, y)
    logistic = LogisticRegression().fit(X, y).predict_proba(new)[:, 1]
    assert log_loss(truth, model.predict(new)) < 1.02 * log_loss(truth, logistic)
    assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.03)
    Y = np.asarray(model.predict_granule(1e6 * new[:99]))
    assert 0 < Y.min() <= Y.max() < 1


@both
def test_the_interval_holds_the_true_chance(kind):
    new, _, chances = debts(500, seed=99, base=-1)
    fits = (kind(random_state=0).fit(*debts(600, seed, -1)[:2]) for seed in range(20))
    covered = [
        g.metrics.coverage(chances, model.predict_granule(new)) for model in fits
    ]
    assert 0.78 < np.mean(covered) < 0.98


@both
def test_any_two_values_give_the_same_chances(kind, tmp_path):
    X, y, _ = debts(600, base=-1)
    expected = kind(random_state=0).fit(X, y).predict_granule(X)
    words = np.where(y, "Yes", np.where(X["student"], "No", "no "))
    for target in (words, pd.Series(words, dtype="category"), list(words), y == 1):
        g.save(kind(random_state=0).fit(X, target), tmp_path / "m.json")
        model = g.load(tmp_path / "m.json")
        assert_allclose(model.predict_granule(X), expected)
        assert model.score(X, target) == model.score(X, y)
    assert_allclose(
        kind(random_state=0).fit(X, 10 + 5 * y).predict(X), 10 + 5 * expected.mode
    )


@both
def test_a_rare_outcome_in_a_long_table(kind):
    X, y, chances = debts(60_000, base=-9)
    found = kind(max_rows=1000, random_state=0).fit(X, y).predict(X)
    assert found.sum() == pytest.approx(y.sum(), rel=0.05)
    assert log_loss(y, found) < 1.05 * log_loss(y, chances)


@both
def test_outcomes_that_an_input_parts_exactly(kind):
    x = np.linspace(-1, 1, 200)[:, None]
    low, high = kind(random_state=0).fit(x, x[:, 0] > 0).predict([[-0.5], [0.5]])
    assert low < 0.02 < 0.98 < high


def test_the_command_judges_chances_by_a_proper_score(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y, _ = debts(800, base=-1)
    X.assign(late=np.where(y, "Yes", "No")).to_csv("d.csv", index=False)
    fit = ["fit", "d.csv", "--target", "late"]
    assert main([*fit, "--json", "--save", "m.json", "--report", "r.html"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["performance_index"] is None
    assert found["log_loss"] == pytest.approx(found["baseline"]["log_loss"], rel=0.03)
    assert found["mean"]["brier_score"] == pytest.approx(y.var(), rel=0.01)
    assert "Whether its chances come true" in (tmp_path / "r.html").read_text("utf-8")

    assert main(["predict", "m.json", "d.csv"]) == 0
    output = capsys.readouterr()
    loss = log_loss(y, pd.read_csv(io.StringIO(output.out))["mode"])
    assert f"the log loss is {loss:.4g} " in output.err
    X.assign(late=y).to_csv("n.csv", index=False)
    assert (
        main(
            ["fit", "n.csv", "--target", "late", "--model", "cgk", "--report", "r.html"]
        )
        == 0
    )
    assert "additive" not in capsys.readouterr().out
    assert main([*fit, "--model", "cgk"]) == 1
    assert (
        "only the additive and refined models give chances" in capsys.readouterr().err
    )
