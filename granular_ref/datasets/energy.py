"""The energy efficiency data, which the package does not carry."""

import hashlib
import os
from pathlib import Path
from urllib.request import urlopen

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref._support.extras import require
from granular_ref._support.files import write_atomically

URL = "https://archive.ics.uci.edu/static/public/242/data.csv"
MAX_BYTES = 2**20
COLUMNS = [
    "relative_compactness",
    "surface_area",
    "wall_area",
    "roof_area",
    "overall_height",
    "orientation",
    "glazing_area",
    "glazing_distribution",
    "heating_load",
    "cooling_load",
]
#: SHA-256 of the values in hundredths, so that any faithful copy passes.
FINGERPRINT = "28e0d15bd2e2922482c0de86a6d974d78c0c5167df42aec7615f6ca87b9de034"


def data_folder() -> Path:
    """Where the user keeps data: GRANULAR_REF_DATA, or ~/granular_ref_data."""
    return Path(
        os.environ.get("GRANULAR_REF_DATA") or "~/granular_ref_data"
    ).expanduser()


def fingerprint(values: Array) -> str:
    """A hash of a table's numbers, however they were written."""
    hundredths = np.rint(np.nan_to_num(values * 100)).astype("<i8")
    return hashlib.sha256(hundredths.tobytes()).hexdigest()


def _checked(values: Array, source: object) -> Array:
    if fingerprint(values) != FINGERPRINT:
        raise ValueError(
            f"{source} is not UCI's energy efficiency data: that has a header, then "
            "768 rows of 10 comma-separated numbers in the publisher's order."
        )
    return values


def _parse(text: str, source: object) -> Array:
    lines = [line for line in text.splitlines() if line.strip(", ")]
    rows = [line.split(",")[: len(COLUMNS)] for line in lines[1:]]
    try:
        values: Array = np.array(rows, dtype=float)
    except ValueError:
        values = np.empty(0)
    return _checked(values, source)


def table(download: bool = False) -> Array:
    """All ten columns, from energy.csv or UCI's ENB2012_data.xlsx in the data folder."""
    path = data_folder() / "energy.csv"
    workbook = data_folder() / "ENB2012_data.xlsx"
    if path.exists():
        return _parse(path.read_text("latin-1"), path)
    if workbook.exists():
        require("python_calamine", "cli")
        sheet = require("pandas", "cli").read_excel(workbook, engine="calamine")
        return _checked(
            sheet.dropna(how="all").to_numpy(float)[:, : len(COLUMNS)], workbook
        )
    if not download:
        raise FileNotFoundError(
            f"No energy.csv or ENB2012_data.xlsx in {data_folder()}. Put one there, set "
            'GRANULAR_REF_DATA, or call datasets.load("energy", download=True).'
        )
    with urlopen(URL, timeout=60) as response:
        text = response.read(MAX_BYTES).decode("latin-1")
    values = _parse(text, URL)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    return values
