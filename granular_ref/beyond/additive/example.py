"""One row, worked from its inputs to its interval as a reader of the rules would."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive.estimator import AdditiveGranularRegressor
from granular_ref.beyond.additive.scorecard import Table
from granular_ref.beyond.additive.wording import OPERATIONS
from granular_ref.models import row_words
from granular_ref.models.intake import prediction_rows
from granular_ref.rules import markup
from granular_ref.rules.numbers import round_to
from granular_ref.rules.rule_table import amount_words, change_words

PARTS = 1000  # of its scale, to which a number is worked


def worked_example(
    model: AdditiveGranularRegressor, row: Any
) -> Iterator[str | markup.Table]:
    """Paragraphs and a table, for a table of one row."""
    card, encoding = model.scorecard_, model._columns()
    rows = prediction_rows(model, row)
    given = list(row_words.values(rows, encoding))
    multiplies = card.link == "log"
    operation = OPERATIONS[card.link]
    Y = model._answer(rows)[0]
    scale = 1.0 if card.link == "logit" else Y[2] - Y[0]

    def inputs(table: Table) -> str:
        return " and ".join(f"{encoding.names[j]} is {given[j]}" for j in table.columns)

    def tidy(value: Any) -> float:
        return round_to(value, (value if multiplies else scale) / PARTS)

    total = card.base
    lines = [["rule", "reads", "log-odds so far" if card.link == "logit" else "so far"]]
    lines.append(["start", "", amount_words(total)])
    for table in card.tables:
        value = table.at(rows.X, encoding)[0]
        value = np.exp(value) if multiplies else value
        total = total * value if multiplies else total + value
        lines.append(
            [
                inputs(table),
                change_words(tidy(value), operation),
                amount_words(tidy(total)),
            ]
        )
    yield lines

    lower, mode, upper = (amount_words(round_to(v, (Y[2] - Y[0]) / PARTS)) for v in Y)
    at = card.modes(rows.X, encoding) if card.link == "logit" else Y[1:2]
    factors = [
        f"{np.exp(table.at(rows.X, encoding)[0]):.3g} since {inputs(table)}"
        for table in card.widths.factors
    ]
    plain: Array = np.array(
        [
            np.interp(at[0], card.widths.modes, s)
            for s in (card.widths.below, card.widths.above)
        ]
    )
    below, above = (
        f"{side:.1%}"
        if card.widths.relative
        else amount_words(round_to(side, scale / PARTS))
        for side in plain
    )
    units = " in log-odds" * (card.link == "logit")
    times = f", times {', and times '.join(factors)}" * bool(factors)
    is_cut = card.link != "logit" and np.isin(Y, card.limits).any()
    yield (
        f"The answer is {mode}. There the interval reaches {below} below and {above} above"
        f"{units}{times}. So it runs from {lower} to {upper}{', within the limits' * bool(is_cut)}."
    )
