"""The plots of the primer and of the papers' concept figures.

A page runs one by name, and gives it its caption.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from granular_ref import ContextFCM, ContextGK, GranularRegressor, Triangular
from granular_ref._support.arrays import Array
from granular_ref.granules.contexts import labels
from granular_ref.plots.model import outline
from granular_ref.plots.style import ACCENT, FAINT, INK, SECOND, context_colours

TENT = [0, 1, 0]
MEMBERSHIP = "degree of membership"
HOURS = np.array([1.0, 2, 4, 5, 7, 10])
MARKS = np.array([40.0, 50, 60, 60, 70, 80])


def finish(x: str, y: str, columns: int = 3) -> None:
    """Name the axes, and put the figure's one legend above it."""
    plt.gca().set(xlabel=x, ylabel=y)
    plt.gcf().legend(loc="outside upper center", ncols=columns, frameon=False)


def fuzzy_set() -> None:
    plt.plot(
        [30, 50, 50, 70, 70, 90],
        [0, 0, 1, 1, 0, 0],
        ":",
        color=INK,
        label="ordinary set",
    )
    plt.plot([30, 40, 60, 80, 90], [0, *TENT, 0], color=ACCENT, label="fuzzy set")
    plt.plot(55, 0.75, "o", color=SECOND, label="a mark of 55")
    finish("mark", MEMBERSHIP)


def blend() -> None:
    medium, high = Triangular(40, 60, 80), Triangular(60, 80, 80)
    plt.plot(np.asarray(medium), TENT, ":", color=INK, label="medium")
    plt.plot(np.asarray(high), TENT, "--", color=INK, label="high")
    mixed = 0.75 * medium + 0.25 * high
    plt.fill(np.asarray(mixed), TENT, color=ACCENT, alpha=0.5, label="the blend")
    finish("mark", MEMBERSHIP)


def fuzzy_clusters() -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(160, 2)) + np.repeat([[0, 0], [4, 1.5]], 80, axis=0)
    fcm = ContextFCM(2, init=[[0, 0], [4, 1]]).fit(X)
    rows = plt.scatter(
        X[:, 0], X[:, 1], c=fcm.memberships_[:, 0], s=14, cmap="coolwarm", label="rows"
    )
    plt.colorbar(rows, label="share in the left cluster")
    plt.plot(*fcm.cluster_centers_.T, "X", color=INK, markersize=11, label="centres")
    finish("first input", "second input")


def marks_contexts() -> None:
    contexts = GranularRegressor(3, 1).fit(HOURS[:, None], MARKS).contexts_
    for context, colour, word in zip(contexts, context_colours(3), labels(3)):
        plt.plot(context, TENT, color=colour, label=word)
    finish("mark", MEMBERSHIP)


def marks_granules() -> None:
    model = GranularRegressor(3, 1).fit(HOURS[:, None], MARKS)
    grid = np.linspace(0.5, 10.5, 200)
    Y = model.predict_granule(grid[:, None])
    plt.fill_between(
        grid, Y.lower, Y.upper, color=ACCENT, alpha=0.2, label="foot to foot"
    )
    plt.plot(grid, Y.mode, color=ACCENT, label="mode")
    plt.plot(HOURS[1:], MARKS[1:], "o", color=INK, label="covered")
    plt.plot(HOURS[0], MARKS[0], "X", color=SECOND, markersize=8, label="missed")
    finish("hours of study", "mark", columns=2)


def rules_from_contexts(model: GranularRegressor, X: Array, y: Array) -> None:
    """Contexts on the output at the side, and their clusters' centres among the rows."""
    _, (side, main) = plt.subplots(1, 2, sharey=True, width_ratios=[1, 4])
    main.plot(X, y, ".", color=FAINT, markersize=3, label="rows")
    P = len(model.contexts_)
    for t, (colour, word) in enumerate(zip(context_colours(P), labels(P))):
        context = model.contexts_[t]
        side.plot(TENT, context, color=colour)
        centres = model.cluster_centers_[model.rule_base_.owners == t, 0]
        heights = np.full(len(centres), context[1])
        main.plot(centres, heights, "D", color=colour, label=f"centres of {word}")
    side.set(xlabel="degree", ylabel="y")
    finish("x", "", columns=2)


def coverage_and_specificity(y: Array, granules: dict[str, Triangular]) -> None:
    for (name, Y), colour in zip(granules.items(), (ACCENT, SECOND)):
        plt.fill(np.asarray(Y), TENT, color=colour, alpha=0.35, label=name)
    plt.plot(y, np.zeros(len(y)), "o", color=INK, markersize=5, label="targets")
    finish("y", MEMBERSHIP, columns=1)


def context_ellipses(X: Array, f: Array, plain: ContextGK, within: ContextGK) -> None:
    inside = f > 0.5
    plt.plot(*X[~inside].T, ".", color=FAINT, label="rows with a low y")
    plt.plot(*X[inside].T, ".", color=INK, label="rows with a high y")
    for model, colour, name in [
        (plain, SECOND, "plain GK"),
        (within, ACCENT, "GK in “high”"),
    ]:
        for i, (v, A) in enumerate(zip(model.cluster_centers_, model.norm_matrices_)):
            ring = v + outline(np.linalg.cholesky(A).T, [0, 1], 0.16)
            plt.plot(*ring.T, color=colour, linewidth=2, label=None if i else name)
    finish("first input", "second input", columns=2)


def allocations(values: Array, intervals: dict[str, Any]) -> None:
    for level, ((name, ends), colour) in enumerate(
        zip(intervals.items(), (ACCENT, SECOND))
    ):
        rows = np.full(len(values), level)
        plt.hlines(
            rows, ends.lower, ends.upper, colour, linewidth=10, alpha=0.5, label=name
        )
        plt.plot(values, rows, "o", color=INK, label="the numbers" if level else None)
    plt.gca().set(ylim=(-0.7, 1.7), yticks=[])
    finish("value", "")


def foot_ranges(context: Array, nearest: Array, furthest: Array) -> None:
    plt.plot(context, TENT, color=INK, label="a context")
    for corner, name in [(0, "where its sides may go"), (2, None)]:
        sweep = [furthest[corner], context[1], nearest[corner]]
        plt.fill(sweep, TENT, color=ACCENT, alpha=0.3, label=name)
    finish("y", MEMBERSHIP)


def moved_contexts(before: Array, after: Array) -> None:
    for t, (old, new) in enumerate(zip(before, after)):
        plt.plot(old, TENT, "--", color=FAINT, label=None if t else "before the GA")
        plt.plot(new, TENT, color=ACCENT, label=None if t else "after it")
    finish("strength, MPa", MEMBERSHIP)
