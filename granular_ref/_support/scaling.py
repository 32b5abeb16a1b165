"""Affine maps that bring inputs of any size near the unit cube."""

from dataclasses import dataclass

import numpy as np

from granular_ref._support.arrays import CHUNK_ROWS, Array, chunks

#: Scaled values stop here, so that their squares stay finite.
FAR = 1e100


def column_range(X: Array) -> Array:
    """The minimum and maximum of each column, shape (2, d)."""
    fold = 256  # NumPy reduces short rows slowly, so lay many side by side
    if X.flags.c_contiguous and len(X) > 8 * fold:
        whole = len(X) // fold * fold
        wide = X[:whole].reshape(-1, fold * X.shape[1])
        extremes = np.array([wide.min(axis=0), wide.max(axis=0)])
        X = np.vstack([extremes.reshape(-1, X.shape[1]), X[whole:]])
    columns = np.ascontiguousarray(X.T) if len(X) <= 8 * fold else X.T
    bounds = np.array([columns.min(axis=1), columns.max(axis=1)])
    for low, high in bounds.T.tolist():
        if low < high and not 1e-300 <= high / 2 - low / 2 <= 1e300:
            raise ValueError(
                "A column must span between 1e-300 and 1e300, or be constant."
            )
    return bounds


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map x -> (x - offset) * factor, column by column."""

    offset: Array
    factor: Array

    @classmethod
    def to_unit_cube(cls, bounds: Array) -> Scaling:
        """Map each column's range to [0, 1], and a constant column to 0."""
        span = bounds[1] - bounds[0]
        return cls(bounds[0], (span > 0) / np.where(span > 0, span, 1))

    @classmethod
    def keeping_shape(cls, bounds: Array) -> Scaling:
        """Shift toward 0, and scale all columns by one power of two.

        Ratios of distances stay as they are, and no digit is lost.
        """
        offset = np.clip(0, bounds[0], bounds[1])
        _, exponent = np.frexp((bounds[1] - bounds[0]).max())
        return cls(offset, np.full(len(offset), np.ldexp(1.0, -exponent)))

    @classmethod
    def standardising(cls, X: Array) -> Scaling:
        """Give each column mean 0 and variance 1, and a constant column 0."""
        unit = cls.to_unit_cube(column_range(X))
        shift = unit.apply(X[:CHUNK_ROWS]).mean(axis=0)  # near the mean, to keep digits
        sums = np.zeros((2, X.shape[1]))
        for chunk in chunks(X):
            centred = np.ascontiguousarray((unit.apply(chunk) - shift).T)
            sums += centred.sum(axis=1), (centred * centred).sum(axis=1)
        mean, square = sums / len(X)
        spread = np.where(unit.factor > 0, np.sqrt(square - mean**2), 1)
        return cls(unit.invert(shift + mean), unit.factor / spread)

    @property
    def unit(self) -> Array:
        """The length, in the user's units, of a scaled length of 1."""
        return (self.factor > 0) / np.where(self.factor > 0, self.factor, 1)

    def apply(self, X: Array) -> Array:
        """Scale rows, or a single row."""
        with np.errstate(over="ignore"):
            scaled = X - self.offset
            scaled *= self.factor
        return scaled.clip(-FAR, FAR, out=scaled)

    def invert(self, scaled: Array) -> Array:
        """Return to the user's units."""
        return self.offset + scaled * self.unit
