"""What each of the user's columns does to a model's mode, found by asking the model."""

from collections.abc import Callable

import numpy as np

from granular_ref._support.arrays import Array, spread_rows
from granular_ref.columns import Column, Encoding
from granular_ref.columns.column import GAP
from granular_ref.rules.effects import Effect, Effects
from granular_ref.rules.numbers import exact

#: From checked rows to their modes.
Modes = Callable[[Array], Array]

ORDERS = 8  # in which the columns are switched; each is also taken backward
BATCH_CELLS = 2**22
SAMPLE_ROWS = 256
GRID = np.linspace(0, 1, 41)  # the quantiles at which an effect is traced
SHOWN_LEVELS = 12


def shapley(modes: Modes, X: Array, start: Array, spans: list[slice]) -> Array:
    """Each column's share of mode(x) - mode(start), shape (n, columns).

    The columns go from `start` to x one by one, and each is credited with the change
    that it makes, averaged over a few orders. The shares add up exactly.
    """
    k = len(spans)
    column_of = np.repeat(np.arange(k), [span.stop - span.start for span in spans])
    rng = np.random.default_rng(0)
    shares = np.zeros((len(X), k))
    batch = max(1, BATCH_CELLS // ((k + 1) * X.shape[1]))
    for forward in (rng.permutation(k) for _ in range(ORDERS)):
        for turn in (forward, k - 1 - forward):
            switched = turn[column_of] < np.arange(k + 1)[:, None]
            for first in range(0, len(X), batch):
                path = np.where(switched, X[first : first + batch, None], start)
                along = modes(path.reshape(-1, X.shape[1])).reshape(-1, k + 1)
                shares[first : first + batch] += np.diff(along)[:, turn]
    return shares / (2 * ORDERS)


def unknown_errors(modes: Modes, X: Array, encoding: Encoding) -> Array:
    """For each column, the typical error in the mode if its value were unknown."""
    sample = X[spread_rows(len(X), SAMPLE_ROWS)]
    actual = modes(sample)
    found = np.zeros(len(encoding.columns))
    for j, (column, span) in enumerate(zip(encoding.columns, encoding.spans)):
        if len(column.usual):
            found[j] = _size(modes(with_inputs(sample, span, column.usual)) - actual)
    return found


def effects(modes: Modes, X: Array, encoding: Encoding, target: str) -> Effects:
    """The mean mode over the rows X, as each column in turn is set to each of its values."""
    sample = X[spread_rows(len(X), SAMPLE_ROWS)].astype(float)
    sizes = unknown_errors(modes, sample, encoding)
    found = []
    for column, span, size in zip(encoding.columns, encoding.spans, sizes):
        if size > 0:
            points, settings = _settings(column, X[:, span])
            means = [
                modes(with_inputs(sample, span, setting)).mean() for setting in settings
            ]
            share = float(size / sizes.sum())
            kind = "category" if len(column.codes) else column.kind
            found.append(
                Effect(column.name, kind, share, points, np.array(means), size)
            )
    found.sort(key=lambda effect: -effect.importance)
    unused = [name for name, size in zip(encoding.names, sizes) if size == 0]
    return Effects(target, tuple(found), tuple(unused))


def _settings(column: Column, inputs: Array) -> tuple[list, list[Array]]:
    """The values to try for a column, and its inputs at each."""
    if column.kind == "category":
        counts = column.level_counts(inputs)
        common = np.sort(np.argsort(-counts, kind="stable")[:SHOWN_LEVELS])
        return [column.levels[i] for i in common], list(column.codebook[common])
    given = column.given(inputs)
    given = given if len(given) else column.usual[:1]
    points, counts = np.unique(given, return_counts=True)
    if len(column.codes):
        points = np.sort(points[np.argsort(-counts, kind="stable")[:SHOWN_LEVELS]])
        return list(map(exact, points)), [
            np.append(p, column.usual[1:]) for p in points
        ]
    if len(points) > len(GRID):
        points = np.unique(np.quantile(given, GRID, method="nearest"))
    settings = [np.append(point, column.usual[1:]) for point in points]
    if column.has_gaps:
        return [*map(float, points), GAP], [*settings, np.array([column.usual[0], 1])]
    return list(map(float, points)), settings


def with_inputs(X: Array, span: slice, inputs: Array) -> Array:
    """The rows X, with the inputs of one column set alike."""
    changed = X.copy()
    changed[:, span] = inputs
    return changed


def _size(changes: Array) -> float:
    """The root mean square, with no overflow."""
    largest = np.abs(changes).max()
    return float(largest and largest * np.sqrt(np.mean((changes / largest) ** 2)))
