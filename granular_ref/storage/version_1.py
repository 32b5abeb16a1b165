"""From a model in format version 1 to the same in version 2, as plain JSON.

Version 1 stored the names that classes and attributes then had. They stand here as
text, and so never follow a rename.
"""

import base64
import hashlib
import json
from itertools import combinations
from math import isfinite
from typing import Any

import numpy as np

KINDS = {
    "GranularRegressor": "granular",
    "TreeGranularRegressor": "tree",
    "AggregatedGranularRegressor": "aggregated",
    "OptimizedGranularRegressor": "optimized",
    "RefinedGranularRegressor": "refined",
    "CalibratedGranularRegressor": "calibrated",
    "LinearRegressor": "linear",
    "MLPRegressor": "mlp",
    "RBFRegressor": "rbf",
    "ContextFCM": "cfcm",
    "ContextGK": "cgk",
    "KFold": "k_fold",
}
#: The keys of version 2, where those are not the old names less a closing "_".
KEYS = {
    "input_names_": "inputs",
    "target_name_": "target",
    "rule_base_": "rules",
    "local_rules_": "rules",
    "n_iter_": "iterations",
    "prototypes_": "clusters",
    "prototypes": "clusters",
    "roots": "norm_roots",
    "estimator_": "model",
}
SUFFIXES = {" (days since 1970)": "date", " (hour of day)": "time"}
#: What version 1 did not keep, and no later release can work out without the rows.
UNRECORDED = (
    "input_means",
    "support",
    "label_cuts",
    "caution",
    "portraits",
    "importances",
)
CALIBRATION_FLOOR = 1e-3  # of the inner model's target range
#: Fitted numbers that were always floats, and parameters that a user may have given so.
FLOATS = ("fuzzifier_", "objective_", "stretch_", "width_")
MAYBE_FLOATS = (
    *("fuzzifier", "shrinkage", "tol", "contexts", "init", "alpha"),
    *("reach", "softness", "crossover_rate", "mutation_rate"),
)


def is_intact(model: Any, sha256: Any) -> bool:
    """Whether a model has its checksum, which told 3.0 from 3 where other tools do not."""
    if _checksum(model) == sha256:
        return True
    text = json.dumps(model)
    present = [name for name in MAYBE_FLOATS if f'"{name}":' in text]
    return any(
        _checksum(_with_floats(model, {*FLOATS, *chosen})) == sha256
        for count in range(len(present), -1, -1)
        for chosen in combinations(present, count)
    )


def _checksum(model: Any) -> str:
    text = json.dumps(model, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _with_floats(value: Any, names: set[str], floats: bool = False) -> Any:
    """The value with floats wherever its type, or its key among `names`, calls for them."""
    if isinstance(value, list):
        return [_with_floats(item, names, floats) for item in value]
    if not isinstance(value, dict):
        return float(value) if floats and type(value) is int else value
    if value.get("type") == "array" and "values" in value:
        numbers = _with_floats(value["values"], names, value.get("dtype") == "<f8")
        return value | {"values": numbers}
    if value.get("type") == "RuleBase":
        names = names | {"bias", "fuzzifier"}
    return {
        key: _with_floats(item, names, key in names or (floats and key == "items"))
        for key, item in value.items()
    }


def migrate(old: Any) -> dict[str, Any]:
    """A fitted model."""
    fields = _fields(old["fitted"])
    new = _parameter(old) | {"inputs_named": old["named"]} | fields
    if "categories" in new:
        new["encoding"] = _encoding(
            new, dict(new.pop("categories")), new.pop("missing")
        )
        new |= dict.fromkeys(UNRECORDED)
    if new["kind"] == "refined":
        new["rules"] |= {"curves": [], "log_shift": None}
    if new["kind"] == "aggregated":
        new["submodels"] = _named(new["submodels"], "model")
        new["upper_model"] = new.pop("model")
    if new["kind"] == "optimized":
        new["history"] = new["history"].tolist()
    if new["kind"] == "calibrated":
        low, high = new["model"]["target_range"]
        new["floor"] = CALIBRATION_FLOOR * (high - low)
        new["limits"] = [None, None]
    return new


def _encoding(
    new: dict[str, Any], levels: dict[str, list[str]], missing: list[str]
) -> Any:
    """The columns behind the inputs, which the command used to tell by their names."""
    inputs = new["inputs"]
    if not (
        levels or missing or any(name.endswith(tuple(SUFFIXES)) for name in inputs)
    ):
        return None
    owners = {
        f"{name}={level}": name for name, known in levels.items() for level in known
    }
    columns = {}
    for name, low, high in zip(inputs, *new["input_range"]):
        if name in owners:
            known = levels[owners[name]]
            usual = [1 / len(known)] * (1 if len(known) == 2 else len(known))
            column = {
                "name": owners[name],
                "kind": "category",
                "levels": known,
                "usual": usual,
            }
        else:
            suffix = next(filter(name.endswith, SUFFIXES), "")
            column = {
                "name": name.removesuffix(suffix),
                "kind": SUFFIXES.get(suffix, "number"),
                "levels": [],
                "usual": [low / 2 + high / 2],
            }
        columns[column["name"]] = column | {"day_first": None}
    return {
        "columns": [*columns.values()],
        "time": None,
        "missing": missing,
        "from_file": True,
    }


def _named(pairs: list[Any], key: str) -> list[dict[str, Any]]:
    return [{"name": name, key: value} for name, value in pairs]


def _fields(old: dict[str, Any]) -> dict[str, Any]:
    return {KEYS.get(k, k.removesuffix("_")): _value(v) for k, v in old.items()}


def _value(old: Any) -> Any:
    """A fitted value."""
    match old:
        case list():
            return list(map(_value, old))
        case {"type": "array"}:
            return _array(old)
        case {"type": "float", "value": text}:
            return float(text) if isfinite(float(text)) else None
        case {"type": "dict" | "tuple", "items": items}:
            return _value(items)
        case {"fitted": _}:
            return migrate(old)
        case {"type": kind, "parameters": fields}:
            return _record(kind, _fields(fields))
    return old


def _record(kind: str, new: dict[str, Any]) -> dict[str, Any]:
    if kind == "RuleBase":
        new["context_of_rule"] = new.pop("owners") + 1
        new["firing"] = "euclidean" if new.pop("euclidean") else "learned"
    if kind == "Node":
        new["sources"] = [source + 1 for source in new["sources"]]
        new["inputs"] = new["model"]["inputs"]
    return new


def _array(old: dict[str, Any]) -> Any:
    """A NumPy array, which reads as its nested lists would."""
    if old["dtype"] not in ("<f8", "<i8", "|b1"):
        raise ValueError(f"unknown dtype {old['dtype']!r}")
    if "base64" in old:
        numbers = np.frombuffer(base64.b64decode(old["base64"]), old["dtype"]).copy()
    else:
        numbers = np.array(old["values"], old["dtype"])
    return np.ascontiguousarray(numbers.reshape(old["shape"], order=old["order"]))


def _parameter(old: Any) -> Any:
    """A parameter's value. A template keeps its own parameters, and no fit."""
    match old:
        case list():
            return list(map(_parameter, old))
        case {"type": "array"}:
            return {"array": _array(old).tolist()}
        case {"type": "float", "value": text}:
            return float(text)
        case {"type": "tuple", "items": items}:
            return {"tuple": _parameter(items)}
        case {"type": "dict", "items": items}:
            return {"pairs": _parameter(items)}
        case {"type": kind, "parameters": fields}:
            values = {name: _parameter(value) for name, value in fields.items()}
            return {"kind": KINDS.get(kind, kind), "parameters": values}
    return old
