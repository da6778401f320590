"""Settings for the whole process. They cannot be taken back, so they are not for a window that a program opens."""

import builtins

from treeviz.ui.heap import share_one_heap
from treeviz.ui.preferences import keep_qt_settings_in_memory


def _import_plainly() -> None:
    """PySide6 would read and keep the source of every module imported, for `from __feature__`, which nothing uses.

    That costs a third of a second and 80 MB, and makes an import on the GUI thread wait for the disk.
    """
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def own_process() -> None:
    """Best called before the rest of the window is imported."""
    _import_plainly()
    share_one_heap()
    keep_qt_settings_in_memory()
