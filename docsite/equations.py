"""Join each equation to its function, its test and its place in the docs."""

import ast
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import granular_ref
from granular_ref._support.equations import KEYS, REGISTRY
from granular_ref.clustering import cgk, methods
from granular_ref.genetic import GeneticAlgorithm
from granular_ref.models import inference
from granular_ref.models.rule_base import RuleBase
from granular_ref.models.tree import shapes

ROOT = Path(__file__).parents[1]
TESTS = ROOT / "tests" / "test_equations.py"
#: The code that the pages show, beside the numbered equations.
PATH = {
    "fit": granular_ref.GranularRegressor.fit,
    "cfcm": methods.CFCM,
    "cgk": methods.CGK.shaped,
    "covariance": cgk.fuzzy_covariance,
    "norm": cgk.norm_root,
    "answer": inference.answer,
    "firing": RuleBase.firing_strengths,
    "incremental": shapes.incremental,
    "aggregated": shapes.aggregated,
    "cascaded": shapes.cascaded,
    "tree": granular_ref.TreeGranularRegressor._fit,
    "submodels": granular_ref.AggregatedGranularRegressor._fit,
    "genetic": GeneticAlgorithm.maximise,
    "optimised": granular_ref.OptimizedGranularRegressor._fit_moved,
}


class Test(NamedTuple):
    name: str
    source: str


def functions() -> dict[str, Any]:
    """The function that declares each equation."""
    for module in pkgutil.walk_packages(granular_ref.__path__, "granular_ref."):
        import_module(module.name)
    return REGISTRY


def tests() -> dict[str, Test]:
    """The test that is marked with each equation."""
    text = TESTS.read_text("utf-8")
    found: dict[str, Test] = {}
    for node in ast.parse(text).body:
        for mark in getattr(node, "decorator_list", []):
            if isinstance(node, ast.FunctionDef) and ast.unparse(mark).startswith(
                "equation("
            ):
                test = Test(node.name, ast.get_source_segment(text, node) or "")
                found |= {ast.literal_eval(key): test for key in mark.args}
    return found


def anchor(key: str) -> str:
    return key.replace(" ", "-")


def section(key: str) -> str:
    """An equation's part of its paper's page, or nothing."""
    page = (ROOT / "docs" / "papers" / f"{key.split()[0]}.md").read_text("utf-8")
    found = re.search(
        rf"\{{#{anchor(key)}\}}\n(.*?)(?=^##|\Z)", page, re.DOTALL | re.MULTILINE
    )
    return found[1] if found else ""


def _equation_link(key: str) -> str:
    paper, number = key.split(maxsplit=1)
    title = f"({number})" if number.isdigit() else number.capitalize()
    return f"[{paper} {title}](../papers/{paper}.md#{anchor(key)})"


def _path(function: Any) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def _links(function: Any, test: Test) -> tuple[str, str]:
    return (
        f"[`{function.__name__}`][{_path(function)}]",
        f"[`{test.name}`](../reference/tests.md#{test.name})",
    )


def listing(code: Any) -> str:
    """The source of a function or class, under the name of its file."""
    file = code.__module__.replace(".", "/") + ".py"
    return f'```python title="{file}"\n{textwrap.dedent(inspect.getsource(code))}```'


def snippets() -> Iterator[tuple[str, str]]:
    """The card of each equation, the index, and the pages of functions and tests."""
    code = functions()
    checks = tests()
    for name, step in PATH.items():
        yield f"path-{name}.md", listing(step) + "\n"
    index = ["| Equation | Function | Test |", "|---|---|---|"]
    for key in KEYS:
        function, test = _links(code[key], checks[key])
        yield (
            f"{anchor(key)}.md",
            f"{listing(code[key])}\n\nReference: {function}. Test: {test}.\n",
        )
        index.append(f"| {_equation_link(key)} | {function} | {test} |")
    yield "index.md", "\n".join(index) + "\n"

    def back(table: dict[str, Any], entry: Any) -> str:
        return ", ".join(_equation_link(key) for key in KEYS if table[key] == entry)

    yield (
        "functions.md",
        "".join(
            f"::: {_path(f)}\n    options: {{heading_level: 2}}\n\nComputes {back(code, f)}.\n\n"
            for f in dict.fromkeys(code[key] for key in KEYS)
        ),
    )
    yield (
        "tests.md",
        "".join(
            f"## {t.name} {{#{t.name}}}\n\nChecks {back(checks, t)}.\n\n"
            f"```python\n{t.source}\n```\n\n"
            for t in dict.fromkeys(checks[key] for key in KEYS)
        ),
    )
