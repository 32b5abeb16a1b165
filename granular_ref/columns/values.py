"""What one column holds, whether it is of a file or of a pandas, polars or pyarrow table."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_series

from granular_ref._support.arrays import Array
from granular_ref.columns import cells, dates
from granular_ref.columns.written import Parsed, Written

MANY_NUMBERS = 10  # different ones make a column of numbers, whatever else it holds
#: So many cells, or this share of them, may be words in a column of numbers or dates.
FEW_STRAYS = 3
STRAY_SHARE = 0.1

_DATE_NAME = re.compile(r"(?i)(?<![a-z])(date|datum|datetime|timestamp)(?![a-z])")
_YEAR_NAME = re.compile("(?i)time|year")


def label(value: Any) -> str:
    """A cell as text, with nothing for a gap."""
    text = str(value)
    if value is None or text in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e15 <= abs(value) < 1e19 else f"{value:.15g}"
    return text if text.isalnum() else " ".join(text.split())


def written(series: Any, missing: Collection[str] = ()) -> Written:
    """A column of any table as text."""
    native = nw.to_native(series, pass_through=True)
    try:
        if is_pandas_series(native):
            codes, found = native.factorize()
            different = [*found.tolist(), None]  # a gap's code is -1
        else:
            places: dict[Any, int] = {}
            codes = np.array(
                [places.setdefault(v, len(places)) for v in series.to_list()]
            )
            different = list(places)
    except TypeError, NotImplementedError:
        raise ValueError(
            f"The column {series.name!r} holds lists or records. A cell must be one number, "
            "date or piece of text."
        ) from None
    texts = np.array(list(map(label, different)), object)
    return Written(series.name, codes, texts, missing)


def is_text(series: Any) -> bool:
    """Whether a column's cells have to be read before they are numbers or dates."""
    dtype = series.dtype
    return not (dtype.is_numeric() or dtype in (nw.Date, nw.Datetime, nw.Duration))


def kind_of(
    series: Any, missing: Collection[str] = (), text: Written | None = None
) -> str:
    """What most of a column's cells are: "number", "date", "time" or "category".

    `text` is the column as `written` gives it, if the caller has that already.
    """
    dtype = series.dtype
    if dtype in (nw.Date, nw.Datetime) or _periods(series) is not None:
        return "date"
    if dtype in (nw.Boolean, nw.Categorical, nw.Enum):
        return "category"
    if dtype == nw.Duration:
        return "number"
    if dtype.is_numeric():
        numbers = _floats(series)
    else:
        sample = (text or written(series, missing)).sample()
        figures = set(filter(cells.marks, set(sample)))
        others = len(set(sample)) - len(figures)
        if len(figures) <= min(MANY_NUMBERS, 2 * others):
            return cells.kind_of(sample, share=0.5)
        numbers = cells.to_numbers(np.array([*figures], object), ".")
    return "date" if _are_dates(str(series.name), numbers) else "number"


def _are_dates(name: str, numbers: Array) -> bool:
    """Whether numbers all read like 20201231, or stand for dates under a name that says so."""
    given = numbers[~np.isnan(numbers)]
    if not len(given):
        return False
    if _YEAR_NAME.fullmatch(name) and given.max() < dates.YEARS.stop:
        months = dates.MONTHS * given
        is_dated = (given % 1).any() and np.allclose(months, months.round(), 0, 0.1)
    else:
        has_eight_digits = 19e6 < given.min() <= given.max() < 21e6
        is_dated = bool(_DATE_NAME.search(name)) or has_eight_digits
    return bool(is_dated) and not np.isnan(dates.from_numbers(given)).any()


def has_many_strays(stray: Array) -> bool:
    """Whether too many cells are words, for a column to be one of numbers or dates."""
    return bool(stray.sum() > max(FEW_STRAYS, STRAY_SHARE * len(stray)))


def parse(
    series: Any, kind: str, missing: Collection[str], style: dates.Style
) -> Parsed:
    """A column as numbers, days since 1970 or hours."""
    stray = np.zeros(len(series), bool)
    if kind == "date" and (periods := _periods(series)) is not None:
        values = dates.days_of(periods.dt.to_timestamp().to_numpy())
    elif is_text(series):
        column = written(series, missing)
        column.texts[column.texts == "True"] = "1"
        column.texts[column.texts == "False"] = "0"
        mark = cells.decimal_mark(column.texts) if kind == "number" else None
        values, stray, style = column.parse(kind, mark or ".", style)
    elif series.dtype.is_numeric():
        values = _floats(series)
        if kind == "date":
            values = dates.from_numbers(values)
    elif kind == "date" or series.dtype == nw.Duration:
        values = _days(series, style.local)
    else:
        raise ValueError(f"The column {series.name!r} holds dates, and not {kind}s.")
    if np.isinf(values).any():
        raise ValueError(f"Input X contains infinity, in the column {series.name!r}.")
    if missing:
        values = np.where(
            np.isin(values, cells.marked_numbers(missing)), np.nan, values
        )
    return Parsed(values, stray, style)


def _periods(series: Any) -> Any:
    """The pandas series, if it holds periods such as quarters."""
    native = nw.to_native(series, pass_through=True)
    return native if str(getattr(native, "dtype", "")).startswith("period") else None


def _floats(series: Any) -> Array:
    with suppress(ValueError):  # Arrow will not round a long integer
        return series.cast(nw.Float64).to_numpy().astype(float, copy=False)
    return np.array([np.nan if label(v) == "" else float(v) for v in series.to_list()])


def _days(series: Any, local: bool) -> Array:
    if local and getattr(series.dtype, "time_zone", None):
        series = series.dt.replace_time_zone(None)
    code = "m8[us]" if series.dtype == nw.Duration else "M8[us]"
    given = ~series.is_null().to_numpy().astype(bool)
    days = np.full(len(series), np.nan)
    days[given] = dates.days_of(series.drop_nulls().to_numpy().astype(code))
    return np.where(days > dates.OPEN_ENDED, np.nan, days)
