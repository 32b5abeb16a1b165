"""Try more and more rules, each time from fresh prototypes, while the evidence rises."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.refined.penalties import Role
from granular_ref.beyond.refined.relevance import unexplained
from granular_ref.beyond.refined.tuning import Tuner

#: (P, C) of the granular models that the tuning starts from.
LADDER = [
    (2, 1),
    (4, 1),
    (3, 2),
    (3, 3),
    (4, 3),
    (4, 4),
    (4, 6),
    (4, 9),
    (6, 8),
    (8, 8),
]
ROWS_PER_RULE = 8
LEAST_LED = 5  # a rule that fires most for fewer rows says nothing of its own
STEPS = 40
PATIENCE = 2
CRISPNESS = 8.0  # of the first gates, over all the local inputs
#: How much a pattern left along an input counts in the first gates: once, and squared.
PATTERN = (3, 20)

Clusterer = Callable[[Array, Array, int, int], Array]  # X, y, P, C -> centres


def first_gates(
    local: Array, smaller: Tuner, P: int, C: int, cluster: Clusterer
) -> Array:
    """Logits -β|x - v|²/2 about CFCM prototypes, less the part that all rules share.

    An input counts for more if a smaller model's rules differed along it, or left
    a pattern along it unexplained.
    """
    k = len(local) - 1
    relevance = np.ones(k)
    if len(smaller.mixture.local):
        penalties = smaller.penalties
        relevance = 1 / penalties.strength[penalties.roles == Role.OWN_SLOPE]
    pattern = unexplained(local[1:], smaller)
    relevance = relevance / relevance.sum() + pattern * (
        PATTERN[0] + PATTERN[1] * pattern
    )
    relevance = np.sqrt(relevance / relevance.mean())
    V = cluster(local[1:].T * relevance, smaller.target.first, P, C)
    gates = CRISPNESS / k * np.column_stack([-(V**2).sum(axis=1) / 2, V * relevance])
    return gates - gates.mean(axis=0)


def sizes(max_rules: int, n: int) -> list[tuple[int, int]]:
    """The rungs of the ladder that the limit and the number of rows allow.

    At least one has several clusters to a context: on a U-shaped target, one
    prototype per context would put them all at the bottom of the U.
    """
    most = min(max_rules, n // ROWS_PER_RULE)
    rungs = [(P, C) for P, C in LADDER if most >= P * C]
    if most > 1 and all(C == 1 for _, C in rungs):
        rungs.append((1, most))
    return rungs


def without_idle_rules(tuner: Tuner) -> Tuner:
    """Drop the rules that lead hardly any rows, and let the others take up their work."""
    while True:
        R = tuner.mixture.R
        led = np.bincount(tuner.state.z.argmax(axis=0), minlength=R)
        if R == 1 or led.min() >= LEAST_LED:
            return tuner
        tuner = tuner.keeping(
            np.flatnonzero(led >= min(LEAST_LED, int(led.max())))
        ).run(STEPS)


def grow(single: Tuner, local: Array, max_rules: int, cluster: Clusterer) -> Tuner:
    """From one rule on, the mixture with the best evidence."""
    best = last = single
    record = single.evidence()
    failures = 0
    for P, C in sizes(max_rules, len(single.y)) if len(local) > 1 else ():
        gates = first_gates(local, last, P, C, cluster)
        mixture = replace(single.mixture, local=local, R=len(gates))
        last = Tuner(mixture, single.target, gates, last).run(STEPS)
        if (evidence := last.evidence()) > record:
            best, record = last, evidence
        elif (failures := failures + 1) >= PATIENCE and C > 1:
            break
    return best
