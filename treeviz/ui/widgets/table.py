"""A sortable table of results, which exports itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from treeviz.engine.watch import paced
from treeviz.ui import theme
from treeviz.ui.turns import Turns
from treeviz.ui.widgets.saving import Columns, add_table_actions
from treeviz.ui.widgets.text import named, popup_menu, tooltip

Index = QModelIndex | QPersistentModelIndex
# Qt asks a model seven questions about each cell that it paints, and looking these up would take most of the time.
_ROLE = Qt.ItemDataRole
DISPLAY, ALIGN, TIP = int(_ROLE.DisplayRole), int(_ROLE.TextAlignmentRole), int(_ROLE.ToolTipRole)
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_HAS_TEXT = QStyleOptionViewItem.ViewItemFeature.HasDisplay
_WIDEST = 320
_RULE_LINES = 8
_MEASURED_ROWS, _MOST_SEARCHED = 30, 1_000
_PADDING = 15  # Qt's margins and the style sheet's, on both sides of a cell


@dataclass(frozen=True, eq=False)
class Series:
    """One column. Values are sorted and exported as they are, and shown through `text`."""

    title: str
    values: Any  # a sequence or an array; it may compute its items on demand
    text: Callable[[Any], str] = str
    tip: str = ""
    numeric: bool = True  # aligned right

    def shown(self, row: int) -> str:
        value = self.values[row]
        return "" if value is None else self.text(value)


def _columns(series: Sequence[Series], order: Sequence[int]) -> Columns:
    def cells(values: Any) -> Iterator[Any]:
        return islice(values, len(order)) if isinstance(order, range) else map(values.__getitem__, order)

    return {each.title: list(paced(cells(each.values))) for each in series}


class _Model(QAbstractTableModel):
    series: Sequence[Series] = ()
    order: Sequence[int] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.series)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TIP, ALIGN):
            return None
        series = self.series[index.column()]
        if role == ALIGN:
            return RIGHT if series.numeric else LEFT
        text = series.shown(self.order[index.row()])
        return text if role == DISPLAY else tooltip(text)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self.series):
            return None
        series = self.series[section]
        if role == ALIGN:
            return RIGHT if series.numeric else LEFT
        return series.title if role == DISPLAY else tooltip(series.tip) if role == TIP else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self.order = range(len(self.series[0].values) if self.series else 0)
        if 0 <= column < len(self.series):
            values, falling = self.series[column].values, order == Qt.SortOrder.DescendingOrder
            if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
                self.order = np.argsort(-values.astype(float) if falling else values, kind="stable").tolist()
            else:
                cells = [values[row] for row in self.order]
                known = [row for row, cell in enumerate(cells) if cell is not None and cell == cell]
                blank = sorted(set(self.order) - set(known))
                self.order = sorted(known, key=cells.__getitem__, reverse=falling) + blank
        self.endResetModel()


class FixedHeader(QHeaderView):
    """For a header whose height or width is set. Qt would measure hundreds of names all the same."""

    def sizeHint(self) -> QSize:
        return self.minimumSize()


class _Cells(QStyledItemDelegate):
    def __init__(self, model: _Model, parent: QTableView) -> None:
        super().__init__(parent)
        self._model = model

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        """In one call: Qt would come back to Python seven times."""
        option.text = self._model.data(index).replace("\n", "\u2028")
        option.displayAlignment = self._model.data(index, ALIGN)
        option.features |= _HAS_TEXT


class ResultTable(QTableView):
    """Rows are named by their place in the series, however they are sorted."""

    chosen = Signal(int)  # a click, or Enter
    menu_opening = Signal(QMenu, int)  # add actions for a row, which is -1 outside the rows

    def __init__(self, name: str, accessible: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        named(self, name, accessible)
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self._model, self))
        self.setFont(theme.font(theme.SMALL_PIXELS))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(22)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.clicked.connect(self._choose)

    @property
    def series(self) -> Sequence[Series]:
        return self._model.series

    def set_series(self, series: Sequence[Series]) -> None:
        header, place = self.horizontalHeader(), self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.series, self._model.order = series, ()
        self._model.endResetModel()
        self._model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        header.setStretchLastSection(bool(series) and not series[-1].numeric)
        for column in range(len(series) - header.stretchLastSection()):
            width = max(self.cells_width(column) + 10, header.sectionSizeHint(column))
            self.setColumnWidth(column, min(width, _WIDEST))
        self.verticalScrollBar().setValue(place)

    def cells_width(self, column: int) -> int:
        """What the first rows need. Qt's own measure comes back to Python seven times for each cell."""
        series, advance = self.series[column], self.fontMetrics().horizontalAdvance
        texts = {series.shown(row) for row in self._model.order[:_MEASURED_ROWS]}
        return max(map(advance, texts), default=0) + _PADDING

    def keyboardSearch(self, search: str) -> None:
        if len(self._model.order) <= _MOST_SEARCHED:  # Qt asks for every row's text
            super().keyboardSearch(search)

    def select(self, row: int | None) -> None:
        """Highlight a row, without emitting `chosen`."""
        if row is None or row not in self._model.order:
            self.clearSelection()
        else:
            self.selectRow(self._model.order.index(row))

    def columns(self) -> Columns:
        return _columns(self.series, self._model.order)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self._model.order[index.row()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, index = popup_menu(self), self.indexAt(event.pos())
        self.menu_opening.emit(menu, self._model.order[index.row()] if index.isValid() else -1)
        menu.addSeparator()
        order = self._model.order
        add_table_actions(menu, self, partial(_columns, self.series, order), len(order) * len(self.series))
        menu.popup(event.globalPos())


class _RuleCells(_Cells):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.column() < len(self._model.series) - 1:  # only the rule wraps
            option.features &= ~QStyleOptionViewItem.ViewItemFeature.WrapText
            option.textElideMode = Qt.TextElideMode.ElideMiddle

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        narrower = QStyleOptionViewItem(option)
        narrower.rect.setWidth(option.rect.width() - 8)  # Qt wraps without the style sheet's padding
        return super().sizeHint(narrower, index)


class RuleTable(ResultTable):
    """Its last column holds rules, which wrap."""

    def __init__(self, name: str, accessible: str) -> None:
        super().__init__(name, accessible)
        self.setItemDelegate(_RuleCells(self._model, self))
        self.setWordWrap(True)
        self._turns = Turns(self)
        for signal in (
            self._model.modelReset,
            self.horizontalHeader().sectionResized,
            self.verticalScrollBar().valueChanged,
            self.verticalScrollBar().rangeChanged,
        ):
            signal.connect(self._wrap_soon)

    def _wrap_soon(self) -> None:
        self._turns.queue(self._wrap_rules)

    def _wrap_rules(self) -> None:
        """Only the rows in view are measured, since a tree can have 100,000 leaves."""
        row, most = self.rowAt(0), _RULE_LINES * self.fontMetrics().height()
        while 0 <= row < self._model.rowCount() and self.rowViewportPosition(row) < self.viewport().height():
            self.setRowHeight(row, min(self.sizeHintForRow(row), most) + 6)
            row += 1
