"""A seeded random walk through the window, using whatever controls are on screen."""

import random

import numpy as np
import pandas as pd
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QScrollArea,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)

import treeviz
from tests.ui.driving import answer_file_dialog, click, find, wait_until_settled
from treeviz.assets import resource
from treeviz.engine.data.samples import SAMPLES
from treeviz.engine.fitting import Source

_PLAIN = ("Up", "Down", "Left", "Right", "Space", "Home", "End", "PgDown", "+", "-", "Z", "Del")
KEYS = [
    QKeySequence(name)[0] for name in (*_PLAIN, "Ctrl+A", "Ctrl+C", "Ctrl+End", "Shift+End", "Ctrl+Space")
]
TYPED = ["", "3", "0.5", "-1", "<b>x</b>", "male", "1e400", "2020-01-01", "Petal"]
NEVER = ("Quit",)


def awkward_files(folder):
    draw = np.random.default_rng(0)
    size = draw.normal(size=300).round(2)
    pd.DataFrame(
        {
            "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(draw.integers(0, 400, 300), "D"),
            "<b>size</b>": np.where(draw.random(300) < 0.3, np.nan, size),
            "shop": [f"店 {code}" for code in draw.integers(0, 40, 300)],
            "nothing": np.nan,
            "price": (size * 3 + draw.normal(size=300)).round(2),
            "label": np.array(list("abcdefghijkl"))[np.clip((size * 2 + 6).astype(int), 0, 11)],
        }
    ).to_csv(folder / "mixed.csv", index=False)
    (folder / "empty.csv").write_text("")
    treeviz.fit(resource("samples", "iris.csv")).save(folder / "model.json")
    return [folder / name for name in ("mixed.csv", "mixed.csv", "empty.csv", "model.json")]


