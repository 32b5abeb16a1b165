"""A column of text, read as numbers, dates or categories."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.columns import cells, dates

SAMPLE = 300


class Parsed(NamedTuple):
    """A column as numbers, days since 1970 or hours."""

    values: Array  # NaN for a gap or a stray
    stray: Array  # the rows that are neither a value nor a gap
    style: dates.Style  # with what its dates have shown of it


@dataclass(frozen=True, eq=False)
class Written:
    """A column as it is written. Each different text is read once.

    Attributes:
        name: The column's name.
        codes: Each row's position among the texts.
        texts: The different texts.
        missing: Further marks for a gap.
    """

    name: str
    codes: Array
    texts: Array
    missing: Collection[str] = ()

    def where(self, test: Callable[[str], Any]) -> Array:
        """Which rows have a text that passes."""
        return np.array([bool(test(text)) for text in self.texts])[self.codes]

    def numbered(self) -> Array:
        """A number for each row's text, or NaN where there is none."""
        return np.where(self.where(bool), self.codes % len(self.texts), np.nan)

    def sample(self) -> list[str]:
        """Cells from all through the column, leaving out the gaps."""
        gaps = cells.gap_marks(self.missing)
        given = self.texts != ""
        if len(self.texts) <= SAMPLE:  # a few values may hide among many an "NA"
            given = np.array([cells.key(text) not in gaps for text in self.texts])
        codes = self.codes[given[self.codes]]
        texts = self.texts[codes[:: max(1, len(codes) // SAMPLE)]]
        is_gap = {text: cells.key(text) in gaps for text in set(texts)}
        return [text for text in texts if not is_gap[text]]

    def parse(self, kind: str, mark: str, style: dates.Style) -> Parsed:
        """Each row's number, days or hours."""
        if kind == "number":
            parsed = cells.to_numbers(self.texts, mark)
        elif kind == "time":
            parsed = dates.to_hours(self.texts)
        else:
            try:
                parsed, style = dates.to_days(self.texts, style)
            except dates.UnclearDates as error:
                raise dates.UnclearDates(f"In {self.name!r}, {error}.") from None
        gaps = cells.gap_marks(self.missing)
        unread = ~np.isfinite(parsed)
        unread[unread] = [cells.key(text) not in gaps for text in self.texts[unread]]
        if kind == "date":
            endless = np.array(
                [bool(re.search(r"\b9999\b", text)) for text in self.texts]
            )
            parsed[endless], unread[endless] = np.nan, False
        return Parsed(parsed[self.codes], unread[self.codes], style)

    def categories(self, exact: bool) -> tuple[Array, list[list[str]]]:
        """Each row's category, or -1 for a gap; and the spellings of each category.

        If `exact`, spellings stay apart, and "NA" and "-" are categories too.
        """
        keys = list(map(cells.category_key, self.texts))
        meant = {"none"}  # as in "garage: none"
        if "+" in keys:
            meant.add("-")
        if exact:
            meant |= {"na", "-", "nil"}
        gaps = (cells.MISSING - meant) | set(map(cells.key, self.missing))
        by_key: dict[str, dict[str, None]] = {}
        for key, text in zip(keys, self.texts):
            if key not in gaps:
                is_word = exact and not cells.marks(text)  # 1.0 is 1 all the same
                by_key.setdefault(text if is_word else key, {})[text] = None
        spellings = sorted(map(list, by_key.values()))
        places = {text: i for i, group in enumerate(spellings) for text in group}
        codes = np.array([places.get(text, -1) for text in self.texts])
        return codes[self.codes], spellings
