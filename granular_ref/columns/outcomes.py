"""A target of two words, such as No and Yes, as 0 and 1."""

from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.validation import as_frame
from granular_ref.columns import cells, values


def _texts(y: Any) -> tuple[list[str], list[int]] | None:
    """A target's different texts and each row's position among them, unless it is numbers."""
    if (frame := as_frame(y)) is not None:
        if frame.shape[1] != 1 or not values.is_text(series := frame[:, 0]):
            return None
        y = series.to_numpy()
    if (array := np.asarray(y)).dtype.kind not in "OU" or not array.ndim:
        return None
    places: dict[Any, int] = {}
    try:
        rows = [places.setdefault(cell, len(places)) for cell in array.ravel().tolist()]
    except TypeError:  # cells that are not even text, which the check on numbers names
        return None
    if not any(isinstance(cell, str) and not cells.marks(cell) for cell in places):
        return None
    return list(map(values.label, places)), rows


def of(y: Any) -> list[str] | None:
    """The two words of a target in alphabetical order, or None if it holds anything else.

    Examples:
        >>> of(["Yes", "no", "yes"]), of([0, 1])
        (['no', 'Yes'], None)
    """
    texts = found[0] if (found := _texts(y)) else []
    words = {cells.category_key(text): text for text in reversed(texts) if text}
    return [words[key] for key in sorted(words)] if len(words) == 2 else None


def as_numbers(y: Any, outcomes: list[str] | None) -> Any:
    """0 for the first outcome, 1 for the second, and NaN for anything else."""
    if outcomes is None or (found := _texts(y)) is None:
        return y
    texts, rows = found
    return positions(texts, outcomes)[rows]


def positions(texts: list[str], outcomes: list[str]) -> Array:
    """`as_numbers` for a few different texts."""
    numbers = {cells.category_key(word): place for place, word in enumerate(outcomes)}
    return np.array(
        [numbers.get(cells.category_key(text), np.nan) for text in texts], float
    )
