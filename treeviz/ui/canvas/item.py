"""The scene's one item, which draws only what is in view, in as much detail as the zoom allows."""

import math
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsObject, QStyleOptionGraphicsItem, QWidget

from treeviz.diagram.colours import mix
from treeviz.diagram.fans import telling_edges
from treeviz.diagram.framing import CARD_ZOOM
from treeviz.diagram.layout import Area, touching
from treeviz.diagram.painter import Painter
from treeviz.diagram.shapes import Line, Shape, dot
from treeviz.diagram.signposts import Signposts
from treeviz.engine.arrays import Ints, ints
from treeviz.ui.canvas.accents import Accents
from treeviz.ui.canvas.drawing import brush, draw, path_of, pen, prepare
from treeviz.ui.canvas.overview import Overview, Sight

_DIRECT_ZOOM = 1.6  # above this, so few cards are in view that none is kept as an image
_RENDER_SECONDS = 0.004  # of a frame in motion, for cards not yet drawn at this zoom
_STILL_RENDER_SECONDS = 0.012  # of any other frame; the next one follows at once
_AHEAD_SECONDS = 0.022  # of the turn before such a frame
_STILL_MS = 90
_SMOOTH_EDGES = 36  # in motion, further edges are drawn as hairlines
_KEPT = 700
_BLEED = 48  # how far a badge may reach past a node's extent


def _among(near: Ints, indices: Ints) -> list[int]:
    return np.sort(near[np.isin(near, indices, kind="table")]).tolist() if len(indices) else []


def rect_of(area: Area) -> QRectF:
    return QRectF(area.left, area.top, area.width, area.height)


def area_of(rect: QRectF) -> Area:
    return Area(rect.left(), rect.top(), rect.right(), rect.bottom())


