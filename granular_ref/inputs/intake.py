"""From what the user passes, an array or a table, to checked rows."""

from contextlib import suppress
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, check_is_fitted, validate_data
lazy from sklearn.model_selection import TimeSeriesSplit

from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref._support.validation import (
    as_frame,
    clustering_data,
    input_name,
    plain_rows,
    prediction_data,
    require_order,
    row_values,
    target_data,
)
from granular_ref.columns import Encoding, cells, outcomes, values
from granular_ref.inputs.training import Rows, Training


def is_table(X: Any) -> bool:
    """Whether X is a pandas, polars or pyarrow table."""
    return as_frame(X) is not None and len(X.shape) == 2


def training_rows(
    model: Any, X: Any, y: Any, groups: Any, takes_tables: bool
) -> Training:
    """Check the data of a fit, and record its columns on the model.

    With `takes_tables`, X may hold text, dates and gaps, and y may hold two words.
    """
    name = getattr(y, "name", None)
    target = name if isinstance(name, str) and name else "y"
    if takes_tables:
        data = _encoded_rows(model, X, y, target)
    else:
        rows = clustering_data(model, X)
        named = hasattr(model, "feature_names_in_")
        y = target_data(model, y, len(rows))
        data = Training(rows, model.input_names_, named, y=y, target=target)
    if groups is None:
        return data
    return replace(data, groups=group_numbers(groups, len(data.y)))


def _encoded_rows(model: Any, X: Any, y: Any, target: str) -> Training:
    unknown = None
    if _has_gaps(X):
        X = require("pandas", "cli").DataFrame(X, dtype=float)
    if is_table(X) and min(X.shape):
        validate_data(model, X, skip_check_array=True)
        encoding, learner = Encoding.learned(X)
        _check_width(model, encoding.inputs)
        rows, unknown = encoding.encode([*learner.series.values()], learner.parsed)
    else:
        rows = clustering_data(model, X)
        _check_width(model, model.input_names_)
        encoding = Encoding.of_numbers(rows, model.input_names_)
    if isinstance(getattr(model, "cv", None), TimeSeriesSplit):
        encoding = encoding.in_order_of(rows)
    clock = encoding.clock_input
    words = outcomes.of(y)
    return Training(
        rows,
        encoding.inputs,
        hasattr(model, "feature_names_in_"),
        unknown,
        _if_needed(X, encoding, unknown),
        y=target_data(model, outcomes.as_numbers(y, words), len(rows)),
        outcomes=words,
        target=target,
        encoding=encoding,
        times=None if clock is None else rows[:, clock],
    )


def _has_gaps(X: Any) -> bool:
    """Whether X is rows of numbers with NaN, as scikit-learn makes of a table with gaps."""
    if type(X) is list or (type(X) is np.ndarray and X.dtype == object):
        with suppress(TypeError, ValueError):  # text is left to the encoding
            X = np.array(X, float)
    floats = type(X) is np.ndarray and X.dtype.kind == "f" and X.ndim == 2
    return floats and isnan(X.min(initial=0))


def _check_width(model: Any, inputs: list[str]) -> None:
    if len(inputs) > (most := getattr(model, "_max_inputs", np.inf)):
        raise ValueError(
            f"X has {len(inputs):,} inputs, counting one for each category; "
            f"the limit is {most:,}."
        )


def _if_needed(table: Any, encoding: Encoding, unknown: Array | None) -> Any:
    """The user's table, unless its inputs say all that it does."""
    return None if encoding.is_plain and unknown is None else table


def group_numbers(groups: Any, count: int) -> Array | None:
    """Any labels as numbers from 0. Each row without a label is a group of its own."""
    if groups is None:
        return None
    if (frame := as_frame(groups)) is not None and frame.shape == (count, 1):
        numbers = values.written(frame[:, 0]).numbered()
        alone = -1.0 - np.arange(count)
        return np.unique(
            np.where(np.isnan(numbers), alone, numbers), return_inverse=True
        )[1]
    labels = np.asarray(groups, object if isinstance(groups, list) else None)
    if labels.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"groups must hold one label for each of the {count} rows; "
            f"got shape {labels.shape}."
        )
    labels = labels.ravel()
    if labels.dtype.kind in "iubU":
        return np.unique(labels, return_inverse=True)[1]
    places: dict[Any, int] = {}
    keys = (values.label(label) or row for row, label in enumerate(labels.tolist()))
    return np.array([places.setdefault(key, len(places)) for key in keys])


