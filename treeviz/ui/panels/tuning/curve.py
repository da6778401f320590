"""Training and cross-validated error against one setting, or along the pruning sequence."""

import math

import pyqtgraph as pg

from treeviz.engine.evaluation.grids import setting_text, values_to_try
from treeviz.engine.evaluation.tuning import Tuning
from treeviz.engine.fitting import Fit
from treeviz.engine.models.tree_model import TreeModel
from treeviz.ui import theme
from treeviz.ui.panels.tuning.view import AxisMenu, MetricChoice, SearchView
from treeviz.ui.widgets.plot import percent_ticks
from treeviz.ui.widgets.points import PointPlot, padded
from treeviz.ui.workspace import Workspace


class CurveView(SearchView):
    def __init__(self, workspace: Workspace, choice: MetricChoice) -> None:
        super().__init__(workspace, choice, "curve")
        self.axis = AxisMenu(self, "curve_setting", "The setting to vary", ("cp", "confidence", "max_depth"))
        self.plot = PointPlot("tuning_curve", "Error against one setting")
        self.plot.chosen.connect(self.choose)
        self.lay_out([self.axis.button], self.plot)

    def grid(self, fit: Fit) -> dict[str, tuple[object, ...]]:
        name = self.axis.settle()
        return {name: () if name == "cp" else values_to_try(self.parameters[name])}

    def _present(self, tuning: Tuning) -> int | None:
        fit = self.workspace.fit
        if self.axis.name != "cp" or fit is None or not isinstance(fit.model, TreeModel):
            return self.run.present()
        sizes, leaves = [each.size for each in tuning.candidates], len(fit.model.tree.leaves)
        return sizes.index(leaves) if leaves in sizes else None

    def draw(self, tuning: Tuning | None) -> None:
        plot, colours, name = self.plot, theme.palette(), self.axis.name
        if tuning is None or name not in tuning.search.grid:
            plot.blank()
            return
        parameter, candidates, metric = self.parameters[name], tuning.candidates, tuning.metric
        values, sizes = tuning.search.grid[name], [each.size for each in candidates]
        if values:
            places: list[float] = [values.index(each.settings[name]) for each in candidates]
            ticks = {float(place): setting_text(parameter, value) for place, value in enumerate(values)}
        else:
            places = [math.log(size) for size in sizes]
            digits = range(1, 10) if sizes[-1] < 10 else (1, 2, 5)
            round_sizes = (digit * 10**power for power in range(8) for digit in digits)
            ticks = {math.log(size): f"{size:,}" for size in round_sizes if size <= sizes[-1]}
        ends = min(*ticks, *places), max(*ticks, *places)
        across = parameter.label if values else "Leaves left by pruning"
        plot.reset(x=across, y=metric.label, y_ticks=percent_ticks if metric.is_share else None)
        held, marks = [each.score for each in candidates], []
        if (now := self._present(tuning)) is not None:
            plot.add(pg.InfiniteLine(places[now], pen=pg.mkPen(colours.accent_soft, width=9)))
        if tuning.finished:
            best = held[tuning.best]
            limit = best.value + (-best.spread if metric.higher_is_better else best.spread)
            plot.line(ends, (limit, limit), colours.faint, 1)
            marks = [("○ best", colours.text), ("◇ within one standard error", colours.text)]
        plot.trained_and_held(places, [each.training for each in candidates], held, padded(ends), *marks)
        if tuning.finished:
            plot.ring(places[tuning.best], held[tuning.best].value, colours.text, 13)
            plot.ring(places[tuning.one_se], held[tuning.one_se].value, colours.text, 21, "d")
        plot.name_ticks("bottom", list(ticks), list(ticks.values()))
        plot.offer(places, [each.value for each in held], self.describe)
        plot.figures = {
            name: [str(each.settings[name]) for each in candidates],
            "size": sizes,
            **plot.figures,
        }
