"""Save and load models as versioned JSON."""

import hashlib
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from granular_ref._support.files import PathLike, check_size, write_atomically
from granular_ref.storage import version_1, version_2
from granular_ref.storage.schema import ESTIMATORS, Model

FORMAT = "granular_ref model"
VERSION = 3
#: What reading a malformed model can raise.
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError)


def checksum(model: Any) -> str:
    """SHA-256 of a model's JSON values, however they were laid out or spelt."""
    digest = hashlib.sha256()
    pending = [model]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            digest.update(b"{%d:" % len(value))
            for key in sorted(value, reverse=True):
                pending += value[key], key
        elif isinstance(value, list):
            digest.update(b"[%d:" % len(value))
            pending += reversed(value)
        elif isinstance(value, str):
            text = value.encode(errors="surrogatepass")
            digest.update(b'"%d:' % len(text))
            digest.update(text)
        elif value is None or isinstance(value, bool):
            digest.update(json.dumps(value).encode())
        else:
            digest.update(b"#" + struct.pack("<d", value + 0.0))  # so -0 is 0
    return digest.hexdigest()


def save(model: Any, path: PathLike) -> None:
    """Write a fitted model to `path`, whole or not at all.

    Raises:
        ValueError: The model is unfitted, or needs code that is not ours in order to
            answer, such as a scikit-learn sub-model. The message says where.

    Examples:
        >>> import tempfile
        >>> from granular_ref import GranularRegressor
        >>> model = GranularRegressor(2, 1).fit([[0.0], [1.0]], [10.0, 20.0])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     save(model, f"{folder}/model.json")
        ...     load(f"{folder}/model.json").predict([[1.0]])
        array([20.])
    """
    if type(model) in ESTIMATORS:
        check_is_fitted(model)
    try:
        written = Model().write(model, "model")
        head = {"format": FORMAT, "version": VERSION, "sha256": checksum(written)}
        text = json.dumps(
            head | {"model": written}, separators=(",", ":"), allow_nan=False
        )
    except RecursionError:
        raise ValueError(
            "Cannot save the model: its structure is nested too deeply."
        ) from None
    write_atomically(path, text, "\n")


def load(path: PathLike) -> Any:
    """Read a model that `save` wrote, in this release or an earlier one. No code is run.

    Raises:
        ValueError: The file is damaged, is not a model, or is of a newer format.
    """
    document = _document(path)
    try:
        model = Model().read(_current(document), {}, "model")
        _try_out(model)
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}.") from None
    except MALFORMED as error:
        fault = f"{type(error).__name__}: {error}"
        raise ValueError(f"{path} is damaged: {fault}.") from None
    return model


def _document(path: PathLike) -> dict[str, Any]:
    """The JSON in a file, if it is a model in a format that we know."""
    check_size(path)
    try:
        document = json.loads(
            Path(path).read_bytes(),
            parse_int=lambda text: -0.0 if text == "-0" else int(text),
        )
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged, or is not a granular_ref model: {error}"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a granular_ref model.")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} is in the newer format version {version}, and this granular_ref "
            f"reads up to version {VERSION}. Upgrade it."
        )
    return document


def _current(document: dict[str, Any]) -> Any:
    """A document's model in the present version, once its checksum has been checked."""
    model = document.get("model")
    sha256 = document.get("sha256")
    version = document.get("version")
    if version in (2, VERSION) and checksum(model) == sha256:
        return model if version == VERSION else version_2.migrate(model)
    if version == 1 and version_1.is_intact(model, sha256):
        return version_2.migrate(version_1.migrate(model))
    raise ValueError("it has changed since it was saved")


def _try_out(model: Any) -> None:
    """Answer one row, so that whatever else is wrong fails now."""
    answer = next(
        getattr(model, n) for n in ("_infer", "_answer", "_shares") if hasattr(model, n)
    )
    if not np.isfinite(answer(np.zeros((1, len(model.input_names_))))).all():
        raise ValueError("its answers are not finite")
