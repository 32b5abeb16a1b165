"""What is true of the rows that a rule leads, in a few words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from granular_ref._support.arrays import Array, spread_rows
from granular_ref.columns import Column, Encoding
from granular_ref.columns.column import GAP
from granular_ref.rules.attribution import Modes, with_inputs
from granular_ref.rules.numbers import FINE, outward, rounded, value_words

HOLDS = 0.9  # of a rule's rows meet each of its conditions
CONDITIONS = 3
LEAST_EXCLUDED = (
    0.15  # of the other rows still in question must fail a further condition
)
RANGE_COST = 1.25  # how many times as telling a range must be as a single bound
LISTED_LEVELS = 3
ROWS = 2000
COLUMNS = 12  # the most important, which are all that trends are looked for in
TRIED_ROWS = 48
TRENDS = 2  # for each rule
FEW_RULES_TRENDS = 6  # in all, if that gives each rule more
AGREED = 0.8  # of the rows must move the way that a trend says
FELT = 0.02  # of the target's range

Typical = Callable[..., Array]


@dataclass(frozen=True, eq=False)
class Summary:
    """One rule's summary."""

    granule: Array  # each corner's typical value over its rows
    conditions: list[str]
    trends: list[str]


class Condition(NamedTuple):
    words: str
    met: Array  # by each row
    cost: float = 1.0


def conditions(X: Array, members: Array, encoding: Encoding) -> list[str]:
    """Up to three conditions that the `members` rows meet, and that most other rows fail."""
    candidates = [
        (column.name, condition)
        for column, span in zip(encoding.columns, encoding.spans)
        for condition in _candidates(column, X[:, span], members)
    ]
    others = ~members
    chosen: dict[str, str] = {}
    while len(chosen) < CONDITIONS and others.any():
        fresh = [pair for pair in candidates if pair[0] not in chosen]
        failing = [np.count_nonzero(others & ~c.met) / c.cost for _, c in fresh]
        if max(failing, default=0) < LEAST_EXCLUDED * max(others.sum(), members.sum()):
            break
        name, best = fresh[int(np.argmax(failing))]
        chosen[name] = best.words
        others &= best.met
    return list(chosen.values())


def _candidates(column: Column, inputs: Array, members: Array) -> Iterator[Condition]:
    if column.kind == "category":
        yield from _of_levels(column, inputs, members)
        return
    x = inputs[:, 0]
    if column.has_gaps:
        x = np.where(inputs[:, 1], np.nan, x)
        for words, met in [(GAP, np.isnan(x)), ("given", ~np.isnan(x))]:
            if met[members].mean() >= HOLDS:
                yield Condition(f"{column.name} is {words}", met)
    values = np.sort(x[members & ~np.isnan(x)])
    spare = len(values) - int(np.ceil(HOLDS * members.sum()))
    if spare < 0:
        return
    span = np.nanmax(x) - np.nanmin(x)
    for below, above in [(spare, None), (None, spare), (spare // 2, spare // 2)]:
        low = -np.inf if below is None else values[below]
        high = np.inf if above is None else values[-1 - above]
        low, high = outward(low, high, np.ptp(values), column.kind)
        met = (low <= x) & (x <= high)
        words = _range_words(low, high, x[met], column.kind)
        both = below is not None and above is not None
        if span > 0:
            yield Condition(f"{column.name} is {words}", met, RANGE_COST if both else 1)


def _range_words(low: float, high: float, met: Array, kind: str) -> str:
    if met.min() == met.max():
        return value_words(met[0], kind)
    if low == -np.inf:
        return f"up to {value_words(high, kind)}"
    if high == np.inf:
        return f"{value_words(low, kind)} or {'later' if kind == 'date' else 'more'}"
    return f"{value_words(low, kind)} to {value_words(high, kind)}"


def _of_levels(column: Column, inputs: Array, members: Array) -> Iterator[Condition]:
    if not column.levels:
        return
    places = column.level_of(inputs)
    counts = column.level_counts(inputs[members])
    common = np.argsort(-counts, kind="stable")
    needed = counts[common].cumsum().searchsorted(HOLDS * members.sum()) + 1
    if needed <= min(LISTED_LEVELS, len(counts) - 1):
        words = " or ".join(column.levels[i] for i in common[:needed])
        yield Condition(f"{column.name} is {words}", np.isin(places, common[:needed]))


def trends(
    modes: Modes,
    members: Array,
    encoding: Encoding,
    columns: Array,
    span: float,
    most: int,
    typical: Typical,
) -> list[str]:
    """The largest changes in the mode as one column moves among the rule's own values.

    They are the whole model's, with the other columns as they are in the rows `members`.
    """
    tried = members[spread_rows(len(members), TRIED_ROWS)]
    found = []
    for j in columns:
        column = encoding.columns[j]
        inputs = encoding.spans[j]
        if move := _move(column, members[:, inputs]):
            words, *ends = move
            before, after = (modes(with_inputs(tried, inputs, end)) for end in ends)
            change = float(typical(after - before))
            agreed = np.mean(np.sign(after - before) == np.sign(change))
            if agreed >= AGREED and abs(change) >= FELT * span:
                step = max(abs(change) / 10, span / FINE)
                found.append((abs(change), f"{rounded(change, step, '+')} {words}"))
    return [words for _, words in sorted(found, reverse=True)[:most]]


def _move(column: Column, inputs: Array) -> tuple[str, Array, Array] | None:
    """Words for a common change of a column, and its inputs before and after."""
    if column.kind == "category":
        counts = column.level_counts(inputs)
        first, second = np.argsort(-counts, kind="stable")[:2]
        if counts[second] < (1 - HOLDS) * len(inputs):
            return None
        words = (
            f"if {column.name} is {column.levels[second]}, not {column.levels[first]}"
        )
        return words, column.codebook[first], column.codebook[second]
    x = column.given(inputs)
    if not len(x):
        return None
    low, high = np.quantile(x, [0.25, 0.75], method="nearest")
    if low == high:
        low, high = np.quantile(x, [1 - HOLDS, HOLDS], method="nearest")
    if low == high:
        return None
    ends = outward(low, high, high - low, column.kind)
    words = " to ".join(value_words(end, column.kind) for end in ends)
    before, after = (np.append(end, column.usual[1:]) for end in ends)
    return f"as {column.name} goes {words}", before, after


def summarise(
    X: Array,
    Y: Array,
    led_by: Array,
    R: int,
    modes: Modes,
    encoding: Encoding,
    importances: Array,
    target_range: Array,
    chances: bool,
) -> list[Summary]:
    """Each rule's summary, from rows, their granules, and the rule that leads each.

    Chances are summed up by their mean, which is the rate of the outcome.
    """
    typical: Typical = np.median
    if chances:
        typical = np.mean
    columns = np.argsort(-importances, kind="stable")[
        : min(COLUMNS, np.count_nonzero(importances))
    ]
    most = max(TRENDS, FEW_RULES_TRENDS // R)
    span = float(
        np.abs(Y[:, 1] - target_range[:, None]).mean(axis=1).min()
        if chances
        else np.ptp(target_range)
    )
    some = np.zeros(len(X), bool)
    some[spread_rows(len(X), ROWS)] = True
    found = []
    for r in range(R):
        members = led_by == r
        if not members.any():
            found.append(Summary(typical(Y, axis=0), [], []))
            continue
        granule = typical(Y[members], axis=0)
        granule[1] = granule[1].clip(*target_range)
        found.append(
            Summary(
                np.sort(granule),
                conditions(X[members | some], members[members | some], encoding),
                trends(modes, X[members], encoding, columns, span, most, typical),
            )
        )
    return found
