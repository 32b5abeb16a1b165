"""A reader who has the additive model's printed text, and nothing else."""

import re

import numpy as np
import pandas as pd
from scipy.special import expit

NUMBER = r"[-+]?\d[\d,]*\.?\d*(?:e[-+]?\d+)?"


def number(text):
    return float(text.replace(",", "").strip("×%()")) / (100 if "%" in text else 1)


def tables(text):
    """Each title, and its cells by (column label, row label)."""
    found = {}
    for line in text.splitlines():
        words = re.split(r" {2,}", line.strip())
        if not line.startswith(" "):
            title, columns = words[0], words[1:] or [""]
        elif columns == [""] and line.startswith("     "):
            columns = words
        else:
            row = words.pop(0) if len(words) > len(columns) else ""
            for column, word in zip(columns, words, strict=True):
                found.setdefault(title, {})[column, row] = number(word)
    return found


def degrees(labels, x):
    """Each row's degree under each label."""
    if x.dtype.kind not in "fi":
        return {label: x.isin(label.split(", ")).to_numpy() for label in labels}
    points = [label for label in labels if label != "missing"]
    at = list(map(number, points))
    found = {
        p: np.interp(x.fillna(0), at, own) * x.notna()
        for p, own in zip(points, np.eye(len(at)))
    }
    return found | {"missing": x.isna()}


def value(title, cells, X, scale):
    """A table's value at each row."""
    names = title.split(", by ")
    sides = [list(dict.fromkeys(labels)) for labels in zip(*cells)]
    found = []
    for labels in sides:
        if labels == [""]:
            found.append({"": 1})
            continue
        name = names.pop(0)
        x = X[name.removesuffix(" (as codes)")]
        found.append(degrees(labels, x.astype(str) if "(as codes)" in name else x))
    return sum(found[0][a] * found[1][b] * scale(v) for (a, b), v in cells.items())


def granules(text, X):
    """The answer and the interval of each row."""
    opening, *_, closing = sections = text.split("\n\n")
    prose = " ".join(closing.split())
    base = number(re.search(rf"starts? at ({NUMBER}),", opening)[1])
    multiplies, chances = "multiplies" in opening, "log-odds" in opening
    total = sum(
        value(title, cells, X, np.log if multiplies else float)
        for title, cells in tables(sections[1]).items()
    )
    cuts = re.search(r"cuts off any part of an interval that is (.*?)\. ", prose + " ")
    ends = dict(re.findall(rf"(under|over) ({NUMBER})", cuts[1] if cuts else ""))
    limits = number(ends.get("under", "-inf")), number(ends.get("over", "inf"))
    mode = base * np.exp(total) if multiplies else base + total
    mode = np.clip(expit(mode) if chances else mode, *limits)

    (_, spreads), *factors = tables(closing).items()
    factor = np.exp(sum(value(*own, X, np.log) for own in factors))
    marks = pd.DataFrame({"at": mode})
    below, above = (
        factor
        * value(
            "at",
            {(a, ""): v for (a, b), v in spreads.items() if b in (side, "")},
            marks,
            float,
        )
        for side in ("below", "above")
    )
    if chances:
        return expit(
            np.transpose([base + total - below, base + total, base + total + above])
        )
    if re.search(r"below .*%", closing):
        below, above = below * mode, above * mode
    return np.transpose([mode - below, mode, mode + above]).clip(*limits)
