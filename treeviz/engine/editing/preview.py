"""What a split would do to a node's rows, before it is made."""

from dataclasses import dataclass

import numpy as np

from treeviz.engine.arrays import Floats, floats
from treeviz.engine.data.dataset import Dataset, Task
from treeviz.engine.editing.operations import unlimited_training
from treeviz.engine.explain.distribution import Distribution, distribution
from treeviz.engine.fitting import Fit
from treeviz.engine.learners.learner import Arithmetic, Candidate, NodeRows, TreeLearner
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.conditions import GLANCE, branch_condition, condition_text
from treeviz.engine.tree.routing import route
from treeviz.engine.tree.split import Split, Test
from treeviz.engine.watch import Watch

_MOST_DESCRIBED = 5


@dataclass(frozen=True, eq=False)
class Preview:
    conditions: tuple[str, ...]  # of the first branches, which are all that a dialog has room for
    n: Floats
    counts: Floats  # [branch, class], or [branch, 1] means for regression
    unplaced: float  # rows with a missing value that the split leaves to the algorithm's own rule
    arithmetic: Arithmetic | None  # None when a branch would be empty


def ranked_splits(fit: Fit, at: NodeRows, watch: Watch) -> list[Candidate]:
    """Each column's best split under the settings, then those that need smaller leaves than they allow."""
    learner = fit.learner
    assert isinstance(learner, TreeLearner)
    allowed = learner.candidates(unlimited_training(fit), at, watch)
    if len(allowed) == len(fit.data.predictors):
        return allowed
    known = {candidate.split.column for candidate in allowed}
    loose = learner.candidates(unlimited_training(fit, min_leaf=1, min_split=2), at, watch)
    return allowed + [candidate for candidate in loose if candidate.split.column not in known]


def column_view(fit: Fit, at: NodeRows, split: Split) -> tuple[Distribution, Floats]:
    """The histogram of the split's column, and the thresholds that a dragged cut snaps to."""
    learner, data = fit.learner, fit.data
    assert isinstance(learner, TreeLearner)
    bars = distribution(data, at, split.column, split, bars=36)
    if split.test is Test.LEVELS:
        return bars, np.empty(0)
    return bars, learner.curve(unlimited_training(fit, min_leaf=1, min_split=2), at, split.column)[0]


def _branches(data: Dataset, at: NodeRows, split: Split) -> np.ndarray:
    """Each row's branch by the routing rule, or one past the last for a row that the split cannot place."""
    stump = build([Node(-1, [0], split, fallback=split.fan), *[Node(0, [0])] * (split.fan + 1)])
    return route(stump, data.x, at.rows).leaf - 1


def preview(fit: Fit, at: NodeRows, split: Split) -> Preview:
    data, learner, size = fit.data, fit.learner, split.fan + 1
    assert isinstance(learner, TreeLearner)
    branch, y = _branches(data, at, split), data.y[at.rows]
    weights = at.parts if data.weights is None else at.parts * data.weights[at.rows]
    n = floats(np.bincount(branch, at.parts, size))
    if data.schema.task is Task.CLASSIFICATION:
        classes = len(data.schema.classes)
        counts = floats(np.bincount(branch * classes + y, weights, size * classes)).reshape(size, classes)
    else:
        with np.errstate(invalid="ignore"):
            counts = floats(np.bincount(branch, weights * y, size) / np.bincount(branch, weights, size))[
                :, None
            ]
    field = data.schema.predictors[split.column]
    conditions = tuple(
        condition_text(branch_condition(split, b), field, named=False, most=GLANCE)
        for b in range(min(split.fan, _MOST_DESCRIBED))
    )
    divides = split.fan > 1 and n[:-1].all()
    return Preview(
        conditions,
        n[:-1],
        counts[:-1],
        n[-1],
        learner.arithmetic(fit.training, at, split) if divides else None,
    )
