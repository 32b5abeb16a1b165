"""The directions that a user knows, as `monotonic_cst` gives them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from granular_ref.columns import Encoding


def known_directions(given: Any, encoding: Encoding) -> dict[int, int]:
    """+1 or -1 for each column that has one, by its position."""
    names = encoding.names
    count = len(encoding.features)
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        if np.shape(given) != (count,):
            raise ValueError(
                f"monotonic_cst must be a dict by name, or hold a value for each of the "
                f"{count} columns; got {given!r}."
            )
        given = dict(zip(names, np.asarray(given).tolist()))
    for name, direction in given.items():
        if name not in names:
            raise ValueError(
                f"monotonic_cst names {name!r}, which is not among the inputs {names}."
            )
        if direction not in (-1, 0, 1):
            raise ValueError(
                f"monotonic_cst takes -1, 0 or 1; got {direction!r} for {name!r}."
            )
        if direction and encoding.columns[names.index(name)].kind in (
            "category",
            "season",
        ):
            raise ValueError(f"{name!r} holds categories, so it cannot rise or fall.")
    return {
        names.index(name): int(direction)
        for name, direction in given.items()
        if direction
    }
