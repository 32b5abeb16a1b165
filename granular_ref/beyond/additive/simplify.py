"""(A6): from the smooth fit to tables that are small enough to print."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive import turns
from granular_ref.beyond.additive.draft import Draft

#: The squared error that a cell must save, over the noise's variance; times √n.
CELL_PRICE = 0.07


@dataclass(frozen=True, eq=False)
class Simplifier:
    """Seeks small tables whose sum stays near the smooth fit's, over the training rows."""

    target: Array  # the smooth fit at each row
    weights: Array  # with a mean of 1
    noise: float  # the variance at that weight
    known: Mapping[int, int]  # the direction, +1 or -1, that the user gave for a column

    @property
    def unit(self) -> float:
        """The squared error that prices are multiples of."""
        return self.noise * np.sqrt(len(self.target))

    def simplified(self, drafts: list[Draft], most: int) -> list[Draft]:
        """At most so many tables, the strongest first. Cells go, and the rest are refitted."""
        coarser = self._coarser(drafts, most)
        while coarser:
            drafts = self._refitted(coarser)
            coarser = self._coarser(drafts, most)
            if _cells(coarser) == _cells(drafts):
                break
        return coarser

    def _coarser(self, drafts: list[Draft], most: int) -> list[Draft]:
        coarser = (draft.coarser(CELL_PRICE * self.unit) for draft in drafts)
        varying = (draft for draft in coarser if draft.values.size > 1)
        return sorted(varying, key=lambda draft: -draft.variance)[:most]

    def _refitted(self, drafts: list[Draft]) -> list[Draft]:
        """Least squares on all the cells at once, under the directions that curves may take."""
        design = np.hstack([draft.design() for draft in drafts])
        design *= np.sqrt(self.weights)[:, None]
        start = np.concatenate([draft.values.ravel() for draft in drafts])
        # As in `Draft.rows`, each cell has one more row, which says what it holds already.
        factor = np.linalg.cholesky(design.T @ design + np.eye(len(start)))
        roots = lapack.dtrtri(factor, lower=True)[0].T
        misses = self.target * np.sqrt(self.weights) - design @ start
        free = start + roots @ (misses @ design @ roots)

        ends = np.cumsum([draft.values.size for draft in drafts])
        cells = np.eye(len(free))
        steps = [np.empty((0, len(free)))]
        for draft, first in zip(drafts, [0, *ends]):
            for column, line in draft.curves(self.known):
                signs: Array | int | None = self.known.get(column)
                if signs is None:
                    # Directions in empty corners would chain distant cells to one another.
                    line = draft.among_the_rows(line)
                    rows = draft.rows.flat[line]
                    signs = turns.directions(
                        free[first + line], rows, roots[first + line], self.noise
                    )
                members = first + line
                steps.append((signs * np.diff(cells[members], axis=0).T).T)
        values = np.split(turns.constrained(free, roots, np.vstack(steps)), ends)
        return [
            replace(draft, values=fitted.reshape(draft.values.shape))
            for draft, fitted in zip(drafts, values)
        ]


def _cells(drafts: list[Draft]) -> int:
    return sum(draft.values.size for draft in drafts)
