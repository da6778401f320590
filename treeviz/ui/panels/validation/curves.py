"""ROC, precision-recall, gains, lift and calibration. A point marks the leaves behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from treeviz.engine.arrays import Floats, ints
from treeviz.engine.evaluation.curves import ROUNDING, Curves, curves_of
from treeviz.engine.evaluation.figures import Subject
from treeviz.engine.evaluation.metrics import METRICS
from treeviz.engine.watch import Watch
from treeviz.engine.wording import amount, counted, percent
from treeviz.ui import theme
from treeviz.ui.panels.validation.view import PartChoice, View, entitle, set_threshold
from treeviz.ui.selection import RowSet
from treeviz.ui.widgets.controls import column, set_words
from treeviz.ui.widgets.plot import percent_ticks
from treeviz.ui.widgets.points import PointPlot, padded
from treeviz.ui.widgets.text import button, label, named, row
from treeviz.ui.workspace import Workspace

_MOST_DOTS = 40


@dataclass(frozen=True, slots=True)
class Chart:
    name: str
    title: str
    x: tuple[str, str]  # the axis, and its figures' name in `Ranking` or `Calibration`
    y: tuple[str, str]
    diagonal: bool = False  # chance, or perfect calibration, is the diagonal and not a level line


_FOUND, _TAKEN = ("found (recall)", "recall"), ("rows taken, likeliest first", "share_taken")
CHARTS = {
    "ROC and precision": (
        Chart("roc", "ROC curve", ("false alarms", "false_alarm_rate"), _FOUND, diagonal=True),
        Chart("precision_recall", "Precision and recall", _FOUND, ("precision", "precision")),
    ),
    "Gains and lift": (
        Chart("gains", "Gains", _TAKEN, _FOUND, diagonal=True),
        Chart("lift", "Lift", _TAKEN, ("lift", "lift")),
    ),
    "Calibration": (
        Chart(
            "calibration", "Calibration", ("probability said", "said"), ("share seen", "seen"), diagonal=True
        ),
    ),
}


class CurvesView(View):
    name = "curves"

    def __init__(self, workspace: Workspace, choice: PartChoice, title: str) -> None:
        super().__init__(workspace, choice)
        self.curves: Curves | None = None
        self._binned = title == "Calibration"
        self._point: int | None = None
        self.title, self.positive = self.part_button(), self.class_button()
        self.summary = named(label(role="strong"), "curve_summary", "Summary of the curve")
        self.words = named(label(role="small", wrap=True), "curve_point", "The chosen point")
        self.records = named(
            button("Show these records", self._list, "link"), "curve_records", "Show these records"
        )
        self.use = named(
            button("Use as the threshold", self._use, "link"), "curve_threshold", "Use as the threshold"
        )
        self._charts, self.plots = CHARTS[title], dict[Chart, PointPlot]()
        side = QWidget()
        side.setFixedWidth(184)
        side.setLayout(
            column(self.title, self.positive, 4, self.summary, self.words, self.records, self.use, None)
        )
        self.frame.insertWidget(0, side)
        self._row = row(spacing=14)
        self.body.setLayout(self._row)

    def refresh(self) -> None:
        if len(self.plots) == len(self._charts):
            super().refresh()
            return
        chart = self._charts[len(self.plots)]  # building a plot takes a turn
        self.plots[chart] = plot = PointPlot(chart.name, chart.title)
        plot.chosen.connect(self._choose)
        self._row.addWidget(plot)
        self.invalidate()

    def job(self, subject: Subject) -> Callable[[Watch], Curves | None]:
        return partial(curves_of, subject, self.choice.part)

    def draw(self, figures: Curves | None) -> None:
        assert self.subject is not None
        self.curves, self._point = figures, None
        if figures is None:
            self.say("There are no rows with a known class to draw this from.")
            return
        name = figures.scored.schema.classes[figures.positive]
        entitle(self.title, self.subject, figures.part)
        set_words(self.positive, f"Finding “{name}”")
        metric, estimate = ("log_loss", figures.log_loss) if self._binned else ("auc", figures.auc)
        self.summary.setText(f"{METRICS[metric].label} {METRICS[metric].full_text(estimate)}")
        self._draw_plots()
        if figures.ranking is None:
            self.say(f"These curves need rows both of “{name}” and of another class.")

    def _draw_plots(self) -> None:
        curves, point, colours = self.curves, self._point, theme.palette()
        self.records.setVisible(point is not None)
        self.use.setVisible(point is not None and not self._binned)
        if curves is None or curves.ranking is None:
            self.words.clear()
            return
        self.words.setText(
            "Click a point to mark its leaves in the tree." if point is None else self._tip(point)
        )
        for chart, plot in self.plots.items():
            source = curves.calibration if self._binned else curves.ranking
            x, y = getattr(source, chart.x[1]), getattr(source, chart.y[1])
            is_lift = chart.name == "lift"
            plot.reset(
                x=chart.x[0], y=chart.y[0], x_ticks=percent_ticks, y_ticks=None if is_lift else percent_ticks
            )
            plot.line((0, 1), (0, 1) if chart.diagonal else (y[-1], y[-1]), colours.faint, 1, dashed=True)
            origin: Floats = np.zeros(int(chart.diagonal and not self._binned))
            plot.line(np.append(origin, x), np.append(origin, y), colours.accent)
            if len(x) <= _MOST_DOTS:
                plot.dots(x, y, colours.accent, 6)
            if point is not None:
                plot.ring(x[point], y[point], colours.text)
            plot.span((0, 1), padded(y, from_zero=True) if is_lift else (0, 1))
            plot.offer(x, y, self._tip)
            first = (
                {"rows": curves.calibration.weight}
                if self._binned
                else {"threshold": curves.ranking.threshold}
            )
            plot.figures = {
                name: values.tolist() for name, values in {**first, chart.x[0]: x, chart.y[0]: y}.items()
            }

    def _tip(self, point: int) -> str:
        assert self.curves is not None and self.curves.ranking is not None
        bins, ranked = self.curves.calibration, self.curves.ranking
        if self._binned:
            seen = f"{percent(bins.seen[point])} of {counted(bins.weight[point], 'row')} were"
            return f"Said {percent(bins.said[point])} on average; {seen}."
        return (
            f"From {percent(ranked.threshold[point], 1)} up: finds {percent(ranked.recall[point])}, with "
            f"{amount(ranked.false_alarms[point])} false alarms (precision {percent(ranked.precision[point])})."
        )

    def _range(self, point: int) -> tuple[float, float]:
        """The probabilities behind a point: above the first, and up to the second."""
        assert self.curves is not None and self.curves.ranking is not None
        if self._binned:
            return self.curves.calibration.low[point] or -1, self.curves.calibration.high[point]
        return self.curves.ranking.threshold[point] - ROUNDING, 2

    def _choose(self, point: int) -> None:
        subject = self.subject
        if not self.is_current or subject is None or self.curves is None:
            return
        self._point = point
        self._draw_plots()
        if subject.shown is not None:
            tree, (low, high), top = subject.shown.tree, self._range(point), subject.node or 0
            leaves = tree.leaves[(tree.leaves >= top) & (tree.leaves < tree.end[top])]
            chance = tree.output[leaves, self.curves.positive]
            self.workspace.selection.mark(leaves[(chance > low) & (chance <= high)].tolist())

    def _list(self) -> None:
        curves, subject = self.curves, self.subject
        if not self.is_current or curves is None or subject is None or self._point is None:
            return
        low, high = self._range(self._point)
        span = f"{percent(max(low, 0), 1)} " + (f"to {percent(high, 1)}" if self._binned else "or more")
        title = f"{subject.name}, {curves.part}: “{curves.scored.schema.classes[curves.positive]}” at {span}"

        def rows(_: Watch) -> RowSet:
            chance = curves.scored.outputs[:, curves.positive]
            return RowSet(
                curves.part.source,
                ints(np.unique(curves.scored.rows[(chance > low) & (chance <= high)])),
                title,
            )

        self.workspace.request("fit:list", rows, self.workspace.list_rows)

    def _use(self) -> None:
        if self.is_current and self.curves and self.curves.ranking is not None and self._point is not None:
            set_threshold(self.workspace, self.curves.ranking.short_threshold(self._point))
