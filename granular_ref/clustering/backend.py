"""The way into the kernel. No other module imports it."""

import warnings
from functools import cache, partial

import numpy as np

from granular_ref._support.arrays import Array, thread_count
from granular_ref._support.parameters import check_option
from granular_ref._support.scaling import Scaling
from granular_ref.clustering import cfcm
from granular_ref.clustering.loop import Leap, Result
from granular_ref.clustering.prototypes import Prototypes
from granular_ref.clustering.settings import Settings

try:
    from granular_ref import _kernels
except ImportError:
    _kernels = None  # type: ignore[assignment]


def has_kernel() -> bool:
    """Whether the compiled kernel is installed. Without it, NumPy does the work."""
    return _kernels is not None


@cache
def _warn_once() -> None:
    warnings.warn(
        "granular_ref is running without its compiled kernel, on the slower NumPy "
        "path. Reinstall it with a C compiler present; to work inside the source "
        "folder, use `pip install -e .`. backend='numpy' silences this.",
        RuntimeWarning,
        stacklevel=1,
    )


def uses_kernel(backend: str) -> bool:
    """Whether `backend` leads to the kernel; warns if that is wanted but missing."""
    check_option("backend", backend, ("kernel", "numpy"))
    if backend == "kernel" and not has_kernel():
        _warn_once()
    return backend == "kernel" and has_kernel()


def scaled_rows(X: Array, rows: Array, scaling: Scaling) -> Array:
    """On the kernel: `scaling.apply(X[rows])`."""
    return _kernels.scaled_rows(X, rows, scaling.offset, scaling.factor)


def random_centres(X: Array, f: Array, draws: Array, m: float) -> Array:
    """On the kernel: `seeding.random_centres`."""
    return _kernels.random_centres(X, f, draws, m)


def iterate(
    X: Array,
    f: Array,
    scaling: Scaling,
    start: Prototypes,
    settings: Settings,
    leap: Leap | None,
) -> Result:
    """On the kernel: `loop.iterate` for the scaled rows with f > 0."""
    moving = start.copy()
    run = _kernels.Run(
        X,
        scaling.offset,
        scaling.factor,
        moving.centres,
        moving.roots,
        settings.fuzzifier,
    )
    J, steps = run.iterate(
        f,
        settings.method.shrinkage,
        settings.max_iter,
        settings.tol,
        partial(leap, moving) if leap else None,
        thread_count(settings.n_jobs),
    )
    return Result(moving, J, steps)


def shares(X: Array, scaling: Scaling, at: Prototypes, m: float, backend: str) -> Array:
    """The memberships of unscaled rows at f = 1, shape (n, c), on either backend."""
    if uses_kernel(backend):
        return fire(X, scaling, at, m)
    return cfcm.memberships(at.distances(scaling.apply(X)), np.ones(len(X)), m)


def fire(
    X: Array,
    scaling: Scaling,
    at: Prototypes,
    m: float,
    values: Array | None = None,
    nearest: Array | None = None,
    strongest: Array | None = None,
) -> Array:
    """On the kernel: `shares`, or `shares @ values` without storing the shares.

    `nearest` is filled with each row's least squared distance, and `strongest` with the
    cluster at that distance.
    """
    width = len(at) if values is None else values.shape[1]
    out = np.empty((len(X), width), order="F")
    _kernels.fire(
        X,
        scaling.offset,
        scaling.factor,
        at.centres,
        at.roots,
        m,
        values,
        out,
        nearest,
        strongest,
    )
    return out
