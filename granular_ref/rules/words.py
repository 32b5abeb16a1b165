"""Rules as sentences."""

from collections.abc import Sequence

from granular_ref.rules.categories import by_column
from granular_ref.rules.markup import one_line
from granular_ref.rules.numbers import corners, number
from granular_ref.rules.rule import Rule, Term

MENTIONED = 0.05  # the least share of a category that a premise speaks of


def _shares(terms: Sequence[Term]) -> str:
    """The mix of one column's categories at a centre."""
    levels = [term.level for term in terms if term.level]
    shares = {level.yes: term.centre for level, term in zip(levels, terms)}
    shares[levels[0].no if len(terms) == 1 else "another"] = 1 - sum(shares.values())
    ranked = sorted(shares, key=lambda level: -shares[level])
    main = [
        f"{level} ({shares[level]:.0%})"
        for level in ranked
        if shares[level] >= MENTIONED
    ]
    return f"{levels[0].column} is {' or '.join(main) if len(main) > 1 else ranked[0]}"


def _clause(terms: Sequence[Term]) -> str:
    """What a premise says of one column."""
    name, centre, span, level = terms[0]
    return _shares(terms) if level else f"{name} is about {number(centre, span)}"


def premise(rule: Rule) -> str:
    """The words after IF."""
    if rule.wording:
        return rule.wording.premise
    return " and ".join(map(_clause, by_column(rule.terms)))


def conclusion(rule: Rule) -> str:
    """The words after THEN."""
    if rule.wording:
        return rule.wording.conclusion
    return f"{rule.target} is {rule.label} {corners(rule.consequent, rule.span)}"


def sentence(rule: Rule) -> str:
    """The whole rule."""
    if rule.table:
        return (f"{rule.part}:\n" if rule.part else "") + rule.table.grid().text()
    if rule.wording:
        return (f"{rule.part}, " if rule.part else "") + rule.wording.sentence
    return one_line(f"{rule.title}: IF {premise(rule)} THEN {conclusion(rule)}")
