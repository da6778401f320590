"""Every value of a record, each with its box and its lock."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from treeviz.engine.data.table import Field
from treeviz.engine.wording import counted
from treeviz.ui.panels.record.change import LockButton
from treeviz.ui.panels.record.editor import ValueEditor
from treeviz.ui.selection import Record
from treeviz.ui.widgets.fold import Fold
from treeviz.ui.widgets.text import ElidedLabel, label, named, row

_MOST_COLUMNS = 25  # past this, a search box finds the others
_BUILT_AT_ONCE = 5  # rows


class _ValueRow(QWidget):
    """Kept from one model to the next, since making the boxes again would hold up the window."""

    lock_set = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.column_name = ""
        self.name, self.editor, self._lock = ElidedLabel(), ValueEditor(), LockButton("")
        self.editor.setFixedWidth(116)
        self._lock.toggled.connect(self._set_lock)
        self.setLayout(row(self.name, None, self.editor, self._lock, spacing=4))

    def stand_for(self, name: str) -> None:
        self.editor.clearFocus()  # so that what was being typed does not pass to another column
        self.column_name = name
        self.name.setText(name)
        named(self.editor, f"value_{name}", name)
        self._lock.stand_for(name)

    def show_value(self, column: int, field: Field, record: Record, locked: Collection[str] | None) -> None:
        if field.name != self.column_name:
            self.stand_for(field.name)
        self.editor.show_value(column, field, record)
        with QSignalBlocker(self._lock):
            self._lock.setChecked(field.name in (locked or ()))
        self._lock.setVisible(locked is not None)

    def _set_lock(self, locked: bool) -> None:
        self.lock_set.emit(self.column_name, locked)


class ValuesFold(Fold):
    changed = Signal(int, float, str)  # the arguments of `Record.with_value`
    lock_set = Signal(str, bool)
    outdated = Signal()  # it was opened or searched, or has more rows to build: it wants `show_values` again

    def __init__(self) -> None:
        super().__init__("All values")
        named(self.header, "record_values", "All values")
        self._search = named(QLineEdit(placeholderText="Find a column"), "record_search", "Find a column")
        self._lines, self._rest = QVBoxLayout(), label(role="small", wrap=True)
        self._lines.setSpacing(3)
        self.body.addWidget(self._search)
        self.body.addLayout(self._lines)
        self.body.addWidget(self._rest)
        self._was_opened = False
        self._rows: list[_ValueRow] = []
        self._search.textChanged.connect(self.outdated)
        self.header.toggled.connect(self.outdated)

    def open_once(self) -> None:
        """Open it unasked, unless that has been done before."""
        if not self._was_opened:
            self._was_opened = True
            self.header.setChecked(True)

    def show_values(
        self, fields: Sequence[Field], first: Collection[int], record: Record, locked: Collection[str] | None
    ) -> None:
        """The columns in `first` lead, and the others follow in the table's order. Without a tree, nothing locks."""
        if not self.header.isChecked():
            return
        self._search.setVisible(len(fields) > _MOST_COLUMNS)
        wanted = self._search.text().casefold() * (len(fields) > _MOST_COLUMNS)
        found = [column for column, field in enumerate(fields) if wanted in field.name.casefold()]
        found.sort(key=lambda column: column not in first)
        listed = found[:_MOST_COLUMNS]
        for _ in range(min(len(listed) - len(self._rows), _BUILT_AT_ONCE)):
            self._add_row()
        for line, column in zip_longest(self._rows, listed[: len(self._rows)]):
            if column is not None:
                line.show_value(column, fields[column], record, locked)
            elif line.column_name:
                line.stand_for("")
            line.setVisible(column is not None)
        self._rest.setText(f"Search for the other {counted(len(found) - len(listed), 'column')}.")
        self._rest.setVisible(len(found) > len(listed))
        if len(self._rows) < len(listed):
            self.outdated.emit()

    def _add_row(self) -> None:
        line = _ValueRow()
        line.editor.changed.connect(self.changed)
        line.lock_set.connect(self.lock_set)
        self._lines.addWidget(line)
        self._rows.append(line)
