"""A clusterer of the user's, run within one context."""

from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import clone

from granular_ref._support.arrays import Array
from granular_ref._support.scaling import Scaling
from granular_ref.adapters.overrides import is_overridden
from granular_ref.clustering.prototypes import Prototypes
from granular_ref.clustering.run import Clusters
from granular_ref.clustering.seeding import count_distinct


@dataclass(frozen=True, eq=False)
class EstimatorRun:
    """As `Run`, by a copy of the estimator that was given as `clustering`."""

    template: Any
    scaling: Scaling
    count: int | None  # None leaves the number of clusters to the estimator

    def cluster(self, X: Array, f: Array) -> Clusters:
        """Cluster the rows of X whose degree f is above 0."""
        rows = self.scaling.apply(X[f > 0])
        clusterer = clone(self.template, safe=False)
        count = self.count or getattr(clusterer, "n_clusters", None)
        if count and hasattr(clusterer, "n_clusters"):
            clusterer.n_clusters = count_distinct(rows, count)
        clusterer.fit(rows, context=f[f > 0])

        V = self._centres(clusterer, X.shape[1])
        steps = int(np.max(getattr(clusterer, "n_iter_", 0)))
        if not is_overridden(
            clusterer, "squared_distances"
        ):  # so the kernel knows them
            return Clusters(Prototypes(V, clusterer.prototypes_.roots), n_iter=steps)
        if not hasattr(clusterer, "squared_distances"):
            return Clusters(Prototypes(V), n_iter=steps)
        distances = partial(_checked_distances, clusterer, len(V))
        return Clusters(Prototypes(V), n_iter=steps, distances=distances)

    def _centres(self, clusterer: Any, d: int) -> Array:
        name = type(clusterer).__name__
        V = np.array(getattr(clusterer, "cluster_centers_", ()), float, order="C")
        if V.shape[1:] != (d,) or not len(V) or not np.isfinite(V).all():
            raise ValueError(
                f"{name}.fit must set cluster_centers_ to finite rows of {d} numbers."
            )
        if self.count not in (None, len(V)) and not hasattr(clusterer, "n_clusters"):
            raise ValueError(
                f"n_clusters asks for {self.count} clusters, but {name} found {len(V)} "
                "and has no n_clusters to set."
            )
        return V


def _checked_distances(clusterer: Any, c: int, X: Array) -> Array:
    D = np.asarray(clusterer.squared_distances(X), dtype=float)
    if D.shape != (len(X), c) or not (D >= 0).all():
        raise ValueError(
            f"{type(clusterer).__name__}.squared_distances must give {len(X)} rows of "
            f"{c} numbers, none of them negative or NaN; got shape {D.shape}."
        )
    return D


def check_clusterer(clusterer: Any) -> None:
    """Raise a ValueError unless this can cluster within a context."""
    if isinstance(clusterer, type):
        raise ValueError(f"clustering must be an instance: {clusterer.__name__}().")
    try:
        signature(clusterer.fit).bind("X", context="f")
    except TypeError:
        raise ValueError(
            "clustering must be a clusterer with fit(X, context=f), which "
            f"{type(clusterer).__name__} lacks."
        ) from None
