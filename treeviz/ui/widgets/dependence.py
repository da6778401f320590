"""A list of columns beside the curve that the model fits to the chosen one."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout

from treeviz.diagram.colours import class_colour
from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Schema
from treeviz.engine.data.table import Kind
from treeviz.engine.explain.dependence import Dependence, partial_dependence
from treeviz.engine.models.model import Model
from treeviz.engine.watch import Watch
from treeviz.engine.wording import counted, figure, percent
from treeviz.ui import theme
from treeviz.ui.widgets.bars import Bar, RankedBars
from treeviz.ui.widgets.model_view import ModelView
from treeviz.ui.widgets.pane import MARGIN
from treeviz.ui.widgets.plot import Plot, percent_ticks
from treeviz.ui.widgets.text import ElidedLabel, clear, label, named, row, tooltip
from treeviz.ui.workspace import Workspace

MOST_CURVES = 5  # the classes whose probability moves most
_LABEL_ROOM = 110  # characters along the axis


class DependenceView(ModelView):
    """`weigh` gives each column's share of the model, by which they are listed."""

    def __init__(
        self, workspace: Workspace, name: str, weigh: Callable[[Model, Watch], Floats], title: str
    ) -> None:
        super().__init__(workspace)
        self._name, self._weigh = name, weigh
        self._wanted = ""  # the column's name
        self.columns = RankedBars(f"{name}_columns", "Columns")
        self.columns.setFixedWidth(230)
        self.columns.chosen.connect(self._choose)
        self.caption = named(ElidedLabel("", "small"), f"{name}_caption", "What the curve shows")
        self.plot = Plot(f"{name}_curve", "The column’s curve")
        self._legend = row(spacing=10)
        left, right = QVBoxLayout(), QVBoxLayout()
        left.setSpacing(6)
        right.setSpacing(0)
        self.plot.axes["left"].setWidth(48)
        left.addWidget(label(title, "small"))
        left.addWidget(self.columns, 1)
        top = row(self.caption, self._legend)
        top.setStretch(0, 1)
        right.addLayout(top)
        right.addWidget(self.plot, 1)
        layout = row(left, right, spacing=24)
        layout.setStretch(1, 1)
        layout.setContentsMargins(MARGIN, 6, MARGIN, 4)
        self.setLayout(layout)

    def _choose(self, name: str) -> None:
        self._wanted = name
        self.invalidate()

    def refresh(self) -> None:
        fit = self.finished_fit
        shares = self.result(f"{self._name}-columns", None, partial(self._weigh, fit.model)) if fit else None
        if fit is None or shares is None:
            self.columns.set_bars([])
            self._say(self.problem or "Working it out…")
            return
        fields, used = fit.model.schema.predictors, set(fit.model.used_columns)
        order = [int(column) for column in np.argsort(-shares, kind="stable") if column in used]
        chosen = next(
            (column for column in order if fields[column].name == self._wanted), order[0] if order else -1
        )
        self.columns.set_bars(
            [Bar(fields[c].name, shares[c], percent(shares[c]), fields[c].name, c == chosen) for c in order]
        )
        if not order or not len(fit.data):
            self._say("This model came without its training rows." if order else "The model uses no column.")
            return
        curve = self.result(
            f"{self._name}-curve", chosen, partial(partial_dependence, fit.model, fit.data, chosen)
        )
        if curve is None:
            self._say(self.problem or "Working it out…")
        else:
            self._draw(curve, fit.model.schema)

    def _say(self, text: str) -> None:
        self.caption.setText(text)
        clear(self._legend)
        self.plot.reset()

    def _draw(self, curve: Dependence, schema: Schema) -> None:
        field, classes, colours = schema.predictors[curve.column], schema.classes, theme.palette()
        moving: list[int] = (
            np.argsort(-np.ptp(curve.outputs, axis=0), kind="stable").tolist() if len(curve.values) else []
        )
        drawn = [1] if len(classes) == 2 else sorted(moving[:MOST_CURVES])
        subject = (
            f"probability of {classes[1]}"
            if len(classes) == 2
            else "probability"
            if classes
            else schema.target.name
        )
        text = f"Mean {subject}, by {field.name}"
        if curve.missing is not None and len(drawn) == 1:
            text += f"  ·  when missing: {(percent if classes else figure)(curve.missing[drawn[0]])}"
        self._say(text)
        self.caption.setToolTip(
            tooltip(
                f"{text}\nPartial dependence: the model’s mean answer for {counted(curve.rows, 'training row')} "
                "with this column set to each value. Ticks mark its deciles, and dashed lines any knots."
            )
        )
        dates = (lambda value: field.text(value)[:10]) if field.kind is Kind.DATETIME else None
        self.plot.reset(y_ticks=percent_ticks if classes else None, x_ticks=dates)
        places = np.arange(len(curve.values)) if field.kind.has_levels else curve.values
        for code in drawn:
            colour = class_colour(code) if classes else colours.accent
            if field.kind.has_levels:
                shift = (drawn.index(code) - (len(drawn) - 1) / 2) * 0.08
                self.plot.add(
                    pg.ScatterPlotItem(places + shift, curve.outputs[:, code], size=9, pen=None, brush=colour)
                )
            else:
                self.plot.add(
                    pg.PlotCurveItem(
                        places, curve.outputs[:, code], pen=pg.mkPen(colour, width=2), antialias=True
                    )
                )
            if len(classes) > 2:
                key = ElidedLabel(f"● {classes[code]}", "small")
                key.setStyleSheet(f"color: {colour}")
                self._legend.addWidget(key)
        names: list[object] = [field.value(value) for value in curve.values]
        if field.kind.has_levels:
            room = max(2, _LABEL_ROOM * self.plot.width() // 800 // max(len(names), 1))
            short = [text if len(text) <= room else f"{text[: room - 1]}…" for text in map(str, names)]
            self.plot.axes["bottom"].setTicks([list(enumerate(short))])
            self.plot.box.setXRange(-0.5, len(names) - 0.5, padding=0)
        else:
            self.plot.add(
                pg.VTickGroup(curve.deciles.tolist(), (0, 0.04), pg.mkPen(colours.muted)), ignore_bounds=True
            )
            for knot in curve.knots:
                self.plot.add(pg.InfiniteLine(knot, pen=pg.mkPen(colours.faint, style=Qt.PenStyle.DashLine)))
            self.plot.box.enableAutoRange(x=True)
        titles = [f"p_{name}" for name in classes] or [f"mean {schema.target.name}"]
        self.plot.figures = {field.name: names, **dict(zip(titles, curve.outputs.T.tolist(), strict=True))}
