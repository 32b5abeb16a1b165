"""How a target follows a sum η: as it is, by its logarithm, or as the log-odds of a chance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from granular_ref._support.arrays import Array
from granular_ref._support.scaling import Scaling

LINKS = ("identity", "log", "logit")
LARGEST_ETA = 30.0  # past this, a chance would round to 1


def mean_of(eta: Array, link: str) -> Array:
    """The inverse of a link."""
    if link == "identity":
        return eta
    eta = eta.clip(-LARGEST_ETA, LARGEST_ETA)
    return np.exp(eta) if link == "log" else expit(eta)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Targets of about unit size, and the generalised linear model that they follow.

    Under "identity" the errors are normal. Under "log" their variance is in proportion to
    a power of the mean. Under "logit" the targets are 0 or 1.
    """

    link: str
    y: Array
    offset: float  # the user's target is offset + unit * y
    unit: float
    power: float = 1

    def take(self, rows: Array) -> Likelihood:
        """The same, for some of the rows."""
        return replace(self, y=self.y[rows])

    def start(self) -> Array:
        """A first η, near the targets."""
        if self.link == "identity":
            return self.y
        if self.power == 2:
            return np.log(self.y)
        halfway = (self.y + self.y.mean()) / 2
        return np.log(halfway) if self.link == "log" else logit(halfway)

    def modes(self, eta: Array) -> Array:
        """The mean target at η, in the user's units."""
        return self.offset + self.unit * mean_of(eta, self.link)

    def in_users_units(self, answers: Array) -> Array:
        """A model's answers as means of the target. Only chances are not so already."""
        return self.offset + self.unit * answers if self.link == "logit" else answers

    def working(self, eta: Array) -> tuple[Array, Array]:
        """The residuals on the scale of η, and their weights in least squares."""
        mean = mean_of(eta, self.link)
        if self.link == "identity":
            return self.y - mean, np.ones(len(mean))
        if self.link == "log":
            return self.y / mean - 1, mean ** (2 - self.power)
        slope = mean * (1 - mean)
        return (self.y - mean) / slope, slope

    def offset_for(self, eta: Array) -> float:
        """What to add to η, for the means to add up to the targets."""
        total = self.y.sum()

        def excess(shift: float) -> float:
            return mean_of(eta + shift, self.link).sum() - total

        if self.link == "identity":
            return -excess(0) / len(eta)
        return brentq(excess, -LARGEST_ETA - eta.max(), LARGEST_ETA - eta.min())

    def of(self, y: Array) -> Likelihood:
        """The same, for other targets in the user's units."""
        return replace(self, y=(y - self.offset) / self.unit)

    def log_density(self, eta: Array, noise: float) -> float:
        """Of the user's targets, up to a constant, if `noise` is the variance at weight 1."""
        if self.link == "logit":
            return -np.logaddexp(0, (1 - 2 * self.y) * eta).sum()
        mean = mean_of(eta, self.link)
        variance = noise * mean ** (self.power * (self.link == "log"))
        each = (self.y - mean) ** 2 / variance + np.log(variance)
        return -each.sum() / 2 - len(eta) * np.log(self.unit)


class Weighed(Protocol):
    """A fit that knows its marginal likelihood."""

    def evidence(self) -> float:
        """Its logarithm."""


def has_two_values(y: Array) -> bool:
    """Whether a target is an outcome that happens or does not."""
    return bool(((y == y.min()) | (y == y.max())).all())


def likelihoods(y: Array, shift: float = 0.0) -> list[Likelihood]:
    """Those that a target allows, from the plainest.

    With a `shift`, in means of the target, the log scale is that of the target plus it.
    """
    if has_two_values(y):
        return [Likelihood("logit", 1.0 * (y == y.max()), y.min(), np.ptp(y))]
    scaling = Scaling.standardising(y[:, None])
    mean = scaling.offset[0]
    found = [Likelihood("identity", scaling.apply(y), mean, scaling.unit[0])]
    if y.min() < 0:
        return found
    offset, unit = -shift * mean, (1 + shift) * mean
    powers = [1] * (not shift) + [2] * bool(y.min() > offset)
    return found + [
        Likelihood("log", (y - offset) / unit, offset, unit, p) for p in powers
    ]


def best_scale[Fit: Weighed](
    options: list[Likelihood], fit: Callable[[Likelihood], Fit], price: float
) -> Fit:
    """Fit each likelihood. One replaces a plainer one only if its evidence is `price` higher."""
    best, *others = map(fit, options)
    for other in others:
        if other.evidence() > best.evidence() + price:
            best = other
    return best


def chance_granules(eta: Array, left: Array, right: Array, ends: Array) -> Array:
    """From log-odds and their spreads to granules between a target's two values."""
    chances = mean_of(np.array([eta - left, eta, eta + right]), "logit")
    return (ends[0] + (ends[1] - ends[0]) * chances).clip(*ends).T
