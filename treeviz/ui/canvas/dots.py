"""Drawing thousands of marks in a few calls."""

from functools import lru_cache

import numpy as np
import shiboken6
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from treeviz.diagram.diagram import Coded
from treeviz.diagram.layout import Area
from treeviz.diagram.marks import Marks
from treeviz.engine.arrays import Floats
from treeviz.ui.canvas.drawing import brush, pen

_MOST_ROUND = 900  # dots; more are drawn square
_MOST_SMOOTH = 40_000  # pixels of line; more are drawn without antialiasing


def draw_lines(painter: QPainter, lines: Floats, colour: str, thickness: float = 1) -> None:
    """`lines` is [line, 4], which is how Qt lays out an array of QLineF."""
    if not len(lines):
        return
    lines = np.ascontiguousarray(lines, np.float64)
    if thickness > 1:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(colour, thickness))
    else:
        length = np.minimum(np.abs(lines[:, :2] - lines[:, 2:]).max(axis=1), painter.device().width()).sum()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(length <= _MOST_SMOOTH))
        painter.setPen(pen(colour, 0))
    painter.drawLines(shiboken6.wrapInstance(lines.ctypes.data, QLineF), len(lines))  # type: ignore[call-overload]


def draw_squares(painter: QPainter, points: Floats, colour: str, radius: float) -> None:
    if not points.shape[1]:
        return
    squares = np.full((points.shape[1], 4), max(2, round(1.7 * radius)), np.float64)
    squares[:, :2] = np.round(points.T - squares[:, 2:] / 2)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(pen(""))
    painter.setBrush(brush(colour))
    painter.drawRects(shiboken6.wrapInstance(squares.ctypes.data, QRectF), len(squares))  # type: ignore[call-overload]


def apart(points: Floats, window: Area) -> Floats:
    """Of many points, one in each square of two pixels that is in or near the window."""
    if points.shape[1] <= _MOST_ROUND:
        return points
    near = window.grown(16)
    x, y = np.floor((points - [[near.left], [near.top]]) / 2)
    width, height = int(near.right - near.left) // 2 + 1, int(near.bottom - near.top) // 2 + 1
    inside = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
    owner = np.full(width * height, -1, np.int32)
    owner[(y[inside] * width + x[inside]).astype(np.intp)] = inside
    return points[:, owner[owner >= 0]]


def draw_dots(painter: QPainter, points: Floats, colour: str, radius: float, *, many: bool = False) -> None:
    if many or points.shape[1] > _MOST_ROUND:
        draw_squares(painter, points, colour, radius)
        return
    ratio = painter.device().devicePixelRatioF()
    image = _dot(colour, round(radius * 2) / 2, ratio)
    for x, y in (points - image.width() / ratio / 2).T.tolist():
        painter.drawImage(QPointF(x, y), image)


def draw_marks(painter: QPainter, found: Marks, colours: Coded[str], radius: float) -> None:
    codes = colours.codes[found.nodes]
    order = np.argsort(codes, kind="stable")
    used, firsts = np.unique(codes[order], return_index=True)
    for code, chosen in zip(used.tolist(), np.split(order, firsts[1:]), strict=False):
        draw_dots(painter, found.dots[:, chosen], colours.values[code], radius, many=len(codes) > _MOST_ROUND)


@lru_cache(256)
def _dot(colour: str, radius: float, ratio: float) -> QImage:
    side = round((2 * radius + 2) * ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(""))
        painter.setBrush(brush(colour))
        painter.drawEllipse(QPointF(side / 2, side / 2), radius * ratio, radius * ratio)
    image.setDevicePixelRatio(ratio)
    return image
