"""What a widget paints, kept for a worker to turn into an image or a file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter, QPicture

from treeviz.diagram.picture import Medium
from treeviz.engine.files import write_bytes
from treeviz.engine.watch import Watch
from treeviz.ui import theme
from treeviz.ui.writers import medium_of, page_of, painted_image, pdf_bytes, png_bytes, svg_bytes

Paint = Callable[[QPainter, QRectF], None]

_SHARPNESS = 3  # image pixels for each pixel on screen


class Recording:
    def __init__(self, size: QSize, paint: Paint) -> None:
        self._size, self._ground, self._picture = size, theme.palette().surface, QPicture()
        with QPainter(self._picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            area = QRectF(0, 0, size.width(), size.height())
            painter.fillRect(area, QColor(self._ground))
            paint(painter, area)

    def _replay(self, painter: QPainter) -> None:
        device, picture = painter.device(), self._picture
        # Qt scales a recording by the ratio of the resolutions, but these lengths are pixels.
        painter.scale(
            picture.logicalDpiX() / device.logicalDpiX(), picture.logicalDpiY() / device.logicalDpiY()
        )
        painter.drawPicture(0, 0, picture)

    def image(self, _: Watch) -> QImage:
        return painted_image(QSizeF(self._size), _SHARPNESS, self._ground, self._replay)

    def write(self, path: Path, watch: Watch) -> None:
        medium = medium_of(path)
        if medium is Medium.IMAGE:
            content = png_bytes(self.image(watch))
        elif medium is Medium.DRAWING:
            content = svg_bytes(self._size, self._replay)
        else:
            content = pdf_bytes(
                page_of(QSizeF(self._size)), path.stem, lambda painter, _: self._replay(painter)
            )
        write_bytes(path, content)
