"""The hour, the weekday and the season of a date, as further inputs."""

from collections.abc import Iterator

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.columns.dates import MONTHS, moments_of

PARTS = ("hour", "weekday", "season")
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
#: A season is a day of a leap year, counted from 0, so that each date always has the same.
YEAR = 366
MONTH_STARTS = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])
LENGTHS = {"hour": 1.0, "weekday": 7.0, "season": 365.0}  # of a cycle, in days
CYCLES = 1.5  # that the dates must span, for a cycle to be told from the trend


def part_of(days: Array, part: str) -> Array:
    """The hour from 0 to 24, the weekday from 0 for Monday, the season, or the month or year."""
    moments = moments_of(days)
    whole = moments.astype("M8[D]")
    if part == "hour":
        return (moments - whole) / np.timedelta64(1, "h")
    if part == "weekday":
        return (whole.astype(int) + 3) % len(WEEKDAYS)
    months = whole.astype("M8[M]")
    year, month = np.divmod(months.astype(int), MONTHS)
    if part == "season":
        return MONTH_STARTS[month] + (whole - months).astype(int)
    return month if part == "month" else year


def parts_in(days: Array) -> Iterator[str]:
    """The cycles that these dates go round often enough, in steps that are short enough."""
    distinct = np.unique(days)
    step = np.median(np.diff(distinct)) if len(distinct) > 1 else np.inf
    for part, length in LENGTHS.items():
        if CYCLES * step <= length and CYCLES * length <= np.ptp(distinct):
            yield part


def season_words(season: float) -> str:
    """The day of the year.

    Examples:
        >>> season_words(0), season_words(60), season_words(366)
        ('Jan 1', 'Mar 1', 'Jan 1')
    """
    day = int(season) % YEAR
    month = MONTH_STARTS.searchsorted(day, "right") - 1
    return f"{MONTH_NAMES[month]} {day - MONTH_STARTS[month] + 1}"
