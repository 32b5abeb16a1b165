import matplotlib.pyplot as plt
import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

from granular_ref import (
    CalibratedGranularRegressor,
    GranularRegressor,
    datasets,
    selection,
)
from tests.conftest import curve
from tests.regressors import small


class Line(BaseEstimator):
    def __init__(self, column):
        self.column = column

    def fit(self, X, y):
        self.line_ = np.polyfit(X[:, self.column], y, 1)
        return self

    def predict_granule(self, X):
        return np.polyval(self.line_, X[:, self.column])[:, None] + [-2, 0, 2]


def compare(models, data, **options):
    return selection.compare(models, data, progress=False, random_state=0, **options)


def test_the_correction_widens_twenty_halvings_by_the_root_of_21():
    differences = np.random.default_rng(0).normal(size=20)
    plain, corrected = (
        selection.corrected_interval(differences, share) for share in (0, 1)
    )
    assert plain.high - plain.mean == pytest.approx(
        2.093 * differences.std(ddof=1) / 20**0.5, 1e-3
    )
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(
        21**0.5
    )


def test_models_of_equal_skill_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    sets = [rng.normal(size=(120, 3)) for _ in range(150)]
    data = {i: (X[:, :2], X.sum(axis=1)) for i, X in enumerate(sets)}
    found = compare({"a": Line(0), "b": Line(1)}, data).to_frame()
    assert (found.query("model == 'b'")["verdict"] != "undecided").mean() <= 0.07


def test_verdicts_and_exports():
    models = {"P_4": small(), "2 | worse": GranularRegressor(2), "same": small()}
    found = compare(models, {"50%": curve(200)}, splits=8)
    assert found.to_frame()["verdict"].tolist() == ["undecided", "worse", "undecided"]
    assert r"| 50% | 2 \| worse | worse |" in found.to_markdown()
    latex = found.to_latex("rmse")
    assert r"data & P\_4 & 2 \textbar{} worse & same" in latex
    rmse = found.scores["50%"]["P_4"]["rmse"]
    assert (
        rf"50\% & \textbf{{{rmse.mean():.3f} $\pm$ {rmse.std(ddof=1):.3f}}} & " in latex
    )


def test_groups_are_held_out_whole():
    X, y = curve()
    groups = np.arange(120) // 10
    whole = {
        "whole": lambda trial: set(np.bincount(groups[np.isin(y, trial.y)])) == {0, 10}
    }
    found = compare({"m": small()}, {"d": (X, y, groups)}, splits=4, measures=whole)
    assert found.to_frame()["whole"].item() == 1


def test_cross_validated_pi_does_not_depend_on_the_folds():
    X, y = datasets.load("auto_mpg", return_X_y=True)
    model = GranularRegressor(random_state=0)
    splitters = [KFold(k, shuffle=True, random_state=0) for k in (4, 40)]
    scored = [
        cross_val_score(model, X, y, cv=cv, scoring=selection.pi_scorer).mean()
        for cv in splitters
    ]
    swept = [
        selection.sweep(model, X, y, [6], [3], cv=cv, progress=False)
        for cv in splitters
    ]
    assert abs(scored[0] - scored[1]) < 0.02
    assert [own.to_frame()["pi"].item() for own in swept] == pytest.approx(scored)


def test_each_measure_has_a_direction():
    models = {"line": LinearRegression(), "coarse": GranularRegressor(2)}
    measures = {"mae": lambda trial: np.abs(trial.y - trial.granules.mode).mean()}
    found = compare(models, {"d": curve(200)}, splits=6, measures=measures)
    verdicts = [
        found.difference("d", "coarse", measure=m).verdict
        for m in ("pi", "rmse", "mae")
    ]
    assert verdicts == ["worse", "worse", "higher"]
    with pytest.raises(ValueError, match="which way 'mae' is better"):
        found.ranks("mae")
    found = compare(
        models, {"d": curve(200)}, splits=6, measures=measures, better={"mae": "lower"}
    )
    assert found.ranks("mae")["rank"].tolist() == [1, 2]


