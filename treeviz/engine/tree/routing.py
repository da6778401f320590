"""Sending rows down a tree."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.kernels import routing
from treeviz.engine.tree.split import SplitTable, gather
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import stretches

_ROWS_AT_ONCE = 20_000

_WIRED: WeakKeyDictionary[Tree, tuple[routing.Wiring, routing.Signposts]] = WeakKeyDictionary()


def branch_shares(tree: Tree) -> Floats:
    """The part of a spread row that each node takes from its parent."""
    siblings = np.bincount(tree.parent[1:], tree.weight[1:], len(tree))[tree.parent]
    even = 1 / np.maximum(tree.fan[tree.parent], 1)
    return np.divide(tree.weight, siblings, out=even, where=siblings > 0)


def _joined(nodes: tuple[Ints, Ints, Ints, Ints, Floats], s: SplitTable) -> routing.Wiring:
    return routing.Wiring(*nodes, s.column, s.test, s.missing, s.key_start, s.keys, s.branches)


def wiring_of(tree: Tree) -> routing.Wiring:
    shares = branch_shares(tree) if (tree.fallback == routing.SPREAD).any() else np.empty(0)
    nodes = tree.child_start, tree.child_list, tree.split_start, tree.fallback, shares
    return _joined(nodes, tree.splits)


def _wired(tree: Tree) -> tuple[routing.Wiring, routing.Signposts]:
    if tree not in _WIRED:
        wiring = wiring_of(tree)
        _WIRED[tree] = wiring, routing.signposts(wiring)
    return _WIRED[tree]


def _descend(wiring: routing.Wiring, posts: routing.Signposts, x: Floats, rows: Ints) -> Ints:
    if posts.only_cuts or len(rows) <= _ROWS_AT_ONCE:
        return routing.descend(wiring, posts, x, rows)
    # Looking up one of many levels is slow enough to keep Cancel waiting.
    leaf = np.empty(len(rows), np.int32)
    for part in stretches(len(rows), _ROWS_AT_ONCE):
        leaf[part] = routing.descend(wiring, posts, x, rows[part])
    return leaf


class Router:
    """All that routing needs of a tree that has no surrogates and spreads no row: about 16 bytes a node."""

    def __init__(self, tree: Tree) -> None:
        if (tree.fallback == routing.SPREAD).any() or np.diff(tree.split_start).max() > 1:
            raise ValueError("the tree has surrogates, or spreads rows")
        self._posts = routing.signposts(wiring_of(tree))
        self._posts.renumber(asked := self._posts.asking)
        (child_start, children), s = (
            gather(tree.child_start, asked),
            tree.splits.take(tree.split_start[asked]),
        )
        split_start = ints(np.arange(len(asked) + 1))
        self._wiring = _joined(
            (child_start, tree.child_list[children], split_start, tree.fallback[asked], np.empty(0)), s
        )
        self.nbytes = self._posts.links.nbytes + sum(array.nbytes for array in self._wiring)

    def leaves(self, x: Floats, rows: Ints) -> Ints:
        """As `route(tree, x, rows).leaf`."""
        return _descend(self._wiring, self._posts, x, rows)


@dataclass(frozen=True, eq=False)
class Routes:
    """Where some rows ended. A row is named by its position among the rows that were routed."""

    tree: Tree
    leaf: Ints  # each row's only leaf, or its heaviest
    # One entry for each leaf reached by a row that went down several branches. Empty for CART.
    part_row: Ints
    part_leaf: Ints
    part_weight: Floats

    def blend(self, per_node: Floats) -> Floats:
        """Each row's weighted mean of `per_node[leaf]`, as [row, k]."""
        blended = per_node.take(self.leaf, axis=0)
        blended[self.part_row] = 0
        np.add.at(blended, self.part_row, per_node[self.part_leaf] * self.part_weight[:, None])
        return blended

    def rows_in(self, node: int) -> Ints:
        """The rows whose `leaf` is under a node. The leaves share the rows out exactly."""
        return ints(np.flatnonzero((self.leaf >= node) & (self.leaf < self.tree.end[node])))

    def parts_in(self, node: int) -> tuple[Ints, Floats]:
        """The rows that reach a node at all, and how much of each does."""
        end = self.tree.end[node]
        weight = ((self.leaf >= node) & (self.leaf < end)).astype(np.float64)
        weight[self.part_row] = 0
        inside = (self.part_leaf >= node) & (self.part_leaf < end)
        np.add.at(weight, self.part_row[inside], self.part_weight[inside])
        rows = ints(np.flatnonzero(weight))
        return rows, weight[rows]

    def totals(self, per_row: Floats | None = None) -> Floats:
        """For each node, the sum of `per_row` over `rows_in` it; by default, their number."""
        return self.tree.sum_up(np.bincount(self.leaf, per_row, len(self.tree)).astype(np.float64))


def route(tree: Tree, x: Floats, rows: Ints | None = None) -> Routes:
    """Route the given rows of `x`, which is [column, row]; by default all of them."""
    rows = np.arange(x.shape[1], dtype=np.int32) if rows is None else rows
    wiring, posts = _wired(tree)
    leaf = _descend(wiring, posts, x, rows)
    held = ints(np.flatnonzero(~tree.is_leaf[leaf]) if (tree.fallback == routing.SPREAD).any() else [])
    if not len(held):
        return Routes(tree, leaf, held, held, np.empty(0))
    leaf[held], entry, part_leaf, part_weight = routing.spread(wiring, x, rows[held], leaf[held])
    return Routes(tree, leaf, held[entry], part_leaf, part_weight)


def decide(tree: Tree, node: int, record: Floats) -> tuple[int, int]:
    """The record's branch (or SPREAD), and the split that chose it: 0, a surrogate from 1, or -1 for none."""
    return routing.decide(_wired(tree)[0], node, record)
