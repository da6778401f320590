"""The immutable tree that every learner, hand edit and forest member gives."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, Tags, ints, tags
from treeviz.engine.kernels import shape
from treeviz.engine.tree.preorder import Preorder
from treeviz.engine.tree.split import NO_BRANCH, Split, SplitTable, gather, starts


class Stop(IntEnum):
    """Why a node is a leaf. Where several reasons hold, the lowest from PURE to NOT_SIGNIFICANT is kept."""

    NONE = 0  # an inner node
    EMPTY = 1
    PURE = 2
    MAX_DEPTH = 3
    MIN_SPLIT = 4
    NO_SPLIT = 5  # the rows agree in every predictor
    MIN_LEAF = 6
    MIN_DECREASE = 7
    NO_GAIN = 8
    NOT_SIGNIFICANT = 9
    PRUNED = 10
    BY_HAND = 11


class Origin(IntEnum):
    """Who chose a node's split. Tightening and pruning remove only GROWN splits."""

    GROWN = 0
    PINNED = 1  # kept because of an edit below it
    BY_HAND = 2


@dataclass(frozen=True, eq=False)
class Tree(Preorder):
    """Flat arrays indexed by node."""

    n: Floats  # training rows; fractional where a row goes down several branches
    counts: Floats  # [node, class]: summed row weights, without priors; one column for regression
    stop: Tags
    origin: Tags
    fallback: Ints  # the branch, or SPREAD, for a value that none of the node's splits can place
    split_start: Ints  # a node owns splits from here to the next node's: its own, then its surrogates
    splits: SplitTable
    moments: Floats | None = None  # regression, [node, 2]: the mean, and the sum of squared errors
    class_scale: Floats | None = None  # with priors, what a row of each class weighs
    # Set by `cut` alone: the larger tree, and its nodes that were kept. Rows routed there need no routing here.
    cut_from: "tuple[Tree, Ints] | None" = field(default=None, init=False, repr=False)

    @cached_property
    def is_leaf(self) -> Bools:
        return self.fan == 0

    @cached_property
    def leaves(self) -> Ints:
        return ints(np.flatnonzero(self.is_leaf))

    @cached_property
    def child_start(self) -> Ints:
        return starts(self.fan)

    @cached_property
    def child_list(self) -> Ints:
        listed = np.empty(len(self) - 1, np.int32)
        listed[self.child_start[self.parent[1:]] + self.branch[1:]] = np.arange(1, len(self))
        return listed

    @cached_property
    def weight(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def column(self) -> Ints:
        """The column that each node splits on, or -1."""
        return np.where(self.is_leaf, -1, np.append(self.splits.column, np.int32(-1))[self.split_start[:-1]])

    @cached_property
    def gain(self) -> Floats:
        """The gain of each node's split, summed over its rows; 0 at a leaf."""
        return np.where(self.is_leaf, 0, np.append(self.splits.score, 0)[self.split_start[:-1]])

    @cached_property
    def output(self) -> Floats:
        """[node, class] probabilities, or [node, 1] means. An empty node answers as its parent does."""
        if self.moments is not None:
            output = self.moments[:, :1].copy()
        else:
            scaled = self.counts if self.class_scale is None else self.counts * self.class_scale
            total = scaled.sum(axis=1, keepdims=True)
            output = scaled / np.where(total > 0, total, 1)
        is_empty = np.append(False, self.weight[1:] == 0)
        empty = np.flatnonzero(is_empty)
        above = self.parent[empty]
        while (further := is_empty[above]).any():
            above[further] = self.parent[above[further]]
        output[empty] = output[above]
        return output

    def children(self, node: int) -> list[int]:
        return self.child_list[self.child_start[node] : self.child_start[node + 1]].tolist()

    def level_branches(self, node: int) -> tuple[Ints, Ints]:
        return self.splits.level_branches(int(self.split_start[node]))

    def split(self, node: int) -> Split:
        """The split of an inner node."""
        if self.is_leaf[node]:
            raise ValueError(f"node {node} is a leaf")
        return self.splits[int(self.split_start[node])]

    def surrogates(self, node: int) -> list[Split]:
        return [self.splits[index] for index in range(self.split_start[node] + 1, self.split_start[node + 1])]

    def sum_up(self, values: Floats) -> Floats:
        """For each node, the sum of `values` (indexed first by node) over its subtree."""
        return shape.sum_up(self.parent, values)

    def kept(self, stop: Tags) -> Ints:
        """The nodes that are left when those with a reason in `stop` become leaves."""
        closed = np.flatnonzero(stop)
        reach = np.zeros(len(self) + 1, np.int32)
        reach[closed + 1] = self.end[closed]
        return ints(np.flatnonzero(np.maximum.accumulate(reach[:-1]) <= np.arange(len(self))))

    def cut(self, stop: Tags) -> "Tree":
        """This tree with a leaf at each node that has a reason in `stop`. Its nodes are `kept(stop)`."""
        kept = self.kept(stop)
        tree = self._take(kept, closed=stop[kept] != Stop.NONE)
        tree = replace(tree, stop=tags(np.where(stop[kept], stop[kept], tree.stop)))
        object.__setattr__(tree, "cut_from", (self, kept))
        return tree

    def in_preorder(self) -> "Tree":
        """Renumber a tree whose nodes are in any order that has parents first and siblings in branch order."""
        order = np.empty(len(self), np.int32)
        order[self._shape[4]] = np.arange(len(self))
        return self._take(order, closed=np.zeros(len(self), np.bool_))

    def _take(self, nodes: Ints, closed: Bools) -> "Tree":
        renumbered = np.full(len(self) + 1, -1, np.int32)
        renumbered[nodes] = np.arange(len(nodes))
        _, splits = gather(self.split_start, nodes[~closed])
        return replace(
            self,
            parent=renumbered[self.parent[nodes]],
            n=self.n[nodes],
            counts=self.counts[nodes],
            stop=self.stop[nodes],
            origin=self.origin[nodes],
            fallback=ints(np.where(closed, NO_BRANCH, self.fallback[nodes])),
            split_start=starts(np.where(closed, 0, self.split_start[nodes + 1] - self.split_start[nodes])),
            splits=self.splits.take(splits),
            moments=None if self.moments is None else self.moments[nodes],
        )
