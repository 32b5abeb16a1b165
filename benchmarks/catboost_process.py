"""CatBoost, in a Python of its own, since it has no build for the package's Python.

`make` sets that up in .venv-catboost. Run as a script, this file serves the requests.
"""

import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any, Self

from sklearn.base import BaseEstimator, RegressorMixin

PYTHON = Path(__file__).parents[1] / ".venv-catboost" / "bin" / "python"


class CatBoost(RegressorMixin, BaseEstimator):
    """`CatBoostRegressor` at its defaults, on one thread."""

    def fit(self, X: Any, y: Any) -> Self:
        self.model_ = _ask(None, X, y)
        return self

    def predict(self, X: Any) -> Any:
        return _ask(self.model_, X, None)


@cache
def _server() -> Any:
    pipe = subprocess.PIPE
    return subprocess.Popen([PYTHON, __file__], stdin=pipe, stdout=pipe)


def _ask(model: bytes | None, X: Any, y: Any) -> Any:
    pickle.dump((model, X, y), _server().stdin)
    _server().stdin.flush()
    return pickle.load(_server().stdout)


@cache
def start() -> None:
    """Start the other Python, so that no timed fit waits for its imports."""
    CatBoost().fit([[0], [1]], [0, 1])


def _serve() -> None:
    from catboost import CatBoostRegressor

    while sys.stdin.buffer.peek():
        model, X, y = pickle.load(sys.stdin.buffer)
        if model is None:
            new = CatBoostRegressor(
                verbose=0, thread_count=1, allow_writing_files=False
            )
            reply = pickle.dumps(new.fit(X, y))
        else:
            reply = pickle.loads(model).predict(X, thread_count=1)
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
