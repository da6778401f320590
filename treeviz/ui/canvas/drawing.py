"""Measuring text and drawing shapes with Qt, on any thread and any paint device."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from treeviz.diagram.shapes import BASELINE, Box, Font, Line, Shape, Sheet, Text
from treeviz.diagram.text import in_order
from treeviz.engine.watch import one_by_one
from treeviz.ui import theme

HINTS = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing


class _Fonts(threading.local):
    """Qt's font engines belong to a thread."""

    def __init__(self) -> None:
        self.made: dict[Font, tuple[QFont, QFontMetricsF]] = {}

    def __getitem__(self, font: Font) -> tuple[QFont, QFontMetricsF]:
        if font not in self.made:
            made = theme.font(font.pixels, bold=font.bold)
            # Unhinted text is as wide, for its size, at every zoom and on every device.
            made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
            # Inter would otherwise turn "->" in a label into an arrow, and "2x4" into "2×4".
            made.setFeature(QFont.Tag("calt"), 0)
            made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
            self.made[font] = made, QFontMetricsF(made)
        return self.made[font]


_FONTS = _Fonts()


def forget_fonts() -> None:
    """Call it before the application that loaded them ends."""
    _FONTS.made.clear()
    theme.load_fonts.cache_clear()


@lru_cache(50_000)
def measure(text: str, font: Font) -> float:
    return _FONTS[font][1].horizontalAdvance(text)


@lru_cache(2048)
def brush(colour: str) -> QBrush:
    return QBrush(QColor(colour)) if colour else QBrush()


@lru_cache(2048)
def pen(colour: str, thickness: float = 1, dashed: bool = False) -> QPen:
    if not colour:
        return QPen(Qt.PenStyle.NoPen)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(brush(colour), thickness, style, Qt.PenCapStyle.FlatCap)


def path_of(line: Line) -> QPainterPath:
    points = line.points
    path = QPainterPath(QPointF(*points[0]))
    if not line.curved:
        for point in points[1:]:
            path.lineTo(*point)
        return path
    for at in range(1, len(points), 3):
        if points[at + 1] == points[at + 2]:
            path.lineTo(*points[at + 2])
        else:
            path.cubicTo(*points[at], *points[at + 1], *points[at + 2])
    return path


def draw(painter: QPainter, shapes: Iterable[Shape]) -> None:
    font = None
    for shape in shapes:
        if isinstance(shape, Text):
            if shape.font is not font:
                font = shape.font
                painter.setFont(_FONTS[font][0])
            x = shape.x - shape.anchor * measure(shape.text, font) if shape.anchor else shape.x
            painter.setPen(pen(shape.colour))
            painter.drawText(QPointF(x, shape.y + BASELINE * font.pixels), in_order(shape.text))
        elif isinstance(shape, Box):
            rect = QRectF(shape.x, shape.y, shape.width, shape.height)
            if shape.radius or shape.stroke:
                painter.setPen(pen(shape.stroke, shape.thickness, shape.dashed))
                painter.setBrush(brush(shape.fill))
                painter.drawRoundedRect(rect, shape.radius, shape.radius)
            else:
                painter.fillRect(rect, brush(shape.fill))
        else:
            painter.strokePath(path_of(shape), pen(shape.colour, round(shape.thickness, 1)))


def prepare(painter: QPainter) -> None:
    painter.setRenderHints(HINTS)
    painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)  # as in SVG, whatever a label's script


@contextmanager
def moved(painter: QPainter, x: float, y: float) -> Iterator[None]:
    """The painter is restored even if the job is cancelled meanwhile."""
    painter.save()
    try:
        painter.translate(x, y)
        yield
    finally:
        painter.restore()


def draw_sheet(painter: QPainter, sheet: Sheet) -> None:
    prepare(painter)
    if sheet.background:
        painter.fillRect(QRectF(-1, -1, sheet.width + 2, sheet.height + 2), brush(sheet.background))
    for group in sheet.groups:
        with moved(painter, group.x, group.y):
            painter.scale(group.scale, group.scale)
            draw(painter, one_by_one(group.shapes))  # one long edge can hold the GIL for 5 ms
