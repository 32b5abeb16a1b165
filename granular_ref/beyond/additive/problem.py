"""Training rows, and the search for terms on all or some of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from granular_ref._support.arrays import Array, spread_rows
from granular_ref._support.dependence import dependence, few_that_matter
from granular_ref._support.scaling import Scaling
from granular_ref.beyond.additive import terms
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.additive.intercepts import Intercepts
from granular_ref.beyond.additive.penalised import Posterior
from granular_ref.beyond.additive.search import Search, possible_codes
from granular_ref.beyond.additive.terms import Term
from granular_ref.beyond.likelihood import Likelihood, best_scale, likelihoods
from granular_ref.beyond.outliers import fences
from granular_ref.beyond.sampling import representative
from granular_ref.columns import Encoding
from granular_ref.inputs.training import Training

CANDIDATES = 24  # the columns that are tried at once, unless more rules are allowed
SCALE_PRICE = 0.3  # the log evidence that a less plain scale must gain, times √n
TRIAL_ROWS = 2000  # on which the scale is chosen


@dataclass(frozen=True)
class Settings:
    """What the user has asked of the rules."""

    max_rules: int
    directions: Mapping[int, int]  # +1 or -1, for the columns where that is known


class Problem:
    """Training rows, on any of which the terms can be searched."""

    def __init__(self, data: Training, encoding: Encoding, settings: Settings) -> None:
        self.data = data
        self.encoding = encoding
        self.settings = settings
        self.terms: dict[int, Term] = {}

    def term(self, j: int) -> Term:
        """A column's term. It never looks at the targets, so every fold shares it."""
        if j not in self.terms:
            self.terms[j] = terms.of_column(j, self.data.X, self.encoding)
        return self.terms[j]

    def intercepts(self, rows: Array) -> Intercepts | None:
        """Those of the groups among some rows."""
        if self.data.groups is None:
            return None
        return Intercepts(np.unique(self.data.groups[rows], return_inverse=True)[1])

    def search(self, likelihood: Likelihood, rows: Array) -> Search:
        """The terms that these rows support."""
        singles = [self.term(j).take(rows) for j in self._candidates(rows)]
        singles = [term for term in singles if np.ptp(term.design, axis=1).any()]
        X = self.data.X[rows]
        return Search(
            likelihood,
            singles,
            X,
            self.encoding,
            self.intercepts(rows),
            self.settings.directions,
        )

    def best(self) -> Posterior:
        """The search on all the rows, on the scale that the evidence is for."""
        y = self.data.y
        options = likelihoods(y)
        most = TRIAL_ROWS if len(options) > 1 else None
        trial = representative(self.data.X, y, most, seed=0)
        chosen = best_scale(
            [option.take(trial) for option in options],
            lambda likelihood: self.search(likelihood, trial),
            SCALE_PRICE * np.sqrt(len(trial)),
        ).posterior
        if len(trial) == len(y):
            return chosen
        return self.search(chosen.likelihood.of(y), np.arange(len(y))).posterior

    def _candidates(self, rows: Array) -> list[int]:
        """All the columns; or of many, those that a linear search takes and the next best."""
        encoding = self.encoding
        most = max(CANDIDATES, self.settings.max_rules)
        columns = [j for j, column in enumerate(encoding.columns) if len(column.usual)]
        if len(columns) <= most:
            return columns
        X = self.data.X[rows]
        table = np.column_stack([X.clip(*fences(X)), self.data.y[rows]])
        table = Scaling.standardising(table).apply(table)
        inputs, y = table[:, :-1], table[:, -1]
        first = few_that_matter(inputs.T, y)
        left = (
            y - inputs[:, first] @ np.linalg.lstsq(inputs[:, first], y, rcond=None)[0]
        )
        ranked = [*first, *np.argsort(-dependence(inputs, left), kind="stable")]
        found = np.searchsorted([span.stop for span in encoding.spans], ranked, "right")
        return list(dict.fromkeys(found.tolist()))[:most]


def with_codes(encoding: Encoding, axes: Iterable[Axis]) -> Encoding:
    """An encoding that tells which columns these axes read as codes."""
    columns = list(encoding.columns)
    for axis in axes:
        if axis.is_codes:
            columns[axis.column] = columns[axis.column].as_codes(axis.points)
    return replace(encoding, columns=columns)


def find_codes(data: Training, encoding: Encoding) -> Encoding:
    """For another model: the encoding, with the columns that this search reads as codes."""
    if all(
        possible_codes(j, data.X, encoding) is None
        for j in range(len(encoding.columns))
    ):
        return encoding
    rows = spread_rows(len(data.y), TRIAL_ROWS)
    problem = Problem(data, encoding, Settings(CANDIDATES, {}))
    found = problem.search(likelihoods(data.y)[0].take(rows), rows).posterior.variances
    columns = {axis.column for term in found for axis in term.axes if axis.is_codes}
    return with_codes(
        encoding, (terms.codes_axis(j, data.X, encoding) for j in columns)
    )
