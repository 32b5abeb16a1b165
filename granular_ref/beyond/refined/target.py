"""What the rules are tuned to: a likelihood's η, brought to a deviation of about 1."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.likelihood import Likelihood, mean_of


@dataclass(frozen=True, eq=False)
class Target:
    """η is `centre + scale * mode`, where the mode is the tuner's."""

    likelihood: Likelihood
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def of(cls, likelihood: Likelihood) -> Target:
        """Log-odds are already of about unit size."""
        eta = likelihood.start()
        scale = 1.0 if likelihood.link == "logit" else eta.std()
        return cls(likelihood, eta.mean(), scale or 1.0)

    @cached_property
    def first(self) -> Array:
        """Modes near the targets."""
        return (self.likelihood.start() - self.centre) / self.scale

    @property
    def known_variance(self) -> float | None:
        """The noise's, where the mean says it all."""
        return 1.0 if self.likelihood.link == "logit" else None

    def take(self, rows: Array) -> Target:
        """The same, for some of the rows."""
        return replace(self, likelihood=self.likelihood.take(rows))

    def eta(self, modes: Array) -> Array:
        """η at these modes."""
        return self.centre + self.scale * modes

    def working(self, modes: Array) -> tuple[Array, Array]:
        """The targets and weights of the least squares that match the likelihood there."""
        residuals, weights = self.likelihood.working(self.eta(modes))
        return modes + residuals / self.scale, weights

    def misfit(self, modes: Array, working: Array) -> Array:
        """Minus twice the log density of the user's targets, from that of the working ones."""
        likelihood = self.likelihood
        eta = self.eta(modes)
        if likelihood.link == "logit":
            return np.array(-2 * likelihood.log_density(eta, 1.0))
        slope = mean_of(eta, "log") if likelihood.link == "log" else 1.0
        return working + 2 * np.log(self.scale * likelihood.unit * slope)