def test_a_splitter_or_the_papers_split():
    X, y = curve()
    y = y + 9
    found = compare({"line": LinearRegression()}, {"d": (X, y)}, cv=KFold(3)).scores[
        "d"
    ]["line"]
    for name, scoring in [
        ("rmse", "root_mean_squared"),
        ("mape", "mean_absolute_percentage"),
    ]:
        expected = cross_val_score(
            LinearRegression(), X, y, cv=3, scoring=f"neg_{scoring}_error"
        )
        assert found[name] == pytest.approx(-expected)
    found = compare({"a": Line(0), "b": Line(1)}, {"d": (X, y)}, cv="paper")
    errors = y[1::2] - Line(0).fit(X[::2], y[::2]).predict_granule(X[1::2])[:, 1]
    assert found.scores["d"]["a"]["rmse"] == pytest.approx(
        [np.sqrt(np.mean(errors**2))]
    )
    assert found.difference("d", "b").verdict == "undecided"


def of_means(means):
    scores = {
        i: {name: {"pi": np.array([pi])} for name, pi in zip("abcd", row)}
        for i, row in enumerate(means)
    }
    return selection.Comparison(scores, {}, 0.95)


def test_ranks_and_their_tests_worked_by_hand():
    # On eight sets b always beats a, and c does too, but for the smallest gap.
    steps = np.arange(1, 9) / 100
    found = of_means(np.c_[np.zeros(8), 2 * steps, steps * [-1, *[1] * 7]])
    ranks = found.ranks()
    assert ranks["rank"].tolist() == [23 / 8, 1, 17 / 8]
    assert ranks[["wins", "ties", "losses"]].to_numpy().tolist() == [
        [0, 8, 0],
        [8, 0, 0],
        [7, 0, 1],
    ]
    # Of 256 patterns of signs, 2 are as extreme as b's and 4 as c's. Holm doubles the first.
    assert ranks["p"][1:].tolist() == pytest.approx([4 / 256, 4 / 256])
    statistic = 12 / (8 * 3 * 4) * (23**2 + 8**2 + 17**2) - 3 * 8 * 4
    assert found.friedman() == pytest.approx(np.exp(-statistic / 2))


def test_the_plot_joins_the_models_that_are_not_told_apart():
    means = np.random.default_rng(0).normal(size=(12, 4)) + np.array([0, 0, 9, 9])
    found = of_means(means)
    ranks = found.ranks()["rank"]
    bars = [line.get_xdata().tolist() for line in found.plot().lines[1:]]
    assert bars == [sorted(ranks[2:]), sorted(ranks[:2])]
    plt.close()


def test_equal_models_seldom_have_a_winner_by_rank():
    studies = np.random.default_rng(0).normal(size=(300, 10, 4))
    assert (
        np.mean([of_means(means).ranks()["p"].min() < 0.05 for means in studies])
        <= 0.06
    )


@pytest.mark.parametrize(
    "wrap",
    [TransformedTargetRegressor, lambda model: GridSearchCV(model, {"cv": [3]}, cv=2)],
)
def test_groups_reach_a_model_inside_a_wrapper(wrap):
    seen = []

    class Watched(CalibratedGranularRegressor):
        def fit(self, X, y, groups=None):
            seen.append(groups is not None and len(groups) == len(y))
            return super().fit(X, y, groups)

    compare(
        {"m": wrap(Watched(small()))}, {"d": (*curve(), np.arange(120) // 6)}, splits=2
    )
    assert seen
    assert all(seen)


def test_it_runs_on_the_multiprocessing_backend():
    expected = compare({"m": small()}, {"d": curve()}, splits=2).to_frame()
    with parallel_config("multiprocessing"):
        assert (
            compare({"m": small()}, {"d": curve()}, splits=2, n_jobs=2)
            .to_frame()
            .equals(expected)
        )
