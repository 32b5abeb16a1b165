"""Wider intervals where a model has less to go on: unknown values, and times to come."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from granular_ref._support.arrays import Array
from granular_ref.columns import Encoding
from granular_ref.inputs.training import Rows, Training

#: On any row with an unknown value, since it may be unlike all that are known.
UNKNOWN_FACTOR = 1.1
CONFIDENCE = 0.9
HORIZON = 0.3  # so far ahead, in lengths of the training period, variance has doubled
FOLLOWED = 1.0  # so far ahead, likewise, a trend is followed
FARTHEST = 1e6  # horizons, so that a granule stays finite


@dataclass(frozen=True, eq=False)
class Inflation:
    """What is added to a granule's spreads, beyond the model's own."""

    unknown_spreads: Array  # for each column, the spread that an unknown value brings
    period: Array | None  # the first and last moments of training, if it ran in time
    horizon: float = HORIZON

    @classmethod
    def of(cls, errors: Array, encoding: Encoding, data: Training) -> Inflation:
        """For each column's error in the mode if its value were unknown.

        The codes or units that training saw are a sample of all, so a new one's error is
        taken at the upper confidence limit of theirs.
        """
        counts = (
            len(c.levels if c.name == encoding.unit else c.codes)
            for c in encoding.columns
        )
        freedom = np.array(list(counts)) - 1
        factors = np.ones(len(errors))
        sampled = freedom > 0
        factors[sampled] = np.sqrt(
            freedom[sampled] / chdtri(freedom[sampled], CONFIDENCE)
        )
        return cls(errors * factors, period_of(data))

    def for_unknown(self, spreads: Array, unknown: Array | None) -> Array:
        """Spreads (2, n), where `unknown` marks values by row and column."""
        if unknown is None:
            return spreads
        added = np.hypot.reduce(unknown * self.unknown_spreads, axis=1, initial=0)
        wider = np.hypot(UNKNOWN_FACTOR * spreads, added)
        return np.where(unknown.any(axis=1), wider, spreads)

    def apply(self, Y: Array, rows: Rows, clock: int | None, limits: Array) -> Array:
        """The granules Y of these rows, widened within the limits."""
        timed = self.period is not None and clock is not None
        if rows.unknown is None and not timed:
            return Y
        growth = self._growth(rows.X[:, clock]) if timed else 1.0
        left, right = self.for_unknown(np.diff(Y).T, rows.unknown) * growth
        Y[:, 0] = (Y[:, 1] - left).clip(*limits)
        Y[:, 2] = (Y[:, 1] + right).clip(*limits)
        return Y

    def _growth(self, times: Array) -> Array:
        """√(1 + h / horizon), at h lengths of the training period beyond it."""
        assert self.period is not None
        first, last = self.period
        with np.errstate(over="ignore"):
            beyond = np.maximum(times - last, first - times) / (last - first)
            return np.sqrt(1 + (beyond / self.horizon).clip(0, FARTHEST))

    def stretched(self, factor: float) -> Inflation:
        """The same, for spreads that have been multiplied by a factor."""
        return replace(self, unknown_spreads=self.unknown_spreads * factor)


def period_of(data: Training) -> Array | None:
    """The first and the last moment of rows that run in time."""
    if data.times is None or np.ptp(data.times) == 0:
        return None
    return np.array([data.times.min(), data.times.max()])
