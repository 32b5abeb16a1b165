"""MGFM, a tree of small granular models: mgfm section 3."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from granular_ref._support.arrays import Array, map_chunks
from granular_ref._support.parameters import (
    Seed,
    check_integer,
    check_option,
    fixed_seed,
)
from granular_ref.granules.triangular import Triangular
from granular_ref.inputs.intake import prediction_rows
from granular_ref.inputs.training import Rows, Training
from granular_ref.models.composite import Composite, Fitter
from granular_ref.models.granular import GranularRegressor
from granular_ref.models.parts import (
    fit_part,
    granular_template,
    granules_of,
    rules_of,
)
from granular_ref.models.tree import choice, ranking, shapes
from granular_ref.models.tree.shapes import Tree
from granular_ref.rules import explaining
from granular_ref.rules.explanation import Account
from granular_ref.rules.rule import Level
from granular_ref.rules.rule_list import Rules


def _gather(signals: list[Array], sources: list[int]) -> Array:
    return np.array([signals[source] for source in sources]).T


@dataclass(frozen=True, eq=False)
class Node:
    """One model in a tree, as in `TreeGranularRegressor.nodes_`.

    Attributes:
        name: "node 1", "node 2", ..., lowest level first.
        sources: What feeds it. Source j is column j, and source d + i is node i.
        inputs: The names of those columns and nodes.
        model: The fitted model.

    Examples:
        >>> X = np.random.default_rng(0).uniform(size=(50, 3))
        >>> tree = TreeGranularRegressor(structure=((0, 1), 2)).fit(X, X.sum(axis=1))
        >>> tree.nodes_[-1].inputs
        ['node 1', 'x2']
    """

    name: str
    sources: list[int]
    inputs: list[str]
    model: Any

    @property
    def rules(self) -> Rules:
        """This node's own rules."""
        return rules_of(self.model)

    def _rows(self, signals: list[Array]) -> Rows:
        return Rows(_gather(signals, self.sources), self.inputs)

    def _granules(self, signals: list[Array]) -> Array:
        return granules_of(self.model, self._rows(signals))


