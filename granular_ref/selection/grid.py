"""The papers' sweep over P and C, by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from granular_ref import plots
from granular_ref._support.arrays import Array
from granular_ref._support.parameters import Seed, fixed_seed
from granular_ref.held_out.folds import Fold, folds
from granular_ref.models.parts import seeded
from granular_ref.rules import markup
from granular_ref.selection.export import Exportable
from granular_ref.selection.scorers import SCORERS
from granular_ref.selection.trials import DataSet, in_parallel


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Exportable):
    """Mean held-out scores, with one row per P and one column per C.

    It exports as `to_frame()`, `to_markdown()` and `to_latex()`.

    Examples:
        >>> from granular_ref import GranularRegressor
        >>> X = np.linspace(0, 1, 100)[:, None]
        >>> sweep(GranularRegressor(), X, X[:, 0], [2, 6], [1], progress=False).best
        {'n_contexts': 6, 'n_clusters': 1}
    """

    n_contexts: tuple[int, ...]
    n_clusters: tuple[int, ...]
    pi: Array
    coverage: Array
    specificity: Array

    @property
    def best(self) -> dict[str, int]:
        """The P and C with the highest PI."""
        i, j = np.unravel_index(self.pi.argmax(), self.pi.shape)
        return {"n_contexts": self.n_contexts[i], "n_clusters": self.n_clusters[j]}

    def plot(self, ax: Any = None) -> Any:
        """PI as a heat map. Returns the axes."""
        return plots.performance_grid(self.pi, self.n_contexts, self.n_clusters, ax)

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"n_contexts": P, "n_clusters": C}
            | {k: getattr(self, k)[i, j] for k in SCORERS}
            for i, P in enumerate(self.n_contexts)
            for j, C in enumerate(self.n_clusters)
        ]

    def _table(self) -> markup.Table:
        rows = [
            [str(P), *(f"{pi:.3f}" for pi in row)]
            for P, row in zip(self.n_contexts, self.pi)
        ]
        return [["P", *(f"C = {C}" for C in self.n_clusters)], *rows]

    def _caption(self) -> str:
        P, C = self.best.values()
        return f"Cross-validated PI. It is highest at P = {P} and C = {C}."


def _mean_scores(model: Any, data: DataSet, parts: list[Fold]) -> list[float]:
    found = [data.trial(model, fold).scores() for fold in parts]
    return [float(np.mean([scores[name] for scores in found])) for name in SCORERS]


def sweep(
    estimator: Any,
    X: Any,
    y: Any,
    n_contexts: Sequence[int] = range(2, 7),
    n_clusters: Sequence[int] = range(2, 7),
    *,
    groups: ArrayLike | None = None,
    cv: Any = 5,
    n_jobs: int | None = None,
    progress: bool = True,
    random_state: Seed = None,
) -> Sweep:
    """Cross-validate every P and C, as the papers' tables do on one split.

    Widths are measured by the range of all of y, so the number of folds does not change it.

    Args:
        estimator: A `GranularRegressor`, or a model or pipeline that was given one.
        X: The training rows. Keep your test rows out: this is a choice.
        y: Their targets.
        n_contexts: The values of P.
        n_clusters: The values of C.
        groups: Each row's group. Groups are held out whole.
        cv: A number of folds, or any scikit-learn splitter.
        n_jobs: How many cells joblib works on at once.
        progress: Whether to show a progress bar, on a terminal or in a notebook.
        random_state: The seed for the folds, and for a model that has none.
    """
    prefixes = [
        k.removesuffix("n_contexts")
        for k in estimator.get_params()
        if k.endswith("n_contexts")
    ]
    if len(prefixes) > 1:  # the others are sub-models
        prefixes = [prefix for prefix in prefixes if prefix.endswith("estimator__")]
    if len(prefixes) != 1:
        raise ValueError(
            "estimator must be or hold exactly one GranularRegressor, as "
            "TreeGranularRegressor(GranularRegressor()) does."
        )
    contexts = estimator.get_params().get(f"{prefixes[0]}contexts", "")
    if not (isinstance(contexts, str) or callable(contexts)):
        raise ValueError("P cannot be swept while contexts is an array.")
    if not (len(n_contexts) and len(n_clusters)):
        raise ValueError("n_contexts and n_clusters must each hold at least one value.")
    seed = fixed_seed(random_state)
    keys = (f"{prefixes[0]}n_contexts", f"{prefixes[0]}n_clusters")
    template = seeded(estimator, seed)
    data = DataSet.of(X, y, groups)
    parts = folds(cv, data.checked, seed)
    models = [
        clone(template).set_params(**dict(zip(keys, cell)))
        for cell in product(n_contexts, n_clusters)
    ]
    jobs = [(model, data, parts) for model in models]
    scores = np.array(in_parallel(_mean_scores, jobs, "Sweep", n_jobs, progress))
    grids = scores.T.reshape(len(SCORERS), len(n_contexts), len(n_clusters))
    return Sweep(tuple(n_contexts), tuple(n_clusters), *grids)
