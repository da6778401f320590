"""Explanations: selecting a node, the smallest change, and the Partition and Leaves panes."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication

from benchmarks.harness import Report, seconds, table
from benchmarks.window import open_window, watched
from tests.ui.driving import find
from treeviz.engine.explain.counterfactual import counterfactual
from treeviz.engine.fitting import Source, fit_study
from treeviz.engine.opening import make_study
from treeviz.ui.window import MainWindow


def _select(window: MainWindow, node: int) -> tuple[float, float, float]:
    """Seconds until the panel has the node's rule and counts, then its histogram, and then all of it."""
    title, histogram = find(window, "node_title"), find(window, "node_histogram")
    before, start, times = histogram.distribution, time.perf_counter(), []
    window.workspace.selection.select_node(node)
    for done in (
        lambda: title.text() == f"Node {node}",
        lambda: (
            histogram.distribution not in (None, before) or not window.workspace.jobs.is_running("shown:node")
        ),
        lambda: not window.workspace.jobs.is_running("shown:node"),
    ):
        while not done():
            QCoreApplication.processEvents()
            time.sleep(0.001)
        QCoreApplication.processEvents()
        times.append(time.perf_counter() - start)
    watched(window, lambda: None)
    return times[0], times[1], times[2]


def _in_the_window(report: Report, window: MainWindow, rows: int) -> None:
    report.section(f"Explaining in the window, {rows:,} × 20")
    workspace = window.workspace
    watched(window, partial(workspace.open_study, make_study(table(rows), "y", max_depth=6, cp=0.001)))
    tree = workspace.shown.tree
    leaf = int(tree.leaves[tree.n[tree.leaves].argmax()])
    for name, node in (("the largest leaf", leaf), ("the root", 0)):
        facts, histogram, whole = _select(window, node)
        report.value(f"Select {name}: rule, counts and lift", 1000 * facts, "ms", limit=100)
        report.value(f"Select {name}: histogram", 1000 * histogram, "ms")
        report.value(f"Select {name}: every column’s split, and at a leaf the setting", whole)
    for action, act in {
        "Trace a row": partial(workspace.selection.select_row, Source.TRAINING, 0),
        "Trace another": partial(workspace.selection.select_row, Source.TRAINING, 1),
        "Open Partition": partial(window.tabs.show_pane, "partition"),
        "Select a node there": partial(workspace.selection.select_node, 1),
        "Open Leaves": partial(window.tabs.show_pane, "leaves"),
    }.items():
        taken, stall, *_ = watched(window, act)
        report.value(f"{action} (done in {taken:.2g} s): longest stall", 1000 * stall, "ms", limit=50)


def _smallest_change(report: Report) -> None:
    report.section("The smallest change, slowest of 20 rows")
    for name, frame, options in (
        ("CART", table(100_000, classes=7), {"cp": None, "max_depth": None}),
        ("C4.5, 30% missing", table(5_000, categories=10, missing=0.3), {"algorithm": "c45"}),
    ):
        fit = fit_study(make_study(frame, "y", **options))
        searches = [
            partial(counterfactual, fit.model, fit.data.record(row), fit.data) for row in np.arange(20)
        ]
        slowest = max(seconds(search, repeats=1) for search in searches)
        report.value(f"{name}, {len(fit.model.tree):,} nodes", 1000 * slowest, "ms")


def run(report: Report) -> None:
    _smallest_change(report)
    with tempfile.TemporaryDirectory() as folder, open_window(Path(folder)) as window:
        _in_the_window(report, window, 100_000 if report.quick else 1_000_000)
