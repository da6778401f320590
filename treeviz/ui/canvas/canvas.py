"""A view of a laid-out diagram: fitting it around the overlays, the pointer and the keys."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from treeviz.diagram.diagram import Key
from treeviz.diagram.framing import CARD_ZOOM, LEGIBLE_ZOOM, frame
from treeviz.diagram.layout import Area, Layout, touching
from treeviz.diagram.options import Direction
from treeviz.ui import theme
from treeviz.ui.canvas.camera import Camera
from treeviz.ui.canvas.drawing import brush, pen
from treeviz.ui.canvas.item import TreeItem, area_of, rect_of
from treeviz.ui.canvas.overlays import Legend, Minimap
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.widgets.text import tooltip

_INSET = 12
_REACH = 9  # pixels from a dot or a handle within which the pointer is on it
_PAN_STEP = 80

Keys = Qt.Key
_ARROWS: dict[int, tuple[int, int]] = {
    Keys.Key_Left: (-1, 0),
    Keys.Key_Right: (1, 0),
    Keys.Key_Up: (0, -1),
    Keys.Key_Down: (0, 1),
}
_ZOOMS: dict[int, float] = {Keys.Key_Plus: 1.25, Keys.Key_Equal: 1.25, Keys.Key_Minus: 0.8}


class Canvas(Camera):
    """Signals name nodes; everything else here is an index into `placed`."""

    node_selected = Signal(int)
    selection_cleared = Signal()
    fold_toggled = Signal(int)
    menu_requested = Signal(object, QPoint)  # the node or None, and where on screen
    layout_chosen = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAcceptDrops(False)  # a dropped file is the window's
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.item = TreeItem()
        self.scene().addItem(self.item)
        self.legend, self.minimap = Legend(self), Minimap(self)
        self.minimap.hide()
        self.minimap.whole_wanted.connect(self.fit_to_window)
        self.layouts: Sequence[Layout] = ()  # the choices, the preferred one first
        self.placed: Layout | None = None
        self.answers = True  # False while the nodes on screen are those of an older tree
        self.message = ""
        self._button: QWidget | None = None
        self._pressed: tuple[QPointF, QPointF] | None = None  # in the viewport, and in the scene
        self._dragging = False
        self._wants_whole = False
        self.moved.connect(self._place_minimap)

    # Fitting

    def set_corner_button(self, button: QWidget) -> None:
        self._button = button
        button.setParent(self)
        button.adjustSize()

    def use_layout(self, layout: Layout | None) -> None:
        if layout is self.placed:
            return
        self.placed = layout
        self.content = QRectF() if layout is None else rect_of(layout.area)
        self.scene().setSceneRect(self.content)
        self.redraw_minimap()
        self.layout_chosen.emit()

    def redraw_minimap(self) -> None:
        if (whole := self.whole) is None:
            self.minimap.hide()
        else:
            self.minimap.show_layout(whole, trimmed=whole is not self.placed)

    @property
    def whole(self) -> Layout | None:
        """`placed` before it was trimmed to the window, if it was."""
        typeset = None if self.placed is None else self.placed.typeset
        return next((each for each in self.layouts if each.typeset is typeset), self.placed)

    @property
    def in_sight(self) -> list[int]:
        """The nodes that trimming should spare."""
        return []

    def show_legend(self, keys: Sequence[Key]) -> None:
        width = self.viewport().width()
        self.legend.show_keys(keys, width - self.minimap.width() - 50, min(max(self.height() // 130, 2), 6))
        self.legend.move(_INSET, 8)
        top = _INSET
        if self._button is not None:
            self._button.move(width - self._button.sizeHint().width() - _INSET + 4, 8)
            self._button.resize(self._button.sizeHint())
            top = self._button.geometry().bottom() + 5
        self.minimap.move(width - self.minimap.width() - _INSET, top)

    def fit_to_window(self) -> None:
        """Show the whole tree, however small that makes it, and keep doing so."""
        self._wants_whole = True
        self.refit()

    def forget_position(self) -> None:
        super().forget_position()
        self._wants_whole = False

    def refit(self) -> None:
        if not self.layouts:
            return
        covers = [each for each in (self.legend, self._button) if each is not None and not each.isHidden()]
        areas = [area_of(QRectF(each.geometry()).adjusted(0, 0, 4, 6)) for each in covers]
        framing = frame(
            self.layouts, area_of(self.whole_room()), areas, whole=self._wants_whole, wanted=self.in_sight
        )
        self.use_layout(framing.layout)
        self.fit_into(rect_of(framing.room), QPointF(*framing.middle), framing.zoom)
        self._place_minimap()
        self.item.draw_in_full()

    def refit_after_resize(self) -> None:
        self.refit()

    def _place_minimap(self) -> None:
        """Until the analyst has moved the view, the map gives way to any node under it."""
        if self.placed is None:
            return
        to_scene = self.viewportTransform().inverted()[0].mapRect
        under, under_legend = (
            area_of(to_scene(QRectF(each.geometry()))) for each in (self.minimap, self.legend)
        )
        self.legend.covers_nodes = not self.is_fitted and len(touching(self.placed.extent, under_legend)) > 0
        self.legend.update()
        if self.seen.contains(self.content):
            plain = len(self.placed) < 4 or self.placed.direction is Direction.OUTLINE
            needless = plain or len(touching(self.placed.reach, under)) > 0
        else:
            needless = self.is_fitted and len(touching(self.placed.extent, under)) > 0
        roomy = not self.minimap.geometry().intersects(self.legend.geometry()) and self.height() > 200
        self.minimap.setVisible(roomy and not needless)
        self.minimap.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        fitted = self.is_fitted
        super().resizeEvent(event)
        self.show_legend(self.legend.keys)
        if fitted:
            self.refit_after_resize()
        self.item.draw_roughly()
        self._place_minimap()

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:  # type: ignore[override]
        painter.fillRect(rect.adjusted(-1, -1, 1, 1), brush(theme.palette().canvas))
        if self.message:
            painter.save()
            painter.resetTransform()
            painter.setPen(pen(theme.palette().muted))
            painter.drawText(
                self.whole_room(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message
            )
            painter.restore()

    # The pointer

    @property
    def _live(self) -> Layout | None:
        """The nodes that are on screen, if they can be acted on."""
        return self.item.painter.layout if self.answers and self.item.painter else None

    def index_at(self, point: QPointF) -> int | None:
        if (layout := self._live) is None:
            return None
        at, scale = self.to_scene(point), self.transform()
        if self.zoom >= CARD_ZOOM:
            spot = Area(at.x(), at.y(), at.x(), at.y())
            hovered = self.item.accents.hovered
            if hovered is not None and self._on_handle(hovered, point):
                return hovered
            return next(iter(touching(layout.extent, spot.grown(2)).tolist()), None)
        if (node := self.item.signpost_at(point)) is not None:
            return layout.index(node)
        apart = ((layout.mark[0] - at.x()) * scale.m11()) ** 2 + (
            (layout.mark[1] - at.y()) * scale.m22()
        ) ** 2
        return int(apart.argmin()) if apart.min() <= _REACH**2 else None

    def point_of(self, node: int) -> QPoint:
        """Where the middle of a node's card is in the viewport."""
        assert self.placed is not None
        index = self.placed.index(node)
        if self.zoom < CARD_ZOOM:
            return self.mapFromScene(*self.placed.mark[:, index].tolist())
        return self.mapFromScene(rect_of(Area(*self.placed.card[:, index].tolist())).center())

    def _on_handle(self, index: int, point: QPointF) -> bool:
        source, at = self.item.painter, self.to_scene(point)
        if (
            source is None
            or self.zoom < CARD_ZOOM
            or not source.layout.typeset.diagram.fan[source.layout.nodes[index]]
        ):
            return False
        if source.layout.closed[index]:
            return QRectF(*source.stub(index)[0][:4]).contains(at)
        return (at - QPointF(*source.layout.handle(index))).manhattanLength() <= _REACH + 2

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._pressed, self._dragging = (event.position(), self.to_scene(event.position())), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            start, held = self._pressed
            self._dragging |= (event.position() - start).manhattanLength() >= QApplication.startDragDistance()
            if self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.look(held, event.position())
            return
        index = self.index_at(event.position())
        self.viewport().setCursor(
            Qt.CursorShape.ArrowCursor if index is None else Qt.CursorShape.PointingHandCursor
        )
        if index != self.item.accents.hovered:
            self.item.accent(hovered=index)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = (
            self._pressed is not None and not self._dragging and event.button() == Qt.MouseButton.LeftButton
        )
        self._pressed = None
        self.viewport().unsetCursor()
        if not clicked or (layout := self._live) is None:
            return
        if (index := self.index_at(event.position())) is None:
            self.selection_cleared.emit()
        elif self._on_handle(index, event.position()):
            self.fold_toggled.emit(int(layout.nodes[index]))
        else:
            self.node_selected.emit(int(layout.nodes[index]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or (layout := self._live) is None:
            return
        if (index := self.index_at(event.position())) is None:
            self.fit_to_window()
        elif self.zoom < CARD_ZOOM:
            self.show_index(index, LEGIBLE_ZOOM)
        elif not self._on_handle(index, event.position()):
            self.fold_toggled.emit(int(layout.nodes[index]))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        layout, where = self._live, event.globalPos()
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.item.accents.selected if by_key else self.index_at(QPointF(event.pos()))
        node = None if layout is None or index is None else int(layout.nodes[index])
        if node is not None:
            self.node_selected.emit(node)
            where = self.viewport().mapToGlobal(self.point_of(node)) if by_key else where
        self.menu_requested.emit(node, where)

    def tooltip_at(self, point: QPointF) -> str:
        layout, index = self._live, self.index_at(point)
        return (
            ""
            if layout is None or index is None
            else layout.typeset.diagram.tooltip(int(layout.nodes[index]))
        )

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.tooltip_at(QPointF(event.pos()))), self)
            return True
        if event.type() == QEvent.Type.Leave and self.item.accents.hovered is not None:
            self.item.accent(hovered=None)
        if event.type() == QEvent.Type.Paint:
            right_of_way().claim()
        return super().viewportEvent(event)

    # The keys

    def show_index(self, index: int, least_zoom: float = 0) -> None:
        if self.item.painter is not None:
            self.bring_into_view(
                rect_of(Area(*self.item.painter.layout.extent[:, index].tolist())), least_zoom
            )
            self.item.draw_in_full()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, layout, index = event.key(), self._live, self.item.accents.selected
        if layout is None:
            event.ignore()
        elif key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan(QPointF(*_ARROWS[key]) * -_PAN_STEP)
        elif key in _ARROWS and index is not None:
            self._walk(layout, index, *_ARROWS[key])
        elif key in _ARROWS or key == Keys.Key_Home:
            self.node_selected.emit(int(layout.nodes[0]))
        elif key in _ZOOMS:
            at = None if index is None else self.point_of(int(layout.nodes[index]))
            self.zoom_by(_ZOOMS[key], QPointF(at) if at is not None and self.rect().contains(at) else None)
        elif key in (Keys.Key_0, Keys.Key_F):
            self.fit_to_window()
        elif key in (Keys.Key_Space, Keys.Key_Return, Keys.Key_Enter) and index is not None:
            self.fold_toggled.emit(int(layout.nodes[index]))
        elif key == Keys.Key_Escape:
            self.selection_cleared.emit()
        else:
            event.ignore()

    def _walk(self, layout: Layout, index: int, across: int, down: int) -> None:
        """The arrows follow the picture: to the parent or the first child, or along the level."""
        deeper, along = (down, across) if layout.direction is Direction.DOWN else (across, down)
        node, diagram = int(layout.nodes[index]), layout.typeset.diagram
        if deeper > 0 and diagram.fan[node]:
            self.node_selected.emit(node + 1)
        elif deeper < 0 and node:
            self.node_selected.emit(int(diagram.parent[node]))
        elif along:
            listed = layout.direction is Direction.OUTLINE
            level = (
                layout.nodes if listed else layout.nodes[diagram.depth[layout.nodes] == diagram.depth[node]]
            )
            self.node_selected.emit(
                int(level[np.clip(np.searchsorted(level, node) + along, 0, len(level) - 1)])
            )
