"""Starting Qt, running the window, and leaving promptly."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import NoReturn

from PySide6.QtCore import QEventLoop, Qt, QThread
from PySide6.QtWidgets import QApplication

from treeviz.engine.errors import TreevizError
from treeviz.engine.files import remove_unfinished
from treeviz.failures import describe_failure
from treeviz.ui.canvas.drawing import forget_fonts
from treeviz.ui.collector import Collector
from treeviz.ui.preferences import wait_until_written
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.window import MainWindow

# Qt retakes the GIL for every Python call, and each wait behind a worker lasts this long.
_SWITCH_SECONDS = 0.00005
_UNUSED_SECONDS, _UNUSED_BEHIND = 60, 3  # without work, in front and behind another program


def _check_display() -> None:
    """Qt would abort the process, with no useful message, in either of these cases."""
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if not sys.platform.startswith("linux") or platform not in ("", "xcb"):
        return
    if not platform and os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise TreevizError(
            "There is no display to open the window on. “treeviz --help” lists commands that need none."
        )
    try:
        ctypes.CDLL("libxcb-cursor.so.0")
    except OSError as error:
        raise TreevizError(
            "Qt needs the system package libxcb-cursor0 (xcb-util-cursor on Fedora and Arch). Install it first."
        ) from error


@contextmanager
def hosting(window: MainWindow) -> Iterator[None]:
    """The process-wide settings under which the window stays safe and responsive."""

    def show_failure(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        window.workspace.report(describe_failure(error))

    def is_unused() -> bool:
        behind = QApplication.applicationState() != Qt.ApplicationState.ApplicationActive
        idle = time.monotonic() - right_of_way().claimed
        return idle > (_UNUSED_BEHIND if behind else _UNUSED_SECONDS) and not window.workspace.jobs.running

    hook, interval = sys.excepthook, sys.getswitchinterval()
    sys.excepthook = show_failure
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with Collector(is_unused):
            yield
    finally:
        sys.excepthook = hook
        sys.setswitchinterval(interval)


def run_window(
    start: Callable[[MainWindow], None] | None = None, *, owns_process: bool = False
) -> MainWindow:
    """Show the window and wait until it closes. Inside another Qt program, show it and return at once."""
    app = QApplication.instance()
    if app is None:
        _check_display()
        app = QApplication(["treeviz"])
        app.setApplicationName("treeviz")
        app.setProperty("treeviz", True)
    elif not isinstance(app, QApplication):
        raise TreevizError(
            "A Qt application without widgets is running in this process, so no window can open."
        )
    window = MainWindow()
    window.show()
    if start is not None:
        start(window)
    else:
        window.files.projects.offer_recovery()
    if not (owns_process or app.property("treeviz")) or QThread.currentThread().loopLevel():
        return window
    loop = QEventLoop()
    window.closed.connect(loop.quit)
    if owns_process:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    with hosting(window):
        app.exec() if owns_process else loop.exec()
    if owns_process:
        _leave(app, window)
    return window


def _leave(app: QApplication, window: MainWindow) -> NoReturn:
    """Taking the interpreter apart would take half a second, and a compiler or a solver cannot be interrupted."""
    wait_until_written()
    if window.workspace.jobs.close(0):
        forget_fonts()
        app.shutdown()  # Qt hands what was copied over to the system
    remove_unfinished()
    os._exit(0)
