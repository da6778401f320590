"""The decision threshold, with the confusion matrix that it gives."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from treeviz.engine.evaluation.curves import Curves, curves_of
from treeviz.engine.evaluation.figures import Subject
from treeviz.engine.evaluation.metrics import METRICS
from treeviz.engine.watch import Watch
from treeviz.ui import theme
from treeviz.ui.panels.validation.confusion import ConfusionMatrix, list_records
from treeviz.ui.panels.validation.view import PartChoice, View, entitle, set_threshold
from treeviz.ui.widgets.controls import column, set_words
from treeviz.ui.widgets.plot import percent_ticks
from treeviz.ui.widgets.points import PointPlot
from treeviz.ui.widgets.text import button, label, named, row
from treeviz.ui.workspace import Workspace

_STEPS = 100


class ThresholdView(View):
    name = "threshold"

    def __init__(self, workspace: Workspace, choice: PartChoice) -> None:
        super().__init__(workspace, choice)
        self.curves: Curves | None = None
        self.positive = self.class_button()
        self.box = named(
            QDoubleSpinBox(decimals=3, maximum=1, singleStep=0.01), "threshold", "Decision threshold"
        )
        self.box.setKeyboardTracking(False)
        self.box.valueChanged.connect(self._move)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "threshold_slider", "Decision threshold")
        self.slider.setRange(0, _STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.words = named(label(role="small", wrap=True), "threshold_figures", "Figures at this threshold")
        self.reset = named(
            button("Back to no threshold", self._reset, "link"), "threshold_reset", "Remove the threshold"
        )
        side = QWidget()
        side.setFixedWidth(184)
        typed = row(label("from probability", "small"), None, self.box)
        side.setLayout(column(self.positive, typed, self.slider, self.words, self.reset, None, spacing=4))
        self.frame.insertWidget(0, side)
        self.title = self.part_button()
        self.confusion = ConfusionMatrix("threshold_confusion")
        self.confusion.chosen.connect(self._list)
        self.plot = PointPlot("threshold_curves", "Precision and recall by threshold")
        self.plot.chosen.connect(self._slide)
        layout = row(column(self.title, self.confusion), self.plot, spacing=14)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.body.setLayout(layout)
        workspace.study_changed.connect(self._show_threshold)
        self._show_threshold()

    def job(self, subject: Subject) -> Callable[[Watch], Curves | None]:
        return partial(curves_of, subject, self.choice.part)

    def _show_threshold(self) -> None:
        threshold = None if self.workspace.study is None else self.workspace.study.recipe.threshold
        with QSignalBlocker(self.box), QSignalBlocker(self.slider):
            self.box.setValue(0.5 if threshold is None else threshold)
            self.slider.setValue(round(self.box.value() * _STEPS))
        self.reset.setVisible(threshold is not None)

    def draw(self, figures: Curves | None) -> None:
        assert self.subject is not None
        self.curves = figures
        if figures is None:
            self.say("There are no rows with a known class to draw this from.")
            return
        colours, threshold = theme.palette(), self.subject.fit.study.recipe.threshold
        set_words(self.positive, f"Say “{figures.scored.schema.classes[figures.positive]}”")
        entitle(self.title, self.subject, figures.part)
        self.confusion.show_rows(figures.scored)
        lines = [
            f"{METRICS[name].label} {METRICS[name].full_text(value)}"
            for name, value in figures.decided.items()
        ]
        usual = "likeliest" if figures.scored.costs is None else "cheapest"
        self.words.setText(
            "\n".join([*lines, f"Not set: the {usual} class wins."] if threshold is None else lines)
        )
        plot, places = self.plot, np.arange(_STEPS + 1) / _STEPS
        plot.reset(x="threshold", y_ticks=percent_ticks)
        plot.key(("— recall", colours.accent), ("- - precision", colours.warning))
        if figures.ranking is None:
            plot.blank()
            plot.key(("The curves need rows both in and out of this class.", colours.muted))
            return
        recall, precision = figures.ranking.at(places)
        plot.line(places, precision, colours.warning, dashed=True)
        plot.line(places, recall, colours.accent)
        if threshold is not None:
            plot.add(pg.InfiniteLine(threshold, pen=pg.mkPen(colours.text, width=1)))
        plot.span((0, 1), (0, 1))
        share = METRICS["recall"].text
        plot.offer(
            places,
            recall,
            lambda i: f"From {places[i]:g}: recall {share(recall[i])}, precision {share(precision[i])}",
        )
        plot.figures = {
            "threshold": places.tolist(),
            "recall": recall.tolist(),
            "precision": precision.tolist(),
        }

    def _slide(self, step: int) -> None:
        self._move(step / _STEPS)

    def _move(self, threshold: float) -> None:
        set_threshold(self.workspace, threshold)

    def _reset(self) -> None:
        self.workspace.change_recipe("Remove the threshold", threshold=None)

    def _list(self, true: int, said: int) -> None:
        if self.is_current and self.subject is not None and self.curves is not None:
            list_records(self.workspace, self.subject, self.curves.part, self.curves.scored, true, said)
