"""Round numbers for the rules. The model then answers by these, and no others."""

from dataclasses import replace

import numpy as np

from granular_ref._support.arrays import Array, map_chunks
from granular_ref.beyond.additive.scorecard import Sum, Table, values_at
from granular_ref.beyond.likelihood import Likelihood
from granular_ref.columns import Encoding
from granular_ref.inputs.training import Training
from granular_ref.rules.numbers import round_to


def rounded_sum(
    tables: list[Table],
    step: float,
    likelihood: Likelihood,
    data: Training,
    encoding: Encoding,
) -> Sum:
    """Tables on the scale of η in the user's units, each rounded to its least standard error.

    The base then makes the answers for these rows add up to their targets. It is rounded to
    `step`, on the scale of η.
    """
    link = likelihood.link
    unit = likelihood.unit if link == "identity" else 1.0
    step = step * unit

    def tidy(table: Table) -> Table:
        errors = unit * np.asarray(table.errors)
        step = errors.min()
        if link == "log":
            values = np.log(to_share(np.exp(table.values), step))
        else:
            values = np.vectorize(round_to)(unit * table.values, step)
        return replace(table, values=values, errors=errors)

    def total(X: Array) -> Array:
        return values_at(tables, X, encoding).sum(axis=0)[:, None] / unit

    tables = [table for table in map(tidy, tables) if np.ptp(table.values)]
    eta = likelihood.of(data.y).offset_for(map_chunks(total, data.X, 1)[:, 0])
    if link == "log":
        return Sum(link, float(to_share(likelihood.modes(np.array(eta)), step)), tables)
    base = eta if link == "logit" else likelihood.offset + unit * eta
    return Sum(link, round_to(base, step), tables)


def to_share(values: Array, share: float) -> Array:
    """Positive values, each rounded to at most this share of itself."""
    return np.vectorize(round_to)(values, share * values)
