"""The reading preview: every decision about a file, with the table that results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from treeviz.engine.data.conform import conform
from treeviz.engine.data.dataset import Roles
from treeviz.engine.data.dates import ORDER_NAMES
from treeviz.engine.data.options import SEPARATORS, ReadOptions
from treeviz.engine.data.read import PASTED_NAME, is_delimited, read_pasted, read_table, sheet_names
from treeviz.engine.data.roles import guess_roles, make_dataset
from treeviz.engine.data.summary import KIND_NAMES
from treeviz.engine.data.table import Column, Kind, Table
from treeviz.engine.errors import TreevizError
from treeviz.engine.models.model import Model
from treeviz.engine.study import Study
from treeviz.engine.watch import Watch
from treeviz.engine.wording import counted
from treeviz.ui.widgets.dialog import Dialog
from treeviz.ui.widgets.table import ResultTable, Series
from treeviz.ui.widgets.text import label, named, row, set_role
from treeviz.ui.workspace import Workspace

_ROWS, _COLUMNS, _CHARACTERS = 100, 40, 200  # shown; with the wrong separator, a cell is a whole line
_ENCODINGS = {
    "Unicode (UTF-8)": "utf-8",
    "Unicode (UTF-16)": "utf-16",
    "Western (Windows)": "cp1252",
    "Western (Mac)": "mac_roman",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Baltic": "cp1257",
    "Thai": "cp874",
    "Japanese": "cp932",
    "Chinese, simplified": "gb18030",
    "Chinese, traditional": "cp950",
    "Korean": "cp949",
}
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "sheet": ("Sheet", {}),
    "separator": ("Separator", {name.capitalize(): mark for name, mark in SEPARATORS.items()}),
    "encoding": ("Encoding", _ENCODINGS),
    "header": ("First row", {"Column names": True, "Data": False}),
    "uneven": ("Uneven rows", {"Pad short rows": "pad", "Skip them": "skip"}),
    "decimal": ("Decimal mark", {"Point: 1,234.5": ".", "Comma: 1.234,5": ","}),
    "date_order": ("Dates", {name.capitalize(): order for order, name in ORDER_NAMES.items()}),
    "letter_case": ("“Yes” and “yes”", {"One category": "merge", "Two categories": "keep"}),
}
_WORDS = {"missing": ("Also missing", "such as -999; none"), "not_missing": ("Never missing", "such as NA")}


@dataclass(frozen=True, eq=False)
class _Preview:
    options: ReadOptions
    sheets: tuple[str, ...] = ()
    table: Table | None = None
    roles: Roles | None = None
    columns: Sequence[Column] = ()
    notes: tuple[str, ...] = ()
    problem: str = ""


@dataclass(frozen=True, eq=False)
class _Source:
    given: Path | str  # a file, or pasted text
    study: Study | None = None  # the study whose own table this is
    model: Model | None = None  # the model that is to score it

    def preview(
        self, options: ReadOptions, target: str | None, known: Table | None, watch: Watch
    ) -> _Preview:
        try:
            if known is not None and known.options == options:
                table = known
            elif isinstance(self.given, Path):
                table = read_table(self.given, options, watch)
            else:
                table = read_pasted(self.given, options, watch)
        except TreevizError as error:
            return _Preview(
                options, sheet_names(self.given) if isinstance(self.given, Path) else (), problem=str(error)
            )
        made = _Preview(options, table.sheets, table, columns=table.columns, notes=table.notes)
        try:
            if self.model is not None:
                data = conform(table, self.model.schema, self.model.used_columns)
                read = {column.name: column for column in (*data.predictors, data.target)}
                columns = [read.get(column.name, column) for column in table.columns]
                return replace(made, columns=columns, notes=(*table.file_notes, *data.notes))
            made = replace(made, roles=(roles := self._roles(table, target)))
            return replace(made, notes=(*table.notes, *make_dataset(table, roles).notes))
        except TreevizError as error:
            return replace(made, problem=str(error))

    def _roles(self, table: Table, target: str | None) -> Roles:
        """The study's own roles, as long as its columns are the same."""
        study = self.study
        if study is None or study.table.names != table.names or study.roles.target != target:
            ignored = [name for name in (study.scheme.columns if study else ()) if name in table]
            return guess_roles(table, target if target in table.names else None, ignore=ignored)
        return study.roles


