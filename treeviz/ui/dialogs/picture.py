"""The dialog that exports the tree as a picture, with a live preview."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from treeviz.diagram.options import TITLES, Cards, Direction, Look, Page, PictureOptions
from treeviz.diagram.picture import DPI_RANGE, Medium, compose
from treeviz.diagram.subject import Subject
from treeviz.engine.watch import Watch
from treeviz.ui import theme
from treeviz.ui.canvas.drawing import measure
from treeviz.ui.canvas.export import sheet_image
from treeviz.ui.pictures import copy_picture, record_name, save_picture, subject_of
from treeviz.ui.widgets.files import ask_to_save
from treeviz.ui.widgets.saving import PICTURE_FILTERS
from treeviz.ui.widgets.text import button, label, named
from treeviz.ui.workspace import Workspace
from treeviz.ui.writers import MEDIA

_CHANNEL = "picture-preview"
_PREVIEW_SIZE = QSize(1400, 1100)  # pixels: sharp on a dense screen too


def export_picture(workspace: Workspace, parent: QWidget, options: PictureOptions) -> "PictureDialog":
    dialog = PictureDialog(workspace, parent.window(), options)
    workspace.turns.open(dialog)
    return dialog


def export_path(workspace: Workspace, parent: QWidget) -> "PictureDialog":
    """The dialog, set to the traced record's path as a strip."""
    return export_picture(workspace, parent, PictureOptions(path_only=True))


