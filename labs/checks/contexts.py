"""The checks of lab 1. Their values were worked out by hand."""

from typing import Any

import numpy as np

from granular_ref import Triangular
from labs.checks.compare import Function, NotRightYet, compare


def check_membership(function: Function) -> None:
    compare(
        function,
        {"y": [30, 40, 45, 60, 70, 100, 110], "context": [40, 60, 100]},
        [0, 0, 0.25, 1, 0.75, 0, 0],
        {
            "Outside the feet the degree is 0, and never negative.": [
                -0.5,
                0,
                0.25,
                1,
                0.75,
                0,
                -0.25,
            ]
        },
    )
    compare(
        function,
        {"y": [30, 40, 50, 60], "context": [40, 40, 60]},
        [0, 1, 0.5, 0],
        {
            "Here the lower foot is on the peak. The peak still has degree 1.": [
                0,
                0,
                0.5,
                0,
            ],
            "Below an upright side the degree is 0.": [1, 1, 0.5, 0],
        },
    )
    compare(
        function,
        {"y": [70, 80, 90], "context": [60, 80, 80]},
        [0.5, 1, 0],
        {
            "Here the upper foot is on the peak. The peak still has degree 1.": [
                0.5,
                0,
                0,
            ],
            "Above an upright side the degree is 0.": [0.5, 1, 1],
        },
    )
    print("Right.")


def check_uniform_contexts(function: Function) -> None:
    compare(
        function,
        {"y": [50, 10, 70, 20], "P": 4},
        [[10, 10, 30], [10, 30, 50], [30, 50, 70], [50, 70, 70]],
        {
            "The first and the last context should stop at the ends of y.": [
                [-10, 10, 30],
                [10, 30, 50],
                [30, 50, 70],
                [50, 70, 90],
            ]
        },
    )
    compare(function, {"y": [3, 1], "P": 2}, [[1, 1, 3], [1, 3, 3]])
    print("Right.")


def check_alpha_cut(function: Function) -> None:
    def alpha_cut(A: Any, alpha: float) -> Any:
        ends = function(A, alpha)
        return None if ends is None else np.array(ends)  # any pair will do

    compare(
        alpha_cut,
        {"A": [0, 4, 12], "alpha": 0.25},
        [1, 10],
        {"alpha = 0 should give the feet, and alpha = 1 the peak.": [3, 6]},
    )
    print("Right.")


def check_times(function: Function) -> None:
    compare(function, {"z": 0.5, "A": [2, 4, 10]}, [1, 2, 5])
    compare(
        function,
        {"z": -2, "A": [2, 4, 10]},
        [-20, -8, -4],
        {"A negative z swaps the feet. The lower one must come first.": [-4, -8, -20]},
    )
    print("Right.")


def check_weighted_corners(function: Function) -> None:
    def weighted_corners(z: Any, corners: Any) -> Any:
        Y = function(z, Triangular(corners[:, 0], corners[:, 1], corners[:, 2]))
        if not (Y is None or isinstance(Y, Triangular)):
            raise NotRightYet(
                "Return the three arrays as `Triangular(lower, mode, upper)`."
            )
        return Y

    compare(
        weighted_corners,
        {"z": [[0.75, 0.25], [0, 1]], "the rows of A": [[0, 4, 8], [4, 8, 16]]},
        [[1, 5, 10], [4, 8, 16]],
    )
    print("Right.")
