"""What a clustering finds: centres, and for CGK a norm about each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.clustering import cfcm, cgk


@dataclass(frozen=True, eq=False)
class Prototypes:
    """The clusters of one or more contexts.

    Attributes:
        centres: Shape (c, d).
        roots: For ellipses, the root R of each norm matrix A = R'R; shape (c, d, d).
    """

    centres: Array
    roots: Array | None = None

    @classmethod
    def join(cls, parts: Sequence[Prototypes]) -> Prototypes:
        """Several sets of prototypes of one kind, as one set."""
        centres = np.concatenate([part.centres for part in parts])
        roots = [part.roots for part in parts if part.roots is not None]
        return cls(centres, np.concatenate(roots) if roots else None)

    @property
    def distances(self) -> Callable[[Array], Array]:
        """The function from rows to their squared distances, each in its centre's norm."""
        if self.roots is None:
            return partial(cfcm.euclidean, V=self.centres)
        return partial(cgk.mahalanobis, V=self.centres, roots=self.roots)

    def copy(self) -> Prototypes:
        """A copy that can be written to."""
        roots = None if self.roots is None else self.roots.copy()
        return Prototypes(self.centres.copy(), roots)

    def __len__(self) -> int:
        return len(self.centres)
