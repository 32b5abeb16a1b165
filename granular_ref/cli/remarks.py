"""What `fit` says of the data and of the figures, in words."""

import numpy as np
from scipy.special import bdtr

from granular_ref._support.arrays import Array
from granular_ref.beyond import leakage
from granular_ref.beyond.coverage import PREDICTION, CoverageByPart
from granular_ref.beyond.evaluation import MEAN, HeldOut
from granular_ref.models.copies import copies
from granular_ref.models.training import Training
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


def split(file: TrainingData, data: Training) -> str:
    """What the figures, the size and the widths are for, in one line."""
    if file.groups is not None:
        name = file.groups.name
        count = len(np.unique(np.asarray(data.groups)))
        later = f", at a later {file.time!r}" if file.time else ""
        return (
            f"Figures, size and widths are for new subjects: each of the {count:,} values of "
            f"{name!r} is held out whole{later}. It is not an input. --group none turns this off."
        )
    if file.time:
        return (
            f"Figures, size and widths are for later rows, by {file.time!r}, which is also an "
            "input. --time none turns this off."
        )
    line = "Figures, size and widths are for new rows like these, held out at random"
    if (firsts := copies(data.X, data.y)) is None:
        return f"{line}."
    count = len(firsts) - len(np.unique(firsts))
    return f"{line}; identical rows stay together ({count:,} repeated)."


def mistyped(file: TrainingData, trusted: Array) -> list[str]:
    """A note on the targets that lie far from all the others."""
    if trusted.all():
        return []
    values = ", ".join(f"{value:g}" for value in file.y[~trusted][:10])
    others = file.y[trusted]
    return [
        f"{file.y.name!r} looks mistyped on {lines(file.lines, ~trusted)}: {values}, where the "
        f"others run from {others.min():g} to {others.max():g}. Neither the rules nor the "
        "figures follow it."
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


def given_away(data: Training) -> list[str]:
    """Notes on the inputs that are the target's parts, or the target under another name."""
    kind, parts = leakage.formula(data.X, data.y)
    advice = "If that is not known before the target is, use --drop."
    if len(parts) > 1:
        *first, last = (repr(data.inputs[j]) for j in parts)
        how = "a weighted sum" if kind == "sum" else "a product of powers"
        return [
            f"{', '.join(first)} and {last} give the target away: it is {how} of them. {advice}"
        ]
    r = correlations(data.X, data.y)
    return [
        f"{name!r} nearly repeats the target (r = {own:.2f}). {advice}"
        for j, (name, own) in enumerate(zip(data.inputs, r))
        if abs(own) > leakage.ECHO or j in parts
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


def uneven(found: CoverageByPart, overall: float, worth: float) -> list[str]:
    """A sentence on the parts whose coverage is far below the whole's, beyond chance.

    Each row is `worth` so much of an independent one.
    """
    poor = []
    for part in found.parts:
        rows = round(part.rows * worth)
        chance = bdtr(round(part.coverage * rows), rows, overall) * len(found.parts)
        if part.coverage < overall - POOR_COVERAGE and chance < CHANCE:
            poor.append(part)
    words = [
        f"{part.coverage:.0%} where {'the ' * (part.by == PREDICTION)}{part.by} is {part.part}"
        for part in sorted(poor, key=lambda part: part.coverage)[:SHOWN_PARTS]
    ]
    return [f"Coverage is only {'; '.join(words)}."] if words else []
