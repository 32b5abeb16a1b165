"""The explorer's frames: one fitted model each, drawn as SVG for the page to swap in."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex

from granular_ref import GranularRegressor, datasets, metrics
from granular_ref.clustering.merging import MergedCentresWarning
from granular_ref.plots.model import ellipses

#: Each parameter's label, its values, and the position of the first one shown.
CONTROLS: dict[str, tuple[str, list[Any], int]] = {
    "n_contexts": ("Contexts, P", [2, 3, 4, 5, 6, 8], 3),
    "n_clusters": ("Clusters, C", [1, 2, 3, 4], 1),
    "fuzzifier": ("Fuzzifier, m", [1.2, 1.5, 2, 3], 2),
    "clustering": ("Clustering", ["cfcm", "cgk"], 0),
    "contexts": ("Kind of context", ["uniform", "flexible", "quantile"], 0),
}
MPG = [5, 20, 35, 50]
WEIGHTS = [1000, 2500, 4000, 5500]
YEARS = [68, 72, 76, 80, 84]
#: From low contexts to high ones. All stand out on a light page and on a dark one.
COLOURS = LinearSegmentedColormap.from_list(
    "", ["#a66bff", "#2f9bf0", "#12a86b", "#d99000"]
)
MARGINS = (76, 62)  # pixels around the ticks, across and up


@dataclass
class Panel:
    """A small chart whose axes run a little past their ticks."""

    x: tuple[str, Sequence[float]]
    y: tuple[str, Sequence[float]]
    width: int = 330
    height: int = 240
    parts: list[str] = field(default_factory=list)

    def _at(self, x: Any, y: Any) -> Iterator[tuple[int, int]]:
        u, v = (
            (np.asarray(a) - t[0]) / (t[-1] - t[0])
            for a, (_, t) in [(x, self.x), (y, self.y)]
        )
        across = 58 + u * (self.width - MARGINS[0])
        up = self.height - 46 - v * (self.height - MARGINS[1])
        return zip(
            np.rint(across).astype(int).tolist(), np.rint(up).astype(int).tolist()
        )

    def keep_circles_round(self, x_unit: float, y_unit: float) -> None:
        """Set the height so that these lengths, which the model scales to 1, look equal."""
        pixels = (self.width - MARGINS[0]) * x_unit / np.ptp(self.x[1])
        self.height = MARGINS[1] + round(pixels * np.ptp(self.y[1]) / y_unit)

    def line(self, x: Any, y: Any, style: str) -> None:
        self.parts.append(
            f'<path {style} d="M{"L".join(f"{a} {b}" for a, b in self._at(x, y))}"/>'
        )

    def dots(self, x: Any, y: Any, style: str) -> None:
        self.parts.append(
            f'<path {style} d="{"".join(f"M{a} {b}h0" for a, b in self._at(x, y))}"/>'
        )

    def svg(self, title: str) -> str:
        (x_name, xs) = self.x
        (y_name, ys) = self.y
        floor = self.height - 40
        words = [
            (a, floor + 15, f"{t:g}")
            for (a, _), t in zip(self._at(xs, [0] * len(xs)), xs)
        ]
        words += [
            (32, b + 4, f"{t:g}") for (_, b), t in zip(self._at([0] * len(ys), ys), ys)
        ]
        words.append((self.width // 2 + 20, floor + 33, x_name))
        texts = "".join(f'<text x="{a}" y="{b}">{word}</text>' for a, b, word in words)
        texts += (
            f'<text transform="translate(12 {floor // 2}) rotate(-90)">{y_name}</text>'
        )
        size = f'width="{self.width}" height="{floor}"'
        plot = f'<svg x="48" {size} viewBox="48 0 {self.width} {floor}">'
        return (
            f'<svg role="img" aria-label="{title}" viewBox="0 0 {self.width} {self.height}">'
            f'{plot}{"".join(self.parts)}</svg><path class="line" d="M48 6V{floor}H{self.width}"/>'
            f"{texts}</svg>"
        )


def frame(model: GranularRegressor, X: Any, X_test: Any, y_test: Any) -> str:
    """The figures, contexts, prototypes and band of one fitted model."""
    colours = [
        f'stroke="{to_hex(colour)}"'
        for colour in COLOURS(np.linspace(0, 1, len(model.contexts_)))
    ]
    clusters = Panel(("weight, lb", WEIGHTS), ("model year", YEARS))
    clusters.keep_circles_round(*np.ptp(X, axis=0))
    contexts = Panel(("mpg", MPG), ("membership", [0, 0.5, 1]))
    for triangle, colour in zip(model.contexts_, colours):
        contexts.line(triangle, [0, 1, 0], f'class="shape" {colour}')

    clusters.dots(X[:, 0], X[:, 1], 'class="row"')
    for ring, t in zip(ellipses(model, X, [0, 1]), model.rule_base_.owners):
        x, y = ring[::2].T
        clusters.line(x, y, f'class="shape" {colours[t]}')
        clusters.dots([x[1:].mean()], [y[1:].mean()], f'class="centre" {colours[t]}')

    Y = model.predict_granule(X_test)
    order = np.argsort(Y.mode)
    rank = np.arange(len(y_test))
    Y = Y[order]
    y = y_test[order]
    inside = (Y.lower <= y) & (y <= Y.upper)
    band = Panel(
        ("test rows, in order of prediction", [0, 50, 100, 150, 200]), ("mpg", MPG)
    )
    band.line(np.r_[rank, rank[::-1]], np.r_[Y.lower, Y.upper[::-1]], 'class="band"')
    band.line(rank, Y.mode, 'class="shape mode"')
    band.dots(rank[inside], y[inside], 'class="row"')
    band.dots(rank[~inside], y[~inside], 'class="row missed"')

    figures = (
        f"<strong>PI {metrics.performance_index(y, Y):.3f}</strong> = coverage "
        f"{metrics.coverage(y, Y):.3f} × specificity {metrics.specificity(Y, np.ptp(y)):.3f}, "
        f"with {len(model.rules_)} rules and a mean width of {Y.width.mean():.1f} mpg"
    )
    pictures = (
        band.svg("Granules") + contexts.svg("Contexts") + clusters.svg("Prototypes")
    )
    return f"<p>{figures}</p>{pictures}"


def controls() -> str:
    """A slider for each number, and a list for each choice."""
    fields = []
    for name, (label, values, first) in CONTROLS.items():
        if isinstance(values[0], str):
            options = [
                f'<option value="{i}"{" selected" * (i == first)}>{v}</option>'
                for i, v in enumerate(values)
            ]
            widget = f'<select name="{name}">{"".join(options)}</select>'
        else:
            limits = f'min="0" max="{len(values) - 1}" value="{first}" data-values="{values}"'
            slider = f'<input type="range" name="{name}" aria-label="{label}" {limits}>'
            widget = f"<output></output>{slider}"
        fields.append(f"<label>{label} {widget}</label>")
    return f'<form id="controls">{"".join(fields)}</form>\n<div id="frame" class="diagram"></div>\n'


def frames() -> Iterator[tuple[str, str]]:
    """The controls, and a frame for every position of them."""
    yield "controls.md", controls()
    X, y = datasets.load("auto_mpg", return_X_y=True, as_frame=True)
    X, X_test, y, y_test = datasets.paper_split(
        X[["weight", "model_year"]].to_numpy(), y.to_numpy()
    )
    for positions in product(
        *(range(len(values)) for _, values, _ in CONTROLS.values())
    ):
        settings = {name: CONTROLS[name][1][i] for name, i in zip(CONTROLS, positions)}
        with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
            model = GranularRegressor(random_state=0, **settings).fit(X, y)
        yield (
            f"frames/{'-'.join(map(str, positions))}.txt",
            frame(model, X, X_test, y_test),
        )
