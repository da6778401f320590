"""What a project says: one JSON document, which names the parts that hold its tables and model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from treeviz.engine.data.dataset import Roles
from treeviz.engine.data.storage import table_from_bytes, table_to_bytes
from treeviz.engine.data.table import Table
from treeviz.engine.editing.edits import NamedSplit
from treeviz.engine.errors import TreevizError
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.models.model import Model
from treeviz.engine.models.storage import model_from_json, model_to_json
from treeviz.engine.recipe import Recipe
from treeviz.engine.study import Study
from treeviz.engine.tree.split import NO_BRANCH, Test
from treeviz.engine.versions import NewerFormat, has_format

FORMAT = "treeviz-project"
VERSION = 1
DOCUMENT = "project.json"

Part = Table | Model


@dataclass(frozen=True)
class _Document:
    format: str
    version: int
    data: str  # this, `test` and `model` are the names of parts
    test: str | None
    model: str | None
    roles: Roles
    recipe: Recipe
    scheme: Scheme
    test_share: float
    view: dict[str, Any]


def parts_of(study: Study) -> dict[str, Part]:
    """The study's large members, by their names in a project file."""
    parts = {"data.table": study.table, "test.table": study.test, "model.json": study.model}
    return {name: part for name, part in parts.items() if part is not None}


def part_bytes(part: Part) -> bytes | memoryview:
    return table_to_bytes(part) if isinstance(part, Table) else model_to_json(part)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise NotImplementedError(f"a project cannot hold a {type(value).__name__}")


def document_bytes(study: Study, view: Mapping[str, Any], parts: Mapping[str, Part]) -> bytes:
    names: dict[Part | None, str] = {part: name for name, part in parts.items()}
    document = _Document(
        FORMAT,
        VERSION,
        names[study.table],
        names.get(study.test),
        names.get(study.model),
        study.roles,
        study.recipe,
        study.scheme,
        study.test_share,
        dict(view),
    )
    return msgspec.json.encode(document, enc_hook=_plain)


def read_document(read: Callable[[str], bytes | memoryview], name: str) -> tuple[Study, dict[str, Any]]:
    """The study and view of a project whose parts `read` gives. `name` is for messages."""
    try:
        text = read(DOCUMENT)
        if not has_format(text, name, FORMAT, VERSION):
            raise ValueError("it does not say that it is a project")
        saved = msgspec.json.decode(text, type=_Document)
        return _study(saved, read), saved.view
    except NewerFormat:
        raise
    except (ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        raise damaged(name, error) from error


def damaged(name: str, why: object) -> TreevizError:
    return TreevizError(f"{name} is damaged, or is not a treeviz project: {str(why).rstrip('.')}.")


def _study(saved: _Document, read: Callable[[str], bytes | memoryview]) -> Study:
    roles, recipe = saved.roles, saved.recipe
    if not 0 <= saved.test_share < 1 or not 0 <= (recipe.threshold or 0) <= 1 or recipe.seed < 0:
        raise ValueError("a share, threshold or seed is out of range")
    if not all(edit.split is None or _is_sound(edit.split) for edit in recipe.edits):
        raise ValueError("a hand-made split is not valid")
    table = table_from_bytes(read(saved.data))
    for column in (roles.target, *roles.predictors, roles.weight, roles.label, *saved.scheme.columns):
        if column is not None and column not in table:
            raise ValueError(f"its table has no column “{column}”")
    test = None if saved.test is None else table_from_bytes(read(saved.test))
    model = None if saved.model is None else model_from_json(bytes(read(saved.model)), saved.model)
    return Study(table, roles, recipe, saved.scheme, test, saved.test_share, model)


def _is_sound(split: NamedSplit) -> bool:
    """Kernels do not check bounds, so a split from a file must name only branches that exist."""
    by_level = split.test is Test.LEVELS
    levels = [level for group in split.groups for level in group]
    return (
        by_level == split.kind.has_levels
        and NO_BRANCH <= split.missing <= (len(split.groups) if by_level else len(split.cuts) + 1)
        and all(low < high for low, high in pairwise((-math.inf, *split.cuts, math.inf)))
        and len(set(levels)) == len(levels)
        and split.fan >= 2
    )
