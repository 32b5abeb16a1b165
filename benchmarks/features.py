"""Every operation of every estimator, and the command line: `make benchmark-features`."""

import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

import granular_ref as g
from benchmarks.common import best_times, duration, peak_bytes, record
from granular_ref._support.arrays import Array
from reproduce.output import Row

SHAPES = [(480, 7), (100_000, 7), (1_000_000, 7), (4000, 100)]
MODELS: dict[str, Any] = {
    "ContextFCM": g.ContextFCM(5, max_iter=50, tol=0),
    "ContextGK": g.ContextGK(5, max_iter=50, tol=0),
    "CFCM model": g.GranularRegressor(),
    "CGK model": g.GranularRegressor(clustering="cgk"),
    "tree": g.TreeGranularRegressor(),
    "searched tree": g.TreeGranularRegressor(structure="search"),
    "aggregated": g.AggregatedGranularRegressor(),
    "optimised": g.OptimizedGranularRegressor(),
    "calibrated": g.CalibratedGranularRegressor(),
    "additive": g.AdditiveGranularRegressor(),
    "refined": g.RefinedGranularRegressor(),
    "linear sub-model": g.submodels.LinearRegressor(),
    "MLP sub-model": g.submodels.MLPRegressor(),
    "RBF sub-model": g.submodels.RBFRegressor(),
}


def problem(n: int, d: int) -> tuple[Array, Array]:
    """Correlated inputs in a few groups, and a curved, noisy target."""
    rng = np.random.default_rng(0)
    groups = 2 * rng.normal(size=(9, d))
    mixing = np.eye(d) + rng.normal(size=(d, d)) / d
    X = groups[rng.integers(9, size=n)] + rng.normal(size=(n, d)) @ mixing
    return X, X[:, 0] + np.sin(X[:, 1]) * X[:, 2] - X[:, 3] / 2 + rng.normal(0, 0.5, n)


def framed(X: Array) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("input ")


def seconds(job: Callable[[], Any]) -> float:
    return best_times([job], budget=0.15, rounds=1)[0]


def predictor(model: Any) -> Callable[[Any], Any]:
    return getattr(model, "predict_granule", model.predict)


def measure(template: Any, X: Array, y: Array, path: Path) -> dict[str, float]:
    """Seconds for each operation, and the peak bytes of fitting and predicting."""
    seeds = {"random_state": 0} if hasattr(template, "random_state") else {}
    model, named = (clone(template).set_params(**seeds) for _ in range(2))
    frame = framed(X)
    jobs = {
        "fit": partial(model.fit, X, y),
        "fit, DataFrame": partial(named.fit, frame, y),
        "predict": partial(predictor(model), X),
        "predict, DataFrame": partial(predictor(named), frame),
        "one row": partial(predictor(model), X[:1]),
        "one row, DataFrame": partial(predictor(named), frame[:1]),
        "explain": lambda: str(model.explain(X[0])),
        "save": partial(g.save, model, path),
        "load": partial(g.load, path),
    }
    if not hasattr(model, "explain"):
        del jobs["explain"]
    found = {name: seconds(job) for name, job in jobs.items()}
    return found | {
        f"{name} memory": peak_bytes(jobs[name]) for name in ("fit", "predict")
    }


