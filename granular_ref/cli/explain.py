"""`granular-ref explain`."""

from argparse import Namespace

import numpy as np

from granular_ref.cli import common
from granular_ref.cli.output import to_csv
from granular_ref.cli.predict import CORNERS
from granular_ref.cli.progress import stage
from granular_ref.inputs.training import Rows
from granular_ref.models.base import GranularModel
from granular_ref.rules import explaining
from granular_ref.rules.markup import one_line
from granular_ref.tables.prediction import Inputs

SHOWN = 20


def run(arguments: Namespace) -> None:
    model, inputs, rows = common.open_rows(arguments)
    lines = inputs.table.frame.index[inputs.usable]
    if absent := [line for line in arguments.line if line not in lines]:
        raise ValueError(
            f"Line {absent[0]} of the file is not a row that can be predicted."
        )
    chosen = (
        lines.get_indexer(arguments.line) if arguments.line else np.arange(len(lines))
    )
    write = _as_csv if arguments.format == "csv" else _as_text
    with stage("Explaining"):
        text = write(arguments, model, inputs, rows, chosen)
    common.deliver(arguments, text)


def _as_text(
    arguments: Namespace,
    model: GranularModel,
    inputs: Inputs,
    rows: Rows,
    chosen: np.ndarray,
) -> bytes:
    kept = common.kept_columns(arguments, inputs, ())
    places = np.flatnonzero(inputs.usable)
    shown = chosen if arguments.line else chosen[:SHOWN]
    blocks = []
    for row in shown:
        names = [f"Line {inputs.table.frame.index[places[row]]}"]
        names += [f"{name} {cells[places[row]]}" for name, cells in kept.items()]
        explanation = explaining.explain(model, rows.take(np.array([row])))
        blocks.append(f"{one_line(', '.join(names))}: {explanation}")
    if rest := len(chosen) - len(shown):
        blocks.append(
            f"{rest:,} more rows: name them with --line, or use --format csv."
        )
    return ("\n\n".join(blocks) + "\n").encode()


def _as_csv(
    arguments: Namespace,
    model: GranularModel,
    inputs: Inputs,
    rows: Rows,
    chosen: np.ndarray,
) -> bytes:
    """A line for each row: its granule, the start, and what each column adds."""
    names = [*CORNERS, "start", *(f"from {name}" for name in model._columns().names)]
    kept = common.kept_columns(arguments, inputs, names)
    selected = rows.take(chosen)
    start, _, shares = model._breakdown(selected.X)
    places = np.flatnonzero(inputs.usable)[chosen]
    table = np.full((len(inputs.X), len(names)), np.nan)
    table[places] = np.column_stack(
        [model._answer(selected), np.full(len(chosen), start), shares]
    )
    listed = places if arguments.line else slice(None)
    return to_csv(
        [*kept, *names], [cells[listed] for cells in (*kept.values(), *table.T)]
    )
