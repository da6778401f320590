"""Stalls and Cancel in a random walk on a large table, which finds what a list of actions leaves out."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from benchmarks.harness import Report, as_classes, table
from benchmarks.window import cancelling, open_window, watched
from tests.ui.walk import Walk
from treeviz.ui.window import MainWindow


class OneTableWalk(Walk):
    def __init__(self, window: MainWindow, seed: int, path: Path) -> None:
        super().__init__(window, seed, path.parent)
        self.files = [path]

    def open_something(self) -> None:
        self.log.append("open")
        self.window.files.open(self.files[0])

    def use(self, widget: QWidget) -> None:
        """A moment later, so that the search for a control is not timed as part of its action."""
        QTimer.singleShot(3, widget, partial(super().use, widget))


def _spread(report: Report, what: str, found: list[tuple[float, str]], limit: int) -> None:
    times = 1000 * np.array([seconds for seconds, _ in found])
    report.value(f"{what}: the median of {len(times):,}", float(np.median(times)), "ms")
    report.value(f"{what}: over {limit} ms", 100 * float((times > limit).mean()), "%")
    for seconds, cause in sorted(found, reverse=True)[:3]:
        report.value(f"{what}: {cause}", 1000 * seconds, "ms", limit)


def _large(rows: int) -> pd.DataFrame:
    frame = table(rows, categories=4, missing=0.02).round(5)
    frame.insert(0, "id", [f"C{row:08}" for row in range(rows)])
    frame.insert(1, "day", np.datetime64("2020-01-01") + np.arange(rows) * 1500 // rows)
    return frame


def _write(frame: pd.DataFrame, path: Path) -> int:
    frame.to_csv(path, index=False)
    return len(frame)


_AWKWARD = {
    "200 classes": lambda: as_classes(table(20_000, classes=200, categories=4, missing=0.02)),
    "4,000 levels": lambda: table(30_000, categories=4, levels=4_000, missing=0.02),
    "2,000 columns": lambda: table(5_000, 2_000, categories=50),
}


def run(report: Report, seed: int = 0) -> None:
    rows, steps = (100_000, 100) if report.quick else (1_000_000, 600)
    walk_on(report, f"{rows:,} × 20, an identifier and a date", partial(_large, rows), steps, seed)
    for title, make in _AWKWARD.items():
        walk_on(report, title, make, steps // 2, seed)


def walk_on(report: Report, title: str, make: Callable[[], pd.DataFrame], steps: int, seed: int) -> None:
    report.section(f"A random walk of {steps} actions on {title}")
    stalls, own, disk, stops = [], [], [], []
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        path = Path(name, "timed.csv")
        rows = _write(make(), path)  # first, or the window would have to collect its garbage
        window = stack.enter_context(open_window(Path(name)))
        walk = OneTableWalk(window, seed, path)
        stalls.append((watched(window, walk.open_something).stall, "open"))
        assert len(window.workspace.study.table) == rows
        for _ in range(steps):
            done, patience = len(walk.log), walk.random.uniform(0.3, 3) + 8 * (window.workspace.fit is None)
            found, cause = watched(window, walk.step, patience), "; ".join(walk.log[done:])[:60]
            stalls.append((found.stall, cause))
            own.append((found.own_stall, cause))
            disk += [(found.disk_stall, cause)] * (found.disk_stall > 0)
            if walk.random.random() < 0.5 and (stop := cancelling(window))[1]:
                stops.append(stop)
    _spread(report, "An action’s longest stall", stalls, 50)
    _spread(report, "The same, less the host’s pauses and reads of code", own, 50)
    if disk:
        _spread(report, "Pauses in which code was read from the disk", disk, 50)
    _spread(report, "From Cancel until the workers end", stops, 200)
