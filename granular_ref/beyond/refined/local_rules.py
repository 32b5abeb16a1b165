"""The fitted refined model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.likelihood import chance_granules, mean_of
from granular_ref.beyond.refined.curves import Curve
from granular_ref.beyond.refined.inputs import Warp
from granular_ref.beyond.refined.mixture import strengths
from granular_ref.beyond.spreads import Spreads

LARGEST_LOG = 700.0  # whose exponential is finite


class Parts(NamedTuple):
    """What the rules make of some rows."""

    t: Array  # (1 + d, n): the warped inputs, with ones on top
    z: Array  # (R, n): each rule's strength
    values: Array  # (R, n): each rule's own answer
    eta: Array  # (n,): their blend
    mode: Array  # (n,); a chance, if the blend is log-odds


@dataclass(frozen=True, eq=False)
class Blend:
    """The rules' premises and modes, on the warped inputs and in the target's units."""

    warp: Warp
    gates: Array  # (R, 1 + d)
    trends: Array  # (R, 1 + d)
    curves: list[Curve]  # shared by all the rules
    link: str  # whether the rules predict y, log(y + shift) or log-odds
    shift: float

    def parts(self, X: Array) -> Parts:
        """(R1) to (R3), as far as the mode."""
        t = self.warp.apply(X)
        z = strengths(self.gates @ t)
        values = self.trends @ t
        values += sum(curve.at(t) for curve in self.curves)
        blend = np.einsum("rn,rn->n", z, values)
        return Parts(t, z, values, blend, self.mode_at(blend))

    def mode_at(self, eta: Array) -> Array:
        """The mode, or the chance, where the rules' blend is this."""
        if self.link == "log":
            return np.exp(eta.clip(max=LARGEST_LOG)) - self.shift
        return mean_of(eta, self.link)

    def unit(self, mode: Array) -> Array | float:
        """How far the target moves, at these modes, when what the rules predict moves by 1."""
        return mode + self.shift if self.link == "log" else 1.0


@dataclass(frozen=True, eq=False)
class LocalRules(Blend):
    """All that the refined model has learned."""

    spreads: Spreads  # in the target's units
    limits: Array  # (2,): every corner is held between these
    centres: Array  # (R, d); with the next, another way to write the gates
    sharpness: Array  # (d,): 1 / tolerance

    def infer(self, X: Array) -> Array:
        """The granule of each row, shape (n, 3)."""
        return self.granules(self.parts(X))

    def granules(self, parts: Parts) -> Array:
        """The feet of (R3), about the mode."""
        sides = self.spreads.at(parts.z, parts.t[1:])
        if self.link == "logit":
            return chance_granules(parts.eta, sides[0], sides[1], self.limits)
        mode = parts.mode.clip(*self.limits)  # first, to keep a spread
        left, right = sides * self.unit(mode)
        Y = np.array([mode - left, mode, mode + right])
        return Y.clip(*self.limits, out=Y).T
