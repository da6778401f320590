"""Knowing a node across refits, by the splits on its path."""

import zlib

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.data.dataset import Schema
from treeviz.engine.kernels.shape import chain_hashes
from treeviz.engine.tree.split import batches
from treeviz.engine.tree.tree import Tree


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for _ in range(2):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return values


def path_keys(tree: Tree, schema: Schema) -> NDArray[np.uint64]:
    """A key for each node. It is the same in any tree that reaches the node by the same splits."""
    table = tree.splits
    own = np.zeros(len(tree), np.uint64)
    if len(tree) > 1:
        names = np.array([zlib.crc32(field.name.encode()) for field in schema.predictors], np.uint64)
        splits = _mix(names[table.column])
        for some, span in batches(table.key_start):
            entries = table.keys[span].view(np.uint64) + table.branches[span].astype(np.uint64) + np.uint64(1)
            sums = np.concatenate((np.zeros(1, np.uint64), np.cumsum(_mix(entries))))
            splits[some] += np.diff(sums[table.key_start[some.start : some.stop + 1] - span.start])
        own[1:] = _mix(splits[tree.split_start[tree.parent[1:]]] + tree.branch[1:].astype(np.uint64))
    return chain_hashes(tree.parent, own)
