"""CFCM and CGK as scikit-learn clusterers."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from granular_ref._support.arrays import Array, map_chunks, thread_count
from granular_ref._support.parameters import Seed, check_option, generator
from granular_ref._support.scaling import Scaling, column_range
from granular_ref._support.validation import clustering_data, fresh_fit, prediction_data
from granular_ref.clustering import backend, merging, seeding
from granular_ref.clustering.methods import CFCM, CGK, Method
from granular_ref.clustering.prototypes import Prototypes
from granular_ref.clustering.run import Run, Start
from granular_ref.clustering.settings import Settings, cluster_count


def _context(context: ArrayLike | None, n: int) -> Array:
    if context is None:
        return np.broadcast_to(1.0, n)
    f = np.asarray(context, dtype=float)
    if f.shape != (n,):
        raise ValueError(f"context must hold one value per row, {n}; got {f.shape}.")
    if not (f.min() >= 0 and 0 < f.max() <= 1):
        raise ValueError("context must hold memberships from 0 to 1, not all zero.")
    return f


class ContextFCM(ClusterMixin, BaseEstimator):
    """Context-based fuzzy c-means, mgfm (2) to (6). Without a context, plain FCM.

    Args:
        n_clusters: The number of clusters, c.
        fuzzifier: m, above 1. Near 1 the clusters are crisp.
        init: "k-means++", "random" (the papers' random memberships), or centres of
            shape (c, d).
        max_iter: The most updates of the centres.
        tol: Stop when J changes by at most this share of itself. 0 never stops early.
        solver: "plain" is the papers' iteration. "anderson" extrapolates it, and
            usually reaches the same optimum in far fewer steps.
        backend: "kernel", or "numpy" for the equations as they are written.
        n_jobs: Threads; None is 1 and -1 is all. The result does not depend on it.
        random_state: The seed for `init`.

    Attributes:
        cluster_centers_ (Array): Shape (c, d).
        memberships_ (Array): U at those centres, shape (n, c). Row k sums to f_k.
        objective_ (float): J for that U and those centres.
        n_iter_ (int): The number of updates made.

    Examples:
        >>> X = [[0.0], [0.0], [4.0], [9.0]]
        >>> fcm = ContextFCM(2, init=[[1.0], [3.0]]).fit(X, context=[1, 1, 0.5, 0])
        >>> fcm.cluster_centers_.round(6)
        array([[0.],
               [4.]])

    References:
        W. Pedrycz (1996). Conditional fuzzy c-means. Pattern Recognition Letters
        17(6), 625-631.

        C.-U. Yeom and K.-C. Kwak (2023). [mgfm](https://doi.org/10.3390/app132011175),
        section 2.1.

        H. F. Walker and P. Ni (2011). Anderson acceleration for fixed-point iterations.
        SIAM Journal on Numerical Analysis 49, 1715-1735.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        fuzzifier: float = 2.0,
        init: str | ArrayLike = "k-means++",
        max_iter: int = 300,
        tol: float = 1e-12,
        solver: str = "plain",
        backend: str = "kernel",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzzifier = fuzzifier
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver
        self.backend = backend
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: Any = None, context: ArrayLike | None = None
    ) -> Self:
        """Cluster the rows of X. `context` is each row's f in [0, 1]; y is ignored."""
        c = cluster_count(self.n_clusters)
        settings = Settings.of(self, self._method(), self.solver)
        with fresh_fit(self):
            rows = clustering_data(self, X)
            settings.check_size(rows.shape, [c])
            f = _context(context, len(rows))
            self.fuzzifier_ = settings.fuzzifier
            self.scaling_ = Scaling.keeping_shape(column_range(rows))
            rng = generator(self.random_state)
            init = self.init if isinstance(self.init, str) else "k-means++"
            draws = seeding.uniform_draws(rng, init, c, len(rows))
            self._cluster(rows, f, Run(settings, self.scaling_, "k-means++", draws))
            self.memberships_ = self._memberships(rows)
            if context is not None:
                self.memberships_ *= f[:, None]
        return self

    def _method(self) -> Method:
        return CFCM()

    def _cluster(self, X: Array, f: Array, run: Run) -> None:
        height = f.max()  # the centres do not depend on it, but f^m could underflow
        f = f if height == 1 else f / height
        found = run.cluster(X, f, self._start(X, f, run))
        unit = float(self.scaling_.unit[0])
        self.prototypes_ = found.prototypes
        self.objective_ = (
            found.objective * float(height) ** self.fuzzifier_ * unit * unit
        )
        self.n_iter_ = found.n_iter
        merging.warn_if_merged(found, self.fuzzifier_)

    def _start(self, X: Array, f: Array, run: Run) -> Start:
        c = len(run.draws)
        d = X.shape[1]
        if (members := np.count_nonzero(f)) < c:
            raise ValueError(
                f"n_clusters={c} needs at least as many rows in the context; "
                f"got n_samples={members}."
            )
        if isinstance(self.init, str) or self.init is None:
            check_option("init", self.init, seeding.INITS, "an array of centres")
            start = replace(run, init=self.init).start(X, f)
            if len(start.prototypes) == c:
                return start
            V = np.resize(start.prototypes.centres, (c, d))  # too few distinct rows
        else:
            given = np.asarray(self.init, dtype=float)
            if given.shape != (c, d) or not np.isfinite(given).all():
                raise ValueError(
                    f"init must be finite centres of shape {(c, d)}; got {given.shape}."
                )
            start = replace(run, draws=run.draws[:1]).start(X, f)  # for its sample
            V = self.scaling_.apply(given)
        return Start(run.settings.method.spheres(V), start.sample)

    def _shares(self, X: Array) -> Array:
        return backend.shares(
            X, self.scaling_, self.prototypes_, self.fuzzifier_, self.backend
        )

    def _memberships(self, X: Array) -> Array:
        return map_chunks(
            self._shares, X, len(self.prototypes_), thread_count(self.n_jobs)
        )

    @property
    def cluster_centers_(self) -> Array:
        """The centres in the units of X, shape (c, d)."""
        check_is_fitted(self)
        return self.scaling_.invert(self.prototypes_.centres)

    def _unscaled(self) -> Prototypes:
        """The centres and norms in the units of X."""
        return Prototypes(self.cluster_centers_, self.prototypes_.roots)

    @property
    def labels_(self) -> Array:
        """Each training row's strongest cluster, or -1 outside the context."""
        check_is_fitted(self)
        U = self.memberships_
        return np.where(U.any(axis=1), U.argmax(axis=1), -1)

    def predict_memberships(self, X: ArrayLike) -> Array:
        """The memberships of new rows, shape (n, c). Each row sums to 1."""
        return self._memberships(prediction_data(self, X))

    def squared_distances(self, X: ArrayLike) -> Array:
        """From each row to each centre, in that cluster's norm; shape (n, c).

        As the `clustering` of a `GranularRegressor`, these are what its rules fire by.
        """
        rows = prediction_data(self, X)
        distances = self._unscaled().distances
        return map_chunks(distances, rows, len(self.prototypes_))

    def predict(self, X: ArrayLike) -> Array:
        """The strongest cluster of each row."""
        strongest = map_chunks(
            lambda rows: self._shares(rows).argmax(axis=1, keepdims=True),
            prediction_data(self, X),
            1,
            thread_count(self.n_jobs),
            int,
        )
        return strongest[:, 0]


class ContextGK(ContextFCM):
    """Context-based Gustafson-Kessel clustering, cgk (2) to (6): ellipses, not spheres.

    The other parameters and the attributes are those of `ContextFCM`. Every norm
    starts as the identity.

    Args:
        shrinkage: How far each covariance is blended with a sphere, from 0 to 1.
            0 leaves only a guard against a singular matrix, and 1 is CFCM.
        tol: Stop when no membership changes by more than this. 0 never stops early.

    Examples:
        >>> X = [[-4, 0], [4, 0], [0, -1], [0, 1]]  # four times as long as wide
        >>> ContextGK(1, shrinkage=0).fit(X).norm_matrices_.round(3) + 0
        array([[[0.25, 0.  ],
                [0.  , 4.  ]]])

    References:
        D. E. Gustafson and W. C. Kessel (1978). Fuzzy clustering with a fuzzy covariance
        matrix. IEEE Conference on Decision and Control, 761-766.

        C.-U. Yeom and K.-C. Kwak (2022). [cgk](https://doi.org/10.3390/app12147226),
        section 2.1.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        fuzzifier: float = 2.0,
        shrinkage: float = 0.01,
        init: str | ArrayLike = "k-means++",
        max_iter: int = 300,
        tol: float = 1e-7,
        solver: str = "plain",
        backend: str = "kernel",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_clusters,
            fuzzifier=fuzzifier,
            init=init,
            max_iter=max_iter,
            tol=tol,
            solver=solver,
            backend=backend,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.shrinkage = shrinkage

    def _method(self) -> Method:
        return CGK(self.shrinkage)

    @property
    def norm_matrices_(self) -> Array:
        """The matrices A_i of cgk (2), shape (c, d, d), each with determinant 1."""
        check_is_fitted(self)
        roots = np.asarray(self.prototypes_.roots)
        return roots.transpose(0, 2, 1) @ roots
