"""The papers' models beside three ordinary regressors: mean test PI and RMSE.

Every model has its default settings, and meets the same random halvings. An ordinary
regressor's intervals have one width, set on its held-out errors within the training half.
"""

import warnings
from typing import Any

from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression

from granular_ref import (
    AggregatedGranularRegressor,
    GranularRegressor,
    OptimizedGranularRegressor,
    TreeGranularRegressor,
    datasets,
    selection,
)
from granular_ref.clustering.merging import MergedCentresWarning
from granular_ref.submodels import RBFRegressor
from reproduce import output, runs

SPLITS = 2 if output.DRAFT else 5
DATA = ("auto_mpg", "boston", "concrete", "energy")
MODELS: dict[str, Any] = {
    "flat CFCM": GranularRegressor(),
    "tree": TreeGranularRegressor(),
    "flat CGK": GranularRegressor(clustering="cgk"),
    "aggregated": AggregatedGranularRegressor(),
    "optimised aggregated": OptimizedGranularRegressor(AggregatedGranularRegressor()),
    "linear regression": LinearRegression(),
    "RBF network": RBFRegressor(),
    "gradient boosting": HistGradientBoostingRegressor(),
}


def main() -> None:
    names = list(filter(runs.is_available, DATA))
    with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
        found = selection.compare(
            MODELS,
            {name: datasets.load(name, return_X_y=True) for name in names},
            splits=SPLITS,
            test_size=0.5,
            n_jobs=-1,
            random_state=0,
        )
    rows = [
        {"model": model}
        | {
            f"{label}, {name}": f"{found.scores[name][model][label.lower()].mean():.{places}f}"
            for label, places in [("PI", 3), ("RMSE", 2)]
            for name in names
        }
        for model in MODELS
    ]
    output.publish("baselines", __doc__.strip(), rows)


if __name__ == "__main__":
    main()