class TreeItem(QGraphicsObject):
    settled = Signal()  # the view has stood still for a moment
    outdated = Signal()  # the next frame is to be drawn in full

    def __init__(self) -> None:
        super().__init__()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        self.painter: Painter | None = None
        self.accents = Accents()
        self._bounds = QRectF()
        self._signposts: Signposts | None = None
        self._overview: Overview | None = None
        self._lit = ints([])
        self._images: dict[int, tuple[float, QImage, QRectF]] = {}  # by index: the scale, the card, its place
        self._edges: dict[int, tuple[QPainterPath, QPen]] = {}
        self._last: QTransform | None = None
        self._unfinished = self._rough = False
        self._still = QTimer(self, singleShot=True)
        self._still.timeout.connect(self._settle)

    def show_painter(self, painter: Painter | None) -> None:
        old, self.painter = self.painter, painter
        if painter and old and painter.layout is old.layout and painter.palette is old.palette:
            relit = (old.lit.shares, painter.lit.shares) if painter.lit is not old.lit else ()
            touched = {
                node for node, new in painter.histograms.items() if old.histograms.get(node) is not new
            }
            nodes = painter.layout.nodes
            self._images = {
                at: image
                for at, image in self._images.items()
                if not any(int(nodes[at]) in some for some in (touched, *relit))
            }
        else:
            self.prepareGeometryChange()
            self._images, self._edges, self.accents, self._unfinished = {}, {}, Accents(), False
            self._bounds = QRectF() if painter is None else rect_of(painter.layout.area.grown(_BLEED / 4))
            self._signposts = None if painter is None else Signposts(painter.layout, painter.palette)
        self._overview = None
        if painter is not None and self._signposts is not None:
            self._lit = ints(
                np.flatnonzero(np.isin(painter.layout.nodes, np.fromiter(painter.lit.shares, np.int32)))
            )
            self._overview = Overview(painter, self._lit, self._signposts)
        self.draw_in_full()

    def accent(self, **accents: object) -> None:
        self.accents = replace(self.accents, **accents)  # type: ignore[arg-type]
        self.update()

    @property
    def is_drawn(self) -> bool:
        """Whether the last frame had every card and edge in full."""
        return not self._unfinished

    def draw_in_full(self) -> None:
        """The next frame is not one of a movement."""
        self._last, self._rough = None, False
        self.outdated.emit()
        self.update()

    def draw_roughly(self) -> None:
        """Until the view stands still, the last frame of dots will do, stretched."""
        self._rough = True

    def _settle(self) -> None:
        self._rough = False
        if self._unfinished:
            self.draw_in_full()
        else:
            self.settled.emit()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self.painter is None:
            return
        transform = painter.worldTransform()
        moving = (
            widget is not None and self._last is not None and (transform != self._last or self._unfinished)
        )
        if widget is not None:
            self._unfinished &= moving  # such a frame may cover only an overlay's corner
            self._last = transform
            self._still.start(_STILL_MS)
        painter.save()
        prepare(painter)
        window = widget.rect() if widget else painter.viewport()
        if min(transform.m11(), transform.m22()) < CARD_ZOOM:
            assert self._overview is not None
            sight = Sight(transform, window.size(), painter.device().devicePixelRatioF())
            self._paint_dots(painter, self._overview, sight, moving or widget is None)
        else:
            seen = area_of(option.exposedRect).grown(_BLEED)
            view = area_of(transform.inverted()[0].mapRect(QRectF(window))).grown(_BLEED)
            self._paint_edges(painter, self.painter, view, seen, moving)
            self._paint_cards(painter, self.painter, seen, moving, widget is not None)
        painter.restore()

    # Cards

    def _paint_edges(self, painter: QPainter, source: Painter, view: Area, seen: Area, moving: bool) -> None:
        """They are chosen for the whole `view`, so that the `seen` part of it joins the rest without a seam."""
        layout = source.layout
        every = touching(layout.reach, view)
        every = every[every > 0]
        near = telling_edges(layout, every, view)
        lit = telling_edges(layout, ints(_among(every, self._lit)), view)
        near = near[touching(layout.reach[:, near], seen)]
        if moving and len(near) > _SMOOTH_EDGES:
            self._unfinished = True
            near = near[np.argsort(-layout.typeset.diagram.weight[layout.nodes[near]], kind="stable")]
        hairline = pen(source.palette.edge, 0)
        for rank, index in enumerate(near.tolist()):
            if index not in self._edges:
                edge = source.edge(index)
                self._edges[index] = path_of(edge), pen(edge.colour, round(edge.thickness, 1))
            path, stroke = self._edges[index]
            painter.strokePath(path, hairline if moving and rank >= _SMOOTH_EDGES else stroke)
        draw(painter, filter(None, map(source.lit_edge, lit.tolist())))
        if len(self._edges) > 8 * _KEPT:
            self._edges = {}

    def _paint_cards(
        self, painter: QPainter, source: Painter, seen: Area, moving: bool, on_screen: bool
    ) -> None:
        near, palette, accents = touching(source.layout.extent, seen), source.palette, self.accents
        for indices, colour in (
            (accents.changed, mix(palette.canvas, palette.good, 0.3)),
            (accents.found, mix(palette.canvas, "#f5c518", 0.8)),
            (accents.marked, palette.path),
        ):
            among = _among(near, indices)
            draw(painter, [source.outline(index, "", 0, 4)._replace(fill=colour) for index in among])
        if on_screen and painter.worldTransform().m11() <= _DIRECT_ZOOM:
            self._paint_images(painter, source, near.tolist(), moving)
        else:
            draw(painter, [shape for index in near.tolist() for shape in source.node(index)])
        if accents.hovered is not None:
            draw(painter, source.outlined(accents.hovered, palette.faint, 1.2))
        if accents.selected is not None:
            draw(painter, source.outlined(accents.selected, palette.accent, 2.4))
        if accents.hovered is not None:
            draw(painter, self._handle(source, accents.hovered))

    def _render(self, near: list[int], scale: float, ratio: float, seconds: float) -> bool:
        """Make the cards' images, those without one first. Returns whether the time was enough."""
        assert self.painter is not None
        deadline = time.perf_counter() + seconds
        for index in sorted(near, key=self._images.__contains__):
            if self._images.get(index, (0,))[0] != scale:
                if time.perf_counter() > deadline:
                    return False
                self._images[index] = _image(self.painter, index, scale, ratio)
        return True

    def render_ahead(self, seen: Area, sight: Sight) -> None:
        """Before a frame that is no part of a movement, so that it is quick and need leave no card blank."""
        if self.painter is None or self._overview is None or self._last is not None:
            return
        if (zoom := min(sight.placing[0])) < CARD_ZOOM:
            if not self._rough:
                self._overview.keep(sight, self.accents)
        elif zoom <= _DIRECT_ZOOM:
            near = touching(self.painter.layout.extent, seen.grown(_BLEED)).tolist()
            self._render(near, zoom * sight.ratio, sight.ratio, _AHEAD_SECONDS)

    def _paint_images(self, painter: QPainter, source: Painter, near: list[int], moving: bool) -> None:
        """Each card is drawn once for a zoom. In motion, one drawn for another zoom stands in meanwhile."""
        transform, ratio = painter.worldTransform(), painter.device().devicePixelRatioF()
        scale = transform.m11() * ratio
        self._unfinished |= not self._render(
            near, scale, ratio, _RENDER_SECONDS if moving else _STILL_RENDER_SECONDS
        )
        if self._unfinished and not moving:
            self._still.start(0)
        painter.save()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for index in near:
            if index not in self._images:
                card = rect_of(Area(*source.layout.card[:, index].tolist()))
                painter.fillRect(transform.mapRect(card), brush(source.palette.raised))
                continue
            drawn_at, image, place = self._images[index]
            if drawn_at == scale:
                corner = (transform.map(place.topLeft()) * ratio).toPoint()
                painter.drawImage(QPointF(corner) / ratio, image)
            else:
                painter.drawImage(transform.mapRect(place), image)
        painter.restore()
        if len(self._images) > _KEPT:
            self._images = {index: self._images[index] for index in near if index in self._images}

    def _handle(self, source: Painter, index: int) -> list[Shape]:
        """The button that folds a branch."""
        layout, palette = source.layout, source.palette
        if layout.closed[index] or not layout.typeset.diagram.fan[layout.nodes[index]]:
            return []
        x, y = layout.handle(index)
        return [
            dot(x, y, 7, palette.surface, palette.accent),
            Line(((x - 3.5, y), (x + 3.5, y)), palette.accent, 1.5),
        ]

    # Dots

    def _paint_dots(self, painter: QPainter, overview: Overview, sight: Sight, moving: bool) -> None:
        painter.resetTransform()
        if self._rough and overview.stretch(painter, sight):
            self._unfinished = True
        elif moving:
            overview.draw(painter, sight, self.accents)
        else:
            painter.drawImage(QPointF(), overview.keep(sight, self.accents))
        prepare(painter)
        overview.ring(painter, sight, self.accents)

    def signpost_at(self, point: QPointF) -> int | None:
        """The node whose label, in the last frame of dots, covers a point of the viewport."""
        boxes = self._signposts.boxes if self._signposts else {}
        return next((node for node, box in boxes.items() if QRectF(*box[:4]).contains(point)), None)


def _image(source: Painter, index: int, scale: float, ratio: float) -> tuple[float, QImage, QRectF]:
    badged = int(source.layout.nodes[index]) in source.lit.badges
    area = Area(*source.layout.extent[:, index].tolist()).grown(_BLEED if badged else 3)
    left, top = math.floor(area.left * scale), math.floor(area.top * scale)
    width, height = math.ceil(area.right * scale) - left, math.ceil(area.bottom * scale) - top
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        prepare(painter)
        painter.translate(-left, -top)
        painter.scale(scale, scale)
        draw(painter, source.node(index))
    image.setDevicePixelRatio(ratio)
    return scale, image, QRectF(left / scale, top / scale, width / scale, height / scale)
