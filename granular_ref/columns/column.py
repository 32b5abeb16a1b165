"""How one column becomes inputs."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array, spread_rows
from granular_ref.columns import cells, dates, values

KINDS = ("number", "date", "time", "category")
SUFFIXES = {"date": " (days since 1970)", "time": " (hour of day)"}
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
        kind: "number", "date", "time" or "category".
        usual: What its inputs are for a value that training does not know: the median,
            or each level's share of the rows.
        levels: The categories that had at least three rows.
        day_first: Whether dates in text have the day before the month, if that is known.
        codes: The values that training saw, if the model reads whole numbers as codes.

    Examples:
        >>> Column("smoker", "category", np.array([0.2]), ["no", "yes"]).inputs
        ['smoker=yes']
    """

    name: str
    kind: str
    usual: Array
    levels: list[str] = field(default_factory=list)
    day_first: bool | None = None
    codes: Array = field(default_factory=lambda: np.empty(0))

    @classmethod
    def fit(
        cls, name: str, series: Any, missing: Collection[str], day_first: bool | None
    ) -> "Column":
        """Learn a column's levels, or its median and whether it has gaps."""
        kind = values.kind_of(series)
        if kind == "category":
            return cls._of_categories(name, series)
        found = values.numbers(series, kind, missing, day_first)
        if kind == "date" and values.is_text(series) and day_first is None:
            day_first = dates.is_day_first(values.written(series).texts)
        given = found[~np.isnan(found)]
        if not len(given):
            return cls(name, "category", np.empty(0))
        flag = [0.0] if len(found) - len(given) >= LEAST_ROWS else []
        return cls(name, kind, np.array([median(given), *flag]), day_first=day_first)

    @classmethod
    def _of_categories(cls, name: str, series: Any) -> "Column":
        written = values.written(series)
        codes, texts = written.codes, written.texts
        counts: Counter[str] = Counter()
        for text, count in zip(texts, np.bincount(codes % len(texts)).tolist()):
            counts[text or GAP] += count
        common = counts.most_common(MAX_LEVELS)
        levels = sorted(level for level, count in common if count >= LEAST_ROWS)
        if len(levels) < 2:  # nothing to tell apart
            return cls(name, "category", np.empty(0))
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
            own = self.levels[1:] if len(self.levels) == 2 else self.levels
            return [f"{self.name}={level}" for level in own]
        flag = [f"{self.name}={GAP}"] if self.has_gaps else []
        return [self.name + SUFFIXES.get(self.kind, ""), *flag]

    @property
    def codebook(self) -> Array:
        """The inputs for each level, one row each."""
        every = np.eye(len(self.levels))
        return every[:, 1:] if len(self.levels) == 2 else every

    def encode(self, series: Any, missing: Collection[str], out: Array) -> Array:
        """Fill `out` with the inputs. Returns the rows whose value training does not know."""
        if self.kind != "category":
            found = values.numbers(series, self.kind, missing, self.day_first)
            gaps = np.isnan(found)
            out[:, 0] = found
            out[gaps, 0] = self.usual[0]
            out[:, 1:] = gaps[:, None]
            return gaps & (not self.has_gaps)
        if not self.levels:
            return np.zeros(len(series), bool)
        written = values.written(series)
        places = self.places(written.texts, missing)[written.codes]
        for own, by_level in zip(out.T, np.vstack([self.codebook, self.usual]).T):
            own[:] = by_level[places]
        return places < 0

    def places(self, texts: Array, missing: Collection[str]) -> Array:
        """Each text's position among the levels, or -1. Spelling matters only if it must."""
        exact = {level: i for i, level in enumerate(self.levels)}
        keys = list(map(cells.category_key, self.levels))
        counts = Counter(keys)
        loose = {key: i for i, key in enumerate(keys) if counts[key] == 1}
        marks = cells.gap_marks(missing)
        # pandas reads "None" and "NA" as gaps, though the command may have kept them.
        gap = exact.get(GAP, next((i for i, k in enumerate(keys) if k in AS_GAP), -1))

        def place(text: str) -> int:
            key = cells.category_key(text)
            return exact.get(text, loose.get(key, gap if key in marks else -1))

        return np.array(list(map(place, texts)))

    def as_codes(self, codes: Array) -> "Column":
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
