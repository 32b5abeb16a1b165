"""Figures. Each function draws on the matplotlib axes `ax`, or new ones, and returns them."""

from granular_ref.plots.inputs import effect, effects
from granular_ref.plots.model import consequents, contexts, prototypes, tree
from granular_ref.plots.results import (
    convergence,
    critical_difference,
    performance_grid,
    predictions,
    tradeoff,
)
from granular_ref.plots.tables import rule, rules

__all__ = [
    "consequents",
    "contexts",
    "convergence",
    "critical_difference",
    "effect",
    "effects",
    "performance_grid",
    "predictions",
    "prototypes",
    "rule",
    "rules",
    "tradeoff",
    "tree",
]
