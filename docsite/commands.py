"""Simulated files for the pages on users' tasks, and the real output of their commands.

A page that includes generated/output-NAME.md gets the output of the `sh` block before it.
"""

import io
import re
import shlex
from collections.abc import Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

from docsite.equations import ROOT
from granular_ref.cli import main

COMMAND = re.compile(r'```sh\n([^`]*)```\n\n--8<-- "generated/(output-[\w-]+\.md)"')


def houses(rng: np.random.Generator, n: int = 800) -> pd.DataFrame:
    area = rng.uniform(40, 200, n).round()
    age = rng.integers(0, 80, n)
    town = rng.choice(["Avon", "Brook", "Cliff"], n)
    price = 3 * area * np.exp(-age / 200) * np.where(town == "Cliff", 1.3, 1)
    price *= rng.lognormal(0, 0.1, n)
    return pd.DataFrame(
        {"area": area, "age": age, "town": town, "price": price.round()}
    )


def visits(rng: np.random.Generator, patients: int = 40, each: int = 8) -> pd.DataFrame:
    patient = np.repeat(np.arange(patients), each)
    age = rng.integers(35, 80, patients)[patient]
    dose = rng.choice([0, 5, 10, 20], len(patient))
    pressure = 100 + 0.6 * age + 25 * np.exp(-dose / 4)
    pressure += rng.normal(0, 7, patients)[patient]
    pressure += rng.normal(0, 3, len(patient))
    names = [f"P{number + 1:02}" for number in patient]
    return pd.DataFrame(
        {"patient": names, "age": age, "dose": dose, "pressure": pressure.round()}
    )


def sales(rng: np.random.Generator) -> pd.DataFrame:
    date = pd.date_range("2023-01-01", "2026-01-03")
    price = rng.choice([4.0, 4.5, 5.0, 5.5], len(date))
    units = (
        250
        + 0.06 * np.arange(len(date))
        - 70 * (price >= 5)
        + 60 * (date.day_of_week >= 5)
    )
    units += -35 * np.cos(2 * np.pi * date.day_of_year.to_numpy() / 365)
    units += rng.normal(0, 15, len(date))
    return pd.DataFrame({"date": date, "price": price, "units": units.round()})


def loans(rng: np.random.Generator, n: int = 3000) -> pd.DataFrame:
    debt = rng.uniform(0, 60, n).round()
    owner = rng.choice(["yes", "no"], n)
    chance = expit(-3.5 + 0.2 * (debt - 40).clip(0) + 0.9 * (owner == "no"))
    defaulted = np.where(rng.random(n) < chance, "Yes", "No")
    return pd.DataFrame({"debt": debt, "owns_home": owner, "defaulted": defaulted})


def files() -> Iterator[tuple[str, str]]:
    """Each table as CSV, and its last three rows, without the target, to predict."""
    for simulate in (houses, visits, sales, loans):
        table = simulate(np.random.default_rng(0))
        name = simulate.__name__
        yield f"{name}.csv", table[:-3].to_csv(index=False, float_format="%g")
        yield (
            f"new_{name}.csv",
            table.iloc[-3:, :-1].to_csv(index=False, float_format="%g"),
        )


def output(commands: str) -> str:
    """What a terminal shows of these lines."""
    shown = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with redirect_stdout(shown), redirect_stderr(shown):
        for line in commands.splitlines():
            if main(shlex.split(line)[1:]):
                raise RuntimeError(f"This failed: {line}")
    shown.seek(0)
    return shown.read()


def snippets() -> Iterator[tuple[str, str]]:
    """The files to download, and the output of each command."""
    with TemporaryDirectory() as folder, chdir(folder):
        for name, text in files():
            Path(name).write_text(text, "utf-8")
            yield f"data/{name}", text
        for page in sorted((ROOT / "docs").glob("*.md")):
            for commands, name in COMMAND.findall(page.read_text("utf-8")):
                yield name, f"```text\n{output(commands)}```\n"
