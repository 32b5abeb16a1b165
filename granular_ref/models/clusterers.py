"""From a `GranularRegressor`'s parameters to a clusterer for each of its contexts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.parameters import (
    check_number,
    check_option,
    fixed_seed,
    generator,
)
from granular_ref._support.scaling import Scaling
from granular_ref.adapters.clusterer import EstimatorRun, check_clusterer
from granular_ref.clustering.methods import CFCM, CGK
from granular_ref.clustering.run import Run
from granular_ref.clustering.seeding import INITS, uniform_draws
from granular_ref.clustering.settings import Settings, cluster_count
from granular_ref.granules.contexts import PEAKS
from granular_ref.inputs.training import Training
from granular_ref.models.parts import seeded

DEFAULT_CLUSTERS = 3


Clusterer = Run | EstimatorRun


def clusterers_for(
    model: Any, data: Training, scaling: Scaling, P: int
) -> Iterator[Clusterer]:
    """One clusterer for each of P contexts, as the model's parameters ask."""
    check_option("init", model.init, INITS)
    check_number("shrinkage", model.shrinkage, 0, 1)
    counts = cluster_counts(model, data.y, P)

    if hasattr(model.clustering, "fit"):
        Settings.of(model, CFCM())  # checks what firing needs
        check_clusterer(model.clustering)
        template = seeded(model.clustering, fixed_seed(model.random_state))
        yield from (EstimatorRun(template, scaling, c) for c in counts)
        return

    check_option("clustering", model.clustering, ("cfcm", "cgk"), "a clusterer")
    method = CFCM() if model.clustering == "cfcm" else CGK(model.shrinkage)
    settings = Settings.of(model, method)
    sizes = [c or DEFAULT_CLUSTERS for c in counts]
    settings.check_size(data.X.shape, sizes)
    rng = generator(model.random_state)
    draws = uniform_draws(rng, model.init, max(sizes), len(data.y))
    yield from (Run(settings, scaling, model.init, draws[:c]) for c in sizes)


def cluster_counts(model: Any, y: Array, P: int) -> list[Any]:
    """The clusters that each context is asked for, or None for each."""
    if model.n_clusters is None:
        return [None] * P
    if np.ndim(model.n_clusters) == 0:
        return [cluster_count(model.n_clusters)] * P
    counts = list(map(cluster_count, model.n_clusters))
    spaced = isinstance(model.contexts, str)
    expected = model.n_contexts if spaced else P
    if len(counts) != expected:
        raise ValueError(
            f"n_clusters must be one count, or one for each of the {expected} contexts; "
            f"got {len(counts)}."
        )
    if len(counts) == P:
        return counts
    # Contexts whose peaks coincide have merged, and take the largest of their counts.
    _, firsts = np.unique(PEAKS[model.contexts](y, expected), return_index=True)
    return np.maximum.reduceat(counts, firsts).tolist()
