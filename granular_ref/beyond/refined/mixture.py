"""(R2) and (R3): rules with linear trends, in the form that is easiest to tune."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from granular_ref._support.arrays import Array

SUBNORMAL = 1e-12  # products of smaller factors are slow in single precision


def strengths(logits: Array) -> Array:
    """(R2): firing strengths in proportion to exp(logit), summing to 1 over the rules."""
    z = np.exp(logits - logits.max(axis=0))
    z /= z.sum(axis=0)
    return z


class State(NamedTuple):
    """What a set of parameters makes of the rows."""

    z: Array  # (R, n) firing strengths
    deviation: Array  # (R, n): each rule's own answer, less the mode
    mode: Array  # (n,)

    @property
    def disagreement(self) -> Array:
        """How far the rules that fire are from the mode, squared: the Σ of (R4)."""
        return np.einsum("rn,rn,rn->n", self.z, self.deviation, self.deviation)


@dataclass(frozen=True, eq=False)
class Mixture:
    """R rules on given rows. Its parameters θ are one vector.

    θ holds the trend that all rules share, on `inputs`; then each rule's departure
    from it, on `local`; then each rule's logit, also on `local`.
    """

    inputs: Array  # ones, then the inputs, then the shapes of their curves
    local: Array  # (k, n), with ones on top; k is 0 for a single rule
    R: int
    bends: tuple[int, ...] = ()  # how many shapes each curve has

    def split(self, theta: Array) -> tuple[Array, Array, Array]:
        """The shared trend, the departures (R, k) and the gates (R, k)."""
        shared = len(self.inputs)
        departures, gates = theta[shared:].reshape(2, self.R, len(self.local))
        return theta[:shared], departures, gates

    def rows(self, chosen: Array) -> Mixture:
        """The same rules on some of the rows."""
        inputs = self.inputs.take(chosen, axis=1)
        return replace(self, inputs=inputs, local=self.local.take(chosen, axis=1))

    def state(self, theta: Array) -> State:
        """(R3): the mode is the rules' trends, weighted by their strengths."""
        shared, departures, gates = self.split(theta)
        z = strengths(gates @ self.local)
        by_rule = departures @ self.local
        blend = (z * by_rule).sum(axis=0)
        return State(z, by_rule - blend, shared @ self.inputs + blend)

    def jacobian(self, state: State, scale: Array, rows: slice = slice(None)) -> Array:
        """∂mode/∂θ with each data row scaled, shape (len(θ), n), in single precision."""
        shared = len(self.inputs)
        k, n = self.local[:, rows].shape
        z = state.z[:, rows] * scale[rows]
        factors = np.array([z, z * state.deviation[:, rows]], dtype=np.float32)
        factors[np.abs(factors) < SUBNORMAL] = 0
        J = np.empty((shared + 2 * self.R * k, n), dtype=np.float32)
        J[:shared] = self.inputs[:, rows] * scale[rows]
        local = self.local[:, rows].astype(np.float32)
        np.multiply(factors[:, :, None], local, out=J[shared:].reshape(2, self.R, k, n))
        return J

    def pull(self, state: State, force: Array, penalty: float = 0.0) -> Array:
        """The Jacobian times `force`, less `penalty` times ∂(Σ disagreement / 2)/∂θ."""
        z, deviation, _ = state
        on_trends = z * (force - penalty * deviation)
        on_gates = z * (
            deviation * force
            - penalty / 2 * (deviation * deviation - state.disagreement)
        )
        parts = [self.inputs @ force, on_trends @ self.local.T, on_gates @ self.local.T]
        return np.concatenate(parts, axis=None)

    def add_disagreement(
        self, H: Array, state: State, penalty: float, rows: slice
    ) -> None:
        """Add to H a bound on the curvature of `penalty` Σ disagreement / 2 over `rows`."""
        local = self.local[:, rows]
        k = len(local)
        first = len(self.inputs)
        for r, z in enumerate(state.z[:, rows] if k else ()):
            block = slice(first + r * k, first + (r + 1) * k)
            H[block, block] += (local * (penalty * z * (1 - z))) @ local.T
