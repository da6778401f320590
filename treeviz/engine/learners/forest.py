"""Breiman's random forest: trees grown on bootstrap samples, each split chosen among a few random columns."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.data.dataset import Task
from treeviz.engine.evaluation.scored import losses, row_weights
from treeviz.engine.learners.growth.forest import MemberGrower
from treeviz.engine.learners.learner import Learner, Training
from treeviz.engine.learners.parameters import AUTO, Form, Parameter, Settings
from treeviz.engine.learners.tree_parameters import (
    COSTS,
    MAX_DEPTH,
    MIN_LEAF,
    MIN_SPLIT,
    STOPPING_FOLD,
    criterion,
)
from treeviz.engine.models.forest import Forest
from treeviz.engine.models.model import Model
from treeviz.engine.tree.packed import PackedTree
from treeviz.engine.watch import Watch, one_by_one

T = TypeVar("T")

_STREAM_SECONDS = 0.25

_N_TREES = Parameter(
    "n_trees",
    "Trees",
    "More trees never overfit, but take longer. Raising it keeps those already grown.",
    Form.INTEGER,
    100,
    low=1,
    high=5_000,
    steps=(10, 25, 50, 100, 200, 300, 500, 1000),
)
_MAX_FEATURES = Parameter(
    "max_features",
    "Columns tried",
    "Drawn at random for each split. Auto is the square root of their number, or a third of it for regression.",
    Form.INTEGER,
    AUTO,
    low=1,
    steps=(1, 2, 3, 4, 6, 10, 20, 50),
    allows_auto=True,
)


class _Resolved(dict[str, Any]):
    """Settings whose `max_features` is the number that "auto" stood for."""


def _as_used(training: Training, trees: int) -> dict[str, Any]:
    settings, columns = {**training.settings, "n_trees": trees}, len(training.data.predictors)
    if settings["max_features"] != AUTO:
        return settings
    usual = columns // 3 if training.data.schema.task is Task.REGRESSION else math.isqrt(columns)
    return _Resolved(settings, max_features=max(usual, 1))


def _as_asked(settings: Settings) -> dict[str, Any]:
    """What decides each tree, however many there are."""
    asked = {**settings, "n_trees": None}
    return asked | {"max_features": AUTO} if isinstance(settings, _Resolved) else asked


def bootstrap(seed: int, member: int, rows: int) -> tuple[Ints, np.random.Generator]:
    """How often a member draws each row, and its own random numbers from there on."""
    random = np.random.default_rng((seed % 2**64, member))
    return ints(np.bincount(random.integers(rows, size=rows), minlength=rows)), random


class _OutOfBag:
    """Each training row's summed outputs from the trees that did not see it."""

    def __init__(self, training: Training, model: Model) -> None:
        data, rows = training.data, training.rows
        self._model, self._y, self._weights = model, data.y[rows], row_weights(data, rows)
        self._sums = np.zeros((max(len(data.schema.classes), 1), len(rows)))
        self._trees, self._loss = np.zeros((2, len(rows)))
        self._weight = 0.0  # of the rows that some tree did not see

    def add(self, places: Ints, outputs: Floats) -> float:
        """Count in a tree's outputs for these places among the rows, and return the error so far."""
        at = places.astype(np.intp)
        self._trees[at] = trees = self._trees[at] + 1
        means = np.empty(outputs.shape[::-1])
        for sums, mean, output in one_by_one(zip(self._sums, means, outputs.T, strict=True)):
            sums[at] = total = sums[at] + output
            np.divide(total, trees, out=mean)
        weights = self._weights[at]
        self._loss[at] = weights * losses(self._model.schema, self._y[at], self._model.decide(means.T))
        self._weight += float((weights * (trees == 1)).sum())
        return float(self._loss.sum()) / self._weight if self._weight else math.nan


