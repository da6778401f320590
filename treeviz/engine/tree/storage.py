"""A tree as JSON values, and the checks that make a tree from a file safe to route rows through."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from treeviz.engine.arrays import floats, ints, tags
from treeviz.engine.data.dataset import Schema, Task
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, SplitTable, Test, spread
from treeviz.engine.tree.tree import Origin, Stop, Tree

_NODE_ARRAYS = {
    "parent": ints,
    "n": floats,
    "counts": floats,
    "stop": tags,
    "origin": tags,
    "fallback": ints,
    "split_start": ints,
    "moments": floats,
    "class_scale": floats,
}
_SPLIT_ARRAYS = {
    "column": ints,
    "test": tags,
    "missing": ints,
    "score": floats,
    "key_start": ints,
    "keys": floats,
    "branches": ints,
}


def tree_to_json(tree: Tree) -> dict[str, Any]:
    nodes = {name: array.tolist() for name in _NODE_ARRAYS if (array := getattr(tree, name)) is not None}
    splits = {name: getattr(tree.splits, name).tolist() for name in _SPLIT_ARRAYS}
    splits["keys"] = [None if key == np.inf else key for key in splits["keys"]]  # JSON has no infinity
    return {"nodes": nodes, "splits": splits}


def tree_from_json(body: Mapping[str, Any], schema: Schema) -> Tree:
    stored = dict(body["splits"], keys=[np.inf if key is None else key for key in body["splits"]["keys"]])
    splits: dict[str, Any] = {name: read(stored[name]) for name, read in _SPLIT_ARRAYS.items()}
    nodes: dict[str, Any] = {name: _NODE_ARRAYS[name](values) for name, values in body["nodes"].items()}
    tree = Tree(splits=SplitTable(**splits), **nodes)
    _check_nodes(tree, schema)
    _check_splits(tree, schema)
    return tree


def _require(holds: object, what: str) -> None:
    if not np.all(holds):  # type: ignore[call-overload]
        raise ValueError(f"the tree's {what} are not valid")


def _check_starts(start: Any, count: int, total: int, what: str) -> None:
    _require(start.shape == (count + 1,) and start[0] == 0 and start[-1] == total, what)
    _require((start >= 0).all() and np.diff(start) >= 0, what)


def _check_nodes(tree: Tree, schema: Schema) -> None:
    size, width = len(tree), max(len(schema.classes), 1)
    for array in (tree.parent, tree.n, tree.stop, tree.origin, tree.fallback):
        _require(size > 0 and array.shape == (size,), "nodes")
    _require(
        tree.parent[0] == -1 and (tree.parent[1:] >= 0) & (tree.parent[1:] < np.arange(1, size)), "parents"
    )
    _check_starts(tree.split_start, size, len(tree.splits), "splits")
    _check_starts(tree.splits.key_start, len(tree.splits), len(tree.splits.keys), "keys")
    _require((np.diff(tree.split_start) > 0) != tree.is_leaf, "splits")
    _require(tree.counts.shape == (size, width), "counts")
    for array in (tree.counts, tree.n):
        _require((array >= 0) & (array < 1e300), "counts")
    _require(np.isin(tree.stop, list(Stop)) & ((tree.stop != Stop.NONE) == tree.is_leaf), "stop reasons")
    _require(np.isin(tree.origin, list(Origin)), "origins")
    _require((tree.moments is not None) == (schema.task is Task.REGRESSION), "means")
    if tree.moments is not None:
        _require(tree.moments.shape == (size, 2) and np.isfinite(tree.moments), "means")
    if tree.class_scale is not None:
        _require(tree.class_scale.shape == (width,) and np.isfinite(tree.class_scale), "priors")
        _require(tree.class_scale >= 0, "priors")
    _require(tree.is_leaf | (tree.fallback == SPREAD) | (tree.fallback >= 0), "fallbacks")
    _require(tree.fallback < tree.fan, "fallbacks")


def _check_splits(tree: Tree, schema: Schema) -> None:
    table = tree.splits
    for array in (table.column, table.test, table.missing, table.score):
        _require(array.shape == (len(table),) and np.isfinite(array), "splits")
    _require(table.keys.ndim == 1 and table.keys.shape == table.branches.shape, "keys")
    _require((table.column >= 0) & (table.column < len(schema.predictors)), "columns")
    _require(tree.in_preorder().parent == tree.parent, "node numbers")
    by_level = np.array([field.kind.has_levels for field in schema.predictors], np.bool_)[table.column]
    _require(np.isin(table.test, list(Test)) & ((table.test == Test.LEVELS) == by_level), "comparisons")
    fan = spread(tree.fan, tree.split_start)
    _require((table.missing >= NO_BRANCH) & (table.missing < fan), "branches")
    lengths = np.diff(table.key_start)
    owner = spread(np.arange(len(table), dtype=np.int32), table.key_start)
    _require((table.branches >= 0) & (table.branches < fan[owner]), "branches")
    _require((table.keys[1:] > table.keys[:-1]) | (owner[1:] != owner[:-1]), "keys")
    _require(
        (lengths[~by_level] > 0).all() and table.keys[table.key_start[1:][~by_level] - 1] == np.inf, "cuts"
    )
    codes = table.keys[by_level[owner]]
    levels = np.array([len(field.levels) for field in schema.predictors])[
        table.column[owner[by_level[owner]]]
    ]
    _require((codes >= 0) & (codes < levels) & (codes == np.floor(codes)), "levels")
