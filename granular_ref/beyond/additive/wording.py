"""The additive model as it prints. Nothing of it is left unsaid."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from granular_ref.beyond.additive.axis import Axis
from granular_ref.beyond.additive.scorecard import Scorecard, Table
from granular_ref.beyond.intervals import USUAL_LEVEL
from granular_ref.columns import Encoding
from granular_ref.columns.column import GAP
from granular_ref.granules.triangular import Triangular
from granular_ref.rules import rule_table
from granular_ref.rules.grid import Grid
from granular_ref.rules.markup import some_of
from granular_ref.rules.rule import Rule, Wording
from granular_ref.rules.rule_list import Rules
from granular_ref.rules.rule_table import RuleTable, Side, amount_words
from granular_ref.rules.support import Support

OPERATIONS = {
    "identity": rule_table.ADD,
    "log": rule_table.MULTIPLY,
    "logit": rule_table.ADD_LOG_ODDS,
}


def tidy(values: Any) -> Any:
    """Round numbers again, after a logarithm has left its traces in their last digits."""
    return np.vectorize(lambda value: float(f"{value:.12g}"))(values)


@dataclass(frozen=True, eq=False)
class Writer:
    """Puts one model's numbers into words."""

    card: Scorecard
    encoding: Encoding
    target: str
    event: str  # what a chance is of
    aim: str  # what the interval is set to cover

    def rules(self, span: float, support: Support, notes: list[str]) -> Rules:
        """The base, a rule for each table and for the limits, the interval, and a key."""
        card = self.card
        rules: list[tuple[Triangular, Wording, RuleTable | None]] = []
        for table in (self.table(stored, card.link) for stored in card.tables):
            neutral = float(card.link == "log")
            ends = sorted([table.values.min(), neutral, table.values.max()])
            wording = Wording(table.name, "as its table says", "")
            rules.append((Triangular(*ends), wording, table))
        if card.is_limited:
            premise = f"the result is {self._beyond()}"
            wording = Wording(
                premise, "it stops there", f"IF {premise} THEN it stops there"
            )
            rules.append((Triangular(0.0, 0.0, 0.0), wording, None))
        return Rules(
            tuple(
                Rule(
                    f"R{r + 1}",
                    (),
                    self.target,
                    "",
                    effect,
                    span,
                    wording=wording,
                    table=table,
                    **support.of_rule(r),
                )
                for r, (effect, wording, table) in enumerate(rules)
            ),
            (*self._interval(), *notes, *self._key()),
            (self._opening(),),
            tuple(self._further()),
        )

    def table(self, table: Table, link: str) -> RuleTable:
        """A table in the user's names, with factors in place of their logarithms."""
        absent = np.full(table.values.shape, np.nan)
        errors, rows = (
            absent if array is None else array for array in (table.errors, table.rows)
        )
        reach = ndtri((1 + USUAL_LEVEL) / 2) * errors
        values, lower, upper = table.values, table.values - reach, table.values + reach
        if link == "log":
            values, lower, upper = tidy(np.exp(values)), np.exp(lower), np.exp(upper)
        first, second, *_ = *map(self._side, table.axes), rule_table.NO_SIDE
        found = RuleTable(first, second, OPERATIONS[link], values, lower, upper, rows)
        is_wider = (second.ordered, len(second.points)) > (
            first.ordered,
            len(first.points),
        )
        return found.transposed() if is_wider else found

    def _side(self, axis: Axis) -> Side:
        column = self.encoding.columns[axis.column]
        points = column.levels or [*axis.points.tolist(), *[GAP] * column.has_gaps]
        return Side(column.name, "codes" if axis.is_codes else column.kind, points)

    def _opening(self) -> str:
        card = self.card
        base = amount_words(card.base)
        if card.link == "logit":
            step = ", and each rule adds to them" * bool(card.tables)
            return (
                f"The log-odds that {self.event} start at {base}{step}. "
                "The chance is 1 / (1 + exp(-log-odds))."
            )
        if not card.tables:
            return f"{self.target} is about {base}."
        step = "multiplies it" if card.link == "log" else "adds to it"
        return f"{self.target} starts at {base}, and each rule {step}."

    def _beyond(self) -> str:
        sides = zip(("under", "over"), self.card.limits)
        return " or ".join(
            f"{side} {amount_words(end)}" for side, end in sides if np.isfinite(end)
        )

    def _interval(self) -> Iterator[str | Grid]:
        card, widths = self.card, self.card.widths
        scale, unit = (100, "%") if widths.relative else (1, "")
        sides = [
            [amount_words(spread) + unit for spread in tidy(scale * side)]
            for side in (widths.below, widths.above)
        ]
        marks = list(map(amount_words, widths.modes))
        if card.link == "logit":
            yield f"{self.aim} Move the log-odds down and up by this much:"
            yield Grid("at a chance of", "", marks, [""], sides[:1])
        else:
            yield f"{self.aim} It reaches this far from the answer:"
            yield Grid("at an answer of", "", marks, ["below", "above"], sides)
        if widths.factors:
            yield "Multiply both distances by:"
            yield from (self.table(table, "log").grid() for table in widths.factors)
        if card.link == "logit":
            if card.limits.tolist() != [0, 1]:
                low, high = map(amount_words, card.limits)
                yield f"An answer lies that share of the way from {low} to {high}."
        elif np.isfinite(card.limits).any():
            yield f"The model cuts off any part of an interval that is {self._beyond()}."

    def _key(self) -> Iterator[str]:
        card = self.card
        axes = [
            axis
            for table in (*card.tables, *card.widths.factors)
            for axis in table.axes
        ]
        if card.tables:
            ratios = ", or for factors by equal ratios" * bool(
                card.link == "log" or card.widths.factors
            )
            yield (
                f"Between two points go along a straight line{ratios}; beyond the ends, stay "
                "level. Each rule holds the other inputs equal."
            )
        if any(axis.period(self.encoding) for axis in axes):
            yield "A season runs from its last point round to its first."
        grids = (self.table(table, card.link).grid() for table in card.tables)
        if any("(" in cell for grid in grids for line in grid.cells for cell in line):
            yield "A number in brackets has no training rows near it."
        if any(not axis.is_ordered for axis in axes):
            yield "An unlisted value counts as its rule's average, and widens the interval."
        names = self.encoding.names
        if codes := [names[axis.column] for axis in axes if axis.is_codes]:
            yield f"Read as codes (labels, and not amounts): {some_of(codes)}."
        if card.left_out:
            yield f"Left out to keep the rules short: {some_of([names[j] for j in card.left_out])}."
        told = {*card.left_out, *(j for table in card.tables for j in table.columns)}
        if unused := [
            column.name for column in self.encoding.columns if not column.inputs
        ]:
            yield f"Not used, as they repeat the date or hardly vary: {some_of(unused)}."
        if rest := [
            n for j, n in enumerate(names) if j not in told and n not in unused
        ]:
            beside = ", beside these rules," * bool(card.tables)
            yield f"No clear effect was found{beside} for {some_of(rest)}."

    def _further(self) -> Iterator[dict[str, Any]]:
        """The numbers that are in no rule, as `RuleTable.records` has those that are."""
        card, widths = self.card, self.card.widths
        start = "start log-odds at" if card.link == "logit" else "start at"
        yield {"rule": "base", "operation": start, "value": card.base}
        words = (
            ("at a chance of 0", "at a chance of 1")
            if card.link == "logit"
            else ("at least", "at most")
        )
        for operation, end in zip(words, card.limits):
            if np.isfinite(end):
                yield {"rule": "limits", "operation": operation, "value": end}
        scale = (
            " in log-odds" if card.link == "logit" else " as a share" * widths.relative
        )
        at = "chance" if card.link == "logit" else "answer"
        for side, spreads in [("below", widths.below), ("above", widths.above)]:
            for mode, spread in zip(widths.modes, spreads):
                cell = {
                    "input": at,
                    "point": mode,
                    "operation": side + scale,
                    "value": spread,
                }
                yield {"rule": "interval", **cell}
        for table in widths.factors:
            for record in self.table(table, "log").records():
                yield {"rule": "interval factor", **record}
