"""Find the table in the first lines of a file: its separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from granular_ref.columns import cells
from granular_ref.tables.table import Options, Request

HEAD_ROWS = 200
HEAD_LINES = 1000  # a row may run over several
HEAD_CHARACTERS = 10**7
FEW = 30  # rows, or cells of a row, that are enough to judge by
MAX_COLUMNS = 5000
SEPARATORS = ("\t", ";", "|", ",", " ")  # a space stands for any run of white space
WITHOUT_NUMBERS = 0.1  # the merit of even rows that hold none
FOR_SPACES = 0.85  # of the merit, since any other separator is less of an accident
YEARS = range(1901, 2100)
Grid = Sequence[Sequence[str]]


class Layout(NamedTuple):
    """What the first lines tell of a table."""

    separator: str
    decimal: str | None
    names: list[str]  # none, if there is no header
    numeric: list[int]  # the columns that hold numbers
    width: int  # the cells that a row should have
    widest: int
    first: int  # the rows above the data
    first_line: int  # of the data, from 1
    notes: list[str]


def locate(text: str, options: Options, request: Request) -> Layout:
    """Find the separator, the header if there is one, and the first row of data."""
    head = "\n".join(text[:HEAD_CHARACTERS].split("\n", HEAD_LINES)[:HEAD_LINES])
    # NumPy and others write the header as the last line of a comment.
    head = re.sub(r"\A((?:#.*\n)*)# (?=.*\n\s*[-+.]?\d)", r"\1", head)
    separator = options.separator or _separator_of(head, request)
    if not any(map(_filled, grid := _split(head, separator))):
        raise ValueError(f"The file has nothing in its first {HEAD_ROWS} lines.")
    if (widest := max(map(len, grid))) > MAX_COLUMNS:
        raise ValueError(
            f"The file has {widest:,} columns; the limit is {MAX_COLUMNS:,}."
        )
    numeric = _numeric_columns(grid)
    if options.header is None:
        header, first = _guess(grid, numeric, request)
    elif 0 <= options.header <= len(grid):
        header, first = options.header - 1, options.header
    else:
        raise ValueError(f"--header must be a line up to {len(grid)}, or 0 for none.")

    notes = [
        f"Line {i + 1} is left out: it is above the data ({words[:40]!r})."
        for i, row in enumerate(grid[:first])
        if i != header and (words := " ".join(" ".join(row).split()))
    ]
    names = [" ".join(name.split()) for name in grid[header]] if header >= 0 else []
    if not names:
        notes.append("The file has no header, so its columns are known by position.")
    body = [row for row in grid[first:] if _filled(row)]
    if separator in " \t" and names and _has_row_names(body, len(names)):
        names = ["", *names]
        notes.append(
            "The header is one name short, so column 1 is taken for row names."
        )
    lengths = sorted(map(len, body)) or [0]
    width = len(names) or lengths[len(lengths) * 3 // 4]
    numbers = (row[j] for row in body for j in numeric if j < len(row))
    decimal = options.decimal or cells.decimal_mark(numbers)
    line = 1 + first + sum(cell.count("\n") for row in grid[:first] for cell in row)
    return Layout(separator, decimal, names, numeric, width, widest, first, line, notes)


def _has_row_names(body: Grid, names: int) -> bool:
    """Whether each row starts with a label that has no name above it, as R writes them."""
    labels = {row[0] for row in body if len(row) == names + 1 and row[-1]}
    return len(labels) == len(body) > 0 and not cells.decimal_mark(labels)


def records(lines: Iterable[str], separator: str) -> Any:
    """A `csv.reader` of lines that have lost their ends."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    ended = (f"{line}\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True)


def _split(head: str, separator: str) -> Grid:
    return list(islice(records(head.split("\n"), separator), HEAD_ROWS))


