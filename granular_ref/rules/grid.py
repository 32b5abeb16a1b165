"""A table of numbers with labels on two sides, laid out to fit a page."""

from collections.abc import Iterator
from itertools import zip_longest
from textwrap import wrap
from typing import NamedTuple

from granular_ref.rules import markup

PAGE = 100  # columns
GUTTER = 2
SPLIT = 2  # lines, that it is worth to keep a table in one piece
FIRST = 16  # the least room for the labels on the left, so that short rules line up
LABEL = 24  # the room for a title, or for a column's label, before it wraps


class Grid(NamedTuple):
    """Cells by row and column. A side with no name has a single, blank label."""

    across: str
    down: str
    columns: list[str]
    rows: list[str]
    cells: list[list[str]]

    def transposed(self) -> Grid:
        """With its sides swapped."""
        cells = [list(line) for line in zip(*self.cells)]
        return Grid(self.down, self.across, self.rows, self.columns, cells)

    def table(self) -> markup.Table:
        """A heading, and then each row under its label."""
        title = ", by ".join(filter(None, [self.across, self.down]))
        body = ([label, *line] for label, line in zip(self.rows, self.cells))
        return [[title, *self.columns], *body]

    def parts(self, width: int) -> list[markup.Table]:
        """It as tables of at most this many characters across, with long labels down the side."""
        layouts = (list(grid._parts(width)) for grid in (self, self.transposed()))

        def cost(parts: list[markup.Table]) -> tuple[bool, int]:
            wraps = any(len(label) > LABEL for part in parts for label in part[0][1:])
            return wraps, sum(SPLIT + len(_lines(part, width)) for part in parts)

        return min(layouts, key=cost)

    def text(self) -> str:
        """It in lines that fit the page."""
        return "\n".join(
            line for part in self.parts(PAGE) for line in _lines(part, PAGE)
        )

    def _parts(self, width: int) -> Iterator[markup.Table]:
        labels, *columns = zip(*self.table())
        room = width - min(GUTTER + max(map(len, labels)), LABEL)
        part: list[tuple[str, ...]] = []
        for column in columns:
            if part and sum(map(_width, [*part, column])) > room:
                yield list(zip(labels, *part))
                part = []
            part.append(column)
        yield list(zip(labels, *part))


def _width(column: tuple[str, ...]) -> int:
    label, *cells = map(len, column)
    return GUTTER + max(min(label, LABEL), *cells)


def _lines(table: markup.Table, width: int) -> list[str]:
    """Labels on the left, and numbers to the right. Words that are too long wrap."""
    table = [list(map(markup.one_line, row)) for row in table]
    (title, *labels), *columns = zip(*table)
    widths = list(map(_width, columns))
    longest = max(min(len(title), LABEL), *(GUTTER + len(label) for label in labels))
    first = min(max(longest, FIRST), max(width - sum(widths), GUTTER + 3))
    lines = []
    if len(title) > first:
        lines, title = wrap(title, width), ""
    for row, indent in zip(
        [[title, *table[0][1:]], *table[1:]], ["", *["  "] * len(labels)]
    ):
        pieces = [
            wrap(row[0], first, initial_indent=indent, subsequent_indent=2 * indent)
        ]
        pieces += [wrap(cell, width - GUTTER) for cell, width in zip(row[1:], widths)]
        for label, *cells in zip_longest(*pieces, fillvalue=""):
            lines.append(
                (label.ljust(first) + "".join(map(str.rjust, cells, widths))).rstrip()
            )
    return lines
