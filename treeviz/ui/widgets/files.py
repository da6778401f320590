"""File dialogs that do not block, and start in the folder last used."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QWidget

from treeviz.ui.preferences import preferences, remember
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.turns import Turns


def _delete_when_idle(dialog: QFileDialog) -> None:
    """Inside another program its destructor syncs Qt's settings, and would wait behind a file that a job writes."""
    QTimer.singleShot(
        100, dialog, lambda: _delete_when_idle(dialog) if right_of_way().has_workers else dialog.deleteLater()
    )


def _dialog(
    parent: QWidget, title: str, filters: Sequence[str], use: Callable[[Path], object]
) -> QFileDialog:
    right_of_way().claim()
    dialog = QFileDialog(parent.window(), title, preferences().folder)
    dialog.setObjectName("file_dialog")
    dialog.setNameFilters(filters)

    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        remember(folder=str(path.parent))
        use(path)

    dialog.accepted.connect(chosen)
    dialog.finished.connect(lambda _: _delete_when_idle(dialog))
    return dialog


def ask_to_open(
    parent: QWidget, title: str, filters: Sequence[str], use: Callable[[Path], object]
) -> QFileDialog:
    dialog = _dialog(parent, title, filters, use)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    Turns(dialog).open(dialog)
    return dialog


def ask_to_save(
    parent: QWidget, title: str, stem: str, filters: Sequence[str], use: Callable[[Path], object]
) -> QFileDialog:
    """Filters read "PNG image (*.png)". A name typed without a suffix gets that of the chosen filter."""
    dialog = _dialog(parent, title, filters, use)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(chosen: str) -> None:
        dialog.setDefaultSuffix(re.findall(r"\*\.(\w+)", chosen)[0])

    dialog.filterSelected.connect(follow)
    follow(filters[0])
    dialog.selectFile(re.sub(r'[\\/:*?"<>|.]', "_", stem))
    Turns(dialog).open(dialog)
    return dialog
