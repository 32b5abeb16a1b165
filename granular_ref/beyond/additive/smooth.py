"""The penalised fit as tables, before they are made small enough to print."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive.penalised import Posterior
from granular_ref.beyond.additive.scorecard import Table
from granular_ref.beyond.additive.terms import Term
from granular_ref.columns import Encoding


@dataclass(frozen=True, eq=False)
class Smooth:
    """A fit on all its knots and levels."""

    posterior: Posterior
    encoding: Encoding

    def eta(self, X: Array) -> Array:
        """The sum at each row, for a group that is new."""
        coefficients = self.posterior.solution.coefficients
        eta = np.full(len(X), coefficients[0])
        for term, block in self.posterior.spans.items():
            values = (term.shapes @ coefficients[block]).reshape(self._sizes(term))
            eta += Table(list(term.axes), values).at(X, self.encoding)
        return eta

    @cached_property
    def tables(self) -> list[Table]:
        """One for each rule, with a mean of 0 over the rows. A pair takes in its two curves."""
        terms = self.posterior.variances
        return [
            self._table(
                whole, [term for term in terms if term.columns <= whole.columns]
            )
            for whole in terms
            if not any(whole.columns < other.columns for other in terms)
        ]

    def _sizes(self, term: Term) -> tuple[int, int]:
        down, across, *_ = *(axis.size(self.encoding) for axis in term.axes), 1
        return down, across

    def _table(self, whole: Term, parts: list[Term]) -> Table:
        posterior = self.posterior
        down, across = sizes = self._sizes(whole)

        def on_every_cell(term: Term) -> Array:
            if term is whole:
                return term.shapes
            if term.axes[0] is whole.axes[0]:
                return term.shapes.repeat(across, axis=0)
            return np.tile(term.shapes, (down, 1))

        spans = [posterior.spans[term] for term in parts]
        block = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        shapes = np.hstack([*map(on_every_cell, parts)]) - posterior.design[block].mean(
            axis=1
        )
        values = shapes @ posterior.solution.coefficients[block]
        variances = (posterior.solution.whitened(shapes, block) ** 2).sum(axis=1)
        errors = np.sqrt(posterior.noise * variances)
        return Table(list(whole.axes), values.reshape(sizes), errors.reshape(sizes))