class Walk:
    def __init__(self, window, seed, folder):
        self.window, self.workspace, self.folder = window, window.workspace, folder
        self.random = random.Random(seed)
        self.files = [*awkward_files(folder), *sorted(resource("samples").glob("*.csv"))]
        self.log = []
        self.workspace.reported.connect(lambda message: self.log.append(f"  said: {message.text}"))

    def run(self, steps, haste=0.0):
        """Long jobs are cancelled. With `haste`, that share of the actions meets running jobs and stale panes."""
        for _ in range(steps):
            self.step()
            if self.random.random() < haste:
                for _ in range(self.random.choice([1, 1, 2, 4, 8, 16])):
                    QTest.qWait(1)
                continue
            impatience = QTimer(timeout=self.workspace.jobs.cancel_announced)
            impatience.start(1500 if haste else 15_000)
            self.settle()
            impatience.stop()

    def settle(self):
        wait_until_settled(self.window)
        story = "\n".join(self.log[-15:])
        assert not any("unexpected" in line for line in self.log), story
        workspace = self.workspace
        if workspace.fit is None:
            return
        assert workspace.fit.study is workspace.study, story
        assert workspace.evaluation is not None or workspace.evaluation_problem, story
        assert find(self.window, "model_summary").text().startswith(workspace.fit.model.summary()), story
        title = self.window.findChild(QWidget, "node_title")
        if workspace.shown is not None and title is not None and title.isVisible():
            assert workspace.shown.node_name(workspace.selection.node or 0) in title.text(), story

    def step(self):
        tops = [top for top in QApplication.topLevelWidgets() if top.isVisible()]
        if menus := [top for top in tops if isinstance(top, QMenu)]:
            self.use_menu(menus[0])
        elif dialogs := [top for top in tops if isinstance(top, QDialog)]:
            self.use_dialog(
                next((dialog for dialog in dialogs if isinstance(dialog, QFileDialog)), dialogs[0])
            )
        elif self.workspace.fit is None or self.random.random() < 0.02:
            self.open_something()
        elif self.random.random() < 0.25:
            self.common_action()
        else:
            self.use_control(self.window)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open_something(self):
        choice = self.random.choice([*SAMPLES, *self.files, *sorted(self.folder.glob("*.treeviz"))[:2]])
        self.log.append(f"open {choice.name}")
        (self.window.files.open_sample if choice in SAMPLES else self.window.files.open)(choice)

    def common_action(self):
        workspace, pick = self.workspace, self.random
        name = pick.choice(
            ["node"] * 4 + ["row"] * 3 + ["tab"] * 4 + ["undo", "redo", "cancel", "algorithm", "resize"]
        )
        self.log.append(name)
        if name == "node" and workspace.shown is not None:
            workspace.selection.select_node(pick.randrange(len(workspace.shown.tree)))
        elif name == "row" and len(workspace.fit.data):
            workspace.selection.select_row(Source.TRAINING, pick.randrange(len(workspace.fit.data)))
        elif name == "tab":
            self.use(self.window.tabs.bar)
        elif name in ("undo", "redo"):
            find(self.window, name).trigger()
        elif name == "cancel":
            workspace.jobs.cancel_announced()
        elif name == "algorithm":
            self.use(find(self.window, "algorithm"))
        elif name == "resize":
            self.window.resize(pick.randint(900, 1900), pick.randint(600, 1080))

    def use_menu(self, menu):
        def leaves(of):
            for action in of.actions():
                if action.isEnabled() and action.isVisible() and not action.isSeparator():
                    if (inner := action.menu()) is not None:
                        inner.aboutToShow.emit()
                        yield from leaves(inner)
                    elif not action.text().startswith(NEVER):
                        yield action

        if actions := list(leaves(menu)):
            action = self.random.choice(actions)
            self.log.append(f"menu {action.text()}")
            action.trigger()
        menu.close()

    def use_dialog(self, dialog):
        self.log.append(f"in {dialog.objectName() or dialog.windowTitle()}")
        if isinstance(dialog, QFileDialog) and self.random.random() < 0.8:
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            answer_file_dialog(
                self.window, self.folder / f"out{len(self.log)}" if saving else self.random.choice(self.files)
            )
        elif isinstance(dialog, QFileDialog) or self.random.random() < 0.12:
            dialog.reject()
        else:
            self.use_control(dialog)

    def use_control(self, top):
        kinds = (QAbstractButton, QComboBox, QAbstractSpinBox, QSlider, QLineEdit, QAbstractScrollArea)
        controls = [
            widget
            for widget in top.findChildren(QWidget)
            if widget.isVisible()
            and widget.isEnabled()
            and not isinstance(widget, QScrollArea)
            and not isinstance(widget.parent(), QAbstractSpinBox)
            and (
                isinstance(widget, kinds)
                or (widget.objectName() and widget.focusPolicy() != Qt.FocusPolicy.NoFocus)
            )
        ]
        self.use(self.random.choice(controls))

    def use(self, widget):
        pick = self.random
        self.log.append(f"use {type(widget).__name__} {widget.objectName() or widget.accessibleName()}")
        if isinstance(widget, QToolButton) and widget.menu() is not None:
            widget.menu().popup(widget.mapToGlobal(QPoint()))
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QTabBar):
            widget.setCurrentIndex(pick.choice([i for i in range(widget.count()) if widget.isTabVisible(i)]))
        elif isinstance(widget, QComboBox):
            if widget.count():
                widget.setCurrentIndex(index := pick.randrange(widget.count()))
                widget.activated.emit(index)
        elif isinstance(widget, QAbstractSpinBox):
            widget.stepBy(pick.choice([-3, -1, 1, 2]))
        elif isinstance(widget, QSlider):
            widget.setValue(
                pick.randint(
                    widget.minimum(), widget.minimum() + (widget.maximum() - widget.minimum()) * 2 // 3
                )
            )
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            QTest.keyClicks(widget, pick.choice(TYPED))
            QTest.keyClick(widget, Qt.Key.Key_Return)
        else:
            self.point_at(widget)

    def point_at(self, widget):
        pick, surface = self.random, widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        place = QPoint(pick.randrange(max(surface.width(), 1)), pick.randrange(max(surface.height(), 1)))
        takes_keys = widget.focusPolicy() != Qt.FocusPolicy.NoFocus
        how = pick.choice(["click", "click", "menu", *["key", "key"] * takes_keys])
        self.log[-1] += f": {how}"
        if how == "click":
            click(surface, place)
        elif how == "key":
            key = pick.choice(KEYS)
            self.log[-1] += f" {QKeySequence(key).toString()}"
            QTest.keyClick(widget, key.key(), key.keyboardModifiers())
        else:
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, surface.mapToGlobal(place))
            QApplication.sendEvent(surface, event)
