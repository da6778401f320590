"""The window: time to launch, the longest stall in each action, and how soon Cancel takes hold."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow as pa
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMenu

from benchmarks.harness import Report, seconds, table
from tests.ui.driving import answer_file_dialog, find, keep_settings_in
from treeviz.diagram.colours import LIGHT
from treeviz.engine.export.tables import write_table
from treeviz.engine.fitting import Source
from treeviz.ui import theme
from treeviz.ui.app import hosting
from treeviz.ui.exports import add_export_actions
from treeviz.ui.hand.dialog import split_by_hand
from treeviz.ui.process import own_process
from treeviz.ui.window import MainWindow

_CORES = os.cpu_count() or 1
_SCIKIT_LEARN = """
import sys, pandas as pd
from sklearn.tree import DecisionTreeClassifier, export_text
rows = pd.read_csv(sys.argv[1])
print(export_text(DecisionTreeClassifier().fit(rows.drop(columns="y"), rows["y"])))
"""


def _run(module: str, *arguments: object, **environment: str) -> str:
    with tempfile.TemporaryDirectory() as home:
        settings = {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home, **environment}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.check_output(command, env=os.environ | settings, text=True)


def _launch(path: Path, **environment: str) -> tuple[float, float]:
    """Seconds to the window's first paint, and to the tree's."""
    start = time.time()
    printed = _run("benchmarks.launch", path, **environment)
    window, tree = (float(line) - start for line in printed.split())
    return window, tree


def _quitting(path: Path, after: float, **environment: str) -> tuple[float, str]:
    """Seconds from closing the window until the process has ended, and what it was doing."""
    printed = _run("benchmarks.leaving", after, path, **environment)
    ended, (closed, *doing) = time.time(), printed.split()
    return ended - float(closed), " ".join(doing) or "idle"


def _leaving(report: Report, small: Path, large: Path) -> None:
    report.section("From Quit until the process has ended")
    for after in (0.3, 1.5, 4, 14):
        taken, doing = _quitting(large, after)
        report.value(doing, 1000 * taken, "ms", limit=200)
    taken, _ = _quitting(small, 3, NUMBA_CACHE_DIR=str(small.parent / "nothing compiled yet"))
    report.value("compiling", 1000 * taken, "ms", limit=200)


def _starting(report: Report, folder: Path) -> None:
    report.section("Starting")
    for rows in (150, 5_000):
        table(rows).to_csv(folder / f"{rows}.csv", index=False)
    report.value(
        "Launch to a drawn tree, 5,000 rows", min(_launch(folder / "5000.csv")[1] for _ in range(3)), limit=2
    )
    table(5_000, categories=4).to_csv(folder / "5000 mixed.csv", index=False)
    for name, kind in (("5000", "numeric"), ("5000 mixed", "mixed")):
        window, tree = _launch(folder / f"{name}.csv", NUMBA_CACHE_DIR=str(folder / f"nothing {kind}"))
        report.value(f"First launch, nothing compiled, {kind}: the window", window)
        report.value(f"First launch, nothing compiled, {kind}: the tree", tree, limit=10)
        time.sleep(3)  # its second process may still be compiling

    def process(*arguments: object) -> float:
        return seconds(
            lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        )

    ours, theirs = (
        process("-m", "treeviz", "fit", folder / "150.csv"),
        process("-c", _SCIKIT_LEARN, folder / "150.csv"),
    )
    report.versus("`treeviz fit` on 150 rows, whole process", ours, "scikit-learn", theirs, 1)


class Watched(NamedTuple):
    taken: float
    stall: float  # the event loop's longest pause
    own_stall: float  # the same, less the time for which a virtual machine's host had stopped it
    disk_stall: float  # the longest pause in which code was read from the disk; `own_stall` leaves those out


def _stolen() -> float:
    """The seconds, for each core, that the host has given to others."""
    return getattr(psutil.cpu_times(), "steal", 0.0) / _CORES


def _paged_in() -> int:
    """A count that rises when any thread reads code from the disk, or the GUI thread reads anything."""
    if sys.platform != "linux":
        return 0
    from resource import RUSAGE_SELF, RUSAGE_THREAD, getrusage

    return getrusage(RUSAGE_SELF).ru_majflt + getrusage(RUSAGE_THREAD).ru_inblock


def watched(window: MainWindow, act: Callable[[], object], patience: float = 600) -> Watched:
    """Act, and wait for the jobs to end."""
    loop, beat = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    start = last = busy = time.perf_counter()
    longest = own = disk = 0.0
    stolen, paged = _stolen(), _paged_in()

    def tick() -> None:
        nonlocal last, longest, own, disk, stolen, paged, busy
        stolen_before, paged_before, stolen, paged = stolen, paged, _stolen(), _paged_in()
        now = time.perf_counter()
        pause, last = now - last, now
        longest = max(longest, pause)
        if paged > paged_before:
            disk = max(disk, pause)
        else:
            own = max(own, pause - (stolen - stolen_before))
        busy = now if window.workspace.jobs.running or busy == start else busy
        if now - busy > 0.15 or now - start > patience:
            loop.quit()

    beat.timeout.connect(tick)
    beat.start()
    QTimer.singleShot(0, act)
    loop.exec()
    return Watched(busy - start, longest, own, disk)


@contextmanager
def open_window(folder: Path) -> Iterator[MainWindow]:
    keep_settings_in(folder)
    own_process()
    app = QApplication.instance() or QApplication(["treeviz"])
    window = MainWindow()
    window.resize(1600, 960)
    window.show()
    with hosting(window):
        watched(window, lambda: None)  # its first paint is part of the launch
        yield window
        window.close()
    window.deleteLater()
    app.processEvents()


def _actions(window: MainWindow, path: Path) -> dict[str, Callable[[], object]]:
    workspace, selection = window.workspace, window.workspace.selection

    def pane(name: str) -> Callable[[], object]:
        return lambda: window.tabs.show_pane(name)

    def sort() -> None:
        find(window, "records_table").sortByColumn(4, Qt.SortOrder.AscendingOrder)

    def export(name: str, suffix: str) -> Callable[[], None]:
        def act() -> None:
            add_export_actions(menu := QMenu(window), workspace)
            find(menu, f"export_{name}").trigger()
            QTimer.singleShot(100, lambda: answer_file_dialog(window, path.with_suffix(suffix)))

        return act

    return {
        "Open, fit and cross-validate with the defaults": lambda: workspace.open_file(path),
        "Set the depth to 6": lambda: find(window, "max_depth").setValue(6),
        "Set the pruning": lambda: find(window, "cp").setValue(0.001),
        "Change the impurity": lambda: find(window, "criterion").setCurrentIndex(1),
        "Select a node": lambda: selection.select_node(1),
        "Trace a record": lambda: selection.select_row(Source.TRAINING, 7),
        "Resize to 1920 × 1080": lambda: window.resize(1920, 1080),
        "Resize to 1600 × 960": lambda: window.resize(1600, 960),
        "Records tab": pane("records"),
        "Sort the records": sort,
        "Search the records": lambda: find(window, "records_pane").search.setText("L3"),
        "Leaves tab": pane("leaves"),
        "Partition tab": pane("partition"),
        "Tuning tab": pane("tuning"),
        "Cross-validation tab": pane("validation"),
        "Open “Split here”": lambda: split_by_hand(workspace, 2),
        "Split by hand": lambda: find(window, "split_dialog").accept(),
        "Undo": workspace.undo,
        "Hold out 20%": lambda: workspace.change("Hold out", test_share=0.2),
        "ROC curve": lambda: find(window, "validation_pane").views.switch_to("ROC and precision"),
        "Open the export dialog": window.tree.export_picture,
        "Close it": lambda: find(window, "picture_dialog").reject(),
        "Copy the picture": window.tree.copy_picture,
        "Save the project": lambda: window.files.projects.save_to(path.with_suffix(".treeviz")),
        "Open the project": lambda: window.files.open(path.with_suffix(".treeviz")),
        "Grow without limits": lambda: workspace.change_recipe("", settings={"cp": None, "max_depth": None}),
        "Export its report": export("report", ".pdf"),
        "Export its rules": export("rules", ".txt"),
        "Copy its picture": window.tree.copy_picture,
        "Switch to C4.5": lambda: workspace.change_recipe("", algorithm="c45", settings={}),
        "Switch to a forest of 4": lambda: workspace.change_recipe(
            "", algorithm="forest", settings={"n_trees": 4}
        ),
        "Switch the theme": lambda: theme.apply(dark=theme.palette() is LIGHT),
    }


def cancelling(window: MainWindow) -> tuple[float, str]:
    """Seconds from Cancel until the workers of the jobs that it stops have ended, and what those were."""
    jobs = window.workspace.jobs
    before, start = jobs.running, time.perf_counter()
    jobs.cancel_announced()
    stopped = [job for job in before if job not in jobs.running]
    workers = [job.thread for job in stopped if job.thread]
    loop, beat = QEventLoop(), QTimer(interval=2)
    beat.timeout.connect(lambda: any(worker.is_alive() for worker in workers) or loop.quit())
    beat.start()
    loop.exec()
    return time.perf_counter() - start, stopped[0].label if stopped else ""


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), 100_000 if report.quick else 1_000_000
        _starting(report, folder)
        for size in (5_000, rows):
            table(size, categories=4, missing=0.02).round(5).to_csv(folder / f"mixed {size}.csv", index=False)
        _leaving(report, folder / "mixed 5000.csv", folder / f"mixed {rows}.csv")
        with open_window(folder) as window:
            for act in _actions(window, folder / "mixed 5000.csv").values():
                watched(window, act)  # compiles what the actions need
        with open_window(folder / "again") as window:
            report.section(f"Longest stall of the GUI thread, {rows:,} × 20")
            path = folder / f"mixed {rows}.csv"
            for action, act in _actions(window, path).items():
                taken, stall, *_ = watched(window, act)
                report.value(f"{action} (done in {taken:.2g} s)", 1000 * stall, "ms", limit=50)
            report.section(f"From Cancel until the workers have ended, {rows:,} × 20")
            recipe = window.workspace.change_recipe
            write_table(pa.Table.from_pandas(table(rows // 10)), book := folder / "large.xlsx")
            jobs = {
                "reading": lambda: window.workspace.open_file(path),
                "reading a workbook": lambda: window.workspace.open_file(book),
            } | {
                name: lambda name=name: recipe("", algorithm=name, settings={})
                for name in ("c45", "c50", "chaid", "forest", "mars", "cart")
            }
            for job, act in jobs.items():
                slowest = 0.0
                for after in (0.3, 1.2):
                    watched(window, act, patience=after)
                    slowest = max(slowest, cancelling(window)[0])
                report.value(job, 1000 * slowest, "ms", limit=200)
