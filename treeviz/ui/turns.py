"""Work on the GUI thread that can wait: one piece at a time, so input and painting get in between."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import shiboken6
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from treeviz.ui.right_of_way import right_of_way


def call_back(callback: Callable[..., object] | None, *result: object) -> None:
    """Call back, unless the widget that asked has been deleted meanwhile."""
    if callback is not None and shiboken6.isValid(getattr(callback, "__self__", None)):
        callback(*result)


class _Painting(QObject):
    """Qt would paint straight after the work that changed something, with no look at the input in between."""

    def __init__(self, window: QWidget, turns: "Turns") -> None:
        super().__init__(window)
        self._turns = turns
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Resize:
            right_of_way().claim()
        elif kind == QEvent.Type.UpdateRequest and right_of_way().is_claimed:
            self._turns.queue(self._prepare if self._turns.preparations else self._paint, first=True)
            return True
        return False

    def _prepare(self) -> None:
        self._turns.queue(self._paint, first=True)
        while self._turns.preparations:
            call_back(self._turns.preparations.pop())

    def _paint(self) -> None:
        if (window := self.parent()) is not None:
            window.event(QEvent(QEvent.Type.UpdateRequest))


class Turns(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: dict[Callable[[], object], None] = {}
        self.preparations: set[Callable[[], object]] = set()  # they get a turn before the next painting
        self._rests = False
        self.is_crowded = False  # whether panes that come into view should wait their turn too
        self._next = QTimer(self, singleShot=True, interval=0)
        self._next.timeout.connect(self._take)

    def queue(self, method: Callable[[], object], *, first: bool = False) -> None:
        """Call a widget's method soon, once however often it is asked for, unless the widget is gone by then."""
        self._waiting = {method: None} | self._waiting if first else self._waiting | {method: None}
        right_of_way().claim()
        if not self._next.isActive():
            self._next.start()

    def paint(self, window: QWidget) -> None:
        """From now on, while there is other work, a window's painting takes a turn of its own."""
        _Painting(window, self)

    def open(self, dialog: QDialog) -> None:
        """For a large dialog, since building it took this turn. It replaces one like it that is still waiting."""
        window = dialog.parent()
        for other in window.children() if window else ():
            if isinstance(other, type(dialog)) and other is not dialog and other.windowHandle() is None:
                other.deleteLater()
        self.paint(dialog)
        self.queue(dialog.open, first=True)

    @property
    def is_idle(self) -> bool:
        return not self._waiting

    @contextmanager
    def crowded(self) -> Iterator[None]:
        before, self.is_crowded = self.is_crowded, True
        try:
            yield
        finally:
            self.is_crowded = before

    def _take(self) -> None:
        right_of_way().claim()
        self._rests = not self._rests
        if self._rests:  # this pass has painted what came before
            self._next.start()
            return
        method = next(iter(self._waiting))
        del self._waiting[method]
        try:
            call_back(method)
        finally:
            if self._waiting:
                self._next.start()
