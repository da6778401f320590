"""The base of every panel: it redraws from the workspace when it is out of date and in view."""

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from treeviz.ui import theme
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.workspace import Workspace

MARGIN = 14  # around a panel's contents


class Pane(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._stale = True
        self.follow(theme.current().changed)

    def follow(self, *signals: SignalInstance) -> None:
        """Have `refresh` called after any of these signals: soon if in view, or else when next shown."""
        for signal in signals:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        """Show the workspace as it is now. `fit`, `shown`, `evaluation` and `scores` may each be None."""

    def corner(self) -> QWidget | None:
        """For a pane in the bottom tabs, its small controls at the right of the tab bar. Asked for once."""
        return None

    def invalidate(self) -> None:
        self._stale = True
        if self.isVisible():
            self.workspace.turns.queue(self.catch_up)

    @property
    def is_stale(self) -> bool:
        """Whether it still shows an older state, whose node and row numbers may no longer hold."""
        return self._stale

    def catch_up(self) -> None:
        if self._stale:
            self._stale = False
            right_of_way().claim()
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.workspace.turns.is_crowded:
            self.workspace.turns.queue(self.catch_up)
        else:
            self.catch_up()


def scrolling(contents: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setMinimumWidth(230)
    area.setWidget(contents)
    return area
