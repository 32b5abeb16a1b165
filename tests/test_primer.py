"""Every number of the primer's example, against plain arithmetic and against the package."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from granular_ref import GranularRegressor, Triangular, metrics
from tests.conftest import ROOT

PAGE = (ROOT / "docs" / "primer.md").read_text("utf-8")
EXAMPLE = PAGE[PAGE.index("## A model by hand") : PAGE.index("## How it differs")]
DEGREES, CENTRES, ONE_ROW, STRENGTHS, BLENDS, GRANULES, SCORES = (
    [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    for table in re.findall(r"(?:^\|.*\n)+", EXAMPLE, re.MULTILINE)
)
x, y = np.array([row[:2] for row in DEGREES], float).T

W = np.array([[40, 40, 60], [40, 60, 80], [60, 80, 80]])
f = np.maximum(0, 1 - np.abs(y[:, None] - W[:, 1]) / 20)
v = x @ f**2 / (f**2).sum(axis=0)
D = (x[:, None] - v) ** 2
z = (1 / D) / (1 / D).sum(axis=1, keepdims=True)
blend = z @ W
residual = y - blend[:, 1]
Y = blend + residual.mean()
width = Y[:, 2] - Y[:, 0]
covered = (Y[:, 0] <= y) & (y <= Y[:, 2])
specificity = 1 - width.mean() / 40


def assert_printed(table, columns):
    """Each cell ends in its value, rounded to as many places as it shows."""
    for row, values in zip(table, np.column_stack(columns), strict=True):
        for cell, value in zip(row, values, strict=True):
            shown = cell.split(" = ")[-1]
            assert shown == f"{value:.{len(shown.partition('.')[2])}f}"


def test_the_tables():
    assert_printed(DEGREES, [x, y, f])
    assert_printed([row[1:] for row in CENTRES], [x @ f**2, (f**2).sum(axis=0), v])
    assert_printed([row[1:] for row in ONE_ROW], [D[4], 1 / D[4], z[4]])
    assert_printed(STRENGTHS, [x, z])
    assert_printed(BLENDS, [x, blend, residual])
    assert_printed([row[:-1] for row in GRANULES], [x, Y, width, y])
    assert [row[-1] == "yes" for row in GRANULES] == covered.tolist()
    scores = [covered.mean(), width.mean(), specificity, covered.mean() * specificity]
    assert_printed([row[1:] for row in SCORES], [scores])


@pytest.mark.parametrize(
    "words",
    [
        *(f"= {tuple(context)}" for context in W.tolist()),
        *(f"about {centre:.1f}," for centre in v),
        f"adds up to {(1 / D[4]).sum():.4f}",
        " ⊕ ".join(f"{s:.3f} ⊗ {tuple(A)}" for s, A in zip(z[4], W.tolist())),
        "= ({:.1f}, {:.1f}, {:.1f})".format(*blend[4]),
        f"which is {residual.mean():.1f},",
        f"{width.sum():.1f} / 6",
    ],
)
def test_the_numbers_in_the_text(words):
    assert words in EXAMPLE


def test_the_package_gives_the_same():
    model = GranularRegressor(n_contexts=3, n_clusters=1).fit(x[:, None], y)
    granules = model.predict_granule(x[:, None])
    assert_allclose(model.contexts_, W)
    assert_allclose(model.cluster_centers_[:, 0], v)
    assert_allclose(model.firing_strengths(x[:, None]), z)
    assert_allclose(granules, Y)
    assert_allclose(
        metrics.performance_index(y, granules), covered.mean() * specificity
    )


def test_the_arithmetic_of_triangles():
    triangle = r"\(-?\d+, -?\d+, -?\d+\)"
    term = rf"(?:-?[\d.]+ ⊗ )?{triangle}"
    before = PAGE[: PAGE.index(EXAMPLE)]
    sums = re.findall(rf"({term}(?: ⊕ {term})?) = ({triangle})", before)
    assert len(sums) == 4
    for left, right in sums:
        code = left.replace("(", "T(").replace("⊗", "*").replace("⊕", "+")
        assert_allclose(eval(code, {"T": Triangular}), eval(right))
