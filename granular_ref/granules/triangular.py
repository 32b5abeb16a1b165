"""Triangular fuzzy numbers and their arithmetic."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from granular_ref._support.arrays import Array
from granular_ref._support.equations import equation
from granular_ref._support.parameters import check_number


@equation("mgfm 9", "cgk 9")
@dataclass(frozen=True, eq=False)
class Triangular:
    """One triangular fuzzy number (lower, mode, upper), or an array of them.

    `+` is the papers' ⊕ and `*` is their ⊗; `-` and `/` follow from those.
    `np.asarray` gives shape (n, 3).

    Attributes:
        lower: The lower foot.
        mode: The peak, which is the most likely value.
        upper: The upper foot.

    Examples:
        >>> 0.5 * Triangular(0.0, 2.0, 4.0) + Triangular(1.0, 1.0, 2.0)
        Triangular(lower=1.0, mode=2.0, upper=4.0)

    References:
        C.-U. Yeom and K.-C. Kwak (2023). [mgfm](https://doi.org/10.3390/app132011175),
        section 2.2.
    """

    lower: Any
    mode: Any
    upper: Any

    __array_priority__ = 100  # so that `array * triangular` comes here

    def __add__(self, other: Triangular | ArrayLike) -> Triangular:
        """A ⊕ B adds corner to corner. A plain number shifts all three."""
        if not isinstance(other, Triangular):
            other = Triangular(other, other, other)
        return Triangular(
            self.lower + other.lower, self.mode + other.mode, self.upper + other.upper
        )

    def __mul__(self, z: Any) -> Triangular:
        """z ⊗ A scales every corner. A negative z swaps the feet.

        The product of two triangles has curved sides, and is given as the triangle with
        its peak and its feet.
        """
        if isinstance(z, Triangular):
            feet = [a * b for a in (z.lower, z.upper) for b in (self.lower, self.upper)]
            return Triangular(
                np.min(feet, axis=0), z.mode * self.mode, np.max(feet, axis=0)
            )
        left, right = z * self.lower, z * self.upper
        if np.any(np.less(z, 0)):
            left, right = np.minimum(left, right), np.maximum(left, right)
        return Triangular(left, z * self.mode, right)

    def __neg__(self) -> Triangular:
        return Triangular(-self.upper, -self.mode, -self.lower)

    def __sub__(self, other: Any) -> Triangular:
        """A ⊕ (-B), so that A - A has twice the width of A."""
        return self + -(other if isinstance(other, Triangular) else np.asarray(other))

    def __rsub__(self, other: Any) -> Triangular:
        return -self + other

    def __truediv__(self, z: Any) -> Triangular:
        lower, mode, upper = (
            (z.lower, z.mode, z.upper) if isinstance(z, Triangular) else (z,) * 3
        )
        if np.any(np.less_equal(lower, 0) & np.greater_equal(upper, 0)):
            raise ZeroDivisionError("A divisor must not be 0, or reach it.")
        return self * Triangular(1 / upper, 1 / mode, 1 / lower)

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def width(self) -> Any:
        """The distance between the feet."""
        return self.upper - self.lower

    def alpha_cut(self, alpha: float) -> Array:
        """Where the membership is at least α, as (lower, upper); shape (n, 2) for n granules.

        Examples:
            >>> Triangular(0.0, 4.0, 6.0).alpha_cut(0.25)
            array([1. , 5.5])
        """
        check_number("alpha", alpha, 0, 1)
        feet = np.array([self.lower, self.upper])
        return ((1 - alpha) * feet + alpha * np.asarray(self.mode)).T

    def __len__(self) -> int:
        return len(self.mode)

    def __getitem__(self, index: Any) -> Triangular:
        return Triangular(self.lower[index], self.mode[index], self.upper[index])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array([self.lower, self.mode, self.upper], dtype=dtype).T


def as_triangular(
    corners: Triangular | ArrayLike, name: str = "granules"
) -> Triangular:
    """Read rows of (lower, mode, upper), and check that each is a triangle."""
    try:
        array = np.atleast_2d(np.asarray(corners, dtype=float))
    except TypeError, ValueError:
        raise ValueError(f"{name} must be rows of three numbers.") from None
    if array.ndim != 2 or array.shape[1] != 3 or not len(array):
        raise ValueError(
            f"{name} must be rows of (lower, mode, upper); got shape {array.shape}."
        )
    lower, mode, upper = array.T
    if not (np.isfinite(array).all() and ((lower <= mode) & (mode <= upper)).all()):
        raise ValueError(f"{name} must be finite, with lower <= mode <= upper.")
    return Triangular(lower, mode, upper)
