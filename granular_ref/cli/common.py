"""What the commands share."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from granular_ref import (
    AdditiveGranularRegressor,
    RefinedGranularRegressor,
    datasets,
    storage,
)
from granular_ref._support.arrays import Array
from granular_ref._support.files import write_atomically
from granular_ref.beyond.inflation import FOLLOWED
from granular_ref.cli.arguments import DECIMALS, SEPARATORS
from granular_ref.cli.progress import say, stage
from granular_ref.inputs.intake import prediction_rows
from granular_ref.inputs.training import Rows
from granular_ref.models.base import GranularModel
from granular_ref.tables.prediction import Inputs, read_inputs
from granular_ref.tables.reading import Source
from granular_ref.tables.table import Options, lines


def options(arguments: Namespace) -> Options:
    """What the user has said of the file."""
    return Options(
        SEPARATORS.get(arguments.separator),
        DECIMALS.get(arguments.decimal),
        arguments.encoding,
        arguments.sheet,
        arguments.header,
        arguments.missing,
        arguments.dates and arguments.dates == "day-first",
    )


def source(data: str) -> tuple[Source, str]:
    """The file or the bundled set that DATA names, and such a set's target."""
    if data in datasets.NAMES and not Path(data).is_file():
        X, y = datasets.load(data, return_X_y=True, as_frame=True)
        return X.join(y), y.name
    return data, ""


def load_model(path: str) -> GranularModel:
    """A saved model that has rules."""
    model = storage.load(path)
    if not isinstance(model, GranularModel):
        raise ValueError(
            f"{path} holds a {type(model).__name__}, not a granular model."
        )
    return model


def open_rows(arguments: Namespace) -> tuple[GranularModel, Inputs, Rows]:
    """MODEL, DATA as read for it, and the rows that it can answer. Says what is amiss."""
    check_outputs([arguments.output], [arguments.data, arguments.model])
    model = load_model(arguments.model)
    data, _ = source(arguments.data)
    with stage(f"Reading {arguments.data}"):
        inputs = read_inputs(data, model, options(arguments), arguments.keep)
    table = inputs.table
    for name in arguments.keep:
        table.column(name)
    if not inputs.usable.any():
        raise ValueError(" ".join(["No row can be predicted.", *table.notes[-3:]]))
    X = inputs.X if inputs.usable.all() else inputs.X[inputs.usable]
    if not hasattr(model, "feature_names_in_"):
        X = X.set_axis(range(X.shape[1]), axis=1)
    rows = prediction_rows(model, X)
    low, high = model.input_range_.copy()
    if (
        isinstance(model, AdditiveGranularRegressor | RefinedGranularRegressor)
        and (clock := model._columns().clock_input) is not None
    ):
        high[clock] += FOLLOWED * (high - low)[clock]  # it was fitted for these
    for column, span in zip(model._columns().columns, model._columns().spans):
        if len(column.codes):  # these have no range, and an unseen one has its own note
            low[span], high[span] = -np.inf, np.inf
    if (outside := ((low > rows.X) | (high < rows.X)).any(axis=1)).any():
        where = lines(table.frame.index[inputs.usable], outside)
        table.notes.append(f"Outside the training data, so less reliable: {where}.")
    for note in table.notes:
        say(note)
    return model, inputs, rows


def kept_columns(
    arguments: Namespace, inputs: Inputs, taken: Sequence[str]
) -> dict[str, Array]:
    """The columns that --keep names, as they are written."""
    table = inputs.table
    names = list(map(table.column, arguments.keep))
    if clash := {*names} & {*taken}:
        raise ValueError(f"--keep {clash.pop()} would repeat a column of the answer.")
    return {name: table.frame[name].to_numpy(object) for name in names}


def deliver(arguments: Namespace, text: bytes) -> None:
    """Write UTF-8 to --output, or else print it."""
    if arguments.output:
        write_atomically(arguments.output, text)
    else:
        sys.stdout.buffer.write(text)


def check_outputs(outputs: Sequence[str | None], inputs: Sequence[str]) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy a file in use."""
    taken = list(map(Path, inputs))
    for path in map(Path, filter(None, outputs)):
        for other in taken:
            if path.resolve() == other.resolve() or (
                path.exists() and other.exists() and path.samefile(other)
            ):
                raise ValueError(
                    f"Writing {path} would overwrite {other}; pick another name."
                )
        if path.exists() and not path.is_file():
            raise ValueError(f"Cannot write {path}: it is not a regular file.")
        if not os.access(path.resolve().parent, os.W_OK):
            raise ValueError(
                f"Cannot write {path}: its folder is missing or read-only."
            )
        taken.append(path)
