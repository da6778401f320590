"""Workers wait while the GUI thread is busy. Sharing the GIL with them would multiply its time.

It claims the way for work that it sees coming. For all other work, workers notice that its pulse is late.
"""

import math
import threading
import time
from functools import cache

from PySide6.QtCore import Qt, QTimer

_PASSES = 3  # of the event loop, by which Qt has laid out and painted what changed
_LONGEST = 0.06  # seconds, in case the event loop is not running
_PULSE_MS = 8
_LATE = 0.012  # seconds since the last pulse


class RightOfWay:
    def __init__(self) -> None:
        self._until, self._passes = 0.0, 0
        self.claimed = time.monotonic()  # when the GUI thread last had work
        self._clear = threading.Event()
        self._next = QTimer(singleShot=True, interval=0)
        self._next.timeout.connect(self._count_pass)
        self._pulsed, self._pulse_came = -math.inf, threading.Condition()
        self._pulse = QTimer(interval=_PULSE_MS, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._beat)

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

    def set_pulsing(self, on: bool) -> None:
        """On the GUI thread: the pulse is needed only while there are workers."""
        if on != self._pulse.isActive():
            self._pulse.start() if on else self._pulse.stop()
            self._beat()

    @property
    def has_workers(self) -> bool:
        return self._pulse.isActive()

    def _beat(self) -> None:
        with self._pulse_came:
            self._pulsed = time.monotonic() if self._pulse.isActive() else -math.inf
            self._pulse_came.notify_all()

    def give(self) -> None:
        """On a worker."""
        now = time.monotonic()
        if now < self._until:
            self._clear.wait(self._until - now)
        elif _LATE < now - (pulsed := self._pulsed) < _LONGEST:
            with self._pulse_came:
                self._pulse_came.wait_for(lambda: self._pulsed != pulsed, pulsed + _LONGEST - now)


@cache
def right_of_way() -> RightOfWay:
    """It lives as long as the process, so no worker can destroy its timers."""
    return RightOfWay()
