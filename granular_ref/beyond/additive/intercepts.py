"""A random intercept for each group, solved for by elimination, since there may be many."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from granular_ref._support.arrays import Array

if TYPE_CHECKING:
    from granular_ref.beyond.additive.penalised import Solution


@dataclass(frozen=True, eq=False)
class Intercepts:
    """Independent normal values, one added to all the rows of each group."""

    groups: Array  # of each row, numbered from 0
    variance: float = 1.0  # as a multiple of the noise's
    #: For each group, its weighted sums of ones, of every shape, and of the target.
    sums: Array = field(default_factory=lambda: np.empty((0, 0)))

    def totals(self, rows: Array, weights: Array) -> Array:
        """The weighted sum over each group of each line of `rows`."""
        members = csr_array((weights, (self.groups, np.arange(len(weights)))))
        return members @ rows.T

    def on(self, rows: Array, weights: Array) -> Intercepts:
        """The same, for a problem with these shapes and target."""
        return replace(self, sums=self.totals(rows, weights))

    @property
    def shrinkage(self) -> Array:
        """Each intercept is this multiple of its group's sum of residuals."""
        return self.variance / (1 + self.variance * self.sums[:, 0])

    def absorbed(self) -> Array:
        """What eliminating the intercepts takes from the moments: a Schur complement."""
        scaled = self.sums * np.sqrt(self.shrinkage)[:, None]
        return scaled.T @ scaled

    def values(self, coefficients: Array) -> Array:
        """Each group's intercept."""
        return self.shrinkage * (self.sums[:, -1] - self.sums[:, :-1] @ coefficients)

    def penalty(self, coefficients: Array, noise: float) -> float:
        """Twice what they take from the log marginal likelihood."""
        size = (self.values(coefficients) ** 2).sum() / self.variance / noise
        return size + np.log1p(self.variance * self.sums[:, 0]).sum()

    def updated(self, solution: Solution, noise: float) -> Intercepts:
        """(A5) for their variance."""
        shared = (solution.whitened(self.sums[:, :-1]) ** 2).sum(axis=1)
        shrinkage = self.shrinkage
        determined = shrinkage @ (self.sums[:, 0] - shrinkage * shared / self.variance)
        size = (self.values(solution.coefficients) ** 2).sum() / noise
        return replace(
            self, variance=size / determined if determined > 0 < size else self.variance
        )
