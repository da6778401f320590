"""Growing a tree one level at a time."""

import math
from typing import NamedTuple

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.errors import TreevizError
from treeviz.engine.kernels.growth.drawing import draw_columns, offer_the_rest
from treeviz.engine.kernels.growth.scoring import ERROR, GINI, Records
from treeviz.engine.kernels.growth.stopping import Floors, settle
from treeviz.engine.learners.class_weights import ClassWeights
from treeviz.engine.learners.growth.assembly import Log, assembled
from treeviz.engine.learners.growth.bench import Bench, Level, no_choices
from treeviz.engine.learners.growth.histograms import suits_bins
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.growth.splits import Chosen
from treeviz.engine.learners.growth.surrogates import Surrogates
from treeviz.engine.learners.growth.warm_up import await_cuts
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch

MOST_EMPTY_BRANCHES = 1_000_000
_NO_FLOORS = Floors()


class ColumnDraw(NamedTuple):
    """Each node tries so many random columns, and the others only if none of those can split it."""

    columns: int
    rng: np.random.Generator


def grow_tree(
    problem: Problem,
    rows: Ints,
    watch: Watch,
    floors: Floors = _NO_FLOORS,
    *,
    depth: int = 0,
    draw: ColumnDraw | None = None,
) -> Tree:
    """The tree of these rows, whose root counts as being at `depth`."""
    losses, most_levels = _losses(problem.classes), problem.max_depth - depth
    likely_levels = min(most_levels, 1.5 * math.log2(len(rows) + 2))
    with Bench(problem, rows, watch, bins=draw is None and suits_bins(problem, rows)) as bench:
        surrogates = None if problem.surrogates is None else Surrogates(bench, problem.surrogates)
        level = bench.root(deepest=most_levels <= 0)
        await_cuts(bench)
        log, first = Log([level], [], []), 0  # nodes are numbered level by level
        while level.open_rows:
            watch.progress(min((len(log.levels) - 1) / likely_levels, 0.99))
            choices = _choose(bench, level, draw)
            children = settle(level.nodes, level.sums, choices, floors, losses, problem.categories.multiway)
            if not children:
                break
            if first + children > 2 * len(rows) + MOST_EMPTY_BRANCHES:
                raise _too_many_branches(problem, choices["column"][level.nodes["fan"].argmax()])
            log.splits.append(Chosen(choices, bench.mark(level.nodes, choices)))
            if surrogates:
                split = level.nodes["fan"].nonzero()[0]
                owners, chosen = surrogates.place(level.nodes.take(split), choices["column"][split])
                log.surrogates.append((ints(first + split[owners]), chosen))
            first += len(level.nodes)
            level = bench.divide(level, children, deepest=len(log.levels) >= most_levels)
            log.levels.append(level)
        return assembled(bench, log)


def _choose(bench: Bench, level: Level, draw: ColumnDraw | None) -> Records:
    """Each open node's best split."""
    choices = no_choices(len(level.nodes))
    if draw is None:
        bench.search(level, choices)
    else:
        tried = np.zeros((len(choices), len(bench.lists.x)), np.bool_)
        draw_columns(draw.rng.random((len(choices), draw.columns)), tried)
        bench.search(level, choices, tried)
        if offer_the_rest(level.nodes, choices, tried):
            bench.search(level, choices, tried)
    if bench.target.criterion == ERROR and len(tied := (choices["grade"] == 0).nonzero()[0]):
        # No split lowers the error, so all tie. Taking the lowest cut would peel off a row at a time.
        by_gini, again = (
            no_choices(len(tied)),
            Level(level.nodes.take(tied), level.sums[tied], level.open_rows),
        )
        bench.search(again, by_gini, target=bench.target._replace(criterion=GINI))
        by_gini["gain"] = by_gini["grade"] = 0
        choices[tied] = by_gini
    return choices


def _losses(classes: ClassWeights) -> Floats:
    """What a unit of each class's sum, which has the costs in it, risks under each prediction."""
    if classes.costs is None:
        return np.empty((0, 0))
    regret = classes.costs - classes.costs.min(axis=1, keepdims=True)
    if classes.split_scale is None:
        return regret
    unaltered = 1 if classes.prior_scale is None else classes.prior_scale
    return regret * (unaltered / np.where(classes.split_scale > 0, classes.split_scale, 1))[:, None]


def _too_many_branches(problem: Problem, column: int) -> TreevizError:
    return TreevizError(
        f"One branch for each level of “{problem.data.predictors[column].name}” would give over "
        f"{MOST_EMPTY_BRANCHES:,} branches with no rows. Lower the deepest level, switch the column off, "
        "or choose CART."
    )
