"""One editor for each form of parameter, made from its declaration."""

import math
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSizePolicy, QSlider, QVBoxLayout, QWidget

from treeviz.engine.learners.parameters import AUTO, Form, Parameter
from treeviz.ui.turns import Turns
from treeviz.ui.widgets.settings.by_class import ClassDialog
from treeviz.ui.widgets.settings.numbers import RealBox, WholeBox
from treeviz.ui.widgets.text import ElidedLabel, button, label, menu_text, named, row, tooltip

_LABEL_WIDTH, _BOX_WIDTH = 76, 70


class Editor(QWidget):
    edited = Signal(str, object)  # the parameter's name and its new value

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(toolTip=tooltip(f"{parameter.name}: {parameter.help}"))
        self.parameter = parameter
        self.lines = QVBoxLayout(self)
        self.lines.setContentsMargins(0, 0, 0, 0)
        self.lines.setSpacing(2)

    def show_value(self, value: Any, used: Any) -> None:
        """Show the setting, without emitting. `used` is what the model has, which differs for "auto"."""
        raise NotImplementedError

    def _emit(self, value: Any) -> None:
        self.edited.emit(self.parameter.name, value)

    def _control(self, widget: QWidget, suffix: str = "") -> None:
        named(widget, self.parameter.name + suffix, self.parameter.label)
        widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Scrolling the panel must not turn the knobs that pass under the pointer.
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False


class ChoiceEditor(Editor):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self._box = QComboBox()
        self._box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._control(self._box)
        if parameter.none_label:
            self._box.addItem(parameter.none_label, None)
        for value, text in parameter.choices:
            self._box.addItem(text, value)
        self._box.currentIndexChanged.connect(lambda: self._emit(self._box.currentData()))
        title = label(parameter.label, "muted")
        title.setMinimumWidth(_LABEL_WIDTH)
        if title.sizeHint().width() > _LABEL_WIDTH or any(len(text) > 20 for _, text in parameter.choices):
            self.lines.addWidget(title)
            self.lines.addWidget(self._box)
        else:
            line = row(title, self._box)
            line.setStretch(1, 1)
            self.lines.addLayout(line)

    def show_value(self, value: Any, used: Any) -> None:
        with QSignalBlocker(self._box):
            self._box.setCurrentIndex(max(self._box.findData(value), 0))


class SwitchEditor(Editor):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self._box = QCheckBox(menu_text(parameter.label))
        self._control(self._box)
        self._box.toggled.connect(self._emit)
        self.lines.addWidget(self._box)

    def show_value(self, value: Any, used: Any) -> None:
        with QSignalBlocker(self._box):
            self._box.setChecked(bool(value))


class NumberEditor(Editor):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        whole = parameter.form is Form.INTEGER
        self._box = WholeBox(parameter) if whole else RealBox(parameter)
        words = self.fontMetrics().horizontalAdvance(parameter.none_label or "") + 18
        self._box.setFixedWidth(max(_BOX_WIDTH, words))
        self._control(self._box)
        self._box.valueChanged.connect(lambda: self._emit(self._box.setting))
        self._auto = QCheckBox("Auto")
        self._auto.setToolTip("Choose it by cross-validation")
        self._control(self._auto, "_auto")
        self._auto.setAccessibleName(f"{parameter.label}: choose automatically")
        self._auto.toggled.connect(lambda on: self._emit(AUTO if on else self._box.setting))
        self.lines.addLayout(row(label(parameter.label, wrap=True), self._auto, self._box))
        self.lines.itemAt(0).layout().setStretch(0, 1)  # type: ignore[union-attr]
        self._auto.setVisible(parameter.allows_auto)
        self._none_at = math.inf if whole else -math.inf
        self._stops = sorted([*parameter.steps, *[self._none_at] * bool(parameter.none_label)])
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setMaximum(len(self._stops) - 1)
        self._slider.setPageStep(2)
        self._control(self._slider, "_slider")
        self._slider.valueChanged.connect(self._slid)
        self.lines.addWidget(self._slider)
        self._slider.setVisible(bool(parameter.steps))

    def _slid(self, position: int) -> None:
        stop = self._stops[position]
        self._emit(self.parameter.check(None if stop == self._none_at else stop))

    def show_value(self, value: Any, used: Any) -> None:
        with QSignalBlocker(self._box), QSignalBlocker(self._slider), QSignalBlocker(self._auto):
            self._auto.setChecked(value == AUTO)
            number = used if value == AUTO else value
            if number == AUTO:
                return
            self._box.show_setting(number)
            place = self._none_at if number is None else number
            reached = [position for position, stop in enumerate(self._stops) if stop <= place]
            self._slider.setValue(reached[-1] if reached else 0)


class ByClassEditor(Editor):
    """Priors and costs, which are edited in a dialog."""

    def __init__(self, parameter: Parameter, classes: tuple[str, ...]) -> None:
        super().__init__(parameter)
        self._classes = classes
        self._value: Any = None
        self._button = button("", self._open, "link")
        self._control(self._button)
        self.lines.addLayout(row(ElidedLabel(parameter.label), None, self._button))

    def _open(self) -> None:
        dialog = ClassDialog(self.parameter, self._classes, self._value, self)
        dialog.accepted.connect(lambda: self._emit(dialog.value()))
        self.destroyed.connect(dialog.deleteLater)  # a fit that was on its way has brought other classes
        Turns(dialog).open(dialog)

    def show_value(self, value: Any, used: Any) -> None:
        self._value = value
        text = (
            self.parameter.none_label if value is None else "Balanced" if value == "balanced" else "Your own"
        )
        self._button.setText(f"{text}…")


def editor_for(parameter: Parameter, classes: tuple[str, ...]) -> Editor:
    match parameter.form:
        case Form.CHOICE:
            return ChoiceEditor(parameter)
        case Form.SWITCH:
            return SwitchEditor(parameter)
        case Form.INTEGER | Form.REAL:
            return NumberEditor(parameter)
        case Form.PRIORS | Form.COSTS:
            return ByClassEditor(parameter, classes)
