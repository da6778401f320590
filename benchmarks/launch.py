"""`python -m benchmarks.launch FILE`: start the window as `treeviz FILE` does, and print each milestone's time."""

import os
import time

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QMainWindow

from treeviz import cli


class Milestones(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window, self._is_up = window, False
        window.installEventFilter(self)
        window.tree.view.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and not self._is_up:
            self._is_up = True
            print(time.time(), flush=True)
        if (
            event.type() == QEvent.Type.Paint
            and watched is not self._window
            and self._window.tree.view.layouts
        ):
            print(time.time(), flush=True)
            os._exit(0)
        return False


def _show(window: QMainWindow) -> None:
    Milestones(window)
    window.setVisible(True)


QMainWindow.show = _show
cli.main()
