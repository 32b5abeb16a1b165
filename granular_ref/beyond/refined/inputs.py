"""(R1): hold each input within limits, straighten a long tail, and standardise."""

from dataclasses import dataclass

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.scaling import Scaling
from granular_ref.beyond.inflation import FOLLOWED
from granular_ref.beyond.outliers import fences

SKEWED = 2.0
MARGIN = 0.15  # how far past the training range a trend is followed, in such ranges
SHIFT = 0.25  # of the mean above the least value: added before the log of a 0


def _straighten(X: Array, logged: Array, shift: Array) -> Array:
    if logged.any():
        X[..., logged] = np.log(X[..., logged] + shift[logged])
    return X


@dataclass(frozen=True, eq=False)
class Warp:
    """The map from the user's inputs to the ones that the rules work on."""

    limits: Array  # (2, d)
    logged: Array  # (d,): whether an input is replaced by log(x + shift)
    shift: Array
    scaling: Scaling

    @classmethod
    def fit(cls, X: Array, numeric: Array, clock: int | None = None) -> Warp:
        """Take the log of each `numeric` input that has a long upper tail, but not of time."""
        low, high = fences(X)
        X = X.clip(low, high)
        standard = Scaling.standardising(X).apply(X)
        many_valued = numeric & ((low < X) & (high > X)).any(axis=0)
        logged = many_valued & ((standard * standard * standard).mean(axis=0) > SKEWED)
        margin = MARGIN * (high - low)
        if clock is not None:
            logged[clock] = False
            margin[clock] = FOLLOWED * (high - low)[clock]
        shift = np.where(logged & (low <= 0), SHIFT * (X - low).mean(axis=0) - low, 0)
        logged &= low + shift > 0  # rounding can swallow a small shift
        limits = np.array([low - margin * ~logged, high + margin])
        scaling = Scaling.standardising(_straighten(X, logged, shift))
        return cls(limits, logged, shift, scaling)

    def apply(self, X: Array) -> Array:
        """A row of ones, then one row per input; shape (1 + d, n)."""
        t = np.ones((1 + X.shape[1], len(X)))
        t[1:] = X.T
        inputs = t[1:].T
        _straighten(inputs.clip(*self.limits, out=inputs), self.logged, self.shift)
        inputs -= self.scaling.offset
        inputs *= self.scaling.factor
        return t