class ReadingDialog(Dialog):
    def __init__(
        self, workspace: Workspace, source: _Source, options: ReadOptions, use: Callable[[_Preview], None]
    ) -> None:
        path = source.given if isinstance(source.given, Path) else None
        title = f"How to read {path.name if path else PASTED_NAME}"
        super().__init__(workspace.parent(), "reading_dialog", title, "Apply" if source.study else "Open")
        self._workspace, self._source = workspace, source
        self._preview: _Preview | None = None
        self._target = source.study.roles.target if source.study else None
        self._soon = QTimer(self, singleShot=True, interval=250)
        self._soon.timeout.connect(self._read)
        self._form = form = QFormLayout(verticalSpacing=6, horizontalSpacing=12)
        self._choices = {name: self._add_choice(name, getattr(options, name)) for name in _CHOICES}
        self._skip = named(
            QSpinBox(minimum=-1, maximum=1_000_000),
            "skip",
            "Rows above the table",
        )
        self._skip.setSpecialValueText("Automatic")
        self._skip.setValue(-1 if options.skip is None else options.skip)
        self._skip.valueChanged.connect(self._read_soon)
        form.insertRow(3, "Skip rows", self._skip)
        self._words = {}
        for name, (caption, hint) in _WORDS.items():
            self._words[name] = words = named(
                QLineEdit("; ".join(getattr(options, name)), placeholderText=hint), name, caption
            )
            words.textChanged.connect(self._read_soon)
            form.addRow(caption, words)
        self._keep = named(
            QCheckBox("Keep units, totals and footnotes"),
            "keep_all_rows",
            "Keep all rows",
        )
        self._keep.setChecked(options.keep_all_rows)
        self._keep.toggled.connect(self._read)
        form.addRow(self._keep)
        self.target = named(self._combo(), "preview_target", "Column to predict")
        self.target.currentTextChanged.connect(self._predict)
        form.addRow("Predict", self.target)
        form.setRowVisible(self.target, source.model is None)
        form.setRowVisible(self._choices["sheet"], False)
        for name in ("separator", "uneven"):
            form.setRowVisible(self._choices[name], path is None or is_delimited(path))
        form.setRowVisible(self._choices["encoding"], path is not None)
        self.status = named(label(role="muted", wrap=True), "reading_status", "What was decided")
        self.table = ResultTable("reading_preview", "The first rows, as they are read")
        self.table.setSortingEnabled(False)
        self._lay_out()
        self.accepted.connect(lambda: self._preview and use(self._preview))
        self.finished.connect(self._stop)
        self._read()

    def _lay_out(self) -> None:
        side = QWidget()
        side.setFixedWidth(290)
        side.setLayout(self._form)
        self._form.setContentsMargins(0, 0, 0, 0)
        shown = QVBoxLayout()
        shown.addWidget(self.status)
        shown.addWidget(self.table, 1)
        self.body.addLayout(row(side, shown, spacing=20))
        self.resize(980, 500)

    def _combo(self) -> QComboBox:
        return QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def _add_choice(self, name: str, value: Any) -> QComboBox:
        caption, choices = _CHOICES[name]
        combo = named(self._combo(), name, caption)
        combo.setToolTip(f"--{name.replace('_', '-')}")
        combo.addItem("Refuse them" if name == "uneven" else "Automatic", None)
        for text, each in choices.items():
            combo.addItem(text, each)
        if value is not None:
            if value not in choices.values():
                combo.addItem(str(value), value)
            combo.setCurrentIndex(combo.findData(value))
        combo.currentIndexChanged.connect(self._read)
        self._form.addRow(caption, combo)
        return combo

    def options(self) -> ReadOptions:
        given: dict[str, Any] = {name: combo.currentData() for name, combo in self._choices.items()}
        for name, words in self._words.items():
            given[name] = tuple(filter(None, map(str.strip, words.text().split(";"))))
        skip = None if self._skip.value() < 0 else self._skip.value()
        return ReadOptions(skip=skip, keep_all_rows=self._keep.isChecked(), **given)

    def _predict(self, name: str) -> None:
        self._target = name
        self._read()

    def _read_soon(self) -> None:
        self.ok.setEnabled(False)
        self._soon.start()

    def _read(self) -> None:
        self._soon.stop()
        self.ok.setEnabled(False)
        set_role(self.status, "muted").setText("Reading…")
        study = self._source.study
        known = self._preview.table if self._preview else None
        if study and study.table.options == self.options():
            known = study.table
        work = partial(self._source.preview, self.options(), self._target, known)
        self._workspace.request(
            "preview", work, self._show, label="Reading", on_error=self._fail, on_cancel=self.reject
        )

    def _stop(self) -> None:
        self._soon.stop()
        self._workspace.jobs.drop("preview")

    def _fail(self, problem: str) -> None:
        self._show(_Preview(self.options(), problem=problem))

    def _show(self, preview: _Preview) -> None:
        self._preview, table = preview, preview.table
        self.ok.setEnabled(not preview.problem and not self._soon.isActive())
        sheets = self._choices["sheet"]
        for name in preview.sheets:
            if sheets.findData(name) < 0:
                sheets.addItem(name, name)
        self._form.setRowVisible(sheets, sheets.count() > 2)
        self._form.setRowVisible(
            self._choices["encoding"], isinstance(self._source.given, Path) and not preview.sheets
        )
        self.target.blockSignals(True)
        self.target.clear()
        self.target.addItems(list(table.names) if table else [])
        self.target.setCurrentText(preview.roles.target if preview.roles else "")
        self.target.blockSignals(False)
        size = [f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}"] if table else []
        set_role(self.status, "bad" if preview.problem else "muted")
        self.status.setText(preview.problem or f"{'; '.join([*size, *preview.notes])[:600]}.")
        self.table.set_series([_series(column) for column in preview.columns[:_COLUMNS]])


