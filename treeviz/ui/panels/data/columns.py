"""The list of columns: a check box, the name, the type, and a small distribution or a warning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from treeviz.diagram.colours import Palette, class_colour, mix
from treeviz.engine.data.flags import Flag
from treeviz.engine.data.summary import KIND_NAMES, Role, Summary
from treeviz.engine.data.table import Column, Kind
from treeviz.engine.wording import counted, percent
from treeviz.ui import theme
from treeviz.ui.widgets.table import RIGHT, Index
from treeviz.ui.widgets.text import named, tooltip

ROW_HEIGHT = 26
_BARS_WIDTH, _BOX_WIDTH, _PAD = 52, 24, 6
_GLYPHS = {Kind.CATEGORICAL: "abc", Kind.ORDERED: "a<b", Kind.DATETIME: "date"}
_NOTABLE_GAPS = 0.05
_MOST_TINTS = 4  # with more classes, bars this small are only mud in colour
_KEPT_ROWS = 120
_SELECTED = QStyle.StateFlag.State_Selected
_LIT = QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus


@dataclass(frozen=True, eq=False)
class Entry:
    column: Column
    role: Role
    summary: Summary | None  # None until it has been worked out

    @property
    def flag(self) -> Flag | None:
        return self.summary.flag if self.summary else None

    @property
    def offers_drop(self) -> bool:
        return self.flag is Flag.LEAK and self.role is Role.PREDICTOR

    @property
    def badge(self) -> str:
        if self.role is Role.WEIGHT:
            return "weight"
        if self.column.doubt:
            return "unclear"
        if self.flag is Flag.CONSTANT and self.summary and self.summary.missing:
            return "empty"
        if self.offers_drop:
            return "leak? drop"
        return self.flag or ("label" if self.role is Role.LABEL else "")

    def description(self) -> str:
        lines = [self.column.name, f"{KIND_NAMES[self.column.field.kind].capitalize()}, {self.role}"]
        if summary := self.summary:
            gaps = f"Missing in {counted(summary.missing, 'row')} ({percent(summary.missing / summary.rows)})"
            lines += [summary.values_text(), gaps if summary.missing else "No missing values"]
        if self.flag:
            lines.append(f"This column {self.flag.meaning}.")
        lines += [self.column.doubt, *(text[0].upper() + text[1:] for _, text in self.column.remarks)]
        return "\n".join(filter(None, lines))


class _Model(QAbstractListModel):
    ticked = Signal(int, bool)
    entries: Sequence[Entry] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return entry.column.name
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if entry.role is Role.PREDICTOR else Qt.CheckState.Unchecked
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(entry.description())
        return entry.description() if role == Qt.ItemDataRole.AccessibleDescriptionRole else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if role == Qt.ItemDataRole.CheckStateRole:
            self.ticked.emit(index.row(), Qt.CheckState(value) == Qt.CheckState.Checked)
        return role == Qt.ItemDataRole.CheckStateRole


def _badge_area(area: QRectF, text: str) -> QRectF:
    width = QFontMetrics(theme.font(11)).horizontalAdvance(text) + 16
    return QRectF(area.right() - _PAD - width, area.center().y() - 9, width, 18)


def _facts(entry: Entry, room: float, metrics: QFontMetrics) -> str:
    """One fact at most: a notable share of gaps, or else the type unless it is a number. The tooltip has all."""
    summary = entry.summary
    share = summary.missing / summary.rows if summary else 0
    if share >= _NOTABLE_GAPS:
        words = f"{percent(share)} missing"
        return words if metrics.horizontalAdvance(words) <= room else f"{percent(share)} ∅"
    glyph = _GLYPHS.get(entry.column.field.kind, "")
    return glyph if metrics.horizontalAdvance(glyph) <= room else ""


def _paint_bars(painter: QPainter, area: QRectF, summary: Summary, used: bool) -> None:
    colours, bars = theme.palette(), summary.bars.tolist()
    if not bars:
        return
    step, scale = area.width() / len(bars), area.height() / max(1, *map(sum, bars))
    for place, counts in enumerate(bars):
        left, right = round(area.left() + place * step), round(area.left() + (place + 1) * step) - 1
        bottom, stretch = area.bottom(), max(scale, 1 / max(1, sum(counts)))  # a rare value still shows
        tinted = used and 1 < len(counts) <= _MOST_TINTS
        for code, count in enumerate(counts if tinted else [sum(counts)]):
            if count:
                colour = mix(class_colour(code), colours.surface, 0.15) if tinted else colours.faint
                bottom -= count * stretch
                painter.fillRect(QRectF(left, bottom, right - left, count * stretch), QColor(colour))


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "ColumnList") -> None:
        super().__init__(view)
        self._view = view
        self._kept = lru_cache(_KEPT_ROWS)(self._picture)

    def forget(self) -> None:
        self._kept.cache_clear()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, ROW_HEIGHT)

    def editorEvent(self, event: QEvent, model: Any, option: QStyleOptionViewItem, index: Index) -> bool:
        return False  # the view handles ticks, for all selected columns at once

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, state, area = theme.palette(), option.state, option.rect
        ground = colours.accent_soft if state & _SELECTED else colours.raised if state & _LIT else ""
        entry, ratio = self._view.entries[index.row()], self._view.devicePixelRatioF()
        painter.drawPixmap(area.topLeft(), self._kept(entry, area.width(), ratio, ground, colours))

    def _picture(self, entry: Entry, width: int, ratio: float, ground: str, colours: Palette) -> QPixmap:
        """A row takes a quarter of a millisecond to draw, and a resized window paints them all."""
        made = QPixmap(math.ceil(width * ratio), math.ceil(ROW_HEIGHT * ratio))
        made.setDevicePixelRatio(ratio)
        made.fill(colours.surface)
        with QPainter(made) as painter:
            self._paint_row(painter, QRectF(0, 0, width, ROW_HEIGHT), entry, ground)
        return made

    def _paint_row(self, painter: QPainter, area: QRectF, entry: Entry, ground: str) -> None:
        view, colours, used = self._view, theme.palette(), entry.role is Role.PREDICTOR
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if ground:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(ground))
            painter.drawRoundedRect(area, 5, 5)
        box = QStyleOptionViewItem()
        box.rect = QRectF(area.left() + _PAD, area.center().y() - 7, 15, 15).toRect()
        box.state = QStyle.StateFlag.State_Enabled | (
            QStyle.StateFlag.State_On if used else QStyle.StateFlag.State_Off
        )
        view.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorItemViewItemCheck, box, painter, view)
        name = QRectF(area).adjusted(_PAD + _BOX_WIDTH - 2, 0, 0, 0)
        name.setRight(self._paint_facts(painter, area, entry) - _PAD)
        painter.setFont(theme.font())
        painter.setPen(QColor(colours.text if used else colours.muted))
        text = painter.fontMetrics().elidedText(
            " ".join(entry.column.name.split()), Qt.TextElideMode.ElideMiddle, int(name.width())
        )
        painter.drawText(name, Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_facts(self, painter: QPainter, area: QRectF, entry: Entry) -> float:
        """Paint from the right edge, and return how far left that reached."""
        colours, summary = theme.palette(), entry.summary
        if badge := entry.badge:
            pill, plain = _badge_area(area, badge), badge in ("weight", "label", Flag.FOLD)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.raised if plain else colours.warning_soft))
            painter.drawRoundedRect(pill, 9, 9)
            painter.setFont(theme.font(11))
            painter.setPen(QColor(colours.muted if plain else colours.warning))
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, badge)
            return pill.left()
        bars = QRectF(area.right() - _PAD - _BARS_WIDTH, area.center().y() - 7, _BARS_WIDTH + 1, 14)
        if summary:
            _paint_bars(painter, bars, summary, entry.role is Role.PREDICTOR)
        room = area.width() - _BOX_WIDTH - _BARS_WIDTH - 4 * _PAD
        room -= QFontMetrics(theme.font()).horizontalAdvance(entry.column.name)
        painter.setFont(theme.font(10))
        text = _facts(entry, room, painter.fontMetrics())
        painter.setPen(QColor(colours.muted))
        facts = QRectF(area.left(), area.top(), bars.left() - _PAD - area.left(), area.height())
        painter.drawText(facts, RIGHT, text)
        return facts.right() - painter.fontMetrics().horizontalAdvance(text) if text else bars.left()


class ColumnList(QListView):
    ticked = Signal(list, bool)  # the columns' names, and whether to use them

    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True)
        self.setMouseTracking(True)
        named(self, "columns", "Columns. Space switches the selected ones on or off.")
        self._model = _Model(self)
        self._model.ticked.connect(self._tick)
        self.setModel(self._model)
        self._delegate = _Delegate(self)
        self.setItemDelegate(self._delegate)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(500)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    @property
    def entries(self) -> Sequence[Entry]:
        return self._model.entries

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """The selection and the scroll position stay while the same columns are listed."""
        self._delegate.forget()
        if [entry.column.name for entry in entries] == [entry.column.name for entry in self.entries]:
            self._model.entries = entries
            self.viewport().update()
            return
        self._model.beginResetModel()
        self._model.entries = entries
        self._model.endResetModel()

    def selected(self) -> list[Entry]:
        spans = self.selectionModel().selection().toList()
        return [
            self.entries[i]
            for i in sorted({i for span in spans for i in range(span.top(), span.bottom() + 1)})
        ]

    def _tick(self, place: int, use: bool) -> None:
        entry, selected = self.entries[place], self.selected()
        self.ticked.emit([each.column.name for each in (selected if entry in selected else [entry])], use)

    def _toggle(self, index: QModelIndex) -> None:
        self._tick(index.row(), self.entries[index.row()].role is not Role.PREDICTOR)

    def _click_control(self, event: QMouseEvent) -> bool:
        index = self.indexAt(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton or not index.isValid():
            return False
        entry, area = self.entries[index.row()], QRectF(self.visualRect(index))
        if entry.offers_drop and _badge_area(area, entry.badge).contains(event.position()):
            self.ticked.emit([entry.column.name], False)
        elif event.position().x() < area.left() + _PAD + _BOX_WIDTH - 2:
            self._toggle(index)
        else:
            return False
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._click_control(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._click_control(event):
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.modifiers() and self.currentIndex().isValid():
            self._toggle(self.currentIndex())
        elif event.key() == Qt.Key.Key_Escape and self.selectionModel().hasSelection():
            self.clearSelection()
        else:
            super().keyPressEvent(event)
