"""Checks on the data that an estimator is given: scikit-learn's, and a few more."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite, isnan
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_dataframe
from sklearn.base import BaseEstimator
from sklearn.utils.validation import (
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from granular_ref._support.arrays import CHUNK_ROWS, Array
from granular_ref._support.parameters import NotSaved

HOW_TO_ENCODE = (
    "granular_ref.columns.Encoding.fit(X).transform(X) turns a table into numbers."
)


def as_frame(data: Any) -> Any:
    """A pandas, polars or pyarrow table or column behind one interface, or else None."""
    if isinstance(data, np.ndarray | list):
        return None
    found = nw.from_native(data, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(found, nw.Series):
        return found.to_frame()
    return found if isinstance(found, nw.DataFrame) else None


def take_rows(data: Any, rows: Array) -> Any:
    """Some rows of an array, a list, or a table or column of any library, as the same kind."""
    if hasattr(data, "iloc"):
        return data.iloc[rows]
    found = nw.from_native(data, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(found, nw.DataFrame | nw.Series):
        return found[rows].to_native()
    return [data[row] for row in rows] if isinstance(data, list | tuple) else data[rows]


def input_name(label: Any) -> str:
    """A column's name, or x0, x1, ... for one that has only a number."""
    return label if isinstance(label, str) else f"x{label}"


def _column_names(data: Any, name: str) -> list[str]:
    """The names of a table's columns, once sure that they hold numbers.

    scikit-learn would turn dates into counts of some unit, and drop a mask.
    """
    if np.ma.is_masked(data):
        raise ValueError(f"{name} has masked values, which are as missing as NaN.")
    if isinstance(data, np.ndarray) and data.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or times; turn them into numbers.")
    if (frame := as_frame(data)) is None:
        return []
    for label, kind in frame.schema.items():
        if kind.is_numeric() or kind == nw.Boolean:
            continue
        where = f"The column {label!r} of {name}"
        if kind.is_temporal():
            raise ValueError(f"{where} holds dates or times; turn them into numbers.")
        try:
            np.array(frame.get_column(label).drop_nulls().to_list(), dtype=float)
        except (TypeError, ValueError) as error:
            advice = f". {HOW_TO_ENCODE}" if name == "X" else ""
            raise ValueError(f"{where} is not numeric: {error}{advice}") from None
    return list(map(input_name, frame.columns))


def _is_plain(data: Any, ndim: int) -> bool:
    """Whether `data` is an array of numbers, with nothing to convert."""
    plain = type(data) is np.ndarray and data.dtype.kind in "fiub"
    return plain and data.ndim == ndim and data.size > 0


def clustering_data(estimator: BaseEstimator, X: Any) -> Array:
    """Check rows to learn from, and record their columns. They become float64."""
    names = []
    if _is_plain(X, 2) and np.isfinite(X).all():  # scikit-learn's check would be slow
        rows = X
        estimator.n_features_in_ = X.shape[1]
    else:
        names = _column_names(X, "X")
        rows = validate_data(estimator, X, dtype=float)
    estimator.input_names_ = names or [f"x{j}" for j in range(rows.shape[1])]
    return rows.astype(float, copy=False)


def target_data(estimator: BaseEstimator, y: Any, count: int) -> Array:
    """Check the targets of `count` rows. They become float64."""
    if y is None:
        name = type(estimator).__name__
        raise ValueError(f"{name} requires y to be passed, but the target y is None.")
    if not _is_plain(y, 1):
        _column_names(y, "y")
        y = check_array(y, dtype=float, ensure_2d=False, input_name="y")
        y = column_or_1d(y, warn=True)
    target = y.astype(float, copy=False)
    if len(target) != count:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {count} and {len(target)}."
        )
    low, high = target.min(), target.max()
    if not (isfinite(low) and isfinite(high)):
        raise ValueError(f"Input y contains {'NaN' if isnan(low) else 'infinity'}.")
    if low == high:
        samples = "1 sample" if count == 1 else f"{count} samples"
        raise ValueError(
            f"The target is constant ({target[0]:g} in {samples}), "
            "so there is nothing to learn."
        )
    return target


def training_data(estimator: BaseEstimator, X: Any, y: Any) -> tuple[Array, Array]:
    """Check the rows and their targets, and record the columns."""
    rows = clustering_data(estimator, X)
    return rows, target_data(estimator, y, len(rows))


def plain_rows(estimator: BaseEstimator, X: Any) -> Array | None:
    """X, if it is finite numbers in the columns of the fit; otherwise None.

    scikit-learn's check takes many times as long as a short answer, so these skip it.
    They keep their dtype, and a long array is checked for NaN chunk by chunk.
    """
    expected = estimator.input_names_
    pandas = is_pandas_dataframe(X)
    labels = X.columns.tolist() if pandas else None
    if labels != (expected if hasattr(estimator, "feature_names_in_") else None):
        return None
    rows = X.to_numpy() if pandas else X
    if not (_is_plain(rows, 2) and rows.shape[1] == len(expected)):
        return None
    later = len(rows) > CHUNK_ROWS and not pandas  # a table's gaps may be welcome
    return rows if later or np.isfinite(rows).all() else None


def prediction_data(estimator: BaseEstimator, X: Any) -> Array:
    """Check rows of numbers against the columns seen in training."""
    if not hasattr(estimator, "input_names_"):
        check_is_fitted(estimator, "input_names_")
    if (rows := plain_rows(estimator, X)) is None:
        given = _column_names(X, "X")
        rows = validate_data(estimator, X, dtype=float, reset=False)
        require_order(given, estimator.input_names_)
    return rows


def require_order(given: list[str], expected: list[str]) -> None:
    """Refuse known columns out of place. scikit-learn compares only labels of text."""
    if any(a != b and a in expected for a, b in zip(given, expected)):
        raise ValueError(
            f"The columns must be in the same order as they were in fit: {expected}."
        )


def row_values(row: Any, names: list[str]) -> list[Any]:
    """The values of one row, which is a sequence or holds them by name."""
    if hasattr(row, "columns"):
        if len(row) != 1:
            raise ValueError(f"Expected one row; got {len(row)}.")
        row = next(as_frame(row).iter_rows(named=True))
    if hasattr(row, "keys"):
        values = {input_name(label): value for label, value in row.items()}
        if missing := [name for name in names if name not in values]:
            raise ValueError(f"The row lacks {missing}.")
        return [values[name] for name in names]
    cells = np.atleast_2d(np.asarray(row, dtype=object))
    if cells.shape != (1, len(names)):
        raise ValueError(
            f"Expected one row of {len(names)} inputs; got shape {cells.shape}."
        )
    return cells[0].tolist()


@contextmanager
def fresh_fit(estimator: BaseEstimator) -> Iterator[None]:
    """Forget the last fit, and bring it back if this one fails or is interrupted."""
    state = vars(estimator)
    before = dict(state)
    for name, value in before.items():
        if isinstance(value, NotSaved):
            raise ValueError(
                f"This model was saved without its {name}, {value.name}, since a model "
                f"file holds no code. Set {name} again before fitting."
            )
    for name in before:
        if name[-1] == "_" and name[0] != "_":
            del state[name]
    try:
        yield
    except BaseException:
        state.clear()
        state.update(before)
        raise
