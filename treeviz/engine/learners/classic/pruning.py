"""From a grown C4.5 or C5.0 tree to the finished one: limits, collapse, and the passes of pruning."""

import math
from dataclasses import replace

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, floats, ints, tags
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.table import Kind
from treeviz.engine.kernels.classic.job import TOLERANCE
from treeviz.engine.kernels.classic.pruning import Cases, Caution, settle
from treeviz.engine.kernels.growth.scoring import Codes
from treeviz.engine.learners.classic.weights import Weights
from treeviz.engine.learners.learner import Training
from treeviz.engine.learners.parameters import Settings
from treeviz.engine.tree.pruning import class_risk, complexities
from treeviz.engine.tree.routing import wiring_of
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, spread, starts
from treeviz.engine.tree.tree import Origin, Stop, Tree
from treeviz.engine.watch import Watch

LIMITS = ("max_depth", "min_split")
_NO_FEWER_ERRORS = 1e-3


def is_looser(grown: Settings, wanted: Settings, later: tuple[str, ...] = ()) -> bool:
    """Whether the wanted tree is a cut of the grown one. The parameters in `later` play no part in growth."""
    deepest = [math.inf if each["max_depth"] is None else each["max_depth"] for each in (grown, wanted)]
    same = all(grown[name] == wanted[name] for name in wanted.keys() - {*LIMITS, *later})
    return same and deepest[0] >= deepest[1] and grown["min_split"] <= wanted["min_split"]


def _free(tree: Tree) -> Bools:
    return ~tree.is_leaf & (tree.origin == Origin.GROWN.value)


def _pruned_at(tree: Tree, nodes: Bools) -> Tree:
    nodes = nodes & _free(tree)
    return tree.cut(tags(nodes * Stop.PRUNED.value)) if nodes.any() else tree


def limited(tree: Tree, settings: Settings, scale: float = 1.0) -> Tree:
    """The tree as it would have grown under a lower `max_depth` or a higher `min_split`."""
    stop = np.zeros(len(tree), np.int8)
    stop[tree.weight * scale < settings["min_split"] - TOLERANCE] = Stop.MIN_SPLIT
    if settings["max_depth"] is not None:
        stop[tree.depth >= min(settings["max_depth"], len(tree))] = Stop.MAX_DEPTH
    stop[(tree.is_leaf & (tree.stop <= stop)) | (tree.origin != Origin.GROWN.value)] = Stop.NONE
    return tree.cut(stop) if stop.any() else tree


def collapsed(tree: Tree, loss: Floats | None) -> Tree:
    """Without the subtrees that make no fewer training errors than a leaf."""
    risk = class_risk(tree.counts, loss)
    return _pruned_at(tree, tree.sum_up(risk * tree.is_leaf) >= risk - _NO_FEWER_ERRORS)


def class_codes(data: Dataset) -> Codes:
    """The target in as few bytes as the kernels are compiled for."""
    return data.y.astype(np.uint8 if len(data.schema.classes) <= 256 else np.uint32)


def settled(
    tree: Tree, training: Training, weights: Floats | None, watch: Watch, caution: Caution | None = None
) -> Tree:
    """The tree with the training's rows counted into it and, given a `caution`, pruned on estimated errors."""
    data, free = training.data, _free(tree) & (caution is not None)
    cases = Cases.of(data.x, class_codes(data), weights, len(data.schema.classes))
    book, nodes, parent = settle(
        wiring_of(tree), cases, training.rows, caution or Caution.of(0.5), free, watch
    )
    watch.check()
    body, leaf, counts = book.stands[nodes], book.closed[nodes], book.counts[nodes]
    splits = replace(tree.splits.take(tree.split_start[body[~leaf]]), score=book.gain[nodes[~leaf]])
    new = Tree(
        parent=parent,
        n=book.n[nodes],
        counts=counts,
        stop=tree.stop[nodes],
        origin=tree.origin[nodes],
        fallback=ints(np.where(leaf, NO_BRANCH, SPREAD)),
        split_start=starts(~leaf),
        splits=splits,
    )
    # A leaf of a raised subtree has other rows, or another depth, than those that stopped it.
    moved = (new.depth != tree.depth[nodes]) | (new.stop == Stop.NONE.value) | (new.stop == Stop.EMPTY.value)
    stop = np.where(leaf & moved, Stop.PRUNED.value, new.stop)
    stop[moved & leaf & (np.count_nonzero(counts, axis=1) == 1)] = Stop.PURE
    stop[leaf & (new.weight == 0)] = Stop.EMPTY
    return replace(new, stop=tags(np.where(new.stop == Stop.BY_HAND.value, new.stop, stop))).in_preorder()


