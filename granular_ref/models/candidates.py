"""What an optimiser sees of a granular model: the fitness of each placing of its feet."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from granular_ref import metrics
from granular_ref._support.arrays import Array, spread_rows
from granular_ref.adapters.overrides import is_built_in
from granular_ref.clustering import cfcm
from granular_ref.clustering.merging import MergedCentresWarning
from granular_ref.clustering.run import Run
from granular_ref.granules.contexts import membership, move_feet
from granular_ref.granules.triangular import Triangular
from granular_ref.inputs.training import Training
from granular_ref.models.clusterers import Clusterer, cluster_counts, clusterers_for
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.parts import fit_part, granules_of
from granular_ref.models.rule_base import RuleBase

#: From targets and their granules to a number; larger is better.
Fitness = Callable[[Array, Triangular], float]

#: A foot moves in steps, so that near-equal candidates are equal and are fitted once.
MOST_STEPS = 32  # on each side
FINEST_STEP = 1 / 256  # of its distance to the peak
#: Multiplications that one candidate's clustering may take. The papers' need half.
CANDIDATE_WORK = 2e8
LEAST_STEPS = 3
CONTEXTS_PER_ROW = 2
CACHE_BYTES = 2**26
ENTRY_BYTES = 500  # what the cache spends on an entry, beyond its numbers


def soft_performance_index(
    y: Array, Y: Triangular, span: float, softness: float
) -> float:
    """PI with each foot a slope, so that nothing is gained by just passing one row."""
    blur = softness * np.abs(y - Y.mode).mean()
    if blur == 0:
        covered = (Y.lower <= y) & (y <= Y.upper)
    else:
        covered = expit((y - Y.lower) / blur) - expit((y - Y.upper) / blur)
    return float(covered.mean()) * metrics.specificity(Y, span)


def score(fitness: Fitness, y: Array, Y: Array) -> float:
    """The fitness of granules of shape (n, 3)."""
    value = float(fitness(y.copy(), Triangular(*Y.T)))
    if np.isnan(value):
        raise ValueError("fitness returned NaN.")
    return value


def refit_with(contexts: Array, template: Any, data: Training) -> Any:
    """The template's own `fit` under these contexts. Its parameters stay as they were."""
    counts = template.n_clusters
    if np.ndim(counts):
        counts = cluster_counts(template, data.y, len(contexts))
    model = fit_part(template, data, contexts=contexts, n_clusters=counts)
    if not np.array_equal(getattr(model, "contexts_", ()), contexts):
        raise ValueError(
            f"Cannot optimise a {type(model).__name__}: its own fit does not use the "
            "`contexts` that it is given, so their feet cannot be moved."
        )
    model.contexts = template.contexts
    model.n_clusters = template.n_clusters
    return model


class Candidates:
    """The fitness on the training rows of any genes, one in [-1, 1] per inner foot."""

    def __init__(
        self,
        template: GranularRegressor,
        unmoved: GranularRegressor,
        data: Training,
        fitness: Fitness,
        reach: float,
        max_rows: int,
    ) -> None:
        self.template = template
        self.start = unmoved.contexts_
        self.genes = 2 * len(self.start) - 2
        self.sample = data.take(spread_rows(len(data.y), max_rows))
        self.fitness = fitness
        self.reach = reach
        self.steps = min(MOST_STEPS, max(1, int(reach / FINEST_STEP)))
        self._scores: dict[bytes, float] = {}
        self._granules: Callable[[Array], Array | None] = self._by_custom_fit
        if is_built_in(template):
            self._granules = CachedSteps(unmoved, data, self.sample).granules

    def contexts(self, genes: ArrayLike) -> Array:
        """The contexts that the genes stand for."""
        return move_feet(self.start, self._places(genes) / self.steps * self.reach)

    def __call__(self, genes: ArrayLike) -> float:
        key = self._places(genes).astype(np.int8).tobytes()
        if key not in self._scores:
            Y = self._granules(self.contexts(genes))
            y = self.sample.y
            self._scores[key] = -np.inf if Y is None else score(self.fitness, y, Y)
        return self._scores[key]

    def _places(self, genes: ArrayLike) -> Array:
        moves = np.asarray(genes, dtype=float)
        if moves.shape != (self.genes,) or np.isnan(moves).any():
            raise ValueError(
                f"The optimizer must give {self.genes} genes; got {moves}."
            )
        return np.rint(moves.clip(-1, 1) * self.steps)

    def _by_custom_fit(self, contexts: Array) -> Array:
        with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
            model = refit_with(contexts, self.template, self.sample)
        return granules_of(model, self.sample)


class CachedSteps:
    """Steps 3 to 5 of `GranularRegressor.fit`, which cluster and fire no context twice.

    The rules of one context share its triangle, (8), and so can fire as one.
    """

    def __init__(
        self, model: GranularRegressor, data: Training, sample: Training
    ) -> None:
        rules = model.rule_base_
        P = len(rules.contexts)
        runs = clusterers_for(model, data, rules.scaling, P)
        self.model = model
        self.sample = sample
        self.runs = [_within_budget(run, *sample.X.shape) for run in runs]
        entries = max(CACHE_BYTES // (sample.y.nbytes + ENTRY_BYTES), P)
        self._distances = lru_cache(entries)(self._cluster)

    def granules(self, contexts: Array) -> Array | None:
        """The sample's granules under these contexts, or None if all of those are empty."""
        found = [self._distances(t, *row) for t, row in enumerate(contexts.tolist())]
        held = [t for t, distances in enumerate(found) if distances is not None]
        if not held:
            return None
        y = self.sample.y
        D = np.array([found[t] for t in held]).T
        z = cfcm.memberships(D, np.ones(len(y)), self.model.fuzzifier)
        W = contexts[held]
        Y = (W.T @ z.T).T.clip(W.min(axis=0), W.max(axis=0))  # as `add_bias` does
        return Y + (y - Y[:, 1]).mean() if self.model.bias else Y

    def _cluster(self, t: int, *context: float) -> Array | None:
        """Each row's joint distance from the rules of one context, if that has any."""
        model, X = self.model, self.sample.X
        triangle = np.array(context)
        if not (f := membership(self.sample.y, triangle)).any():
            return None
        clusters = {0: self.runs[t].cluster(X, f)}
        scaling = model.rule_base_.scaling
        rules = RuleBase.of(
            scaling, triangle[None], clusters, model.fuzzifier, model.firing
        )
        return rules.joint_distances(X, model.backend)


def _within_budget(run: Clusterer, n: int, d: int) -> Clusterer:
    """The same run, with no more steps than a candidate's share of the work allows."""
    if not isinstance(run, Run):
        return run
    settings = run.settings
    step = CONTEXTS_PER_ROW * n * len(run.draws) * settings.method.work(d)
    steps = min(settings.max_iter, max(LEAST_STEPS, int(CANDIDATE_WORK / step)))
    return replace(run, settings=replace(settings, max_iter=steps))
