"""A graphics view that pans and zooms as a map does."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QWidget

from treeviz.diagram.framing import CARD_ZOOM, fit_zoom
from treeviz.ui.canvas.item import area_of

MOST_ZOOM = 4.0
MARGIN = 14
_NOTCH = 1.2
_SLACK = 8_000  # pixels of scroll range beyond the content, so that Qt never clamps or centres it
_KEEP_IN_VIEW = 60


class Camera(QGraphicsView):
    """Once cards have become dots, the axis that already fits stops shrinking, so a wide tree keeps its height."""

    moved = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setScene(QGraphicsScene(self))
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.content = QRectF()
        self._room = QRectF(0, 0, 1, 1)  # where the content goes when it is fitted
        self._fitted: QTransform | None = None

    @property
    def zoom(self) -> float:
        return min(self.transform().m11(), self.transform().m22())

    @property
    def is_fitted(self) -> bool:
        """Whether the view is as fitting left it, or has shown nothing yet."""
        return self._fitted is None or self._fitted == self.viewportTransform()

    @property
    def middle(self) -> QPointF:
        return QRectF(self.viewport().rect()).center()

    @property
    def seen(self) -> QRectF:
        return self.viewportTransform().inverted()[0].mapRect(QRectF(self.viewport().rect()))

    def to_scene(self, point: QPointF) -> QPointF:
        return self.viewportTransform().inverted()[0].map(point)

    def whole_room(self) -> QRectF:
        room = QRectF(self.viewport().rect()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        return QRectF(room.left(), room.top(), max(room.width(), 60), max(room.height(), 60))

    def _scales(self, zoom: float) -> tuple[float, float]:
        across = self._room.width() / max(self.content.width(), 1)
        down = self._room.height() / max(self.content.height(), 1)
        return max(zoom, min(across, CARD_ZOOM)), max(zoom, min(down, CARD_ZOOM))

    def fit_into(self, room: QRectF, middle: QPointF, zoom: float) -> None:
        self._room = room
        self.look(middle, room.center(), zoom)
        self._fitted = self.viewportTransform()

    def stay_fitted(self) -> None:
        """Count the present position as fitted, until the view is fitted again or moved."""
        if self._fitted is not None:
            self._fitted = self.viewportTransform()

    def forget_position(self) -> None:
        self._fitted = None

    def hold_position(self) -> None:
        """Count the present position as the analyst's own."""
        self._fitted = QTransform(0, 0, 0, 0, 0, 0)

    def look(self, point: QPointF, at: QPointF, zoom: float | None = None) -> None:
        """Put a point of the scene at a point of the viewport, keeping some of the content in view."""
        transform = self.transform() if zoom is None else QTransform.fromScale(*self._scales(zoom))
        across, down, size = transform.m11(), transform.m22(), self.viewport().size()
        self.setSceneRect(
            self.content.adjusted(-_SLACK / across, -_SLACK / down, _SLACK / across, _SLACK / down)
        )
        self.setTransform(transform)
        whole, corner = transform.mapRect(self.content), transform.map(point) - at
        for bar, wanted, first, last, length in (
            (self.horizontalScrollBar(), corner.x(), whole.left(), whole.right(), size.width()),
            (self.verticalScrollBar(), corner.y(), whole.top(), whole.bottom(), size.height()),
        ):
            keep = min(_KEEP_IN_VIEW, last - first)
            bar.setValue(round(min(max(wanted, first + keep - length), last - keep)))
        self.moved.emit()

    def pan(self, by: QPointF) -> None:
        self.look(self.to_scene(QPointF()), by)

    def zoom_by(self, factor: float, at: QPointF | None = None) -> None:
        """The point of the scene under `at` stays there."""
        at = self.middle if at is None else at
        least = min(fit_zoom(area_of(self.content), area_of(self.whole_room())), 1) * 0.7
        self.look(self.to_scene(at), at, min(max(self.zoom * factor, min(least, self.zoom)), MOST_ZOOM))

    def bring_into_view(self, rect: QRectF, least_zoom: float = 0) -> None:
        if self.zoom < least_zoom:
            self.look(rect.center(), self.middle, max(least_zoom, 0.9))
        elif not self.seen.contains(rect):
            shown, room = self.viewportTransform().mapRect(rect), QRectF(self.viewport().rect())
            room = room.adjusted(room.width() / 6, room.height() / 5, -room.width() / 6, -room.height() / 5)
            across = max(room.left() - shown.left(), 0) or min(room.right() - shown.right(), 0)
            down = max(room.top() - shown.top(), 0) or min(room.bottom() - shown.bottom(), 0)
            # Going further than the content's far side would only bring in empty space.
            whole, edge = self.viewportTransform().mapRect(self.content), self.whole_room()
            across = max(across, min(edge.right() - whole.right(), 0))
            down = max(down, min(edge.bottom() - whole.bottom(), 0))
            self.pan(QPointF(across, down))

    def wheelEvent(self, event: QWheelEvent) -> None:
        held = event.modifiers()
        if event.phase() != Qt.ScrollPhase.NoScrollPhase and not held & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPointF(event.pixelDelta()))  # two fingers on a touchpad
        elif held & Qt.KeyboardModifier.ShiftModifier or not event.angleDelta().y():
            self.pan(QPointF(event.angleDelta().x() or event.angleDelta().y(), 0))
        else:
            self.zoom_by(_NOTCH ** (event.angleDelta().y() / 120), event.position())
        event.accept()

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)