def command_line(X: Array, y: Array, folder: Path) -> Iterator[Row]:
    """Whole processes, beside one that only reads the file with pandas."""
    numbers = framed(X).assign(y=y)
    rng = np.random.default_rng(0)
    mixed = numbers.assign(
        town=rng.choice(["Oslo", "São Paulo", "Bern"], len(y)),
        id=[f"H{row}" for row in range(len(y))],
    )
    mixed.iloc[::50, 0] = np.nan
    data, model, answers = (str(folder / name) for name in ("d.csv", "m.json", "a.csv"))
    ours = ["-m", "granular_ref"]
    commands = {
        "pandas": ["-c", f"import pandas; pandas.read_csv({data!r})"],
        "fit": [*ours, "fit", data, "--target", "y", "--save", model],
        "predict": [*ours, "predict", model, data],
        "explain": [
            *ours,
            "explain",
            model,
            data,
            "--format",
            "csv",
            "--output",
            answers,
        ],
        "rules": [*ours, "rules", model],
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    jobs = [
        partial(run, [sys.executable, *arguments]) for arguments in commands.values()
    ]
    for kind, table in {"numbers": numbers, "with text and gaps": mixed}.items():
        table.to_csv(data, index=False, float_format="%.5f", na_rep="NA")
        times = dict(zip(commands, best_times(jobs, rounds=2)))
        yield {
            "file": f"{len(y):,} × {X.shape[1]}, {kind}",
            "predict / pandas": f"{times['predict'] / times['pandas']:.1f}x",
            **{name: duration(taken) for name, taken in times.items()},
        }


def operations(folder: Path) -> None:
    found = {}
    for shape in SHAPES:
        X, y = problem(*shape)
        found[shape] = {
            name: measure(model, X, y, folder / "m.json")
            for name, model in MODELS.items()
        }
        keys = [key for key in found[shape]["refined"] if "memory" not in key]
        rows = [
            {"estimator": name}
            | {key: duration(timings[key]) if key in timings else "" for key in keys}
            for name, timings in found[shape].items()
        ]
        record(f"operations_{shape[0]}x{shape[1]}", rows)
    small = found[SHAPES[1]]
    large = found[SHAPES[2]]
    growth = []
    for name, timings in large.items():
        ratios = {key: timings[key] / small[name][key] for key in timings}
        worst = max(ratios, key=ratios.__getitem__)
        size = 8 * np.prod(SHAPES[2])
        row = {
            "estimator": name,
            "most growth, 10⁵ to 10⁶ rows": f"{ratios[worst]:.1f}x ({worst})",
        }
        for task in ("fit", "predict"):
            row[f"{task} memory / input"] = f"{timings[f'{task} memory'] / size:.2f}"
        growth.append(row)
    record("growth", growth)


def backends() -> Iterator[Row]:
    """The kernel against `backend="numpy"`, and one row against scikit-learn."""

    def ratio(
        task: str,
        ours: Callable[[], Any],
        other: Callable[[], Any],
        name: str = "NumPy",
    ) -> Row:
        a, b = best_times([ours, other], rounds=2)
        return {
            "task": task,
            "kernel": duration(a),
            "other": f"{duration(b)} ({name})",
            "ratio": f"{b / a:.1f}x",
        }

    concrete = g.datasets.paper_split(*g.datasets.load("concrete", return_X_y=True))[
        ::2
    ]
    for clustering in ("cfcm", "cgk"):
        pair = [
            g.GranularRegressor(6, 4, clustering=clustering, backend=b, random_state=0)
            for b in ("kernel", "numpy")
        ]
        for label, (X, y) in [
            ("concrete", concrete),
            *((f"{n:,} × {d}", problem(n, d)) for n, d in SHAPES[:2]),
        ]:
            yield ratio(
                f"{clustering} fit, {label}", *(partial(m.fit, X, y) for m in pair)
            )
            yield ratio(
                f"{clustering} predict, {label}",
                *(partial(m.predict_granule, X) for m in pair),
            )
        X, y = concrete
        for label, rows in [("array", X), ("DataFrame", framed(X))]:
            jobs = (
                partial(m.fit(rows, y).predict, rows[:1])
                for m in (pair[0], LinearRegression())
            )
            yield ratio(
                f"{clustering} one row, {label}", *jobs, name="LinearRegression"
            )
        searches = [
            g.OptimizedGranularRegressor(m, generations=8, random_state=0) for m in pair
        ]
        yield ratio(
            f"{clustering} GA, concrete", *(partial(m.fit, X, y) for m in searches)
        )


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"), TemporaryDirectory() as scratch:
        record("backends", list(backends()))
        files = (command_line(*problem(*shape), Path(scratch)) for shape in SHAPES)
        record("command", [row for rows in files for row in rows])
        operations(Path(scratch))
