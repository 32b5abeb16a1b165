"""One row, worked from its inputs to its interval as a reader of the rules would."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive.estimator import AdditiveGranularRegressor
from granular_ref.beyond.additive.scorecard import Scorecard, Table
from granular_ref.beyond.additive.wording import OPERATIONS
from granular_ref.columns import Encoding
from granular_ref.inputs.intake import prediction_rows
from granular_ref.inputs.training import Rows
from granular_ref.rules import markup, row_words
from granular_ref.rules.numbers import figures, round_to
from granular_ref.rules.rule_table import amount_words, change_words

PARTS = 1000  # of its scale, to which a number is worked


def worked_example(
    model: AdditiveGranularRegressor, row: Any
) -> tuple[markup.Table, str]:
    """For a table of one row: the steps to its answer, and a paragraph on its interval."""
    rows = prediction_rows(model, row)
    example = _Example(model.scorecard_, model._columns(), rows, model._answer(rows)[0])
    return [*example.steps()], example.interval()


@dataclass(frozen=True, eq=False)
class _Example:
    card: Scorecard
    encoding: Encoding
    rows: Rows
    granule: Array

    def steps(self) -> Iterator[list[str]]:
        card = self.card
        yield ["rule", "reads", "log-odds so far" if card.link == "logit" else "so far"]
        yield ["start", "", amount_words(card.base)]
        total = card.base
        for table in card.tables:
            value = self._value(table)
            if card.link == "log":
                value = np.exp(value)
                total *= value
            else:
                total += value
            change = change_words(self._tidy(value), OPERATIONS[card.link])
            yield [self._inputs(table), change, amount_words(self._tidy(total))]

    def interval(self) -> str:
        card, widths = self.card, self.card.widths
        step = np.ptp(self.granule) / PARTS
        lower, mode, upper = (amount_words(round_to(end, step)) for end in self.granule)
        is_chance = card.link == "logit"
        at = card.modes(self.rows.X, self.encoding)[0] if is_chance else self.granule[1]
        below, above = (
            self._spread(np.interp(at, widths.modes, side))
            for side in (widths.below, widths.above)
        )
        factors = "".join(
            f", times {np.exp(self._value(table)):.3g} since {self._inputs(table)}"
            for table in widths.factors
        )
        units = " in log-odds" if is_chance else ""
        cut = ", within the limits" if np.isin(self.granule, card.limits).any() else ""
        return (
            f"The answer is {mode}. There the interval reaches {below} below and {above} "
            f"above{units}{factors}. So it runs from {lower} to {upper}{cut}."
        )

    def _value(self, table: Table) -> float:
        return table.at(self.rows.X, self.encoding)[0]

    def _inputs(self, table: Table) -> str:
        given = list(row_words.values(self.rows, self.encoding))
        return " and ".join(
            f"{self.encoding.names[j]} is {given[j]}" for j in table.columns
        )

    def _tidy(self, value: float) -> float:
        scales = {"identity": np.ptp(self.granule), "log": value, "logit": 1.0}
        return round_to(value, scales[self.card.link] / PARTS)

    def _spread(self, spread: float) -> str:
        return f"{spread:.1%}" if self.card.widths.relative else figures(spread)
