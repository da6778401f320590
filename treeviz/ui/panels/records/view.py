"""The virtual table of records, which asks only for the cells in view."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QTableView, QWidget

from treeviz.diagram.colours import class_colour
from treeviz.engine.arrays import Ints
from treeviz.engine.data.table import Kind
from treeviz.engine.wording import figure
from treeviz.ui import theme
from treeviz.ui.panels.records.listing import Listed, Listing, Part
from treeviz.ui.widgets.table import ALIGN, DISPLAY, LEFT, RIGHT, TIP, FixedHeader, Index
from treeviz.ui.widgets.text import named, tooltip

_SPOKEN = int(Qt.ItemDataRole.AccessibleTextRole)
_ROW_HEIGHT, _PAD, _SWATCH = 22, 7, 8
_MEASURED_COLUMNS, _MEASURED_ROWS, _WIDEST = 40, 12, 240


def cell_text(listed: Listed, row: int) -> str:
    """Empty where there is no value."""
    field, value = listed.column.field, listed.column.values.item(row)
    if value < 0 if field.kind.has_levels else math.isnan(value):
        return ""
    if listed.part is Part.VERDICT and field.levels:
        return f"{'✓✗'[int(value)]} {field.text(value)}"
    return (
        figure(value)
        if listed.part in (Part.PREDICTED, Part.VERDICT) and not field.levels
        else field.text(value)
    )


def _has_swatch(listed: Listed) -> bool:
    return listed.part in (Part.ACTUAL, Part.PREDICTED) and listed.column.field.kind.has_levels


class _Model(QAbstractTableModel):
    listing: Listing | None = None
    size = (0, 0)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.size[0]

    def columnCount(self, parent: Index | None = None) -> int:
        return self.size[1]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TIP, _SPOKEN) or self.listing is None:
            return None
        listed = self.listing.columns[index.column()]
        text = cell_text(listed, self.listing.order.item(index.row()))
        if role == DISPLAY:
            return text or "–"
        text = text or ("missing" if listed.part in (Part.CELL, Part.ACTUAL) else "")
        return tooltip(text) if role == TIP else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if (
            orientation != Qt.Orientation.Horizontal
            or self.listing is None
            or not 0 <= section < self.size[1]
        ):
            return None
        listed = self.listing.columns[section]
        if role == ALIGN:
            return RIGHT if listed.column.field.kind is Kind.NUMERIC else LEFT
        if role == TIP:
            return tooltip(listed.tip or listed.column.name)
        query = self.listing.query
        arrow = "" if listed.key != query.sort else "↓ " if query.falling else "↑ "
        return arrow + " ".join(listed.column.name.split()) if role == DISPLAY else None


def _ink(listed: Listed, row: int) -> str:
    colours = theme.palette()
    if listed.part is Part.VERDICT and listed.column.field.levels and listed.column.values[row] >= 0:
        return colours.bad if listed.column.values[row] else colours.good
    return colours.muted if listed.part in (Part.ROW, Part.LEAF) else colours.text


class RecordsView(QTableView):
    typed = Signal(str)  # the start of something to find

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        named(self, "records_table", "Records")
        self._model = _Model(self)
        self.setModel(self._model)
        self.setFont(theme.font(theme.SMALL_PIXELS))
        self.setCornerWidget(QWidget())
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = FixedHeader(Qt.Orientation.Horizontal, self)
        header.setFixedHeight(_ROW_HEIGHT + 2)
        self.setHorizontalHeader(header)
        header.setSectionsClickable(True)
        header.sectionPressed.disconnect()  # a click sorts, and selects nothing
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        # Sharing the table's selection, the header would visit every selected row each time it is painted.
        header.setSelectionModel(QItemSelectionModel(self._model, self))

    @property
    def listing(self) -> Listing | None:
        return self._model.listing

    def forget(self) -> None:
        self._model.beginResetModel()
        self._model.listing, self._model.size = None, (0, 0)
        self._model.endResetModel()

    def show_listing(self, listing: Listing) -> None:
        """The scroll position and the selection stay while the same rows are listed."""
        model, before = self._model, self.listing
        keys = [listed.key for listed in listing.columns]
        same_columns = before is not None and keys == [listed.key for listed in before.columns]
        if before is not None and same_columns and before.order is listing.order:
            model.listing = listing
            self.viewport().update()
        else:
            model.beginResetModel()
            model.listing, model.size = listing, (len(listing.order), len(keys))
            model.endResetModel()
            self.verticalScrollBar().setValue(0)
        if before is None or not same_columns or before.data is not listing.data:
            self._fit_columns(listing)
        header, query = self.horizontalHeader(), listing.query
        header.blockSignals(True)
        order = Qt.SortOrder.DescendingOrder if query.falling else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(keys.index(query.sort) if query.sort in keys else -1, order)
        header.blockSignals(False)
        header.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """All cells in one call: Qt would come back to Python seven times for each."""
        listing, area, colours = self.listing, event.rect(), theme.palette()
        if listing is None or (top := self.rowAt(area.top())) < 0 or (left := self.columnAt(area.left())) < 0:
            return
        bottom, right = (
            self.rowAt(area.bottom()) % len(listing.order),
            self.columnAt(area.right()) % len(listing.columns),
        )
        rows = [(self.rowViewportPosition(at), listing.order.item(at)) for at in range(top, bottom + 1)]
        selection, metrics = self.selectionModel(), self.fontMetrics()
        with QPainter(self.viewport()) as painter:
            for at, (y, _) in enumerate(rows, top):
                if selection.isSelected(self._model.index(at, 0)):
                    painter.fillRect(area.left(), y, area.width(), _ROW_HEIGHT, QColor(colours.accent_soft))
            for place in range(left, right + 1):
                listed = listing.columns[place]
                x, width = self.columnViewportPosition(place) + _PAD, self.columnWidth(place) - 2 * _PAD
                inset = _SWATCH + 5 if _has_swatch(listed) else 0
                side = RIGHT if listed.column.field.kind is Kind.NUMERIC else LEFT
                for y, row in rows:
                    if inset and 0 <= (code := int(listed.column.values[row])) < len(
                        listing.data.schema.classes
                    ):
                        painter.fillRect(
                            x, y + (_ROW_HEIGHT - _SWATCH) // 2, _SWATCH, _SWATCH, QColor(class_colour(code))
                        )
                    text = " ".join(cell_text(listed, row)[:300].split())
                    painter.setPen(QColor(_ink(listed, row) if text else colours.faint))
                    shown = metrics.elidedText(text or "–", Qt.TextElideMode.ElideRight, width - inset)
                    painter.drawText(QRect(x + inset, y, width - inset, _ROW_HEIGHT), side, shown)
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(QColor(colours.path))
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    def _fit_columns(self, listing: Listing) -> None:
        advance = self.fontMetrics().horizontalAdvance
        rows = (
            np.linspace(0, len(listing.data) - 1, min(_MEASURED_ROWS, len(listing.data))).astype(int).tolist()
        )
        for place, listed in enumerate(listing.columns[:_MEASURED_COLUMNS]):
            texts = [
                *listed.column.field.levels[:_MEASURED_ROWS],
                *(cell_text(listed, row) for row in rows),
                "",
            ]
            cells = advance(max(texts, key=len)) + (
                36 if _has_swatch(listed) or listed.part is Part.VERDICT else 22
            )
            self.setColumnWidth(place, min(_WIDEST, max(cells, advance(listed.column.name) + 28)))

    def keyboardSearch(self, search: str) -> None:
        """Qt would ask for every row's text, on the GUI thread."""
        if search.strip() and search.isprintable():
            self.typed.emit(search)

    def selected_rows(self) -> Ints:
        """As rows of the dataset, in the order of the list."""
        if self.listing is None:
            return np.empty(0, np.int32)
        chosen = np.zeros(len(self.listing.order), bool)
        for span in self.selectionModel().selection().toList():
            chosen[span.top() : span.bottom() + 1] = True
        return self.listing.order[chosen]

    def highlight(self, row: int | None) -> None:
        """Select a row of the dataset and bring it into view, if it is listed."""
        places = (
            np.flatnonzero(self.listing.order == row) if self.listing and row is not None else np.empty(0)
        )
        if not len(places):
            self.clearSelection()
            return
        index: QModelIndex = self._model.index(int(places[0]), max(0, self.columnAt(0)))
        flags = QItemSelectionModel.SelectionFlag
        across = self.horizontalScrollBar().value()
        self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
        self.scrollTo(index)
        self.horizontalScrollBar().setValue(across)