def prediction_rows(model: Any, X: Any) -> Rows:
    """Check rows against the columns of a fitted model, and encode them as it did."""
    if not hasattr(model, "input_names_"):
        check_is_fitted(model, "input_names_")
    encoding = model.encoding_
    named = hasattr(model, "feature_names_in_")
    gaps = encoding is not None and _has_gaps(X)
    if not gaps and (encoding is None or encoding.is_plain):
        if (rows := plain_rows(model, X)) is not None:
            return Rows(rows, model.input_names_, named)
        if encoding is None or not is_table(X):
            return Rows(prediction_data(model, X), model.input_names_, named)
    if not gaps and _is_encoded(encoding, X):
        return Rows(check_array(X, dtype=float, input_name="X"), encoding.inputs, named)
    if is_table(X):
        table, columns = X, _model_columns(model, encoding, X)
    else:
        table = _as_table(encoding, X)
        columns = list(as_frame(table).iter_columns())
    rows, unknown = encoding.encode(encoding.with_index(columns, table))
    return Rows(
        rows, encoding.inputs, named, unknown, _if_needed(table, encoding, unknown)
    )


def single_row(model: Any, row: Any) -> Rows:
    """One checked row, from a sequence or from values by name."""
    encoding = model.encoding_
    labels = list(row.keys() if hasattr(row, "keys") else getattr(row, "columns", []))
    if encoding is None or (
        not labels if encoding.is_plain else labels == encoding.inputs != encoding.names
    ):
        x = [row_values(row, model.input_names_)]
        if not (encoding and encoding.is_plain and _has_gaps(x)):
            return Rows(
                check_array(x, dtype=float, input_name="row"), model.input_names_
            )
    table = _as_table(encoding, [row_values(row, encoding.features)]).infer_objects()
    if encoding.index and hasattr(row, "to_frame"):  # a Series is named by its index
        table = table.set_axis([row.name])
    elif encoding.index and hasattr(row, "set_axis"):
        table = table.set_axis(row.index)
    x, unknown = encoding.encode(
        encoding.with_index([*as_frame(table).iter_columns()], table)
    )
    return Rows(x, encoding.inputs, unknown=unknown)


def _is_encoded(encoding: Encoding, X: Any) -> bool:
    """Whether X already has an input for each category, as `Encoding.transform` gives."""
    if is_table(X):
        given = list(map(input_name, as_frame(X).columns))
        return given == encoding.inputs != encoding.names
    array = np.asarray(X)
    numeric = array.dtype.kind in "fiub" and array.shape[1:] == (len(encoding.inputs),)
    coded = any(cells.marks(level) for c in encoding.columns for level in c.levels)
    same_width = len(encoding.inputs) == len(encoding.features)
    return numeric and not (same_width and (coded or encoding.missing))


def _as_table(encoding: Encoding, X: Any) -> Any:
    array = np.asarray(X, dtype=None if isinstance(X, np.ndarray) else object)
    if array.shape[1:] != (len(encoding.features),) or not len(array):
        raise ValueError(
            f"X must be a table with the columns {encoding.features}; got shape {array.shape}."
        )
    return require("pandas", "cli").DataFrame(array, columns=encoding.features)


def _model_columns(model: Any, encoding: Encoding, table: Any) -> list[Any]:
    """The model's columns in a table. They must be in the order of the fit."""
    frame = as_frame(table)
    if not len(frame):
        raise ValueError("X has 0 samples, and at least 1 is needed.")
    if not encoding.from_file:
        if encoding.index in frame.columns:  # the dates may come as a column instead
            frame = frame.drop(encoding.index)
        validate_data(model, frame.to_native(), skip_check_array=True, reset=False)
        require_order(list(map(input_name, frame.columns)), encoding.features)
        return list(frame.iter_columns())
    # pandas numbers the columns of a file with no header from 0, and we from 1.
    names = [n if isinstance(n, str) else f"column {n + 1}" for n in frame.columns]
    places = {cells.name_key(name): j for j, name in enumerate(names)}
    places |= {name: j for j, name in enumerate(names)}
    found = [
        places.get(n, places.get(cells.name_key(n), -1)) for n in encoding.features
    ]
    if absent := [name for name, j in zip(encoding.features, found) if j < 0]:
        raise ValueError(f"X lacks the columns {absent}, which the model needs.")
    require_order(
        [name for _, name in sorted(zip(found, encoding.features))], encoding.features
    )
    return [frame[:, j] for j in found]
