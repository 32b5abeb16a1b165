"""The unfitted model that the options of `fit` ask for."""

from argparse import Namespace
from typing import Any

import granular_ref as library
from granular_ref.cli.arguments import BEST_PI
from granular_ref.columns.cells import name_key

#: The models that size themselves, by their names on the command line.
INTERVAL_MODELS = {
    "additive": "AdditiveGranularRegressor",
    "refined": "RefinedGranularRegressor",
}
WRAPPERS = {
    "tree": "TreeGranularRegressor",
    "aggregated": "AggregatedGranularRegressor",
    "optimized": "OptimizedGranularRegressor",
}


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def coverage(arguments: Namespace) -> float | None:
    """The share of rows that the chosen model is to cover, if any."""
    if arguments.coverage is None:
        return (
            library.AdditiveGranularRegressor().coverage
            if arguments.model in INTERVAL_MODELS
            else None
        )
    return None if arguments.coverage == BEST_PI else arguments.coverage


def directions(arguments: Namespace, inputs: list[str]) -> dict[str, int] | None:
    """What --rising and --falling say, by the inputs' own names."""
    by_key = {name_key(name): name for name in inputs}
    found: dict[str, int] = {}
    for option, direction in [("rising", 1), ("falling", -1)]:
        for given in getattr(arguments, option):
            if arguments.model != "additive":
                raise ValueError(f"--{option} is for the additive model.")
            if (
                name := given if given in inputs else by_key.get(name_key(given))
            ) is None:
                raise ValueError(
                    f"--{option} names {given!r}, which is not among the inputs {inputs}."
                )
            if found.setdefault(name, direction) != direction:
                raise ValueError(f"{name!r} cannot be both rising and falling.")
    return found or None


def build(name: str, arguments: Namespace) -> Any:
    """The model of this name, under the other options."""
    level = coverage(arguments)
    seed = arguments.seed
    sizes = _given(
        n_contexts=arguments.contexts,
        n_clusters=arguments.clusters,
        fuzzifier=arguments.fuzzifier,
    )
    if name in INTERVAL_MODELS:
        if sizes:
            raise ValueError(
                f"--contexts, --clusters and --fuzzifier need another --model than {name}."
            )
        options = _given(max_rules=arguments.max_rules) | {"coverage": level}
        return getattr(library, INTERVAL_MODELS[name])(random_state=seed, **options)
    if arguments.max_rules is not None:
        raise ValueError("--max-rules is for the additive and refined models.")
    clustering = "cfcm" if name in ("cfcm", "tree") else "cgk"
    model = library.GranularRegressor(clustering=clustering, random_state=seed, **sizes)
    if name in WRAPPERS:
        model = getattr(library, WRAPPERS[name])(model, random_state=seed)
    if level is None:
        return model
    return library.CalibratedGranularRegressor(model, coverage=level, random_state=seed)


def rivals(arguments: Namespace) -> dict[str, Any]:
    """The chosen model, and then those of ours that a report sets beside it."""
    found = {arguments.model: build(arguments.model, arguments)}
    for name, kind in INTERVAL_MODELS.items() if arguments.report else ():
        default = getattr(library, kind)(
            coverage=coverage(arguments), random_state=arguments.seed
        )
        found.setdefault(name, default)
    return found
