"""The granular model of both papers: GFM with CFCM, and CGK-GM with CGK."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from granular_ref._support.arrays import Array, map_chunks, thread_count
from granular_ref._support.parameters import Seed, check_option
from granular_ref._support.scaling import Scaling
from granular_ref.adapters.overrides import is_overridden
from granular_ref.clustering.merging import warn_of_first_merged
from granular_ref.clustering.run import Clusters
from granular_ref.granules.contexts import (
    ContextFunction,
    make_contexts,
    membership,
)
from granular_ref.granules.triangular import Triangular
from granular_ref.inputs.intake import prediction_rows
from granular_ref.models import inference
from granular_ref.models.base import GranularModel
from granular_ref.models.clusterers import clusterers_for
from granular_ref.models.rule_base import RuleBase
from granular_ref.rules.context_rules import context_rules
from granular_ref.rules.explanation import Account
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules
from granular_ref.rules.support import Support


class GranularRegressor(GranularModel):
    """P contexts on the output, C clusters in each, and a rule for every cluster.

    Args:
        n_contexts: P. Unused when `contexts` is an array.
        n_clusters: C, or a list with a count for each context. None is 3, or what a
            clusterer of your own is set to. A context with fewer distinct rows gets
            fewer clusters.
        fuzzifier: m, above 1, for both clustering and firing.
        clustering: "cfcm" for round clusters, "cgk" for ellipses, or any object with
            `fit(X, context=f)` and `cluster_centers_`. A copy of that is fitted to the
            scaled rows of each context, under its own parameters. If it has
            `squared_distances(X)`, of shape (n, c), the rules fire by those.
        contexts: "uniform", "flexible", "quantile", rows of (lower, peak, upper), or a
            function `f(y, P)` that returns such rows.
        ends: "clipped" stops the end contexts at the data, as mgfm does.
            "extended" mirrors their inner sides, as cgk does.
        firing: "learned" fires each rule with its cluster's own norm. "euclidean"
            ignores the ellipses, as cgk's tables do.
        shrinkage: How far CGK blends each covariance with a sphere, from 0 to 1.
        scale: Whether to scale each input to [0, 1] by its training range. Without,
            inputs with large units dominate every distance.
        bias: Whether to add the mean training residual to every answer.
        init: "random" memberships, as in Step 1 of both papers, or "k-means++".
        max_iter: The most updates in each context.
        tol: The stopping threshold of `ContextFCM` or `ContextGK`.
        backend: "kernel", or "numpy" for the equations as they are written.
        n_jobs: Threads; None is 1 and -1 is all. The result does not depend on it.
        random_state: The seed for the starting centres.

    Attributes:
        rule_base_ (RuleBase): The prototypes, contexts and bias.
        support_ (Support): The training rows for which each rule fires most, as in
            `rules_.summary()`.
        n_iter_ (int): The most updates that any context took.

    Examples:
        >>> X, y = [[0.0], [1.0], [2.0]], [10.0, 20.0, 30.0]
        >>> model = GranularRegressor(n_contexts=3, n_clusters=1).fit(X, y)
        >>> model.predict_granule([[1.0]])
        Triangular(lower=array([10.]), mode=array([20.]), upper=array([30.]))

    References:
        W. Pedrycz and A. V. Vasilakos (1999). Linguistic models and linguistic modeling.
        IEEE Transactions on Systems, Man, and Cybernetics, Part B 29(6), 745-757.

        C.-U. Yeom and K.-C. Kwak. Section 2.2 of both
        [mgfm](https://doi.org/10.3390/app132011175) (2023) and
        [cgk](https://doi.org/10.3390/app12147226) (2022).
    """

    def __init__(
        self,
        n_contexts: int = 6,
        n_clusters: int | Sequence[int] | None = None,
        *,
        fuzzifier: float = 2.0,
        clustering: Any = "cfcm",
        contexts: str | ContextFunction | ArrayLike = "uniform",
        ends: str = "clipped",
        firing: str = "learned",
        shrinkage: float = 0.01,
        scale: bool = True,
        bias: bool = True,
        init: str = "random",
        max_iter: int = 100,
        tol: float = 1e-6,
        backend: str = "kernel",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_contexts = n_contexts
        self.n_clusters = n_clusters
        self.fuzzifier = fuzzifier
        self.clustering = clustering
        self.contexts = contexts
        self.ends = ends
        self.firing = firing
        self.shrinkage = shrinkage
        self.scale = scale
        self.bias = bias
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the rows X, an array or a DataFrame, and the targets y."""
        check_option("firing", self.firing, ("learned", "euclidean"))
        check_option("scale", self.scale, (True, False))
        check_option("bias", self.bias, (True, False))
        with self._fitting(X, y) as data:
            # 1. Scale the inputs.
            scale = Scaling.to_unit_cube if self.scale else Scaling.keeping_shape
            scaling = scale(self.input_range_)

            # 2. Cover the output with contexts.
            contexts = make_contexts(data.y, self.n_contexts, self.contexts, self.ends)

            # 3. Cluster the rows of each context that has any.
            degrees = (membership(data.y, context) for context in contexts)
            runs = clusterers_for(self, data, scaling, len(contexts))
            clusters = {}
            for t, (f, run) in enumerate(zip(degrees, runs)):
                if np.count_nonzero(f):
                    clusters[t] = run.cluster(data.X, f)
            self._review(clusters)

            # 4. Make a rule of each cluster.
            self.rule_base_ = rules = RuleBase.of(
                scaling, contexts, clusters, self.fuzzifier, self.firing
            )

            # 5. Shift the answers by their mean residual.
            strongest = np.empty(len(data.y), np.intp)
            Y = self._answerer(X)(data.X, strongest)
            bias = float((data.y - Y[:, 1]).mean()) if self.bias else 0.0
            self.rule_base_ = replace(rules, bias=bias)
            self.support_: Support | None = Support.of(
                strongest, len(rules.owners), data.y, Y + bias
            )
        return self

    def predict_granule(self, X: ArrayLike) -> Triangular:
        """Each row's granule, with `.lower`, `.mode` and `.upper` of shape (n,)."""
        rows = prediction_rows(self, X)
        return Triangular(*self._widened(self._answerer(X)(rows.X), rows).T)

    def firing_strengths(self, X: ArrayLike) -> Array:
        """z, shape (n, rules), in the order of `rules_`. Each row sums to 1."""
        rows = prediction_rows(self, X).X
        rules = self.rule_base_
        return map_chunks(
            lambda chunk: rules.firing_strengths(chunk, self.backend),
            rows,
            len(rules.owners),
            self._threads(),
        )

    def _answerer(self, X: Any) -> Callable[..., Array]:
        """`inference.answer` for the checked rows of the user's X, or what stands in for it."""
        rules = self.rule_base_
        if X is not None and is_overridden(self, "firing_strengths"):
            return partial(self._answer_by_custom_firing, X)
        if rules.on_kernel(self.backend):
            return partial(inference.fused_answer, rules, threads=self._threads())
        return partial(inference.answer, rules)

    def _answer_by_custom_firing(
        self, X: Any, rows: Array, strongest: Array | None = None
    ) -> Array:
        rules = self.rule_base_
        z = np.asarray(self.firing_strengths(X), float)
        if z.shape != (len(rows), len(rules.owners)) or not (z >= 0).all():
            raise ValueError(
                f"The firing_strengths of {type(self).__name__} must have a row for each of "
                "X and a column for each rule, and none may be negative or NaN."
            )
        if strongest is not None:
            strongest[:] = z.argmax(axis=1)
        Y = inference.granular_output(z, Triangular(*rules.consequents.T))
        return np.asarray(Y) + rules.bias

    def _review(self, clusters: dict[int, Clusters]) -> None:
        """Check that rules can be made of these clusters, and record their steps."""
        if not clusters:
            low, high = self.target_range_
            raise ValueError(
                "No training row falls in any of the contexts: the target runs from "
                f"{low:g} to {high:g}."
            )
        warn_of_first_merged(clusters, self.fuzzifier)
        self.n_iter_ = max(found.n_iter for found in clusters.values())

    def _infer(self, X: Array) -> Array:
        return self._answerer(None)(X)

    def _granules(self, X: Array) -> Array:
        return self._infer(X)  # which works in chunks itself

    def _contexts(self) -> Array:
        return self.rule_base_.contexts

    def _threads(self) -> int:
        return thread_count(self.n_jobs)

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        base = self.rule_base_
        z = base.firing_strengths(x, self.backend)[0]
        return Account(
            self._rules().with_levels(levels), z, base.consequents[:, 1] + base.bias, {}
        )

    def _rules(self) -> Rules:
        return context_rules(self)

    @property
    def cluster_centers_(self) -> Array:
        """Each rule's prototype in the units of X, shape (rules, d)."""
        check_is_fitted(self)
        return self.rule_base_.scaling.invert(self.rule_base_.prototypes.centres)