class TreeGranularRegressor(Composite):
    """Small granular models in a tree. Each passes its modal output upward.

    Args:
        estimator: What every node copies: any regressor with `predict_granule`. None
            is `GranularRegressor()`.
        structure: "cascaded", "incremental" or "aggregated", built on the inputs'
            correlations with the target; "cascaded_by_twos", which adds two inputs at
            each level; "search", where a genetic algorithm picks the inputs and the
            shape on cross-validated PI;
            or nested tuples of column
            names or positions, such as `(("age", "water"), "cement")`.
        max_nodes: The most nodes; k two-input ones take k + 1 inputs. None takes
            every input that varies. "auto" leaves out inputs whose correlation could
            be chance, and picks up to 11 nodes by cross-validation. Unused with a
            tree that you write.
        random_state: The seed, also for a template that has none.

    Attributes:
        nodes_ (list[Node]): Lowest level first; the last gives the answer.
        correlations_ (Array): Each input's correlation with the training target.

    Examples:
        >>> X = np.random.default_rng(0).uniform(size=(500, 3))
        >>> tree = TreeGranularRegressor(structure=((0, 1), 2)).fit(X, X.sum(axis=1))
        >>> print(tree.describe())
        node 2: 18 rules
        ├─ node 1: 18 rules
        │  ├─ x0
        │  └─ x1
        └─ x2
        36 rules, 72 premise parameters, 36 consequent parameters

    References:
        C.-U. Yeom and K.-C. Kwak (2023). [mgfm](https://doi.org/10.3390/app132011175),
        section 3.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        structure: str | Tree = "cascaded",
        max_nodes: int | str | None = "auto",
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.structure = structure
        self.max_nodes = max_nodes
        self.random_state = random_state

    def _fit(self, data: Training, fit_final: Fitter) -> None:
        seed = fixed_seed(self.random_state)
        template = granular_template(self.estimator, GranularRegressor(), seed)

        # Steps 1 and 2: rank the inputs, and give each its place.
        self.correlations_ = ranking.correlations(data.X, data.y)
        tree = shapes.resolve(self._choose(template, data, seed), data.inputs)
        wiring = shapes.wiring(tree, len(data.inputs))

        # Steps 3 to 6: fit the nodes from the bottom. Each one's mode is a new signal.
        signals = list(data.X.T)
        names = list(data.inputs)
        self.nodes_: list[Node] = []
        for number, sources in enumerate(wiring, 1):
            name = f"node {number}"
            inputs = [names[source] for source in sources]
            node_rows = data.with_inputs(_gather(signals, sources), inputs)
            if number == len(wiring):
                self.nodes_.append(
                    Node(name, sources, inputs, fit_final(template, node_rows))
                )
            else:
                model = fit_part(template, replace(node_rows, target=name))
                self.nodes_.append(Node(name, sources, inputs, model))
                signals.append(granules_of(model, node_rows)[:, 1].copy())
                names.append(name)

    def _choose(self, template: Any, data: Training, seed: int) -> Any:
        if isinstance(self.max_nodes, str):
            check_option("max_nodes", self.max_nodes, ["auto"], "None or an integer")
        elif self.max_nodes is not None:
            check_integer("max_nodes", self.max_nodes, 1)
        if isinstance(self.structure, tuple | list):
            return self.structure
        check_option(
            "structure", self.structure, [*shapes.STRUCTURES, "search"], "nested tuples"
        )
        r = self.correlations_
        if self.structure == "search":
            most = int(self.max_nodes) if isinstance(self.max_nodes, Integral) else None
            return choice.search(choice.Judge(template, data, seed), r, most, seed)
        if isinstance(self.max_nodes, str):
            trees = choice.ranked_trees([self.structure], r, len(data.y))
            return max(trees, key=choice.Judge(template, data, seed))
        varying = np.flatnonzero(np.ptp(self.input_range_, axis=0)).tolist() or [0]
        return shapes.assemble(self.structure, r, varying, self.max_nodes or len(r))

    def _signals(self, X: Array) -> list[Array]:
        """The columns of X, then the output of each node but the top one."""
        signals = list(X.T)
        for node in self.nodes_[:-1]:
            signals.append(node._granules(signals)[:, 1])
        return signals

    @property
    def _final_part(self) -> Any:
        return self.nodes_[-1].model

    def _final_inputs(self, X: Array) -> Array:
        return _gather(self._signals(X), self.nodes_[-1].sources)

    def _infer(self, X: Array) -> Array:
        return self.nodes_[-1]._granules(self._signals(X))

    def _account(self, x: Array, levels: dict[str, Level]) -> Account:
        account = super()._account(x, levels)
        signals = self._signals(x)
        *lower, top = self.nodes_
        parts = {
            node.name: explaining.by_rules(node.model, node._rows(signals), levels)
            for node in reversed(lower)
        }
        rules = Rules.join({top.name: account.rules})
        return account._replace(rules=rules, parts={**account.parts, **parts})

    def _rules(self) -> Rules:
        return Rules.join({node.name: node.rules for node in self.nodes_})

    @property
    def structure_(self) -> Tree:
        """The fitted tree, as nested tuples of column positions."""
        check_is_fitted(self)
        items: list[Any] = list(range(len(self.input_names_)))
        for node in self.nodes_:
            items.append(tuple(items[source] for source in node.sources))
        return items[-1]

    def node_granules(self, X: ArrayLike) -> dict[str, Triangular]:
        """Each node's own answer for the rows of X, by the node's name."""

        def answers(rows: Array) -> Array:
            signals = self._signals(rows)
            return np.hstack([n._granules(signals) for n in self.nodes_])

        Y = map_chunks(answers, prediction_rows(self, X).X, 3 * len(self.nodes_)).T
        return {
            n.name: Triangular(*Y[3 * i : 3 * i + 3]) for i, n in enumerate(self.nodes_)
        }

    def describe(self) -> str:
        """The tree as text, with its size counted as mgfm counts it."""
        check_is_fitted(self)
        blocks = [[name] for name in self.input_names_]
        for node in self.nodes_:
            lines = [f"{node.name}: {len(node.rules)} rules"]
            for source in node.sources:
                first, rest = (
                    ("└─ ", "   ") if source == node.sources[-1] else ("├─ ", "│  ")
                )
                head, *tail = blocks[source]
                lines += [first + head, *(rest + line for line in tail)]
            blocks.append(lines)
        counts = ", ".join(f"{n} {what}" for what, n in self.rules_.counts().items())
        return "\n".join([*blocks[-1], counts])
