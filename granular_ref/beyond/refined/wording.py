"""The refined model's rules as they print."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from granular_ref.beyond.refined import export
from granular_ref.beyond.refined.summaries import Summary
from granular_ref.granules.triangular import Triangular
from granular_ref.rules.markup import one_line
from granular_ref.rules.numbers import COARSE, rounded
from granular_ref.rules.rule import Rule, Term, Wording
from granular_ref.rules.rule_list import Rules

if TYPE_CHECKING:
    from granular_ref.beyond.refined.estimator import RefinedGranularRegressor

KEY = (
    "Each rule sums up the training rows for which it fires most. Nine in ten of them meet "
    "each condition, and the numbers are their {} answer. A trend holds the other inputs "
    "equal. rules_.to_frame() is the whole model."
)
NO_SUMMARY = (
    "This model was saved with no record of the rows behind its rules, so they cannot be "
    "summarised. Fit it again for that. rules_.to_frame() is the whole model."
)
MATTERS = 0.01  # of the importance
UNSAID = Wording("not recorded", "not recorded", "")


def as_rules(model: RefinedGranularRegressor) -> Rules:
    """One rule for each row of the model's tables."""
    names = model.input_names_
    spans = np.ptp(model.input_range_, axis=0).tolist()
    rules = [
        Rule(
            f"R{r}",
            tuple(Term(n, numbers[f"centre: {n}"], s) for n, s in zip(names, spans)),
            model.target_name_,
            "",
            Triangular(np.nan, np.nan, np.nan),
            float(np.ptp(model.target_range_)),
            wording=UNSAID._replace(sentence=f"R{r}: not recorded"),
            numbers=numbers,
        )
        for r, numbers in enumerate(export.records(model.local_rules_, names), 1)
    ]
    if model.summaries_ is None or model.support_ is None:
        return Rules(tuple(rules), (NO_SUMMARY,))
    for r, summary in enumerate(model.summaries_):
        label = model._label(summary.granule[1])
        counted = replace(rules[r], label=label, **model.support_.of_rule(r))
        rules[r] = _worded(counted, summary, len(rules) == 1, model)
    return Rules(
        tuple(rules),
        (
            model._aim(),
            *model._time_notes(),
            *_inputs(model),
            KEY.format("mean" if model._gives_chances else "median"),
        ),
    )


def _inputs(model: RefinedGranularRegressor) -> list[str]:
    """Every input that matters, whether or not a rule's summary speaks of it."""
    if model.importances_ is None:
        return []
    ranked = sorted(
        zip(model.importances_, model._columns().names), key=lambda pair: -pair[0]
    )
    named = [f"{name} {share:.0%}" for share, name in ranked if share >= MATTERS]
    return [f"The inputs that matter, by share: {', '.join(named)}."] if named else []


def _worded(
    rule: Rule, summary: Summary, alone: bool, model: RefinedGranularRegressor
) -> Rule:
    step = min(rule.span / COARSE, np.ptp(summary.granule) / 10)
    lower, mode, upper = (rounded(corner, step) for corner in summary.granule)
    nothing = "always" if alone else "no simple condition sets its rows apart"
    premise = " and ".join(summary.conditions) or nothing
    value = f"{rule.target} is {rule.label}, about {mode} ({lower} to {upper})"
    trends = "; ".join(summary.trends)
    support = f"{rule.rows:,} rows, {rule.covered or 0:.0%} covered"
    if model._gives_chances:
        value = f"{model._answer_name()} is about {mode} ({lower} to {upper})"
        support = f"{rule.rows:,} rows"
    lines = [f"{rule.name}: IF {premise}", f"THEN {value}: {support}", trends]
    sentence = "\n    ".join(map(one_line, filter(None, lines)))
    conclusion = "; ".join(filter(None, [f"{value}: {support}", trends]))
    return replace(
        rule,
        consequent=Triangular(float(lower), float(mode), float(upper)),
        wording=Wording(premise, conclusion, sentence),
    )
