"""How little a match with mgfm's tables proves: two models that learn nothing."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from granular_ref import metrics
from granular_ref._support.arrays import Array
from reproduce import output, published, runs
from reproduce.output import Row
from reproduce.published import Setting


def on_noise(setting: Setting, seed: int) -> dict[str, float]:
    """Each PI of the fitted reading's flat model, with random numbers for its inputs."""
    X_train, X_test, y_train, y_test = runs.split(setting.paper, setting.dataset)
    rng = np.random.default_rng(seed)
    noise = [rng.uniform(size=X.shape) for X in (X_train, X_test)]
    model = runs.template(setting._replace(model="GFM"), seed, is_fitted=True)
    run = runs.score(model, noise[0], noise[1], y_train, y_test)
    return {"train": run.train, "test": run.test}


def best_constant(y: Array) -> tuple[float, float]:
    """The one interval with the greatest PI on these targets."""
    ordered = np.sort(y)
    first, last = np.triu_indices(len(y))
    pi = (last - first + 1) * (np.ptp(y) - (ordered[last] - ordered[first]))
    return ordered[first[pi.argmax()]], ordered[last[pi.argmax()]]


def noise_rows() -> Iterator[Row]:
    """For mgfm Tables 1 to 4, the mean errors of the summary beside that on noise."""
    summary = {row["table"]: row for row in output.read("summary")}
    tables = {
        f"mgfm {n}": [cell for cell in published.cells("mgfm", n) if cell.setting.P > 2]
        for n in (1, 2, 3, 4)
    }
    settings = dict.fromkeys(c.setting for cells in tables.values() for c in cells)
    jobs = list(product(settings, runs.SEEDS))
    done = dict(zip(jobs, runs.in_parallel(on_noise, jobs, "Noise")))
    for name, cells in tables.items():
        errors = [
            np.mean([done[setting, seed][part] for seed in runs.SEEDS]) - pi
            for setting, part, pi in cells
        ]
        yield {
            "table": name,
            "our protocol": float(summary[name]["mean error"]),
            "fitted reading": float(summary[name]["fitted reading"]),
            "noise inputs": float(np.abs(errors).mean()),
        }


def constant_row(dataset: str) -> Row:
    *_, y_train, y_test = runs.split("mgfm", dataset)
    interval = np.tile(best_constant(y_train), (len(y_test), 1))
    cells = [c for c in published.cells("mgfm", 5) if c.setting.dataset == dataset]
    return {
        "data": dataset,
        "one constant granule": metrics.performance_index(y_test, interval),
        "published flat": max(c.pi for c in cells if c.setting.model == "GFM"),
        "published best tree": max(c.pi for c in cells if c.setting.model == "MGFM"),
    }


def main() -> None:
    output.publish(
        "control_noise",
        "Mean error in PI, beside that of a flat model whose inputs are random numbers.",
        list(noise_rows()),
    )
    output.publish(
        "control_constant",
        "Test PI of one granule for every row, chosen on the training rows, beside mgfm Table 5.",
        list(map(constant_row, filter(runs.is_available, published.SECONDS))),
    )


if __name__ == "__main__":
    main()
