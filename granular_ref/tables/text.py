"""Any file as delimited text."""

import codecs
import csv
import io
import re
from datetime import timedelta
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

import chardet
import python_calamine as calamine

from granular_ref._support.files import PathLike
from granular_ref.columns import cells
from granular_ref.tables.table import Options, Request

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
UTF_8 = ("ascii", "utf-8", "utf-8-sig")
ENCODINGS = (*UTF_8, "utf-16", "cp1252", "cp1251", "gb18030", "cp932", "cp949")
#: Numbers say nothing of an encoding, and would drown a table's few words.
FIGURES = b"0123456789.-\x1a"
#: Past so many bytes, only the first lines that are not ASCII are examined.
LONG_FILE = 2**20
SAMPLE_LINES = 10_000
TITLE_ROWS = 20
ADVICE = "A workbook must be named .xlsx or .xls; for other text, see --encoding."


class Text(NamedTuple):
    """A file's text, and notes on how it was had."""

    text: str
    notes: list[str]
    file: Path | None = None  # if pandas can read that as it is, on every core


def decode(path: PathLike, encoding: str | None) -> Text:
    """A text file. Any encoding but UTF-8 is named in the notes."""
    file = Path(path).resolve()
    raw = Path(path).read_bytes()
    words = b"" if encoding or raw.isascii() else _words(raw)
    # A Cyrillic word is a run of letters past ASCII. One alone, as in Ø25, is no sign of it.
    possible = [
        e for e in ENCODINGS if e != "cp1251" or re.search(rb"[\xc0-\xff]{2}", words)
    ]
    found = chardet.detect(words, include_encodings=possible, max_bytes=len(words) + 1)
    name = encoding or found["encoding"] or "utf-8"
    try:
        stream = io.TextIOWrapper(io.BytesIO(raw), name)
        written = stream.read()
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{path} is not plain text: {error}. {ADVICE}") from None
    if "\0" in written:
        raise ValueError(f"{path} is not plain text: it has NUL bytes. {ADVICE}")
    text = written.replace("\ufeff", "").rstrip("\x1a")
    if codecs.lookup(name).name not in UTF_8:
        return Text(text, [f"The file is read as {name}; see --encoding."])
    as_it_is = text == written and stream.newlines in ("\n", "\r\n") and file.is_file()
    return Text(text, [], file if as_it_is else None)


def _words(raw: bytes) -> bytes:
    """A file without its numbers. Letters that a number kept apart stay apart."""
    if len(raw) > LONG_FILE:
        lines = filterfalse(bytes.isascii, io.BytesIO(raw))
        raw = b"".join(islice(lines, SAMPLE_LINES))
    return re.sub(rb"(?<=[\x80-\xff])[0-9.-]", b" ", raw).translate(None, FIGURES)


def sheet_as_csv(path: PathLike, options: Options, request: Request) -> Text:
    """The sheet that was asked for or has the expected names, and a note of any choice."""
    try:
        with calamine.CalamineWorkbook.from_path(Path(path)) as book:
            sheets = {
                name: book.get_sheet_by_name(name).to_python(
                    False, preserve_errors=True
                )
                for name in book.sheet_names
            }
    except calamine.CalamineError as error:
        raise ValueError(f"{path} is not a readable workbook: {error}") from None

    wanted = options.sheet
    write = partial(_cell, mark=options.decimal or ".")

    def fits(name: str) -> bool:
        if wanted:
            return cells.key(name) == cells.key(wanted)
        top = (write(cell) for row in sheets[name][:TITLE_ROWS] for cell in row)
        return not request.keys.isdisjoint(map(cells.name_key, top))

    filled = list(filter(sheets.get, sheets))
    choices = list(filter(fits, filled)) or ([] if wanted else filled)
    if len(choices) != 1:
        raise ValueError(f"Pick one sheet with --sheet; those with data are {filled}.")
    buffer = io.StringIO()
    rows = (map(write, row) for row in sheets[choices[0]])
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    notes = [f"The sheet {choices[0]!r} is read."] if len(filled) > 1 else []
    return Text(buffer.getvalue(), notes)


def _cell(value: Any, mark: str) -> str:
    if isinstance(value, timedelta):
        value /= timedelta(days=1)  # as the workbook keeps it
    if isinstance(value, float):  # 1.125 as 1.1250, which cannot pass for thousands
        digits = re.sub(r"(?<=\.\d{3})$", "0", repr(value).removesuffix(".0"))
        return digits.replace(".", mark)
    return " ".join(str(getattr(value, "value", value)).split())  # an error has a value
