"""Cross-validated error over two settings."""

import math

import numpy as np
import pyqtgraph as pg

from treeviz.diagram.colours import mix
from treeviz.engine.evaluation.grids import setting_text, values_to_try
from treeviz.engine.evaluation.tuning import Tuning
from treeviz.engine.fitting import Fit
from treeviz.ui import theme
from treeviz.ui.panels.tuning.several import candidate_columns
from treeviz.ui.panels.tuning.view import AxisMenu, MetricChoice, SearchView
from treeviz.ui.widgets.points import PointPlot
from treeviz.ui.workspace import Workspace

_SHADES = 24


class HeatMapView(SearchView):
    def __init__(self, workspace: Workspace, choice: MetricChoice) -> None:
        super().__init__(workspace, choice, "map")
        self.across = AxisMenu(
            self, "map_across", "The setting along the bottom", ("cp", "confidence", "min_split")
        )
        self.up = AxisMenu(self, "map_up", "The setting up the side", ("max_depth", "min_leaf"))
        self.plot = PointPlot("tuning_map", "Error against two settings")
        self.plot.chosen.connect(self.choose)
        self.lay_out([self.across.button, self.up.button], self.plot)

    def grid(self, fit: Fit) -> dict[str, tuple[object, ...]]:
        names = self.up.settle(self.across.settle()), self.across.name
        return {name: values_to_try(self.parameters[name]) for name in names} if all(names) else {}

    def draw(self, tuning: Tuning | None) -> None:
        plot, colours, names = self.plot, theme.palette(), (self.across.name, self.up.name)
        if tuning is None or not set(names) <= tuning.search.grid.keys():
            plot.blank()
            return
        grid, metric, losses = tuning.search.grid, tuning.metric, tuning.losses
        x, y = ([grid[name].index(each.settings[name]) for each in tuning.candidates] for name in names)
        plot.reset(x=self.parameters[names[0]].label, y=names[1], grid=False)
        known = np.isfinite(losses)
        worst = int(np.argmax(np.where(known, losses, -np.inf)))
        gap = losses[worst] - losses[tuning.best] if known.any() else 0
        # The root spends more of the shades on the good settings, where the choice is made.
        near = (
            1 - np.sqrt((np.where(known, losses, losses[worst]) - losses[tuning.best]) / gap)
            if gap
            else known * 1.0
        )
        shades = [
            pg.mkBrush(mix(colours.raised, colours.accent, 0.75 * step / _SHADES))
            for step in range(_SHADES + 1)
        ]
        brushes = [shades[round(share * _SHADES)] for share in near]
        plot.add(pg.BarGraphItem(x=x, y=y, width=1, height=1, brushes=brushes, pen=pg.mkPen(colours.surface)))
        best, least = (metric.text(tuning.candidates[index].score.value) for index in (tuning.best, worst))
        key = [(f"■ {best}", colours.accent), (f"□ {least} cross-validated", colours.muted)]
        if (now := self.run.present()) is not None:
            plot.add(
                pg.BarGraphItem(
                    x=[x[now]], y=[y[now]], width=1, height=1, brush=(0, 0, 0, 0), pen=colours.text
                )
            )
        if tuning.finished:
            plot.ring(x[tuning.best], y[tuning.best], colours.text, 7)
            plot.ring(x[tuning.one_se], y[tuning.one_se], colours.text, 12, "d")
            key += [("○ best", colours.text), ("◇ within one standard error", colours.text)]
        plot.key(*key)
        plot.box.setRange(
            xRange=(-0.5, len(grid[names[0]]) - 0.5), yRange=(-0.5, len(grid[names[1]]) - 0.5), padding=0
        )
        for side, name in zip(("bottom", "left"), names, strict=True):
            words = [setting_text(self.parameters[name], value) for value in grid[name]]
            plot.name_ticks(side, range(len(words)), words)
        plot.offer(x, y, self.describe, reach=math.inf, row=len(grid[names[0]]))
        plot.figures = candidate_columns(tuning)
