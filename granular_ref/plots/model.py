"""Pictures of what a model has learned."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from granular_ref._support.arrays import Array, spread_rows
from granular_ref.granules.contexts import labels
from granular_ref.inputs.intake import prediction_rows
from granular_ref.models.base import GranularModel
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.tree import TreeGranularRegressor
from granular_ref.models.tree.shapes import resolve
from granular_ref.plots.style import (
    ACCENT,
    FAINT,
    INK,
    Axes,
    axes,
    context_colours,
    label,
)


def contexts(
    model: GranularModel | ArrayLike, ax: Axes | None = None, **line: Any
) -> Axes:
    """The triangles on the output, of a fitted model or of a P x 3 array.

    Further keywords style the lines, as in `linestyle=":"`.
    """
    if isinstance(model, GranularModel):
        corners = model.contexts_
        name = model.target_name_
    else:
        corners = np.asarray(model, dtype=float)
        name = "y"
    P = len(corners)
    ax = axes(ax, (6.4, 2.6))
    for triangle, colour, word in zip(corners, context_colours(P), labels(P)):
        ax.plot(triangle, [0, 1, 0], **{"color": colour, **line})
        if not line and P <= 7:
            words = word.replace(" ", "\n")
            ax.text(triangle[1], 1.03, words, ha="center", va="bottom", size=8)
    ax.set(ylim=(0, 1.3), yticks=[0, 0.5, 1])
    return label(ax, name, "membership")


def consequents(model: GranularModel, ax: Axes | None = None) -> Axes:
    """Each rule's lower, mode and upper as a bar, in the order of `rules_`."""
    rules = model.rules_
    ax = axes(ax, (6.4, min(1.2 + 0.22 * len(rules), 16)))
    rows = range(len(rules))
    lower, mode, upper = np.transpose([np.asarray(rule.consequent) for rule in rules])
    ax.hlines(rows, lower, upper, color=ACCENT, alpha=0.35, linewidth=7)
    ax.plot(mode, rows, "o", color=ACCENT, markersize=5)
    step = len(rules) // 70 + 1
    ax.set_yticks(rows[::step], [rule.title for rule in rules[::step]], size=9)
    ax.set_ylim(len(rules) - 0.4, -0.6)
    are_changes = bool(rules.opening)  # the additive model's, from a stated start
    return label(ax, "change in " * are_changes + model.target_name_, "")


def outline(root: Array, columns: list[int], radius: float) -> Array:
    """The shadow on two columns of the ellipsoid |R x| = radius; shape (points, 2)."""
    half = np.linalg.inv(root)[columns]
    directions, lengths, _ = np.linalg.svd(half, full_matrices=False)
    angle = np.linspace(0, 2 * np.pi, 61)
    return (
        radius
        * np.column_stack([np.cos(angle), np.sin(angle)])
        @ (directions * lengths).T
    )


def ellipses(model: GranularRegressor, rows: Array, columns: list[int]) -> list[Array]:
    """Each rule's outline over two columns, at the root-mean-square distance of its rows."""
    base = model.rule_base_
    weights = base.firing_strengths(rows, model.backend) ** base.fuzzifier
    D = base.prototypes.distances(base.scaling.apply(rows))
    radii = np.sqrt((weights * D).sum(axis=0) / weights.sum(axis=0).clip(1e-300))
    roots = base.prototypes.roots
    shapes = [np.eye(rows.shape[1])] * len(radii) if roots is None else roots
    return [
        centre + outline(root, columns, radius) * base.scaling.unit[columns]
        for centre, root, radius in zip(
            model.cluster_centers_[:, columns], shapes, radii
        )
    ]


def prototypes(
    model: GranularRegressor,
    X: ArrayLike,
    inputs: tuple[int | str, int | str] = (0, 1),
    ax: Axes | None = None,
) -> Axes:
    """Each rule's centre and ellipse over two inputs of X, coloured by context."""
    if not isinstance(model, GranularRegressor) or len(inputs) != 2:
        raise ValueError(
            "This draws two inputs of a GranularRegressor, such as a tree's node."
        )
    rows = prediction_rows(model, X).X
    rows = rows[spread_rows(len(rows), 2000)].astype(float)
    columns = list(resolve(inputs, model.input_names_))
    ax = axes(ax, (5.6, 4.4))
    colours = context_colours(len(model.contexts_))[model.rule_base_.owners]
    ax.scatter(*rows[:, columns].T, s=8, color=FAINT, linewidths=0)
    rings = ellipses(model, rows, columns)
    centres = model.cluster_centers_[:, columns]
    for ring, centre, colour in zip(rings, centres, colours):
        ax.plot(*ring.T, color=colour, linewidth=1.2)
        ax.plot(*centre, "o", color=colour, markeredgecolor="white")
    return label(ax, *(model.input_names_[j] for j in columns))


def tree(model: TreeGranularRegressor, ax: Axes | None = None) -> Axes:
    """The tree, from the inputs on the left to the answer on the right."""
    check_is_fitted(model)
    d = len(model.input_names_)
    leaves = iter(range(d))
    ax = axes(ax, (6.4, min(1.2 + 0.45 * len(model.nodes_), 40)))
    write = {"va": "center", "size": 9, "color": INK, "parse_math": False}
    box = {"boxstyle": "round,pad=0.35", "facecolor": "#e3fafc", "edgecolor": ACCENT}

    def place(signal: int) -> tuple[float, float]:
        if signal < d:
            row = -next(leaves)
            ax.text(-0.05, row, model.input_names_[signal], ha="right", **write)
            return 0, row
        node = model.nodes_[signal - d]
        below = [place(source) for source in node.sources]
        x = max(p[0] for p in below) + 1
        y = (below[0][1] + below[-1][1]) / 2
        for x0, y0 in below:
            ax.plot([x0, x, x], [y0, y0, y], color=FAINT, zorder=1)
        ax.text(x, y, node.name, ha="center", bbox=box, **write)
        return x, y

    x, y = place(d + len(model.nodes_) - 1)
    ax.plot([x, x + 0.7], [y, y], color=FAINT, zorder=1)
    ax.text(x + 0.75, y, model.target_name_, weight="bold", **write)
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax
