"""The figures that the papers print. The performance indices are in published.csv."""

import csv
from pathlib import Path
from typing import NamedTuple

#: cgk Tables 7 and 8. p13 is the third corner of the first context.
FOOT_NAMES = ["p13", "p21", "p23", "p31", "p33", "p41", "p43", "p51", "p53", "p61"]
_EXISTING = [17.8, 2.3, 33.3, 17.8, 48.9, 33.3, 64.4, 48.9, 79.9, 64.4]
FEET = {
    7: {
        "existing": _EXISTING,
        "optimal": [17.7, 1.6, 33.2, 18.2, 48.2, 64, 64, 49.9, 80.6, 65.1],
    },
    8: {
        "existing": _EXISTING,
        "optimal": [17.4, 3.3, 33.2, 18.5, 47.9, 34, 64.5, 49.6, 78.9, 65.1],
    },
}
#: Values that stay out of every mean, by paper and table.
MISPRINTS: dict[tuple[str, int], dict[str, object]] = {
    ("cgk", 7): {"foot": "p41", "state": "optimal"},
    ("cgk", 10): {"published": 0.5287},
}
#: The times of mgfm Table 5, in its order.
SECONDS = {
    "auto_mpg": [0.0133, 0.0132, 0.0127, 0.0104, 0.0400],
    "boston": [1.2834, 1.2634, 1.3044, 1.2937, 1.3427],
    "energy": [0.5562, 0.5472, 0.2561, 0.2834, 1.9887],
}


class Setting(NamedTuple):
    """All that the papers say of one fitted model."""

    paper: str
    dataset: str
    model: str
    m: float
    contexts: str
    P: int
    C: int

    def without_ga(self) -> Setting:
        """The same model, with its contexts left as they were made."""
        return self._replace(model=self.model.removeprefix("Optimal "))


class Cell(NamedTuple):
    """One printed PI."""

    setting: Setting
    split: str
    pi: float


def cells(paper: str, table: int) -> list[Cell]:
    """The cells of one table, in its order."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        rows = [
            r
            for r in csv.DictReader(file)
            if (r["paper"], int(r["table"])) == (paper, table)
        ]
    return [
        Cell(
            Setting(
                paper,
                r["dataset"],
                r["model"],
                float(r["m"]),
                r["contexts"],
                int(r["P"]),
                int(r["C"]),
            ),
            r["split"],
            float(r["pi"]),
        )
        for r in rows
    ]
