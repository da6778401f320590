"""Two kinds of bar: class shares stacked in one, and a ranked list with a bar on each line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QListView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from treeviz.diagram.colours import class_colour
from treeviz.engine.arrays import Floats
from treeviz.ui import theme
from treeviz.ui.widgets.saving import add_table_actions
from treeviz.ui.widgets.table import RIGHT, Index
from treeviz.ui.widgets.text import named, popup_menu, tooltip

LINE = 22  # the height of a line in a ranked list


def paint_shares(painter: QPainter, area: QRectF, shares: Sequence[float] | Floats) -> None:
    outline = QPainterPath()
    outline.addRoundedRect(area, 2, 2)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.fillRect(area, QColor(theme.palette().border))
    left, total = area.left(), float(sum(shares))
    for code, share in enumerate(shares):
        if share > 0:
            painter.fillRect(
                QRectF(left, area.top(), area.right() - left, area.height()), QColor(class_colour(code))
            )
            left += area.width() * share / total
    painter.restore()


class ClassBar(QWidget):
    def __init__(self, height: int = 10) -> None:
        super().__init__()
        self.shares: Sequence[float] | Floats = ()
        self.setFixedHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_shares(self, shares: Sequence[float] | Floats) -> None:
        """Counts or probabilities, by class code."""
        self.shares = shares
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_shares(painter, QRectF(self.rect()), self.shares)


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: float  # the bar's length is its size against the largest
    text: str  # the value in words
    key: Any = None  # what `chosen` emits
    lit: bool = False  # drawn in the accent colour
    tip: str = ""
    colour: str | None = None
    head: str = ""  # the start of the label, which is the last part to be shortened


class _Bars(QAbstractListModel):
    bars: Sequence[Bar] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.bars)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        bar = self.bars[index.row()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return f"{bar.label}: {bar.text}"
        return tooltip(bar.tip or f"{bar.label}: {bar.text}") if role == Qt.ItemDataRole.ToolTipRole else None


class _BarDelegate(QStyledItemDelegate):
    def __init__(self, model: _Bars, parent: QListView) -> None:
        super().__init__(parent)
        self._model, self._view = model, parent
        self._font = theme.font(theme.SMALL_PIXELS)
        self._metrics = QFontMetrics(self._font)
        self._largest, self._label_width, self._text_width = 1.0, 0, 0

    def measure(self, bars: Sequence[Bar]) -> None:
        self._largest = max((abs(bar.value) for bar in bars if bar.value == bar.value), default=1) or 1
        self._label_width = max((self._metrics.horizontalAdvance(bar.label) for bar in bars[:100]), default=0)
        self._text_width = max((self._metrics.horizontalAdvance(bar.text) for bar in bars[:100]), default=0)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(80, LINE)

    def shortened(self, bar: Bar, width: int) -> str:
        if not bar.head:
            return self._metrics.elidedText(bar.label, Qt.TextElideMode.ElideMiddle, width)
        if self._metrics.horizontalAdvance(f"{bar.head}…") < width:
            return self._metrics.elidedText(bar.label, Qt.TextElideMode.ElideRight, width)
        return self._metrics.elidedText(bar.head, Qt.TextElideMode.ElideMiddle, width)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bar, colours, area = self._model.bars[index.row()], theme.palette(), QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(area, QColor(colours.raised))
        if self._view.verticalScrollBar().isVisible():
            area.adjust(0, 0, -4, 0)
        room = area.width() - self._text_width - 18
        label_width = min(self._label_width + 4, max(room * 0.8, room - 50))
        painter.setFont(self._font)
        painter.setPen(QColor(colours.accent if bar.lit else colours.text))
        label = self.shortened(bar, int(label_width))
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, label)
        painter.setPen(QColor(colours.text))
        painter.drawText(area, RIGHT, bar.text)
        if abs(bar.value) > 0:
            length = max(2.0, (room - label_width) * abs(bar.value) / self._largest)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(bar.colour or (colours.accent if bar.lit else colours.faint)))
            painter.drawRoundedRect(
                QRectF(area.left() + label_width + 10, area.center().y() - 4.5, length, 9), 2, 2
            )
        painter.restore()


class RankedBars(QListView):
    """Lines of label, bar and value. With `lines`, it is as tall as its bars up to that many; else it stretches."""

    chosen = Signal(object)  # a click, or Enter: the bar's key

    def __init__(self, name: str, accessible: str, lines: int | None = None) -> None:
        super().__init__(uniformItemSizes=True)
        self.setMouseTracking(True)
        named(self, name, accessible)
        self._lines = lines
        self._model = _Bars(self)
        self._delegate = _BarDelegate(self._model, self)
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._choose)

    @property
    def bars(self) -> Sequence[Bar]:
        return self._model.bars

    def set_bars(self, bars: Sequence[Bar]) -> None:
        place, current = self.verticalScrollBar().value(), self.currentIndex().row()
        self._model.beginResetModel()
        self._model.bars = bars
        self._delegate.measure(bars)
        self._model.endResetModel()
        self.setCurrentIndex(self._model.index(current))
        self.verticalScrollBar().setValue(place)
        if self._lines is not None:
            self.setFixedHeight(LINE * min(self._lines, len(bars)))

    def sizeHint(self) -> QSize:
        return QSize(200, 5 * LINE)

    def minimumSizeHint(self) -> QSize:
        return QSize(110, 2 * LINE)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.bars[index.row()].key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        columns: dict[str, list[Any]] = {
            "name": [bar.label for bar in self.bars],
            "value": [float(bar.value) for bar in self.bars],
        }
        menu = popup_menu(self)
        add_table_actions(menu, self, columns)
        menu.popup(event.globalPos())
