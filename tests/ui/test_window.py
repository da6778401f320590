import gc
import sys
import weakref
from itertools import groupby
from typing import AnyStr, Generic

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QEventLoop,
    QObject,
    QPoint,
    QPointF,
    QSettings,
    Qt,
    QTimer,
)
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from tests.ui.driving import find, open_table
from treeviz.engine.fitting import Source
from treeviz.ui.app import hosting
from treeviz.ui.canvas.canvas import Canvas
from treeviz.ui.hand.menu import add_node_actions
from treeviz.ui.preferences import keep_qt_settings_in_memory
from treeviz.ui.widgets.switcher import Switcher
from treeviz.ui.window import MainWindow

NOTHING_PRESSED = Qt.MouseButton.NoButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def test_tab_goes_through_each_panel_once_and_from_its_top(window, opened, settle, qtbot):
    opened("iris").selection.select_row(Source.TRAINING, 70)
    settle()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    find(window, "open_menu").setFocus()
    stops = []
    while (focused := QApplication.focusWidget()) not in stops:
        stops.append(focused)
        QTest.keyClick(focused, Qt.Key.Key_Tab)
    assert focused is stops[0]
    docks = [next((name for name, dock in window.docks.items() if dock.isAncestorOf(s)), "") for s in stops]
    assert [name for name, _ in groupby(docks)] == ["", "Data", "Model", "", "Node", "Record", "Results"]
    places = [[stop.objectName() for stop in stops].index(name) for name in ("algorithm", "cp", "tune")]
    assert places == sorted(places)


def test_a_new_window_leaves_room_on_the_screen_for_its_title_bar(qtbot):
    made = MainWindow()
    qtbot.addWidget(made)
    assert made.height() + 30 <= made.screen().availableSize().height()


def test_escape_ends_a_search_and_returns_to_the_tree(window, opened, qtbot):
    opened("iris")
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    search = find(window, "search")
    search.setFocus()
    QTest.keyClicks(search, "Petal")
    qtbot.waitUntil(window.tree.finder.isVisible)
    QTest.keyClick(search, Qt.Key.Key_Escape)
    assert not window.tree.finder.isVisible() and window.tree.view.hasFocus()


def test_the_results_can_take_most_of_a_small_window(window, opened, settle):
    opened("iris")
    results = window.docks["Results"]
    window.resizeDocks([results], [500], Qt.Orientation.Vertical)
    settle()
    assert (results.height(), window.height()) == (500, 768)


def test_a_restored_layout_keeps_its_sizes_but_no_room_for_a_record(window, opened, settle, qtbot):
    opened("iris")
    window.resizeDocks([window.docks["Results"]], [results := 400], Qt.Orientation.Vertical)
    idle = window.docks["Record"].height()
    window.workspace.selection.select_row(Source.TRAINING, 70)
    settle()
    assert window.docks["Record"].height() > 2 * idle
    window.close()
    qtbot.addWidget(again := MainWindow())
    again.resize(1366, 768)
    again.show()
    open_table(again, "iris")
    assert again.docks["Record"].height() == idle
    assert again.docks["Results"].height() == results


@pytest.mark.parametrize(
    ("last", "algorithm"),
    [("validation", "cart"), ("leaves", "cart"), ("records", "forest"), ("records", "mars")],
)
def test_no_hidden_view_keeps_a_closed_table_in_memory(window, opened, settle, qtbot, last, algorithm):
    settings = {"n_trees": 3} if algorithm == "forest" else {}
    workspace, bar = opened("iris", algorithm=algorithm, **settings), window.tabs.bar
    workspace.selection.select_row(Source.TRAINING, 70)
    table = weakref.ref(workspace.study.table)
    for tab in filter(bar.isTabVisible, reversed(range(bar.count()))):
        bar.setCurrentIndex(tab)
        for switcher in filter(Switcher.isVisible, window.findChildren(Switcher)):
            for title in reversed(switcher.offered):
                switcher.switch_to(title)
                settle()
        settle()
    window.tabs.show_pane(last)
    opened("tax")
    gc.collect()
    qtbot.waitUntil(lambda: table() is None)


def test_an_exception_in_an_event_handler_gives_a_message_and_the_work_survives(window, opened, monkeypatch):
    fit = opened("iris").fit
    with hosting(window), monkeypatch.context() as patch:
        patch.setattr(Canvas, "index_at", lambda *_: np.zeros(1)[3])
        loop = QEventLoop()
        QCoreApplication.postEvent(
            window.tree.view.viewport(),
            QMouseEvent(QEvent.Type.MouseMove, QPointF(9, 9), QPointF(), *NOTHING_PRESSED),
        )
        QTimer.singleShot(20, loop.quit)
        loop.exec()
    assert "IndexError" in window.messages.message.text and window.workspace.fit is fit


def test_other_programs_qt_classes_are_left_as_they_are():
    class Typed(QObject, Generic[AnyStr]):
        def event(self, event):
            return False

    assert Typed.__parameters__ == (AnyStr,) and not hasattr(Typed.event, "__wrapped__")


def test_a_menu_closes_when_what_it_offers_is_replaced(window, opened, settle):
    workspace = opened("iris")
    workspace.selection.select_row(Source.TRAINING, 0)
    settle()
    (classes := find(window, "change_goal").menu()).popup(QPoint())
    workspace.change_recipe("", settings={"max_depth": 2})
    settle()
    assert classes.isVisible()
    opened("penguins")
    assert not classes.isVisible()

    add_node_actions(for_a_node := QMenu(window), workspace, 2)
    for_a_node.popup(QPoint())
    workspace.change_recipe("", settings={"max_depth": 1})
    settle()
    assert not for_a_node.isVisible()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt's settings are not in a file")
def test_a_file_dialog_writes_no_settings_of_qts_own(window, tmp_path):
    def written():
        shiboken6.delete(QFileDialog(window))
        return [path.unlink() for path in tmp_path.glob("QtProject.conf")]

    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path))
    assert written()
    keep_qt_settings_in_memory()
    assert not written() and not QSettings("QtProject").isWritable()


def test_a_dialog_asked_for_twice_before_it_shows_opens_once(window, opened, qtbot):
    opened("iris")
    for _ in range(2):
        window.files.projects.save_as()
    qtbot.wait(50)
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    [dialog] = window.findChildren(QFileDialog)
    qtbot.waitUntil(dialog.isVisible)
    dialog.reject()
