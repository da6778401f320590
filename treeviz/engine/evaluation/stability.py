"""How many of the folds' trees make the same split in the same place."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, ints
from treeviz.engine.data.table import Kind
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.split import NO_BRANCH, Split, Test, starts
from treeviz.engine.tree.tree import Origin, Tree
from treeviz.engine.watch import one_by_one, paced

ABSENT = -1
STEADY_SHARE = 0.5  # a split is shaky when fewer of the folds than this agree


def _one_to_one(first: Ints, second: Ints) -> bool:
    """Whether the two number the same groups."""
    there, back = np.zeros((2, max(first.max(initial=0), second.max(initial=0)) + 1), np.int32)
    there[first], back[second] = second, first
    return bool((there[first] == second).all() and (back[second] == first).all())


@dataclass(frozen=True, eq=False)
class Stability:
    """A place is a path of columns and branches from the root, whatever the thresholds on the way."""

    model: TreeModel
    trees: tuple[Tree, ...]
    twins: Ints  # [fold, node]: the node of the fold's tree in the same place, or ABSENT

    @cached_property
    def columns(self) -> Ints:
        """[fold, node]: the column that the twin splits on, or ABSENT."""
        return ints(
            [np.append(tree.column, ABSENT)[twin] for tree, twin in zip(self.trees, self.twins, strict=True)]
        )

    @cached_property
    def agreeing(self) -> Ints:
        """For each node, the folds that split on its column in its place; 0 at a leaf."""
        own = self.model.tree.column
        return ints(((self.columns == own) & (own != ABSENT)).sum(axis=0))

    @cached_property
    def shaky(self) -> Bools:
        tree = self.model.tree
        return ~tree.is_leaf & (self.agreeing < STEADY_SHARE * len(self.trees))

    def thresholds(self, node: int) -> Floats:
        """The cuts of the agreeing folds' two-way splits on a number."""
        folds = np.flatnonzero(self.columns[:, node] == self.model.tree.column[node])
        cuts = (self.trees[fold].split(self.twins[fold, node]).threshold for fold in folds)
        return np.array([cut for cut in cuts if cut is not None])

    def range_text(self, node: int) -> str:
        """ "158.9 to 162.7", or for categories how many folds group them alike."""
        tree = self.model.tree
        field = self.model.schema.predictors[tree.column[node]]
        if field.kind.has_levels:
            folds = np.flatnonzero(self.columns[:, node] == tree.column[node])
            own, (keys, branches) = np.full(len(field.levels), -1, np.int32), tree.level_branches(node)
            own[keys], alike = branches, 0
            for fold in folds:
                keys, branches = self.trees[fold].level_branches(self.twins[fold, node])
                shared = own[keys] >= 0
                alike += _one_to_one(own[keys[shared]], branches[shared])
            if alike == len(folds):
                return "same groups" if alike else ""
            return f"same groups in {alike:,}" if alike else "other groups"
        cuts = self.thresholds(node)
        if not len(cuts):
            return ""
        low, high = (
            field.text(cut) if field.kind is Kind.DATETIME else f"{cut:.10g}"
            for cut in (cuts.min(), cuts.max())
        )
        return f"at {low}" if low == high else f"{low} to {high}"

    def rival_text(self, node: int) -> str:
        """What most of the other folds did in this place."""
        columns, twins = self.columns[:, node], self.twins[:, node]
        others = columns[(columns != self.model.tree.column[node]) & (columns != ABSENT)]
        counts = {
            "differ higher up": int((twins == ABSENT).sum()),
            "stop here": int(((twins != ABSENT) & (columns == ABSENT)).sum()),
        }
        if len(others):
            tally = np.bincount(others)
            counts[f"use {self.model.schema.predictors[int(tally.argmax())].name}"] = int(tally.max())
        words, count = max(reversed(counts.items()), key=lambda pair: pair[1])
        return f"{words} ({count:,})" if count else ""

    def text(self, node: int) -> str:
        tree = self.model.tree
        if tree.is_leaf[node]:
            return ""
        if tree.origin[node] != Origin.GROWN:
            return "Kept by hand in every fold"
        agree = f"Same column in {self.agreeing[node]:,} of {len(self.trees):,} folds"
        return ", ".join(filter(None, (agree, self.range_text(node))))


def split_stability(model: TreeModel, fold_models: Sequence[Model]) -> Stability | None:
    """None unless there are several folds and each has one tree."""
    trees = tuple(other.tree for other in fold_models if isinstance(other, TreeModel))
    if len(trees) < max(len(fold_models), 2):
        return None
    found = Stability(model, trees, _twins(model.tree, trees))
    found.shaky  # noqa: B018  # computed here, off the GUI thread
    return found


def _twins(own: Tree, others: Sequence[Tree]) -> Ints:
    """Walks down all the trees a level at a time, for as long as they split on the same columns as `own`."""
    offsets = starts([len(tree) for tree in others])
    column, plain, end = (
        np.concatenate([part(tree) for tree in others])
        for part in (lambda tree: tree.column, _plain_cuts, lambda tree: tree.end)
    )
    own_plain = _plain_cuts(own)
    twins = np.full((len(others), len(own)), ABSENT, np.int32)
    front = np.zeros((3, len(others)), np.int64)  # fold, node, twin
    front[0] = np.arange(len(others))
    while front.size:
        twins[front[0], front[1]] = front[2]
        at = offsets[front[0]] + front[2]
        same = (own.column[front[1]] != ABSENT) & (own.column[front[1]] == column[at])
        easy = same & own_plain[front[1]] & plain[at]
        fold, node, twin = front[:, easy]
        # In preorder a first child comes next, and the second where the first one's subtree ends.
        below = [(fold, node + 1, twin + 1), (fold, own.end[node + 1], end[at[easy] + 1])]
        pairs = []
        for index, parent, other in one_by_one(front[:, same & ~easy].T.tolist()):
            likes = _like(own.split(parent), others[index].split(other))
            theirs = others[index].children(other)
            matched = zip(own.children(parent), likes, strict=False)
            pairs += [(index, child, theirs[like]) for child, like in matched if like != NO_BRANCH]
        front = np.hstack([*below, np.array(pairs, np.int64).reshape(-1, 3).T])
    return twins


def _plain_cuts(tree: Tree) -> Bools:
    """The nodes that cut a number into low and high."""
    table = tree.splits
    plain = (table.test != Test.LEVELS) & (np.diff(table.key_start) == 2)
    return np.append(plain, False)[tree.split_start[:-1]] & (tree.fan == 2)


def _like(own: Split, other: Split) -> list[int]:
    """For each branch, the branch of the other split that takes most of the same values."""
    votes: list[Counter[int]] = [Counter() for _ in paced(range(own.fan))]
    if own.test is Test.LEVELS:
        taken = dict(zip(other.keys, other.branches, strict=True))
        for key, branch in paced(zip(own.keys, own.branches, strict=True)):
            votes[branch][taken.get(key, NO_BRANCH)] += key in taken
    else:
        for low, high, branch in zip((-math.inf, *own.cuts), own.keys, own.branches, strict=True):
            middle = (low + high) / 2 if own.cuts else 0
            votes[branch][other.branches[bisect_left(other.keys, middle)]] += 1
    return [tally.most_common(1)[0][0] if tally else other.missing for tally in paced(votes)]
