"""The training rows behind each rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array


@dataclass(frozen=True, eq=False)
class Support:
    """For each rule, the rows for which it fires most, and how many of those are covered."""

    rows: Array
    covered: Array

    @classmethod
    def of(cls, led_by: Array, R: int, y: Array, Y: Array) -> Support:
        """Count rows with these leading rules, targets and granules."""
        inside = (Y[:, 0] <= y) & (y <= Y[:, 2])
        return cls(
            np.bincount(led_by, minlength=R), np.bincount(led_by[inside], minlength=R)
        )

    def of_rule(self, r: int) -> dict[str, Any]:
        """The fields of a `Rule` that tell of its rows."""
        rows = int(self.rows[r])
        return {"rows": rows, "covered": self.covered[r] / rows if rows else None}
