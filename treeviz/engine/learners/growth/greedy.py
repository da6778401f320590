"""What CART, Hunt's algorithm and ID3 have in common: everything but their parameters."""

import math
from dataclasses import replace
from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from treeviz.engine.arrays import Floats, Ints, Tags
from treeviz.engine.kernels.growth.stopping import Floors
from treeviz.engine.learners.class_weights import ClassWeights, decision_for
from treeviz.engine.learners.growth import inspection
from treeviz.engine.learners.growth.grower import grow_tree
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.impurity import impurity
from treeviz.engine.learners.learner import Arithmetic, Candidate, NodeRows, Training, TreeLearner
from treeviz.engine.learners.parameters import AUTO, Settings
from treeviz.engine.learners.top import counted_node, grow_under_top
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.pruning import class_risk, complexities, node_risk
from treeviz.engine.tree.split import Split
from treeviz.engine.tree.tree import Origin, Stop, Tree
from treeviz.engine.watch import Watch, current_watch

_ROUNDING = 1 - 1e-9  # so that a gain equal to its floor is not lost to rounding
_TIGHTENING = ("max_depth", "min_split", "min_decrease")

# For each grown model, the limits that it was last cut to, the leaves that those made, and the complexities.
_LAST_CUT: WeakKeyDictionary[TreeModel, tuple[tuple[object, ...], Tags, Floats]] = WeakKeyDictionary()


class GreedyLearner(TreeLearner):
    needs_gain: ClassVar[bool] = False

    def problem(self, training: Training, watch: Watch) -> Problem:
        return Problem.of(training, watch)

    def grow(self, training: Training, watch: Watch) -> Model:
        problem = self.problem(training, watch)
        training = replace(training, rows=problem.usable(training.rows))
        floors = self._floors(problem, training)
        inner = watch if training.top is None else watch.quiet()
        tree = grow_under_top(
            training,
            grow=lambda rows, depth: grow_tree(problem, rows, inner, floors, depth=depth),
            gain=lambda rows, split: inspection.parting(problem, rows, split).gain,
            mimic=lambda rows, split: inspection.surrogates_of(problem, rows, split, inner),
            class_scale=problem.classes.prior_scale,
        )
        return TreeModel(
            schema=training.data.schema,
            algorithm=self.name,
            settings=dict(training.settings),
            decision=decision_for(problem.classes.costs),
            tree=tree,
        )

    def _floors(self, problem: Problem, training: Training) -> Floors:
        decrease, cp = training.settings.get("min_decrease", 0), training.settings.get("cp")
        cp = 0 if cp in (None, AUTO) else cp
        if not decrease and not cp:
            return Floors(needs_gain=self.needs_gain)
        root, classes = counted_node(training.data, training.rows), problem.classes
        if root.moments is not None:
            mixed = risk = root.moments[1]
        else:
            counts = np.array([root.counts])
            mixed = _total_impurity(counts[0], classes, problem.criterion)
            risk = class_risk(
                counts * (1 if classes.prior_scale is None else classes.prior_scale), classes.costs
            )[0]
        return Floors(float(decrease * mixed * _ROUNDING), float(cp * risk * _ROUNDING), self.needs_gain)

    def covers(self, grown: Settings, wanted: Settings) -> bool:
        def looseness(settings: Settings) -> tuple[float, ...]:
            depth, cp = settings.get("max_depth"), settings.get("cp")
            return (
                math.inf if depth is None else depth,
                -settings.get("min_split", 2),
                -settings.get("min_decrease", 0),
                0 if cp in (None, AUTO) else -cp,
            )

        same = all(grown[name] == wanted[name] for name in wanted.keys() - {*_TIGHTENING, "cp"})
        return same and all(a >= b for a, b in zip(looseness(grown), looseness(wanted), strict=True))

    def finish(self, grown: Model, training: Training, watch: Watch) -> Model:
        assert isinstance(grown, TreeModel)
        tree, settings = grown.tree, training.settings
        limits, last = tuple(settings.get(name) for name in _TIGHTENING), _LAST_CUT.get(grown)
        if last is None or last[0] != limits:
            stop = self._tightened(grown, training)
            complexity = complexities(tree, node_risk(grown), stop > 0) if "cp" in settings else np.empty(0)
            last = _LAST_CUT[grown] = limits, stop, complexity
        _, stop, complexity = last
        if (cp := settings.get("cp")) not in (None, AUTO):
            stop = np.where((complexity <= cp) & (stop == 0) & ~tree.is_leaf, np.int8(Stop.PRUNED), stop)
        return replace(grown, settings=dict(settings), tree=tree.cut(stop) if stop.any() else tree)

    def _tightened(self, grown: TreeModel, training: Training) -> Tags:
        """The reason that each node has for being a leaf under these settings and not under its own."""
        tree, settings = grown.tree, training.settings
        stop = np.zeros(len(tree), np.int8)
        if (decrease := settings.get("min_decrease", 0)) > grown.settings.get("min_decrease", 0):
            stop[tree.gain < decrease * self._root_impurity(tree, training) * _ROUNDING] = Stop.MIN_DECREASE
        stop[tree.n < min(settings.get("min_split", 2), 2**40)] = Stop.MIN_SPLIT
        if settings.get("max_depth") is not None:
            stop[tree.depth >= min(settings["max_depth"], len(tree))] = Stop.MAX_DEPTH
        outranked = tree.is_leaf & ((tree.stop <= stop) | (tree.stop == Stop.BY_HAND.value))
        stop[outranked | (tree.origin != Origin.GROWN.value)] = Stop.NONE
        return stop

    def _root_impurity(self, tree: Tree, training: Training) -> float:
        if tree.moments is not None:
            return float(tree.moments[0, 1])
        criterion = training.settings["criterion"]
        return _total_impurity(tree.counts[0], ClassWeights.of(training), criterion)

    def _at(self, training: Training, at: NodeRows, watch: Watch) -> tuple[Problem, Ints]:
        problem = self.problem(training, watch)
        return problem, problem.usable(at.rows)

    def candidates(self, training: Training, at: NodeRows, watch: Watch) -> list[Candidate]:
        return inspection.candidates(*self._at(training, at, watch), watch)

    def curve(self, training: Training, at: NodeRows, column: int) -> tuple[Floats, Floats]:
        watch = current_watch()
        return inspection.curve(*self._at(training, at, watch), column, watch)

    def arithmetic(self, training: Training, at: NodeRows, split: Split) -> Arithmetic:
        return inspection.arithmetic(*self._at(training, at, current_watch()), split)


def _total_impurity(counts: Floats, classes: ClassWeights, criterion: str) -> float:
    weights = counts if classes.split_scale is None else counts * classes.split_scale
    return float(weights.sum() * impurity(weights, criterion))
