"""Figures inside executed examples, and the README's: `python -m docsite.pictures`."""

import base64
import io
import warnings
from typing import Any

import matplotlib.pyplot as plt

from docsite.equations import ROOT
from granular_ref import GranularRegressor, datasets, plots

plt.switch_backend("agg")
warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")  # at plt.show()
WIDTH = 5.0  # inches, at which a phone still shows the text at a size that can be read
STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.1),
    "figure.constrained_layout.use": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 11,
}
plt.rcParams.update(STYLE)


def picture(caption: str) -> str:
    """The current figure as HTML. It is then closed."""
    png = io.BytesIO()
    if len(plt.gcf().axes) == 1:
        plt.gcf().set_figwidth(WIDTH)
    plt.savefig(png, dpi=130, bbox_inches="tight")
    plt.close()
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    image = f'<img alt="{caption}" src="{source}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def readme_figure() -> Any:
    X, y = datasets.load("concrete", return_X_y=True, as_frame=True)
    X_train, X_test, y_train, y_test = datasets.paper_split(X, y)
    model = GranularRegressor(6, 4, clustering="cgk", random_state=0).fit(
        X_train, y_train
    )
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 2.7), layout="constrained")
    plots.contexts(model, left).set_xlabel("strength, MPa")
    plots.predictions(
        y_test, model.predict_granule(X_test), right, name="strength, MPa"
    )
    return figure


if __name__ == "__main__":
    readme_figure().savefig(ROOT / "docs" / "assets" / "granules.png", dpi=110)
