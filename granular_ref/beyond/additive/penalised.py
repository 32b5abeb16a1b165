"""(A3) to (A5): the penalised likelihood, with its penalties set by the marginal likelihood.

Every variance here is a multiple of the noise's. See S. N. Wood (2017), Generalized
Additive Models, 2nd ed., sections 6.1 and 6.2.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from scipy.linalg import lapack

from granular_ref._support.arrays import Array, block_diagonal
from granular_ref.beyond.additive.intercepts import Intercepts
from granular_ref.beyond.additive.terms import Term
from granular_ref.beyond.likelihood import Likelihood

EXACT = 1e-7  # the least variance of the noise, beside the target's; and of a term, beside it
ROUNDS = 3  # of weights for new terms, and of updates to the variances in each round

#: Each term in the model, and the variances of its parts.
Variances = Mapping[Term, Array]


@dataclass(frozen=True, eq=False)
class Solution:
    """(A3) at fixed variances, in coefficients that are scaled to a prior variance of 1.

    The first coefficient is the base, which has no prior.
    """

    scales: Array  # each coefficient's prior standard deviation
    inverse: Array  # of the lower Cholesky factor of the scaled precision
    scaled: Array
    squares: float  # the weighted squared errors, plus the penalty

    @classmethod
    def of(cls, moments: Array, prior: Array) -> Solution:
        """`moments` are the weighted products of the shapes and, last, of the target."""
        scales = np.sqrt(np.append(1, prior))
        precision = moments[:-1, :-1] * scales * scales[:, None]
        precision.ravel()[len(scales) + 1 :: len(scales) + 1] += 1
        factor, failed = lapack.dpotrf(precision.T, lower=True, overwrite_a=True)
        if failed:
            raise FloatingPointError("The additive model's curvature is not positive.")
        inverse = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        half = inverse @ (scales * moments[-1, :-1])
        return cls(scales, inverse, half @ inverse, moments[-1, -1] - half @ half)

    @property
    def coefficients(self) -> Array:
        """In the units of η."""
        return self.scales * self.scaled

    def whitened(self, shapes: Array, block: Array | slice = slice(None)) -> Array:
        """For sums of the coefficients in `block`, a row each: a root of their covariance."""
        return (shapes * self.scales[block]) @ self.inverse[:, block].T

    def updated(self, v: Array, parts: Array, noise: float) -> Array:
        """(A5): each part's squared size, over how many coefficients the data determine."""
        shares = parts * v / self.scales[1:, None] ** 2
        determined = 1 - np.einsum("ij,ij->j", self.inverse, self.inverse)
        size = self.scaled[1:] ** 2 @ shares / noise
        return bounded(v * size / (determined[1:] @ shares).clip(EXACT**2))


def bounded(variances: Array) -> Array:
    """Variances within the range where the arithmetic holds."""
    return np.clip(variances, EXACT, 1 / EXACT)


@dataclass(frozen=True, eq=False)
class Posterior:
    """A fitted sum of terms."""

    likelihood: Likelihood
    variances: Variances
    intercepts: Intercepts | None
    design: Array  # ones, then every term's shapes; (coefficients, n)
    weights: Array
    target: Array  # the working one, on the scale of η
    solution: Solution
    noise: float

    @cached_property
    def spans(self) -> dict[Term, slice]:
        """Where each term's coefficients stand."""
        ends = accumulate((len(term.design) for term in self.variances), initial=1)
        return {
            term: slice(*bounds) for term, bounds in zip(self.variances, pairwise(ends))
        }

    @cached_property
    def eta(self) -> Array:
        """The sum at each training row, with its group's intercept."""
        coefficients = self.solution.coefficients
        eta = coefficients @ self.design
        if self.intercepts:
            eta += self.intercepts.values(coefficients)[self.intercepts.groups]
        return eta

    def evidence(self) -> float:
        """(A4): the log marginal likelihood, by Laplace's approximation."""
        solution = self.solution
        penalty = solution.scaled[1:] @ solution.scaled[1:] / self.noise
        penalty -= 2 * np.log(solution.inverse.diagonal()).sum()
        if self.intercepts:
            penalty += self.intercepts.penalty(solution.coefficients, self.noise)
        return self.likelihood.log_density(self.eta, self.noise) - penalty / 2

    def refitted(self, variances: Variances, rounds: int = 1) -> Posterior:
        """The fit of other terms, starting from this one."""
        return fit(self.likelihood, variances, self.intercepts, self.eta, rounds)


def fit(
    likelihood: Likelihood,
    variances: Variances,
    intercepts: Intercepts | None,
    eta: Array,
    rounds: int,
    updates: int = ROUNDS,
) -> Posterior:
    """Iteratively reweighted least squares from `eta`, which also renews the variances."""
    terms = list(variances)
    design = np.vstack([np.ones(len(eta)), *(term.design for term in terms)])
    parts = block_diagonal([term.parts for term in terms])
    ends = np.cumsum([term.parts.shape[1] for term in terms], dtype=int)
    v = np.concatenate([[], *variances.values()])
    if likelihood.link == "identity":  # the weights never change
        rounds, updates = 1, rounds * updates

    for _ in range(rounds):
        residuals, weights = likelihood.working(eta)
        target = eta + residuals
        rows = np.vstack([design, target])
        intercepts = intercepts and intercepts.on(rows, weights)
        rows *= np.sqrt(weights)
        moments = rows @ rows.T
        for update in range(updates + 1):
            absorbed = intercepts.absorbed() if intercepts else 0
            solution = Solution.of(moments - absorbed, parts @ v)
            noise = max(solution.squares / max(len(eta) - 1, 1), EXACT)
            noise = 1.0 if likelihood.link == "logit" else noise
            if update < updates:
                v = solution.updated(v, parts, noise)
                intercepts = intercepts and intercepts.updated(solution, noise)
        found = dict(zip(terms, np.split(v, ends)))
        posterior = Posterior(
            likelihood, found, intercepts, design, weights, target, solution, noise
        )
        eta = posterior.eta
    return posterior
