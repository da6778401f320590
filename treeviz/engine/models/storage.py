"""The saved model: versioned JSON."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import msgspec

from treeviz.engine.data.dataset import Schema
from treeviz.engine.errors import TreevizError
from treeviz.engine.files import PathLike, write_bytes
from treeviz.engine.models.model import Decision, Model
from treeviz.engine.versions import NewerFormat, has_format

FORMAT = "treeviz-model"
VERSION = 1


@dataclass(frozen=True)
class _Document:
    format: str
    version: int
    kind: Literal["tree_model", "forest", "boosted", "rule_set", "mars"]
    algorithm: str
    settings: dict[str, Any]
    schema: Schema
    decision: Decision
    body: dict[str, Any]


def model_to_json(model: Model) -> bytes:
    kind: Any = model.kind
    return msgspec.json.encode(
        _Document(
            FORMAT,
            VERSION,
            kind,
            model.algorithm,
            dict(model.settings),
            model.schema,
            model.decision,
            model.body(),
        )
    )


def model_from_json(text: bytes, name: str) -> Model:
    try:
        is_model = has_format(text, name, FORMAT, VERSION)
    except NewerFormat:
        raise
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise TreevizError(f"{name} is not a treeviz model, or is damaged: {error}.") from error
    if not is_model:
        raise TreevizError(f"{name} is not a treeviz model. Make one with “treeviz fit DATA --save MODEL”.")
    try:
        saved = msgspec.json.decode(text, type=_Document)
        _check_decision(saved.decision, len(saved.schema.classes))
        return import_module(f"treeviz.engine.models.{saved.kind}").MODEL.from_body(
            saved.body,
            schema=saved.schema,
            algorithm=saved.algorithm,
            settings=saved.settings,
            decision=saved.decision,
        )
    except (ValueError, TypeError, LookupError, OverflowError, AttributeError, msgspec.DecodeError) as error:
        raise TreevizError(f"The model in {name} is damaged: {error}.") from error


def _check_decision(decision: Decision, classes: int) -> None:
    if decision.costs is not None and [len(row) for row in decision.costs] != [classes] * classes:
        raise ValueError("its costs do not match its classes")
    if decision.threshold is not None and not 0 <= decision.positive < classes:
        raise ValueError("its decision threshold names no class")


def save_model(model: Model, path: PathLike) -> None:
    write_bytes(path, model_to_json(model))


def load_model(path: PathLike) -> Model:
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise TreevizError(f"Cannot read {path}: {error.strerror}.") from error
    return model_from_json(text.removeprefix(b"\xef\xbb\xbf"), Path(path).name)


def is_model_file(path: Path) -> bool:
    """Whether a file is a saved model rather than a table in JSON."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return f'"{FORMAT}"'.encode() in file.read(200)
