"""The checks of lab 4. Their values were worked out by hand."""

from typing import Any

import numpy as np

from labs.checks.compare import Function, compare


def check_design(function: Function) -> None:
    compare(
        function,
        {"z": [[0.25, 0.75], [1, 0]], "X": [[4, 8], [2, 6]]},
        [[0.25, 1, 2, 0.75, 3, 6], [1, 2, 6, 0, 0, 0]],
        {
            "Each rule also needs a column for its constant.": [
                [1, 2, 3, 6],
                [2, 6, 0, 0],
            ],
            "Put each rule's constant before its inputs.": [
                [1, 2, 0.25, 3, 6, 0.75],
                [2, 6, 1, 0, 0, 0],
            ],
        },
    )
    print("Right.")


def check_ridge(function: Function) -> None:
    # H'H + 2I is [[4, 1], [1, 4]], and H'y is [9, 6].
    compare(
        function,
        {"H": [[1, 0], [1, 1], [0, 1]], "y": [5, 4, 2], "penalty": 2},
        [2, 1],
        {
            "This is plain least squares. Add the penalty to the diagonal.": [4, 1],
            "The penalty goes only on the diagonal. Use `np.eye`.": [18 / 7, -3 / 7],
        },
    )
    print("Right.")


def check_tsk(kind: Any) -> None:
    def predict(X: Any) -> Any:
        rows = np.linspace(0, 10, 50)[:, None]
        answer = kind(penalty=1e-10).fit(rows, 3 * rows[:, 0] + 1).predict(X)
        return None if answer is None else np.round(answer, 3)

    # Whatever the strengths, rules that all say 3x + 1 blend to 3x + 1. Its mean is 16.
    mistakes = {"`fit` centred the target, so add `self.mean_` back.": [-9, 0, 6]}
    compare(predict, {"X": [[2], [5], [7]]}, [7, 16, 22], mistakes)
    print("Right.")
