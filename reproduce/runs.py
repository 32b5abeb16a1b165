"""Fit each setting under five fixed seeds, once, on every core."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

from sklearn.frozen import FrozenEstimator

from granular_ref import datasets, metrics
from granular_ref.clustering.merging import MergedCentresWarning
from granular_ref.selection import predict_granule, trials
from reproduce import cgk_protocol, fitted, mgfm_protocol
from reproduce.output import DRAFT
from reproduce.published import Setting

SEEDS = range(1 if DRAFT else 5)
PROTOCOLS = {"cgk": cgk_protocol, "mgfm": mgfm_protocol}


class Run(NamedTuple):
    """A fitted model, its PI on the training and the test rows, and its fitting time.

    `runs` keeps only the models that a table or figure reads: the first seed's and the GA's.
    """

    model: Any
    train: float
    test: float
    seconds: float


def in_parallel(
    function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], title: str
) -> list[Any]:
    """`function(*job)` for each job, on every core, with progress."""
    return trials.in_parallel(function, jobs, title, -1, progress=True)


@cache
def data(paper: str, dataset: str) -> tuple[Any, Any]:
    """X and y under a paper's protocol."""
    return PROTOCOLS[paper].data(dataset)


def split(paper: str, dataset: str) -> tuple[Any, Any, Any, Any]:
    """X_train, X_test, y_train and y_test under a paper's protocol."""
    return datasets.paper_split(*data(paper, dataset))


def is_available(dataset: str) -> bool:
    """Whether a data set is at hand. Only energy can be missing."""
    try:
        datasets.load(dataset)
    except FileNotFoundError:
        return False
    return True


def template(setting: Setting, seed: int | None, is_fitted: bool = False) -> Any:
    """The unfitted model for a setting, under our protocol or the fitted reading."""
    if is_fitted:
        return fitted.model(setting, seed)
    return PROTOCOLS[setting.paper].model(setting, seed)


def score(model: Any, X_train: Any, X_test: Any, y_train: Any, y_test: Any) -> Run:
    """Fit on the training rows, and measure PI on both parts."""
    start = perf_counter()
    with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
        model.fit(X_train, y_train)  # the papers fix m, whether centres merge or not
    seconds = perf_counter() - start
    return Run(
        model,
        metrics.performance_index(y_train, predict_granule(model, X_train)),
        metrics.performance_index(y_test, predict_granule(model, X_test)),
        seconds,
    )


def run(setting: Setting, seed: int, is_fitted: bool = False) -> Run:
    """One fit on the paper's split."""
    model = template(setting, seed, is_fitted)
    if "A-CGK" in setting.model:
        aggregated = model.estimator if "Optimal" in setting.model else model
        aggregated.submodels = _submodels(setting.dataset, seed, is_fitted)
    done = score(model, *split(setting.paper, setting.dataset))
    is_drawn = seed == 0 or "Optimal" in setting.model
    return done if is_drawn else done._replace(model=None)  # which is slow to send back


@cache
def _submodels(dataset: str, seed: int, is_fitted: bool) -> dict[str, Any]:
    """The fitted sub-models, which are the same under every P and C."""
    setting = Setting("cgk", dataset, "A-CGK-GM", 2.0, "uniform", 2, 2)
    model = score(template(setting, seed, is_fitted), *split("cgk", dataset)).model
    return {name: FrozenEstimator(each) for name, each in model.submodels_.items()}


_done: dict[tuple[Setting, int, bool], Run] = {}


def runs(
    settings: Iterable[Setting], title: str = "Fitting", is_fitted: bool = False
) -> dict[Setting, list[Run]]:
    """The five runs of each setting. Tables that share a setting share its runs."""
    wanted = {
        s: [(s, seed, is_fitted and fitted.differs(s)) for seed in SEEDS]
        for s in settings
    }
    jobs = [job for by_seed in wanted.values() for job in by_seed if job not in _done]
    _done.update(zip(jobs, in_parallel(run, jobs, title)))
    return {s: [_done[job] for job in by_seed] for s, by_seed in wanted.items()}
