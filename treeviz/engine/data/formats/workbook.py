"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from treeviz.engine.data import limits
from treeviz.engine.data.cells import Cells
from treeviz.engine.data.formats import Grid
from treeviz.engine.data.formats.body import Body
from treeviz.engine.data.formats.child import read_in_child, serve
from treeviz.engine.data.layout import HEAD_ROWS, find_layout
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch
from treeviz.engine.wording import suggestion

# Unpacked bytes. The library cannot be stopped, holds the interpreter's lock while it frees a sheet, and ends its
# process when memory runs out. From here on, that matters more than the start of another process.
CHILD_FROM = 20_000_000
_VALUE_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]')
_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def _area(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in cells), default=0), columns


def _check_size(path: Path, watch: Watch) -> None:
    """The library holds a sheet as one rectangle, so a value in a far corner would exhaust the memory."""
    limits.check_bytes(_unpacked_size(path))
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as sheet:
                block = sheet.read(1 << 18)
                rows, columns = _area(_DIMENSION.findall(block))
                if 0 < rows * columns <= limits.MAX_SHEET_CELLS:
                    continue
                rows = columns = 0  # the declared size counts cells that are only formatted
                while block:
                    watch.check()
                    rows, columns = map(max, (rows, columns), _area(_VALUE_CELL.findall(block)))
                    if rows * columns > limits.MAX_SHEET_CELLS:
                        raise TreevizError(
                            f"a sheet’s values spread over {rows:,} rows and {columns:,} columns, and the limit is "
                            f"{limits.MAX_SHEET_CELLS:,} cells. Clear any stray cells, or save the table as CSV."
                        )
                    block = (more := sheet.read(1 << 18)) and block[-100:] + more


def _text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if type(cell) is float:
        text = repr(cell).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could be read as 1234
    if type(cell) is bool:
        return "TRUE" if cell else "FALSE"
    return repr(cell.total_seconds()) if hasattr(cell, "total_seconds") else str(cell)


def _rows(sheet: Any, merged: list[Any]) -> Iterator[list[Any]]:
    """A cell that is merged down over several rows holds for each of them."""
    left = sheet.start[1] if sheet.start else 0
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, right) in merged:
        if column == right:
            spans.setdefault(top, []).append((column - left, bottom))
    running: list[tuple[int, int, Any]] = []
    for number, row in enumerate(sheet.iter_rows() if sheet.start else ()):
        if spans:
            running = [span for span in running if span[1] >= number]
            for column, _, cell in running:
                row[column] = cell
            running += [(i, bottom, row[i]) for i, bottom in spans.get(number, ()) if 0 <= i < len(row)]
        yield row


def _table_cells(sheet: Any) -> int:
    """How much of a table a sheet holds: a page of notes has one cell to a row."""
    filled = [len(row) - row.count("") for row in islice(_rows(sheet, []), 200)]
    return sum(count for count in filled if count > 1)


def _chosen_sheet(path: Path, options: ReadOptions, watch: Watch) -> tuple[Any, list[str]]:
    """The sheet to read, and the names of them all."""
    import python_calamine as calamine

    watch.check()
    _check_size(path, watch)
    with path.open("rb") as file:
        try:
            book = calamine.load_workbook(
                path if path.suffix == ".ods" else file
            )  # Excel files are often misnamed
        except calamine.PasswordError as error:
            raise TreevizError("it is protected by a password. Save a copy without one.") from error
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if options.sheet is None:
        tried = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible] or names
    elif options.sheet in names:
        tried = [options.sheet]
    elif options.sheet.isdecimal() and 1 <= int(options.sheet) <= len(names):
        tried = [names[int(options.sheet) - 1]]
    else:
        raise TreevizError(f"it has no sheet “{options.sheet}”. {suggestion(options.sheet, names)}")
    sheet, most = None, -1
    for name in tried:  # the first sheet that holds a table, unless a later one holds far more
        watch.check()
        other = book.get_sheet_by_name(name, load_merged_cells=_can_merge(path))
        if (cells := _table_cells(other)) > 3 * most or (sheet and not sheet.start):
            sheet, most = other, cells
        if most >= 200:
            break
    if sheet is None:
        raise TreevizError("it has no sheet of cells.")
    return sheet, names


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def read_workbook(path: Path, options: ReadOptions, watch: Watch) -> Grid:
    if _unpacked_size(path) < CHILD_FROM:
        return _read(path, options, watch)
    table, (notes, sheets) = read_in_child(__name__, [str(path.absolute()), asdict(options)], watch)
    columns = dict(zip(table.column_names, map(Cells, table.columns), strict=True))
    return Grid(columns, notes, "\t", tuple(sheets))


def _read_for_parent(file: str, options: dict[str, Any], watch: Watch) -> tuple[pa.Table, Any]:
    grid = _read(Path(file), ReadOptions(**options), watch)
    return pa.table({name: cells.given for name, cells in grid.columns.items()}), (grid.notes, grid.sheets)


def _read(path: Path, options: ReadOptions, watch: Watch) -> Grid:
    sheet, names = watch.aside(lambda: _chosen_sheet(path, options, watch))
    rows = _rows(sheet, sheet.merged_cell_ranges if _can_merge(path) else [])
    head = list(islice(rows, (options.skip or 0) + min(HEAD_ROWS, 20 + 50_000 // max(1, sheet.width))))
    layout = find_layout([[_text(cell) for cell in row] for row in head], options)
    numeric = set(range(layout.width))
    body = Body(layout.width)
    for number, row in enumerate(chain(head[layout.start :], rows)):
        body.add_row([_text(cell) for cell in row])
        numeric -= {i for i in numeric if type(row[i]) not in (float, int) and row[i] != ""}
        if number % 200 == 0:
            watch.progress(min(1, number / sheet.height))
    grid = body.grid(layout, options, numeric)
    said = [f"sheet “{sheet.name}” of {len(names)}"] if len(names) > 1 else []
    return Grid(grid.columns, [*said, *grid.notes], "\t", tuple(names))


def sheet_names(path: Path) -> tuple[str, ...]:
    import python_calamine as calamine

    try:
        _check_size(path, Watch())
        with calamine.CalamineWorkbook.from_path(path) as book:
            return tuple(book.sheet_names)
    except (calamine.CalamineError, OSError, zipfile.BadZipFile, TreevizError):
        return ()


def _can_merge(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm", ".xls")


if __name__ == "__main__":
    serve(_read_for_parent)
