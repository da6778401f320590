"""Growing on from the fixed top of a tree, for any algorithm."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats, grouped, ints, tags
from treeviz.engine.data.dataset import Dataset, Task
from treeviz.engine.learners.learner import Training
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.routing import route
from treeviz.engine.tree.split import NO_BRANCH, Split, SplitTable, gather, starts
from treeviz.engine.tree.tree import Stop, Tree
from treeviz.engine.watch import current_watch

Grow = Callable[[Ints, int], Tree]  # the subtree of some rows, whose root is at a depth
Gain = Callable[[Ints, Split], float]  # a split's gain on some rows, as in `Tree.gain`
Mimic = Callable[[Ints, Split], list[tuple[Split, float]]]  # its surrogates, with their scores


def grow_under_top(
    training: Training, grow: Grow, gain: Gain, mimic: Mimic | None = None, class_scale: Floats | None = None
) -> Tree:
    """The training's top with its rows counted, and a grown subtree at each leaf that is open and has rows.

    A row that a split of the top cannot place takes the heaviest branch.
    """
    top, data = training.top, training.data
    if top is None:
        return grow(training.rows, 0)
    rows_at = {0: training.rows}
    nodes, subtrees = [], {}
    for index in range(len(top)):
        current_watch().check()
        rows = rows_at.pop(index)
        node = replace(counted_node(data, rows), parent=int(top.parent[index]), origin=top.origin[index])
        if not top.is_leaf[index]:
            split = top.split(index)
            surrogates = mimic(rows, split) if mimic and len(rows) else []
            branch = branches_of(data, rows, split, surrogates)
            placed = branch != NO_BRANCH
            weights = None if data.weights is None else data.weights[rows[placed]]
            heaviest = int(np.bincount(branch[placed], weights, split.fan).argmax())
            branch[~placed] = heaviest
            for child, places in zip(top.children(index), grouped(branch, split.fan), strict=True):
                rows_at[child] = rows[places]
            current_watch().check()
            score = gain(rows, split) if len(rows) else 0.0
            node = replace(node, split=split, gain=score, fallback=heaviest, surrogates=surrogates)
        elif top.stop[index] == Stop.BY_HAND:
            node = replace(node, stop=Stop.BY_HAND)
        elif len(rows):
            subtrees[index] = grow(rows, int(top.depth[index]))
        nodes.append(node)
    return graft(build(nodes, class_scale), subtrees)


def counted_node(data: Dataset, rows: Ints) -> Node:
    """A root that holds these rows."""
    y, weights = data.y[rows], None if data.weights is None else data.weights[rows]
    if data.schema.task is Task.CLASSIFICATION:
        counts = floats(np.bincount(y, weights, len(data.schema.classes)))
        return Node(-1, counts, stop=Stop.EMPTY, n=len(rows))
    weight = float(len(rows) if weights is None else weights.sum())
    mean = float(np.average(y, weights=weights)) if weight else 0.0
    squares = weight * float(np.average((y - mean) ** 2, weights=weights)) if weight else 0.0
    return Node(-1, [weight], stop=Stop.EMPTY, n=len(rows), moments=(mean, squares))


def branches_of(
    data: Dataset, rows: Ints, split: Split, surrogates: list[tuple[Split, float]] | None = None
) -> Ints:
    """The branch that each row takes, or NO_BRANCH."""
    root = Node(-1, [1.0], split, fallback=split.fan, surrogates=surrogates or ())
    stump = build([root, *[Node(0, [1.0])] * (split.fan + 1)])
    branch = route(stump, data.x, rows).leaf - 1
    branch[branch == split.fan] = NO_BRANCH
    return branch


def graft(top: Tree, subtrees: dict[int, Tree]) -> Tree:
    """Put each subtree in the place of a leaf."""
    pieces = [top, *subtrees.values()]
    first = starts([len(piece) for piece in pieces])
    sizes = np.ones(len(top), np.int32)
    sizes[list(subtrees)] = np.diff(first)[1:]
    place = starts(sizes)
    source = np.empty(place[-1], np.int32)  # each new node, among the nodes of all the pieces
    source[place[:-1]] = np.arange(len(top))
    parent = np.empty_like(source)
    parent[place[:-1]] = np.where(top.parent < 0, -1, place[top.parent])
    for start, (leaf, subtree) in zip(first[1:], subtrees.items(), strict=False):
        source[place[leaf] : place[leaf + 1]] = start + np.arange(len(subtree))
        parent[place[leaf] + 1 : place[leaf + 1]] = place[leaf] + subtree.parent[1:]

    def joined(name: str) -> Floats:
        return np.concatenate([getattr(piece, name) for piece in pieces])[source]

    tables = [piece.splits for piece in pieces]
    table = SplitTable(
        key_start=starts(np.concatenate([np.diff(table.key_start) for table in tables])),
        **{
            name: np.concatenate([getattr(table, name) for table in tables])
            for name in ("column", "test", "missing", "score", "keys", "branches")
        },
    )
    split_start, splits = gather(starts(np.concatenate([np.diff(p.split_start) for p in pieces])), source)
    return replace(
        top,
        parent=parent,
        n=joined("n"),
        counts=joined("counts"),
        stop=tags(joined("stop")),
        origin=tags(joined("origin")),
        fallback=ints(joined("fallback")),
        split_start=split_start,
        splits=table.take(splits),
        moments=None if top.moments is None else joined("moments"),
    )
