"""From a model in format version 2 to the same in version 3, as plain JSON."""

from typing import Any

import numpy as np

#: Version 2 left a two-digit year to pandas, which took it within fifty years of the day.
FIRST_YEAR = 1977
HORIZON = 0.5


def migrate(old: Any) -> Any:
    """Any part of a file. Fitted models may stand anywhere in it."""
    if isinstance(old, list):
        return list(map(migrate, old))
    if not isinstance(old, dict):
        return old
    new = {
        key: value if key == "parameters" else migrate(value)
        for key, value in old.items()
    }
    if "inputs_named" not in new:
        return new
    if encoding := new.get("encoding"):
        encoding |= {"unit": None, "index": None}
        for column in encoding["columns"]:
            style = {
                "day_first": column.pop("day_first"),
                "first_year": FIRST_YEAR,
                "local": False,
            }
            column |= {"codes": [], "part": None, "dates": style}
    if new["kind"] in ("additive", "refined", "calibrated"):
        caution = new.pop("caution")
        new["inflation"] = caution and {
            "unknown_spreads": caution["doubts"],
            "period": caution["period"],
            "horizon": HORIZON,
        }
        new["coverage"] = new["parameters"]["coverage"]
        new["outcomes"] = None
        new.setdefault("importances", None)
    if new["kind"] == "refined":
        shift = new["rules"].pop("log_shift")
        new["rules"] |= {
            "link": "identity" if shift is None else "log",
            "shift": shift or 0,
        }
        new["summaries"] = new.pop("portraits")
    if new["kind"] == "additive":
        new["rules"] = rules = _scorecard(new["rules"], new["encoding"]["columns"])
        count = (
            len(rules["tables"]) + 1
        )  # the limits had an entry only if they could act
        new["support"] = {
            key: [*counts, 0][:count] for key, counts in new["support"].items()
        }
    return new


def _scorecard(old: dict[str, Any], columns: list[dict[str, Any]]) -> dict[str, Any]:
    """A curve is a table of one column, and a pair of conditions one of 2 × 2 values."""

    def cells(curve: dict[str, Any]) -> Any:
        column = columns[curve["column"] - 1]
        has_gaps = column["kind"] != "category" and len(column["usual"]) == 2
        return np.array([*curve["values"], *[curve["gap"]] * has_gaps], float)[:, None]

    def table(values: Any, *curves: dict[str, Any]) -> dict[str, Any]:
        axes = [
            {"column": c["column"], "points": c["points"], "shares": []} for c in curves
        ]
        return {"axes": axes, "values": values.tolist(), "errors": None, "rows": None}

    def of_pair(pair: dict[str, Any]) -> dict[str, Any]:
        curves = pair["first"], pair["second"]
        a, b = (np.hstack([cells(curve), 1 - cells(curve)]) for curve in curves)
        return table(a @ np.reshape(pair["values"], (2, 2)) @ b.T, *curves)

    widths = old["widths"]
    factors = zip(widths["conditions"], widths["factors"], strict=True)
    return {
        "link": "log" if old["multiplies"] else "identity",
        "base": old["base"],
        "tables": [
            *(table(cells(c), c) for c in old["curves"]),
            *map(of_pair, old["pairs"]),
        ],
        "widths": {
            **{key: widths[key] for key in ("modes", "below", "above")},
            "relative": old["multiplies"],
            "factors": [table(cells(c) * np.log(factor), c) for c, factor in factors],
        },
        "limits": old["limits"],
        "left_out": [],
    }
