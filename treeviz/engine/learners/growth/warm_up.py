"""Using a second core for the first tree's compilation.

numba compiles under one lock. So a second process compiles the search for cuts, which takes longest, into the
cache on disk. Meanwhile this one compiles what comes after it, and whichever is free first compiles routing.
"""

import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numba.core import event

from treeviz.engine.arrays import floats, ints
from treeviz.engine.data.dataset import Dataset, Schema
from treeviz.engine.data.table import Column, Field, Kind, Table
from treeviz.engine.kernels.growth.cuts import search_cuts
from treeviz.engine.kernels.growth.scoring import NODE
from treeviz.engine.kernels.growth.stopping import Floors, blame_alike, settle, sum_classes, sum_numbers
from treeviz.engine.learners.growth.bench import EVERY_COLUMN, Bench, Level, no_choices
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.learner import Training
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.processes import start_module
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.pruning import pruning_path
from treeviz.engine.tree.routing import decide, route
from treeviz.engine.tree.split import Split
from treeviz.engine.watch import Watch, one_by_one

_LOOK_SECONDS, _MOST_LOOKS = 0.02, 1000


class _SecondProcess(event.Listener):
    def __init__(self) -> None:
        self.started = False
        self.cuts_cached, self.routing_cached = threading.Event(), threading.Event()

    def start(self) -> None:
        if not self.started:
            self.started = True
            threading.Thread(target=self._run, daemon=True).start()

    def on_start(self, compiling: event.Event) -> None:
        if compiling.data["dispatcher"] in (sum_classes, sum_numbers):
            self.start()

    def on_end(self, _: event.Event) -> None:
        pass

    def _run(self) -> None:
        """Its failure costs only time, so it is not reported."""
        with suppress(OSError), start_module(__name__) as child:
            assert child.stdout
            for stage in (self.cuts_cached, self.routing_cached):
                child.stdout.readline()
                stage.set()
        self.cuts_cached.set()
        self.routing_cached.set()


_SECOND = _SecondProcess()


@cache
def share_first_compilation() -> None:
    """Start the second process now if the cache is empty, or else once it turns out to be stale."""
    if Watch().threads > 1:
        event.register("numba:compile", _SECOND)
        if not any(Path(search_cuts.stats.cache_path).glob("*.nbi")):  # type: ignore[attr-defined]
            _SECOND.start()


def await_cuts(bench: Bench) -> None:
    """If the second process is compiling the search that this bench needs next, do other work until it has."""
    if not _SECOND.started or _SECOND.cuts_cached.is_set() or not bench.searches_lists:
        return
    with event.trigger_event("numba:compile", data={"dispatcher": search_cuts}):  # so the status bar says why
        for step in one_by_one(_later_steps(bench)):
            step()
        awaited = _SECOND.routing_cached
        if not _SECOND.cuts_cached.is_set():
            _compile_routing()
            awaited = _SECOND.cuts_cached
        for _ in one_by_one(range(_MOST_LOOKS)):
            if awaited.wait(_LOOK_SECONDS):
                break


def _least_data() -> Dataset:
    column = Column(Field("x", Kind.NUMERIC), floats([0, 1]))
    target = Column(Field("y", Kind.CATEGORICAL, ("a", "b")), ints([0, 1]))
    schema = Schema((column.field,), target.field)
    return Dataset(schema, Table((column, target)), (column,), target, ints([1, 2]))


def _least_model() -> TreeModel:
    tree = build([Node(-1, [1, 1], Split.at(0, 0.5)), Node(0, [1, 0]), Node(0, [0, 1])])
    return TreeModel(schema=_least_data().schema, algorithm="cart", settings={}, tree=tree)


def _no_nodes(bench: Bench) -> Level:
    return Level(np.zeros(0, NODE), np.zeros((0, bench.target.width + 1)), 0)


def _later_steps(bench: Bench) -> list[Callable[[], object]]:
    """Calls that change nothing, and compile what this bench needs after its search for cuts."""
    level, choices = _no_nodes(bench), no_choices(0)
    return [
        lambda: bench.improve_by_level(bench.hands[-1], level, choices, EVERY_COLUMN, bench.target),
        lambda: settle(level.nodes, level.sums, choices, Floors(), np.empty((0, 0)), False),
        lambda: bench.mark(level.nodes, choices),
        lambda: bench.divide(level, 0, deepest=True),
        lambda: blame_alike(bench.lists.x, bench.rows, level.nodes, True),
        lambda: pruning_path(_least_model()),
        lambda: _least_model().find(0),
    ]


def _compile_routing() -> None:
    tree, data = _least_model().tree, _least_data()
    route(tree, data.x).totals()
    decide(tree, 0, data.record(0))


def compile_in_second_process() -> None:
    data = _least_data()
    with Bench(Problem.of(Training(data, data.rows, {}), Watch()), data.rows, Watch()) as bench:
        bench.search(_no_nodes(bench), no_choices(0))
    print(flush=True)
    _compile_routing()
    print(flush=True)


if __name__ == "__main__":
    gc.disable()  # a sixth of the compiler's time, in a process that is about to end
    compile_in_second_process()
