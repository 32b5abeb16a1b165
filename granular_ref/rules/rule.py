"""One if-then rule, in the user's names and units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from granular_ref.granules.triangular import Triangular
from granular_ref.rules.rule_table import RuleTable


class Level(NamedTuple):
    """What an input of 0s and 1s stands for."""

    column: str
    yes: str  # the category that a 1 means
    no: str  # the words for a 0
    siblings: int  # how many inputs stand for this column


class Term(NamedTuple):
    """What a rule says of one input."""

    name: str
    centre: float
    span: float  # the input's training range, which sets how finely it is written
    level: Level | None = None


class Wording(NamedTuple):
    """A rule's words, where its model writes them itself."""

    premise: str
    conclusion: str
    sentence: str


@dataclass(frozen=True)
class Rule:
    """If the inputs are near the terms' centres, then the target is the consequent."""

    name: str  # R1, R2, ...
    terms: tuple[Term, ...]
    target: str
    label: str
    consequent: Triangular  # as printed
    span: float  # the target's training range
    part: str = ""  # the node that it belongs to, in a tree
    rows: int | None = None  # the training rows for which it fires most
    covered: float | None = None  # the share of those that the model's answers cover
    wording: Wording | None = None
    numbers: Mapping[str, Any] = field(default_factory=dict)  # if not just the above
    table: RuleTable | None = None  # the whole rule, in an additive model

    @property
    def title(self) -> str:
        """The rule's name within the whole model."""
        return f"{self.part}, {self.name}" if self.part else self.name