class ForestLearner(Learner):
    name = "forest"
    tasks = (Task.CLASSIFICATION, Task.REGRESSION)

    def parameters(self, task: Task) -> tuple[Parameter, ...]:
        regression = task is Task.REGRESSION
        return (
            criterion(task),
            _N_TREES,
            _MAX_FEATURES,
            MIN_LEAF,
            replace(MAX_DEPTH, fold=STOPPING_FOLD),
            replace(MIN_SPLIT, default=4 if regression else 2, fold=STOPPING_FOLD),
            *(() if regression else (COSTS,)),
        )

    def covers(self, grown: Settings, wanted: Settings) -> bool:
        return _as_asked(grown) == _as_asked(wanted)

    def grow(self, training: Training, watch: Watch) -> Model:
        return self._extended((), training, watch)

    def finish(self, grown: Model, training: Training, watch: Watch) -> Model:
        """The first trees of a larger forest, or a smaller one with the rest grown on."""
        assert isinstance(grown, Forest)
        wanted = training.settings["n_trees"]
        if wanted > len(grown.trees):
            return self._extended(grown.trees, training, watch)
        return replace(
            grown,
            settings=_as_used(training, wanted),
            trees=grown.trees[:wanted],
            oob_curve=grown.oob_curve[:wanted],
        )

    def _extended(self, had: tuple[PackedTree, ...], training: Training, watch: Watch) -> Forest:
        """A member depends only on the seed and its index, so neither threads nor stages change the forest."""
        data, rows, settings = training.data, training.rows, _as_used(training, training.settings["n_trees"])
        wanted, inner = settings["n_trees"], replace(watch.quiet(), threads=1)
        grower = MemberGrower(training, watch.quiet(), min(settings["max_features"], len(data.predictors)))
        weighs = row_weights(data, rows) > 0

        def grown(times: Ints, random: np.random.Generator) -> PackedTree:
            tree = grower.grow(times, random, inner)
            if data.schema.classes and data.weights is None:
                tree = replace(tree, n=tree.weight)  # count each draw, as the classes' counts beside it do
            return PackedTree(tree)

        def member(index: int, own: Watch) -> tuple[PackedTree, Ints, Floats]:
            own.check()
            times, random = bootstrap(training.seed, index, len(rows))
            if not times[weighs].any():  # it drew only rows of no weight
                times = times + weighs
            tree = had[index] if index < len(had) else grown(times, random)
            places = ints(np.flatnonzero(times == 0))
            return tree, places, tree.output(tree.leaves(data.x, rows.take(places)))

        trees: list[PackedTree] = []
        curve: list[float] = []

        def so_far() -> Forest:
            return Forest(
                schema=data.schema,
                algorithm=self.name,
                settings=_as_used(training, len(trees)),
                decision=grower.decision,
                trees=tuple(trees),
                oob_curve=np.array(curve),
                seed=training.seed,
            )

        out_of_bag, shown = _OutOfBag(training, so_far()), time.monotonic()
        for tree, places, outputs in _in_order(member, wanted, watch.threads, inner):
            trees.append(tree)
            curve.append(out_of_bag.add(places, outputs))
            watch.progress(max(len(trees) - len(had), 0) / (wanted - len(had)))
            if len(had) < len(trees) < wanted and time.monotonic() > shown + _STREAM_SECONDS:
                watch.partial(so_far())
                shown = time.monotonic()
        return so_far()


def _in_order(work: Callable[[int, Watch], T], count: int, threads: int, watch: Watch) -> Iterator[T]:
    """The results for 0, 1, … as they come, with only a few worked out ahead."""
    if threads == 1:
        yield from (work(index, watch) for index in range(count))
        return
    with ThreadPoolExecutor(threads, thread_name_prefix="treeviz") as pool:
        ahead: deque[Future[T]] = deque()
        for index in range(count):
            ahead.append(pool.submit(watch.run, partial(work, index)))
            if len(ahead) > threads + 1:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


LEARNER = ForestLearner()
