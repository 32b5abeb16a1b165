"""Granular fuzzy models: rule-based regression that answers with a fuzzy number.

Names load on first use, so that the command line starts without scikit-learn.
"""

lazy from granular_ref import (
    datasets,
    genetic,
    granularity,
    metrics,
    plots,
    selection,
    submodels,
)
lazy from granular_ref.beyond.additive.estimator import AdditiveGranularRegressor
lazy from granular_ref.beyond.calibrated import CalibratedGranularRegressor
lazy from granular_ref.beyond.refined.estimator import RefinedGranularRegressor
lazy from granular_ref.clustering.backend import has_kernel
lazy from granular_ref.clustering.estimators import ContextFCM, ContextGK
lazy from granular_ref.granules.triangular import Triangular
lazy from granular_ref.models.aggregated import AggregatedGranularRegressor
lazy from granular_ref.models.granular import GranularRegressor
lazy from granular_ref.models.optimized import OptimizedGranularRegressor
lazy from granular_ref.models.tree import TreeGranularRegressor
lazy from granular_ref.storage import load, save

__version__ = "0.3.0"

__all__ = [
    "AdditiveGranularRegressor",
    "AggregatedGranularRegressor",
    "CalibratedGranularRegressor",
    "ContextFCM",
    "ContextGK",
    "GranularRegressor",
    "OptimizedGranularRegressor",
    "RefinedGranularRegressor",
    "TreeGranularRegressor",
    "Triangular",
    "datasets",
    "genetic",
    "granularity",
    "has_kernel",
    "load",
    "metrics",
    "plots",
    "save",
    "selection",
    "submodels",
]
