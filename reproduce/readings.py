"""What each way of reading the papers does to the fit with their test tables."""

import warnings
from typing import Any

import numpy as np

from granular_ref import metrics
from granular_ref.clustering.merging import MergedCentresWarning
from reproduce import output, published, runs
from reproduce.output import Row
from reproduce.published import Cell

#: Each reading changes one thing in the protocol. "split" and "kind" act on the
#: scoring, "flexible" on the flexible contexts, and any other key is a parameter.
COMMON: dict[str, dict[str, Any]] = {
    "our protocol": {},
    "specificity as printed, exp(-width / range)": {"kind": "exponential"},
    "even rows train": {"split": "swapped"},
    "first half trains": {"split": "halves"},
    "quantile peaks for flexible contexts": {"flexible": "quantile"},
    "no bias": {"bias": False},
    "inputs not scaled": {"scale": False},
    "k-means++ start": {"init": "k-means++"},
    "one iteration": {"max_iter": 1},
}
READINGS = {
    "cgk": COMMON
    | {
        "clipped end contexts": {"ends": "clipped"},
        "firing with the learned norms": {"firing": "learned"},
        "1% shrinkage": {"shrinkage": 0.01},
        "CFCM for CGK": {"clustering": "cfcm"},
    },
    "mgfm": COMMON
    | {
        "extended end contexts": {"ends": "extended"},
        "incremental tree": {"structure": "incremental"},
        "aggregated tree": {"structure": "aggregated"},
        "two inputs to a level": {"structure": "cascaded_by_twos"},
        "two inputs to a level, not scaled": {
            "structure": "cascaded_by_twos",
            "scale": False,
        },
        "every input in the tree": {"max_nodes": None},
        "one node": {"max_nodes": 1},
    },
}
#: A mean over mgfm's 40 cells hardly varies with the seed. One of cgk's is a single cell.
SEEDS = {"cgk": runs.SEEDS, "mgfm": runs.SEEDS[:2]}


def error(cell: Cell, reading: dict[str, Any]) -> float:
    """Our mean test PI for one cell under a reading, less the published one."""
    setting = cell.setting
    changes = dict(reading)
    kind = changes.pop("kind", "linear")
    how = changes.pop("split", "paper")
    flexible = changes.pop("flexible", "flexible")
    if setting.contexts == "flexible":
        changes["contexts"] = flexible
    X, y = runs.data(setting.paper, setting.dataset)
    row = np.arange(len(y))
    train = {
        "paper": row % 2 == 0,
        "swapped": row % 2 == 1,
        "halves": row < len(y) / 2,
    }[how]
    scores = []
    for seed in SEEDS[setting.paper]:
        model = runs.template(setting, seed)
        for name, value in changes.items():
            setattr(model if hasattr(model, name) else model.estimator, name, value)
        with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
            granules = model.fit(X[train], y[train]).predict_granule(X[~train])
        scores.append(metrics.performance_index(y[~train], granules, kind=kind))
    return float(np.mean(scores)) - cell.pi


def columns(paper: str) -> dict[str, list[Cell]]:
    """The groups of published cells that the readings are judged on."""

    def part(table: int, *Ps: int) -> list[Cell]:
        return [cell for cell in published.cells(paper, table) if cell.setting.P in Ps]

    if paper == "cgk":
        return {
            "P = 2": part(1, 2),
            "Table 1, P ≥ 3": part(1, 3, 4, 5, 6),
            "Table 2, P ≥ 3": part(2, 3, 4, 5, 6),
            "Boston": published.cells(paper, 10)[1:2],
        }
    return {
        f"Table {table}, P = {low}, {low + 1}": part(table, low, low + 1)
        for table in (2, 4)
        for low in (3, 5)
    }


def compare(paper: str) -> list[Row]:
    """One row per reading."""
    groups = columns(paper)
    jobs = [
        (c, r)
        for r in READINGS[paper].values()
        for cells in groups.values()
        for c in cells
    ]
    errors = iter(runs.in_parallel(error, jobs, f"Readings of {paper}"))
    rows = []
    for name in READINGS[paper]:
        row = {"reading": name}
        for heading, cells in groups.items():
            gaps = np.array([next(errors) for _ in cells])
            row[heading] = f"{np.abs(gaps).mean():.3f} ({gaps.mean():+.3f})"
        rows.append(row)
    return rows


def main() -> None:
    for paper in READINGS:
        caption = (
            f"Readings of {paper}: mean absolute error in PI (and mean signed error)."
        )
        output.publish(f"{paper}_readings", caption, compare(paper))


if __name__ == "__main__":
    main()
