"""The `granular-ref` command. Nothing heavy is imported until the arguments are read."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from types import ModuleType

from granular_ref.cli.arguments import parser
from granular_ref.cli.progress import say


def _say(kind: str, message: object) -> None:
    say(f"granular-ref: {kind}: {message}")


def _load(command: str) -> ModuleType:
    """A command's module. What importing makes lives on, so the collector is spared it."""
    gc.disable()
    try:
        return import_module(f"granular_ref.cli.{command}")
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    arguments = parser().parse_args(argv)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings():
            # Every fold may raise the same warning.
            say_once = cache(partial(_say, "warning"))
            warnings.showwarning = lambda message, *_: say_once(str(message))
            _load(arguments.command).run(arguments)
            sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; keep Python's last flush quiet too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        _say(
            "error", f"{error.filename}: {error.strerror}" if error.filename else error
        )
        return 1
    except (ValueError, ImportError, MemoryError) as error:
        _say("error", str(error) or "out of memory")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
