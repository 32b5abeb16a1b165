"""Which inputs matter to a model, and which way each one moves its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.rules import markup
from granular_ref.rules.numbers import rounded, value_words

RIPPLE = 0.15  # a turn smaller than this share of a whole effect is not spoken of
COARSE = 100  # effects are told to about this fine a part of their size


class Effect(NamedTuple):
    """The mean answer as one column takes each of its values, other things equal."""

    name: str
    kind: str  # of the column
    importance: float  # its share of what all the columns do to the mode
    points: list[Any]  # numbers in order, and then any categories
    means: Array
    size: float = 0.0  # how far the answer for a single row typically moves

    @property
    def numbers(self) -> list[float]:
        """The points that are numbers."""
        return [point for point in self.points if not isinstance(point, str)]

    @property
    def is_level(self) -> bool:
        """Whether the mean answer hardly moves, beside how far single answers do."""
        return bool(np.ptp(self.means) <= RIPPLE * self.size)

    @property
    def direction(self) -> str:
        """In words, such as "rises" or "rises, then falls"."""
        if self.kind == "category":
            return "differs"
        legs = _legs(self.means[: len(self.numbers)])
        return ", then ".join(legs) if 0 < len(legs) < 4 else "varies"

    def words(self) -> str:
        """The direction, with the least and the greatest mean answer and where they are."""
        if self.is_level:
            return "about level on average: it acts together with other inputs"
        step = np.ptp(self.means) / COARSE
        span = np.ptp(self.numbers) if self.numbers else 0
        ends = [
            f"{rounded(self.means[i], step)} at "
            + value_words(self.points[i], self.kind, span)
            for i in sorted({self.means.argmin(), self.means.argmax()})
        ]
        return f"{self.direction}: {', '.join(ends)}"


def _legs(means: Array) -> list[str]:
    """The rises and falls of a curve, leaving out ripples."""
    least = RIPPLE * np.ptp(means)
    legs: list[str] = []
    low = high = means[0]
    for mean in means:
        low, high = min(low, mean), max(high, mean)
        for word, move in [("rises", mean - low), ("falls", high - mean)]:
            if move > least and legs[-1:] != [word]:
                legs.append(word)
                low = high = mean
                break
        if legs[-1:] == ["rises"]:
            low = high
        elif legs:
            high = low
    return legs


@dataclass(frozen=True, repr=False)
class Effects(Sequence[Effect]):
    """The effect of each column that matters, the strongest first.

    It prints as text, and shows as a table. `plots.effects` draws it. An effect tells what
    the model does, and not what would happen if you changed the input.

    Examples:
        >>> from granular_ref import AdditiveGranularRegressor
        >>> X = np.random.default_rng(0).uniform(size=(200, 2))
        >>> found = AdditiveGranularRegressor(random_state=0).fit(X, -X[:, 1]).effects(X)
        >>> found[0].name, found[0].direction, found.unused
        ('x1', 'falls', ('x0',))
    """

    target: str
    effects: tuple[Effect, ...]
    unused: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.effects)

    def __getitem__(self, index: Any) -> Any:
        return self.effects[index]

    def table(self) -> markup.Table:
        """A heading, and a row of words for each effect."""
        rows = [[e.name, f"{e.importance:.0%}", e.words()] for e in self.effects]
        return [["input", "share", f"mean {self.target}, other things equal"], *rows]

    def _notes(self) -> list[str]:
        return (
            [f"The answer does not depend on {', '.join(self.unused)}."]
            if self.unused
            else []
        )

    def __repr__(self) -> str:
        notes = map(markup.one_line, self._notes())
        return "\n".join([markup.text_table(self.table()), *notes])

    def _repr_html_(self) -> str:
        return markup.html_blocks([self.table(), *self._notes()])
