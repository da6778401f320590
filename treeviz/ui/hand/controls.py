"""The two ways of shaping a split: dragging a threshold, and moving levels between branches."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPointF,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPixmap

from treeviz.engine.arrays import Floats
from treeviz.engine.data.table import Field
from treeviz.engine.explain.distribution import Distribution
from treeviz.engine.tree.split import NO_BRANCH, Split
from treeviz.engine.wording import amount, figure
from treeviz.ui.widgets.bars import paint_shares
from treeviz.ui.widgets.histogram import Histogram
from treeviz.ui.widgets.table import Index
from treeviz.ui.widgets.text import tooltip

_FIRST_BRANCH = 2  # after the level's name and its rows
_SHARES_SIZE = QSize(64, 8)


class CutHistogram(Histogram):
    """Dragging, or the arrow keys, move the nearest cut among the thresholds that lie between values."""

    moved = Signal(float, float)  # the cut as it was, and as it is now

    def __init__(self) -> None:
        super().__init__("cut_histogram", "Threshold: drag it, or use the arrow keys")
        self.setFixedHeight(230)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.thresholds: Floats = np.empty(0)
        self.cuts: tuple[float, ...] = ()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        bars = self.distribution
        if bars is None or not len(self.thresholds) or event.buttons() != Qt.MouseButton.LeftButton:
            return
        value = np.interp(
            event.position().x() / self.values_width, np.linspace(0, 1, len(bars.edges)), bars.edges
        )
        new = float(self.thresholds[np.abs(self.thresholds - value).argmin()])
        self.moved.emit(min(self.cuts, key=lambda cut: abs(cut - new), default=new), new)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right) or not self.cuts:
            super().keyPressEvent(event)
            return
        cut, is_left = self.cuts[0], event.key() == Qt.Key.Key_Left
        beyond = (
            self.thresholds[self.thresholds < cut][-1:] if is_left else self.thresholds[self.thresholds > cut]
        )
        if len(beyond):
            self.moved.emit(cut, float(beyond[0]))


def regrouped(split: Split, branches: dict[int, int]) -> Split:
    """The split with levels sent to these branches, renumbered so that none is left with nothing."""
    used = sorted({*branches.values(), split.missing} - {NO_BRANCH})
    number, codes = {branch: place for place, branch in enumerate(used)}, sorted(branches)
    keys, renumbered = tuple(map(float, codes)), tuple(number[branches[code]] for code in codes)
    return replace(split, keys=keys, branches=renumbered, missing=number.get(split.missing, NO_BRANCH))


def with_cuts(split: Split, cuts: list[float]) -> Split:
    made = Split.at(split.column, *sorted(set(cuts)), test=split.test)
    return replace(made, missing=min(split.missing, made.fan))


def _shares_picture(counts: Floats) -> QPixmap:
    picture = QPixmap(_SHARES_SIZE * 3)
    picture.setDevicePixelRatio(3)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        paint_shares(painter, QRectF(QPointF(), _SHARES_SIZE), counts)
    return picture


class LevelGrid(QAbstractTableModel):
    """A line for each level at the node, and a column of ticks for each branch and for a new one."""

    regrouped = Signal(object)  # the new Split

    _split: Split | None = None
    _levels: tuple[tuple[int, str, float], ...] = ()  # code, name, rows
    _bars: Distribution | None = None
    _width = 0

    def show_split(self, split: Split, bars: Distribution, field: Field) -> None:
        codes, self._bars = bars.levels.tolist(), bars
        levels = tuple(
            zip(codes, (field.levels[code] for code in codes), bars.counts.sum(axis=1).tolist(), strict=True)
        )
        self._branches = {int(key): branch for key, branch in zip(split.keys, split.branches, strict=True)}
        width = _FIRST_BRANCH + split.fan + 1
        if (levels, width) == (self._levels, self._width):
            self._split = split
            self.dataChanged.emit(self.index(0, 0), self.index(len(levels) - 1, self.columnCount() - 1))
        else:
            self.beginResetModel()
            self._split, self._levels, self._width = split, levels, width
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._levels)

    def columnCount(self, parent: Index | None = None) -> int:
        return self._width

    def match(self, start: Index, role: int, value: Any, *_: Any, **__: Any) -> list[QModelIndex]:
        """Typing goes to the next level that begins so, in any column. Qt would ask for each cell in turn."""
        typed, count = value.casefold(), len(self._levels)
        rows = (row % count for row in range(start.row(), start.row() + count))
        found = (row for row in rows if self._levels[row][1].casefold().startswith(typed))
        return [self.index(row, start.column()) for row in islice(found, 1)]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignLeft
        if role != Qt.ItemDataRole.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        if section < _FIRST_BRANCH:
            return ("Level", "Rows")[section]
        return "New" if section == self.columnCount() - 1 else f"Branch {section - _FIRST_BRANCH + 1}"

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() >= _FIRST_BRANCH else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        code, name, rows = self._levels[index.row()]
        if index.column() >= _FIRST_BRANCH:
            is_here = self._branches.get(code) == index.column() - _FIRST_BRANCH
            state = Qt.CheckState.Checked if is_here else Qt.CheckState.Unchecked
            return state if role == Qt.ItemDataRole.CheckStateRole else None
        assert self._bars is not None
        means = self._bars.means
        if role == Qt.ItemDataRole.DisplayRole:
            mean = "" if means is None else f", mean {figure(means[index.row()])}"
            return (name, amount(rows) + mean)[index.column()]
        if role == Qt.ItemDataRole.DecorationRole and index.column() and means is None:
            return _shares_picture(self._bars.counts[index.row()])
        return tooltip(name) if role == Qt.ItemDataRole.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        assert self._split is not None
        moved = {self._levels[index.row()][0]: index.column() - _FIRST_BRANCH}
        self.regrouped.emit(regrouped(self._split, self._branches | moved))
        return True
