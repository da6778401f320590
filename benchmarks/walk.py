"""Whether the window's memory grows over thousands of random actions."""

import gc
import tempfile
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication, QDialog, QMenu

from benchmarks.harness import Report
from benchmarks.window import open_window
from tests.ui.driving import open_table
from tests.ui.walk import Walk


def run(report: Report) -> None:
    report.section("A random walk: memory, back on the same small table")
    steps = 250 if report.quick else 1_000
    with tempfile.TemporaryDirectory() as name, open_window(Path(name)) as window:
        walk = Walk(window, 0, Path(name))
        for done in range(steps, 8 * steps + 1, steps):
            walk.run(steps, haste=0.3)
            for top in QApplication.topLevelWidgets():
                if isinstance(top, QDialog | QMenu) and top.isVisible():
                    top.close()
            open_table(window, "iris")
            objects = len(gc.get_objects()) + gc.get_freeze_count()
            counts = f"{len(QApplication.allWidgets()):,} widgets, {objects:,} objects"
            report.value(f"After {done:,} actions ({counts})", psutil.Process().memory_info().rss / 1e6, "MB")
