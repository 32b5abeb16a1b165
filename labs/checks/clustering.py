"""The checks of lab 2, against the golden values."""

from typing import Any

import numpy as np

from granular_ref.clustering import cfcm as reference
from granular_ref.clustering import cgk as reference_gk
from labs.checks.compare import Function, compare
from labs.checks.golden import GOLDEN


class Case:
    """One golden file: its rows X, their degrees f, the fuzzifier m and its steps."""

    def __init__(self, name: str) -> None:
        case = GOLDEN[name]
        self.X = np.array(case["X"], float)
        self.f = np.array(case["f"])
        self.m = case["m"]
        self.V, self.U, self.A, self.J = (
            np.array([step[key] for step in case["steps"]]) for key in "VUAJ"
        )


ROUND = Case("cfcm_m1.5")
ELLIPTIC = Case("cgk_m2.5")
SHRINKAGE = GOLDEN["cgk_m2.5"]["shrinkage"]


def check_euclidean(function: Function) -> None:
    compare(
        function,
        {"X": [[0, 0], [3, 4], [6, 8]], "V": [[0, 0], [3, 4]]},
        [[0, 25], [25, 0], [100, 25]],
        {"These are distances. Return their squares.": [[0, 5], [5, 0], [10, 5]]},
    )
    print("Right.")


def check_memberships(function: Function) -> None:
    X, f, m = ROUND.X, ROUND.f, ROUND.m
    D = reference.euclidean(X, ROUND.V[0])
    slips = {
        "Each row sums to 1, but should sum to its f.": (D, np.ones(len(f)), m),
        "D is already squared, so the exponent is 1 / (m - 1).": (D**2, f, m),
        "Nearer centres should get more. Is a ratio upside down?": (1 / D, f, m),
        "This is right only at m = 2. The exponent is 1 / (m - 1).": (D, f, 2),
    }
    mistakes = {hint: reference.memberships(*slip) for hint, slip in slips.items()}
    compare(function, {"D": D, "f": f, "m": m}, ROUND.U[0], mistakes)
    print("Right.")


def check_centres(function: Function) -> None:
    X, U, m = ROUND.X, ROUND.U[0], ROUND.m
    mistakes = {
        "The weights are U ** m, and not U.": reference.centres(X, U, 1),
        "The weights are U ** m, and m need not be 2.": reference.centres(X, U, 2),
        "Divide each centre by the sum of its weights.": (U**m).T @ X,
        "Each row of the result needs its own sum of weights. Use `[:, None]`.": (
            (U**m).T @ X / (U**m).sum(axis=0)
        ),
    }
    compare(function, {"X": X, "U": U, "m": m}, ROUND.V[1], mistakes)
    print("Right.")


def check_objective(function: Function) -> None:
    U, m = ROUND.U[0], ROUND.m
    D = reference.euclidean(ROUND.X, ROUND.V[0])
    mistakes = {
        "The weights are U ** m, and not U.": (U * D).sum(),
        "The weights are U ** m, and m need not be 2.": (U**2 * D).sum(),
        "D is already squared.": (U**m * D**2).sum(),
    }
    compare(function, {"U": U, "D": D, "m": m}, ROUND.J[0], mistakes)
    print("Right.")


def check_loop(function: Function, case: Case, mistakes: dict[str, Any]) -> None:
    mistakes = mistakes | {
        "The centres never moved. Is the new V used in the next step?": case.V[0],
        "This is the result of one step. Is the new V used in the next?": case.V[1],
        "That is one step too few.": case.V[3],
        "That is one step too many.": case.V[5],
    }
    arguments = {"X": case.X, "f": case.f, "V": case.V[0], "m": case.m, "steps": 4}
    compare(function, arguments, case.V[4], mistakes)
    print("Right.")


def check_cfcm(function: Function) -> None:
    check_loop(function, ROUND, {})


def check_fuzzy_covariance(function: Function) -> None:
    compare(
        function,
        {"X": [[1, 1], [3, 2], [0, 2]], "v": [1, 2], "u": [1, 0.5, 0.5], "m": 2},
        np.array([[1.25, 0], [0, 1]]) / 1.5,
        {
            "The weights are u ** m, and not u.": np.array([[2.5, 0], [0, 1]]) / 2,
            "Divide by the sum of the weights.": [[1.25, 0], [0, 1]],
        },
    )
    # The weights are 1 and 1 / 8, and the gaps (1, 2) and (3, 0).
    compare(
        function,
        {"X": [[2, 4], [4, 2]], "v": [1, 2], "u": [1, 0.5], "m": 3},
        np.array([[17, 16], [16, 32]]) / 9,
        {
            "The weights are u ** m, and m need not be 2.": np.array([[13, 8], [8, 16]])
            / 5
        },
    )
    print("Right.")


def check_norm_matrix(function: Function) -> None:
    compare(
        function,
        {"F": [[5, 3, 0], [3, 5, 0], [0, 0, 4]]},
        np.array([[5, -3, 0], [-3, 5, 0], [0, 0, 4]]) / 4,
        {
            "The inverse is right. Multiply it by det(F) ** (1 / d).": (
                np.array([[5, -3, 0], [-3, 5, 0], [0, 0, 4]]) / 16
            ),
            "The power is 1 / d, and here d is 3.": (
                np.array([[5, -3, 0], [-3, 5, 0], [0, 0, 4]]) / 2
            ),
        },
    )
    print("Right.")


def check_mahalanobis(function: Function) -> None:
    X, V = ELLIPTIC.X, ELLIPTIC.V[1]
    roots = np.linalg.cholesky(ELLIPTIC.A[1]).transpose(0, 2, 1)
    D = reference_gk.mahalanobis(X, V, roots)
    mistakes = {
        "These are distances. Return their squares.": np.sqrt(D),
        "For rows x, R @ (x - v) is (X - v) @ R.T, with the transpose.": (
            reference_gk.mahalanobis(X, V, roots.transpose(0, 2, 1))
        ),
    }
    compare(function, {"X": X, "V": V, "roots": roots}, D, mistakes)
    print("Right.")


def check_cgk(function: Function) -> None:
    def ending(ellipses: bool) -> Any:
        """The centres after 4 steps with round clusters, or roots about the old centres."""
        X, f, V, m = ELLIPTIC.X, ELLIPTIC.f, ELLIPTIC.V[0], ELLIPTIC.m
        roots = np.array([np.eye(2), np.eye(2)])
        for _ in range(4):
            U = reference.memberships(reference_gk.mahalanobis(X, V, roots), f, m)
            for i in range(len(V) if ellipses else 0):
                F = reference_gk.fuzzy_covariance(X, V[i], U[:, i], m)
                roots[i] = reference_gk.norm_root(reference_gk.shrink(F, SHRINKAGE))
            V = reference.centres(X, U, m)
        return V

    mistakes = {
        "The clusters stayed round. Use `mahalanobis`, and renew `roots`.": ending(
            False
        ),
        "Work out the roots after the centres, from the new V.": ending(True),
    }
    check_loop(function, ELLIPTIC, mistakes)
