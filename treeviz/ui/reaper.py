"""Freeing replaced results a little at a time.

The folds of a forest, or the trees of a search, are so many small arrays that dropping the last reference to them
would hold the window for a tenth of a second.
"""

import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

_SLICE = 0.003  # seconds
_LOOK_MS = 200
_PATIENCE = 120  # seconds; a result that is in a cycle would seem to be held for ever


def _references_to_last(items: list[object]) -> int:
    return sys.getrefcount(items[-1])


_ONLY_THE_LIST = _references_to_last([object()])


class Reaper(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._shared: dict[int, tuple[float, list[object]]] = {}  # a pane or a job may still hold these
        self._loose: list[object] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._reap)

    def take(self, *results: object) -> None:
        """Keep these until nothing else does."""
        for result in results:
            if result is not None:
                self._shared[id(result)] = time.monotonic() + _PATIENCE, [result]
        if not self._timer.isActive():
            self._timer.start(0)

    def _reap(self) -> None:
        loose = self._loose
        for key, (until, holder) in list(self._shared.items()):
            if _references_to_last(holder) == _ONLY_THE_LIST or time.monotonic() > until:
                del self._shared[key]
                loose.append(holder.pop())
        busy, deadline = bool(loose), time.perf_counter() + _SLICE
        while loose and time.perf_counter() < deadline:
            if _references_to_last(loose) == _ONLY_THE_LIST:
                loose += gc.get_referents(loose.pop())  # its parts outlive it, so freeing it frees no more
            else:
                loose.pop()
        if loose or self._shared:
            self._timer.start(0 if busy else _LOOK_MS)
