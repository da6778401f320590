"""The scene: time to show a tree, time for a frame while panning and zooming, and exports."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from benchmarks.harness import Report, seconds, table
from treeviz.diagram.framing import CARD_ZOOM
from treeviz.engine.fitting import fit_study
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.opening import make_study
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.split import Split
from treeviz.ui.canvas.export import export_picture
from treeviz.ui.canvas.tree_view import TreeView

_FRAMES = 30


def _fit(frame: pd.DataFrame) -> TreeModel:
    study = make_study(frame, "y", cp=None, max_depth=None, min_split=2, min_leaf=1)
    return fit_study(study).model.members[0]


def grown(nodes: int) -> TreeModel:
    """A full tree of at least so many nodes, on numbers, categories and missing values with noisy labels."""
    rows = nodes * 3
    while True:
        frame = table(rows, 14, classes=3, categories=3, levels=12, missing=0.02)
        frame.loc[::4, "y"] = np.random.default_rng(0).integers(3, size=len(frame[::4]))
        model = _fit(frame)
        if nodes <= len(model.tree) < 1.2 * nodes:
            return model
        rows = round(rows * 1.05 * nodes / len(model.tree))


def chain(depth: int) -> TreeModel:
    stump = _fit(pd.DataFrame({"x": [0.5, 1.5, 0.6, 1.6], "y": list("abab")}))
    nodes = []
    for level in range(depth):
        rest = depth - level
        nodes.append(Node(max(2 * level - 2, -1), [rest // 2 + 1, (rest + 1) // 2], Split.at(0, level + 0.5)))
        nodes.append(Node(2 * level, [1 - rest % 2, rest % 2]))
    nodes.append(Node(2 * depth - 2, [1, 0]))
    return TreeModel(schema=stump.schema, algorithm="cart", settings={}, tree=build(nodes))


def fan(branches: int) -> TreeModel:
    levels = np.arange(4 * branches) // 4
    frame = pd.DataFrame({"x": pd.Categorical(levels.astype(str)), "y": np.array(["a", "b"])[levels % 2]})
    return fit_study(make_study(frame, "y", algorithm="id3")).model.members[0]


def _frames(view: TreeView, moves: Iterable[Callable[[], None]]) -> float:
    """Milliseconds for a move and the whole repaint after it: the 90th percentile."""
    times = []
    for move in moves:
        start = time.perf_counter()
        move()
        view.viewport().repaint()
        times.append(time.perf_counter() - start)
    return 1000 * float(np.quantile(times, 0.9))


def _busiest(view: TreeView) -> QPointF:
    """The middle of the level with most nodes."""
    assert view.placed is not None
    mark, depth = view.placed.mark, view.placed.typeset.diagram.depth
    level = np.flatnonzero(depth == np.bincount(depth).argmax())
    return QPointF(*mark[:, level[len(level) // 2]].tolist())


def _show(view: TreeView, model: TreeModel) -> None:
    view.start_afresh()
    view.show_model(model)
    view.viewport().repaint()
    while not view.item.is_drawn:
        view.item.draw_in_full()
        view.viewport().repaint()


def _measure(report: Report, view: TreeView, name: str, model: TreeModel, *, goals: bool) -> None:
    report.value(f"Show {name}", seconds(partial(_show, view, model)), "s", 0.3 if goals else None)
    view.fit_to_window()
    limit, whole, spot = 16 if goals else None, view.zoom, _busiest(view)
    for label, zoom in (
        ("whole tree", whole),
        ("dots", 0.1),
        ("smallest cards", CARD_ZOOM),
        ("full size", 1.0),
    ):
        view.look(view.content.center() if zoom == whole else spot, view.middle, zoom)
        view.viewport().repaint()
        pans = [partial(view.pan, QPointF(-25 if zoom > whole else 1, 3))] * _FRAMES
        report.value(f"Pan {name}, {label}", _frames(view, pans), "ms", limit)
    steps = np.geomspace(whole, 3, 4 * _FRAMES)
    for label, zooms in (("dots", steps[steps < CARD_ZOOM]), ("cards", np.geomspace(CARD_ZOOM, 3, _FRAMES))):
        moves = [partial(view.look, spot, view.middle, zoom) for zoom in (*zooms, *zooms[::-1])]
        report.value(f"Zoom {name}, {label}", _frames(view, moves), "ms", limit)


def run(report: Report) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    report.section("The scene at 1600 × 960 (frames: 90th percentile)")
    view = TreeView()
    view.resize(1600, 960)
    view.show()
    application.processEvents()
    for nodes in (10_000,) if report.quick else (10_000, 100_000):
        model = grown(nodes)
        _measure(report, view, f"{len(model.tree):,} nodes", model, goals=nodes == 10_000)
    _measure(report, view, "a chain 5,000 deep", chain(5_000), goals=False)
    _measure(report, view, "a split of 5,000 branches", fan(5_000), goals=False)
    view.close()
    report.section("Pictures")
    model = grown(1_000)
    with tempfile.TemporaryDirectory() as folder:
        for suffix, limit in (("svg", 0.5), ("pdf", None), ("png", None)):
            work = partial(export_picture, model, Path(folder) / f"tree.{suffix}")
            report.value(f"{suffix.upper()} of {len(model.tree):,} nodes", seconds(work), "s", limit)
