import gc
import weakref

from PySide6.QtCore import QObject

from treeviz.ui import reaper as module


class Part:
    pass


def test_a_result_goes_in_slices_once_its_last_holder_lets_go(qtbot, monkeypatch):
    monkeypatch.setattr(module, "_SLICE", 0.0001)
    reaper = module.Reaper(owner := QObject())
    result = {"parts": [Part() for _ in range(20_000)], "shared": (shared := [Part()])}
    alive = weakref.WeakSet(result["parts"])
    reaper.take(result, result, None)
    reaper._reap()
    del result
    assert len(alive) == 20_000
    while len(alive) == 20_000:
        reaper._reap()
    assert alive
    qtbot.waitUntil(lambda: not alive)
    assert len(shared) == 1 and reaper.parent() is owner


def test_a_result_in_a_cycle_is_left_to_the_collector(qtbot, monkeypatch):
    monkeypatch.setattr(module, "_PATIENCE", -1)
    reaper = module.Reaper(owner := QObject())
    seen = weakref.ref(result := Part())
    result.itself = result
    reaper.take(result)
    del result
    reaper._reap()
    gc.collect()
    assert seen() is None and reaper.parent() is owner
