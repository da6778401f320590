"""The box in which one of a record's values is changed."""

import math
from functools import cache

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView

from treeviz.engine.data.conform import parse_value
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.errors import TreevizError
from treeviz.engine.explain.phrases import value_text
from treeviz.ui import theme
from treeviz.ui.selection import Record
from treeviz.ui.widgets.text import set_role, tooltip

_MOST_CHARACTERS = 1_000_000  # Qt's default would cut a long level short


def _same(first: float, second: float) -> bool:
    return first == second or (math.isnan(first) and math.isnan(second))


@cache
def _arrow_icon() -> QIcon:
    return QIcon(theme.icon("down").pixmap(10))


class ValueEditor(QLineEdit):
    """Each keystroke that leaves a value is emitted. A category offers its levels, and takes a new one too."""

    changed = Signal(int, float, str)  # the arguments of `Record.with_value`

    def __init__(self) -> None:
        super().__init__(placeholderText="missing", maxLength=_MOST_CHARACTERS)
        self.setFont(theme.font(theme.SMALL_PIXELS))
        self.setFixedHeight(24)
        self.column, self.field = -1, Field("", Kind.NUMERIC)
        self._value, self._text, self._edited = math.nan, "", False
        self._levels, self._is_listed = QStringListModel(self), False
        self._choices = QCompleter(self._levels, self)
        self._choices.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._choices.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(self._choices)
        self._choices.activated.connect(self._take)
        self._choices.highlighted.connect(self._take)
        self._arrow = self.addAction(_arrow_icon(), QLineEdit.ActionPosition.TrailingPosition)
        self._arrow.setVisible(False)
        self._arrow.triggered.connect(self._offer_levels)
        self.textEdited.connect(self._take_while_typing)
        self.returnPressed.connect(self._finish)

    def show_value(self, column: int, field: Field, record: Record) -> None:
        value = float(record.values[column])
        if field is not self.field:
            self._is_listed = False
            self._arrow.setVisible(field.kind.has_levels)
            self.setAlignment(Qt.AlignmentFlag.AlignLeft if field.levels else Qt.AlignmentFlag.AlignRight)
            self.setAccessibleName(field.name)
        typing = self.hasFocus() and column == self.column and _same(value, self._value)
        self.column, self.field, self._value, self._edited = column, field, value, column in record.edited
        self._text = "" if math.isnan(value) else record.unseen.get(column) or value_text(field, value)
        if not typing:
            self._restore()
        if self.hasFocus():
            self._list_levels()

    def _list_levels(self) -> None:
        """Only when they are wanted, since there may be very many."""
        if not self._is_listed:
            self._is_listed = True
            if self.field.levels and isinstance(popup := self._choices.popup(), QListView):
                popup.setUniformItemSizes(True)  # or Qt measures every level
            self._levels.setStringList(self.field.levels)

    def take_over(self, other: "ValueEditor") -> None:
        """Go on with the typing that began in another box of the same column."""
        text, cursor = other.text(), other.cursorPosition()
        self.setFocus()
        self.setText(text)
        self.setCursorPosition(cursor)

    def _restore(self) -> None:
        self.setText(self._text)
        self.setCursorPosition(0)
        self._mark("")

    def _mark(self, problem: str) -> None:
        set_role(self, "wrong" if problem else "edited" * self._edited)
        hint = f"{self.field.name}: {self._text or 'missing'}\nType another value to see what would happen."
        self.setToolTip(tooltip(problem or hint))

    def _take_while_typing(self, text: str) -> None:
        if not self.field.kind.has_levels or text in self.field.levels:  # half a name is not a new level
            self._take(text)

    def _take(self, text: str) -> None:
        try:
            value = parse_value(self.field, text)
        except TreevizError as error:
            self._mark(str(error))
            return
        unseen = text.strip() if self.field.kind.has_levels and value >= len(self.field.levels) else ""
        if not _same(value, self._value) or (unseen and unseen != self._text):
            self._value, self._text, self._edited = value, text, True
            self.changed.emit(self.column, value, unseen)
        self._mark("")

    def _finish(self) -> None:
        if self.text() != self._text:
            self._take(self.text())

    def _offer_levels(self) -> None:
        self.setFocus()
        self._list_levels()
        self._choices.setCompletionPrefix("")
        self._choices.complete()
        if (popup := self._choices.popup()) is not None and self._value < len(self.field.levels):
            popup.setCurrentIndex(popup.model().index(int(self._value), 0))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._list_levels()
        super().focusInEvent(event)
        if self.field.kind.has_levels and (popup := self._choices.popup()) is not None:
            popup.setStyleSheet(f"QListView {{ border: 1px solid {theme.palette().border}; padding: 3px; }}")

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()
            self._restore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.field.kind.has_levels:
            self._offer_levels()
        else:
            super().keyPressEvent(event)
