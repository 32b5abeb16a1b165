"""One run of CFCM or CGK in one context: a start, and then the loop."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from granular_ref._support.arrays import Array, spread_rows
from granular_ref._support.scaling import Scaling
from granular_ref.clustering import backend, loop, seeding
from granular_ref.clustering.anderson import Anderson
from granular_ref.clustering.methods import CFCM
from granular_ref.clustering.prototypes import Prototypes
from granular_ref.clustering.settings import Settings

CRISP_FUZZIFIER = 1.25
CRISP_STEPS = 10


class Start(NamedTuple):
    """Scaled starting prototypes, and the scaled rows that they were drawn from."""

    prototypes: Prototypes
    sample: Array


class Clusters(NamedTuple):
    """The clusters of one context, in scaled units."""

    prototypes: Prototypes
    objective: float = 0.0
    n_iter: int = 0
    start: Start | None = None
    #: From rows to squared distances, if those are not the prototypes' own.
    distances: Callable[[Array], Array] | None = None


@dataclass(frozen=True, eq=False)
class Run:
    """A clustering with its chance fixed, so that the same rows give the same clusters."""

    settings: Settings
    scaling: Scaling
    init: str
    draws: Array  # from `seeding.uniform_draws`

    def cluster(self, X: Array, f: Array, start: Start | None = None) -> Clusters:
        """Cluster the rows of X whose degree f is above 0."""
        start = start or self.start(X, f)
        settings = self.settings
        leap = None
        if settings.solver == "anderson":
            leap = Anderson(*start, settings.max_iter)
        if backend.uses_kernel(settings.backend):
            result = backend.iterate(
                X, f, self.scaling, start.prototypes, settings, leap
            )
        else:
            result = loop.iterate(
                self.scaling.apply(X[f > 0]),
                f[f > 0],
                start.prototypes,
                settings.fuzzifier,
                settings.method,
                settings.max_iter,
                settings.tol,
                leap,
            )
        return Clusters(*result, start)

    def start(self, X: Array, f: Array) -> Start:
        """One cluster for each row of draws, but no more than the context has distinct rows."""
        c = len(self.draws)
        spheres = self.settings.method.spheres
        members = (f > 0).nonzero()[0]
        rows = members[spread_rows(len(members), seeding.sample_size(c))]
        if backend.uses_kernel(self.settings.backend):
            sample = backend.scaled_rows(X, rows, self.scaling)
            random_centres = backend.random_centres
        else:
            sample = self.scaling.apply(X[rows])
            random_centres = seeding.random_centres

        if self.init == "random" and seeding.count_distinct(sample, c + 1) > c:
            V = random_centres(sample, f[rows], self.draws, self.settings.fuzzifier)
            return Start(spheres(V), sample)

        V = seeding.spread_centres(sample, f[rows], self.draws[:, 0])
        if len(V) < c:  # the sample may have missed rare rows
            everyone = self.scaling.apply(X[members])
            V = seeding.spread_centres(everyone, f[members], self.draws[:, 0])
        elif self.settings.method != CFCM():
            V = self._in_their_groups(X[rows], f[rows], Start(Prototypes(V), sample))
        return Start(spheres(V), sample)

    def _in_their_groups(self, X: Array, f: Array, start: Start) -> Array:
        """The centres after a few round, nearly crisp steps.

        An ellipse wraps itself around whichever rows it is first given.
        """
        crisp = replace(
            self.settings,
            method=CFCM(),
            fuzzifier=CRISP_FUZZIFIER,
            max_iter=CRISP_STEPS,
            tol=0,
            solver="plain",
        )
        return replace(self, settings=crisp).cluster(X, f, start).prototypes.centres
