"""A model's rules, and the forms that they export to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import fill
from typing import Any

import numpy as np

from granular_ref._support.extras import require
from granular_ref.rules import categories, markup, words
from granular_ref.rules.grid import PAGE, Grid
from granular_ref.rules.rule import Level, Rule

LATEX_COLUMNS = (0.1, 0.42, 0.38)  # shares of the line
SENTENCES = ["rule", "if", "then"]
PRINTED_WIDTH = 70  # characters, that a table may have across a page in LaTeX or HTML


@dataclass(frozen=True, repr=False)
class Rules(Sequence[Rule]):
    """A sequence of rules that prints as text, and shows as a table in a notebook.

    Examples:
        >>> from granular_ref import GranularRegressor
        >>> model = GranularRegressor(2, 1).fit([[0], [3]], [10, 40])
        >>> model.rules_
        R1: IF x0 is about 0 THEN y is low (10, 10, 40)
        R2: IF x0 is about 3 THEN y is high (10, 40, 40)
    """

    rules: tuple[Rule, ...]
    notes: tuple[str | Grid, ...] = ()
    opening: tuple[str, ...] = ()  # what is said before the rules
    #: For `to_frame`: the numbers of an additive model that are in no rule.
    further: tuple[dict[str, Any], ...] = ()

    @classmethod
    def join(cls, parts: Mapping[str, Rules]) -> Rules:
        """The rules of several named models, each marked with its model's name."""
        rules = [
            replace(rule, part=f"{name}, {rule.part}" if rule.part else name)
            for name, part in parts.items()
            for rule in part
        ]
        notes = [note for part in parts.values() for note in part.notes]
        opening = [line for part in parts.values() for line in part.opening]
        further = [
            record | {"rule": f"{name}, {record['rule']}"}
            for name, part in parts.items()
            for record in part.further
        ]
        return cls(tuple(rules), tuple(notes), tuple(opening), tuple(further))

    def counts(self) -> dict[str, int]:
        """The size as mgfm counts it: a centre per rule, and 3 corners per context."""
        consequents = {(rule.part, *np.asarray(rule.consequent)) for rule in self.rules}
        return {
            "rules": len(self.rules),
            "premise parameters": sum(len(rule.terms) for rule in self.rules),
            "consequent parameters": 3 * len(consequents),
        }

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, index: Any) -> Any:
        return self.rules[index]

    def with_levels(self, levels: dict[str, Level]) -> Rules:
        """The same rules, speaking of categories where inputs stand for them."""
        return replace(
            self,
            rules=tuple(categories.with_levels(rule, levels) for rule in self.rules),
        )

    def _blocks(self, width: int) -> Iterator[str | markup.Table]:
        """Paragraphs and tables, in order."""
        yield from self.opening
        if self.further:  # each rule is a table of its own
            parts = [
                rule.table.grid() if rule.table else words.sentence(rule)
                for rule in self
            ]
        else:
            parts = []
            rows = [
                [r.title, words.premise(r), words.conclusion(r)] for r in self.rules
            ]
            yield [SENTENCES, *rows]
        yield from _laid_out([*parts, *self.notes], width)

    def to_text(self) -> str:
        """The rules as sentences, or as tables."""

        def text(part: str | Grid) -> str:
            if isinstance(part, Grid):
                return part.text()
            return (
                fill(markup.one_line(part), PAGE)
                if self.further
                else markup.one_line(part)
            )

        sections = (
            map(text, self.opening),
            map(words.sentence, self.rules),
            map(text, self.notes),
        )
        between = "\n\n" if self.further else "\n"
        return between.join(filter(None, map("\n".join, sections)))

    def to_markdown(self) -> str:
        """The rules as Markdown tables."""
        return "\n".join(
            markup.markdown_text(b) if isinstance(b, str) else markup.markdown_table(b)
            for b in self._blocks(PAGE)
        )

    def to_latex(self) -> str:
        """The rules as LaTeX that breaks across pages.

        Latin and Greek names need no package. Other scripts need XeLaTeX or LuaLaTeX, and
        a font that has them.
        """

        def latex(block: str | markup.Table) -> str:
            if isinstance(block, str):
                return markup.latex_text(block)
            if block[0] == SENTENCES:
                return markup.latex_rows(block, LATEX_COLUMNS)
            return markup.latex_grid(block)

        return "\n".join(map(latex, self._blocks(PRINTED_WIDTH)))

    def to_html(self) -> str:
        """The rules as HTML tables."""
        return markup.html_blocks(self._blocks(PRINTED_WIDTH))

    def notes_html(self, width: int) -> str:
        """What follows the rules, as HTML with tables of about this many characters across."""
        return markup.html_blocks(_laid_out(self.notes, width))

    def to_frame(self) -> Any:
        """The rules' exact numbers as a DataFrame.

        The additive model has a row for each cell of each rule, with its `value` and the
        90% band from `lower` to `upper`; further rows hold the base and the interval.

        The others have a row for each rule. What it says of the input "age" is in the
        columns "centre: age" and, for the refined model, "slope: age" and so on.
        """
        records = [
            {"rule": rule.title, **record}
            for rule in self.rules
            for record in _records(rule)
        ]
        return _frame([*records, *self.further])

    def summary(self) -> Any:
        """A DataFrame by which to check each rule.

        `rows` are the training rows for which the rule fires most, and `covered` is the
        share of those that the model's answers cover. `lower`, `mode` and `upper` are as
        printed. In an additive model they are a rule's least effect, 0 and its greatest,
        and `rows` are those that it speaks of.
        """
        return _frame([{"rule": rule.title, **_summary(rule)} for rule in self.rules])

    __repr__ = to_text
    _repr_html_ = to_html


def _laid_out(parts: Sequence[str | Grid], width: int) -> Iterator[str | markup.Table]:
    for part in parts:
        yield from [part] if isinstance(part, str) else part.parts(width)


def _corners(rule: Rule) -> dict[str, Any]:
    Y = rule.consequent
    return {"lower": Y.lower, "mode": Y.mode, "upper": Y.upper}


def _frame(records: list[dict[str, Any]]) -> Any:
    pandas = require("pandas", "cli")
    return pandas.DataFrame(records or {"rule": []}).set_index("rule")


def _records(rule: Rule) -> Iterator[dict[str, Any]]:
    if rule.table:
        yield from rule.table.records()
    elif rule.terms:
        centres = {f"centre: {term.name}": term.centre for term in rule.terms}
        yield {"label": rule.label, **(rule.numbers or _corners(rule) | centres)}


def _summary(rule: Rule) -> dict[str, Any]:
    return {
        "if": words.premise(rule),
        "label": rule.label,
        "rows": np.nan if rule.rows is None else rule.rows,
        **_corners(rule),
        "covered": np.nan if rule.covered is None else rule.covered,
    }
