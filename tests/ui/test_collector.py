import gc
import itertools
import weakref
from types import SimpleNamespace

from treeviz.ui import collector as module
from treeviz.ui.collector import Collector


class Loop:
    def __init__(self):
        self.itself = self


def churn(collector):
    for _ in range(12):
        kept = [[] for _ in range(2000)]
        collector.collect()
        del kept


def test_old_garbage_goes_while_the_window_is_in_use(monkeypatch):
    monkeypatch.setattr(module, "_SLOW", 600)
    with Collector(lambda: False) as collector:
        seen = weakref.ref(loop := Loop())
        churn(collector)
        del loop
        churn(collector)
        assert seen() is None


def test_what_a_slow_collection_froze_goes_once_the_window_is_unused(monkeypatch):
    monkeypatch.setattr(module, "_SLOW", -1)
    unused = []
    with Collector(lambda: bool(unused)) as collector:
        seen = weakref.ref(loop := Loop())
        churn(collector)
        del loop
        churn(collector)
        assert seen() is not None
        unused.append(True)
        collector.collect()
        assert seen() is None


def test_quick_collections_that_would_add_up_to_a_slow_one_freeze_their_survivors(monkeypatch):
    clock = itertools.count(0, 0.9 * module._SLOW)
    monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    with Collector(lambda: False) as collector:
        kept, frozen = [], gc.get_freeze_count()
        for _ in range(6):
            kept += [[] for _ in range(2000)]
            collector.collect()
        assert gc.get_freeze_count() > frozen + 2000
