"""Held-out rows: the one notion of them behind every size, width and printed figure.

A held-out row stands for a new one. So its copies and its group are held out with it,
and where the table has a time it comes after the rows that are learned from.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed
lazy from sklearn.model_selection import KFold, check_cv

from granular_ref._support.arrays import Array
from granular_ref._support.parameters import check_integer
from granular_ref.held_out.copies import copies
from granular_ref.inputs.training import Training

#: The rows to learn from, and the rows to answer.
Fold = tuple[Array, Array]
#: Rows are cut in time at these shares, and each part answered from all before it.
LATER_CUTS = (0.55, 0.7, 0.85)
FOLDS = 5
SEEDS = 2**32


def is_splitter(cv: Any) -> bool:
    """Whether `cv` gives the folds itself, rather than their number."""
    return not isinstance(cv, str) and (
        hasattr(cv, "split") or isinstance(cv, Iterable)
    )


def folds(cv: Any, data: Training, seed: int) -> list[Fold]:
    """The folds for a number of them, or for any scikit-learn splitter."""
    if is_splitter(cv):
        return _by_splitter(cv, data)
    check_integer("cv", cv, 2)
    if data.times is not None and (parts := _later(data, data.times, seed)):
        return parts
    if (together := units(data)) is not None:
        return _by_unit(together, cv, seed)
    splitter = KFold(min(cv, len(data.y)), shuffle=True, random_state=seed % SEEDS)
    return list(splitter.split(data.X))


def folds_among(kept: Array, cv: Any, data: Training, seed: int) -> list[Fold]:
    """`folds` of the kept rows, as positions among them. A splitter sees all the rows."""
    if not is_splitter(cv):
        return folds(cv, data.take(kept), seed)
    parts = [
        (np.flatnonzero(np.isin(kept, train)), np.flatnonzero(np.isin(kept, held)))
        for train, held in folds(cv, data, seed)
    ]
    return [(train, held) for train, held in parts if len(train) and len(held)]


def one_fold(share: float, data: Training, seed: int) -> Fold:
    """About this share of the rows, held out; the latest, if the table has a time."""
    n = len(data.y)
    place = np.argsort(np.random.default_rng(seed).permutation(n))
    if data.groups is None and data.times is not None:
        place = -data.times
    elif (together := units(data)) is not None:
        place = place[np.unique(together, return_inverse=True)[1]]
    order = np.argsort(place, kind="stable")
    count = np.count_nonzero(place <= place[order[ceil(share * n) - 1]])
    return order[count:], np.sort(order[:count])


def units(data: Training) -> Array | None:
    """A label that is equal for rows that must stay together, or None if none must."""
    return copies(data.X, data.y) if data.groups is None else data.groups


def _by_unit(labels: Array, count: int, seed: int) -> list[Fold]:
    """Deal the units out in turn, the largest first, so that folds are about even."""
    _, places, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise ValueError("Holding out a group needs at least 2 groups; got 1.")
    order = np.lexsort([np.random.default_rng(seed).random(len(sizes)), -sizes])
    fold_of = (np.argsort(order) % count)[places]
    return [
        (np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k))
        for k in range(min(count, len(sizes)))
    ]


def _later(data: Training, times: Array, seed: int) -> list[Fold]:
    """Later rows from earlier ones; with groups, also from other groups alone."""
    cuts = np.unique(np.quantile(times, LATER_CUTS, method="lower"))
    parts = [
        (
            np.flatnonzero(times <= start),
            np.flatnonzero((times > start) & (times <= end)),
        )
        for start, end in pairwise([*cuts, np.inf])
    ]
    if data.groups is not None:
        sides = _by_unit(data.groups, len(LATER_CUTS), seed)
        parts = [
            (np.intersect1d(earlier, others), np.intersect1d(later, subjects))
            for earlier, later in parts
            for others, subjects in sides
        ]
    return [(train, held) for train, held in parts if len(train) > 1 and len(held)]


def _by_splitter(cv: Any, data: Training) -> list[Fold]:
    """A splitter's folds, less the training rows that are copies of held-out ones."""
    rows = np.arange(len(data.y))
    firsts = copies(data.X, data.y)
    X = data.X if data.table is None else data.table
    parts = []
    for train, held in check_cv(cv).split(X, data.y, data.groups):
        train, held = (rows[part] if len(part) else rows[:0] for part in (train, held))
        if firsts is not None:
            train = train[~np.isin(firsts[train], firsts[held])]
        if len(train) and len(held):
            parts.append((train, held))
    if not parts:
        raise ValueError(
            "cv gives no fold with rows both to learn from and to hold out."
        )
    return parts


def out_of_fold(
    fit_predict: Callable[[Training, Training], Array],
    data: Training,
    parts: Sequence[Fold],
    width: int,
    n_jobs: int | None = None,
) -> tuple[Array, Array]:
    """The held-out rows in order, and the answer of `fit_predict(others, held)` to each.

    A splitter may hold a row out never, or more than once.
    """

    def answer(train: Array, held: Array, data: Training) -> Array:
        if np.ptp(data.y[train]) == 0:  # these rows teach only one value
            return np.full((len(held), width), data.y[train[0]])
        return fit_predict(data.take(train), data.take(held))

    answers = Parallel(n_jobs)(delayed(answer)(*part, data) for part in parts)
    rows = np.concatenate([held for _, held in parts])
    order = np.argsort(rows, kind="stable")
    return rows[order], np.concatenate(answers)[order]
