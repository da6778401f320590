"""Work on the GUI thread that can wait: one piece at a time, so input and painting get in between."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import shiboken6
from PySide6.QtCore import QObject, QTimer

from treeviz.ui.right_of_way import right_of_way


def call_back(callback: Callable[..., object] | None, *result: object) -> None:
    """Call back, unless the widget that asked has been deleted meanwhile."""
    if callback is not None and shiboken6.isValid(getattr(callback, "__self__", None)):
        callback(*result)


class Turns(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: dict[Callable[[], object], None] = {}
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
