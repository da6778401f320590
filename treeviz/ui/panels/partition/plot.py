"""One plot of the plane: rectangles or a model's surface, under the rows as points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QGraphicsWidget, QStyleOptionGraphicsItem, QToolTip, QWidget

from treeviz.diagram.colours import mix
from treeviz.diagram.text import shorten
from treeviz.engine.arrays import Bools, Floats, Ints, floats, ints
from treeviz.engine.data.table import Kind
from treeviz.engine.explain.partition import Axis, Plane
from treeviz.ui import theme
from treeviz.ui.widgets.plot import Plot, set_spots
from treeviz.ui.widgets.text import tooltip

SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star")  # so that colour is not the only cue
_ROUNDS = 40  # in each, every group draws some points: none covers the others, and the brush seldom changes
_TINT = 0.17
_REACH = 6  # pixels within which the pointer is on a point
_LEGEND = 19  # pixels above the plot
_LEAST_TICK = 13  # pixels between level names up the side


@dataclass(frozen=True, eq=False)
class Patches:
    """Rectangles, as in `Regions.box`."""

    box: Floats
    colours: Sequence[str]
    names: Sequence[str] = ()  # with names, they are also given borders


@dataclass(frozen=True, eq=False)
class _Dots:
    places: Floats  # [2, point]
    style: Ints  # by point: an index into the next two
    brushes: Sequence[QBrush]
    symbols: Sequence[str]
    size: float


class _Layer(QGraphicsWidget):
    """Covers its parent and draws in pixels, since a column's units may be too large or small for Qt's pens."""

    def __init__(self, parent: QGraphicsWidget, z: int, draw: Callable[[QPainter], None]) -> None:
        super().__init__(parent)
        self._parent, self._draw = parent, draw
        self.setZValue(z)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        parent.geometryChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.resize(self._parent.size())

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        self._draw(painter)


class PlanePlot(Plot):
    """Drag to pan and scroll to zoom; 0 or Home shows it all again."""

    clicked_at = Signal(float, float)
    point_chosen = Signal(int)  # a double click
    stepped = Signal(int)  # an arrow key

    def __init__(self, name: str, accessible: str) -> None:
        super().__init__(name, accessible)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box.setMouseEnabled(x=True, y=True)
        self.plane: Plane | None = None
        self.patches, self.outline = Patches(np.empty((0, 4)), ()), np.empty((0, 4))
        self.describe: Callable[[float, float, int | None], str] = lambda x, y, point: ""
        self._pressed, self._shapes = QPoint(), True
        self._under = _Layer(self.box, -10, self._paint_patches)
        self._dots: _Dots | None = None
        self._exported = _Layer(self.box, -5, self._paint_exported_dots)
        self._over = _Layer(self.box, 10, self._paint_marks)
        self._points, self._record = pg.ScatterPlotItem(pen=None), pg.ScatterPlotItem(size=14, brush=None)
        self._record.setZValue(20)
        self.heading, self.keys = "", list[tuple[str, str]]()
        self.leave_room_above(_LEGEND)
        self._legend = _Layer(self.frame, 10, self._paint_legend)
        self.box.sigResized.connect(self._set_ticks)
        self.box.sigRangeChanged.connect(self._set_ticks)

    def show_plane(self, plane: Plane) -> None:
        """The view stays where the analyst put it, unless the axes are new."""
        before, self.plane = self.plane, plane
        width, (across, up) = QFontMetricsF(theme.font(11)).horizontalAdvance, plane.axes
        x, y = shorten(across.field.name, 240, width), shorten(up.field.name, 130, width)
        self.reset(x=x, y=y, grid=False, x_ticks=_wording(across), y_ticks=_wording(up))
        self.axes["bottom"].setHeight(29)
        for item in (self._points, self._record):
            self.add(item, ignore_bounds=True)
        if before is None or [_span(axis) for axis in before.axes] != [_span(axis) for axis in plane.axes]:
            self.show_all()
        self._set_ticks()

    def show_all(self) -> None:
        if self.plane is not None:
            across, up = self.plane.axes
            self.box.setRange(xRange=(across.low, across.high), yRange=(up.low, up.high), padding=0)

    def show_points(self, group: Ints, colours: Sequence[str], solid: Bools, *, shapes: bool) -> None:
        """Each point has the colour of its group. Those that are not `solid` are faint, and lie behind."""
        assert self.plane is not None
        self._shapes = shapes
        count = len(group)
        order = np.lexsort((group, np.arange(count) * _ROUNDS // max(count, 1), solid))
        alphas, brush = (45, 230 if count < 600 else 170), cache(pg.mkBrush)  # colours repeat
        style = ints(2 * group[order] + solid[order])
        kinds = list(product(range(int(group.max(initial=0)) + 1), alphas))
        self._dots = dots = _Dots(
            self.plane.points[:, order],
            style,
            [brush(f"{colours[code]}{alpha:02x}") for code, alpha in kinds],
            [SYMBOLS[code % len(SYMBOLS) * shapes] for code, _ in kinds],
            6.5 if count < 200 else 5 if count < 600 else 4,
        )
        set_spots(
            self._points,
            dots.places,
            style,
            count=len(kinds),
            brush=dots.brushes,
            symbol=dots.symbols,
            size=dots.size,
        )

    def paint_picture(self, painter: QPainter, area: QRectF) -> None:
        self._points.hide()  # pyqtgraph takes three times as long to export them
        try:
            super().paint_picture(painter, area)
        finally:
            self._points.show()

    def _paint_exported_dots(self, painter: QPainter) -> None:
        if self._dots is None or self._points.isVisible():
            return
        dots, (x, y) = self._dots, self._pixels(*self._dots.places)
        shapes = {name: QTransform.fromScale(dots.size, dots.size).map(Symbols[name]) for name in SYMBOLS}
        room = self.box.rect().adjusted(-dots.size, -dots.size, dots.size, dots.size)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        last = None
        for across, down, style in zip(x.tolist(), y.tolist(), dots.style.tolist(), strict=True):
            if room.contains(across, down):
                if style != last:
                    painter.setBrush(dots.brushes[last := style])
                painter.drawPath(shapes[dots.symbols[style]].translated(across, down))

    def show_patches(self, patches: Patches, outline: Floats, record: tuple[float, float] | None) -> None:
        self.patches, self.outline = patches, outline
        place = [record] if record is not None and all(map(math.isfinite, record)) else []
        self._record.setData(
            pos=floats(place).reshape(-1, 2), pen=pg.mkPen(theme.palette().accent, width=2.2)
        )
        self._under.update()
        self._over.update()
        self._legend.update()

    def _pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        view = self.box
        (left, right), (bottom, top) = view.viewRange()
        return (x - left) / (right - left) * view.width(), (top - y) / (top - bottom) * view.height()

    def _in_pixels(self, box: Floats) -> list[QRectF]:
        view, (x, y) = self.box, self._pixels(box[:, :2], box[:, 2:])
        x, y = x.clip(-1, view.width() + 1).round(), y.clip(-1, view.height() + 1).round()
        return [QRectF(a, d, b - a, c - d) for a, b, c, d in np.hstack((x, y)).tolist()]

    def _paint_patches(self, painter: QPainter) -> None:
        colours, areas = theme.palette(), self._in_pixels(self.patches.box)
        tints = {colour: QColor(mix(colours.surface, colour, _TINT)) for colour in set(self.patches.colours)}
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for area, colour in zip(areas, self.patches.colours, strict=True):
            painter.fillRect(area, tints[colour])
        if self.patches.names:
            painter.setPen(QPen(QColor(colours.faint), 1))
            painter.drawRects(areas)

    def _paint_marks(self, painter: QPainter) -> None:
        colours, font = theme.palette(), theme.font(11)
        width = QFontMetricsF(font).horizontalAdvance
        painter.setFont(font)
        painter.setPen(QColor(colours.muted))
        x, y = self._pixels(*self.plane.points) if self.plane else np.empty((2, 0))
        for area, name in zip(self._in_pixels(self.patches.box), self.patches.names, strict=False):
            if area.height() < 19 or area.width() < 30 or area.width() < (size := width(name)) + 12:
                continue
            corners = product(
                (area.top() + 3, area.bottom() - 16), (area.left() + 6, area.right() - 6 - size)
            )
            for top, left in corners:  # the first that has no point in it
                if not ((x > left - 4) & (x < left + size + 4) & (y > top - 3) & (y < top + 16)).any():
                    painter.drawText(QPointF(left, top + 11), name)
                    break
        painter.setPen(QPen(QColor(colours.accent), 2, j=Qt.PenJoinStyle.MiterJoin))
        inside = QRectF(1, 1, self.box.width() - 2, self.box.height() - 2)
        painter.drawRects(
            [area.intersected(inside) for area in self._in_pixels(self.outline) if area.intersects(inside)]
        )

    def _paint_legend(self, painter: QPainter) -> None:
        """The heading, and as many of the keys as have room."""
        colours, font, area = theme.palette(), theme.font(11), self.box.geometry()
        width, left = QFontMetricsF(font).horizontalAdvance, area.left()
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def write(text: str, colour: str) -> float:
            painter.setPen(QColor(colour))
            painter.drawText(QPointF(left, _LEGEND - 6), text)
            return width(text) + 12

        if self.heading:
            left += write(shorten(self.heading, area.width() * 0.7, width), colours.text)
        names = [name for name, _ in self.keys]
        for place, (name, colour) in enumerate(self.keys):
            text = shorten(name, 130, width, names)
            if left + 11 + width(text) + 50 * (place < len(names) - 1) > area.right():
                write(f"{len(names) - place} more" * (place > 0), colours.muted)
                break
            shape = Symbols[SYMBOLS[place % len(SYMBOLS)] if self._shapes else "o"]
            painter.fillPath(QTransform(7, 0, 0, 7, left + 3.5, _LEGEND - 10).map(shape), QColor(colour))
            left += 11
            left += write(text, colours.muted)

    def _set_ticks(self, *_: object) -> None:
        """As many level names as have room."""
        if self.plane is None:
            return
        self._under.update()
        view, width = self.box, QFontMetricsF(theme.font(11)).horizontalAdvance
        for axis, side, pixels, (low, high) in zip(
            self.plane.axes, ("bottom", "left"), (view.width(), view.height()), view.viewRange(), strict=True
        ):
            if axis.idle:
                self.axes[side].setTicks([[]])
            elif axis.field.kind.has_levels:
                band = max(pixels, 1) / (high - low)
                every = math.ceil((60 if side == "bottom" else _LEAST_TICK) / band)
                places = range(
                    max(0, math.ceil(low / every)) * every, min(len(axis.levels), math.floor(high) + 1), every
                )
                names = [axis.field.levels[axis.levels[place]] for place in places]
                room = band * every - 8 if side == "bottom" else 84
                ticks = [
                    (place, shorten(name, room, width, names))
                    for place, name in zip(places, names, strict=True)
                ]
                self.axes[side].setTicks([ticks])
            elif axis.field.kind is Kind.DATETIME:
                self.axes[side].setTicks(
                    [_date_ticks(axis, low, high, pixels / (130 if side == "bottom" else 40))]
                )

    def pixel_of(self, x: float, y: float) -> QPoint:
        return self.mapFromScene(self.box.mapViewToScene(QPointF(x, y)))

    def _under_pointer(self, pixel: QPoint) -> tuple[float, float, int | None] | None:
        view, scene = self.box, self.mapToScene(pixel)
        if self.plane is None or not view.sceneBoundingRect().contains(scene):
            return None
        at, (across, up) = view.mapSceneToView(scene), view.viewRange()
        away = np.hypot(
            (self.plane.points[0] - at.x()) / (across[1] - across[0]) * view.width(),
            (self.plane.points[1] - at.y()) / (up[1] - up[0]) * view.height(),
        )
        return at.x(), at.y(), int(away.argmin()) if away.min(initial=math.inf) <= _REACH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pixel = event.position().toPoint()
        is_click = (
            event.button() == Qt.MouseButton.LeftButton and (pixel - self._pressed).manhattanLength() < 4
        )
        if is_click and (found := self._under_pointer(pixel)) is not None:
            self.clicked_at.emit(found[0], found[1])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        found = self._under_pointer(event.position().toPoint())
        if found is not None and found[2] is not None:
            self.point_chosen.emit(found[2])
        else:
            self.show_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        if event.key() in (key.Key_Left, key.Key_Up, key.Key_Right, key.Key_Down):
            self.stepped.emit(-1 if event.key() in (key.Key_Left, key.Key_Up) else 1)
        elif event.key() in (key.Key_Plus, key.Key_Equal, key.Key_Minus):
            self.box.scaleBy([1.4 if event.key() == key.Key_Minus else 1 / 1.4] * 2)
        elif event.key() in (key.Key_Home, key.Key_0):
            self.show_all()
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            found = self._under_pointer(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(self.describe(*found)[:1000] if found else ""), self)
            return True
        return super().viewportEvent(event)


def _span(axis: Axis) -> tuple[Any, ...]:
    return axis.field.name, axis.low, axis.high


def _wording(axis: Axis) -> Callable[[float], str]:
    return lambda value: f"{0 if abs(value) < (axis.high - axis.low) * 1e-12 else value:,.10g}"


def _date_ticks(axis: Axis, low: float, high: float, count: float) -> list[tuple[float, str]]:
    """Whole years, months, days, hours, minutes or seconds, about `count` of them."""
    low, high = (min(max(end, -6e10), 2.5e11) for end in (low, high))  # the years 1 to 9999
    for unit in "YMDhms":
        first, last = (np.datetime64(int(end), "s").astype(f"datetime64[{unit}]") for end in (low, high))
        if (steps := int((last - first).astype(np.int64))) >= 2:
            break
    offsets = np.arange(1, steps + 1, max(1, math.ceil(steps / max(count, 2))))
    moments = first + offsets.astype(f"timedelta64[{unit}]")
    shown = np.datetime_as_string(moments, "m" if unit == "h" else None)
    return [
        (float(at), text.replace("T", " "))
        for at, text in zip(moments.astype("datetime64[s]").astype(np.int64), shown, strict=True)
    ]
