"""The dialog for priors and for the matrix of misclassification costs."""

import math
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QRadioButton, QTableWidget, QTableWidgetItem, QWidget

from treeviz.engine.errors import TreevizError
from treeviz.engine.learners.parameters import Form, Parameter
from treeviz.ui.widgets.dialog import Dialog
from treeviz.ui.widgets.text import label, named, tooltip

_MOST_FOR_COSTS = 100  # classes; it has a cell for each pair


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
        self._grid = self._make_grid(value if isinstance(value, dict) else {})
        self._grid.itemChanged.connect(self._typed)
        self._problem = label(role="bad", wrap=True)
        layout = self.body
        layout.addWidget(label(parameter.help, "muted", wrap=True))
        for choice in (*self._presets, self._own):
            layout.addWidget(choice)
            choice.setChecked(
                self._presets[choice] == value if choice in self._presets else isinstance(value, dict)
            )
            choice.toggled.connect(self._check)
        for widget in (self._grid, self._problem):
            layout.addWidget(widget)
        grid = self._grid
        width = grid.horizontalHeader().length() + grid.verticalHeader().sizeHint().width() + 50
        self.resize(min(max(width, 400), 900), min(grid.verticalHeader().length() + 240, 640))

    def _make_grid(self, given: dict[str, Any]) -> QTableWidget:
        classes = self._classes
        columns = [f"said {name}" for name in classes] if self._is_costs else ["Share"]
        grid = named(QTableWidget(len(classes), len(columns)), "class_grid", self.windowTitle())
        for place, titles in ((grid.setHorizontalHeaderItem, columns), (grid.setVerticalHeaderItem, classes)):
            for index, title in enumerate(titles):
                item = QTableWidgetItem(
                    self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 150)
                )
                item.setToolTip(tooltip(title))
                place(index, item)
        for line, true in enumerate(classes):
            for column in range(len(columns)):
                if self._is_costs:
                    number = given.get(true, {}).get(classes[column], float(line != column))
                else:
                    number = given.get(true, 1 / len(classes))
                item = QTableWidgetItem(f"{number:.10g}")
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                if self._is_costs and line == column:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                grid.setItem(line, column, item)
        grid.horizontalHeader().setMinimumSectionSize(80)
        grid.resizeColumnsToContents()
        return grid

    def _number(self, line: int, column: int) -> float:
        item = self._grid.item(line, column)
        text = item.text() if item else ""
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not 0 <= number < math.inf:
            raise ValueError(f"“{text}” is not a number of 0 or more, such as 5 or 0.25.")
        return number

    def value(self) -> Any:
        for choice, preset in self._presets.items():
            if choice.isChecked():
                return preset
        numbered = list(enumerate(self._classes))
        if self._is_costs:
            return {true: {said: self._number(line, at) for at, said in numbered} for line, true in numbered}
        shares = {name: self._number(line, 0) for line, name in numbered}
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
