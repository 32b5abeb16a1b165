"""Keep BLAS on one thread, while any thread of ours needs that."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController


class SharedLimit:
    """A limit on the whole process: the first thread in sets it, and the last lifts it."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.holders = 0
        self.limit: Any = None

    def __enter__(self) -> None:
        with self.lock:
            if not self.holders:
                self.limit = _libraries(shared=True).limit(limits=1)
                _release_control()
            self.holders += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.holders -= 1
            if not self.holders:
                self.limit.restore_original_limits()
                _release_control()


_SHARED = SharedLimit()


@cache
def _libraries(shared: bool) -> ThreadpoolController:
    """The BLAS libraries with one pool for the process, or those with one per thread."""
    blas = ThreadpoolController().select(user_api="blas")
    paths = [
        library["filepath"]
        for library in blas.info()
        if (library.get("threading_layer") == "pthreads") == shared
    ]
    return blas.select(filepath=paths)


def _release_control() -> None:
    """threadpoolctl 3.8 obeys only the thread that set a limit, until it lets go."""
    for library in _libraries(shared=True).lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()


@contextmanager
def one_thread() -> Iterator[None]:
    """Small matrices gain nothing from threads, whose number would change the bits."""
    with _SHARED, _libraries(shared=False).limit(limits=1):
        yield
