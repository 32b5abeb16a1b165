"""(R8): asymmetric spreads that vary with the input, learned from held-out errors.

Arrays have one column for each data row.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from granular_ref._support.arrays import Array

TAILS = 4.0  # the degrees of freedom of the errors' Student t
INFORMATION = 2 * TAILS / (TAILS + 3)  # what one such error tells of its log scale
STEPS = 8
#: First penalties: on the size and the skew overall, on each rule's, and on the growth.
FIRST = np.array([0.5, 200, 20, 60, 500])
USUAL_INPUTS = 8  # with more, each one's growth starts with a heavier penalty
PRIOR_WEIGHT = 2.0  # how many parameters' worth a first penalty counts for
LEAST_ERROR = 1e-3  # of the mean one
MOST_LEVERAGE = 0.5
SHARPNESS = 7  # of the smoothed count of covered rows, per unit of log score
STRETCHES = 60
#: PI is highest where widths follow the errors less than in proportion, by about this power.
PI_POWER = 0.7


class Errors(NamedTuple):
    """Held-out rows, their modes, and each target less its mode."""

    X: Array
    modes: Array
    values: Array
    weight: float  # how much of an independent row each counts for
    for_pi: (
        bool  # whether the spreads are for the best PI, and not for a stated coverage
    )


class Spreads(NamedTuple):
    """Each rule's two spreads, and the rate at which all grow along each input."""

    left: Array
    right: Array
    growth: Array

    def at(self, z: Array, t: Array) -> Array:
        """The left and the right spread of each row, shape (2, n)."""
        return np.array([self.left, self.right]) @ z * np.exp(self.growth @ t)

    def evened(self, power: float) -> Spreads:
        """The same shape, with its differences raised to a power."""
        middle = np.exp(np.log([self.left, self.right]).mean())
        left, right = middle * (np.array([self.left, self.right]) / middle) ** power
        return Spreads(left, right, self.growth * power)

    def stretched(self, factor: float) -> Spreads:
        """The same shape, this many times as wide."""
        return Spreads(self.left * factor, self.right * factor, self.growth)


def _unpack(p: Array, R: int) -> Spreads:
    """p: the log size and skew overall, then of each rule, then the growth."""
    size, skew = p[:2, None] + p[2 : 2 + 2 * R].reshape(2, R)
    return Spreads(np.exp(size + skew), np.exp(size - skew), p[2 + 2 * R :])


def _derivatives(
    spreads: Spreads, z: Array, t: Array, errors: Array
) -> tuple[Array, ...]:
    """Each row's gradient, the Fisher information, and ∂log(the row's own side)/∂p."""
    left, right = spreads.at(z, t)
    a, b = (side[:, None] * z / (side @ z) for side in spreads[:2])
    one = np.ones((1, len(errors)))
    d_left = np.vstack([one, one, a, a, t])
    d_right = np.vstack([one, -one, b, -b, t])
    low = errors < 0
    d_side = np.where(low, d_left, d_right)
    share = left / (left + right)
    surprise = (errors / np.where(low, left, right)) ** 2
    gradients = d_side * ((TAILS + 1) * surprise / (TAILS + surprise))
    gradients -= share * d_left + (1 - share) * d_right
    sides = [(d_left, INFORMATION * share), (d_right, INFORMATION * (1 - share))]
    terms = [*sides, (d_left - d_right, share * (1 - share))]
    return gradients, np.sum([(D * w) @ D.T for D, w in terms], axis=0), d_side


def fit_spreads(
    z: Array, t: Array, held: Errors, first: Array = FIRST
) -> tuple[Spreads, Array]:
    """Fit a two-piece Student t by Fisher scoring, with penalties as in (R5).

    Also returns the factor by which each row's error has widened its own spread.
    """
    errors = held.values
    power = PI_POWER if held.for_pi else 1.0
    R = len(z)
    unit = np.abs(errors).mean()
    errors = np.where(errors < 0, -1, 1) * (np.abs(errors) / unit).clip(LEAST_ERROR)
    roles = np.repeat(np.arange(len(FIRST)), [1, 1, R, R, len(t)])
    first = first.copy()
    first[-1] *= max(1, len(t) / USUAL_INPUTS)

    def by_role(values: Array) -> Array:
        return np.bincount(roles, values, len(FIRST))

    p = np.zeros(len(roles))
    penalty = first[roles]
    for step in range(STEPS + 1):
        gradients, information, d_side = _derivatives(_unpack(p, R), z, t, errors)
        covariance = np.linalg.inv(held.weight * information + np.diag(penalty))
        if step == STEPS:
            break
        move = covariance @ (held.weight * gradients.sum(axis=1) - penalty * p)
        p += move / max(1, np.abs(move).max())
        determined = by_role(1 - penalty * covariance.diagonal())
        learned = (determined + PRIOR_WEIGHT) / (by_role(p**2) + PRIOR_WEIGHT / first)
        penalty = np.where(roles == 0, first[0], learned[roles])

    spreads = _unpack(p, R)
    reach = covariance @ d_side
    leverage = (INFORMATION * (reach * d_side).sum(axis=0)).clip(0, MOST_LEVERAGE)
    optimism = np.exp((reach * gradients).sum(axis=0) / (1 - leverage))
    return spreads.evened(power).stretched(unit), optimism**power


def best_stretch(
    scores: Array, mode: Array, sides: Array, limits: Array, span: float
) -> float:
    """The multiple of the spreads with the highest PI, on a smoothed count of scores."""
    most = scores.max() * np.exp(1 / SHARPNESS)
    stretch = np.geomspace(np.median(scores), most, STRETCHES)[:, None]
    coverage = expit(SHARPNESS * np.log(stretch / scores)).mean(axis=1)
    lower = (mode - stretch * sides[0]).clip(*limits)
    upper = (mode + stretch * sides[1]).clip(*limits)
    specificity = 1 - (upper - lower).mean(axis=1) / span
    return float(stretch[(coverage * specificity).argmax(), 0])
