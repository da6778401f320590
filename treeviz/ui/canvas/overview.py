"""A tree seen from afar: a dot for each node, and names for the largest."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from treeviz.diagram.colours import mix
from treeviz.diagram.layout import Area
from treeviz.diagram.marks import marks, placed, straight_edges
from treeviz.diagram.painter import Painter
from treeviz.diagram.shapes import dot
from treeviz.diagram.signposts import Signposts
from treeviz.engine.arrays import Ints
from treeviz.ui.canvas.accents import Accents
from treeviz.ui.canvas.dots import apart, draw_dots, draw_lines, draw_marks
from treeviz.ui.canvas.drawing import draw, prepare

_MOST_THICK = 120  # lit edges between dots; more are hairlines
_HEAVY = 14  # edges that keep their width


@dataclass(frozen=True)
class Sight:
    """How the scene lies in a window."""

    transform: QTransform
    size: QSize
    ratio: float  # device pixels in a pixel

    @property
    def placing(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The scale and the offset."""
        transform = self.transform
        return (transform.m11(), transform.m22()), (transform.dx(), transform.dy())

    @property
    def radius(self) -> float:
        return min(5.5, max(1.5, 14 * math.sqrt(min(self.placing[0]))))


class Overview:
    """It keeps its last still frame, which is slow to draw for a large tree. Painters come untransformed."""

    def __init__(self, source: Painter, lit: Ints, signposts: Signposts) -> None:
        self._source, self._lit, self._signposts = source, lit, signposts
        self._kept: tuple[Sight, Accents, QImage] | None = None

    def keep(self, sight: Sight, accents: Accents) -> QImage:
        if self._kept is None or self._kept[0] != sight or not self._kept[1].marks_alike(accents):
            image = QImage(sight.size * sight.ratio, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(sight.ratio)
            image.fill(QColor(self._source.palette.canvas))
            with QPainter(image) as painter:
                self.draw(painter, sight, accents)
            self._kept = sight, accents, image
        return self._kept[2]

    def stretch(self, painter: QPainter, sight: Sight) -> bool:
        """Draw the kept frame as it would lie now. Returns whether there is one."""
        if self._kept is not None:
            painter.setTransform(self._kept[0].transform.inverted()[0] * sight.transform)
            painter.drawImage(QPointF(), self._kept[2])
            painter.resetTransform()
        return self._kept is not None

    def draw(self, painter: QPainter, sight: Sight, accents: Accents) -> None:
        layout, palette = self._source.layout, self._source.palette
        diagram, (scale, offset), radius = layout.typeset.diagram, sight.placing, sight.radius
        window = Area(0, 0, sight.size.width(), sight.size.height())
        found = marks(layout, scale, offset, window.grown(8))
        draw_lines(painter, found.lines, palette.edge)
        weights = diagram.weight[found.line_nodes]
        heavy = np.flatnonzero(weights > 0.04)
        for at in heavy[np.argsort(-weights[heavy])[:_HEAVY]].tolist():
            draw_lines(painter, found.lines[at : at + 1], palette.edge, round(1 + 6 * float(weights[at]), 1))
        lit = straight_edges(layout, self._lit[self._lit > 0], scale, offset)
        if len(lit) > _MOST_THICK:
            lit = found.lines[np.isin(found.line_nodes, layout.nodes[self._lit])]
        draw_lines(painter, lit, palette.path, 3 if len(lit) <= _MOST_THICK else 1)
        for indices, colour in (
            (accents.changed, mix(palette.canvas, palette.good, 0.3)),
            (accents.found, "#f5c518"),
            (accents.marked, palette.path),
        ):
            draw_dots(
                painter, apart(placed(layout.mark[:, indices], scale, offset), window), colour, radius + 3
            )
        draw_marks(painter, found, diagram.colours, radius)
        prepare(painter)
        draw(painter, self._signposts.shapes(found, window, radius))

    def ring(self, painter: QPainter, sight: Sight, accents: Accents) -> None:
        layout, palette = self._source.layout, self._source.palette
        for index, colour in ((accents.hovered, palette.muted), (accents.selected, palette.accent)):
            if index is not None:
                x, y = placed(layout.mark[:, index : index + 1], *sight.placing)[:, 0].tolist()
                draw(painter, [dot(x, y, sight.radius + 3, "")._replace(stroke=colour, thickness=2)])
