import numpy as np
import pytest

from granular_ref import Triangular

A, B = Triangular(-1.0, 2.0, 3.0), Triangular(2.0, 4.0, 5.0)


@pytest.mark.parametrize(
    ("found", "corners"),
    [
        (-A, [-3, -2, 1]),
        (A - B, [-6, -2, 1]),
        (A - 1, [-2, 1, 2]),
        (1 - A, [-2, -1, 2]),
        (A * B, [-5, 8, 15]),
        (A / -2, [-1.5, -1, 0.5]),
        (A / B, [-0.5, 0.5, 1.5]),
    ],
)
def test_fuzzy_arithmetic_worked_by_hand(found, corners):
    assert np.asarray(found).tolist() == corners


def test_a_divisor_must_not_reach_zero():
    with pytest.raises(ZeroDivisionError, match="must not be 0"):
        B / A
