"""The array type, and work on long arrays in chunks."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite

Array = NDArray[Any]

CHUNK_ROWS = 4096


def thread_count(n_jobs: int | None) -> int:
    """Turn `n_jobs` into a number of threads: None is 1, and -1 is every core.

    Pools such as joblib's and Dask's tell their workers how many cores each may
    use through OMP_NUM_THREADS, and "every core" respects that.
    """
    if n_jobs is None or n_jobs > 0:
        return n_jobs or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    cores = int(allowed) if allowed.isdigit() else joblib.cpu_count()
    return max(1, cores + 1 + n_jobs)


def chunks(X: Array) -> Iterator[Array]:
    """The rows of X, a few thousand at a time."""
    return (X[rows] for rows in chunk_slices(len(X)))


def finite_chunk(X: Array, rows: slice) -> Array:
    """Some rows as float64, checked to be finite while they are in cache."""
    chunk = X[rows].astype(float, copy=False)
    if not np.isfinite(chunk).all():
        assert_all_finite(chunk, input_name="X")
    return chunk


def chunk_slices(count: int) -> list[slice]:
    """`count` rows, a few thousand at a time."""
    return [slice(start, start + CHUNK_ROWS) for start in range(0, count, CHUNK_ROWS)]


def map_chunks(
    function: Callable[[Array], Array],
    X: Array,
    width: int,
    threads: int = 1,
    dtype: type = float,
) -> Array:
    """Apply a row-wise function to X, a float64 chunk at a time; shape (n, width).

    Where there are several chunks, each is checked to be finite.
    """
    if len(X) <= CHUNK_ROWS:
        return function(X.astype(float, copy=False))
    out: Array = np.empty((len(X), width), dtype, order="F")

    def fill(rows: slice) -> None:
        out[rows] = function(finite_chunk(X, rows))

    each_chunk(fill, len(X), threads)
    return out


def each_chunk(work: Callable[[slice], None], count: int, threads: int) -> None:
    """Do some work on each chunk of `count` rows."""
    if threads == 1:
        for rows in chunk_slices(count):
            work(rows)
    else:
        with ThreadPoolExecutor(threads) as pool:  # per call, so that a fork is safe
            list(pool.map(work, chunk_slices(count)))


def spread_rows(count: int, most: int) -> Array:
    """At most `most` row numbers, spread over `count` rows without a period."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def block_diagonal(blocks: Sequence[Array]) -> Array:
    """Matrices along a diagonal. SciPy's takes longer than a whole search of ours."""
    ends = np.cumsum([(0, 0), *(block.shape for block in blocks)], axis=0).tolist()
    joined = np.zeros(ends[-1])
    for block, (top, left), (bottom, right) in zip(blocks, ends, ends[1:]):
        joined[top:bottom, left:right] = block
    return joined