def _separator_of(head: str, request: Request) -> str:
    """The separator that gives the most even rows, with the most numbers in them."""

    def merit(separator: str) -> float:
        try:
            rows = [row for row in _split(head, separator) if any(row)]
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        evenness = max(widths.values(), default=0) / max(len(rows), 1)
        last = (cell.strip() for row in rows[-FEW:] for cell in row[:FEW])
        sample = list(filter(None, last))
        sure = [0.5 if " " in cell else 1 for cell in sample if cells.marks(cell)]
        score = evenness * (WITHOUT_NUMBERS + sum(sure) / max(len(sample), 1))
        return score * FOR_SPACES if separator == " " else score

    alone = {cells.name_key(line.strip('" ')) for line in head.split("\n")[:FEW]}
    if request.every_row and len(request.keys) == 1 and request.keys & alone:
        return "\t"  # a model of one input, and a file of just that column
    best = max(SEPARATORS, key=merit)
    return best if merit(best) else "\t"


def _is_word(cell: str) -> bool:
    return cells.key(cell) not in cells.MISSING and not cells.marks(cell)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _numeric_columns(grid: Grid) -> list[int]:
    """The columns in which the later rows hold more numbers than words."""
    rows = [row for row in grid if _filled(row)]
    tally: Counter[int] = Counter()
    for row in rows[len(rows) // 2 :][-FEW:]:
        for j, cell in enumerate(row):
            tally[j] += bool(cells.marks(cell)) - _is_word(cell)
    return [j for j, lead in tally.items() if lead > 0]


def _is_remark(row: Sequence[str]) -> bool:
    """Whether a row is blank, a comment, Excel's note of the separator, or a ruling."""
    return bool(re.fullmatch(r"[-=:\s]*|(#\s|//|sep=).*", "".join(row), re.DOTALL))


def _is_named(row: Sequence[str], wanted: set[str], full: int) -> bool:
    """Whether a row is plainly the header, of a table with about `full` cells to a row."""
    names = [cell.strip() for cell in row if cell.strip()]
    whole = [int(name) for name in names if name.isdecimal() and len(name) < 5]
    counts = len(whole) > 2 and whole == list(range(whole[0], whole[0] + len(whole)))
    if counts and (whole[0] in YEARS or (whole[0] == 0 and len(whole) == len(names))):
        return True  # years, or the numbers that pandas gives unnamed columns
    # A small number could be the position of a column rather than its name.
    keys = {cells.name_key(n) for n in names if not n.isdecimal() or int(n) > len(row)}
    all_there = len(wanted) > 1 and wanted <= keys
    return all_there or (bool(wanted & keys) and 4 * len(names) >= 3 * full)


def _guess(grid: Grid, numeric: list[int], request: Request) -> tuple[int, int]:
    """The header's row, or -1, and the data's. A row with an expected name is the header.

    Failing that, it is the fullest row of words above the data. Rows above it are
    titles, and rows of words just below it, such as units, are not data.
    """
    counts = sorted(filter(None, map(_filled, grid)))
    full = counts[len(counts) // 2]

    def tally(row: Sequence[str]) -> tuple[int, int]:
        """The numbers and the words that a row has in the numeric columns."""
        entries = [row[j] for j in numeric if j < len(row)]
        return sum(bool(cells.marks(cell)) for cell in entries), sum(
            map(_is_word, entries)
        )

    above: list[int] = []
    for i, row in enumerate(grid):
        numbers, words = tally(row)
        if _is_named(row, request.keys, full):
            above = [i]
            break
        if 2 * _filled(row) > full and not _is_remark(row):
            if numeric and (numbers > words or not words):
                break
            above.append(i)
    fullness = {i: (_filled(grid[i]), sum(map(_is_word, grid[i]))) for i in above}
    header = max(above, key=fullness.__getitem__, default=-1)
    for i, row in enumerate(grid[header + 1 :], header + 1):
        numbers, words = tally(row)
        is_plain = not (words or _is_remark(row))
        is_gaps = is_plain and _filled(row) >= full
        if numbers or is_gaps or (header >= 0 and (request.every_row or is_plain)):
            return header, i
    return header, header + 1
