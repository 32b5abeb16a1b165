"""The account of one answer."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.granules.triangular import Triangular
from granular_ref.rules import markup, words
from granular_ref.rules.numbers import number
from granular_ref.rules.rule import Rule
from granular_ref.rules.rule_list import Rules

SHOWN = 5
FAINT = 0.005
SHOWN_INPUTS = 10

#: Sentences, and the table that follows them.
Block = tuple[list[str], markup.Table]


class Account(NamedTuple):
    """What a model knows of one answer: per rule, its strength and its modal value."""

    rules: Rules
    strengths: Array
    values: Array
    parts: dict[str, Explanation | float]
    tabulated: bool = True  # whether the rules' own values are worth printing


class Share(NamedTuple):
    """What one column adds to an answer. The shares add up to the mode, less the start."""

    name: str
    value: str  # the row's own, in words
    adds: float


class Breakdown(NamedTuple):
    """An answer, column by column."""

    start: float
    origin: str  # what the start is, in words
    shares: tuple[Share, ...]  # the largest first


class Firing(NamedTuple):
    """One rule's part in an answer. The sum of strength * value is the mode.

    Examples:
        >>> from granular_ref import GranularRegressor
        >>> model = GranularRegressor(2, 1).fit([[0], [3]], [10, 40])
        >>> [round(firing.strength, 2) for firing in model.explain([1]).firings]
        [0.8, 0.2]
    """

    rule: Rule
    strength: float
    value: float  # what the rule alone would answer
    share: float  # |strength * value|, over the sum of those


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a model gave one answer. It prints as text, and shows as a table.

    Attributes:
        granule: The answer.
        label: The answer in a word, from "very low" to "very high".
        breakdown: The `start`, and the `shares` that the user's columns add to it.
        firings: Every rule of the top model, strongest first.
        outside: Words for each input outside its training range, or unknown to it.
        parts: The explanation of each lower node, or the value of each sub-model.

    Examples:
        >>> from granular_ref import GranularRegressor
        >>> model = GranularRegressor(2, 1).fit([[0], [3]], [10, 40])
        >>> model.explain([1]).headline()
        'y is low: about 16, between 10 and 40.'
    """

    target: str
    span: float
    granule: Triangular
    label: str
    firings: tuple[Firing, ...]
    outside: tuple[str, ...]
    parts: dict[str, Explanation | float]
    breakdown: Breakdown | None = None
    tabulated: bool = True

    @classmethod
    def of(
        cls,
        target: str,
        span: float,
        Y: Triangular,
        label: str,
        account: Account,
        outside: tuple[str, ...],
    ) -> Explanation:
        """Rank the rules of an account, for a target with this span."""
        rules, z, values, parts, tabulated = account
        sizes = np.abs(z * values)
        shares = sizes / sizes.sum() if sizes.any() else z
        firings = map(Firing, rules, z.tolist(), values.tolist(), shares.tolist())
        ranked = tuple(sorted(firings, key=lambda firing: -firing.strength))
        return cls(target, span, Y, label, ranked, outside, parts, None, tabulated)

    def headline(self) -> str:
        """The answer in one sentence."""
        Y = self.granule
        lower, mode, upper = (number(a, self.span) for a in (Y.lower, Y.mode, Y.upper))
        return (
            f"{self.target} is {self.label}: about {mode}, between {lower} and {upper}."
        )

    def _table(self) -> markup.Table:
        shown = [firing for firing in self.firings[:SHOWN] if firing.strength >= FAINT]
        rows = [
            [
                rule.title,
                f"{z:.0%}",
                number(value, self.span),
                f"{share:.0%}",
                words.premise(rule),
            ]
            for rule, z, value, share in shown
        ]
        if rest := self.firings[len(shown) :]:
            z = sum(f.strength for f in rest)
            share = sum(f.share for f in rest)
            rows.append([f"{len(rest)} more", f"{z:.0%}", "", f"{share:.0%}", ""])
        return [["rule", "strength", "value", "share", "if"], *rows]

    def _by_input(self, breakdown: Breakdown) -> Block:
        start, origin, shares = breakdown
        felt = [share for share in shares if float(number(share.adds, self.span))]
        rows = [
            [name, value, number(adds, self.span, "+")]
            for name, value, adds in felt[:SHOWN_INPUTS]
        ]
        if rest := felt[SHOWN_INPUTS:]:
            adds = sum(share.adds for share in rest)
            rows.append([f"{len(rest)} more", "", number(adds, self.span, "+")])
        line = f"From {number(start, self.span)}, {origin}:"
        return [line], [["input", "value", "adds"], *rows]

    def _blocks(self) -> list[Block]:
        """Sentences and a table, for the inputs, the rules, and each node below."""
        lines = [self.headline()]
        if self.outside:
            lines.append(f"Outside the training data: {'; '.join(self.outside)}.")
        below = []
        for name, part in self.parts.items():
            if isinstance(part, Explanation):
                below += part._blocks()
            else:
                value = number(part, self.span)
                lines.append(f"The sub-model {name} predicts {value}.")
        blocks: list[Block] = [([], self._table())] if self.tabulated else []
        if self.breakdown and (len(self.breakdown.shares) > 1 or not blocks):
            blocks.insert(0, self._by_input(self.breakdown))
        if self.firings and not self.tabulated:
            rule, strength, *_ = self.firings[0]
            lines.append(f"Rule {rule.title} fires most, at {strength:.0%}.")
        (first, table), *others = blocks or [([], [])]
        return [([*lines, *first], table), *others, *below]

    def __repr__(self) -> str:
        return "\n\n".join(
            "\n".join([*map(markup.one_line, lines), markup.text_table(table)])
            for lines, table in self._blocks()
        )

    def _repr_html_(self) -> str:
        return markup.html_blocks(
            part for lines, table in self._blocks() for part in (*lines, table)
        )
