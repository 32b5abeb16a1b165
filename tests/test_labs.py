"""The solved notebooks run, their blanks fail, and a check says what is wrong."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from docsite import labs
from granular_ref.clustering import cgk, loop
from granular_ref.clustering.prototypes import Prototypes
from labs.checks import clustering, contexts
from labs.checks.compare import NotRightYet

pytestmark = pytest.mark.filterwarnings("ignore:Only . distinct")


def code_of(source, solved):
    cells = labs.notebook(source, solved).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


@pytest.mark.parametrize("source", labs.SOURCES, ids=lambda source: source.stem)
def test_each_blank_fails_its_check_and_each_solution_passes(
    source, monkeypatch, capsys
):
    monkeypatch.setattr(plt, "show", plt.close)
    plt.switch_backend("agg")
    student, solved = code_of(source, False), code_of(source, True)
    assert not any("labs.checks" in cell or "SOLUTION" in cell for cell in student)
    names, blanks = {}, 0
    for place, (blank, solution) in enumerate(zip(student, solved, strict=True)):
        if blank != solution:
            blanks += 1
            exec(blank, names)
            with pytest.raises(AssertionError, match="is blank"):
                exec(student[place + 1], names)
        exec(solution, names)
    assert blanks >= 3
    assert capsys.readouterr().out.count("Right.") == blanks


def test_only_the_solved_versions_of_the_four_labs_have_the_answers():
    answered = {name: "**Answer.**" in text for name, text in labs.notebooks()}
    assert answered == {name: "solved" in name for name in answered}
    assert len(answered) == 8


def shares(D, power):
    return D**power / (D**power).sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("attempt", "hint"),
    [
        (lambda D, f, m: shares(D, -1 / (m - 1)), "should sum to its f"),
        (lambda D, f, m: f[:, None] * shares(D, -2 / (m - 1)), "already squared"),
        (lambda D, f, m: f[:, None] * shares(D, 1 / (m - 1)), "upside down"),
        (lambda D, f, m: f[:, None] * shares(D, -1), "only at m = 2"),
        (lambda D, f, m: f * shares(D, -1 / (m - 1)).T, "rows and columns are swapped"),
        (lambda D, f, m: f, r"The shape is \(10,\), and should be \(10, 2\)"),
        (lambda D, f, m: D * np.nan, "NaN"),
        (lambda D, f, m: D, r"first wrong value is at \[0, 0\]"),
        (lambda D, f, m: None, "`return` missing"),
    ],
)
def test_a_check_names_the_mistake(attempt, hint):
    with pytest.raises(NotRightYet, match=hint):
        clustering.check_memberships(attempt)


def test_a_check_tries_the_awkward_case_too():
    with pytest.raises(NotRightYet, match="swaps the feet"):
        contexts.check_times(lambda z, A: z * A)


def test_a_list_is_refused_since_later_cells_need_an_array():
    with pytest.raises(NotRightYet, match=r"np\.array"):
        contexts.check_times(lambda z, A: sorted(z * A))


def test_a_fuzzifier_that_is_taken_to_be_2_is_caught():
    with pytest.raises(NotRightYet, match="m need not be 2"):
        clustering.check_fuzzy_covariance(
            lambda X, v, u, m: cgk.fuzzy_covariance(X, v, u, 2)
        )


def test_a_loop_that_stays_round_is_told_so():
    def round_loop(X, f, V, m, steps):
        return loop.iterate(
            X, f, Prototypes(V), m, max_iter=steps, tol=0
        ).prototypes.centres

    with pytest.raises(NotRightYet, match="stayed round"):
        clustering.check_cgk(round_loop)
