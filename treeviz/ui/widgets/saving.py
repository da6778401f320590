"""The context menu by which every plot and table exports itself."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from treeviz.diagram.picture import Medium
from treeviz.engine.errors import TreevizError
from treeviz.engine.files import replacing
from treeviz.engine.watch import Watch, paced
from treeviz.ui import theme
from treeviz.ui.widgets.files import ask_to_save
from treeviz.ui.workspace import Workspace
from treeviz.ui.writers import medium_of, page_of, painted_image, pdf_bytes, png_bytes, svg_bytes

Columns = Mapping[str, Sequence[Any]]
Paint = Callable[[QPainter, QRectF], None]

PICTURE_FILTERS = ("PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)")
TABLE_FILTERS = ("CSV (*.csv)", "Excel workbook (*.xlsx)", "Parquet (*.parquet)")
_MOST_COPIED = 200_000  # cells
_SHARPNESS = 3  # image pixels for each pixel on screen


def _draw(size: QSize, paint: Paint, painter: QPainter) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    area = QRectF(0, 0, size.width(), size.height())
    painter.fillRect(area, QColor(theme.palette().surface))
    paint(painter, area)


def _image(size: QSize, paint: Paint) -> QImage:
    return painted_image(QSizeF(size), _SHARPNESS, theme.palette().surface, partial(_draw, size, paint))


def save_picture(path: Path, size: QSize, paint: Paint) -> None:
    medium, draw = medium_of(path), partial(_draw, size, paint)
    with replacing(path) as scratch:
        if medium is Medium.IMAGE:
            scratch.write_bytes(png_bytes(_image(size, paint)))
        elif medium is Medium.DRAWING:
            scratch.write_bytes(svg_bytes(size, draw))
        else:
            scratch.write_bytes(pdf_bytes(page_of(QSizeF(size)), path.stem, lambda painter, _: draw(painter)))


def save_columns(path: Path, columns: Columns, watch: Watch | None = None) -> None:
    from treeviz.engine.export.tables import write_table

    write_table(_arrow(columns), path, watch)


def _arrow(columns: Columns) -> Any:
    import pyarrow as pa

    return pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})


def check_copied(cells: int) -> None:
    if cells > _MOST_COPIED:
        raise TreevizError("These are too many rows to copy. Right-click the list to export them instead.")


def _as_text(columns: Columns) -> str:
    import csv
    import io

    check_copied(sum(map(len, columns.values())))
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(paced(chain([columns], zip(*columns.values(), strict=True))))
    return text.getvalue()


def add_picture_actions(menu: QMenu, widget: QWidget, paint: Paint) -> None:
    """A failure to write is a `TreevizError`, which the application shows in the window."""
    name = widget.accessibleName() or "plot"

    def save(path: Path) -> None:
        save_picture(path, widget.size(), paint)

    menu.addAction("Copy picture", lambda: QGuiApplication.clipboard().setImage(_image(widget.size(), paint)))
    menu.addAction(
        "Export picture…", lambda: ask_to_save(widget, "Export picture", name, PICTURE_FILTERS, save)
    )


def add_table_actions(
    menu: QMenu, widget: QWidget, columns: Callable[[], Columns], workspace: Workspace | None = None
) -> None:
    """For a long table, give the workspace: `columns` then runs on a worker, and must hold no QObject."""
    name, show = widget.accessibleName() or "table", QGuiApplication.clipboard().setText

    def copy() -> None:
        if workspace is None:
            show(_as_text(columns()))
        else:
            workspace.request("copy", partial(_copied, columns), show, label="Copying")

    def export() -> None:
        if workspace is None:
            save = partial(save_columns, columns=columns())
        else:
            save = partial(_save_later, workspace, columns)
        ask_to_save(widget, "Export figures", name, TABLE_FILTERS, save)

    menu.addAction("Copy figures", copy)
    menu.addAction("Export figures…", export)


def _copied(columns: Callable[[], Columns], _: Watch) -> str:
    return _as_text(columns())


def _save_later(workspace: Workspace, columns: Callable[[], Columns], path: Path) -> None:
    workspace.export(path, lambda to, watch: save_columns(to, columns(), watch))
