"""Which terms the model keeps: those that add more than their price to the evidence."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive import evidence, penalised, terms
from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.additive.intercepts import Intercepts
from granular_ref.beyond.additive.penalised import ROUNDS, Variances
from granular_ref.beyond.additive.terms import Term
from granular_ref.beyond.likelihood import Likelihood
from granular_ref.columns import Encoding
from granular_ref.columns.column import LEAST_ROWS, MAX_LEVELS

#: In log evidence: the price of each variance of an input's term, since it is chosen to fit.
VARIANCE_PRICE = 0.5
CODES_EVIDENCE = 10.0  # that a value for each whole number must have against no effect
#: For each row of data, and each line that a table has beyond a curve's one.
LINE_PRICE = 0.005
USUAL_LINES = 4  # that a number adds, once it is simplified
PROMISE = 0.3  # of its price, a table must earn by a quick guess in order to be tried


def possible_codes(j: int, X: Array, encoding: Encoding) -> Array | None:
    """Each row's level, if a column could be codes: whole numbers that recur."""
    column = encoding.columns[j]
    inputs = X[:, encoding.spans[j]]
    if column.kind != "number" or column.name == encoding.clock or (inputs % 1).any():
        return None
    x = np.where(inputs[:, 1:].any(axis=1), np.nan, inputs[:, 0])
    values, levels = np.unique(x, return_inverse=True)
    most = min(MAX_LEVELS, len(x) / LEAST_ROWS)
    return levels if 2 < len(values) - column.has_gaps <= most else None


def _lines(axis: Axis, encoding: Encoding) -> int:
    """About how many lines a table gains by having this axis down its side."""
    return min(axis.size(encoding) - 1, USUAL_LINES)


class Search:
    """Fits every input, reads some as codes, drops the weak ones, and adds tables."""

    def __init__(
        self,
        likelihood: Likelihood,
        singles: list[Term],
        X: Array,
        encoding: Encoding,
        intercepts: Intercepts | None,
        ordered: Collection[int] = (),
    ) -> None:
        self.singles = list(singles)  # a term for each column that may have a rule
        self.X = X
        self.ordered = ordered  # the columns that cannot be codes
        self.encoding = encoding
        first = {
            term: np.full(term.parts.shape[1], 1 / len(singles)) for term in singles
        }
        start = likelihood.start()
        self.posterior = penalised.fit(likelihood, first, intercepts, start, ROUNDS)
        self._try_codes()
        self._prune()
        size = -1
        while size < (size := len(self.posterior.variances)):
            self._add_tables()
        empty = self.posterior.refitted({}, ROUNDS)
        if self.evidence() < empty.evidence():
            self.posterior = empty

    def evidence(self) -> float:
        """(A4), less the prices of the terms."""
        kept: dict[Term, Array] = {}
        paid = 0.0
        for term, variances in self.posterior.variances.items():
            kept[term] = variances
            paid += self._price(term, kept)
        return self.posterior.evidence() - paid

    def _price(self, term: Term, kept: Variances) -> float:
        if len(term.axes) == 2:
            return self._table_price(
                min(_lines(axis, self.encoding) for axis in term.axes)
            )
        if any(term.columns < other.columns for other in kept):
            return -np.inf
        return self._input_price(term, sum(len(other.axes) == 1 for other in kept))

    def _input_price(self, term: Term, k: int) -> float:
        """That of the k-th input, if every number of inputs is as likely beforehand."""
        left = len(self.encoding.columns) - k + 1
        return np.log(max(left / k, 1)) + VARIANCE_PRICE * term.parts.shape[1]

    def _table_price(self, lines: Any) -> Any:
        return 2 * np.log(len(self.encoding.columns)) + LINE_PRICE * len(self.X) * lines

    def _prune(self) -> None:
        while True:
            kept = evidence.kept_terms(self.posterior, self._price)
            if len(kept) == len(self.posterior.variances):
                return
            self.posterior = self.posterior.refitted(kept)

    def _try_codes(self) -> None:
        for place, curve in enumerate(self.singles):
            (j,) = curve.columns
            levels = possible_codes(j, self.X, self.encoding)
            if levels is None or j in self.ordered:
                continue
            gain, lost, variance = evidence.of_levels_for_curve(
                self.posterior, curve, levels
            )
            if gain < max(lost, CODES_EVIDENCE):
                continue
            codes = terms.of_codes(j, self.X, self.encoding)
            swapped = dict(self.posterior.variances)
            swapped[codes] = variance.repeat(codes.parts.shape[1])
            del swapped[curve]
            other = self.posterior.refitted(swapped, ROUNDS)
            if other.evidence() > self.posterior.evidence():
                self.posterior = other
                self.singles[place] = codes

    def _add_tables(self) -> None:
        """Add the best tables that have no input in common."""
        added = dict(self.posterior.variances)
        for _, variance, *parts in sorted(
            self._tables(), key=lambda candidate: -candidate[0]
        ):
            if not any(
                len(term.axes) == 2 and term.columns & parts[-1].columns
                for term in added
            ):
                for term in parts:
                    added.setdefault(term, variance.repeat(term.parts.shape[1]))
        if len(added) > len(self.posterior.variances):
            self.posterior = self.posterior.refitted(added, ROUNDS - 1)
            self._prune()

    def _may_pair(self, *both: Term) -> bool:
        """Not with too many levels. And the trend may differ only between a panel's units."""
        encoding = self.encoding
        names = {encoding.names[j] for term in both for j in term.columns}
        is_timeless = encoding.clock not in names
        return terms.level_count(*both) <= MAX_LEVELS and (
            is_timeless or encoding.unit in names
        )

    def _tables(self) -> Iterator[tuple[float, Array, Term, Term, Term]]:
        """Each table that would pay: its profit, its variance, its two inputs and itself."""
        kept = self.posterior.variances
        taken = {j for term in kept if len(term.axes) == 2 for j in term.columns}
        free = [term for term in self.singles if not term.columns & taken]
        if len(free) < 2:
            return
        entry = np.array(
            [
                (term not in kept) * self._input_price(term, len(kept) + 1)
                for term in free
            ]
        )
        lines = [_lines(term.axes[0], self.encoding) for term in free]
        prices = (
            self._table_price(np.minimum.outer(lines, lines)) + entry + entry[:, None]
        )
        promise = np.triu(evidence.of_all_pairs(self.posterior, free) / prices, 1)
        for place in np.argsort(-promise, axis=None, kind="stable")[: len(free)]:
            a, b = divmod(place, len(free))
            if promise[a, b] < PROMISE:
                break
            if not self._may_pair(free[a], free[b]):
                continue
            table = terms.of_pair(free[a], free[b])
            gain, robust_gain, variance = evidence.of_new_term(self.posterior, table)
            if gain > prices[a, b] and robust_gain > self._table_price(0):
                yield gain - prices[a, b], variance, free[a], free[b], table
