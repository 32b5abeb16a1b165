"""Prototypes as one vector, in which any combination of them is again prototypes."""

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.clustering.prototypes import Prototypes

UNIT_ROWS = 128  # are enough to tell a column's spread
LEAST_SPREAD = 1e-9  # of the widest column's; a narrower one counts as constant


class Centres:
    """Round clusters: the centres, in one unit for every input."""

    def __init__(self, spreads: Array) -> None:
        self.unit = float(np.sqrt(spreads.dot(spreads)))

    def of(self, prototypes: Prototypes) -> Array:
        """The vector."""
        return prototypes.centres.ravel() / self.unit

    def write(self, x: Array, prototypes: Prototypes) -> None:
        """Overwrite prototypes with those of a vector."""
        centres = prototypes.centres
        np.multiply(x.reshape(centres.shape), self.unit, centres)


class Ellipses:
    """The centres and the roots of the norms, each input in units of its own spread.

    A root is diag(s) L, where L has ones on its diagonal. The vector holds L, with
    log s in place of those ones. Any combination then has s > 0 and a determinant of 1.
    """

    def __init__(self, spreads: Array, c: int) -> None:
        d = len(spreads)
        self.shape = (c, d + 1, d)  # a cluster's root, and below it its centre
        unit = np.vstack([spreads[:, None] / spreads, spreads])
        self.unit = np.tile(unit.ravel(), c)
        self.diagonal = np.flatnonzero(np.tile(np.eye(d + 1, d).ravel(), c)).reshape(
            c, d
        )

    def of(self, prototypes: Prototypes) -> Array:
        """The vector."""
        roots = np.asarray(prototypes.roots)
        s = roots.diagonal(0, 1, 2)
        parts = (roots / s[:, :, None], prototypes.centres[:, None])
        x = np.concatenate(parts, axis=1).ravel() / self.unit
        x[self.diagonal] = np.log(s)
        return x

    def write(self, x: Array, prototypes: Prototypes) -> None:
        """Overwrite prototypes with those of a vector."""
        s = np.exp(x[self.diagonal])
        scaled = x * self.unit
        scaled[self.diagonal] = 1
        parts = scaled.reshape(self.shape)
        np.multiply(parts[:, :-1], s[:, :, None], np.asarray(prototypes.roots))
        prototypes.centres[:] = parts[:, -1]


def coordinates_for(start: Prototypes, sample: Array) -> Centres | Ellipses:
    """The coordinates that suit these prototypes, in units taken from the scaled rows."""
    spreads = sample[:: max(1, len(sample) // UNIT_ROWS)].std(axis=0)
    widest = spreads.max() or 1.0
    spreads[spreads <= LEAST_SPREAD * widest] = widest
    return Centres(spreads) if start.roots is None else Ellipses(spreads, len(start))
