"""The one loop that CFCM and CGK both run, in NumPy."""

from collections.abc import Callable
from typing import Any, NamedTuple

from granular_ref._support.arrays import Array
from granular_ref._support.equations import equation
from granular_ref.clustering import cfcm
from granular_ref.clustering.methods import CFCM, Method
from granular_ref.clustering.prototypes import Prototypes

#: Given the prototypes after a step and J before it, moves them further, in place.
Leap = Callable[[Prototypes, float], None]


class Result(NamedTuple):
    """Where a run ended.

    Attributes:
        prototypes: The last centres, and for CGK their norms.
        objective: J at those.
        n_iter: The number of steps made.
    """

    prototypes: Prototypes
    objective: float
    n_iter: int


@equation("mgfm algorithm 1")
def iterate(
    X: Array,
    f: Array,
    prototypes: Prototypes,
    m: float = 2.0,
    method: Method = CFCM(),
    max_iter: int = 100,
    tol: float = 1e-6,
    leap: Leap | None = None,
) -> Result:
    """Alternate memberships and centres within one context, until they settle."""
    before: Any = None
    for step in range(max_iter + 1):
        D = prototypes.distances(X)
        U = cfcm.memberships(D, f, m)
        J = cfcm.objective(U, D, m)

        now: Any = method.watched(U, J)
        if step == max_iter or (step and tol and method.settled(now, before, tol)):
            break
        before = now

        V = prototypes.centres.copy()
        alive = cfcm.has_weight(U, m)  # a centre that wins no row stays where it is
        V[alive] = cfcm.centres(X, U[:, alive], m)
        prototypes = method.shaped(V, X, U, m, prototypes)
        if leap:  # not in the papers: solver="anderson"
            leap(prototypes, J)
    return Result(prototypes, J, step)
