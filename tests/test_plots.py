import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from granular_ref import (
    AdditiveGranularRegressor,
    TreeGranularRegressor,
    granularity,
    plots,
)
from granular_ref.plots.model import outline
from tests.conftest import curve
from tests.regressors import small

NAMES = [r"$\nosuchcommand$", "$x$", "a_b & 5%"]
X, Y = pd.DataFrame(curve()[0], columns=NAMES), pd.Series(curve()[1], name=r"$\frac$")


@pytest.fixture
def ax():
    figure, ax = plt.subplots()
    yield ax
    figure.canvas.draw()  # raises if a name was taken for mathematics
    plt.close(figure)


def test_contexts(ax):
    model = small().fit(X, Y)
    assert plots.contexts(model, ax) is ax
    assert_allclose([line.get_xdata() for line in ax.lines], model.contexts_)


@pytest.mark.parametrize("clustering", ["cfcm", "cgk"])
def test_prototypes(ax, clustering):
    model = small(clustering=clustering).fit(X, Y)
    assert plots.prototypes(model, X, (NAMES[0], 2), ax) is ax
    centres = [line.get_xydata()[0] for line in ax.lines[1::2]]
    assert_allclose(centres, model.cluster_centers_[:, [0, 2]])


def test_an_outline_lies_at_its_radius():
    root = np.array([[2, 0], [1, 0.5]])
    assert_allclose(np.linalg.norm(outline(root, [0, 1], 3) @ root.T, axis=1), 3)


def test_predictions_mark_the_misses(ax):
    plots.predictions([1, 9, 2], [[0, 1, 2]] * 3, ax, sort=False, name=Y.name)
    assert ax.lines[-1].get_xydata().tolist() == [[2, 9]]


@pytest.mark.filterwarnings("error:constrained_layout")
def test_a_trees_names_stay_inside_its_figure():
    tree = TreeGranularRegressor(small(), max_nodes=None).fit(X, Y)
    ax = plots.tree(tree)
    ax.figure.canvas.draw()
    assert min(text.get_window_extent().x0 for text in ax.texts) >= 0
    plt.close(ax.figure)


def test_tree(ax):
    plots.tree(TreeGranularRegressor(small(), max_nodes=None).fit(X, Y), ax)
    assert {text.get_text() for text in ax.texts} == {
        *NAMES,
        Y.name,
        "node 1",
        "node 2",
    }


def test_performance_grid(ax):
    plots.performance_grid([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]], [3, 4], [2, 3, 4], ax)
    assert {t.get_position(): t.get_text() for t in ax.texts}[2, 0] == "0.300"


def test_convergence_and_tradeoff(ax):
    plots.convergence([[0.5, 0.4], [0.6, 0.45]], ax)
    assert ax.lines[1].get_ydata().tolist() == [0.5, 0.6]
    found = granularity.output_curve(small().fit(X, Y), X, Y)
    assert_allclose(
        plots.tradeoff(found, ax, Y.name).lines[2].get_ydata(), found.coverage
    )


def test_effects():
    table = X.assign(kind=["$a$", "b"] * 60, day=pd.date_range("2020", periods=120))
    y = Y + 3 * (table["kind"] == "b") + np.arange(120) / 30
    model = AdditiveGranularRegressor(random_state=0).fit(table, y.rename(Y.name))
    found, panels = model.effects(table), plots.effects(model, table)
    assert [ax.get_title("left") for ax in panels] == [effect.name for effect in found]
    assert_allclose(panels[0].lines[0].get_xdata(), found[0].means)
    panels[0].figure.canvas.draw()
    plt.close()
