"""C4.5: gain ratio, a branch for each level, fractional rows for missing values, and error-based pruning."""

from dataclasses import replace
from typing import ClassVar

from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Task
from treeviz.engine.kernels.classic.job import C45
from treeviz.engine.learners import tree_parameters as shared
from treeviz.engine.learners.class_weights import decision_for
from treeviz.engine.learners.classic import inspection
from treeviz.engine.learners.classic.grower import Grower
from treeviz.engine.learners.classic.pruning import is_looser, locally_pruned, settled
from treeviz.engine.learners.classic.weights import Weights
from treeviz.engine.learners.learner import Arithmetic, Candidate, NodeRows, Training, TreeLearner
from treeviz.engine.learners.parameters import Form, Parameter, Settings
from treeviz.engine.learners.top import graft
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.routing import route
from treeviz.engine.tree.split import Split
from treeviz.engine.tree.tree import Stop, Tree
from treeviz.engine.watch import Watch, current_watch

MIN_LEAF = replace(
    shared.MIN_LEAF, default=2, help="A split needs two branches with at least this many rows."
)
CONFIDENCE = Parameter(
    "confidence",
    "Pruning confidence",
    "Lower values expect more errors of small leaves, and so prune more.",
    Form.REAL,
    0.25,
    low=1e-6,
    high=0.5,
    steps=(0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5),
)
PRUNED = Parameter(
    "pruned",
    "Prune",
    "Replace a subtree by a leaf, or by its largest branch, where that is expected to err no more.",
    Form.SWITCH,
    True,
)
MIN_SPLIT = replace(shared.MIN_SPLIT, fold=shared.STOPPING_FOLD)


def grown_tree(grower: Grower, watch: Watch) -> Tree:
    """The unpruned tree under the training's top, whose splits share out rows as the grown ones do."""
    training, weights = grower.training, grower.weights
    if training.top is None:
        return grower.grow(training.rows, 0, watch)
    top = settled(training.top, training, weights.judged, watch)
    routes, subtrees = route(top, training.data.x, training.rows), {}
    for leaf in top.leaves.tolist():
        if top.stop[leaf] not in (Stop.BY_HAND, Stop.EMPTY):
            places, parts = routes.parts_in(leaf)
            subtrees[leaf] = grower.grow(training.rows[places], int(top.depth[leaf]), watch.quiet(), parts)
    return graft(top, subtrees)


class C45Learner(TreeLearner):
    name = "c45"
    score_name = "gain ratio"
    method: ClassVar[int] = C45

    def parameters(self, task: Task) -> tuple[Parameter, ...]:
        return shared.MAX_DEPTH, MIN_LEAF, CONFIDENCE, PRUNED, MIN_SPLIT

    def grower(self, training: Training, watch: Watch) -> Grower:
        return Grower.of(training, self.method, watch)

    def grow(self, training: Training, watch: Watch) -> Model:
        grower = self.grower(training, watch)
        return TreeModel(
            schema=training.data.schema,
            algorithm=self.name,
            settings=dict(training.settings),
            decision=decision_for(grower.weights.costs),
            tree=grown_tree(grower, watch),
        )

    def covers(self, grown: Settings, wanted: Settings) -> bool:
        return is_looser(grown, wanted, later=("confidence", "pruned"))

    def finish(self, grown: Model, training: Training, watch: Watch) -> Model:
        assert isinstance(grown, TreeModel)
        weights = Weights.of(training)
        tree = locally_pruned(grown.tree, training, weights, watch)
        if weights.judged is not weights.given:
            tree = settled(tree, training, weights.given, watch)
        return replace(grown, settings=dict(training.settings), tree=tree)

    def candidates(self, training: Training, at: NodeRows, watch: Watch) -> list[Candidate]:
        return inspection.candidates(self.grower(training, watch), at, watch)

    def curve(self, training: Training, at: NodeRows, column: int) -> tuple[Floats, Floats]:
        return inspection.gain_ratio_curve(Grower.of(training, self.method, current_watch()), at, column)

    def arithmetic(self, training: Training, at: NodeRows, split: Split) -> Arithmetic:
        return inspection.gain_ratio_arithmetic(Grower.of(training, self.method, current_watch()), at, split)


LEARNER = C45Learner()
