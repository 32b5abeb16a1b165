"""Print a table, and write it to results/ as Markdown and CSV."""

import csv
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from granular_ref._support.files import write_atomically

RESULTS = Path("results")
#: One seed and two splits: enough to try out the site, and not to cite.
DRAFT = bool(os.environ.get("GRANULAR_REF_DRAFT"))
Row = dict[str, Any]


def _text(column: str, value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return (
        f"{value:g}"
        if column == "m"
        else f"{value:{'+' * ('difference' in column)}.4f}"
    )


def markdown(rows: Sequence[Row]) -> str:
    """A Markdown table whose columns also line up as plain text."""
    grid = [list(rows[0]), *([_text(*item) for item in row.items()] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*grid)]
    grid.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in grid)


def publish(
    name: str, caption: str, rows: Sequence[Row], shown: Sequence[Row] = ()
) -> None:
    """Write `rows` as name.csv. Print `shown`, or else `rows`, and write name.md."""
    RESULTS.mkdir(exist_ok=True)
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(RESULTS / f"{name}.csv", buffer.getvalue())
    if DRAFT:
        caption = f"**A draft, from one seed and two splits.** {caption}"
    page = f"{caption}\n\n{markdown(shown or rows)}"
    write_atomically(RESULTS / f"{name}.md", page)
    print(page, flush=True)


def read(name: str) -> list[dict[str, str]]:
    """The rows that `publish` wrote."""
    path = RESULTS / f"{name}.csv"
    if not path.exists():
        raise SystemExit(f"{path} is missing. Run `python -m reproduce` first.")
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
