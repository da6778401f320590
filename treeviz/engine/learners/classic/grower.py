"""Setting the kernels to work on a training's rows, and turning what they grow into a `Tree`."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, floats, ints, tags
from treeviz.engine.data.table import Kind
from treeviz.engine.kernels.classic import growing
from treeviz.engine.kernels.classic.job import C45, CHAID, NUMBER, ORDERED, UNORDERED, Job
from treeviz.engine.kernels.growth.scoring import ENTROPY, Target
from treeviz.engine.kernels.growth.subsets import Categories
from treeviz.engine.kernels.sorting import RowList, keep_rows
from treeviz.engine.learners.classic.bins import binned, finite_cuts
from treeviz.engine.learners.classic.sharing import grow_shared
from treeviz.engine.learners.classic.weights import Weights
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.learner import Training
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, SplitTable, starts
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch, one_by_one

MOST_FIXED_LEVELS = 256  # past this, C4.5 gives a branch only to the levels that a node has
APART = 1e-5  # C4.5 does not part values this close, unless that is over a thousandth of the column's range
CROWDED = 0.3  # levels per row from which a category's gain is left out of the average
_MOST_EXACT_GROUPINGS = 300
_NO_LIMIT = 2**40
_KINDS = {Kind.CATEGORICAL: UNORDERED, Kind.ORDERED: ORDERED}


@cache
def _partitions() -> Floats:
    """The natural logarithms of Stirling's numbers of the second kind."""
    table = np.full((_MOST_EXACT_GROUPINGS + 1,) * 2, -np.inf)
    table[0, 0], groups = 0, np.log(np.arange(1, len(table)))
    for levels in range(1, len(table)):
        table[levels, 1:] = np.logaddexp(table[levels - 1, 1:] + groups, table[levels - 1, :-1])
    return table


