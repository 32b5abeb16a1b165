"""Dates and times of day, as numbers and in words. pandas does the parsing."""

import re
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref.columns.cells import DATE, TIME

SECONDS_A_DAY = 86_400
MONTHS = 12
CENTURY = 100
PLANNED_YEARS = 10  # so far past today may lie the middle of dates with two-digit years
OPEN_ENDED = (
    2_500_000  # days since 1970; a later date, such as 9999-12-31, stands for none
)
#: A spreadsheet counts days from 1900, and these run from 1927 to 2064.
SERIAL_DAYS = range(10_000, 60_000)
SERIAL_OF_1970 = 25_569
YEARS = range(1500, 2200)
SWAPPABLE = r"^(\d\d?)[-/.](\d\d?)[-/.]"  # day and month, in one order or the other
SHORT_YEAR = r"^(?!.*\d{4}(?:$|[T ,/.-]))"  # no run of four digits that could be a year
#: What pandas does not read, or not as we need, and how it is rewritten.
REWRITINGS = {
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ": "",
    r"^([A-Za-z]{3})-(\d\d)$": r"1 \1 \2",  # Jan-21
    r"(?i)^q([1-4])[-/ ]?(\d{4})$": r"\2Q\1",
    r"(?i)^(\d{4})[-/ ]?q([1-4])$": lambda found: (
        f"{found[1]}-{3 * int(found[2]) - 2:02}"
    ),
    r"(?i)^(\d{4})[- ]?w(\d\d)$": lambda found: _monday(int(found[1]), int(found[2])),
    r"(?i)^(\d{4})m(\d\d?)$": r"\1-\2",
    r"(?<=[\dMm]) (?![AP]M$|UTC$|GMT$)[A-Z]{2,5}$": "",  # a zone's name, such as EST
}
OFFSET = r"(?<=:\d\d)((?:[.,]\d+)?) ?(?:Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)$"


class UnclearDates(ValueError):
    """The dates could be read day first or month first."""


class Style(NamedTuple):
    """How a column writes its dates. None is what it has not shown."""

    day_first: bool | None = None
    first_year: int | None = None  # of the hundred that a two-digit year may stand for
    local: bool = (
        True  # whether a time with a zone is read as its clock shows, or in UTC
    )


def _monday(year: int, week: int) -> str:
    """The first day of an ISO week."""
    return str(date.fromisocalendar(max(year, 1), 1, 1) + timedelta(weeks=week - 1))


def _tidied(texts: Array) -> Any:
    is_date = [bool(DATE.fullmatch(text)) for text in texts]
    series = require("pandas", "cli").Series(
        np.where(is_date, texts, "?"), dtype=object
    )
    for pattern, plainer in REWRITINGS.items():
        series = series.str.replace(pattern, plainer, regex=True)
    return series


def _is_day_first(series: Any) -> bool | None:
    """Whether dates put the day before the month, or None if they start with neither."""
    parts = series.str.extract(SWAPPABLE).astype(float)
    first, second = (bool((parts[i] > MONTHS).any()) for i in (0, 1))
    unclear = parts[0].notna() & (parts[0] != parts[1]) & (first == second)
    unclear |= series.str.fullmatch(r"\d\d-\d\d-\d\d")  # the year could be first
    if unclear.any():
        raise UnclearDates(
            f"the date {series[unclear].iloc[0]!r} could be day or month first; pass "
            "--dates day-first or --dates month-first, or write it as 2021-02-15"
        )
    return first if first or second else None


