"""The refined model's numbers, rewritten exactly in the user's units: `to_frame`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from granular_ref._support.arrays import Array
from granular_ref.beyond.refined.local_rules import LocalRules, Parts

LEAST_SPAN = 0.1  # of the centres along an input, in standard deviations


def prototypes(gates: Array, parts: Parts) -> tuple[Array, Array]:
    """Centres (R, d) and 1 / tolerance (d,) whose Gaussians have these linear logits.

    Any tolerance has centres that match. These make the centres span what the means
    of the rules' own rows span. An input that no premise uses has no tolerance.
    """
    means = parts.z @ parts.t[1:].T / parts.z.sum(axis=1, keepdims=True)
    slopes = gates[:, 1:]
    reach = np.ptp(slopes, axis=0)
    used = reach > 0
    variance = np.ptp(means, axis=0).clip(LEAST_SPAN) / np.where(used, reach, 1)
    centres = _midrange(means) + variance * (slopes - _midrange(slopes))
    return np.where(used, centres, means), used / np.sqrt(variance)


def _midrange(values: Array) -> Array:
    return (values.min(axis=0) + values.max(axis=0)) / 2


def in_users_units(model: LocalRules, t: Array, inputs: Any = slice(None)) -> Array:
    """Warped values of some inputs, as the user would write them."""
    warp = model.warp
    x = warp.scaling.offset[inputs] + t * warp.scaling.unit[inputs]
    logged = warp.logged[inputs]
    return np.where(logged, np.exp(x * logged) - warp.shift[inputs], x)


def records(model: LocalRules, names: Sequence[str]) -> list[dict[str, Any]]:
    """Each rule's numbers, written about its own centre. The docs give the recipe."""
    V = model.centres
    left, right, growth = model.spreads
    modes = model.trends[:, 0] + (model.trends[:, 1:] * V).sum(axis=1)
    left, right = np.array([left, right]) * np.exp(V @ growth)
    log_weights = model.gates[:, 0] + ((V * model.sharpness) ** 2).sum(axis=1) / 2
    of_rule = {
        "lower": modes - left,
        "mode": modes,
        "upper": modes + right,
        "log weight": log_weights - np.median(log_weights),
        "log shift": [model.shift if model.link == "log" else np.nan] * len(V),
        "log-odds": [model.link == "logit"] * len(V),
        "low": [model.limits[0]] * len(V),
        "high": [model.limits[1]] * len(V),
    }

    warp = model.warp
    per_axis = warp.scaling.factor * np.where(warp.logged, np.log(2), 1)
    with np.errstate(divide="ignore"):
        tolerance = 1 / (model.sharpness * per_axis)
    of_input = {
        "centre": in_users_units(model, V),
        "tolerance": tolerance,
        "slope": model.trends[:, 1:] * per_axis,
        "growth": growth * per_axis,
        "low": warp.limits[0],
        "high": warp.limits[1],
        "shift": np.where(warp.logged, warp.shift, np.nan),
    }
    tables = {key: np.broadcast_to(array, V.shape).T for key, array in of_input.items()}
    for j, name in enumerate(names):
        of_rule |= {
            f"{key}: {name}": table[j].tolist() for key, table in tables.items()
        }
    for curve in model.curves:
        knots = in_users_units(model, curve.knots, curve.input)
        for key, values in [("knots", knots), ("curve", curve.values)]:
            of_rule[f"{key}: {names[curve.input]}"] = [tuple(values.tolist())] * len(V)
    return [dict(zip(of_rule, row)) for row in zip(*of_rule.values())]
