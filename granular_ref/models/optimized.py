"""The GA moves the feet of the contexts to raise PI: cgk section 3.2."""

from copy import copy
from functools import partial
from typing import Any

import numpy as np

from granular_ref import metrics
from granular_ref._support.arrays import Array
from granular_ref._support.parameters import (
    Seed,
    check_integer,
    check_number,
    fixed_seed,
)
from granular_ref.adapters.overrides import is_overridden
from granular_ref.genetic import GeneticAlgorithm
from granular_ref.inputs.training import Training
from granular_ref.models.aggregated import AggregatedGranularRegressor
from granular_ref.models.candidates import (
    Candidates,
    Fitness,
    refit_with,
    score,
    soft_performance_index,
)
from granular_ref.models.composite import Composite, Fitter
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.parts import fit_part, granular_template, granules_of
from granular_ref.models.tree import TreeGranularRegressor


class OptimizedGranularRegressor(Composite):
    """A granular model whose 2P - 2 inner feet are placed by a genetic algorithm.

    Each candidate's clusters are rebuilt under its contexts, and its fitness is its PI
    on the training rows. The unmoved contexts are a candidate, so that PI cannot fall.
    Only the model that gives the answer changes: sub-models and the lower nodes of a
    tree are fitted once.

    Args:
        estimator: A `GranularRegressor`, alone or at the top of a tree or an aggregated
            model. None is `GranularRegressor(clustering="cgk")`. A subclass's own `fit`
            is called for every candidate, with the candidate as its `contexts`.
        optimizer: Anything with the `maximise` of `genetic.GeneticAlgorithm`. The genes
            lie in [-1, 1], and the result needs only `.genes`. None is a GA with the
            settings from `generations` to `progress`, which are otherwise unused.
        fitness: A function `fitness(y, granules)` of the training rows; larger is
            better. None is PI, blurred by `softness`.
        reach: How far a foot may move either way, as a share of its distance to the
            peak, from 0 to 1. The paper's is about 0.065.
        softness: How far the fitness blurs the feet, in mean absolute errors. It
            keeps the GA from fitting single rows. 0 is PI itself, as in the paper.
        generations: The most generations. The paper's is 540.
        population: The number of candidates in each.
        crossover_rate: The chance that a child blends two parents. The paper's is 0.97.
        mutation_rate: The chance that a gene mutates. The paper's is 0.01.
        patience: Stop after this many generations with no gain. None never does.
        progress: Whether to show a progress bar, on a terminal or in a notebook.
        max_rows: Search on at most this many rows, and on large inputs with fewer
            clustering steps. The winner is refitted in full.
        random_state: The seed, also for a template that has none.

    Attributes:
        estimator_ (GranularModel): The fitted model, with its contexts moved.
        initial_contexts_ (Array): The contexts before; `contexts_` has them after.
        history_ (Array): The best and the mean fitness of each generation. Empty
            for an optimiser whose `history` has not those two columns.

    Examples:
        >>> X = np.random.default_rng(0).uniform(size=(200, 1))
        >>> model = OptimizedGranularRegressor(generations=5, random_state=0)
        >>> moved = model.fit(X, X[:, 0]).contexts_ - model.initial_contexts_
        >>> moved.any(axis=0)  # the feet have moved, and the peaks have not
        array([ True, False,  True])

    References:
        C.-U. Yeom and K.-C. Kwak (2022). [cgk](https://doi.org/10.3390/app12147226),
        section 3.2.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        optimizer: Any = None,
        fitness: Fitness | None = None,
        reach: float = 0.9,
        softness: float = 0.25,
        generations: int = 60,
        population: int = 30,
        crossover_rate: float = 0.9,
        mutation_rate: float = 0.1,
        patience: int | None = 15,
        max_rows: int = 5000,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.optimizer = optimizer
        self.fitness = fitness
        self.reach = reach
        self.softness = softness
        self.generations = generations
        self.population = population
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.patience = patience
        self.max_rows = max_rows
        self.progress = progress
        self.random_state = random_state

    def _fit(self, data: Training, fit_final: Fitter) -> None:
        check_number("reach", self.reach, 0, 1)
        check_number("softness", self.softness, 0)
        check_integer("max_rows", self.max_rows, 2)
        if not (self.fitness is None or callable(self.fitness)):
            raise ValueError(
                f"fitness must be a function of y and granules; got {self.fitness!r}."
            )
        seed = fixed_seed(self.random_state)
        default = GranularRegressor(clustering="cgk")
        template = granular_template(self.estimator, default, seed)
        self.estimator_ = self._fit_moved(self._optimizer(), seed, template, data)

    def _optimizer(self) -> Any:
        if self.optimizer is None:
            return GeneticAlgorithm(
                self.generations,
                self.population,
                self.crossover_rate,
                self.mutation_rate,
                self.patience,
                self.progress,
            )
        if isinstance(self.optimizer, type) or not hasattr(self.optimizer, "maximise"):
            raise ValueError(
                f"optimizer must be an object with maximise; got {self.optimizer!r}."
            )
        return self.optimizer

    def _fit_moved(
        self, optimizer: Any, seed: int, template: Any, data: Training
    ) -> Any:
        """Fit a template, and move the feet of whichever part of it gives the answer."""
        if isinstance(template, GranularRegressor):
            return self._search(optimizer, seed, template, data)
        _require_reachable_contexts(template)
        model = copy(template)
        with model._fitting(data, data.y):
            model._fit(data, partial(self._fit_moved, optimizer, seed))
        return model

    def _search(
        self, optimizer: Any, seed: int, template: GranularRegressor, data: Training
    ) -> GranularRegressor:
        unmoved = fit_part(template, data)
        if not hasattr(unmoved, "rule_base_"):
            name = type(unmoved).__name__
            raise ValueError(
                f"Cannot optimise a {name}: its own fit makes no contexts."
            )
        self.initial_contexts_ = unmoved.contexts_
        span = metrics.target_range(data.y)
        soft = partial(soft_performance_index, span=span, softness=self.softness)

        candidates = Candidates(
            template, unmoved, data, self.fitness or soft, self.reach, self.max_rows
        )
        bound = np.ones(candidates.genes)
        found = optimizer.maximise(
            candidates, -bound, bound, seed, founders=[0 * bound]
        )
        self.history_ = _history(found)
        moved = refit_with(candidates.contexts(found.genes), template, data)

        # The fitness on all the rows, and unblurred, has the last word.
        exact = self.fitness or partial(metrics.performance_index, output_range=span)
        return max(
            (unmoved, moved),
            key=lambda model: score(exact, data.y, granules_of(model, data)),
        )


def _history(found: Any) -> Array:
    """An optimiser's record, if it has the form of the GA's."""
    history = getattr(found, "history", None)
    if isinstance(history, np.ndarray | list) and np.shape(history)[1:] == (2,):
        return np.array(history, dtype=float)
    return np.empty((0, 2))


def _require_reachable_contexts(template: Any) -> None:
    name = type(template).__name__
    if not isinstance(template, TreeGranularRegressor | AggregatedGranularRegressor):
        raise ValueError(
            "estimator must answer straight from contexts, as a GranularRegressor does, "
            f"alone or atop a tree or an aggregated model; a {name} does not. "
            "To calibrate, do so after optimising."
        )
    for method in ("fit", "predict_granule"):
        if is_overridden(template, method):
            raise ValueError(
                f"Cannot optimise a {name}: the search reaches past it to its top model, "
                f"and so would not obey its own {method}. Give it an "
                "OptimizedGranularRegressor as its estimator instead."
            )
