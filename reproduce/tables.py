"""Set our values beside a published table."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from reproduce import fitted, output, published, verdicts
from reproduce.output import Row
from reproduce.published import Setting
from reproduce.runs import is_available, runs

LEADING = ("dataset", "model", "split", "state", "foot", "published", "ours", "fitted")


def beside(value: float, ours: Sequence[float]) -> Row:
    """A published value, our mean and spread over the seeds, and the difference."""
    mean = float(np.mean(ours))
    sd = float(np.std(ours, ddof=1)) if len(ours) > 1 else np.nan
    return {
        "published": float(value),
        "ours": mean,
        "sd": sd,
        "difference": mean - value,
    }


def compare(paper: str, table: int) -> list[Row]:
    """One row per cell: the published PI, ours over the seeds, and the difference."""
    cells = published.cells(paper, table)
    present = set(filter(is_available, {cell.setting.dataset for cell in cells}))
    cells = [cell for cell in cells if cell.setting.dataset in present]
    done = runs((cell.setting for cell in cells), f"{paper} Table {table}")
    rows = []
    for setting, part, pi in cells:
        ours = [getattr(run, part) for run in done[setting]]
        rows.append({**setting._asdict(), "split": part, **beside(pi, ours)})
    return rows


def with_fitted(rows: list[Row]) -> list[Row]:
    """Add the PI under the fitted reading, to a table in which that changes anything."""
    settings = list(map(setting_of, rows))
    if not any(map(fitted.differs, settings)):
        return rows
    done = runs(settings, "Fitted reading", is_fitted=True)
    return [
        row
        | {"fitted": float(np.mean([getattr(run, row["split"]) for run in done[s]]))}
        for row, s in zip(rows, settings)
    ]


def with_control(rows: list[Row]) -> list[Row]:
    """Add the PI with the GA never run, to a table of optimised models."""
    if not all(row["model"].startswith("Optimal") for row in rows):
        return rows
    settings = [setting_of(row).without_ga() for row in rows]
    done = runs(settings, "Without the GA")
    return [
        row | {verdicts.CONTROL: float(np.mean([run.test for run in done[setting]]))}
        for row, setting in zip(rows, settings)
    ]


def varying(rows: Sequence[Row]) -> list[str]:
    """The columns that tell rows apart."""
    return [key for key in rows[0] if len({row[key] for row in rows}) > 1]


def as_grid(rows: Sequence[Row]) -> list[Row]:
    """Lay the cells out as the papers do, P down and C across."""
    keys = [key for key in ("m", "contexts") if key in varying(rows)] + ["P"]
    formats = {
        "published": "{published:.4f}",
        "ours": "{ours:.4f} ± {sd:.3f}",
        "difference": "{difference:+.4f}",
    }
    if "fitted" in rows[0]:
        formats["fitted reading"] = "{fitted:.4f}"
    if verdicts.CONTROL in rows[0]:
        formats[verdicts.CONTROL] = f"{{{verdicts.CONTROL}:.4f}}"
    grid: list[Row] = []
    for head, group in groupby(rows, lambda row: {key: row[key] for key in keys}):
        line = list(group)
        for name, form in formats.items():
            label = head if name == "published" else dict.fromkeys(head, "")
            grid.append(
                label | {"": name} | {f"C = {r['C']}": form.format(**r) for r in line}
            )
    return grid


def setting_of(row: Row) -> Setting:
    """The setting that a row of `compare` reports on."""
    return Setting(*(row[field] for field in Setting._fields))


def listed(rows: Sequence[Row]) -> list[Row]:
    """The columns that vary, with the results before the settings."""
    keys = varying(rows)
    order = [key for key in LEADING if key in keys] + keys
    return [{key: row[key] for key in order} for row in rows]


def publish(
    paper: str,
    table: int,
    caption: str,
    rows: list[Row],
    shown: Sequence[Row] = (),
    extra: Sequence[Row] = (),
) -> list[Row]:
    """Publish a table under its number and its verdict, in which `extra` rows have no part."""
    every = [*rows, *extra]
    if (paper, table) in published.MISPRINTS:
        every = [
            row
            | {"note": "misprint" if verdicts.is_misprint(paper, table, row) else ""}
            for row in every
        ]
    heading = (
        f"{paper} Table {table}: {caption}\n\n{verdicts.sentence(paper, table, rows)}"
    )
    output.publish(f"{paper}_table_{table}", heading, every, shown or listed(every))
    return rows


def grid_table(paper: str, table: int, caption: str) -> list[Row]:
    """Rerun and publish a table of PI over P and C."""
    rows = with_control(with_fitted(compare(paper, table)))
    return publish(paper, table, caption, rows, as_grid(rows))


def list_table(paper: str, table: int, caption: str) -> list[Row]:
    """Rerun and publish a table with one PI to a line."""
    return publish(paper, table, caption, with_fitted(compare(paper, table)))


def feet_table(table: int, caption: str, setting: Setting) -> list[Row]:
    """Rerun and publish cgk Table 7 or 8: the inner feet before and after the GA."""
    models = [run.model for run in runs([setting])[setting]]
    found = {
        "existing": np.array([model.initial_contexts_ for model in models]),
        "optimal": np.array([model.contexts_ for model in models]),
    }
    rows = []
    for state, printed in published.FEET[table].items():
        for foot, value in zip(published.FOOT_NAMES, printed):
            context, corner = int(foot[1]) - 1, int(foot[2]) - 1
            unmoved = float(found["existing"][:, context, corner].mean())
            rows.append(
                {"state": state, "foot": foot}
                | beside(value, found[state][:, context, corner].tolist())
                | {verdicts.CONTROL: unmoved}
            )
    return publish("cgk", table, caption, rows)
