"""Several models on several data sets, with intervals that allow for overlapping splits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from granular_ref import plots
from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref.rules import markup
from granular_ref.selection.export import Exportable
from granular_ref.selection.ranks import Ranking

BETTER = dict.fromkeys(("pi", "coverage", "specificity"), "higher")
BETTER |= dict.fromkeys(("rmse", "mape"), "lower")
ROUNDING = 1e-12  # a smaller difference, beside the scores, is none


class Difference(NamedTuple):
    """A mean difference, and its interval."""

    mean: float
    low: float
    high: float
    better: str | None = "higher"  # or "lower"; None if that is not known

    @property
    def verdict(self) -> str:
        """The word "undecided" if the interval holds 0, and otherwise "better" or "worse".

        For a measure whose direction is not known, it is "higher" or "lower" instead.
        """
        if not (self.low > 0 or self.high < 0):
            return "undecided"
        way = "higher" if self.low > 0 else "lower"
        return (
            way if self.better is None else "better" if way == self.better else "worse"
        )


def corrected_interval(
    differences: ArrayLike, test_over_train: float, level: float = 0.95
) -> Difference:
    """The t interval of Nadeau and Bengio (2003), for differences over J random splits.

    The splits share rows, so the variance of their mean is not s² / J but about
    s² (1 / J + test rows / training rows).

    Examples:
        >>> [round(end, 2) for end in corrected_interval([1, 2, 3], 2 / 3)[:3]]
        [2.0, -2.3, 6.3]
    """
    found = np.asarray(differences, dtype=float)
    if len(found) == 1:  # one split tells nothing of chance
        return Difference(float(found[0]), -np.inf, np.inf)
    variance = found.var(ddof=1) * (1 / len(found) + test_over_train)
    half = float(stdtrit(len(found) - 1, (1 + level) / 2) * np.sqrt(variance))
    mean = float(found.mean())
    return Difference(mean, mean - half, mean + half)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Exportable):
    """What `compare` found. Each model is judged against the first.

    `to_frame()` has a row for each `data` and `model`, with the mean `pi`, `coverage`,
    `specificity`, `rmse`, `mape` and any further measure;
    the `difference` in PI, from `low` to `high`;
    and the `verdict`. The first model is undecided against itself.

    Attributes:
        scores: By data set, model and measure, the value on each split.
        test_over_train: By data set, the held-out rows for each training row.
        level: That of the intervals.
        better: By measure, whether "higher" or "lower" is better.

    Examples:
        >>> from granular_ref import GranularRegressor, datasets
        >>> from granular_ref.selection import compare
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
    better: Mapping[str, str] = field(default_factory=BETTER.copy)

    def difference(
        self, data: Any, model: Any, against: Any = None, measure: str = "pi"
    ) -> Difference:
        """One model's measure less another's, by default the first model's."""
        models = self.scores[data]
        first = models[model][measure]
        other = models[next(iter(models)) if against is None else against][measure]
        gaps = np.where(np.isclose(first, other, ROUNDING, 0), 0, first - other)
        found = corrected_interval(gaps, self.test_over_train[data], self.level)
        return found._replace(better=self.better.get(measure))

    def ranks(self, measure: str = "pi") -> Any:
        """A DataFrame with each `model`, and its mean `rank` over the data sets; 1 is best.

        The rest is against the first model: `wins`, `ties` and `losses`, and the `p` of
        Wilcoxon's signed-rank test with Holm's correction.
        """
        return require("pandas", "cli").DataFrame(self._ranking(measure).records())

    def friedman(self, measure: str = "pi") -> float:
        """The p-value of Friedman's test that all the models rank alike."""
        return self._ranking(measure).friedman()

    def plot(self, ax: Any = None, measure: str = "pi") -> Any:
        """The mean ranks, with those joined that Wilcoxon's test and Holm's do not part."""
        ranking = self._ranking(measure)
        names = list(map(str, ranking.models))
        cliques = ranking.cliques(1 - self.level)
        return plots.critical_difference(names, ranking.mean_ranks, cliques, ax)

    def to_latex(self, measure: str = "pi") -> str:
        """A whole table of data sets by models, with deviations and the best in bold.

        Latin and Greek names need no package. Other scripts need XeLaTeX or LuaLaTeX, and
        a font that has them.
        """
        ranking = self._ranking(measure)
        rows = [
            [
                str(data),
                *(_with_deviation(measures[measure]) for measures in models.values()),
            ]
            for data, models in self.scores.items()
        ]
        if len(rows) > 1:
            rows.append(["mean rank", *(f"{rank:.2f}" for rank in ranking.mean_ranks)])
        best = np.argwhere(ranking.scores == ranking.scores.max(axis=1, keepdims=True))
        name = measure.upper() if measure in ("pi", "rmse", "mape") else measure
        caption = (
            f"Held-out {name}: the mean and the standard deviation over the splits. "
            f"{self.better[measure].capitalize()} is better, and the best is in bold."
        )
        table = [["data", *map(str, ranking.models)], *rows]
        return markup.latex_results(
            table, {(i + 1, j + 1) for i, j in best.tolist()}, caption
        )

    def _ranking(self, measure: str) -> Ranking:
        if measure not in self.better:
            raise ValueError(
                f"It is not known which way {measure!r} is better. The measures with a "
                f"direction are {[*self.better]}; give compare `better` for others."
            )
        means = np.array(
            [
                [measures[measure].mean() for measures in models.values()]
                for models in self.scores.values()
            ]
        )
        if np.isnan(means).any():
            raise ValueError(f"{measure!r} is not defined on every data set.")
        sign = 1 if self.better[measure] == "higher" else -1
        return Ranking([*next(iter(self.scores.values()))], sign * means)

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


def _with_deviation(values: Array) -> str:
    """The mean to three figures, and the deviation to as many places."""
    mean = values.mean()
    places = int(np.clip(2 - np.floor(np.log10(abs(mean) or 1)), 0, 9))
    deviation = f" ± {values.std(ddof=1):.{places}f}" if len(values) > 1 else ""
    return f"{mean:.{places}f}{deviation}"
