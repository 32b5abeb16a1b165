"""From each lab's one source in labs/, its student's and its solved notebook."""

import ast
import inspect
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jupytext
from nbformat.v4 import new_code_cell

from docsite.equations import ROOT
from labs.checks.golden import GOLDEN

SOURCES = sorted((ROOT / "labs").glob("lab_*.py"))
BLANK = "raise NotImplementedError"
SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION", re.M | re.S)
IMPORT = re.compile(r"^from (labs\.checks\.\w+) import (\([^)]*\)|.*)", re.M)
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def notebook(source: Path, solved: bool) -> Any:
    """The notebook of a lab, which needs no file beside it."""
    book = jupytext.read(source, fmt="py:percent")
    book.metadata = {"kernelspec": KERNEL}
    cells = []
    for cell in book.cells:
        if "answer" in cell.metadata.get("tags", ()) and not solved:
            continue
        solution = cell.metadata.get("solution")
        cell.metadata = {}
        if checks := IMPORT.search(cell.source):
            cells.append(_hidden(f"# The checks.\n{_written_out(checks[0])}"))
            cell.source = IMPORT.sub("", cell.source).rstrip()
        elif solved and solution:
            cell.source = cell.source.replace(f"    {BLANK}", _body(solution))
        else:
            cell.source = SOLUTION.sub(r"\2" if solved else rf"\1{BLANK}", cell.source)
        cells.append(cell)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # in place of a random one
    book.cells = cells
    return book


def _hidden(code: str) -> Any:
    return new_code_cell(code, metadata={"jupyter": {"source_hidden": True}})


def _written_out(code: str) -> str:
    """Code with each module of checks in the place of its import."""

    def module(found: re.Match[str]) -> str:
        if found[1] == "labs.checks.golden":
            return f"GOLDEN = {GOLDEN!r}"
        text = inspect.getsource(pkgutil.resolve_name(found[1]))
        return _written_out(text.split("\n", 1)[1])  # without its docstring

    return IMPORT.sub(module, code)


def _body(path: str) -> str:
    """The statements of a function of the package, after its docstring."""
    text = inspect.getsource(pkgutil.resolve_name(path))
    function: Any = ast.parse(text).body[0]
    lines = text.splitlines()[function.body[0].end_lineno :]
    return "\n".join([f"    # As in {path}.", *lines])


def notebooks() -> Iterator[tuple[str, str]]:
    """Each notebook as JSON, with its place on the site."""
    for source in SOURCES:
        for ending, solved in [("", False), ("_solved", True)]:
            text = jupytext.writes(notebook(source, solved), fmt="ipynb")
            yield f"labs/{source.stem}{ending}.ipynb", text
