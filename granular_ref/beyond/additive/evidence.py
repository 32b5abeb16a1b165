"""What a term adds to the log marginal likelihood, found without fitting again."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import lapack

from granular_ref._support.arrays import Array
from granular_ref.beyond.additive.penalised import Posterior, Variances, bounded
from granular_ref.beyond.additive.terms import Term

#: The variances to try for a new term, as multiples of that of a mean of all the rows.
GRID = np.geomspace(1, 1e6, 25)


def _log_bayes_factor(scores: Array, information: Array, variance: float) -> Array:
    """Of a normal coefficient against none, where its score is in units of the noise."""
    determined = variance * information
    return (variance * scores**2 / (1 + determined) - np.log1p(determined)) / 2


def _at_best(
    posterior: Posterior, scores: Array, information: Array
) -> tuple[float, Array]:
    """The most that uncorrelated coefficients of one variance add, and that variance."""
    grid = GRID / posterior.weights.sum()
    scores = scores / np.sqrt(posterior.noise)
    found = _log_bayes_factor(scores, information, grid[:, None]).sum(axis=1)
    return found.max(), bounded(grid[[found.argmax()]])


def of_new_term(posterior: Posterior, term: Term) -> tuple[float, float, Array]:
    """What a term with one part would add, if the other variances stayed; and its variance.

    The second figure allows for groups that each have an effect of their own along its
    shapes. It goes by how far the groups' scores scatter, as a sandwich estimate does.
    """
    new = term.design * np.sqrt(term.parts)
    weighted = new * posterior.weights
    residuals = posterior.target - posterior.eta
    gram = weighted @ new.T
    cross = weighted @ posterior.design.T
    scatter = 1.0
    if groups := posterior.intercepts:
        totals = groups.totals(new, posterior.weights)
        gram -= (totals.T * groups.shrinkage) @ totals
        cross -= (totals.T * groups.shrinkage) @ groups.sums[:, :-1]
        by_group = groups.totals(new, posterior.weights * residuals)
        scatter = max(
            len(totals) * by_group.var(axis=0).sum() / gram.trace() / posterior.noise, 1
        )
    known = posterior.solution.whitened(cross)
    information, directions = np.linalg.eigh(gram - known @ known.T)
    scores = weighted @ residuals @ directions
    gain, variance = _at_best(posterior, scores, information.clip(0))
    return (
        gain,
        _at_best(posterior, scores / np.sqrt(scatter), information.clip(0))[0],
        variance,
    )


def of_levels_for_curve(
    posterior: Posterior, curve: Term, levels: Array
) -> tuple[float, float, Array]:
    """If all else stayed: what a value for each level would add, what the curve does, and v."""
    block = posterior.spans[curve]
    weights = posterior.weights
    partial = posterior.target - posterior.eta
    partial += posterior.solution.coefficients[block] @ curve.design
    scaled = curve.design * posterior.solution.scales[block, None]
    information, directions = np.linalg.eigh((scaled * weights) @ scaled.T)
    scores = scaled @ (weights * partial) @ directions / np.sqrt(posterior.noise)
    lost = _log_bayes_factor(scores, information.clip(0), 1.0).sum()
    sums, counts = (
        np.bincount(levels, summand) for summand in (weights * partial, weights)
    )
    gained, variance = _at_best(posterior, sums, counts)
    gained += (
        np.log1p(variance[0] * counts.mean()) / 2
    )  # the base already holds their mean
    return gained, lost, variance


def of_all_pairs(posterior: Posterior, terms: Sequence[Term]) -> Array:
    """A quick guess at `of_new_term` for each two, as if no shapes were correlated."""
    weights = posterior.weights / posterior.weights.sum()
    residuals = (posterior.target - posterior.eta) / np.sqrt(posterior.noise)
    force = weights * residuals * np.sqrt(posterior.weights.sum())
    scaled = [term.design * np.sqrt(term.plain_prior)[:, None] for term in terms]
    shapes = np.vstack(scaled, dtype=np.float32)
    scores = (shapes * force.astype(np.float32)) @ shapes.T
    shapes *= shapes * np.sqrt(weights, dtype=np.float32)
    information = shapes @ shapes.T
    starts = np.cumsum([0, *map(len, scaled[:-1])])
    each = (_log_bayes_factor(scores, information, v) for v in GRID[4::4].tolist())
    sums = [
        np.add.reduceat(np.add.reduceat(matrix, starts), starts, 1) for matrix in each
    ]
    return np.max(sums, axis=0)


def kept_terms(
    posterior: Posterior, price: Callable[[Term, Variances], float]
) -> Variances:
    """Drop, from the weakest on, each term that adds less than its price.

    What it adds is the Savage-Dickey ratio: its prior density at 0, over its posterior's.
    """
    inverse = posterior.solution.inverse
    covariance = inverse.T @ inverse
    mean = posterior.solution.scaled / np.sqrt(posterior.noise)

    def adds(term: Term) -> float:
        block = posterior.spans[term]
        factor, solved, _ = lapack.dposv(covariance[block, block], mean[block])
        return mean[block] @ solved / 2 + np.log(np.abs(factor.diagonal())).sum()

    kept = dict(posterior.variances)
    for term in sorted(kept, key=adds):
        if adds(term) < price(term, kept):
            block = posterior.spans[term]
            follows = np.linalg.solve(covariance[block, block], covariance[block])
            mean -= mean[block] @ follows
            covariance -= covariance[block].T @ follows
            del kept[term]
    return kept
