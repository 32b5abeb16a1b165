"""Which column is the time, and which the unit of a panel. Row order plays no part."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.columns.column import LEAST_ROWS, MAX_LEVELS
from granular_ref.columns.dates import YEARS
from granular_ref.columns.roles import is_identifier

#: Of its units × times, a panel has rows for; unless the unit is named as one.
FILLED = 0.5
FEW_STRAYS = 0.02  # of the rows
#: So far from the others, in lengths of their whole period, a date is a stray.
APART = 0.25

_YEAR = re.compile(
    r"(?i)(fiscal|calendar)?[ _]?(year|yr|jahr|année|annee|año|time|period)"
)
_WITHIN_A_YEAR = re.compile(
    r"(?i)quarter|qtr|month|mnth|mon|week|(week)?day|hour|hr|minute"
)
#: Dates that tell of the row's subject, and not of when it was observed.
_DESCRIBES = re.compile(
    r"(?i)birth|born|dob\b|expir|built|founded|manufactur|hire|deadline"
)

#: From a column's name to its numbers, or to numbers that stand for its labels; NaN is a gap.
Values = Callable[[str], Array]


class Timing(NamedTuple):
    """The names of those columns, where there are any."""

    time: str | None = None
    unit: str | None = None


def find(kinds: Mapping[str, str], values: Values, time: str | None = None) -> Timing:
    """Among columns of these kinds. `time` is the user's choice, if there is one.

    The first column of dates is the time. Failing that, a column of years is, if each row
    is the only one of its year, or of its year and unit.
    """
    if time is None:
        dates = (
            n
            for n, kind in kinds.items()
            if kind == "date" and not _DESCRIBES.search(n)
        )
        varying = [name for name in dates if _count(values(name)) > 1]
        time = min(varying, key=lambda name: np.isnan(values(name)).sum(), default=None)
    if time is not None:
        return Timing(time, next(_units(kinds, values, time), None))
    for name, kind in kinds.items():
        if kind == "number" and _YEAR.fullmatch(name) and _are_years(values(name)):
            unit = next(_units(kinds, values, name), None)
            if unit or _identify([*map(values, _moment(kinds, name))]):
                return Timing(name, unit)
    return Timing()


def _count(x: Array) -> int:
    return len(np.unique(x[~np.isnan(x)]))


def _are_years(x: Array) -> bool:
    return (
        _count(x) >= LEAST_ROWS
        and YEARS.start < np.nanmin(x)
        and np.nanmax(x) < YEARS.stop
    )


def _moment(kinds: Mapping[str, str], time: str) -> list[str]:
    """The time, and the columns that say when within it, such as the month."""
    finer = (
        n for n, kind in kinds.items() if kind == "time" or _WITHIN_A_YEAR.fullmatch(n)
    )
    return list(dict.fromkeys([time, *finer]))


def _combinations(columns: list[Array]) -> int:
    codes = np.zeros(len(columns[0]), int)
    for column in columns:
        places = np.unique(column, return_inverse=True)[1]
        codes = np.unique(codes * len(places) + places, return_inverse=True)[1]
    return int(codes.max()) + 1


def _identify(columns: list[Array]) -> bool:
    """Whether no two rows agree in all these columns, but for a few slips."""
    return _combinations(columns) >= (1 - FEW_STRAYS) * len(columns[0])


def _units(kinds: Mapping[str, str], values: Values, time: str) -> Iterator[str]:
    """The columns that identify each row together with the time; identifiers first."""
    moment = _moment(kinds, time)
    when = list(map(values, moment))
    times = _combinations(when)
    others = [
        n
        for n, kind in kinds.items()
        if kind in ("number", "category") and n not in moment
    ]
    for name in sorted(others, key=lambda name: not is_identifier(name)):
        if not is_identifier(name) and times > len(when[0]) / 2:
            return
        x = values(name)
        count = 0 if (x % 1 > 0).any() else _count(x)
        if not 1 < count <= min(MAX_LEVELS, len(x) / LEAST_ROWS):
            continue
        if (is_identifier(name) or len(x) >= FILLED * count * times) and _identify(
            [x, *when]
        ):
            yield name


def strays(times: Array) -> Array:
    """Which rows are among a few that lie far from all the others in time."""
    ordered = np.sort(times[~np.isnan(times)])
    few = int(FEW_STRAYS * len(ordered))
    steps = np.diff(ordered)
    wide = np.flatnonzero(steps > APART * (ordered[-1 - few] - ordered[few]))
    wide = wide[steps[wide] > 2 * steps[few : len(steps) - few].max(initial=0)]
    first = max(wide[wide < few] + 1, default=0)
    last = min(wide[wide >= len(steps) - few], default=len(steps))
    if ordered[first] == ordered[last]:
        return np.zeros(len(times), bool)
    return (times < ordered[first]) | (times > ordered[last])
