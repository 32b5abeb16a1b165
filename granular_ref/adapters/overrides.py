"""Notice the methods that a user has written, so that they are never passed over."""

from functools import lru_cache
from typing import Any


@lru_cache
def overrides(kind: type, method: str) -> bool:
    """Whether a class takes this method from anywhere but granular_ref."""
    owners = [base.__module__ for base in kind.__mro__ if method in vars(base)]
    return not (owners and owners[0].startswith("granular_ref."))


def is_overridden(model: Any, method: str) -> bool:
    """Whether a model's `fit`, say, is the user's code and not ours."""
    kind: type = type(model)
    return overrides(kind, method)


def has_custom_answer(model: Any) -> bool:
    """Whether the user's code has a part in a model's granules."""
    fires = hasattr(model, "firing_strengths") and is_overridden(
        model, "firing_strengths"
    )
    return fires or is_overridden(model, "predict_granule")


def is_built_in(model: Any) -> bool:
    """Whether a model both learns and answers by granular_ref's own code."""
    return not (is_overridden(model, "fit") or has_custom_answer(model))


def require_inherited_answer(model: Any, task: str) -> None:
    """Stop a task that reads the rules, if the model's answer may not come from them."""
    if not hasattr(model, "predict_granule"):
        raise ValueError(
            f"{task} works from rules, and {type(model).__name__} has none."
        )
    if has_custom_answer(model):
        method = (
            "predict_granule"
            if is_overridden(model, "predict_granule")
            else "firing_strengths"
        )
        raise ValueError(
            f"{task} works from the rules, and so cannot follow the {method} "
            f"that {type(model).__name__} has of its own."
        )
