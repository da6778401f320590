"""Browsing an ensemble's trees, beside a forest's curve of out-of-bag error."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSpinBox, QToolButton, QVBoxLayout, QWidget

from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Task
from treeviz.engine.evaluation.metrics import metrics_for
from treeviz.engine.explain.ensemble import disagreements
from treeviz.engine.fitting import Fit
from treeviz.engine.models.forest import Forest
from treeviz.engine.wording import counted, figure, percent
from treeviz.ui import theme
from treeviz.ui.widgets.bars import Bar, RankedBars
from treeviz.ui.widgets.model_view import ModelView
from treeviz.ui.widgets.pane import MARGIN
from treeviz.ui.widgets.plot import Plot, percent_ticks
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row, tooltip
from treeviz.ui.workspace import Workspace

_OUT_OF_BAG = "Each row is predicted by the trees whose bootstrap sample left it out."


class MembersView(ModelView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._differences: Floats | None = None
        self.caption = ElidedLabel("", "small")
        self.headline = named(label("", "figure"), "ensemble_headline", "Headline figure")
        self.size_note = named(label("", "small", wrap=True), "ensemble_size", "Size")
        self.member = named(QSpinBox(), "ensemble_member", "Tree in the scene")
        self.member.setKeyboardTracking(False)
        self.member.setFixedWidth(56)
        self.member.valueChanged.connect(lambda number: workspace.show_member(number - 1))
        self.typical = named(
            button("Show the most typical tree", self._show_typical, "link"),
            "ensemble_typical",
            "Show the most typical tree",
        )
        self.typical.setToolTip("The tree whose predictions agree most with the whole ensemble’s.")
        self._browsing = [
            self._stepper("left", "previous", -1),
            self.member,
            self._stepper("right", "next", 1),
        ]
        first = QVBoxLayout()
        first.setSpacing(2)
        for widget in (self.caption, self.headline, self.size_note):
            first.addWidget(widget)
        first.addSpacing(12)
        first.addLayout(row(label("Tree"), *self._browsing, None, spacing=4))
        first.addSpacing(4)
        first.addLayout(row(self.typical, None))
        first.addStretch(1)
        first.addStrut(170)

        self.plot = Plot("ensemble_curve", "Out-of-bag error by the number of trees")
        self._curve = _titled(label("As trees are added", "small"), self.plot)
        self._ranked_title = ElidedLabel("", "small")
        self.ranked = RankedBars("ensemble_agreement", "Trees by agreement")
        self.ranked.chosen.connect(workspace.show_member)
        layout = row(first, self._curve, _titled(self._ranked_title, self.ranked), spacing=24)
        layout.setStretch(1, 3)
        layout.setStretch(2, 2)
        layout.setContentsMargins(MARGIN, 6, MARGIN, 4)
        self.setLayout(layout)

    def _stepper(self, icon: str, name: str, by: int) -> QToolButton:
        step = named(QToolButton(), f"ensemble_{name}", f"{name.capitalize()} tree")
        step.setIcon(theme.icon(icon))
        step.setIconSize(QSize(12, 12))
        step.clicked.connect(lambda: self.member.stepBy(by))
        return step

    def _show_typical(self) -> None:
        if self._differences is not None:
            self.workspace.show_member(int(np.argmin(self._differences)))

    def refresh(self) -> None:
        fit, shown = self.workspace.fit, self.workspace.shown
        if fit is None or shown is None:
            return
        model, count = fit.model, len(fit.model.members)
        if not self.workspace.jobs.is_running("fit:show"):
            self.member.blockSignals(True)
            self.member.setRange(1, count)
            self.member.setValue(self.member.value() if shown.member is None else shown.member + 1)
            self.member.blockSignals(False)
        for control in self._browsing:
            control.setEnabled(self.finished_fit is not None)
        self._curve.setVisible(isinstance(model, Forest))
        if isinstance(model, Forest):
            self._show_forest(fit, model)
        else:
            self.caption.setText("Boosted")
            self.caption.setToolTip("")
            self.headline.setText(counted(count, "tree"))
            self.size_note.setText(getattr(model, "note", ""))
        self._differences = None
        if self.finished_fit is not None and len(fit.data):
            self._differences = self.result("agreement", None, partial(disagreements, model, fit.data))
        self.typical.setEnabled(self._differences is not None)
        self._show_agreement(model.schema.task, shown.member)

    def _show_forest(self, fit: Fit, forest: Forest) -> None:
        metric, count = metrics_for(forest.schema.task)[0], len(forest.members)
        curve = forest.oob_curve if metric.is_share else np.sqrt(forest.oob_curve)
        wanted = fit.learner.settings(fit.study.recipe.settings, forest.schema.task)["n_trees"]
        self.caption.setText(f"Out-of-bag {'error' if metric.is_share else metric.label}")
        self.caption.setToolTip(tooltip(_OUT_OF_BAG))
        self.headline.setText(metric.text(curve[-1]))
        size = counted(count, "tree")
        if count < wanted:
            size = f"{count:,} of {wanted:,} trees" + (", stopped early" if self.finished_fit else " so far")
        self.size_note.setText(size)
        self.plot.reset(
            y_ticks=percent_ticks if metric.is_share else None, x_ticks=lambda n: f"{n:,.0f}" * (n % 1 == 0)
        )
        trees = np.arange(1, count + 1)
        pen = pg.mkPen(theme.palette().accent, width=2)
        self.plot.add(pg.PlotCurveItem(trees, curve, pen=pen, connect="finite", antialias=count < 500))
        self.plot.box.setXRange(0, max(wanted, count), padding=0.04)
        self.plot.figures = {"trees": trees.tolist(), f"out-of-bag {metric.name}": curve.tolist()}

    def _show_agreement(self, task: Task, member: int | None) -> None:
        regression, found = task is Task.REGRESSION, self._differences
        title = "Trees, by distance from the whole" if regression else "Trees, by agreement with the whole"
        self._ranked_title.setText(self.problem or title)
        if found is None:
            self.ranked.set_bars([])
            return
        values = (found if regression else 1 - found).tolist()
        word = partial(figure, digits=3) if regression else partial(percent, decimals=1)
        order = np.argsort(found, kind="stable").tolist()
        self.ranked.set_bars(
            [Bar(f"Tree {i + 1:,}", values[i], word(values[i]), i, i == member) for i in order]
        )


def _titled(title: QWidget, body: QWidget) -> QWidget:
    box = QWidget()
    layout = QVBoxLayout(box)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(title)
    layout.addWidget(body, 1)
    return box
