"""Each of the package's names that an example uses has an entry in the reference."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest

from docsite import labs
from tests.conftest import ROOT

REFERENCE = "".join(
    page.read_text("utf-8") for page in (ROOT / "site" / "reference").rglob("*.html")
)
PATHS = set(re.findall(r'<h\d id="(granular_ref\.[\w.]+)"', REFERENCE))
#: Methods and properties have headings, and plain attributes are listed under their class.
MEMBERS = {path.rpartition(".")[2] for path in PATHS} | set(
    re.findall(r"<b><code>(?:<[^>]*>)?(\w+)<", REFERENCE)
)


def examples():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        if "generated" not in page.parts:
            blocks = re.findall(
                r"```python(.*)\n((?s:.*?))```", page.read_text("utf-8")
            )
            shown = [code for how, code in blocks if "source=" in how or not how]
            code = re.sub(r".*# markdown-exec: hide\n", "", "".join(shown))
            yield pytest.param(code, id=str(page.relative_to(ROOT)))
    for source in labs.SOURCES:
        yield pytest.param(source.read_text("utf-8"), id=source.name)


def is_module(value):
    return isinstance(value, type(ast))


def documented():
    """The objects that have entries, by whatever path."""
    for path in PATHS:
        owner, _, name = path.rpartition(".")
        if is_module(home := pkgutil.resolve_name(owner)):
            yield getattr(home, name)


DOCUMENTED = list(map(id, documented()))


def attributes_of_ours():
    """The attributes that the package's classes define, and the examples' libraries lack."""
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    found = set()
    for file in Path(ROOT / "granular_ref").rglob("*.py"):
        text = file.read_text("utf-8")
        found |= set(re.findall(r"^    (?:def )?([a-z]\w*)[(:]", text, re.MULTILINE))
        found |= set(re.findall(r"self\.([a-z]\w*_)\b", text))
    others = [
        np,
        np.ndarray,
        np.linalg,
        np.random.Generator,
        pd.DataFrame,
        plt,
        plt.Axes,
    ]
    return found.difference(*map(dir, [*others, dict, list, Path]))


OURS = attributes_of_ours()


def missing(code):
    """The names in this code that the reference lacks."""
    nodes = list(ast.walk(ast.parse(code)))
    imported = {
        alias.asname or alias.name: pkgutil.resolve_name(f"{node.module}.{alias.name}")
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("granular_ref")
        for alias in node.names
    }
    used = {name: value for name, value in imported.items() if not is_module(value)}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    defined = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    members = set()
    for node in attributes:
        if is_module(module := imported.get(ast.unparse(node.value))):
            used[ast.unparse(node)] = getattr(module, node.attr)
        else:
            members.add(node.attr)
    absent = {name for name, value in used.items() if id(value) not in DOCUMENTED}
    return absent | (members & OURS) - defined - MEMBERS


@pytest.mark.parametrize("code", list(examples()))
def test_every_name_in_an_example_has_an_entry(code):
    assert missing(code) == set()


def test_a_name_with_no_entry_is_found():
    code = "from granular_ref.clustering import cgk\ncgk.has_shape(model.rule_base_.premises)"
    assert missing(code) == {"cgk.has_shape", "premises"}
