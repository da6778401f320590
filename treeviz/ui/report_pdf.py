"""Laying a report's blocks out on A4 pages."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QTextLayout,
    QTextOption,
)

from treeviz.diagram.colours import LIGHT
from treeviz.diagram.shapes import Sheet
from treeviz.engine.export.report import Block, Grid, Heading, Paragraph
from treeviz.engine.files import write_bytes
from treeviz.engine.watch import Watch
from treeviz.ui import theme
from treeviz.ui.canvas.drawing import draw_sheet, moved
from treeviz.ui.writers import pdf_bytes

# Lengths are in pixels at 96 to the inch, as on screen.
_MARGIN, _GAP, _PAD = 60, 16, 3
TEXT_WIDTH = 794 - 2 * _MARGIN
_SHORT_GRID = 16  # rows; such a table is kept on one page
_HEADINGS = {1: (22, 0), 2: (15, 22), 3: (12, 12)}  # by level: the font's size, and the space above
_TEXT, _SMALL, _LEADING = 12, 11, 1.4


def _font(pixels: int, bold: bool = False) -> QFont:
    font = theme.font(pixels, bold=bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that it measures as it prints
    font.setFeature(QFont.Tag("calt"), 0)  # its alternate glyphs cannot be copied or searched for
    return font


def _wrapped(text: str, font: QFont, width: float) -> list[str]:
    option, lines = QTextOption(), []
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    for part in text.splitlines() or [""]:
        layout, units = QTextLayout(part, font), part.encode("utf-16-le")  # Qt counts in UTF-16
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start, end = line.textStart(), line.textStart() + line.textLength()
            lines.append(units[2 * start : 2 * end].decode("utf-16-le").rstrip())
        layout.endLayout()
    return lines


def _shared_out(wanted: Sequence[float], room: float) -> list[float]:
    """Narrow columns get what they want, and the wide ones share the rest equally."""
    widths = list(wanted)
    for place, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], room / (len(wanted) - place))
        room -= widths[index]
    return widths


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, watch: Watch) -> None:
        self.writer, self.painter, self.watch = writer, painter, watch
        self.width, self.bottom = TEXT_WIDTH, writer.height() - _MARGIN
        self.y, self.number = float(_MARGIN), 1
        self._number_page()

    def _number_page(self) -> None:
        self.painter.setFont(_font(10))
        self.painter.setPen(QColor(LIGHT.muted))
        foot = QRectF(_MARGIN, self.bottom + 16, self.width, 16)
        self.painter.drawText(foot, Qt.AlignmentFlag.AlignRight, str(self.number))

    def need(self, height: float) -> bool:
        """Turn the page if this much does not fit on it. Returns whether it was turned."""
        self.watch.check()
        if self.y + height <= self.bottom or self.y == _MARGIN:
            return False
        self.writer.newPage()
        self.y, self.number = _MARGIN, self.number + 1
        self._number_page()
        return True

    def _line(self, pieces: Sequence[tuple[float, str]], font: QFont, colour: str) -> None:
        self.need(font.pixelSize() * _LEADING)
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))
        for x, text in pieces:
            self.painter.drawText(QPointF(_MARGIN + x, self.y + font.pixelSize() * 1.05), text)
        self.y += font.pixelSize() * _LEADING

    def text(self, text: str, font: QFont, colour: str) -> None:
        for line in _wrapped(text, font, self.width):
            self._line([(0, line)], font, colour)
        self.y += 4

    def grid(self, grid: Grid) -> None:
        plain, bold = _font(_SMALL), _font(_SMALL, bold=True)
        measure = QFontMetricsF(bold).horizontalAdvance
        wanted = [
            max(map(measure, "\n".join(column).split("\n"))) + 1
            for column in zip(grid.head, *grid.rows, strict=True)
        ]
        gap = _GAP if len(wanted) < 8 else _GAP / 2
        widths = _shared_out(wanted, self.width - gap * (len(wanted) - 1))
        lefts = [0.0, *accumulate(width + gap for width in widths)]

        def row(cells: Sequence[str], is_head: bool) -> None:
            font = bold if is_head else plain
            advance = QFontMetricsF(font).horizontalAdvance
            wrapped = [_wrapped(cell, font, width) for cell, width in zip(cells, widths, strict=True)]
            height = max(map(len, wrapped))
            if self.need(min(height + 2 * is_head, 20) * _SMALL * _LEADING + 2 * _PAD) and not is_head:
                row(grid.head, True)
            self.y += _PAD
            for line in range(height):
                pieces = [
                    (lefts[k] + (widths[k] - advance(lines[line])) * (k in grid.numbers), lines[line])
                    for k, lines in enumerate(wrapped)
                    if line < len(lines)
                ]
                self._line(pieces, font, LIGHT.muted if is_head else LIGHT.text)
            self.y += _PAD
            self.painter.setPen(QPen(QColor(LIGHT.faint if is_head else LIGHT.border), 0.6))
            self.painter.drawLine(QPointF(_MARGIN, self.y), QPointF(_MARGIN + lefts[-1] - gap, self.y))

        row(grid.head, True)
        for cells in grid.rows:
            row(cells, False)
        self.y += 8

    def block(self, block: Block, sheet: Sheet | None) -> None:
        match block:
            case Heading(text, level):
                size, above = _HEADINGS[level]
                self.y += above
                self.text(text, _font(size, bold=True), LIGHT.text)
            case Paragraph(text, muted):
                self.text(text, _font(_SMALL if muted else _TEXT), LIGHT.muted if muted else LIGHT.text)
            case Grid():
                self.grid(block)
            case _ if sheet is not None:
                self.need(sheet.height)
                with moved(self.painter, _MARGIN, self.y):
                    draw_sheet(self.painter, sheet)
                self.y += sheet.height


def _opening_height(section: Sequence[Block]) -> float:
    """About how much of what follows a heading should share its page: its first table, if that is short."""
    height = 60.0
    for block in takewhile(lambda block: not isinstance(block, Heading), section):
        if isinstance(block, Grid):
            return height + 22 * (len(block.rows) + 1 if len(block.rows) <= _SHORT_GRID else 5)
        height += 21
    return height


def write_pdf(blocks: Sequence[Block], sheet: Sheet | None, path: Path, watch: Watch) -> None:
    """`sheet` is the drawing that stands for the `Picture`."""

    def paint(painter: QPainter, writer: QPdfWriter) -> None:
        pages = _Pages(writer, painter, watch)
        for index, block in enumerate(blocks):
            watch.progress(index / len(blocks))
            if isinstance(block, Heading):
                pages.need(_opening_height(blocks[index + 1 : index + 6]))
            pages.block(block, sheet)

    title = next(block.text for block in blocks if isinstance(block, Heading))
    write_bytes(path, pdf_bytes(QPageSize(QPageSize.PageSizeId.A4), title, paint))
