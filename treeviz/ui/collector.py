"""Collecting garbage on the GUI thread, in short pauses.

Left to itself the collector would also run on workers, and destroy Qt objects there. With every library loaded,
looking at all objects takes a tenth of a second, so whenever a collection has grown slow its survivors are frozen.
They are looked at again once nobody is using the window. Tables and models are in no cycles, and never wait.
"""

import gc
import time
from collections.abc import Callable

from PySide6.QtCore import QTimer

from treeviz.ui.heap import return_free_memory

_YOUNG = 700  # new objects that are worth a collection
_YOUNGER = 2  # collections of one generation before one of the next
_SLOW = 0.008  # seconds


class Collector:
    def __init__(self, is_unused: Callable[[], bool]) -> None:
        self._is_unused, self._was_enabled, self._has_frozen = is_unused, gc.isenabled(), False
        self._ahead = 0.0  # seconds that the objects made since the last full collection may add to the next
        self._timer = QTimer(interval=100)
        self._timer.timeout.connect(self.collect)

    def __enter__(self) -> "Collector":
        gc.disable()
        gc.freeze()
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.stop()
        gc.unfreeze()
        if self._was_enabled:
            gc.enable()

    def collect(self) -> None:
        young, middle, old = gc.get_count()
        if self._has_frozen and self._is_unused():
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            return_free_memory()
            self._has_frozen = False
        elif young > _YOUNG:
            start, generation = time.perf_counter(), 0 if middle < _YOUNGER else 1 if old < _YOUNGER else 2
            gc.collect(generation)
            taken = time.perf_counter() - start
            self._ahead = 0.0 if generation == 2 else self._ahead + taken * (generation == 0)
            if taken > _SLOW or self._ahead > 2 * _SLOW:
                gc.freeze()
                self._has_frozen, self._ahead = True, 0.0
