"""What a model's answers and intervals are held within."""

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.inputs.training import Training

TIED = 6  # so many rows, or groups, on the least or the greatest target make it a floor or a cap


def sign_limits(y: Array) -> Array:
    """0 on the side that the target never crosses, and otherwise no limit."""
    return np.array([0 if y.min() >= 0 else -np.inf, 0 if y.max() <= 0 else np.inf])


def target_limits(data: Training, in_range: bool) -> Array:
    """The training range if asked; otherwise only 0, and a floor or cap that rows sit on."""
    y = data.y
    ends = np.array([y.min(), y.max()])
    units = np.arange(len(y)) if data.groups is None else data.groups
    tied = np.array([len(np.unique(units[y == end])) >= TIED for end in ends])
    return np.where(tied | in_range, ends, sign_limits(y))