def _series(column: Column) -> Series:
    field = column.field
    kind = "unclear" if column.doubt else KIND_NAMES[field.kind]
    if column.doubt and column.cells is not None:  # as written, not as one of two guesses
        texts = [str(cell or "–") for cell in column.cells.array()[:_ROWS].to_pylist()]
    else:
        texts = [
            field.text(value) if value == value else "–" for value in column.encoded(slice(_ROWS)).tolist()
        ]
    return Series(
        f"{field.name[:_CHARACTERS]}\n{kind}",
        [text[:_CHARACTERS] for text in texts],
        tip=column.doubt or field.name,
        numeric=field.kind is Kind.NUMERIC,
    )


def preview_file(workspace: Workspace, path: Path | None = None, *, pasted: str | None = None) -> None:
    """Choose how to read a file or pasted text, and open it. With neither, read the open table differently."""
    study = workspace.study if path is None and pasted is None else None
    given = path or pasted or (study and (study.table.path or study.table.pasted))
    if not given:
        raise TreevizError("This table did not come from a file, so there is nothing to read again.")

    def use(preview: _Preview) -> None:
        assert preview.table is not None and preview.roles is not None
        if study is not None:
            workspace.change("Read differently", table=preview.table, roles=preview.roles)
            return
        start = partial(workspace.open_study, Study(preview.table, preview.roles))
        workspace.parent().files.projects.when_safe(start)  # type: ignore[union-attr]

    options = study.table.options if study else ReadOptions()
    workspace.turns.open(ReadingDialog(workspace, _Source(given, study), options, use))


def preview_test_file(workspace: Workspace, path: Path) -> None:
    """Choose how to read a test file, and score it."""
    if (fit := workspace.fit) is None:
        return

    def use(preview: _Preview) -> None:
        workspace.change("Open test data", test=preview.table, test_share=0.0)
        workspace.pane_requested.emit("records")

    test = fit.study.test
    options = test.options if test is not None and test.path == path else ReadOptions()
    workspace.turns.open(ReadingDialog(workspace, _Source(path, model=fit.model), options, use))
