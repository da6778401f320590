import threading

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget
from shiboken6 import isValid

from treeviz.ui import right_of_way as module
from treeviz.ui.turns import Turns


class Counter(QObject):
    calls = 0

    def count(self):
        self.calls += 1


def test_a_burst_of_requests_is_one_call_each(qtbot):
    first, second, owner = Counter(), Counter(), QObject()
    turns = Turns(owner)
    for each in (first, second, first, first):
        turns.queue(each.count)
    qtbot.waitUntil(lambda: second.calls == 1)
    qtbot.wait(5)
    assert (first.calls, second.calls) == (1, 1)


def test_a_dialog_replaces_one_that_is_waiting_but_leaves_one_that_has_closed(qtbot):
    qtbot.addWidget(window := QWidget())
    turns, closed = Turns(window), QFileDialog(window)
    turns.open(closed)
    qtbot.waitUntil(closed.isVisible)
    closed.reject()
    turns.open(waiting := QFileDialog(window))
    turns.open(last := QFileDialog(window))
    qtbot.waitUntil(lambda: last.isVisible() and not isValid(waiting))
    assert isValid(closed)
    last.reject()


def test_a_worker_waits_for_a_late_pulse_but_not_for_one_that_was_stopped(qtbot, monkeypatch):
    monkeypatch.setattr(module, "_LONGEST", 600)
    monkeypatch.setattr(module, "_LATE", -1)
    way = module.RightOfWay()
    way.set_pulsing(True)
    worker = threading.Thread(target=way.give, daemon=True)
    worker.start()
    worker.join(0.05)
    assert worker.is_alive()
    qtbot.waitUntil(lambda: not worker.is_alive())
    way.set_pulsing(False)
    way.give()


def test_a_worker_waits_until_the_event_loop_has_run(qtbot, monkeypatch):
    monkeypatch.setattr(module, "_LONGEST", 600)
    way = module.RightOfWay()
    way.claim()
    worker = threading.Thread(target=way.give, daemon=True)
    worker.start()
    worker.join(0.05)
    assert worker.is_alive()
    qtbot.waitUntil(lambda: not worker.is_alive())
