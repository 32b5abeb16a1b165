"""From training rows to tuned rules of each size."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.dependence import few_that_matter
from granular_ref.beyond.blocks import Blocks
from granular_ref.beyond.leakage import formula
from granular_ref.beyond.likelihood import Likelihood, best_scale
from granular_ref.beyond.refined import growth, relevance
from granular_ref.beyond.refined.curves import Bends
from granular_ref.beyond.refined.inputs import Warp
from granular_ref.beyond.refined.local_rules import Blend
from granular_ref.beyond.refined.mixture import Mixture
from granular_ref.beyond.refined.target import Target
from granular_ref.beyond.refined.tuning import Tuner
from granular_ref.columns import Encoding
from granular_ref.inputs.training import Training

LOCAL_INPUTS = 10  # that rules may differ along
CURVED_INPUTS = 16
SINGLE_STEPS = 8
#: In log evidence for each row, since one rule's misfit can pass for skew.
LOG_PRICE = 0.02
ROWS_PER_INPUT = 4  # with fewer, a handful of the inputs may do better than all


def learn(
    data: Training,
    encoding: Encoding,
    options: list[Likelihood],
    max_rules: int,
    cluster: growth.Clusterer,
) -> tuple[Blend, Tuner]:
    """The rules with the best evidence, for shuffled rows; and the tuning that gave them."""
    # Logarithms would only bend a target that is an exact sum of its inputs.
    straight = formula(data.X, data.y)[0] == "sum"
    warp = Warp.fit(data.X, encoding.numeric & (not straight), encoding.clock_input)
    t = warp.apply(data.X)
    start = best_scale(
        options,
        lambda option: _Start.of(data, encoding, t, option),
        LOG_PRICE * len(data.y),
    )
    basis = _local_basis(t, start)
    if data.groups is not None:  # more rules would only learn to tell the groups apart
        max_rules = min(max_rules, len(np.unique(data.groups)) // growth.ROWS_PER_RULE)
    tuner = growth.without_idle_rules(
        growth.grow(start.single, basis @ t, max_rules, cluster)
    )
    return _blend(tuner, t, warp, start, basis), tuner


@dataclass(frozen=True, eq=False)
class _Start:
    """One rule with curves, for one scale of the target."""

    used: Array  # the inputs that it has
    ranked: Array  # those that rules may differ along, the most promising first
    trend: Array  # the slopes on t of a linear model, without time's
    bends: list[Bends]
    single: Tuner

    @classmethod
    def of(
        cls, data: Training, encoding: Encoding, t: Array, likelihood: Likelihood
    ) -> _Start:
        target = Target.of(likelihood)
        used, linear = _linear(
            t,
            target,
            Blocks.of(data, target.first),
        )
        timeless = used != encoding.clock_input  # rules never differ along the time
        merit = relevance.merits(linear)[timeless]
        ranked = used[timeless][np.argsort(-merit, kind="stable")]
        trend = np.zeros(len(t))
        trend[1 + used] = linear.theta[1:] * timeless

        curved = [*used[~timeless], *ranked]
        found = (Bends.of(j, t[1 + j]) for j in curved if encoding.numeric[j])
        bends = list(islice(filter(None, found), CURVED_INPUTS))
        inputs = np.vstack(
            [linear.mixture.inputs, *(b.at(t[1 + b.input]) for b in bends)]
        )
        mixture = Mixture(inputs, t[:0], 1, tuple(len(b.shapes) for b in bends))
        single = Tuner(mixture, target, np.zeros((1, 0)), linear).run(SINGLE_STEPS)
        return cls(used, ranked, trend, bends, single)

    def evidence(self) -> float:
        """For the target in the user's units."""
        return self.single.evidence()


def _linear(t: Array, target: Target, blocks: Blocks | None) -> tuple[Array, Tuner]:
    """The inputs to use, and a linear model on them."""

    def on(inputs: Array) -> Tuner:
        mixture = Mixture(t[np.append(0, 1 + inputs)], t[:0], 1)
        return Tuner(mixture, target, np.zeros((1, 0)), blocks=blocks).run(SINGLE_STEPS)

    y = target.first
    varying = np.flatnonzero(t[1:].any(axis=1)) if t[1:].any() else np.array([0])
    linear = on(varying)
    if len(y) < ROWS_PER_INPUT * len(varying):
        few = varying[few_that_matter(t[1 + varying], y)]
        cost_of_choosing = len(few) * np.log(len(varying))
        if (
            len(few)
            and (sparse := on(few)).evidence() - cost_of_choosing > linear.evidence()
        ):
            return few, sparse
    return varying, linear


def _local_basis(t: Array, start: _Start) -> Array:
    """The directions that rules may differ along, as a matrix on t.

    With many inputs these are the most promising few, and the linear trend itself.
    """
    basis = np.eye(len(t))[np.append(0, 1 + np.sort(start.ranked[:LOCAL_INPUTS]))]
    if len(start.ranked) <= LOCAL_INPUTS:
        return basis
    return np.vstack([basis, start.trend / ((start.trend @ t).std() + relevance.TINY)])


def _blend(tuner: Tuner, t: Array, warp: Warp, start: _Start, basis: Array) -> Blend:
    """A tuner's rules on the inputs themselves, and in the target's units.

    An input is struck from the premises, the trends or the curves if it moves the mode
    there by less than the standard error of a mean.
    """
    used = start.used
    target = tuner.target
    likelihood = target.likelihood
    unit, level = target.scale, target.centre
    if likelihood.link == "identity":
        unit, level = (
            likelihood.unit * unit,
            likelihood.offset + likelihood.unit * level,
        )
    elif likelihood.link == "log":
        level += np.log(likelihood.unit)
    shared, departures, gates = tuner.mixture.split(tuner.theta)
    straight, *weights = np.split(
        shared, np.cumsum([1 + len(used), *tuner.mixture.bends])
    )
    basis = basis[: gates.shape[1]]
    gates = (gates - gates.mean(axis=0)) @ basis
    trends = departures @ basis
    trends[:, np.append(0, 1 + used)] += straight
    z, deviation, _ = tuner.state
    for table, sensitivity in [(gates, z * deviation), (trends, z)]:
        effect = ((table.T @ sensitivity * t) ** 2) @ tuner.precision
        table[:, 1:] *= effect[1:] > tuner.variance
    curves = [
        bend.curve(weight * unit)
        for bend, weight in zip(start.bends, weights)
        if bend.curve(weight).at(t) ** 2 @ tuner.precision > tuner.variance
    ]
    trends *= unit
    trends[:, 0] += level
    led = z.argmax(axis=0)
    low_to_high = np.argsort(
        [np.median(tuner.state.mode[led == r]) for r in range(len(z))]
    )
    return Blend(
        warp,
        gates[low_to_high],
        trends[low_to_high],
        curves,
        likelihood.link,
        -likelihood.offset * (likelihood.link == "log"),
    )
