"""Judging models on held-out rows: scorers, the sweep over P and C, and comparisons."""

from granular_ref.adapters.wrappers import predict_granule
from granular_ref.beyond.coverage import CoverageByPart, coverage_by_part
from granular_ref.selection.comparing import compare
from granular_ref.selection.comparison import Comparison, corrected_interval
from granular_ref.selection.grid import Sweep, sweep
from granular_ref.selection.scorers import (
    SCORERS,
    coverage_scorer,
    pi_scorer,
    specificity_scorer,
)

__all__ = [
    "SCORERS",
    "Comparison",
    "CoverageByPart",
    "Sweep",
    "compare",
    "corrected_interval",
    "coverage_by_part",
    "coverage_scorer",
    "pi_scorer",
    "predict_granule",
    "specificity_scorer",
    "sweep",
]
