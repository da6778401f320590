"""The second process that helps with the first compilation."""

import pytest
from numba.core import event

from tests.engine.learners.growth.samples import assert_same_tree, fit, random_dataset
from treeviz.engine.errors import Cancelled
from treeviz.engine.kernels.growth.cuts import search_cuts
from treeviz.engine.kernels.growth.division import halve, mark_cuts, mark_levels
from treeviz.engine.kernels.growth.stopping import blame_alike, settle, sum_classes
from treeviz.engine.kernels.growth.subsets import search_subsets
from treeviz.engine.learners.growth import warm_up
from treeviz.engine.learners.growth.bench import Bench
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.learner import Training
from treeviz.engine.watch import Watch


@pytest.mark.parametrize("classes", [0, 3])
def test_waiting_for_it_changes_no_tree_and_compiles_only_what_a_fit_needs(monkeypatch, classes):
    data = random_dataset(0, 300, classes, missing=0.1)
    alone = fit(data).tree
    kernels = (search_cuts, search_subsets, settle, blame_alike, halve, mark_cuts, mark_levels)
    before = [kernel.signatures for kernel in kernels]
    second = warm_up._SecondProcess()
    second.started = True
    monkeypatch.setattr(warm_up, "_SECOND", second)
    monkeypatch.setattr(warm_up, "_compile_routing", second.cuts_cached.set)
    assert_same_tree(fit(data).tree, alone)
    assert second.cuts_cached.is_set()
    warm_up.compile_in_second_process()
    assert [kernel.signatures for kernel in kernels] == before


def test_cancel_ends_the_wait(monkeypatch):
    second, watch = warm_up._SecondProcess(), Watch()
    second.started = True
    monkeypatch.setattr(warm_up, "_SECOND", second)
    monkeypatch.setattr(warm_up, "_compile_routing", watch.cancel)
    data = random_dataset(0, 30, 2)
    bench = Bench(Problem.of(Training(data, data.rows, {}), watch), data.rows, watch)
    with pytest.raises(Cancelled):
        watch.run(lambda _: warm_up.await_cuts(bench))


def test_it_starts_once_and_only_for_a_trees_first_kernel(monkeypatch):
    started = []
    monkeypatch.setattr(warm_up.threading.Thread, "start", lambda thread: started.append(thread))
    listener, counts = warm_up._SecondProcess(), []
    for kernel in (settle, sum_classes, sum_classes):
        listener.on_start(event.Event("numba:compile", event.EventStatus.START, {"dispatcher": kernel}))
        counts.append(len(started))
    assert counts == [0, 1, 1]
