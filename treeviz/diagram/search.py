"""Finding nodes by their number, name or note, or by a column, level or class."""

import re
from collections.abc import Mapping

import numpy as np

from treeviz.engine.arrays import Ints, ints
from treeviz.engine.editing.edits import Edit
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.split import spread


def find_nodes(model: TreeModel, edits: Mapping[int, Edit], text: str) -> Ints:
    """The node of that number first, and then the others from the top down."""
    tree, wanted = model.tree, text.strip().casefold()
    if not wanted:
        return ints([])
    fields, table = model.schema.predictors, tree.splits
    found = np.isin(tree.column, [at for at, field in enumerate(fields) if wanted in field.name.casefold()])
    classes = [code for code, name in enumerate(model.schema.classes) if wanted in name.casefold()]
    found |= tree.is_leaf & np.isin(model.predictions, classes)
    for node, edit in edits.items():
        found[node] |= wanted in f"{edit.name}\n{edit.note}".casefold()
    # A level finds the branches that it takes.
    inner = np.flatnonzero(~tree.is_leaf)
    owner = np.full(len(table), -1)
    owner[tree.split_start[inner]] = inner
    owner = spread(owner, table.key_start)
    for column in np.unique(tree.column[inner]).tolist():
        if codes := [code for code, level in enumerate(fields[column].levels) if wanted in level.casefold()]:
            taken = (owner >= 0) & (tree.column[owner] == column) & np.isin(table.keys, codes)
            found[tree.child_list[tree.child_start[owner[taken]] + table.branches[taken]]] = True
    number = re.fullmatch(r"(?:node\s*|#)?([0-9]{1,9})", wanted)
    first = [int(number[1])] if number and int(number[1]) < len(tree) else []
    found[first] = False
    nodes = np.flatnonzero(found)
    return ints(np.append(first, nodes[np.argsort(tree.depth[nodes], kind="stable")]))
