"""What `fit` says of the data and of the figures, in words."""

import numpy as np
from scipy.special import bdtr

from granular_ref._support.arrays import Array
from granular_ref.beyond import leakage
from granular_ref.beyond.coverage import PREDICTION, CoverageByPart
from granular_ref.beyond.evaluation import MEAN, HeldOut
from granular_ref.held_out.copies import copies
from granular_ref.inputs.training import Training
from granular_ref.models.tree.ranking import correlations
from granular_ref.tables.table import lines
from granular_ref.tables.training import TrainingData

BETTER_RMSE = 0.98  # as a share of the other's
BETTER_PI = 0.005
FAR_MISS = 10.0  # spreads from the mode
FEW_FAR_MISSES = 0.01  # of the rows; more are a kind of row, and not slips
POOR_COVERAGE = 0.1  # below the whole
CHANCE = 0.01  # that any part looks so poor, if none is
SHOWN_PARTS = 3
SHORTFALL = 0.03  # of coverage, that is worth a warning


def split(file: TrainingData, data: Training) -> str:
    """Which question the figures and the intervals answer."""
    if file.groups is not None:
        name = file.groups.name
        later = f", at a later {file.time!r}" if file.time else ""
        return (
            f"The results are for a new {name!r}{later}: all the rows of each of its "
            f"{file.groups.nunique():,} values were held out together. --group none turns this off."
        )
    if file.unit:
        return (
            f"The results are for a later {file.time!r} of a {file.unit!r} that is in the file. "
            "To ask about a new one, name that column with --group."
        )
    if file.time:
        return f"The results are for a later {file.time!r}. --time none turns this off."
    line = "The results are for new rows like these, which were held out at random"
    if (firsts := copies(data.X, data.y)) is None:
        return f"{line}."
    count = len(firsts) - len(np.unique(firsts))
    return f"{line}. Identical rows were held out together ({count:,} repeated)."


def missed_level(covered: Array, level: float | None) -> list[str]:
    """A warning, if held-out rows were covered less often than stated, beyond chance."""
    share = covered.mean()
    if (
        level is None
        or share > level - SHORTFALL
        or bdtr(int(covered.sum()), len(covered), level) > CHANCE
    ):
        return []
    return [
        f"Take care: the intervals covered only {share:.0%} of the held-out rows, and not "
        f"{100 * level:g}%. Expect the same of new rows."
    ]


def stray_times(file: TrainingData, stray: Array) -> list[str]:
    """A note on the dates that lie far from all the others."""
    if not stray.any():
        return []
    return [
        f"{file.time!r} lies far from all its other values on {lines(file.lines, stray)}. "
        "Those rows were left out of the fit and of the accuracy figures."
    ]


def mistyped(file: TrainingData, trusted: Array) -> list[str]:
    """A note on the targets that lie far from all the others."""
    if trusted.all():
        return []
    values = ", ".join(f"{value:g}" for value in file.y[~trusted][:10])
    others = file.y[trusted]
    return [
        f"{file.y.name!r} looks mistyped on {lines(file.lines, ~trusted)}: {values}, where the "
        f"others run from {others.min():g} to {others.max():g}. The fit and the accuracy "
        "figures leave it out."
    ]


def far_misses(file: TrainingData, held: HeldOut, name: str) -> list[str]:
    """A note on a few targets that lie very far outside their granules."""
    Y = held.granules[name]
    far = np.zeros(len(file.y), bool)
    typical = np.maximum(Y.width, np.median(Y.width)) / 2
    far[held.rows] = np.abs(held.y - Y.mode) > FAR_MISS * typical
    if not 0 < far.sum() <= max(1, FEW_FAR_MISSES * len(held.y)):
        return []
    return [
        f"Check {lines(file.lines, far)}: {file.y.name!r} is far from what the other "
        "columns suggest."
    ]


def leakage_notes(data: Training) -> list[str]:
    """Notes on the inputs that are the target's parts, or the target under another name."""
    kind, parts = leakage.formula(data.X, data.y)
    advice = "If that is not known before the target is, use --drop."
    if len(parts) > 1:
        *first, last = (repr(data.inputs[j]) for j in parts)
        how = "a weighted sum" if kind == "sum" else "a product of powers"
        return [
            f"{', '.join(first)} and {last} give the target away: it is {how} of them. {advice}"
        ]
    clock = data.encoding.clock_input if data.encoding else None
    r = correlations(data.X, data.y)
    return [
        f"{name!r} nearly repeats the target (r = {correlation:.2f}). {advice}"
        for j, (name, correlation) in enumerate(zip(data.inputs, r))
        if (abs(correlation) > leakage.LEAKING_CORRELATION or j in parts) and j != clock
    ]


def verdict(held: HeldOut, name: str) -> list[str]:
    """A sentence, if the model is no better than the mean or than linear regression."""
    ours, linear, mean = map(held.figures, (name, held.baseline, MEAN))
    if held.ends is not None:
        for other, words in [
            (mean, "guessing the overall rate"),
            (linear, "logistic regression"),
        ]:
            if ours["log_loss"] > BETTER_RMSE * other["log_loss"]:
                return [f"This model is no better than {words}."]
        return []
    if ours["rmse"] > BETTER_RMSE * mean["rmse"]:
        return ["This model is no better than guessing the mean."]
    gain = ours["performance_index"] - linear["performance_index"]
    if ours["rmse"] > BETTER_RMSE * linear["rmse"] and gain < BETTER_PI:
        return ["This model is no better than linear regression."]
    return []


def uneven(found: CoverageByPart, overall: float, weight: float) -> list[str]:
    """A sentence on the parts whose coverage is far below the whole's, beyond chance.

    `weight` is the effective sample size for each row, which is 1 for independent rows.
    """
    poor = []
    for part in found.parts:
        rows = round(part.rows * weight)
        chance = bdtr(round(part.coverage * rows), rows, overall) * len(found.parts)
        if part.coverage < overall - POOR_COVERAGE and chance < CHANCE:
            poor.append(part)
    words = [
        f"{part.coverage:.0%} where {'the ' * (part.by == PREDICTION)}{part.by} is {part.part}"
        for part in sorted(poor, key=lambda part: part.coverage)[:SHOWN_PARTS]
    ]
    return [f"Coverage is only {'; '.join(words)}."] if words else []
