"""The link from each equation of the papers to the code that computes it."""

from collections.abc import Callable

#: Every numbered item of the two papers, in their order.
KEYS = (
    *(f"mgfm {number}" for number in range(1, 7)),
    "mgfm algorithm 1",
    *(f"mgfm {number}" for number in range(7, 16)),
    *(f"cgk {number}" for number in range(1, 21)),
)

#: Filled as the modules are imported. The docs' index is generated from it.
REGISTRY: dict[str, object] = {}


def equation[Target](*keys: str) -> Callable[[Target], Target]:
    """Declare which equations a function computes, as in `@equation("mgfm 3")`."""
    if unknown := set(keys) - set(KEYS):
        raise ValueError(f"The papers have no {sorted(unknown)}.")

    def register(target: Target) -> Target:
        REGISTRY.update(dict.fromkeys(keys, target))
        return target

    return register
