"""The papers' claims, on their split (5 seeds) and on 20 random halvings.

Each figure is the first model's less the second's. The interval is a 95% t interval
of the mean over the random splits, corrected for their overlap (Nadeau and Bengio, 2003),
and it gives the verdict. "Undecided" is no evidence against a claim.
"""

import warnings
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from granular_ref import (
    AggregatedGranularRegressor,
    OptimizedGranularRegressor,
    metrics,
    selection,
)
from granular_ref.clustering.merging import MergedCentresWarning
from granular_ref.selection.comparison import Difference
from reproduce import output, published, runs
from reproduce.output import Row
from reproduce.published import Setting

SPLITS = 2 if output.DRAFT else 20
TEST_SHARE = 0.5


class Entrant(NamedTuple):
    """A setting of a paper, with changes; or one of `DEFAULTS` on its data."""

    setting: Setting
    changes: tuple[tuple[str, Any], ...] = ()
    is_fitted: bool = False


class Claim(NamedTuple):
    """That `first` does better than `second` on a measure."""

    text: str
    first: Entrant
    second: Entrant
    measure: str = "test PI"
    reading: str = "our protocol"


DEFAULTS: dict[str, Callable[[], Any]] = {
    "default aggregated": AggregatedGranularRegressor,
    "default optimised": lambda: OptimizedGranularRegressor(
        AggregatedGranularRegressor()
    ),
}
BETTER = {"test PI": "higher", "ms to fit": "lower", "parameters": "lower"}


#: Each reading of mgfm: the changes to its tree, and whether it was fitted to the tables.
TREES: dict[str, tuple[tuple[tuple[str, Any], ...], bool]] = {
    "our protocol: cascaded, in the paper's number of nodes": ((), False),
    "two inputs to a level, likewise": ((("structure", "cascaded_by_twos"),), False),
    "fitted: cascaded, with every input": ((), True),
}


def mgfm_claims() -> Iterator[Claim]:
    cells = sorted(published.cells("mgfm", 5), key=lambda cell: cell.pi)
    best = {(cell.setting.dataset, cell.setting.model): cell.setting for cell in cells}
    for dataset in filter(runs.is_available, published.SECONDS):
        for reading, (changes, is_fitted) in TREES.items():
            tree = Entrant(best[dataset, "MGFM"], changes, is_fitted)
            flat = Entrant(best[dataset, "GFM"], (), is_fitted)
            twin = Entrant(tree.setting._replace(model="GFM"), (), is_fitted)
            for text, other, measure in [
                ("beats the flat model of Table 5", flat, "test PI"),
                ("beats a flat model with its P, C and m", twin, "test PI"),
                ("is faster", flat, "ms to fit"),
                ("is smaller", flat, "parameters"),
            ]:
                yield Claim(f"mgfm: the tree {text}", tree, other, measure, reading)


def cgk_claims() -> Iterator[Claim]:
    for table in (9, 10):
        settings = dict.fromkeys(cell.setting for cell in published.cells("cgk", table))
        flat, aggregated, *optimised = map(Entrant, settings)
        base = flat.setting
        cfcm = Entrant(base, (("clustering", "cfcm"),))
        learned = Entrant(base, (("firing", "learned"), ("shrinkage", 0.01)))
        yield Claim("cgk: CGK beats CFCM, fired as in the tables", flat, cfcm)
        yield Claim("cgk: CGK beats CFCM, fired with its own norms", learned, cfcm)
        yield Claim("cgk: six contexts beat five", flat, Entrant(base._replace(P=5)))
        yield Claim("cgk: aggregating helps", aggregated, flat)
        for moved, kind in zip(optimised, ("flat", "aggregated")):
            unmoved = Entrant(moved.setting.without_ga())
            yield Claim(f"cgk: the GA helps the {kind} model", moved, unmoved)
        before, after = (Entrant(base._replace(model=name)) for name in DEFAULTS)
        yield Claim("ours: with the library's defaults, the GA helps", after, before)


def template(entrant: Entrant, seed: int | None) -> Any:
    if entrant.setting.model in DEFAULTS:
        return DEFAULTS[entrant.setting.model]().set_params(random_state=seed)
    model = runs.template(entrant.setting, seed, entrant.is_fitted)
    return model.set_params(**dict(entrant.changes))


def parameters(model: Any) -> int:
    counts = getattr(model, "regressor_", model).rules_.counts()
    return counts["premise parameters"] + counts["consequent parameters"]


def on_the_papers_split(entrant: Entrant, seed: int) -> dict[str, float]:
    parts = runs.split(entrant.setting.paper, entrant.setting.dataset)
    run = runs.score(template(entrant, seed), *parts)
    return {
        "test PI": run.test,
        "ms to fit": 1000 * run.seconds,
        "parameters": parameters(run.model),
    }


def on_random_splits(entrants: list[Entrant]) -> selection.Comparison:
    """Entrants on one data set. Their PI keeps the papers' convention for the range."""
    paper, dataset, *_ = entrants[0].setting
    with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
        return selection.compare(
            {entrant: template(entrant, None) for entrant in entrants},
            {dataset: runs.data(paper, dataset)},
            splits=SPLITS,
            test_size=TEST_SHARE,
            measures={
                "test PI": lambda trial: metrics.performance_index(
                    trial.y, trial.granules
                ),
                "ms to fit": lambda trial: 1000 * trial.seconds,
                "parameters": lambda trial: parameters(trial.model),
            },
            better=BETTER,
            n_jobs=-1,
            random_state=0,
        )


def verdict(gap: Difference) -> Row:
    """Whether a difference clears 0 in the way that is better."""
    return {
        "verdict": {"better": "holds", "worse": "fails"}.get(gap.verdict, "undecided"),
        "random splits": f"{gap.mean:+.3f} ± {gap.high - gap.mean:.3f}",
    }


def judge(claims: list[Claim]) -> Iterator[Row]:
    """One row for each claim about one data set."""
    entrants = list(dict.fromkeys(e for c in claims for e in (c.first, c.second)))
    jobs = [(entrant, seed) for entrant in entrants for seed in runs.SEEDS]
    measured = dict(zip(jobs, runs.in_parallel(on_the_papers_split, jobs, "Claims")))
    compared = on_random_splits(entrants)
    for text, first, second, name, reading in claims:
        dataset = first.setting.dataset
        a, b = (
            np.mean([measured[e, s][name] for s in runs.SEEDS]) for e in (first, second)
        )
        yield {
            "claim": text,
            "data": dataset,
            **verdict(compared.difference(dataset, first, second, name)),
            "reading": reading,
            "measure": name,
            "papers' split": f"{a:.3g} against {b:.3g}",
        }


def table() -> list[Row]:
    """Every claim, judged."""
    claims = [*mgfm_claims(), *cgk_claims()]
    by_data = groupby(claims, lambda claim: claim.first.setting[:2])
    return [row for _, group in by_data for row in judge(list(group))]


def main() -> None:
    output.publish("claims", __doc__.strip(), table())


if __name__ == "__main__":
    main()
