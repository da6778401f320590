"""`python -m benchmarks.leaving SECONDS FILE`: close `treeviz FILE` after so long, and print the time and its jobs."""

import sys
import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow

from treeviz import cli

_SECONDS = float(sys.argv.pop(1))


def _show(window: QMainWindow) -> None:
    def leave() -> None:
        print(time.time(), *(job.label for job in window.workspace.jobs.running), flush=True)
        window.close()

    QTimer.singleShot(round(1000 * _SECONDS), leave)
    window.setVisible(True)


QMainWindow.show = _show
cli.main()
