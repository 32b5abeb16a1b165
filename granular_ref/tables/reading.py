"""From a file to named columns of cells, each row with its line number."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from granular_ref._support.files import PathLike, check_size
from granular_ref.columns import cells
from granular_ref.tables.layout import Layout, locate, records
from granular_ref.tables.rows import leave_out_non_data
from granular_ref.tables.table import Options, Request, Table
from granular_ref.tables.text import WORKBOOKS, decode, sheet_as_csv

TOO_LONG = r"line \1 has \2 values, which is too many"
type Source = PathLike | pd.DataFrame
SPARE = 1  # column, in which a row that is too long shows
BLANKS = ["", "\t", "\u00a0"]
#: pandas takes these for gaps among numbers, which keeps such a column quick to read.
USUAL_GAPS = [*BLANKS, "NA", "N/A", "NaN", "nan", "NULL", "null", "?", "#N/A"]


def read_table(path: Source, options: Options, request: Request) -> Table:
    """Read a delimited text file or a workbook."""
    if isinstance(path, pd.DataFrame):
        lines = range(2, len(path) + 2)  # as if it were saved
        return Table(path.set_axis(lines).rename(columns=str), options)
    check_size(path)
    if Path(path).suffix.lower() in WORKBOOKS:
        text, notes, file = sheet_as_csv(path, options, request)
        options = replace(options, separator=",")
    else:
        text, notes, file = decode(path, options.encoding)
    try:
        layout = locate(text, options, request)
        frame = _parse(text, file, layout, request)
    except (csv.Error, pd.errors.ParserError) as error:
        cause = re.sub(r".*line (\d+), saw (\d+)", TOO_LONG, str(error).strip())
        raise ValueError(f"{path} is not a table: {cause}") from None
    if frame.empty:
        raise ValueError(f"{path} has no rows of data.")
    table = Table(
        frame, options, notes + layout.notes, layout.decimal, layout.separator
    )
    if not table.decimal:
        texts = frame[layout.numeric].select_dtypes(exclude="number")
        distinct = (str(cell) for j in texts for cell in texts[j].unique())
        table.decimal = cells.decimal_mark(distinct)
    leave_out_non_data(table, layout.names, request.every_row)
    _check_widths(table.frame, layout)
    table.frame = _named(table.frame, layout.names, request)
    return table


def _parse(
    text: str, file: Path | None, layout: Layout, request: Request
) -> pd.DataFrame:
    """The rows that are not blank, by line, with their cells by position."""
    verbatim = set(map(cells.name_key, request.verbatim))
    marks = {";": ",.", ",": ""}.get(layout.separator, ",")  # that may yet come
    in_doubt = not layout.decimal and any(mark in text for mark in marks)
    types = {}
    gaps = dict.fromkeys(range(layout.widest + SPARE), BLANKS)
    for j in range(layout.width):
        labels = [f"column {j + 1}", str(j + 1), *layout.names[j : j + 1]]
        is_verbatim = verbatim.intersection(map(cells.name_key, labels))
        if is_verbatim or in_doubt:
            types[j] = object
        elif j in layout.numeric and layout.separator != " ":
            gaps[j] = USUAL_GAPS
    read = partial(
        pd.read_csv,
        sep=r"\s+" if layout.separator == " " else layout.separator,
        decimal=layout.decimal or ".",
        names=list(gaps),
        skiprows=layout.first,
        index_col=False,
        dtype=types,
        na_values=gaps,
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        compression=None,
    )
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
            frame = read(file or io.BytesIO(text.encode()))
    except pd.errors.DtypeWarning:  # a column turned from numbers to text, far down
        frame = read(io.BytesIO(text.encode()), low_memory=False)
    long = [
        j
        for j, column in frame.select_dtypes(float).items()
        if _has_long_integers(column)
    ]
    if long:  # identifiers with a gap among them, which floats would run together
        frame[long] = read(
            io.BytesIO(text.encode()), dtype=types | dict.fromkeys(long, object)
        )[long]
    frame.index = _line_numbers(text, layout, len(frame))
    if len(empty := frame.index[frame.isna().all(axis=1)]):  # a row of NA is a row
        written = text.split("\n")
        padding = layout.separator + ' "' + "".join(BLANKS)
        frame = frame.drop([n for n in empty if not written[n - 1].strip(padding)])
    return frame


def _has_long_integers(column: pd.Series) -> bool:
    return 1e15 <= column.max() < 1e20 and not (column % 1).any()


def _line_numbers(text: str, layout: Layout, count: int) -> Sequence[int]:
    """The line of each of `count` rows. Refuses a stray quote."""
    first = layout.first_line
    if '"' not in text or text.count("\n", 0, -1) + 1 < first + count:
        return range(first, first + count)
    lines = text.split("\n")
    reader = records(lines[first - 1 :], layout.separator)
    starts = [first]
    for _ in islice(reader, count):
        starts.append(first + reader.line_num)
        spanned = list(filter(None, lines[starts[-2] - 1 : starts[-1] - 1]))
        are_rows = all(
            line.count(layout.separator) >= layout.width - 1 for line in spanned
        )
        if len(spanned) > 1 and are_rows and layout.separator != " ":
            raise ValueError(
                f"A quote opens on line {starts[-2]} and swallows the rows below."
            )
    return starts[:-1]


def _check_widths(frame: pd.DataFrame, layout: Layout) -> None:
    """Refuse rows whose cells may have slipped. Between spaces, a short one has too."""
    widths = np.zeros(len(frame), int)
    for j, column in frame.items():
        widths[column.notna()] = j + 1
    wrong = widths != layout.width if layout.separator == " " else widths > layout.width
    if wrong.any():
        raise ValueError(
            f"Line {frame.index[wrong][0]} has {widths[wrong][0]} values where "
            f"{layout.width} are expected. Each record must be one line, with quotes "
            "around any value that holds the separator."
        )


def _named(frame: pd.DataFrame, header: list[str], request: Request) -> pd.DataFrame:
    """The columns that have a name or a value, under their names."""
    names = dict(enumerate(header))
    kept = [j for j in frame if names.get(j) or frame[j].notna().any()]
    frame = frame[kept].rename(columns=lambda j: names.get(j) or f"column {j + 1}")
    for name, count in Counter(frame).items():
        if count > 1 and (
            not request.every_row or cells.name_key(name) in request.keys
        ):
            raise ValueError(f"More than one column is named {name!r}; rename one.")
    return frame.loc[:, ~frame.columns.duplicated()]
