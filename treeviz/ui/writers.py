"""Painting PNG, SVG and PDF files. Lengths are pixels, at 96 to the inch.

Qt's writers do not all report a full disk, so they write to memory and Python writes the file.
"""

from collections.abc import Callable
from pathlib import Path

import shiboken6
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRect, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter

from treeviz.diagram.picture import POINTS, Medium
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import stretches

MEDIA = {".png": Medium.IMAGE, ".svg": Medium.DRAWING, ".pdf": Medium.DOCUMENT}
_STRIP = 64  # rows filled by one call, which holds the GIL
_INCHES_A_METRE = 39.3701


def medium_of(path: Path) -> Medium:
    if path.suffix.lower() not in MEDIA:
        raise TreevizError(f"Cannot export {path.name} as a picture: end the name in .png, .svg or .pdf.")
    return MEDIA[path.suffix.lower()]


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def painted_image(size: QSizeF, scale: float, background: str, paint: Callable[[QPainter], None]) -> QImage:
    """With no background, it is transparent."""
    kind = QImage.Format.Format_RGB32 if background else QImage.Format.Format_ARGB32_Premultiplied
    image = QImage((size * scale).toSize().expandedTo(QSize(1, 1)), kind)
    if image.isNull():
        raise TreevizError("There is not enough memory for the image. Lower its resolution, or export a PDF.")
    with QPainter(image) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
        fill = QColor(background or "transparent")
        for strip in stretches(image.height(), _STRIP):
            painter.fillRect(0, strip.start, image.width(), _STRIP, fill)
    image.setDevicePixelRatio(
        max(scale, 1)
    )  # unlike a painter's scale, it enlarges a plot's dots and lines too
    with QPainter(image) as painter:
        painter.scale(min(scale, 1), min(scale, 1))
        paint(painter)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(96 * scale * _INCHES_A_METRE))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = _buffer()
    if not image.save(buffer, "PNG"):  # type: ignore[call-overload]
        raise OSError("the image could not be encoded")
    return bytes(buffer.data().data())


def svg_bytes(size: QSize, paint: Callable[[QPainter], None]) -> bytes:
    from PySide6.QtSvg import QSvgGenerator

    buffer, drawing = _buffer(), QSvgGenerator()
    drawing.setOutputDevice(buffer)
    drawing.setResolution(96)
    drawing.setSize(size)
    drawing.setViewBox(QRect(QPoint(), size))
    with QPainter(drawing) as painter:
        paint(painter)
    return bytes(buffer.data().data())


def page_of(size: QSizeF) -> QPageSize:
    return QPageSize(size * POINTS, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)


def pdf_bytes(page: QPageSize, title: str, paint: Callable[[QPainter, QPdfWriter], None]) -> bytes:
    """`paint` turns the pages with the writer."""
    buffer = _buffer()
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setTitle(title)
    writer.setCreator("treeviz")
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    painter = QPainter(writer)
    try:
        paint(painter, writer)
    finally:
        shiboken6.delete(painter)  # `end` would hold the GIL while the last page and the fonts are packed
    return bytes(buffer.data().data())
