"""Run several models on the same splits of several data sets."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from granular_ref._support.arrays import Array
from granular_ref._support.parameters import (
    Seed,
    check_integer,
    check_jobs,
    check_number,
    check_option,
    draw_seed,
    fixed_seed,
    generator,
)
from granular_ref.adapters.wrappers import granular_core
from granular_ref.beyond.calibrated import CalibratedGranularRegressor
from granular_ref.held_out.folds import Fold, folds, one_fold
from granular_ref.models.parts import seeded
from granular_ref.selection.comparison import BETTER, Comparison
from granular_ref.selection.trials import DataSet, Trial, in_parallel

Measure = Callable[[Trial], float]
PAPERS_SPLIT = "paper"


def compare(
    models: Mapping[Any, Any],
    data: Mapping[Any, tuple[Any, ...]],
    *,
    groups: Mapping[Any, ArrayLike] | None = None,
    cv: Any = None,
    splits: int = 20,
    test_size: float = 0.25,
    level: float = 0.95,
    measures: Mapping[str, Measure] | None = None,
    better: Mapping[str, str] | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
    random_state: Seed = None,
) -> Comparison:
    """Run every model on the same repeated splits of every data set.

    Widths are measured by the range of a data set's targets. Identical rows stay together.

    Args:
        models: By name, any scikit-learn regressors. One without `predict_granule` gets
            the intervals with the best PI on its held-out errors within each training set.
            The others are judged against the first.
        data: By name, (X, y) or (X, y, groups).
        groups: By the name of a data set, each row's group. Groups are held out whole.
        cv: A number of folds, any scikit-learn splitter, or "paper" for the papers' one
            split into odd and even rows. None takes random splits.
        splits: The number of random splits.
        test_size: The share of the rows that each holds out.
        level: That of the intervals.
        measures: Further measures by name. Each is a function of a trial, which has the
            fitted `model`, the held-out `y`, their `granules`, and the fit's `seconds`.
        better: For each of those by name, whether "higher" or "lower" is better.
        n_jobs: How many fits joblib works on at once.
        progress: Whether to show a progress bar, on a terminal or in a notebook.
        random_state: The seed for the splits, and for the models that have none.
    """
    check_integer("splits", splits, 2)
    check_number("test_size", test_size, 0, 1, ends="()")
    check_number("level", level, 0, 1, ends="()")
    check_jobs(n_jobs)
    for name, way in (better or {}).items():
        check_option(f"better[{name!r}]", way, ("higher", "lower"))
    sets = _data_sets(models, data, {} if groups is None else groups)
    rng = generator(fixed_seed(random_state))
    seeds = [draw_seed(rng) for _ in range(splits)]
    parts = {
        name: _splits(name, data_set, test_size, seeds)
        if cv is None
        else _folds(data_set, cv, seeds[0])
        for name, data_set in sets.items()
    }
    seeds += [draw_seed(rng) for _ in range(max(map(len, parts.values())) - splits)]
    jobs = [
        (sets[name], _with_granules(model), fold, seed, measures or {})
        for name in sets
        for model in models.values()
        for fold, seed in zip(parts[name], seeds)
    ]
    found = iter(in_parallel(_measured, jobs, "Comparing", n_jobs, progress))
    scores: dict[Any, dict[Any, dict[str, Array]]] = {name: {} for name in sets}
    for name in sets:
        for model in models:
            runs = [next(found) for _ in parts[name]]
            scores[name][model] = {
                key: np.array([run[key] for run in runs]) for key in runs[0]
            }
    shares = {
        name: float(np.mean([len(b) / len(a) for a, b in parts[name]])) for name in sets
    }
    return Comparison(scores, shares, level, BETTER | dict(better or {}))


def _data_sets(models: Any, data: Any, groups: Any) -> dict[Any, DataSet]:
    for name, given in [("models", models), ("data", data)]:
        if not (isinstance(given, Mapping) and given):
            raise ValueError(f"{name} must be a dict by name, with at least one entry.")
    if not isinstance(groups, Mapping):
        groups = dict.fromkeys(data, groups)
    if unknown := [name for name in groups if name not in data]:
        raise ValueError(
            f"groups names {unknown[0]!r}, which is not among the data sets."
        )
    sets = {}
    for name, given in data.items():
        if not (isinstance(given, tuple | list) and len(given) in (2, 3)):
            raise ValueError(f"The data set {name!r} must be (X, y) or (X, y, groups).")
        X, y, *given_groups = given
        sets[name] = DataSet.of(X, y, groups.get(name, *given_groups))
    return sets


def _with_granules(model: Any) -> Any:
    if granular_core(model) is not None:
        return model
    return CalibratedGranularRegressor(model, coverage=None)


def _folds(data: DataSet, cv: Any, seed: int) -> list[Fold]:
    if not isinstance(cv, str):
        return folds(cv, data.checked, seed)
    check_option("cv", cv, (PAPERS_SPLIT,))
    rows = np.arange(len(data.checked.y))
    return [(rows[::2], rows[1::2])]


def _splits(name: Any, data: DataSet, test_size: float, seeds: list[int]) -> list[Fold]:
    if data.checked.times is not None and data.checked.groups is None:
        raise ValueError(
            f"The rows of {name!r} have a time, and random splits would test on the past. "
            "Pass cv=3 to test on later rows, or leave that column out."
        )
    parts = [
        tuple(map(np.sort, one_fold(test_size, data.checked, seed))) for seed in seeds
    ]
    if not all(len(train) for train, _ in parts):
        raise ValueError(
            f"test_size={test_size} leaves no rows of {name!r} to train on."
        )
    return [(train, held) for train, held in parts]


def _measured(
    data: DataSet, model: Any, fold: Fold, seed: int, measures: Mapping[str, Measure]
) -> dict[str, float]:
    trial = data.trial(seeded(model, seed), fold)
    return (
        trial.scores()
        | trial.errors()
        | {name: float(measure(trial)) for name, measure in measures.items()}
    )
