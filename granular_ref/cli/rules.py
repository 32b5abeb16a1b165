"""`granular-ref rules`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.cli.common import load_model
from granular_ref.cli.output import to_csv


def _spread(name: str, cells: list[Any]) -> Iterator[tuple[str, Array]]:
    """A column; or if its cells hold several numbers, a numbered column for each."""
    count = max((len(cell) for cell in cells if isinstance(cell, tuple)), default=0)
    if not count:
        yield name, np.array(cells, object)
    for i in range(count):
        entries = [
            c[i] if isinstance(c, tuple) and i < len(c) else np.nan for c in cells
        ]
        yield f"{name} ({i + 1})", np.array(entries, object)


def run(arguments: Namespace) -> None:
    rules = load_model(arguments.model).rules_
    if arguments.format == "csv":
        frame = rules.to_frame().reset_index()
        columns = dict(
            column for name in frame for column in _spread(name, frame[name].tolist())
        )
        text = to_csv([*columns], [*columns.values()]).decode()
    else:
        text = getattr(rules, f"to_{arguments.format}")()
    print(text.rstrip("\n"))
