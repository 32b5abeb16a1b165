"""Pictures of how well a model does."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from granular_ref._support.arrays import spread_rows
from granular_ref.granularity import Curve
from granular_ref.granules.triangular import as_triangular
from granular_ref.metrics import Granules
from granular_ref.plots.style import ACCENT, FAINT, INK, SECOND, Axes, axes, label
from granular_ref.rules.markup import one_line


def predictions(
    y: ArrayLike,
    granules: Granules,
    ax: Axes | None = None,
    *,
    sort: bool = True,
    name: str = "y",
) -> Axes:
    """Targets against the band of their granules, for up to 2,000 rows.

    Rows are in order of their prediction, or with `sort=False` in their own order,
    as the papers draw them.
    """
    Y = as_triangular(granules)
    target = np.ravel(y)
    if len(target) != len(Y):
        raise ValueError(f"y has {len(target)} values for {len(Y)} granules.")
    rows = spread_rows(len(Y), 2000)
    if sort:
        rows = rows[np.argsort(Y.mode[rows], kind="stable")]
    Y = Y[rows]
    target = target[rows]
    x = np.arange(1, len(rows) + 1)
    inside = (Y.lower <= target) & (target <= Y.upper)
    ax = axes(ax)
    ax.fill_between(
        x, Y.lower, Y.upper, color=ACCENT, alpha=0.2, linewidth=0, label="granule"
    )
    ax.plot(x, Y.mode, color=ACCENT, linewidth=1, label="mode")
    ax.plot(x[inside], target[inside], ".", color=INK, markersize=3, label="covered")
    ax.plot(
        x[~inside], target[~inside], "x", color=SECOND, markersize=3.5, label="missed"
    )
    across = 4 if ax.figure.get_figwidth() > 4.5 else 2
    ax.legend(ncols=across, frameon=False, loc="lower left", bbox_to_anchor=(0, 0.98))
    return label(ax, "rows, in order of prediction" if sort else "row", name)


def performance_grid(
    pi: ArrayLike,
    n_contexts: Sequence[int],
    n_clusters: Sequence[int],
    ax: Axes | None = None,
) -> Axes:
    """PI over P (one row of `pi` each) and C, as a labelled heat map."""
    grid = np.reshape(pi, (len(n_contexts), len(n_clusters)))
    ax = axes(ax, (4.6, 3.6))
    top = max(np.nanmax(grid), 1e-9)
    ax.imshow(grid, cmap="YlGnBu", vmin=0, vmax=top, origin="lower", aspect="auto")
    for (i, j), value in np.ndenumerate(grid):
        colour = "white" if value > 0.55 * top else INK
        ax.text(j, i, f"{value:.3f}", ha="center", va="center", color=colour, size=9)
    ax.set_xticks(range(len(n_clusters)), map(str, n_clusters))
    ax.set_yticks(range(len(n_contexts)), map(str, n_contexts))
    return label(ax, "clusters per context, C", "contexts, P")


def convergence(history: ArrayLike, ax: Axes | None = None) -> Axes:
    """The GA's best and mean fitness by generation, from a model's `history_`."""
    (best, mean) = np.transpose(history)
    ax = axes(ax)
    ax.plot(mean, color=FAINT, linewidth=1, label="mean")
    ax.plot(best, color=ACCENT, label="best")
    ax.legend(frameon=False, loc="lower right")
    return label(ax, "generation", "training PI")


def tradeoff(curve: Curve, ax: Axes | None = None, name: str = "area") -> Axes:
    """A coverage-specificity curve over ε, with its area in the legend."""
    ax = axes(ax, (4.6, 3.6))
    ax.plot(curve.specificity, curve.coverage, label=f"{name} {curve.area:.3f}")
    for text in ax.legend(frameon=False, loc="lower left").get_texts():
        text.set_parse_math(False)
    return label(ax, "specificity", "coverage")


def critical_difference(
    names: Sequence[str],
    ranks: ArrayLike,
    cliques: Sequence[Sequence[int]],
    ax: Axes | None = None,
) -> Axes:
    """Models at their mean ranks, the best on top. A bar joins the models of each clique."""
    ranks = np.asarray(ranks)
    order = np.argsort(ranks, kind="stable")
    ax = axes(ax, (5.6, 1.4 + 0.32 * (len(ranks) + len(cliques))))
    foot = len(ranks) + 0.5 * len(cliques)
    ax.vlines(ranks[order], range(len(ranks)), foot, color=FAINT, linewidth=0.8)
    ax.plot(ranks[order], range(len(ranks)), "o", color=ACCENT)
    for level, clique in enumerate(cliques):
        ends = ranks[list(clique)].min(), ranks[list(clique)].max()
        words = "" if level else "no significant difference"
        ax.plot(
            ends, [len(ranks) + 0.5 * level] * 2, color=INK, linewidth=3, label=words
        )
    if cliques:
        ax.legend(
            frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0
        )
    ax.set_yticks(
        range(len(ranks)), [one_line(names[j]) for j in order], parse_math=False
    )
    ax.set(
        xlim=(0.8, len(ranks) + 0.2), ylim=(foot, -0.5), xticks=range(1, len(ranks) + 1)
    )
    return label(ax, "mean rank (1 is best)", "")
