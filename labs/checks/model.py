"""The checks of lab 3, against the golden values and cgk Table 1."""

import numpy as np

from labs.checks.compare import Function, NotRightYet, compare
from labs.checks.golden import GOLDEN

CASE = {key: np.array(value, float) for key, value in GOLDEN["model"].items()}
SCALED = (CASE["X"] - 1) / [9, 8]
PUBLISHED = 0.4700
NEAR = 0.02


def check_scale(function: Function) -> None:
    compare(
        function,
        {"X": [[2, 10], [6, 40]], "X_train": [[0, 10], [4, 30], [1, 20]]},
        [[0.5, 0], [1.5, 1.5]],
        {
            "Use the range of X_train, and not that of X.": [[0, 0], [1, 1]],
            "Scale each column by its own range: use axis=0.": [
                [2 / 30, 1 / 3],
                [0.2, 4 / 3],
            ],
        },
    )
    print("Right.")


def check_find_centres(function: Function) -> None:
    arguments = {"X": SCALED, "y": CASE["y"], "contexts": CASE["contexts"]}
    everyone = np.tile(SCALED.mean(axis=0), (3, 1))
    mistakes = {"Every context got the same centre. Pass context=f to fit.": everyone}
    compare(function, arguments | {"C": 1, "seed": 0}, CASE["V_scaled"], mistakes)
    if (count := len(function(*arguments.values(), 2, 0))) != 6:
        raise NotRightYet(
            f"3 contexts and C = 2 should give 6 centres, and not {count}."
        )
    print("Right.")


def check_firing(function: Function) -> None:
    compare(function, {"X": SCALED, "V": CASE["V_scaled"]}, CASE["z"])
    print("Right.")


def check_context_strengths(function: Function) -> None:
    compare(
        function,
        {"z": [[0.1, 0.2, 0.3, 0.4], [0.5, 0, 0, 0.5]], "owners": [0, 0, 1, 1], "P": 2},
        [[0.3, 0.7], [0.5, 0.5]],
        {"Add the strengths up. Do not average them.": [[0.15, 0.35], [0.25, 0.25]]},
    )
    print("Right.")


def check_bias(function: Function) -> None:
    blended = CASE["granules"] - CASE["bias"]
    mistakes = {"A residual is the target less the mode.": -CASE["bias"]}
    compare(function, {"y": CASE["y"], "Y": blended}, CASE["bias"], mistakes)
    print("Right.")


def check_table_1(scores: list[float]) -> None:
    mean = np.mean(scores)
    if abs(mean - PUBLISHED) > NEAR:
        raise NotRightYet(f"Your mean PI is {mean:.4f}, and the paper has {PUBLISHED}.")
    print(f"Right: your mean PI is {mean:.4f}, and the paper has {PUBLISHED:.4f}.")
