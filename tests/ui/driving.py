"""Driving the window as an analyst does."""

import sys
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QObject, QStandardPaths, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from treeviz.engine.data.samples import SAMPLES
from treeviz.engine.opening import make_study
from treeviz.ui.canvas.canvas import Canvas
from treeviz.ui.shell.docks import Later
from treeviz.ui.turns import Turns
from treeviz.ui.widgets.pane import Pane


def keep_settings_in(folder, patch=None):
    """So that the user's own preferences, recovery files and log are neither read nor changed."""
    patch = patch or pytest.MonkeyPatch()
    QStandardPaths.setTestModeEnabled(sys.platform != "linux")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        patch.setenv(name, str(folder))
    patch.setattr("treeviz.ui.preferences.preferences_file", lambda: folder / "preferences.json")


def is_settled(window):
    return not (
        window.workspace.jobs.running
        or not all(turns.is_idle for turns in window.findChildren(Turns))
        or any(later.isVisible() and later.pane is None for later in window.findChildren(Later))
        or any(view.isVisible() and not view.item.is_drawn for view in window.findChildren(Canvas))
        or any(pane.isVisible() and pane.is_stale for pane in window.findChildren(Pane))
    )


def wait_until_settled(window, seconds=200):
    deadline, calm = time.monotonic() + seconds, 0
    while calm < 2:
        assert time.monotonic() < deadline, "the window is still busy"
        loop = QEventLoop()
        QTimer.singleShot(2, loop.quit)
        loop.exec()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        calm = calm + 1 if is_settled(window) else 0


def open_table(window, source, target=None, **options):
    test = None
    for sample in SAMPLES:
        if isinstance(source, str) and source == sample.name:
            source, roles, test = sample.load()
            target = target or roles.target
    window.workspace.open_study(replace(make_study(source, target, **options), test=test))
    wait_until_settled(window)
    assert window.workspace.fit is not None, window.messages.message
    return window.workspace


def find(parent, name):
    found = parent.findChild(QObject, name)
    assert found is not None, f"nothing is named {name}"
    return found


def click(widget, position=None):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position or widget.rect().center())


def click_cell(view, row, column=0):
    click(view.viewport(), view.visualRect(view.model().index(row, column)).center())


def choose(menu, text):
    """Trigger the item of a menu, or of a menu button, whose text starts so."""
    menu = menu.menu() if hasattr(menu, "popupMode") else menu
    menu.aboutToShow.emit()
    [action] = [action for action in menu.actions() if action.text().startswith(text)]
    assert action.isEnabled()
    action.trigger()


def answer_file_dialog(window, path):
    deadline = time.monotonic() + 30
    while not (shown := [dialog for dialog in window.findChildren(QFileDialog) if dialog.isVisible()]):
        assert time.monotonic() < deadline, "no file dialog opened"
        QTest.qWait(1)
    [dialog] = shown
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def picture_of(view):
    """Many cards take more than one frame."""
    while True:
        view.item.draw_in_full()
        image = view.viewport().grab().toImage()
        if view.item.is_drawn:
            return image
