"""Several models on several data sets, with intervals that allow for overlapping splits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from granular_ref._support.arrays import Array
from granular_ref._support.parameters import (
    Seed,
    check_integer,
    check_jobs,
    check_number,
    draw_seed,
    fixed_seed,
    generator,
)
from granular_ref.models.folds import Fold, one_fold
from granular_ref.models.parts import seeded
from granular_ref.rules import markup
from granular_ref.selection.export import Exportable
from granular_ref.selection.trials import DataSet, Trial, in_parallel

Measure = Callable[[Trial], float]
ROUNDING = 1e-12  # a smaller difference, beside the scores, is none


class Difference(NamedTuple):
    """A mean difference, and its interval."""

    mean: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        """The word "better" if all of the interval is above 0, "worse", or "undecided"."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else "undecided"


def corrected_interval(
    differences: ArrayLike, test_over_train: float, level: float = 0.95
) -> Difference:
    """The t interval of Nadeau and Bengio (2003), for differences over J random splits.

    The splits share rows, so the variance of their mean is not s² / J but about
    s² (1 / J + test rows / training rows).

    Examples:
        >>> [round(end, 2) for end in corrected_interval([1, 2, 3], test_over_train=2 / 3)]
        [2.0, -2.3, 6.3]
    """
    found = np.asarray(differences, dtype=float)
    variance = found.var(ddof=1) * (1 / len(found) + test_over_train)
    half = float(stdtrit(len(found) - 1, (1 + level) / 2) * np.sqrt(variance))
    mean = float(found.mean())
    return Difference(mean, mean - half, mean + half)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Exportable):
    """What `compare` found. Each model is judged against the first.

    `to_frame()` has a row for each `data` and `model`, with the mean `pi`, `coverage`,
    `specificity` and any further measure; the `difference` in PI, from `low` to `high`;
    and the `verdict`. The first model is undecided against itself.

    Attributes:
        scores: By data set, model and measure, the value on each split.
        test_over_train: By data set, the held-out rows for each training row.
        level: That of the intervals.

    Examples:
        >>> from granular_ref import GranularRegressor, datasets
        >>> models = {"P = 2": GranularRegressor(2), "P = 6": GranularRegressor(6)}
        >>> data = {"cars": datasets.load("auto_mpg", return_X_y=True)}
        >>> compare(models, data, random_state=0).difference("cars", "P = 6").verdict
        'better'

    References:
        C. Nadeau and Y. Bengio (2003). Inference for the generalization error. Machine
        Learning 52(3), 239-281.
    """

    scores: dict[Any, dict[Any, dict[str, Array]]]
    test_over_train: dict[Any, float]
    level: float

    def difference(
        self, data: Any, model: Any, against: Any = None, measure: str = "pi"
    ) -> Difference:
        """One model's measure less another's, by default the first model's."""
        models = self.scores[data]
        own = models[model][measure]
        other = models[next(iter(models)) if against is None else against][measure]
        gaps = np.where(np.isclose(own, other, ROUNDING, 0), 0, own - other)
        return corrected_interval(gaps, self.test_over_train[data], self.level)

    def _records(self) -> list[dict[str, Any]]:
        records = []
        for data, models in self.scores.items():
            for model, measures in models.items():
                gap = self.difference(data, model)
                means = {
                    name: float(values.mean()) for name, values in measures.items()
                }
                interval = {"difference": gap.mean, "low": gap.low, "high": gap.high}
                records.append(
                    {
                        "data": data,
                        "model": model,
                        **means,
                        **interval,
                        "verdict": gap.verdict,
                    }
                )
        return records

    def _table(self) -> markup.Table:
        rows = [["data", "model", "verdict", "PI", "difference", "coverage"]]
        for record in self._records():
            first = record["model"] == next(iter(self.scores[record["data"]]))
            half = record["high"] - record["difference"]
            rows.append(
                [
                    str(record["data"]),
                    str(record["model"]),
                    "" if first else record["verdict"],
                    f"{record['pi']:.3f}",
                    "" if first else f"{record['difference']:+.3f} ± {half:.3f}",
                    f"{record['coverage']:.3f}",
                ]
            )
        return rows

    def _caption(self) -> str:
        first, measures = next(iter(next(iter(self.scores.values())).items()))
        return (
            f"Means over {len(measures['pi'])} splits. Differences in PI are from {first}, "
            f"with {100 * self.level:g}% intervals corrected for the splits' overlap "
            "(Nadeau and Bengio, 2003). Each verdict stands alone, with no allowance for "
            "the number of them."
        )


def compare(
    models: Mapping[Any, Any],
    data: Mapping[Any, tuple[Any, ...]],
    *,
    groups: Mapping[Any, ArrayLike] | None = None,
    splits: int = 20,
    test_size: float = 0.25,
    level: float = 0.95,
    measures: Mapping[str, Measure] | None = None,
    n_jobs: int | None = None,
    progress: bool = True,
    random_state: Seed = None,
) -> Comparison:
    """Run every model on the same repeated splits of every data set.

    Widths are measured by the range of a data set's targets. Identical rows stay together.

    Args:
        models: By name, any regressors with `predict_granule`, or pipelines that end in
            one. The others are judged against the first.
        data: By name, (X, y) or (X, y, groups).
        groups: By the name of a data set, each row's group. Groups are held out whole.
        splits: The number of random splits.
        test_size: The share of the rows that each holds out.
        level: That of the intervals.
        measures: Further measures by name. Each is a function of a trial, which has the
            fitted `model`, the held-out `y`, their `granules`, and the fit's `seconds`.
        n_jobs: How many fits joblib works on at once.
        progress: Whether to show a progress bar, on a terminal or in a notebook.
        random_state: The seed for the splits, and for the models that have none.
    """
    check_integer("splits", splits, 2)
    check_number("test_size", test_size, 0, 1, ends="()")
    check_number("level", level, 0, 1, ends="()")
    check_jobs(n_jobs)
    sets = _data_sets(models, data, {} if groups is None else groups)
    rng = generator(fixed_seed(random_state))
    seeds = [draw_seed(rng) for _ in range(splits)]
    parts = {name: _splits(name, own, test_size, seeds) for name, own in sets.items()}
    jobs = [
        (sets[name], model, fold, seed, measures or {})
        for name in sets
        for model in models.values()
        for fold, seed in zip(parts[name], seeds)
    ]
    found = iter(in_parallel(_measured, jobs, "Comparing", n_jobs, progress))
    scores: dict[Any, dict[Any, dict[str, Array]]] = {name: {} for name in sets}
    for name in sets:
        for model in models:
            runs = [next(found) for _ in seeds]
            scores[name][model] = {
                key: np.array([run[key] for run in runs]) for key in runs[0]
            }
    shares = {
        name: float(np.mean([len(b) / len(a) for a, b in parts[name]])) for name in sets
    }
    return Comparison(scores, shares, level)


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
        X, y, *own = given
        sets[name] = DataSet.of(X, y, groups.get(name, *own))
    return sets


def _splits(name: Any, data: DataSet, test_size: float, seeds: list[int]) -> list[Fold]:
    if data.checked.times is not None and data.checked.groups is None:
        raise ValueError(
            f"The rows of {name!r} have a time, and random splits would test on the past. "
            "Give each stretch of time as a group, or leave that column out."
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
    return trial.scores() | {
        name: float(measure(trial)) for name, measure in measures.items()
    }
