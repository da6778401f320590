"""A plot whose points can be chosen, by a click or with the arrow keys and Enter."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFontMetrics, QHelpEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsTextItem, QToolTip

from treeviz.engine.arrays import Floats, floats
from treeviz.engine.evaluation.metrics import Estimate
from treeviz.ui import theme
from treeviz.ui.widgets.plot import Plot, set_spots
from treeviz.ui.widgets.text import tooltip

Numbers = Floats | Sequence[float]


class PointPlot(Plot):
    """After `reset`, draw, and then `offer` the points that can be chosen."""

    chosen = Signal(int)
    _points: Floats = np.empty((2, 0))
    _cursor: pg.ScatterPlotItem | None = None
    _key: QGraphicsTextItem | None = None
    _current = 0
    _row = 1
    _reach = 0.0
    _named: Mapping[str, list[tuple[float, str]]] = {}

    def offer(
        self, x: Numbers, y: Numbers, tip: Callable[[int], str], *, reach: float = 24, row: int = 1
    ) -> None:
        """A click takes the nearest point within `reach` pixels. Up and Down move by `row` points."""
        self._points, self._tip, self._reach, self._row = floats([x, y]), tip, reach, row
        self._cursor = self.ring(math.nan, math.nan, theme.palette().text, 15)
        self._cursor.hide()

    def dots(self, x: Numbers, y: Numbers, colour: str | QColor, size: int = 7) -> None:
        places, item = floats([x, y]), pg.ScatterPlotItem()
        places = places[:, np.isfinite(places).all(axis=0)]
        set_spots(item, places, np.zeros(places.shape[1], np.int32), size=size, brush=pg.mkBrush(colour))
        self.add(item)

    def line(self, x: Numbers, y: Numbers, colour: str, width: float = 2, *, dashed: bool = False) -> None:
        pen = pg.mkPen(colour, width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        self.add(pg.PlotCurveItem(floats(x), floats(y), pen=pen, connect="finite", antialias=True))

    def band(self, x: Numbers, middle: Numbers, spread: Numbers, colour: str) -> None:
        x, middle, spread = floats(x), floats(middle), np.nan_to_num(floats(spread))
        known = np.isfinite(middle)
        if known.sum() > 1:
            low, high = (pg.PlotCurveItem(x[known], (middle + side * spread)[known]) for side in (-1, 1))
            soft = QColor(colour)
            soft.setAlphaF(0.16)
            self.add(pg.FillBetweenItem(low, high, brush=soft))

    def ring(self, x: float, y: float, colour: str, size: int = 14, symbol: str = "o") -> pg.ScatterPlotItem:
        ring = pg.ScatterPlotItem(size=size, symbol=symbol, pen=pg.mkPen(colour, width=1.6), brush=None)
        if math.isfinite(x + y):
            ring.setData([x], [y])
        self.add(ring, ignore_bounds=True)
        return ring

    def key(self, *entries: tuple[str, str]) -> None:
        """A line of (words, colour) above the plot, which is exported with it."""
        words = " &nbsp; &nbsp; ".join(
            f"<span style='color:{ink}'>{html.escape(text)}</span>" for text, ink in entries
        )
        if self._key is None:  # outside the plot's layout, where long words would push the data out of view
            self._key = QGraphicsTextItem(self.frame)
            self._key.setFont(theme.font(11))
            self._key.setPos(0, -3)
            self.leave_room_above(22)
        self._key.setHtml(words)

    def trained_and_held(
        self,
        x: Numbers,
        training: Numbers,
        held: Sequence[Estimate],
        ends: tuple[float, float],
        *more: tuple[str, str],
    ) -> None:
        """A training curve, and a cross-validated one with its band of one standard error."""
        colours = theme.palette()
        value, spread = floats([each.value for each in held]), floats([each.spread for each in held])
        self.band(x, value, spread, colours.accent)
        self.line(x, training, colours.muted, 1.3, dashed=True)
        self.line(x, value, colours.accent)
        self.dots(x, value, colours.accent, 6 if len(value) < 60 else 3)
        self.span(ends, padded(np.concatenate((training, value, value - spread, value + spread))))
        self.key(("— cross-validated", colours.accent), ("- - training", colours.muted), *more)
        self.figures = {
            "training": list(training),
            "cross-validated": value.tolist(),
            "standard error": spread.tolist(),
        }

    def span(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self.box.setXRange(*x, padding=0.04)
        self.box.setYRange(*y, padding=0.06)

    def name_ticks(self, side: str, places: Sequence[float], names: Sequence[str]) -> None:
        """Label evenly as many of the places as there is room for."""
        self._named = {**self._named, side: list(zip(places, names, strict=True))}
        self._fit_ticks()

    def _fit_ticks(self) -> None:
        width = QFontMetrics(theme.font(11)).horizontalAdvance
        for side, ticks in self._named.items():
            each = 14 if side == "left" else max(width(name) for _, name in ticks[-50:] + ticks[:50]) + 1
            room = self.height() - 60 if side == "left" else self.width() - 50
            step = math.ceil(len(ticks) * (each + 8 * (side != "left" and len(ticks) > 10)) / max(room, 20))
            self.axes[side].setTicks([ticks[::step]])

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._named:
            self._fit_ticks()

    def reset(self, **axes: Any) -> None:
        self._named = {}
        for side in ("left", "bottom"):
            self.axes[side].show()
        super().reset(**axes)

    def blank(self) -> None:
        """Nothing at all, not even axes."""
        self.reset()
        self.key()
        for side in ("left", "bottom"):
            self.axes[side].hide()

    def place_of(self, index: int) -> QPoint:
        """Where a point is, in the viewport."""
        return self.mapFromScene(self.box.mapViewToScene(QPointF(*self._points[:, index])))

    def _offered(self) -> bool:
        return self._cursor is not None and self._cursor.scene() is not None and bool(self._points.size)

    def _nearest(self, place: QPoint) -> int | None:
        if not self._offered():
            return None
        box = self.box
        at, pixel = box.mapSceneToView(self.mapToScene(place)), box.viewPixelSize()
        apart = np.hypot((self._points[0] - at.x()) / pixel[0], (self._points[1] - at.y()) / pixel[1])
        nearest = int(np.argmin(np.nan_to_num(apart, nan=np.inf)))
        return nearest if apart[nearest] <= self._reach else None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        nearest = self._nearest(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and nearest is not None:
            self._current = nearest
            self.chosen.emit(nearest)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return bool(super().viewportEvent(event))
        nearest = self._nearest(event.pos())
        QToolTip.showText(event.globalPos(), "" if nearest is None else tooltip(self._tip(nearest)), self)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        moves: dict[int, int] = {
            key.Key_Left: -1,
            key.Key_Right: 1,
            key.Key_Down: -self._row,
            key.Key_Up: self._row,
        }
        choosing = event.key() in (key.Key_Return, key.Key_Enter, key.Key_Space)
        if self._cursor is None or not self._offered() or not (choosing or event.key() in moves):
            event.ignore()
            return
        self._current = min(max(self._current + moves.get(event.key(), 0), 0), self._points.shape[1] - 1)
        self.setAccessibleDescription(self._tip(self._current))
        if np.isfinite(self._points[:, self._current]).all():
            self._cursor.setData(*self._points[:, [self._current]])
            self._cursor.show()
            place = self.viewport().mapToGlobal(self.place_of(self._current))
            QToolTip.showText(place, tooltip(self._tip(self._current)), self)
        if choosing:
            self.chosen.emit(self._current)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self._cursor is not None:
            self._cursor.hide()


def padded(values: Numbers, *, from_zero: bool = False) -> tuple[float, float]:
    """The range of an axis for these values, which is never empty."""
    known = floats(values)[np.isfinite(floats(values))]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    low = min(low, 0.0) if from_zero else low
    return (low, high) if high > low else (low, low + (abs(low) or 1) * 0.1)