def first_year(short_years: Array) -> int:
    """The start of a century about two-digit years, which are taken to lie close together.

    Examples:
        >>> first_year(np.array([60, 89])), first_year(np.array([98, 4]))
        (1924, 1951)
    """
    years = np.unique(short_years)
    gaps = np.diff(years, prepend=years[-1] - CENTURY)
    middle = int(years[gaps.argmax()] + (CENTURY - gaps.max()) // 2)
    latest = date.today().year + PLANNED_YEARS
    return latest - (latest - middle) % CENTURY - CENTURY // 2


def to_days(texts: Array, style: Style) -> tuple[Array, Style]:
    """Dates as days since 1970, or NaN; and the style, with what they have shown of it."""
    pandas = require("pandas", "cli")
    series = _tidied(texts)
    if style.local:
        series = series.str.replace(OFFSET, r"\1", regex=True)
    swappable = series.str.match(SWAPPABLE).to_numpy()
    if style.day_first is None and swappable.any():
        style = style._replace(day_first=_is_day_first(series[swappable]))
    moments = np.full(len(series), "NaT", "M8[us]")
    for rows, order in [(swappable, bool(style.day_first)), (~swappable, False)]:
        found = pandas.to_datetime(
            series[rows], format="mixed", dayfirst=order, errors="coerce", utc=True
        )
        moments[rows] = found.dt.tz_localize(None).to_numpy("M8[us]")

    short = series.str.match(SHORT_YEAR).to_numpy() & ~np.isnat(moments)
    if short.any():
        months = moments[short].astype("M8[M]")
        years = months.astype(int) // MONTHS + 1970
        first = style.first_year or first_year(years % CENTURY)
        moved = months + (first + (years - first) % CENTURY - years).astype("m8[Y]")
        moments[short] = moved + (moments[short] - months)
        style = style._replace(first_year=first)

    days = days_of(moments)
    counted = np.array(
        [bool(re.fullmatch(r"\d{4,19}(\.\d+)?", text)) for text in texts]
    )
    days[counted] = from_numbers(texts[counted].astype(float))
    return days, style


def from_numbers(numbers: Array) -> Array:
    """Days since 1970, from a spreadsheet's days, 20201231, a Unix time or a year.

    A year may have a fraction for its month, as R writes a time series.
    """
    days = np.where(numbers < SERIAL_DAYS.stop, numbers - SERIAL_OF_1970, np.nan)
    days[numbers < SERIAL_DAYS.start] = np.nan
    years = (numbers > YEARS.start) & (numbers < YEARS.stop)
    days[years] = days_of(
        np.rint(MONTHS * (numbers[years] - 1970)).astype(int).astype("M8[M]")
    )
    for per_second in (1, 1e3, 1e6, 1e9):
        matches = (numbers > 1e8 * per_second) & (numbers < 5e9 * per_second)
        days[matches] = numbers[matches] / per_second / SECONDS_A_DAY
    digits = (numbers > 19e6) & (numbers < 21e6) & (numbers % 1 == 0)
    year, month, day = (numbers[digits].astype(int) // [[10_000], [100], [1]]) % [
        [10_000],
        [100],
        [100],
    ]
    months = np.array(MONTHS * (year - 1970) + month - 1, "M8[M]")
    moments = months + np.array(day - 1, "m8[D]")
    exists = (month >= 1) & (month <= MONTHS) & (moments.astype("M8[M]") == months)
    days[digits] = np.where(exists, days_of(moments), np.nan)
    return days


def to_hours(texts: Array) -> Array:
    """Times of day as hours since midnight, or NaN."""
    pandas = require("pandas", "cli")
    is_time = [bool(TIME.fullmatch(text.strip())) for text in texts]
    series = pandas.Series(np.where(is_time, texts, "?"), dtype=object).str.strip()
    clock = series.str.replace(r"^(\d\d)\.(\d\d)\.", r"\1:\2:", regex=True)
    times = pandas.to_datetime("1970-01-01 " + clock, format="mixed", errors="coerce")
    return ((times - pandas.Timestamp(0)) / pandas.Timedelta(hours=1)).to_numpy(float)


def days_of(moments: Array) -> Array:
    """NumPy's dates as days since 1970, or its durations as days."""
    lengths = moments - np.datetime64(0, "D") if moments.dtype.kind == "M" else moments
    return lengths / np.timedelta64(1, "D")


def moments_of(days: Array) -> Array:
    """Days since 1970 as NumPy's dates, to the millisecond."""
    milliseconds = np.rint(np.asarray(days) * SECONDS_A_DAY * 1000)
    return milliseconds.astype("m8[ms]") + np.datetime64(0, "ms")


def date_words(days: float) -> str:
    """A date, with its time of day if it has one.

    Examples:
        >>> date_words(18262), date_words(18262.5)
        ('2020-01-01', '2020-01-01T12:00')
    """
    moment = moments_of(np.array(days))
    return str(np.datetime_as_string(moment, "m" if days % 1 else "D"))
