"""CHAID: merge the levels that do not differ significantly, and split on the column with the lowest p-value."""

import math
from dataclasses import replace

import numpy as np

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.data.dataset import Task
from treeviz.engine.kernels.classic.job import CHAID
from treeviz.engine.learners import tree_parameters as shared
from treeviz.engine.learners.classic import inspection
from treeviz.engine.learners.classic.grower import Grower
from treeviz.engine.learners.classic.pruning import is_looser, limited
from treeviz.engine.learners.classic.weights import Weights
from treeviz.engine.learners.learner import Arithmetic, Candidate, NodeRows, Training, TreeLearner
from treeviz.engine.learners.parameters import Form, Parameter, Settings
from treeviz.engine.learners.top import grow_under_top
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.split import Split
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch, current_watch

_FOLD = "Tests and bins"
_MIN_SPLIT = replace(shared.MIN_SPLIT, default=20)
_MIN_LEAF = replace(
    shared.MIN_LEAF, default=7, help="A branch with fewer rows is merged with the most similar."
)
_ALPHA_MERGE = Parameter(
    "alpha_merge",
    "Significance level",
    "Two groups of values stay apart only if the p-value of their difference is below this.",
    Form.REAL,
    0.05,
    low=1e-12,
    high=1,
    steps=(0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2),
)
_ALPHA_SPLIT = replace(
    _ALPHA_MERGE,
    name="alpha_split",
    label="Level for splitting",
    help="A node is split only if the best column’s p-value is at most this.",
    default=None,
    none_label="The same",
    fold=_FOLD,
)
_BONFERRONI = Parameter(
    "bonferroni",
    "Adjust p-values",
    "Multiply each p-value by the number of ways to group its column’s values, so that many levels are no advantage.",
    Form.SWITCH,
    True,
    fold=_FOLD,
)
_BINS = Parameter(
    "bins",
    "Bins for a number",
    "Numbers and dates are first put in this many ordered bins of similar size.",
    Form.INTEGER,
    10,
    low=2,
    high=256,
    steps=(2, 3, 4, 5, 8, 10, 15, 20, 32, 64),
    fold=_FOLD,
)


class Chaid(TreeLearner):
    """A split's gain is −log10 of its p-value."""

    name = "chaid"
    score_name = "−log₁₀ p"

    def parameters(self, task: Task) -> tuple[Parameter, ...]:
        return shared.MAX_DEPTH, _MIN_SPLIT, _MIN_LEAF, _ALPHA_MERGE, _ALPHA_SPLIT, _BONFERRONI, _BINS

    def grow(self, training: Training, watch: Watch) -> Model:
        grower = Grower.of(training, CHAID, watch)

        def grow(rows: Ints, depth: int) -> Tree:
            tree = grower.grow(rows, depth, watch.quiet() if depth else watch)
            return replace(tree, counts=tree.counts / grower.weights.scale)

        def gain(rows: Ints, split: Split) -> float:
            _, _, log_p, multiplier = inspection.chi_square_test(
                grower, NodeRows(rows, np.ones(len(rows))), split
            )
            return max(-(log_p + multiplier) / math.log(10), 0.0)

        tree = grow_under_top(training, grow, gain)
        return TreeModel(
            schema=training.data.schema, algorithm=self.name, settings=dict(training.settings), tree=tree
        )

    def covers(self, grown: Settings, wanted: Settings) -> bool:
        return is_looser(grown, wanted)

    def finish(self, grown: Model, training: Training, watch: Watch) -> Model:
        assert isinstance(grown, TreeModel)
        tree = limited(grown.tree, training.settings, Weights.of(training).scale)
        return replace(grown, settings=dict(training.settings), tree=tree)

    def candidates(self, training: Training, at: NodeRows, watch: Watch) -> list[Candidate]:
        return inspection.candidates(Grower.of(training, CHAID, watch), at, watch)

    def curve(self, training: Training, at: NodeRows, column: int) -> tuple[Floats, Floats]:
        return inspection.chi_square_curve(Grower.of(training, CHAID, current_watch()), at, column)

    def arithmetic(self, training: Training, at: NodeRows, split: Split) -> Arithmetic:
        return inspection.chi_square_arithmetic(Grower.of(training, CHAID, current_watch()), at, split)


LEARNER = Chaid()
