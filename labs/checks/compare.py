"""Compare a student's answer with the right one, and say what is wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

Function = Callable[..., Any]


class NotRightYet(AssertionError):
    """An exercise gave a wrong answer."""

    def _render_traceback_(self) -> list[str]:
        return [f"Not right yet. {self}"]  # which Jupyter shows for the traceback


def compare(
    function: Function,
    arguments: dict[str, Any],
    expected: Any,
    mistakes: dict[str, Any] | None = None,
) -> None:
    """Call `function`. `mistakes` has the answers of common slips, by their explanations."""
    name = function.__qualname__.rpartition("<locals>.")[2]
    expected = np.asarray(expected, dtype=float)
    given = [np.array(a, float) if np.ndim(a) else a for a in arguments.values()]
    try:
        answer = function(*given)
    except NotImplementedError:
        raise NotRightYet(f"`{name}`, or a function that it calls, is blank.") from None
    if answer is None:
        raise NotRightYet(f"`{name}` gives nothing back. Is its `return` missing?")
    is_list = isinstance(answer, list | tuple)
    answer = np.asarray(answer, dtype=float)
    if _same(answer, expected):
        if is_list:  # which the later cells could not use
            raise NotRightYet(
                f"`{name}`: The numbers are right. Wrap them in `np.array(...)`."
            )
        return
    hints = [hint for hint, value in (mistakes or {}).items() if _same(answer, value)]
    with np.printoptions(precision=4, suppress=True):
        shown = [f"{key} = {np.asarray(value)}" for key, value in arguments.items()]
        lines = [*shown, f"You gave:\n{answer}", f"It should be:\n{expected}"]
    fault = hints[0] if hints else _fault(answer, expected)
    raise NotRightYet("\n".join([f"`{name}`: {fault}", "It was called with:", *lines]))


def _same(answer: Any, other: Any) -> bool:
    return answer.shape == np.shape(other) and np.allclose(answer, other, 1e-7, 1e-9)


def _fault(answer: Any, expected: Any) -> str:
    if _same(answer.T, expected):
        return "The numbers are right, but rows and columns are swapped. Use `.T`."
    if answer.shape != expected.shape:
        return f"The shape is {answer.shape}, and should be {expected.shape}."
    if not np.isfinite(answer).all():
        return "The answer has NaN or infinity, from a division by 0 or a negative power of 0."
    place = np.argwhere(~np.isclose(answer, expected, 1e-7, 1e-9))[0].tolist()
    return f"The first wrong value is at {place}." if place else "The value is wrong."
