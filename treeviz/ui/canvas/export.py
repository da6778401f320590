"""A model's picture as PNG, SVG or PDF. None of it needs a display."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPdfWriter

from treeviz.diagram.options import PictureOptions
from treeviz.diagram.picture import Medium, Picture, compose
from treeviz.diagram.shapes import Sheet
from treeviz.diagram.subject import Subject
from treeviz.diagram.svg import to_svg
from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.editing.edits import Edit
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.files import PathLike, write_bytes, write_text
from treeviz.engine.models.model import Model
from treeviz.engine.watch import Watch
from treeviz.ui import theme
from treeviz.ui.canvas.drawing import draw_sheet, forget_fonts, measure
from treeviz.ui.writers import medium_of, page_of, painted_image, pdf_bytes, png_bytes

_DEFAULTS = PictureOptions()


class Extras(TypedDict, total=False):
    """The fields of a `Subject` beyond its model."""

    errors: NodeScores | None
    edits: Mapping[int, Edit] | None
    record: Floats | None
    data: Dataset | None


@contextmanager
def fonts_available() -> Iterator[None]:
    """Fonts need a Qt application. With none running, one without a display runs for the length of the block."""
    borrowed = QGuiApplication.instance() is not None
    if not borrowed:
        from PySide6.QtWidgets import QApplication

        QApplication(["treeviz", "-platform", "offscreen"])
    theme.load_fonts()
    try:
        yield
    finally:
        if not borrowed and (started := QGuiApplication.instance()) is not None:
            forget_fonts()
            started.shutdown()


def export_picture(
    model: Model, path: PathLike, options: PictureOptions = _DEFAULTS, **extras: Unpack[Extras]
) -> Picture:
    """Write a .png, .svg or .pdf file."""
    with fonts_available():
        return write_picture(Subject(model, **extras), options, Path(path), Watch())


def svg_text(model: Model, options: PictureOptions = _DEFAULTS, **extras: Unpack[Extras]) -> str:
    with fonts_available():
        return to_svg(compose(Subject(model, **extras), options, measure, Medium.DRAWING).sheets[0])


def write_picture(subject: Subject, options: PictureOptions, path: Path, watch: Watch) -> Picture:
    medium = medium_of(path)
    picture = compose(subject, options, measure, medium, watch=watch)
    if medium is Medium.DRAWING:
        write_text(path, to_svg(picture.sheets[0]))
    elif medium is Medium.DOCUMENT:
        write_bytes(path, _pdf(picture, options.title, watch.part(0.5, 1)))
    else:
        image = sheet_image(picture.sheets[0], picture.pixel_scale)
        write_bytes(path, watch.aside(partial(png_bytes, image)))
    return picture


def image_of(subject: Subject, options: PictureOptions, watch: Watch) -> QImage:
    picture = compose(subject, options, measure, Medium.IMAGE, watch=watch)
    return sheet_image(picture.sheets[0], picture.pixel_scale)


def sheet_image(sheet: Sheet, scale: float) -> QImage:
    paint = partial(draw_sheet, sheet=sheet._replace(background=""))
    return painted_image(QSizeF(sheet.width, sheet.height), scale, sheet.background, paint)


def _pdf(picture: Picture, title: str, watch: Watch) -> bytes:
    def paint(painter: QPainter, writer: QPdfWriter) -> None:
        for page, sheet in enumerate(picture.sheets):
            watch.progress(page / len(picture.sheets))
            if page:
                writer.newPage()
            draw_sheet(painter, sheet)

    return pdf_bytes(page_of(QSizeF(picture.sheets[0].width, picture.sheets[0].height)), title, paint)
