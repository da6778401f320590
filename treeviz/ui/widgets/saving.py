"""The context menu by which every plot and table exports itself."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch, paced
from treeviz.ui.widgets.files import ask_to_save
from treeviz.ui.widgets.recording import Paint, Recording
from treeviz.ui.workspace import Workspace

Columns = Mapping[str, Sequence[Any]]

PICTURE_FILTERS = ("PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)")
TABLE_FILTERS = ("CSV (*.csv)", "Excel workbook (*.xlsx)", "Parquet (*.parquet)")
_MOST_COPIED = 200_000  # cells


def save_columns(path: Path, columns: Columns, watch: Watch | None = None) -> None:
    from treeviz.engine.export.tables import write_table

    write_table(_arrow(columns), path, watch)


def _arrow(columns: Columns) -> Any:
    import pyarrow as pa

    return pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})


def check_copied(cells: int) -> None:
    if cells > _MOST_COPIED:
        raise TreevizError("These are too many rows to copy. Right-click the list to export them instead.")


def copy_cells(workspace: Workspace, rows: Callable[[], Iterable[Iterable[Any]]]) -> None:
    """As a spreadsheet takes them. `rows` runs on a worker."""

    def as_text(_: Watch) -> str:
        text = io.StringIO()
        csv.writer(text, "excel-tab").writerows(paced(rows()))
        return text.getvalue()

    workspace.request("copy", as_text, QGuiApplication.clipboard().setText, label="Copying")


def _workspace_of(widget: QWidget) -> Workspace:
    """That of the pane or the window that holds the widget."""
    holder: QWidget | None = widget
    while holder is not None and not hasattr(holder, "workspace"):
        holder = holder.parentWidget()
    assert holder is not None
    return cast(Workspace, holder.workspace)


def add_picture_actions(menu: QMenu, widget: QWidget, paint: Paint) -> None:
    name = widget.accessibleName() or "plot"

    def save(path: Path) -> None:
        _workspace_of(widget).export(path, Recording(widget.size(), paint).write)

    def copy() -> None:
        _workspace_of(widget).request(
            "copy", Recording(widget.size(), paint).image, QGuiApplication.clipboard().setImage
        )

    menu.addAction("Copy picture", copy)
    menu.addAction(
        "Export picture…", lambda: ask_to_save(widget, "Export picture", name, PICTURE_FILTERS, save)
    )


def add_table_actions(
    menu: QMenu, widget: QWidget, columns: Columns | Callable[[], Columns], cells: int = 0
) -> None:
    """A long table gives its number of cells and a function, which runs on a worker and must hold no QObject."""
    name, workspace = widget.accessibleName() or "table", _workspace_of(widget)

    def made() -> Columns:
        return columns() if callable(columns) else columns

    def rows() -> Iterable[Iterable[Any]]:
        check_copied(cells if callable(columns) else sum(map(len, columns.values())))
        table = made()
        return chain([table], zip(*table.values(), strict=True))

    def save(path: Path) -> None:
        workspace.export(path, lambda to, watch: save_columns(to, made(), watch))

    menu.addAction("Copy figures", partial(copy_cells, workspace, rows))
    menu.addAction(
        "Export figures…", lambda: ask_to_save(widget, "Export figures", name, TABLE_FILTERS, save)
    )
