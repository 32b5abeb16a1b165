"""What must hold between the fields of a model file, beyond their shapes."""

from itertools import pairwise
from typing import Any

import numpy as np

from granular_ref.storage.forms import require


def _takes(part: Any, count: int, where: str) -> None:
    found = len(part.input_names_)
    fault = f"has the wrong shape: a part takes {found} inputs, but is given {count}"
    require(found == count, where, fault)


def rule_base(rules: Any, where: str) -> None:
    """Each rule has a context, and each context is a triangle."""
    require(rules.owners.max() < len(rules.contexts), where, "names an absent context")
    require((np.diff(rules.contexts) >= 0).all(), where, "has a context out of order")
    require(rules.fuzzifier > 1, where, "needs a fuzzifier above 1")


def tree(model: Any, where: str) -> None:
    """Each node is fed by columns and by nodes below it."""
    require(model.nodes_, where, "has no nodes")
    for below, node in enumerate(model.nodes_):
        known = len(model.input_names_) + below
        require(max(node.sources) < known, where, "feeds a node from one above it")
        _takes(node.model, len(node.sources), where)


def aggregated(model: Any, where: str) -> None:
    """The sub-models take the inputs, and the upper model takes their answers."""
    for submodel in model.submodels_.values():
        _takes(submodel, len(model.input_names_), where)
    _takes(model.estimator_, len(model.submodels_), where)


def wrapper(model: Any, where: str) -> None:
    """The inner model takes the same inputs."""
    _takes(model.estimator_, len(model.input_names_), where)


def optimized(model: Any, where: str) -> None:
    """There were as many contexts before the search as after."""
    wrapper(model, where)
    same = model.initial_contexts_.shape == model.contexts_.shape
    require(same, f"{where}.initial_contexts", "has the wrong shape")


def mlp(model: Any, where: str) -> None:
    """Each layer takes what the one before gives, and the last gives one number."""
    widths = [len(model.input_names_), *(layer.shape[1] for layer in model.layers_)]
    expected = [(a + 1, b) for a, b in pairwise(widths)]
    fits = [layer.shape for layer in model.layers_] == expected
    require(fits and expected and widths[-1] == 1, where, "has a layer of wrong shape")


def cgk(model: Any, where: str) -> None:
    """Ellipses have norms."""
    require(model.prototypes_.roots is not None, where, "lacks its norm_roots")


def column(stored: Any, where: str) -> None:
    """A column has a usual value for each of its inputs."""
    require(
        len(stored.usual) == len(stored.inputs), where, "has the wrong shape of usual"
    )


def regressor(model: Any, where: str) -> None:
    """The encoding gives the model's inputs."""
    if encoding := model.encoding_:
        require(
            encoding.inputs == model.input_names_,
            where,
            "has other inputs than its encoding",
        )
        require(encoding.clock in [None, *encoding.names], where, "has no such time")
        made = encoding.columns[len(encoding.given) :]
        dated = encoding.clock and all(column.part for column in made)
        require(dated or not made, where, "has a calendar without a time before it")
    outcomes = getattr(model, "outcomes_", None)
    require(outcomes is None or len(outcomes) == 2, where, "needs two outcomes")


def _supported(model: Any, rules: int, where: str) -> None:
    fits = model.support_ is None or len(model.support_.rows) == rules
    require(fits, f"{where}.support", "has the wrong shape")


def granular(model: Any, where: str) -> None:
    """Each rule has its count of rows."""
    _supported(model, len(model.rule_base_.owners), where)


def refined(model: Any, where: str) -> None:
    """Each curve runs along an input, and each rule has its count of rows."""
    rules = model.local_rules_
    known = all(curve.input < len(model.input_names_) for curve in rules.curves)
    require(known, where, "has a curve on an absent input")
    _supported(model, len(rules.gates), where)


def additive(model: Any, where: str) -> None:
    """Each table has a value for each of its cells."""
    card = model.scorecard_
    encoding = model.encoding_
    require(encoding and model.support_, where, "lacks its encoding or support")
    for table in [*card.tables, *card.widths.factors]:
        sizes = [axis.size(encoding) for axis in table.axes]
        fits = table.values.shape == (*sizes, *[1] * (len(sizes) == 1))
        require(fits, where, "has a table of the wrong shape")
        for axis in table.axes:
            fits = (
                len(axis.shares) in (0, len(axis.points))
                and (np.diff(axis.points) > 0).all()
            )
            require(fits, where, "has an axis of the wrong shape or order")
    known = all(j < len(encoding.columns) for j in card.left_out)
    require(known, where, "leaves out an absent column")
    _supported(model, len(card.tables) + 1, where)
