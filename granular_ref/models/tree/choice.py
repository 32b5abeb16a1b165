"""Ours, not the papers': choose a tree by cross-validation on the training rows."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from granular_ref import metrics
from granular_ref._support.arrays import Array, spread_rows
from granular_ref._support.dependence import dependence
from granular_ref.clustering.merging import MergedCentresWarning
from granular_ref.genetic import GeneticAlgorithm
from granular_ref.held_out.folds import folds
from granular_ref.inputs.training import Training
from granular_ref.models.parts import fit_part, granules_of
from granular_ref.models.tree import ranking, shapes
from granular_ref.models.tree.genome import Genome
from granular_ref.models.tree.shapes import Tree

MAX_ROWS = 2000
MOST_NODES = 11
CANDIDATES = 16  # the inputs that a search may use
NODE_COST = 0.002  # the PI that one more node must earn
FOLDS = 3
FOUNDERS = 8  # the ranked trees that join the first population
SEARCH = GeneticAlgorithm(generations=30, population=24, patience=8)


def _can_be_split(data: Training) -> bool:
    """Whether rows can be held out. Inside another model's fold they may be one group."""
    return data.groups is None or np.ptp(data.groups) > 0


class Judge:
    """Scores trees by three-fold PI. A subtree that trees share is fitted once."""

    def __init__(self, template: Any, data: Training, seed: int) -> None:
        self.template = template
        self.span = metrics.target_range(data.y)
        self.data = data.take(spread_rows(len(data.y), MAX_ROWS))
        parts = folds(FOLDS, self.data, seed) if _can_be_split(self.data) else []
        self.folds = [part for part in parts if np.ptp(self.data.y[part[0]]) > 0]
        self._node = cache(self._fit_node)

    def _fit_node(self, tree: Tree, fold: int) -> tuple[Array, float, int]:
        """A node's output on every row, its held-out PI, and the nodes that it took."""
        below = {c: self._node(c, fold) for c in tree if isinstance(c, tuple)}
        signals = [below[c][0] if c in below else self.data.X[:, c] for c in tree]
        node_rows = self.data.with_inputs(
            np.column_stack(signals), list(map(str, tree))
        )
        train, held = self.folds[fold]
        with warnings.catch_warnings(action="ignore", category=MergedCentresWarning):
            model = fit_part(self.template, node_rows.take(train))
        Y = granules_of(model, node_rows)
        pi = metrics.performance_index(node_rows.y[held], Y[held], self.span)
        return Y[:, 1].copy(), pi, 1 + sum(child[2] for child in below.values())

    def __call__(self, tree: Tree) -> float:
        results = [self._node(tree, fold) for fold in range(len(self.folds))]
        scores = [pi - NODE_COST * nodes for _, pi, nodes in results]
        return sum(scores) / max(len(scores), 1)


def ranked_trees(
    kinds: Sequence[str], r: Array, n: int, most: int = MOST_NODES
) -> list[Tree]:
    """Trees of every size on the inputs that are correlated with y beyond chance."""
    inputs = ranking.significant(r, n)
    sizes = range(1, min(max(len(inputs) - 1, 1), most) + 1)
    return [
        shapes.assemble(kind, r, inputs, nodes) for kind in kinds for nodes in sizes
    ]


def search(judge: Judge, r: Array, most: int | None, seed: int) -> Tree:
    """Evolve trees from a first population that holds the best ranked ones."""
    nodes = min(most or MOST_NODES, MOST_NODES)
    merit = dependence(judge.data.X, judge.data.y)
    by_merit = ranking.by_strength(merit, range(len(r)))
    ranked = ranked_trees(list(shapes.SHAPES), r, len(judge.data.y), nodes)
    for size in range(1, nodes + 1):
        ranked += [shapes.assemble(s, merit, by_merit, size) for s in shapes.SHAPES]
    founders = sorted(dict.fromkeys(ranked), key=judge, reverse=True)[:FOUNDERS]
    needed = dict.fromkeys(shapes.leaves(tuple(founders)))
    inputs = list(needed | dict.fromkeys(by_merit))[: max(CANDIDATES, len(needed))]
    genome = Genome(inputs, min(len(inputs), 1 + nodes))
    found = SEARCH.maximise(
        lambda genes: judge(genome.decode(genes)),
        np.zeros(genome.length),
        np.ones(genome.length),
        seed,
        founders=[genome.encode(tree) for tree in founders],
    )
    return genome.decode(found.genes)
