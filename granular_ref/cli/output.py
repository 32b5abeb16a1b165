"""CSV that a spreadsheet opens as data."""

import io
import re
from collections.abc import Sequence
from typing import Any

from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref.columns import cells

#: Where a formula could begin: at a cell's start, or wherever another locale would split it.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-+=@－＋＝＠])""")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def _cell(value: Any) -> str | None:
    if not isinstance(value, str):
        return str(value).removesuffix(".0") if value == value else None
    value = _CONTROL.sub(" ", value).strip()
    if _FORMULA.search(value) and not cells.marks(value):
        return _FORMULA.sub(r"\1'", value)
    return value or None


def to_csv(names: Sequence[str], columns: Sequence[Array]) -> bytes:
    """Exact numbers, nothing for NaN, and an apostrophe before text that looks like a formula."""
    polars = require("polars", "cli")

    def series(column: Array) -> Any:
        if column.dtype.kind == "f":
            return polars.Series(column, nan_to_null=True)
        return polars.Series(list(map(_cell, column.tolist())), dtype=polars.String)

    header = polars.DataFrame([list(map(_cell, names))], orient="row")
    body = polars.DataFrame(
        {str(j): series(column) for j, column in enumerate(columns)}
    )
    buffer = io.BytesIO()
    for part in (header, body):
        part.write_csv(buffer, include_header=False)
    return buffer.getvalue()
