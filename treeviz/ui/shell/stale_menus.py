"""Closing a menu that was filled for other rows or classes than those now on screen."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from treeviz.engine.data.table import Field
from treeviz.ui.workspace import Workspace


class StaleMenus(QObject):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._window = workspace, window
        self._about: tuple[Field, int, tuple[str, ...]] | None = None
        workspace.opened.connect(self._forget)
        workspace.fit_changed.connect(self._close)

    def _forget(self) -> None:
        self._about = None

    def _close(self) -> None:
        fit = self._workspace.fit
        assert fit is not None
        before, self._about = self._about, (fit.data.schema.target, len(fit.data), fit.study.table.names)
        if before != self._about:
            for menu in self._window.findChildren(QMenu):
                if menu.isVisible():
                    menu.close()
