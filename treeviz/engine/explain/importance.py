"""How much of a tree's gain each column brings."""

import numpy as np

from treeviz.engine.arrays import Floats
from treeviz.engine.tree.split import spread
from treeviz.engine.tree.tree import Tree


def importance(tree: Tree, n_columns: int, *, surrogates: bool = False) -> Floats:
    """Each column's share of the gain summed over the tree's splits. All zero when nothing was gained.

    With `surrogates`, a column also earns the gain of each split that it stands in for, times its adjusted
    agreement, as in rpart.
    """
    owner = spread(np.arange(len(tree)), tree.split_start)
    own = np.arange(len(owner)) == tree.split_start[owner]
    credit = np.maximum(tree.gain[owner], 0) * np.where(own, 1, tree.splits.score * surrogates)
    total = np.bincount(tree.splits.column, credit, n_columns).astype(np.float64)
    return total / (total.sum() or 1)
