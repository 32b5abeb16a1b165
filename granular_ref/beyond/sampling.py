"""The rows that a model learns from."""

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.likelihood import has_two_values
from granular_ref.beyond.outliers import mistyped
from granular_ref.columns.timing import strays
from granular_ref.held_out.copies import copies
from granular_ref.inputs.training import Training

EXTREME_ROWS = 30  # taken from each end of each column
EXTREME_SHARE = 0.25  # of the sample, at the most


def sound_rows(data: Training) -> tuple[Array, int]:
    """The rows that are no copies and look rightly typed and dated, and how many look mistyped."""
    rows = np.arange(len(data.y))
    X = data.X
    if data.groups is None and (firsts := copies(X, data.y)) is not None:
        rows = np.unique(firsts)
        X = X[rows]
    if data.times is not None and (stray := strays(data.times[rows])).any():
        rows, X = rows[~stray], X[~stray]
    wrong = mistyped(X, data.y[rows])
    return np.delete(rows, wrong), len(wrong)


def representative(X: Array, y: Array, most: int | None, seed: int) -> Array:
    """At most `most` row numbers, in order: those at any column's ends, and others at random.

    So a rare flag or category, and a few rows with large targets, are always in it. With two
    outcomes, the rarer gets up to half of it instead, which changes only their overall odds.
    """
    if most is None or len(y) <= most:
        return np.arange(len(y))
    rng = np.random.default_rng(seed)
    drawn = rng.choice(len(y), most, replace=False)
    if has_two_values(y):
        rarer, other = sorted(
            (np.flatnonzero(y == end) for end in (y.min(), y.max())), key=len
        )
        wanted = np.append(rng.permutation(rarer)[: most // 2], rng.permutation(other))
    else:
        wanted = np.append(_ends(X, y, drawn, rng), drawn)
    _, firsts = np.unique(wanted[: 2 * most], return_index=True)
    return np.sort(wanted[np.sort(firsts)[:most]])


def _ends(X: Array, y: Array, drawn: Array, rng: np.random.Generator) -> Array:
    """The rows furthest out along the target and each column."""
    room = int(EXTREME_SHARE * len(drawn))
    each = int(np.clip(room // (2 * X.shape[1] + 2), 1, EXTREME_ROWS))
    found = []
    for column in (y, *X.T):
        ordered = np.sort(column[drawn])
        for sign, edge in [(1, ordered[-each]), (-1, ordered[each - 1])]:
            beyond = np.flatnonzero(column > edge if sign > 0 else column < edge)
            rng.shuffle(beyond)
            found.append(
                beyond[np.argsort(-sign * column[beyond], kind="stable")[:each]]
            )
    return np.concatenate(found)[: max(room, 2)]
