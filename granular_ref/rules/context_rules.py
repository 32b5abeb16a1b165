"""The rules of the papers' model, in the user's names and units."""

from typing import TYPE_CHECKING

import numpy as np

from granular_ref.granules.contexts import labels
from granular_ref.granules.triangular import Triangular
from granular_ref.rules.numbers import number
from granular_ref.rules.rule import Rule, Term
from granular_ref.rules.rule_list import Rules

if TYPE_CHECKING:
    from granular_ref.models.granular import GranularRegressor


def context_rules(model: GranularRegressor) -> Rules:
    """For each cluster: if the inputs are near its centre, the target is its context."""
    base = model.rule_base_
    names = labels(len(base.contexts))
    spans = np.ptp(model.input_range_, axis=0).tolist()
    target_span = float(np.ptp(model.target_range_))
    centres = model.cluster_centers_.tolist()
    rules = [
        Rule(
            f"R{r + 1}",
            tuple(map(Term, model.input_names_, centres[r], spans)),
            model.target_name_,
            names[t],
            Triangular(*base.contexts[t].tolist()),
            target_span,
            **(model.support_.of_rule(r) if model.support_ else {}),
        )
        for r, t in enumerate(base.owners)
    ]
    shift = number(base.bias, target_span)
    note = f"A bias of {shift} is added to {model.target_name_}."
    return Rules(tuple(rules), (note,) if base.bias else ())
