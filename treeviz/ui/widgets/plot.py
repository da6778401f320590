"""A quiet pyqtgraph plot in the theme's colours, which exports itself."""

import html
from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QContextMenuEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QSizePolicy

from treeviz.engine.arrays import Floats, Ints
from treeviz.ui import theme
from treeviz.ui.widgets.saving import Columns, add_picture_actions, add_table_actions
from treeviz.ui.widgets.text import named, popup_menu


def percent_ticks(value: float) -> str:
    return f"{100 * value:.4g}%"


def set_spots(
    item: pg.ScatterPlotItem, places: Floats, style: Ints, *, count: int = 1, **styles: object
) -> None:
    """Each of `places`, [2, point], has an index into `count` styles. `setData` would look up each point in Python."""
    item.setData(np.zeros(count), np.zeros(count), pen=None, **styles)
    item.data = item.data[style]
    item.data["x"], item.data["y"] = places
    item.viewTransformChanged()  # forgets its bounds


class _Axis(pg.AxisItem):
    wording: Callable[[float], str] | None = None

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.wording is None:
            return super().tickStrings(values, scale, spacing)
        return [self.wording(value) for value in values]


class Plot(pg.GraphicsView):
    """Call `reset` before each drawing. Set `figures` to the numbers drawn, and they export too.

    It is a `ViewBox` and two axes. `PlotWidget` would add a hundred hidden widgets, for a menu that is not used.
    """

    def __init__(self, name: str, accessible: str) -> None:
        super().__init__()
        named(self, name, accessible)
        self.figures: Columns = {}
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAntialiasing(True)
        self.frame, self.box = pg.GraphicsWidget(), pg.ViewBox(enableMenu=False, enableMouse=False)
        self.axes = {side: _Axis(side, linkView=self.box) for side in ("left", "bottom")}
        self._items: list[QGraphicsItem] = []
        self._grid = grid = QGraphicsGridLayout(self.frame)
        grid.setSpacing(0)
        grid.addItem(self.axes["left"], 0, 0)
        grid.addItem(self.box, 0, 1)
        grid.addItem(self.axes["bottom"], 1, 1)
        self.leave_room_above(6)
        self.setCentralItem(self.frame)
        for axis in self.axes.values():
            axis.setStyle(
                tickFont=theme.font(11), tickLength=0, maxTickLevel=0, maxTextLevel=0, tickAlpha=255
            )
            axis.setStyle(hideOverlappingLabels=False)
            axis.enableAutoSIPrefix(False)
            axis.setZValue(-1000)
        self.reset()

    def leave_room_above(self, pixels: int) -> None:
        self._grid.setContentsMargins(1, 1 + pixels, 9, 1)

    def add(self, item: QGraphicsItem, *, ignore_bounds: bool = False) -> None:
        """Until the next `reset`."""
        self._items.append(item)
        self.box.addItem(item, ignoreBounds=ignore_bounds)

    def sizeHint(self) -> QSize:
        return QSize(220, 130)

    def reset(
        self,
        *,
        x: str = "",
        y: str = "",
        x_ticks: Callable[[float], str] | None = None,
        y_ticks: Callable[[float], str] | None = None,
        grid: bool = True,
    ) -> None:
        """Empty the plot, take up the theme, and name the axes in plain text."""
        colours = theme.palette()
        self.figures = {}
        while self._items:
            self.box.removeItem(self._items.pop())
        self.setBackground(colours.surface)
        for side, title, wording in (("bottom", x, x_ticks), ("left", y, y_ticks)):
            axis = self.axes[side]
            axis.wording = wording
            axis.setTicks(None)
            axis.setPen(pg.mkPen(None) if side == "left" else colours.border)
            axis.setTickPen(colours.raised if not colours.dark else colours.border)
            axis.setTextPen(colours.muted)
            axis.setGrid(255 if grid and side == "left" else False)
            axis.setLabel(html.escape(title) or None, **{"color": colours.muted, "font-size": "11px"})

    def paint_picture(self, painter: QPainter, area: QRectF) -> None:
        # pyqtgraph's own SVG exporter raises on current Qt. Export mode draws points as shapes, not pixmaps.
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True})
        self.scene().render(painter, area, self.mapToScene(self.viewport().rect()).boundingRect())
        for item in items:
            item.setExportMode(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if any(self.box.mouseEnabled()):
            super().wheelEvent(event)
        else:
            event.ignore()  # the panel around it scrolls

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = popup_menu(self)
        add_picture_actions(menu, self, self.paint_picture)
        if self.figures:
            add_table_actions(menu, self, self.figures)
        menu.popup(event.globalPos())
