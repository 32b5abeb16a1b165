"""Numbers as they are printed."""

from math import floor, log10
from typing import Any

from granular_ref.columns.calendar import season_words
from granular_ref.columns.dates import date_words
from granular_ref.granules.triangular import Triangular

FINE = 1000  # `number` places a value within this fine a part of its span
COARSE = 100


def round_to(value: float, step: float) -> float:
    """Round to the largest power of ten that is at most `step`.

    Examples:
        >>> round_to(1234.5678, 0.25), round_to(1234.5678, 70)
        (1234.6, 1230.0)
    """
    return (
        round(float(value), -floor(log10(step))) if step > 0 else float(value)
    ) + 0.0


def exact(value: float, sign: str = "") -> str:
    """Every digit of a round number. A sign of "+" marks all but 0 as a change."""
    return f"{value:{sign if value else ''}.15g}"


def rounded(value: float, step: float, sign: str = "") -> str:
    """`round_to`, as text."""
    return exact(round_to(value, step), sign)


def number(value: float, span: float, sign: str = "") -> str:
    """Write a value finely enough to place it within a thousandth of `span`.

    Examples:
        >>> number(1234.5678, span=80), number(1.7e9 + 0.26, span=10)
        ('1234.57', '1700000000.26')
    """
    return rounded(value, span / FINE, sign)


def figures(value: float, sign: str = "") -> str:
    """Four significant figures, with an exponent only for very large or small values.

    Examples:
        >>> figures(20071.3, "+"), figures(0.012346)
        ('+20070', '0.01235')
    """
    return f"{float(f'{value:.4g}'):{sign}.10g}"


def corners(Y: Triangular, span: float) -> str:
    """Write one granule as (lower, mode, upper)."""
    return f"({', '.join(number(a, span) for a in (Y.lower, Y.mode, Y.upper))})"


def value_words(value: Any, kind: str, span: float = 0) -> str:
    """A value of a column of this kind; with its span, only as finely as that calls for."""
    if isinstance(value, str):
        return value
    if kind == "season":
        return season_words(value)
    if kind == "date":
        return date_words(floor(value) if span > COARSE else value)
    return rounded(value, span / COARSE)


def outward(low: float, high: float, span: float, kind: str) -> tuple[float, float]:
    """A range, widened to numbers that are round at the scale of its span."""
    if not span > 0:
        return low, high
    places = 0 if kind in ("date", "season") else -floor(log10(span / 10))
    step = 10.0**-places
    ends = [round(float(end), places) for end in (low, high)]
    ends = [ends[0] - step * (ends[0] > low), ends[1] + step * (ends[1] < high)]
    return round(ends[0], places) + 0.0, round(ends[1], places) + 0.0
