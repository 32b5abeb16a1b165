"""How one column becomes inputs."""

import warnings
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array, spread_rows
from granular_ref.columns import calendar, cells, dates, values
from granular_ref.columns.written import Parsed

KINDS = ("number", "date", "time", "category", "season")
SUFFIXES = {
    "date": " (days since 1970)",
    "time": " (hour of day)",
    "season": " (day of year)",
}
GAP = "missing"
AS_GAP = ("none", "na", "nan")
LEAST_ROWS = 3  # that a category, or a gap, needs in order to be learned
MAX_LEVELS = 500
MEDIAN_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Column:
    """One of the user's columns, and the inputs that stand for it.

    A number, date or time is one input, and a second of 0s and 1s if it had gaps. A
    category is a 0/1 input for each level, or just one for two levels. Its gaps are the
    level "missing".

    Attributes:
        name: The column's name.
        kind: "number", "date", "time", "category", or "season" for a day of the year.
        usual: What its inputs are for a value that training does not know: the median,
            or each level's share of the rows.
        levels: The categories that had at least three rows.
        style: How its dates are written: `day_first`, and the century of a short year.
        part: "hour", "weekday" or "season", if it is made from the time and not given.
        codes: The values that training saw, if the model reads whole numbers as codes.

    Examples:
        >>> Column("smoker", "category", np.array([0.2]), ["no", "yes"]).inputs
        ['smoker=yes']
    """

    name: str
    kind: str
    usual: Array
    levels: list[str] = field(default_factory=list)
    style: dates.Style = field(default_factory=dates.Style)
    codes: Array = field(default_factory=lambda: np.empty(0))
    part: str | None = None

    @classmethod
    def unused(cls, name: str) -> Column:
        """A column that has no inputs."""
        return cls(name, "category", np.empty(0))

    @classmethod
    def of_numbers(cls, name: str, kind: str, parsed: Parsed) -> Column:
        """Learn the median of numbers, dates or times, and whether they have gaps."""
        given = parsed.values[~np.isnan(parsed.values)]
        if not len(given):
            return cls.unused(name)
        flag = [0.0] if len(parsed.values) - len(given) >= LEAST_ROWS else []
        return cls(name, kind, np.array([median(given), *flag]), style=parsed.style)

    @classmethod
    def of_part(cls, part: str, clock: str, days: Array) -> Column:
        """The hour, the weekday or the season of some dates."""
        name = f"{part} of {clock}"
        found = calendar.part_of(days, part)
        if part != "weekday":
            kind = "time" if part == "hour" else part
            return cls(name, kind, np.array([median(found)], float), part=part)
        counts = dict(zip(calendar.WEEKDAYS, np.bincount(found).tolist()))
        return replace(cls._of_counts(name, counts), part=part)

    @classmethod
    def of_categories(cls, name: str, series: Any) -> Column:
        """Learn a column's levels."""
        written = values.written(series)
        codes, texts = written.codes, written.texts
        counts: Counter[str] = Counter()
        for text, count in zip(texts, np.bincount(codes % len(texts)).tolist()):
            counts[text or GAP] += count
        common = dict(counts.most_common(MAX_LEVELS))
        ordered = sorted(common, key=lambda text: (text.isdecimal() * len(text), text))
        return cls._of_counts(name, {level: common[level] for level in ordered})

    @classmethod
    def _of_counts(cls, name: str, counts: dict[str, int]) -> Column:
        levels = [level for level, count in counts.items() if count >= LEAST_ROWS]
        if len(levels) < 2:  # nothing to tell apart
            return cls.unused(name)
        sizes = np.array([counts[level] for level in levels])
        shares = sizes / sizes.sum()
        return cls(name, "category", shares[1:] if len(levels) == 2 else shares, levels)

    @property
    def has_gaps(self) -> bool:
        """Whether a number has a second input, which is 1 where it is missing."""
        return self.kind != "category" and len(self.usual) == 2

    @property
    def inputs(self) -> list[str]:
        """The names of its inputs."""
        if self.kind == "category":
            encoded = self.levels[1:] if len(self.levels) == 2 else self.levels
            return [f"{self.name}={level}" for level in encoded]
        flag = [f"{self.name}={GAP}"] if self.has_gaps else []
        return [self.name + SUFFIXES.get(self.kind, ""), *flag]

    @property
    def codebook(self) -> Array:
        """The inputs for each level, one row each."""
        every = np.eye(len(self.levels))
        return every[:, 1:] if len(self.levels) == 2 else every

    @property
    def day_first(self) -> bool | None:
        """Whether dates in text have the day before the month, if that is known."""
        return self.style.day_first

    def read(
        self, series: Any, missing: Collection[str], parsed: Parsed | None = None
    ) -> Array:
        """Each row's number, or NaN; or for a category its position among the levels, or -1."""
        if self.kind == "category":
            if not self.levels:
                return np.full(len(series), -1)
            written = values.written(series)
            return self.places(written.texts, missing)[written.codes]
        found, stray, _ = parsed or values.parse(series, self.kind, missing, self.style)
        if stray.any():
            word = values.label(series[int(stray.argmax())])
            fault = (
                f"The column {series.name!r} should hold {self.kind}s, but has {word!r}"
            )
            if np.isnan(found).all():
                raise ValueError(f"{fault}.")
            warnings.warn(f"{fault}, which is taken as a gap.", stacklevel=2)
        return found

    def read_part(self, days: Array) -> Array:
        """As `read`, from the dates that it is a part of."""
        found = calendar.part_of(np.nan_to_num(days), str(self.part))
        if self.kind != "category":
            return np.where(np.isnan(days), np.nan, found)
        return np.where(
            np.isnan(days), -1, self.places(np.array(calendar.WEEKDAYS), ())[found]
        )

    def encode(self, found: Array, out: Array) -> Array:
        """Fill `out` with the inputs for what was read. Returns the rows that are unknown."""
        if self.kind != "category":
            gaps = np.isnan(found)
            out[:, 0] = found
            out[gaps, 0] = self.usual[0]
            out[:, 1:] = gaps[:, None]
            return gaps & (not self.has_gaps)
        if not self.levels:
            return np.zeros(len(found), bool)
        for inputs, by_level in zip(out.T, np.vstack([self.codebook, self.usual]).T):
            inputs[:] = by_level[found]
        return found < 0

    def places(self, texts: Array, missing: Collection[str]) -> Array:
        """Each text's position among the levels, or -1. Spelling matters only if it must."""
        exact = {level: i for i, level in enumerate(self.levels)}
        keys = list(map(cells.value_key, self.levels))
        counts = Counter(keys)
        loose = {key: i for i, key in enumerate(keys) if counts[key] == 1}
        marks = cells.gap_marks(missing)
        # pandas reads "None" and "NA" as gaps, though the command may have kept them.
        gap = exact.get(GAP, next((i for i, k in enumerate(keys) if k in AS_GAP), -1))

        def place(text: str) -> int:
            key = cells.value_key(text)
            return exact.get(text, loose.get(key, gap if key in marks else -1))

        return np.array(list(map(place, texts)))

    def as_codes(self, codes: Array) -> Column:
        """The same whole numbers as mere labels. An unknown one is then none of them."""
        usual = np.append(codes[len(codes) // 2] + 0.5, self.usual[1:])
        return replace(self, usual=usual, codes=codes)

    def unseen_codes(self, inputs: Array) -> Array:
        """Which rows of these inputs have a code that training did not see."""
        if not len(self.codes):
            return np.zeros(len(inputs), bool)
        return ~np.isin(inputs[:, 0], self.codes) & ~inputs[:, 1:].any(axis=1)

    def given(self, inputs: Array) -> Array:
        """A number's values among these inputs, without its gaps."""
        return inputs[inputs[:, 1] == 0, 0] if self.has_gaps else inputs[:, 0]

    def level_counts(self, inputs: Array) -> Array:
        """How many rows of these inputs have each level."""
        return np.bincount(self.level_of(inputs) + 1, minlength=len(self.levels) + 1)[
            1:
        ]

    def level_of(self, inputs: Array) -> Array:
        """Each row's position among the levels, from its inputs; -1 if it is unknown."""
        full = (
            np.column_stack([1 - inputs, inputs]) if len(self.levels) == 2 else inputs
        )
        return np.where(full.max(axis=1) == 1, full.argmax(axis=1), -1)


def median(numbers: Array) -> Array:
    """The median of each column, or of a sample of its rows."""
    sample = numbers[spread_rows(len(numbers), MEDIAN_ROWS)]
    return np.sort(sample, axis=0)[len(sample) // 2]