class PictureDialog(QDialog):
    """It keeps the tree that it was opened on, so a fit that ends meanwhile changes nothing."""

    def __init__(self, workspace: Workspace, parent: QWidget, start: PictureOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export the picture")
        named(self, "picture_dialog", "Export the picture")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._subject = workspace, subject_of(workspace)
        self._start = replace(start, record_name=record_name(workspace))
        self._form = QFormLayout(verticalSpacing=9, horizontalSpacing=12)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._scope = self._combo("scope", "Show", self._scopes())
        self._scope.setCurrentIndex(self._scope.count() - 1 if start.path_only else 0)
        self._depth = self._add("depth", "Levels", QSpinBox(minimum=0, maximum=9999))
        self._depth.setSpecialValueText("All")
        self._depth.setValue(start.depth or 0)
        self._format = self._combo("format", "Format", zip(PICTURE_FILTERS, MEDIA, strict=True))
        self._page = self._combo("page", "Page", ((TITLES[page], page) for page in Page))
        self._dpi = self._add("dpi", "Resolution", QSpinBox(suffix=" DPI", singleStep=50))
        self._dpi.setRange(*DPI_RANGE)
        self._dpi.setValue(start.dpi)
        self._look = self._combo("look", "Colours", ((TITLES[look], look) for look in Look))
        self._cards = self._combo("cards", "Cards", ((TITLES[cards], cards) for cards in Cards))
        self._direction = self._combo("direction", "Direction", ((TITLES[way], way) for way in Direction))
        self._cards.setCurrentText(TITLES[start.display.cards])
        self._direction.setCurrentText(TITLES[start.display.direction])
        self._title = self._add("title", "Title", QLineEdit(placeholderText="None"))
        self._legend = self._add("legend", "", QCheckBox("Legend"))
        self._path = self._add("path", "", QCheckBox("The record’s path"))
        self._form.setRowVisible(self._path, self._subject.record is not None)
        self.preview = named(_Preview(), "picture_preview", "Preview")
        self._facts = named(label(role="small", wrap=True), "picture_facts", "About the picture")
        self._facts.setMinimumHeight(34)
        self._facts.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._lay_out()
        for combo in self.findChildren(QComboBox):
            combo.currentIndexChanged.connect(self._update)
        for signal in (self._depth.valueChanged, self._dpi.valueChanged, self._title.textChanged):
            signal.connect(self._update)
        for box in (self._legend, self._path):
            box.setChecked(True)
            box.toggled.connect(self._update)
        self.finished.connect(lambda _: workspace.cancel(_CHANNEL))
        self._update()

    def _add(self, name: str, text: str, widget: Any) -> Any:
        self._form.addRow(label(text, "muted"), named(widget, f"picture_{name}", text or widget.text()))
        return widget

    def _combo(self, name: str, text: str, choices: Iterable[tuple[str, Any]]) -> QComboBox:
        combo = QComboBox()
        for title, value in choices:
            combo.addItem(title.partition(" (*")[0], value)
        return self._add(name, text, combo)

    def _scopes(self) -> list[tuple[str, int]]:
        """Each choice, with its place in `_cuts`."""
        start, shown, node = self._start, self._workspace.shown, self._workspace.selection.node
        whole = replace(start, root=0, folded=(), path_only=False)
        cuts = {"As on screen": replace(start, path_only=False)} if start.root or start.folded else {}
        cuts["The whole tree"] = whole
        if shown is not None and node:
            cuts[f"The branch under node {node}"] = replace(whole, root=node)
        if shown is not None and self._subject.record is not None:
            cuts[f"The path of {start.record_name}"] = replace(whole, path_only=True)
        self._cuts = list(cuts.values())
        return [(text, index) for index, text in enumerate(cuts)]

    def _lay_out(self) -> None:
        save = named(button("Save…", self._ask), "picture_save", "Save the picture")
        copy = named(button("Copy", self._copy), "picture_copy", "Copy the picture")
        left, right, both = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        left.addLayout(self._form)
        left.addStretch(1)
        right.addWidget(self.preview, 1)
        right.addWidget(self._facts)
        cancel = named(button("Cancel", self.reject), "picture_cancel", "Cancel")
        buttons, role = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        for each, part in ((save, role.AcceptRole), (copy, role.ActionRole), (cancel, role.RejectRole)):
            buttons.addButton(each, part)
        right.addWidget(buttons)
        save.setDefault(True)
        both.setContentsMargins(18, 18, 18, 16)
        both.setSpacing(18)
        both.addLayout(left)
        both.addLayout(right, 1)
        self.resize(1020, 600)

    @property
    def options(self) -> PictureOptions:
        cards, direction = Cards(self._cards.currentData()), Direction(self._direction.currentData())
        return replace(
            self._cuts[self._scope.currentIndex()],
            depth=self._depth.value() or None,
            page=Page(self._page.currentData()),
            dpi=self._dpi.value(),
            look=Look(self._look.currentData()),
            title=self._title.text(),
            legend=self._legend.isChecked(),
            display=replace(self._start.display, cards=cards, direction=direction),
        )

    @property
    def subject(self) -> Subject:
        lit = self._path.isChecked() or self.options.path_only
        return self._subject if lit else replace(self._subject, record=None)

    def _update(self) -> None:
        options, medium = self.options, MEDIA[self._format.currentData()]
        self._dpi.setEnabled(medium is Medium.IMAGE)
        for widget in (self._depth, self._direction, self._path):
            widget.setEnabled(not options.path_only)
        work = partial(_preview, self.subject, options, medium)
        self._workspace.request(_CHANNEL, work, self._show, on_error=self._refuse)

    def _show(self, result: tuple[QImage, str]) -> None:
        self.preview.show_image(result[0])
        self._facts.setText(result[1])

    def _refuse(self, why: str) -> None:
        self._show((QImage(), why))

    def _copy(self) -> None:
        copy_picture(self._workspace, self.options, self.subject)
        self.accept()

    def _ask(self) -> None:
        study = self._workspace.study
        stem = (
            f"{Path(study.table.name).stem if study else ''} {'path' if self.options.path_only else 'tree'}"
        )
        first = PICTURE_FILTERS[self._format.currentIndex()]
        ask_to_save(self, "Export the picture", stem, sorted(PICTURE_FILTERS, key=first.__ne__), self._save)

    def _save(self, path: Path) -> None:
        if path.suffix.lower() not in MEDIA:
            self._facts.setText(f"Cannot export {path.name}: end the name in .png, .svg or .pdf.")
            return
        save_picture(self._workspace, self.options, self.subject, path)
        self.accept()


def _preview(subject: Subject, options: PictureOptions, medium: Medium, watch: Watch) -> tuple[QImage, str]:
    picture = compose(subject, options, measure, medium, preview=True, watch=watch)
    sheet = picture.sheets[0]
    scale = min(_PREVIEW_SIZE.width() / sheet.width, _PREVIEW_SIZE.height() / sheet.height, 3)
    facts = [f"{sheet.width * 25.4 / 96:,.0f} × {sheet.height * 25.4 / 96:,.0f} mm"]
    if medium is Medium.IMAGE:
        dots = picture.pixel_scale
        facts.append(f"{round(sheet.width * dots):,} × {round(sheet.height * dots):,} pixels")
        facts += [f"limited to {96 * dots:.0f} DPI"] * (96 * dots < options.dpi - 0.5)
    facts += [f"page 1 of {len(picture.sheets):,}"] * (len(picture.sheets) > 1)
    facts += [f"smallest text {picture.points:.1f} pt"] * (picture.points > 0)
    return sheet_image(sheet, scale), f"{' · '.join(facts)}\n{picture.note}".strip()


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__(minimumSize=QSize(360, 260))
        self.image = QImage()

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.palette()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(palette.raised))
            if self.image.isNull():
                return
            ratio = self.devicePixelRatioF()
            keep, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            image = self.image.scaled((self.size() - QSize(28, 28)) * ratio, keep, smooth)
            image.setDevicePixelRatio(ratio)
            corner = (self.size() - image.size() / ratio) / 2
            place = QRectF(corner.width(), corner.height(), image.width() / ratio, image.height() / ratio)
            painter.fillRect(place, Qt.GlobalColor.white)
            painter.fillRect(place, QBrush(QColor("#c8ccd4"), Qt.BrushStyle.Dense7Pattern))  # shows through
            painter.drawImage(place.topLeft(), image)
            painter.setPen(QColor(palette.border))
            painter.drawRect(place.adjusted(-1, -1, 0, 0))
