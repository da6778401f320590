"""Workers wait while the GUI thread takes in a result. Sharing the GIL with them would double its time."""

import threading
import time
from functools import cache

from PySide6.QtCore import QTimer

_PASSES = 3  # of the event loop, by which Qt has laid out and painted what changed
_LONGEST = 0.06  # seconds, in case the event loop is not running


class RightOfWay:
    def __init__(self) -> None:
        self._until, self._passes = 0.0, 0
        self.claimed = time.monotonic()  # when the GUI thread last had work
        self._clear = threading.Event()
        self._next = QTimer(singleShot=True, interval=0)
        self._next.timeout.connect(self._count_pass)

    def claim(self) -> None:
        """On the GUI thread."""
        self._clear.clear()
        self.claimed = time.monotonic()
        self._until, self._passes = self.claimed + _LONGEST, _PASSES
        self._next.start()

    @property
    def is_claimed(self) -> bool:
        return time.monotonic() < self._until

    def _count_pass(self) -> None:
        self._passes -= 1
        if self._passes:
            self._next.start()
        else:
            self._until = 0.0
            self._clear.set()

    def give(self) -> None:
        """On a worker."""
        if self._until and (left := self._until - time.monotonic()) > 0:
            self._clear.wait(left)


@cache
def right_of_way() -> RightOfWay:
    """It lives as long as the process, so no worker can destroy its timer."""
    return RightOfWay()
