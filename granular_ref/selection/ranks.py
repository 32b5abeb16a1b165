"""Models ranked over several data sets, with the tests that Demšar (2006) recommends."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
lazy from scipy.stats import friedmanchisquare, rankdata, wilcoxon

from granular_ref._support.arrays import Array


def holm(p: Array) -> Array:
    """p-values, corrected for their number by Holm's method.

    Examples:
        >>> holm(np.array([0.04, 0.01, 0.03])).round(2)
        array([0.06, 0.03, 0.06])
    """
    order = np.argsort(p)
    corrected = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Scores with a row for each data set and a column for each model. Higher is better."""

    models: list[Any]
    scores: Array

    @property
    def mean_ranks(self) -> Array:
        """1 is best, and tied models share the mean of their places."""
        return rankdata(-self.scores, axis=1).mean(axis=0)

    def friedman(self) -> float:
        """The p-value of Friedman's test that all rank alike. For two models, Wilcoxon's."""
        if len(self.models) < 3:
            return self._wilcoxon(0, -1)
        if not np.ptp(self.scores, axis=1).any():
            return 1.0
        return float(friedmanchisquare(*self.scores.T).pvalue)

    def records(self) -> list[dict[str, Any]]:
        """For each model: its mean rank, and how it did against the first."""
        others = range(1, len(self.models))
        corrected = [np.nan, *holm(np.array([self._wilcoxon(0, j) for j in others]))]
        signs = np.sign(self.scores - self.scores[:, :1]).T
        return [
            {"model": model, "rank": rank, "p": p}
            | {
                "wins": (gaps > 0).sum(),
                "ties": (gaps == 0).sum(),
                "losses": (gaps < 0).sum(),
            }
            for model, rank, p, gaps in zip(
                self.models, self.mean_ranks, corrected, signs
            )
        ]

    def cliques(self, alpha: float) -> list[list[int]]:
        """The longest runs of models, in order of rank, within which no two clearly differ."""
        order = np.argsort(self.mean_ranks, kind="stable").tolist()
        pairs = list(combinations(order, 2))
        corrected = holm(np.array([self._wilcoxon(*pair) for pair in pairs]))
        differ = {pair for pair, p in zip(pairs, corrected) if p < alpha}
        found: list[list[int]] = []
        for start in range(len(order)):
            run = order[start:]
            while differ.intersection(combinations(run, 2)):
                run = run[:-1]
            if len(run) > 1 and not (found and run[-1] in found[-1]):
                found.append(run)
        return found

    def _wilcoxon(self, a: int, b: int) -> float:
        gaps = self.scores[:, a] - self.scores[:, b]
        return float(wilcoxon(gaps[gaps != 0]).pvalue) if gaps.any() else 1.0
