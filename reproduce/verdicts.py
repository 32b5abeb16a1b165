"""How near a table came, in figures and in one sentence."""

import numpy as np

from reproduce import fitted, published, runs
from reproduce.output import Row

NOT_RUN = "not run"
CONTROL = "no GA"  # the column of the same model, with its feet left where they were
#: The greatest mean errors that earn a verdict. They are our own conventions.
REPRODUCED = {"PI": 0.02, "MPa": 0.5}
MATCHED = 0.04
#: Moved feet must also be nearer than those of all but this share of random moves.
BY_CHANCE = 0.05
REACH = 1.0  # MPa, about as far as our protocol lets a foot move
TRIALS = 10_000


def is_misprint(paper: str, table: int, row: Row) -> bool:
    misprint = published.MISPRINTS.get((paper, table))
    return misprint is not None and misprint.items() <= row.items()


def counted(paper: str, table: int, rows: list[Row]) -> list[Row]:
    """The rows that a mean is over.

    It would be flattered by P = 2, where the papers print 0, and by the feet before the GA.
    """
    return [
        row
        for row in rows
        if row["ours"] != NOT_RUN
        and row.get("P") != 2
        and row.get("state") != "existing"
        and not is_misprint(paper, table, row)
    ]


def mean_error(rows: list[Row], column: str) -> float:
    return float(np.mean([abs(row[column] - row["published"]) for row in rows]))


def by_chance(rows: list[Row]) -> float:
    """How often feet that move at random, averaged over the seeds as ours are, come as near."""
    unmoved = np.array([row[CONTROL] - row["published"] for row in rows])
    shape = (TRIALS, len(runs.SEEDS), len(rows))
    moves = np.random.default_rng(0).uniform(-REACH, REACH, shape).mean(axis=1)
    errors = np.abs(unmoved + moves).mean(axis=1)
    return float(np.mean(errors <= mean_error(rows, "ours")))


def summary(paper: str, table: int, rows: list[Row]) -> Row:
    """A table's verdict, and the figures behind it."""
    rows = counted(paper, table, rows)
    unit = "MPa" if "foot" in rows[0] else "PI"
    error = mean_error(rows, "ours")
    closest = mean_error(rows, "fitted") if "fitted" in rows[0] else None
    control = mean_error(rows, CONTROL) if CONTROL in rows[0] else None
    if error <= REPRODUCED[unit]:
        needs_no_ga = control is not None and control <= REPRODUCED[unit]
        verdict = "reproduced"
        if needs_no_ga:
            verdict = "passes without the GA too"
        elif unit == "MPa" and by_chance(rows) > BY_CHANCE:
            verdict = "no nearer than random moves"
    elif closest is not None and closest <= MATCHED and closest < error:
        verdict = "matched under a fitted reading"
    else:
        verdict = "not reproduced"
    return {
        "table": f"{paper} {table}",
        "verdict": verdict,
        "mean error": error,
        CONTROL: "" if control is None else control,
        "fitted reading": "" if closest is None else closest,
        "this table": "" if closest is None else fitted.role(paper, table),
        "unit": unit,
        "values": len(rows),
        "mean difference": float(np.mean([row["difference"] for row in rows])),
        "worst": max(abs(row["difference"]) for row in rows),
    }


def sentence(paper: str, table: int, rows: list[Row]) -> str:
    """The verdict, to stand above a table."""
    found = summary(paper, table, rows)
    unit = "of PI" if found["unit"] == "PI" else found["unit"]
    verdict = found["verdict"]
    words = (
        f"**{verdict[0].upper()}{verdict[1:]}:** over {found['values']} values, our protocol "
        f"is off by {found['mean error']:.3f} {unit} on average"
    )
    if role := found["this table"]:
        words += f", and the fitted reading by {found['fitted reading']:.3f} (this table {role})"
    if found[CONTROL] != "":
        words += f"; with the GA never run, our protocol is off by {found[CONTROL]:.3f}"
    if found["unit"] == "MPa":
        share = by_chance(counted(paper, table, rows))
        words += f"; random moves come as near in {share:.1%} of trials"
    if (paper, table) in published.MISPRINTS:
        words += "; one misprint is left out"
    return f"{words}."
