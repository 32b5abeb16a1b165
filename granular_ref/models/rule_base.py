"""All that a granular model has learned."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.scaling import Scaling
from granular_ref.clustering import backend, cfcm
from granular_ref.clustering.prototypes import Prototypes
from granular_ref.clustering.run import Clusters

Distances = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class RuleBase:
    """R rules over P contexts. Rule r: if x is near prototype r, y is context owners[r].

    This is a `GranularRegressor`'s `rule_base_`.

    Attributes:
        scaling: The map from the user's inputs to scaled ones.
        prototypes: One for each rule, in scaled units.
        owners: The context of each rule, counted from 0; shape (R,).
        contexts: A row of (lower, peak, upper) for each context; shape (P, 3).
        fuzzifier: m.
        firing: "learned", or "euclidean" whatever the clusters' shapes.
        bias: What is added to all three corners of every answer.
    """

    scaling: Scaling
    prototypes: Prototypes
    owners: Array
    contexts: Array
    fuzzifier: float
    firing: str
    bias: float = 0.0
    custom_distances: tuple[Distances, ...] = ()  # of a user's clusterers, by context

    @classmethod
    def of(
        cls,
        scaling: Scaling,
        contexts: Array,
        clusters: Mapping[int, Clusters],
        fuzzifier: float,
        firing: str,
    ) -> RuleBase:
        """A rule for each cluster. `clusters` leaves out the contexts that hold no rows."""
        found = [context.prototypes for context in clusters.values()]
        owners = np.array(
            [t for t, at in zip(clusters, found) for _ in range(len(at.centres))]
        )
        supplied = [each.distances for each in clusters.values() if each.distances]
        return cls(
            scaling,
            Prototypes.join(found),
            owners,
            contexts,
            float(fuzzifier),
            firing,
            custom_distances=tuple(supplied) if firing == "learned" else (),
        )

    @cached_property
    def consequents(self) -> Array:
        """Each rule's triangle, before the bias; shape (R, 3)."""
        return self.contexts.take(self.owners, axis=0)

    @cached_property
    def extremes(self) -> tuple[Array, Array]:
        """The least and the greatest of each corner over the rules."""
        return self.consequents.min(axis=0), self.consequents.max(axis=0)

    @cached_property
    def premises(self) -> Prototypes:
        """The prototypes as the rules fire by them."""
        if self.firing == "euclidean":
            return Prototypes(self.prototypes.centres)
        return self.prototypes

    @property
    def distances(self) -> Distances:
        """The function from scaled rows to their squared distances from every rule."""
        if self.custom_distances:
            return lambda X: np.hstack(
                [distances(X) for distances in self.custom_distances]
            )
        return self.premises.distances

    def on_kernel(self, using: str) -> bool:
        """Whether the backend `using` fires these rules on the kernel."""
        return not self.custom_distances and backend.uses_kernel(using)

    def firing_strengths(self, X: Array, using: str = "numpy") -> Array:
        """z, shape (n, R): the membership of mgfm (3) over all R prototypes at once."""
        if self.on_kernel(using):
            return backend.fire(X, self.scaling, self.premises, self.fuzzifier)
        D = self.distances(self.scaling.apply(X))
        return cfcm.memberships(D, np.ones(len(X)), self.fuzzifier)

    def joint_distances(self, X: Array, using: str) -> Array:
        """The squared distance at which one rule would fire as much as all of these do.

        With p = 1 / (m - 1) that is (Σ D^-p)^(-1/p), or min D times (max z)^(m - 1).
        """
        if self.on_kernel(using):
            nearest = np.empty(len(X))
            z = backend.fire(
                X, self.scaling, self.premises, self.fuzzifier, None, nearest
            )
        else:
            D = self.distances(self.scaling.apply(X))
            nearest = D.min(axis=1)
            z = cfcm.memberships(D, np.ones(len(X)), self.fuzzifier)
        return nearest * z.max(axis=1) ** (self.fuzzifier - 1)
