"""Granular fuzzy models: rule-based regression that answers with a fuzzy number.

Names load on first use, so that the command line starts without scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from granular_ref import (
        datasets,
        genetic,
        granularity,
        metrics,
        plots,
        selection,
        submodels,
    )
    from granular_ref.beyond.additive.estimator import AdditiveGranularRegressor
    from granular_ref.beyond.calibrated import CalibratedGranularRegressor
    from granular_ref.beyond.refined.estimator import RefinedGranularRegressor
    from granular_ref.clustering.backend import has_kernel
    from granular_ref.clustering.estimators import ContextFCM, ContextGK
    from granular_ref.granules.triangular import Triangular
    from granular_ref.models.aggregated import AggregatedGranularRegressor
    from granular_ref.models.granular import GranularRegressor
    from granular_ref.models.optimized import OptimizedGranularRegressor
    from granular_ref.models.tree import TreeGranularRegressor
    from granular_ref.storage import load, save

__version__ = "0.3.0"

_HOMES = {
    "AdditiveGranularRegressor": "beyond.additive.estimator",
    "AggregatedGranularRegressor": "models.aggregated",
    "CalibratedGranularRegressor": "beyond.calibrated",
    "ContextFCM": "clustering.estimators",
    "ContextGK": "clustering.estimators",
    "GranularRegressor": "models.granular",
    "OptimizedGranularRegressor": "models.optimized",
    "RefinedGranularRegressor": "beyond.refined.estimator",
    "TreeGranularRegressor": "models.tree",
    "Triangular": "granules.triangular",
    "has_kernel": "clustering.backend",
    "load": "storage",
    "save": "storage",
}
_MODULES = (
    "datasets",
    "genetic",
    "granularity",
    "metrics",
    "plots",
    "selection",
    "submodels",
)
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
