"""The dialog for priors and for the matrix of misclassification costs."""

import heapq
import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QRadioButton, QTableView, QWidget

from treeviz.engine.errors import TreevizError
from treeviz.engine.learners.parameters import Form, Parameter
from treeviz.ui.widgets.dialog import Dialog
from treeviz.ui.widgets.table import ALIGN, DISPLAY, TIP, FixedHeader, Index
from treeviz.ui.widgets.text import label, named, tooltip

_MOST_FOR_COSTS = 100  # classes; it has a cell for each pair
_MEASURED, _WIDEST_NAME, _PADDING = 30, 150, 20
_EDIT, _CENTRE = int(Qt.ItemDataRole.EditRole), Qt.AlignmentFlag.AlignCenter
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"“{text}” is not a number of 0 or more, such as 5 or 0.25.")
    return number


class _Numbers(QAbstractTableModel):
    """A row for each class, with its share or with the cost of each answer."""

    def __init__(
        self, classes: tuple[str, ...], is_costs: bool, given: dict[str, Any], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._classes, self._is_costs = classes, is_costs
        self._typed: dict[tuple[int, int], str] = {}
        if is_costs:
            self._given = [
                [given.get(true, {}).get(said, float(true != said)) for said in classes] for true in classes
            ]
        else:
            self._given = [[given.get(name, 1 / len(classes))] for name in classes]

    def rows(self) -> list[list[float]]:
        rows = [list(row) for row in self._given]
        for (line, column), text in sorted(self._typed.items()):
            rows[line][column] = _number(text)
        return rows

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._given)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._given[0])

    def flags(self, index: Index) -> Qt.ItemFlag:
        if self._is_costs and index.row() == index.column():
            return Qt.ItemFlag.NoItemFlags
        return _EDITABLE

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role in (DISPLAY, _EDIT):
            line, column = index.row(), index.column()
            digits = 10 if role == _EDIT or self._is_costs else 4
            return self._typed.get((line, column), f"{self._given[line][column]:.{digits}g}")
        return _CENTRE if role == ALIGN else None

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.data(index, _EDIT):
            self._typed[index.row(), index.column()] = value
            self.dataChanged.emit(index, index)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TIP):
            return None
        title = self._classes[section]
        if orientation == Qt.Orientation.Horizontal:
            title = f"said {title}" if self._is_costs else "Share"
        return title if role == DISPLAY else tooltip(title)


class ClassDialog(Dialog):
    def __init__(self, parameter: Parameter, classes: tuple[str, ...], value: Any, parent: QWidget) -> None:
        if parameter.form is Form.COSTS and len(classes) > _MOST_FOR_COSTS:
            raise TreevizError(
                f"The table of costs is for at most {_MOST_FOR_COSTS} classes, and the target has {len(classes):,}. "
                "Give the costs in Python or on the command line."
            )
        super().__init__(parent, f"{parameter.name}_dialog", parameter.label)
        self._classes, self._is_costs = classes, parameter.form is Form.COSTS
        self._presets: dict[QRadioButton, Any] = {QRadioButton(parameter.none_label or "None"): None}
        if not self._is_costs:
            self._presets[QRadioButton("Balanced: every class counts the same")] = "balanced"
        self._own = QRadioButton("Your own:")
        self._numbers = _Numbers(classes, self._is_costs, value if isinstance(value, dict) else {}, self)
        self._numbers.dataChanged.connect(self._typed)
        grid = self._make_grid()
        self._problem = label(role="bad", wrap=True)
        layout = self.body
        layout.addWidget(label(parameter.help, "muted", wrap=True))
        for choice in (*self._presets, self._own):
            layout.addWidget(choice)
            choice.setChecked(
                self._presets[choice] == value if choice in self._presets else isinstance(value, dict)
            )
            choice.toggled.connect(self._check)
        for widget in (grid, self._problem):
            layout.addWidget(widget)
        width = grid.horizontalHeader().length() + grid.verticalHeader().sizeHint().width() + 50
        self.resize(min(max(width, 400), 900), min(grid.verticalHeader().length() + 240, 640))

    def _make_grid(self) -> QTableView:
        grid = named(QTableView(), "class_grid", self.windowTitle())
        grid.setHorizontalHeader(above := FixedHeader(Qt.Orientation.Horizontal, grid))
        grid.setVerticalHeader(beside := FixedHeader(Qt.Orientation.Vertical, grid))
        metrics = self.fontMetrics()
        longest = heapq.nlargest(_MEASURED, self._classes, len)
        names = min(max(map(metrics.horizontalAdvance, longest)), _WIDEST_NAME) + _PADDING
        beside.setFixedWidth(names)
        above.setFixedHeight(metrics.height() + 12)
        above.setDefaultSectionSize(max(110, (names + metrics.horizontalAdvance("said ")) * self._is_costs))
        for header in (above, beside):
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        grid.setModel(self._numbers)
        return grid

    def value(self) -> Any:
        for choice, preset in self._presets.items():
            if choice.isChecked():
                return preset
        rows = zip(self._classes, self._numbers.rows(), strict=True)
        if self._is_costs:
            return {true: dict(zip(self._classes, costs, strict=True)) for true, costs in rows}
        shares = {name: share for name, [share] in rows}
        if not (total := sum(shares.values())):
            raise ValueError("At least one class needs a share above 0.")
        return {name: share / total for name, share in shares.items()}

    def _typed(self) -> None:
        self._own.setChecked(True)
        self._check()

    def _check(self) -> None:
        try:
            self.value()
            self._problem.clear()
        except ValueError as error:
            self._problem.setText(str(error))
        self.ok.setEnabled(not self._problem.text())
