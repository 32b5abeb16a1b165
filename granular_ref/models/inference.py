"""From rules to a granule: equations (7) to (12) of both papers."""

import numpy as np

from granular_ref._support.arrays import (
    CHUNK_ROWS,
    Array,
    chunk_slices,
    each_chunk,
    finite_chunk,
)
from granular_ref._support.equations import equation
from granular_ref.clustering import backend
from granular_ref.granules.triangular import Triangular
from granular_ref.models.rule_base import RuleBase


def answer(rules: RuleBase, X: Array, strongest: Array | None = None) -> Array:
    """The granule of each row, shape (n, 3). `strongest` is filled with its strongest rule."""
    W = Triangular(*rules.contexts.T)
    Y = np.empty((len(X), 3), order="F")
    for rows in chunk_slices(len(X)):
        by_rule = rules.firing_strengths(finite_chunk(X, rows))  # (3), with f = 1
        z = context_strengths(by_rule, rules.owners, len(rules.contexts))  # (8)
        Y[rows] = granular_output(z, W)  # (7), which is (10) to (12)
        if strongest is not None:
            strongest[rows] = by_rule.argmax(axis=1)
    return add_bias(Y, rules)


@equation("mgfm 7", "cgk 7")
def granular_output(z: Array, W: Triangular) -> Triangular:
    """Y = ⊕_t z_t ⊗ W_t, for strengths z of shape (n, P) and P contexts W.

    No strength is negative, so ⊗ and ⊕ act on each corner alone.
    """
    return weighted_corners(z, W)


@equation("mgfm 8", "cgk 8")
def context_strengths(z: Array, owners: Array, P: int) -> Array:
    """Gather the brackets of (8): the rules of one context share its triangle.

    So z_11 ⊗ A_1 ⊕ z_12 ⊗ A_1 is (z_11 + z_12) ⊗ A_1. Rule r has the strengths
    z[:, r] and the context owners[r]. The result has shape (n, P).
    """
    return np.column_stack([z[:, owners == t].sum(axis=1) for t in range(P)])


@equation("mgfm 10", "mgfm 11", "mgfm 12", "cgk 10", "cgk 11", "cgk 12")
def weighted_corners(z: Array, A: Triangular) -> Triangular:
    """Each of y-, y and y+ is the sum of the strengths z times that corner of A."""
    return Triangular(z @ A.lower, z @ A.mode, z @ A.upper)


def add_bias(Y: Array, rules: RuleBase) -> Array:
    """Shift blended granules by the bias, in place."""
    Y.clip(*rules.extremes, out=Y)  # rounding must not move a foot that all rules share
    Y += rules.bias
    return Y


def fused_answer(
    rules: RuleBase, X: Array, strongest: Array | None = None, threads: int = 1
) -> Array:
    """`answer` on the kernel, which never stores the strengths."""

    def blend(chunk: Array, out: Array | None) -> Array:
        at, m = rules.premises, rules.fuzzifier
        Y = backend.fire(chunk, rules.scaling, at, m, rules.consequents, strongest=out)
        return add_bias(Y, rules)

    if len(X) <= CHUNK_ROWS:  # these were checked as they came in
        return blend(X.astype(float, copy=False), strongest)
    Y = np.empty((len(X), 3), order="F")

    def fill(rows: slice) -> None:
        out = None if strongest is None else strongest[rows]
        Y[rows] = blend(finite_chunk(X, rows), out)

    each_chunk(fill, len(X), threads)
    return Y