@dataclass(frozen=True, eq=False)
class Grower:
    """Grows any number of trees on a training's rows, or on some of them."""

    training: Training
    weights: Weights
    rows: Ints  # those that weigh something
    job: Job
    target: Target

    @staticmethod
    def of(training: Training, method: int, watch: Watch) -> "Grower":
        data, settings, weights = training.data, training.settings, Weights.of(training)
        problem = Problem.of(replace(training, settings={}), watch)
        rows = training.rows if data.weights is None else training.rows[data.weights[training.rows] > 0]
        columns, categories, edges = problem.lists.columns, problem.categories, np.zeros((0, 0))
        order = problem.lists.order if len(rows) == len(data) else problem.lists.of_rows(rows, watch)
        if method == CHAID:
            categories, edges = binned(data, columns, order, weights.judged, settings["bins"], watch)
            columns, order = columns[:0], order[:0]
        line = np.empty(len(data.predictors), np.int32)
        line[columns], line[categories.columns] = -1 - np.arange(len(columns)), range(len(categories.columns))
        groups = method != C45 and settings.get("subset", True)
        seen = [] if groups else _levels_seen(categories, rows)
        fixed = [codes[: len(codes) * (len(codes) <= MOST_FIXED_LEVELS)] for codes in seen]
        averaged = np.ones(len(line), np.bool_)
        averaged[categories.columns[: len(seen)]] = [len(c) < CROWDED * weights.at(rows).sum() for c in seen]
        alpha = settings.get("alpha_merge", 1.0)
        job = Job(
            method=method,
            max_depth=_NO_LIMIT if settings["max_depth"] is None else min(settings["max_depth"], _NO_LIMIT),
            min_split=float(settings["min_split"]),
            min_leaf=float(min(settings["min_leaf"], _NO_LIMIT)),
            classes=max(1, int(np.count_nonzero(np.bincount(weights.y[rows])))),
            x=data.x,
            kinds=ints([_KINDS.get(field.kind, NUMBER) for field in data.schema.predictors]),
            levels=ints([len(field.levels) for field in data.schema.predictors]),
            tried=np.ones(len(line), np.bool_),
            averaged=averaged | (not averaged.any()),
            line=line,
            order=order,
            apart=floats(
                [
                    _apart(data.x[c], o) * (method == C45)
                    for c, o in zip(one_by_one(columns), order, strict=True)
                ]
            ),
            categories=categories,
            fixed_start=starts([len(codes) for codes in fixed] or [0] * len(categories.columns)),
            fixed=ints(np.concatenate([[], *fixed])),
            edges=edges,
            partitions=_partitions(),
            groups_levels=bool(groups),
            bonferroni=settings.get("bonferroni", False),
            log_alpha_merge=math.log(alpha),
            log_alpha_split=math.log(settings.get("alpha_split") or alpha),
        )
        return Grower(training, weights, ints(rows), job, problem.target()._replace(criterion=ENTROPY))

    def trying(self, columns: Bools) -> "Grower":
        """A grower that splits only on these predictors."""
        averaged = self.job.averaged | (not (self.job.averaged & columns).any())
        return replace(self, job=self.job._replace(tried=columns, averaged=averaged))

    def node(self, rows: Ints, parts: Floats | None, watch: Watch) -> tuple[RowList, Floats]:
        """The lists of some rising rows, laid end to end, and those rows' weights: none if all are 1."""
        weights = self.weights.at(rows, parts)
        rows, weights = rows[weights > 0], weights[weights > 0]
        lists = np.empty((len(self.job.order) + 1, len(rows)), np.uint32)
        wanted = np.zeros(self.job.x.shape[1], np.bool_)
        wanted[rows], lists[-1] = True, rows
        for order, kept in zip(self.job.order, lists, strict=False):
            watch.check()
            keep_rows(order, wanted, kept)
        return lists.ravel(), weights[:0] if (weights == 1).all() else weights

    def grow(self, rows: Ints, depth: int, watch: Watch, parts: Floats | None = None) -> Tree:
        """The unpruned tree of these rows. Its counts are the judged weights, and its `n` counts parts as rows."""
        grown = grow_shared(self.job, self.target, growing.Bud(*self.node(rows, parts, watch), depth), watch)
        return _tree_of(grown, spreads=self.job.method != CHAID)


def _levels_seen(categories: Categories, rows: Ints) -> list[Ints]:
    lines = zip(categories.codes, categories.levels, strict=True)
    return [
        ints(np.flatnonzero(np.bincount(codes.take(rows))[:levels])) for codes, levels in one_by_one(lines)
    ]


def _apart(values: Floats, order: RowList) -> float:
    order = order[: bisect_left(order, True, key=lambda row: math.isnan(values[row]))]
    spread = float(values[order[-1]]) - float(values[order[0]]) if len(order) else 0.0
    return min(APART, spread / 1000)


def _tree_of(grown: growing.Grown, spreads: bool) -> Tree:
    parent, stop = grown.nodes.T
    owner, column, test, missing, lengths = grown.splits.T
    weight = grown.sums[:, -2]
    table = SplitTable(
        *(ints(column), tags(test), ints(missing), grown.scores),
        *(starts(lengths), finite_cuts(grown.keys), ints(grown.branches)),
    )
    fallback = np.full(len(parent), NO_BRANCH, np.int32)
    if spreads:
        fallback[owner] = SPREAD
    else:  # siblings are side by side, so each one's branch is its distance from the first
        heaviest = np.lexsort((-weight[1:], parent[1:])) + 1
        parents, first = np.unique(parent[heaviest], return_index=True)
        fallback[parents] = heaviest[first] - np.unique(parent[1:], return_index=True)[1] - 1
    return Tree(
        parent=ints(parent),
        n=floats(grown.sums[:, -1]),
        counts=floats(grown.sums[:, :-2]),
        stop=tags(stop),
        origin=np.zeros(len(parent), np.int8),
        fallback=fallback,
        split_start=starts(stop == 0),
        splits=table.take(ints(np.argsort(owner))),
    ).in_preorder()
