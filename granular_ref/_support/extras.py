"""Optional dependencies."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra brings, or say in one line how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {error.name}. In the granular_ref checkout, run: "
            f'pip install ".[{extra}]"',
            name=error.name,
        ) from None


def is_instance(value: Any, path: str) -> bool:
    """`isinstance` for a class by its path, without the slow import of its module.

    No instance can exist before that module has been imported.
    """
    module, _, name = path.rpartition(".")
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
