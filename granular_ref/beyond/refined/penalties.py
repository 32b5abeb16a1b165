"""(R5): penalties that the training rows choose, one for each input and role."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.refined.mixture import Mixture


class Role(IntEnum):
    """What a parameter does."""

    SHARED_LEVEL = 0
    SHARED_SLOPE = 1
    CURVE = 2
    OWN_LEVEL = 3
    OWN_SLOPE = 4
    GATE_LEVEL = 5
    GATE_SLOPE = 6


#: By role: a first guess, and a floor. Collinear inputs need steep shared slopes.
FIRST = np.array([0.01, 3.0, 100.0, 1.0, 3.0, 0.3, 1.0])
LEAST = np.array([0.01, 1e-6, 1e-3, 0.2, 0.2, 0.2, 0.2])
MOST = 1e5
ROLE_WEIGHT = 1.0  # how many parameters' worth a role's typical penalty counts for
PRIOR_WEIGHT = 0.5  # and how many the first guess counts for, in that typical penalty


@dataclass(frozen=True, eq=False)
class Penalties:
    """A penalty per group. A group is one input in one role, across all the rules."""

    groups: Array  # of each parameter
    roles: Array  # of each group
    strength: Array  # of each group

    @classmethod
    def first(cls, mixture: Mixture, inherited: Penalties | None) -> Penalties:
        """The first guesses, or those of a smaller model wherever it has them."""
        k = len(mixture.local)
        straight = len(mixture.inputs) - sum(mixture.bends)
        shared = np.repeat(
            np.arange(straight + len(mixture.bends)), [1] * straight + [*mixture.bends]
        )
        per_rule = np.tile(np.arange(k), mixture.R) + shared[-1] + 1
        level_and_slopes = [min(k, 1), max(k - 1, 0)]
        counts = [1, straight - 1, len(mixture.bends), *level_and_slopes * 2]
        roles = np.repeat(list(Role), counts)
        strength = FIRST[roles]
        if inherited is not None:
            strength[: len(inherited.strength)] = inherited.strength
        return cls(np.concatenate([shared, per_rule, per_rule + k]), roles, strength)

    @property
    def each(self) -> Array:
        """The penalty on each parameter."""
        return self.strength[self.groups]

    def updated(self, moved: Array, determined: Array) -> Penalties:
        """MacKay's rule: the parameters that the data determine, over their moves squared.

        An input that carries nothing determines little and moves less, so its
        penalty grows until it drops out.
        """
        count = np.bincount(self.groups, determined)
        size = np.bincount(self.groups, moved**2)
        total, spread = (np.bincount(self.roles, v, len(Role)) for v in (count, size))
        typical = ((total + PRIOR_WEIGHT) / (spread + PRIOR_WEIGHT / FIRST))[self.roles]
        strength = (count + ROLE_WEIGHT) / (size + ROLE_WEIGHT / typical)
        strength[0] = FIRST[Role.SHARED_LEVEL]
        return replace(self, strength=strength.clip(LEAST[self.roles], MOST))
