from collections.abc import Callable

from granular_ref._support.arrays import Array

class Run:
    def __init__(
        self,
        X: Array,
        offset: Array,
        factor: Array,
        centres: Array,
        roots: Array | None,
        m: float,
    ) -> None: ...
    def iterate(
        self,
        f: Array,
        shrinkage: float,
        max_iter: int,
        tol: float,
        leap: Callable[[float], None] | None,
        threads: int,
    ) -> tuple[float, int]: ...

def fire(
    X: Array,
    offset: Array,
    factor: Array,
    centres: Array,
    roots: Array | None,
    m: float,
    values: Array | None,
    out: Array,
    nearest: Array | None,
    strongest: Array | None,
) -> None: ...
def random_centres(X: Array, f: Array, draws: Array, m: float) -> Array: ...
def scaled_rows(X: Array, rows: Array, offset: Array, factor: Array) -> Array: ...
