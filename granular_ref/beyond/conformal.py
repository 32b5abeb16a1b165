"""Conformal calibration: the score that a new row stays under with a stated chance."""

from math import ceil, inf

import numpy as np
from scipy.special import ndtri

from granular_ref._support.arrays import Array

SLACK = 1e-9  # so that 0.9 * 10 is not rounded up to 10
ROUNDING = 1e-12  # keeps a tied score covered


def rank(n: int, level: float) -> int:
    """Which of n sorted scores a new one stays under with chance at least `level`.

    The new score is as likely to take any of the n + 1 places among them.

    Examples:
        >>> rank(19, 0.9)
        18
    """
    k = ceil(level * (n + 1) - SLACK)
    if k > n:
        raise ValueError(
            f"coverage={level:g} needs at least {rows_needed(level)} rows to calibrate "
            f"on; got {n}. Lower the coverage, or bring more rows."
        )
    return max(k, 1)


def rows_needed(level: float) -> int:
    """The fewest scores for which `rank` exists."""
    return ceil((level - SLACK) / (1 - level))


def threshold(
    scores: Array, level: float, independent: float = inf, misses: int = 0
) -> float:
    """The `rank`-th smallest score.

    Scores that go together in blocks count as fewer `independent` ones, and the rank
    rises to match. `misses` are further rows that no granule would have covered. If the
    rank then runs past the last score, that is raised as under a normal distribution.

    Examples:
        >>> scores = np.arange(1.0, 100)
        >>> round(threshold(scores, 0.9)), round(threshold(scores, 0.9, independent=20))
        (90, 94)
    """
    n = len(scores) + misses
    effective = min(independent + misses, n)
    k = max(ceil(level * (effective + 1) / effective * n - SLACK), 1)
    if k <= len(scores):
        return float(np.partition(scores, k - 1)[k - 1]) * (1 + ROUNDING)
    reached = min(level, effective / (effective + 1))
    beyond = ndtri((1 + level) / 2) / ndtri((1 + reached) / 2)
    return float(scores.max() * beyond) * (1 + ROUNDING)
