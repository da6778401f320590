import weakref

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
