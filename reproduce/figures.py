"""The papers' result figures, drawn from the runs behind the tables."""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np

from granular_ref import plots
from granular_ref.plots.style import ACCENT, FAINT, Axes, axes, label
from reproduce import cgk_table_7, cgk_table_8, output, published, tables
from reproduce.published import Setting
from reproduce.runs import runs, split

TARGETS = {
    "auto_mpg": "miles per gallon",
    "boston": "price, $1000",
    "concrete": "strength, MPa",
}


def best_setting(paper: str, table: int) -> Setting:
    """The setting that scores highest in a published table."""
    return max(published.cells(paper, table), key=lambda cell: cell.pi).setting


def predictions(setting: Setting, part: str = "test") -> Axes:
    """Targets and granules, row by row."""
    X_train, X_test, y_train, y_test = split(setting.paper, setting.dataset)
    X, y = (X_train, y_train) if part == "train" else (X_test, y_test)
    granules = runs([setting])[setting][0].model.predict_granule(X)
    return plots.predictions(
        y, granules, axes(None, (8, 3.2)), sort=False, name=TARGETS[setting.dataset]
    )


def grid(table: int) -> Axes:
    """Our test PI over P and C, for a table of cgk."""
    rows = tables.compare("cgk", table)
    P, C = (sorted({row[key] for row in rows}) for key in "PC")
    ax = axes(None, (4.6, 0.9 + 0.5 * len(P)))
    return plots.performance_grid([row["ours"] for row in rows], P, C, ax)


def tree_against_flat() -> Axes:
    """The paper's best tree and its flat model on each data set, published and ours."""
    rows = sorted(tables.compare("mgfm", 5), key=lambda row: row["published"])
    best = dict(
        sorted(
            {(row["dataset"], row["model"]): row for row in rows}.items(),
            key=lambda i: i[0],
        )
    )
    x = np.arange(len(best))
    ax = axes(None)
    for shift, key, colour in [(-0.2, "published", FAINT), (0.2, "ours", ACCENT)]:
        bars = ax.bar(
            x + shift, [row[key] for row in best.values()], 0.4, color=colour, label=key
        )
        ax.bar_label(bars, fmt="%.2f", size=8)
    ax.set_xticks(x, ["\n".join(key) for key in best])
    ax.legend(ncols=2, frameon=False, loc="lower left", bbox_to_anchor=(0, 1))
    return label(ax, "", "test PI")


def moved_contexts(setting: Setting) -> Axes:
    """The contexts after the GA, over those before it."""
    model = runs([setting])[setting][0].model
    ax = plots.contexts(model.initial_contexts_, color=FAINT, linestyle="--")
    return label(plots.contexts(model, ax), TARGETS[setting.dataset], "membership")


def figures() -> Iterator[tuple[str, Axes]]:
    """Each figure, with the name of its file."""
    for number, table in [(6, 2), (8, 4)]:
        yield f"mgfm_figure_{number}", predictions(best_setting("mgfm", table), "train")
        yield f"mgfm_figure_{number + 1}", predictions(best_setting("mgfm", table))
    yield "mgfm_figure_10", tree_against_flat()
    for number, table in [(9, 1), (11, 3), (13, 5), (15, 6)]:
        yield f"cgk_figure_{number}", predictions(best_setting("cgk", table))
        yield f"cgk_figure_{number + 1}", grid(table)
    for table, setting in [(7, cgk_table_7.SETTING), (8, cgk_table_8.SETTING)]:
        history = runs([setting])[setting][0].model.history_
        yield f"cgk_convergence_{table}", plots.convergence(history)
        yield f"cgk_contexts_{table}", moved_contexts(setting)


def main() -> None:
    plt.switch_backend("agg")
    output.RESULTS.mkdir(exist_ok=True)
    for name, ax in figures():
        ax.figure.savefig(output.RESULTS / f"{name}.png", dpi=130)
        plt.close(ax.figure)
    print(f"The figures are in {output.RESULTS}/.\n")


if __name__ == "__main__":
    main()
