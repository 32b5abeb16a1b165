"""Notice when clustering has drawn its centres together, as it does on many inputs."""

import warnings
from collections.abc import Mapping

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from granular_ref._support.arrays import Array
from granular_ref.clustering.prototypes import Prototypes
from granular_ref.clustering.run import Clusters

#: Centres count as one if nearer than this share of a typical row's distance to them.
MERGED = 0.03


class MergedCentresWarning(ConvergenceWarning):
    """Several centres ended on the same point."""


def distinct_centres(X: Array, found: Prototypes) -> int:
    """How many prototypes stand apart, in place or in shape, at the scale of the rows X."""
    V = found.centres
    to_nearest = np.sort(cdist(V, X, "sqeuclidean").min(axis=0))
    near = cdist(V, V, "sqeuclidean") <= MERGED**2 * to_nearest[len(X) // 2]
    if found.roots is not None and np.count_nonzero(near) > len(V):
        shapes = found.roots.reshape(len(V), -1)  # a cross: two ellipses, one centre
        sizes = (shapes**2).sum(axis=1)
        near &= cdist(shapes, shapes, "sqeuclidean") <= MERGED**2 * sizes
    return int(np.count_nonzero(near.argmax(axis=0) == np.arange(len(V))))


def separating_fuzzifier(X: Array, c: int, m: float) -> float:
    """A fuzzifier below m at which c centres stay apart.

    The grand mean stops attracting centres along a principal axis of the rows'
    directions once m < 1 / (1 - 2λ), λ being that axis's share (Yu, Cheng and Huang,
    2004). This goes half way from there to 1, for the weakest axis that c need.
    """
    centred = X - X.mean(axis=0)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    directions = centred / np.where(length > 0, length, 1)
    tall = directions if len(X) >= X.shape[1] else directions.T
    shares = np.linalg.eigvalsh(tall.T @ tall)[::-1] / len(X)
    share = shares[shares > 1e-3 * shares[0]][: c - 1].min(initial=0.49)
    gap = min(m - 1, 2 * share / (1 - 2 * share)) / 2
    return 1 + float(f"{gap:.1g}")


def warn_if_merged(clusters: Clusters, m: float, where: str = "") -> bool:
    """Warn, and return True, if some of the centres have merged since their start."""
    if clusters.start is None:
        return False
    first, X = clusters.start
    c = len(clusters.prototypes)
    distinct = distinct_centres(X, clusters.prototypes)
    if distinct == c:
        return False
    if len(set(map(bytes, first.centres))) < c:
        cause = "some started on one point, as X or init has too few distinct rows."
    else:
        cause = (
            f"they merge on these {X.shape[1]} inputs. "
            f"Try fuzzifier={separating_fuzzifier(X, c, m):.12g} to keep them apart."
        )
    message = f"Only {distinct} distinct of {c} centres remain{where}: {cause}"
    warnings.warn(message, MergedCentresWarning, stacklevel=3)
    return True


def warn_of_first_merged(by_context: Mapping[int, Clusters], m: float) -> None:
    """Warn of the first context whose centres have merged, if any."""
    for t, clusters in by_context.items():
        V = clusters.prototypes.centres
        # No squared distance in the unit cube passes d, which clears most contexts fast.
        near = np.count_nonzero(cdist(V, V, "sqeuclidean") <= MERGED**2 * V.shape[1])
        if near > len(V) and warn_if_merged(clusters, m, f" in context {t + 1}"):
            return
