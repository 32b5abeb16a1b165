"""Fewer cells along one axis of a table, for a price in squared error for each cell.

`values` and `rows` have a line for each cell of that axis, and a column for each of the
other's. A cell's change counts by its rows.
"""

import numpy as np

from granular_ref._support.arrays import Array


def fewest_points(
    points: Array, values: Array, rows: Array, price: float, period: float = 0
) -> list[int]:
    """The points whose broken line, level beyond its ends, is cheapest: a shortest path.

    With a period the line goes round instead, from its furthest value and back to that.
    """
    if period:
        order = np.roll(np.arange(len(points)), -np.abs(values).sum(axis=1).argmax())
        along = np.append((points[order] - points[order[0]]) % period, period)
        order = np.append(order, order[0])
        path = _shortest_path(along, values[order], rows[order], price, whole=True)
        return sorted(set(order[path].tolist()))
    return _shortest_path(points, values, rows, price, whole=False)


def _shortest_path(
    points: Array, values: Array, rows: Array, price: float, whole: bool
) -> list[int]:
    """Unless it must run the `whole` way, a path may start late and stop early."""
    k = len(points)
    place = np.arange(k)
    start, end, inner = np.nonzero(
        (place[:, None, None] < place) & (place < place[:, None])
    )
    along = (points[inner] - points[start]) / (points[end] - points[start])
    chord = values[start] + along[:, None] * (values[end] - values[start])
    misses = (rows[inner] * (values[inner] - chord) ** 2).sum(axis=1)
    leaps = np.bincount(start * k + end, misses, k * k).reshape(k, k) + price
    level = (rows * (values - values[:, None]) ** 2).sum(axis=2)

    if whole:
        level[~np.eye(k, dtype=bool)] = np.inf

    costs = np.tril(level).sum(axis=1)  # of the best path that ends at each point
    paths = [[point] for point in range(k)]
    for last in range(1, k):
        through = costs[:last] + leaps[:last, last]
        before = through.argmin()
        if through[before] < costs[last]:
            costs[last] = through[before]
            paths[last] = [*paths[before], last]
    return paths[(costs + np.triu(level).sum(axis=1)).argmin()]


def merged_levels(values: Array, rows: Array, price: float) -> Array:
    """Each level's group, numbered from 0, by Ward's method."""
    values = values.copy()
    rows = rows + np.finfo(float).eps

    def costs_of(level: int) -> Array:
        weights = rows[level] * rows / (rows[level] + rows)
        found = (weights * (values - values[level]) ** 2).sum(axis=1)
        return np.where((groups == place) & (place != level), found, np.inf)

    place = np.arange(len(values))
    groups = place.copy()
    costs = np.array([costs_of(level) for level in range(len(values))])
    while costs.min() < price:
        a, b = divmod(int(costs.argmin()), len(costs))
        values[a] = (rows[a] * values[a] + rows[b] * values[b]) / (rows[a] + rows[b])
        rows[a] += rows[b]
        groups[groups == b] = a
        costs[b] = costs[:, b] = np.inf
        costs[a] = costs[:, a] = costs_of(a)
    return np.unique(groups, return_inverse=True)[1]
