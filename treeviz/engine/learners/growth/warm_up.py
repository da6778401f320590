"""Using a second core for the first tree's compilation.

numba compiles under one lock. So while this process compiles the search for cuts, a second one compiles what
comes after it into the cache on disk, where this one then finds it.
"""

import gc
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numba.core import event

from treeviz.engine.arrays import ints
from treeviz.engine.data.dataset import Dataset, Schema
from treeviz.engine.data.table import Column, Field, Kind, Table
from treeviz.engine.kernels.growth.cuts import search_cuts
from treeviz.engine.kernels.growth.scoring import NODE
from treeviz.engine.kernels.growth.stopping import sum_classes, sum_numbers
from treeviz.engine.learners.growth.bench import Bench, Level, no_choices
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.learner import Training
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.processes import start_module
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.pruning import pruning_path
from treeviz.engine.tree.routing import decide, route
from treeviz.engine.tree.split import Split
from treeviz.engine.watch import Watch

_LONGEST_WAIT = 10  # seconds


class _FirstTree(event.Listener):
    def __init__(self) -> None:
        self._started = False
        self._subsets_cached = threading.Event()

    def start(self) -> None:
        if not self._started:
            self._started = True
            threading.Thread(target=self._run_second_process, daemon=True).start()

    def on_start(self, compiling: event.Event) -> None:
        if compiling.data["dispatcher"] in (sum_classes, sum_numbers):
            self.start()

    def on_end(self, compiling: event.Event) -> None:
        if self._started and compiling.data["dispatcher"] is search_cuts:
            self._subsets_cached.wait(_LONGEST_WAIT)  # it is nearly done, so starting over would be slower

    def _run_second_process(self) -> None:
        """Its failure costs only time, so it is not reported."""
        with suppress(OSError), start_module(__name__) as child:
            assert child.stdout
            child.stdout.readline()
            self._subsets_cached.set()
        self._subsets_cached.set()


@cache
def share_first_compilation() -> None:
    """Start the second process now if the cache is empty, or else once it turns out to be stale."""
    if Watch().threads > 1:
        listener = _FirstTree()
        event.register("numba:compile", listener)
        if not any(Path(search_cuts.stats.cache_path).glob("*.nbi")):  # type: ignore[attr-defined]
            listener.start()


def compile_later_kernels() -> None:
    column = Column(Field("x", Kind.CATEGORICAL, ("a", "b")), ints([0, 1]))
    data = Dataset(Schema((column.field,), column.field), Table((column,)), (column,), column, ints([1, 2]))
    with Bench(Problem.of(Training(data, data.rows, {}), Watch()), data.rows, Watch()) as bench:
        bench.search(Level(np.zeros(0, NODE), np.zeros((0, 3)), 0), no_choices(0))
    print(flush=True)
    tree = build([Node(-1, [1, 1], Split.among(0, [[0], [1]])), Node(0, [1, 0]), Node(0, [0, 1])])
    route(tree, data.x).totals()
    decide(tree, 0, data.record(0))
    model = TreeModel(schema=data.schema, algorithm="cart", settings={}, tree=tree)
    pruning_path(model)
    model.find(0)


if __name__ == "__main__":
    gc.disable()  # a sixth of the compiler's time, in a process that is about to end
    compile_later_kernels()
