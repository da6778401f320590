"""The confusion matrix, whose cells can be chosen."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from treeviz.diagram.reading_order import left_to_right
from treeviz.diagram.text import shorten
from treeviz.engine.arrays import Floats
from treeviz.engine.evaluation.figures import Part, Subject, rows_where
from treeviz.engine.evaluation.scored import Scored
from treeviz.engine.watch import paced
from treeviz.engine.wording import amount
from treeviz.ui import theme
from treeviz.ui.selection import RowSet
from treeviz.ui.widgets.saving import Columns, add_picture_actions, add_table_actions
from treeviz.ui.widgets.table import RIGHT, FixedHeader, Index
from treeviz.ui.widgets.text import label, named, popup_menu, tooltip
from treeviz.ui.workspace import Workspace

_SMALLEST, _LARGEST = QSize(26, 20), QSize(110, 64)
_WIDEST_NAME, _LEAST_HEAD = 92, 56
_ALWAYS_WHOLE = 4  # with more classes, those that neither occur nor are predicted are left out
_NEW_CLASS = "a new class"


def _columns(cells: Floats, names: Sequence[str]) -> Columns:
    said = {f"said {name}": values.tolist() for name, values in paced(zip(names, cells.T, strict=False))}
    return {"true class": list(names[: len(cells)]), **said}


class _Cells(QAbstractTableModel):
    cells: Floats = np.zeros((0, 0))
    classes: Sequence[str] = ()
    heading: Callable[[int, bool], str] | None = None  # of a row or, with True, of a column

    def rowCount(self, parent: Index | None = None) -> int:
        return self.cells.shape[0]

    def columnCount(self, parent: Index | None = None) -> int:
        return self.cells.shape[1]

    def title(self, true: int, said: int) -> str:
        return f"{self.classes[true]}, said {self.classes[said]}"

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text = amount(self.cells[index.row(), index.column()])
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        words = f"{self.title(index.row(), index.column())}: {text}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{words}\nClick to list the records.")
        return words if role == Qt.ItemDataRole.AccessibleTextRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if not 0 <= section < self.cells.shape[across]:
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{'Predicted' if across else 'Truly'} {self.classes[section]}")
        return self.heading(section, across) if self.heading and role == Qt.ItemDataRole.DisplayRole else None


class _CellDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, text, area = (
            theme.palette(),
            index.data(),
            QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5),
        )
        right, empty = index.row() == index.column(), text == "0"
        lit = option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.accent) if lit else QColor(Qt.GlobalColor.transparent))
        painter.setBrush(
            QColor(colours.raised if empty else colours.good_soft if right else colours.bad_soft)
        )
        painter.drawRoundedRect(area, 5, 5)
        for pixels in (14, 12, 10, 8)[area.height() < 30 :]:
            painter.setFont(theme.font(pixels, bold=not empty))
            if painter.fontMetrics().horizontalAdvance(text) <= area.width() - 2:
                break
        painter.setPen(QColor(colours.faint if empty else colours.text))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()


class ConfusionMatrix(QTableView):
    """True classes down the side, predicted ones along the top."""

    chosen = Signal(int, int)  # the true class, and the predicted one

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        named(self, name, "Confusion matrix")
        self.setHorizontalHeader(FixedHeader(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(FixedHeader(Qt.Orientation.Vertical, self))
        self._cells = _Cells(self)
        self.setModel(self._cells)
        self.setItemDelegate(_CellDelegate(self))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
            header.setMinimumSectionSize(10)
            header.setStyleSheet(
                "QHeaderView { font-size: 11px; } QHeaderView::section { border: none; padding: 1px 0; }"
            )
        self.verticalHeader().setDefaultAlignment(RIGHT)
        self.verticalHeader().setStyleSheet(
            "QHeaderView { font-size: 11px; } QHeaderView::section { padding: 0 4px 0 0; }"
        )
        self._codes: list[int] = []
        self._said = label("said:", "small")
        self._said.setStyleSheet("font-size: 11px")
        self._said.setParent(self)
        self._said.setAlignment(RIGHT)
        self.clicked.connect(self._choose)

    @property
    def cells(self) -> Floats:
        return self._cells.cells

    def sizeHint(self) -> QSize:
        return QSize(220, 130)

    def show_rows(self, scored: Scored) -> None:
        current = self.currentIndex()
        self._cells.beginResetModel()
        cells, names = scored.confusion, (*scored.schema.classes, _NEW_CLASS)
        used = np.flatnonzero(cells.any(axis=1) | np.append(cells.any(axis=0), False)[: len(cells)])
        self._codes = used.tolist() if len(cells) > _ALWAYS_WHOLE and len(used) else list(range(len(cells)))
        self._cells.cells = cells[
            np.ix_(self._codes, [code for code in self._codes if code < cells.shape[1]])
        ]
        self._cells.classes = [names[code] for code in self._codes]
        self._cells.heading = None
        self._cells.endResetModel()
        self.setCurrentIndex(self._cells.index(current.row(), current.column()))
        self._fit_cells()

    def _fit_cells(self) -> None:
        down, across = self.cells.shape
        if not across:
            return
        width, names = QFontMetrics(theme.font(11)).horizontalAdvance, self._cells.classes[:down]
        widest = max(map(width, names[:200]))
        wanted = min(widest + 14, _WIDEST_NAME, self.width() // 3)
        narrow = max((self.width() - wanted) // across, _SMALLEST.width())
        # Columns too narrow for even part of a name are numbered, and the rows say which is which.
        numbered = narrow < min(widest + 4, _LEAST_HEAD)
        side = wanted + 16 * numbered
        room = QSize((self.width() - side) // across, (self.height() - 20) // down)
        size = room.boundedTo(_LARGEST).expandedTo(_SMALLEST)
        self.verticalHeader().setFixedWidth(side)
        self.horizontalHeader().setFixedHeight(20)
        self.horizontalHeader().setDefaultSectionSize(size.width())
        self.verticalHeader().setDefaultSectionSize(size.height())
        says = across < 10 and all(width(f"said {name}") <= size.width() - 2 for name in names[:across])

        def name(place: int, is_head: bool) -> str:
            if is_head and (numbered or says):
                return str(place + 1) if numbered else f"said {names[place]}"
            if is_head:
                return shorten(names[place], size.width() - 8, width, names)
            short = shorten(names[place], wanted - 12, width, names)
            return left_to_right(short + f"  {place + 1}" * numbered)

        self._cells.heading = cache(name)
        self._said.setGeometry(0, 0, side - 4, 20)
        self._said.setVisible(not says)
        self.updateGeometries()
        self.verticalHeader().viewport().update()
        self.horizontalHeader().viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_cells()

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self._codes[index.row()], self._codes[index.column()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def paint_picture(self, painter: QPainter, _: QRectF) -> None:
        QWidget.render(self, painter, QPoint())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = popup_menu(self)
        add_picture_actions(menu, self, self.paint_picture)
        add_table_actions(menu, self, partial(_columns, self.cells, self._cells.classes), self.cells.size)
        menu.popup(event.globalPos())


def list_records(
    workspace: Workspace,
    subject: Subject,
    part: Part,
    scored: Scored,
    true: int | None = None,
    said: int | None = None,
) -> None:
    """List one cell's records or, with no cell, all that were wrong."""
    classes = (*scored.schema.classes, _NEW_CLASS)
    which = "misclassified" if scored.schema.classes else "largest errors first"
    if true is not None and said is not None:
        which = f"{classes[true]}, said {classes[said]}"
    title = f"{subject.name}, {part}: {which}"
    workspace.request(
        "fit:list", lambda _: RowSet(part.source, rows_where(scored, true, said), title), workspace.list_rows
    )