def locally_pruned(tree: Tree, training: Training, weights: Weights, watch: Watch) -> Tree:
    """C4.5's finished tree, except that its counts are still the judged weights."""
    settings = training.settings
    caution = Caution.of(settings["confidence"], weights.loss) if settings["pruned"] else None
    tree = collapsed(limited(tree, settings), weights.loss)
    return settled(tree, training, weights.judged, watch, caution)


def _weakest_first(tree: Tree, risk: Floats, amounts: Floats) -> tuple[Floats, Floats, Floats]:
    """Each node's complexity, the steps of cost-complexity pruning, and the splits' `amounts` gone by each."""
    complexity, free = complexities(tree, risk), _free(tree)
    steps, step = np.unique(complexity[free], return_inverse=True)
    return complexity, steps, np.cumsum(np.bincount(step, amounts[free]), dtype=np.float64)


def globally_pruned(tree: Tree, loss: Floats | None) -> Tree:
    """The smallest tree of the cost-complexity sequence that is within one standard error of this one."""
    risk = class_risk(tree.counts, loss)
    errors = risk[tree.leaves].sum()
    allowed = math.sqrt(max(errors * (1 - errors / (tree.weight[0] or 1)), 0))
    saving = risk - np.bincount(tree.parent[1:], risk[1:], len(tree))
    complexity, steps, added = _weakest_first(tree, risk, saving)
    return _pruned_at(tree, complexity <= steps[added <= allowed + TOLERANCE].max(initial=-1))


def no_larger(tree: Tree, leaves: int, costs: Floats | None) -> Tree:
    """The largest tree of the cost-complexity sequence with at most so many leaves, short of the bare root."""
    excess = len(tree.leaves) - leaves
    if excess <= 0:
        return tree
    complexity, steps, gone = _weakest_first(tree, class_risk(tree.counts, costs), floats(tree.fan - 1))
    enough = steps[: np.searchsorted(gone, excess) + 1]
    return _pruned_at(tree, complexity <= enough[enough < complexity[0]].max(initial=-1))


def with_leaves_joined(tree: Tree, training: Training, loss: Floats | None) -> Tree:
    """One branch for all of a category's leaves that predict the same class. The counts need settling."""
    unordered = np.array(
        [field.kind is Kind.CATEGORICAL for field in training.data.schema.predictors] + [False]
    )
    above = tree.parent[tree.leaves]
    leaves = tree.leaves[(above >= 0) & (unordered[tree.column] & _free(tree))[above]]
    said = tree.counts[leaves].argmax(axis=1) if loss is None else (tree.counts[leaves] @ loss).argmin(axis=1)
    keys = tree.parent[leaves].astype(np.int64) * tree.counts.shape[1] + said
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    into: Ints = np.arange(len(tree), dtype=np.int32)
    into[leaves] = leaves[first][group]
    kept = into == np.arange(len(tree))
    alone = np.bincount(tree.parent[1:], kept[1:], len(tree)) == 1
    kept[1:] |= alone[tree.parent[1:]]  # a split keeps two branches
    into[kept] = np.flatnonzero(kept)
    place = ints(np.cumsum(kept) - 1)
    stop = tree.stop.copy()
    stop[into[~kept]] = Stop.EMPTY  # as for any leaf that gets new rows, settling finds the reason
    joined = replace(
        tree,
        parent=ints(np.append(place, -1)[tree.parent[kept]]),
        split_start=ints(np.append(tree.split_start[:-1][kept], len(tree.splits))),
        stop=stop[kept],
        **{name: getattr(tree, name)[kept] for name in ("n", "counts", "origin", "fallback")},
    )
    owner = spread(np.flatnonzero(~tree.is_leaf), tree.splits.key_start)
    child = tree.child_list[tree.child_start[owner] + tree.splits.branches]
    return replace(joined, splits=replace(tree.splits, branches=joined.branch[place[into[child]]]))
