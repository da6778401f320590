"""Writing a table as CSV, Excel or Parquet."""

import csv
import io
import math
from collections.abc import Callable, Iterator
from datetime import date, datetime
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeviz.engine.data.arrow import is_text
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.files import PathLike, replacing, scratch_folder
from treeviz.engine.watch import Watch
from treeviz.engine.wording import listed

TABLE_FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook", ".parquet": "Parquet"}

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_SHEET_DIGITS = 10**15  # Excel rounds longer whole numbers
_CELL_BYTES = 16  # of text, that take about as long to write as a cell does


def table_suffix(path: PathLike) -> str:
    """The key in `TABLE_FORMATS` for a file's name."""
    suffix = Path(path).suffix.lower()
    if suffix in ("", ".txt"):
        return ".csv"
    if suffix not in TABLE_FORMATS:
        endings = listed(list(TABLE_FORMATS), last="or")
        raise TreevizError(f"Cannot write a table as “{Path(path).name}”. End the name in {endings}.")
    return suffix


def write_table(table: pa.Table, path: PathLike, watch: Watch | None = None) -> None:
    """Write in the format that the suffix names. Text stays text, and CSV holds it unchanged."""
    write = _WRITERS[table_suffix(path)]
    with replacing(path) as file:
        write(table, file, watch or Watch())


def _pieces(table: pa.Table, cells: int, watch: Watch) -> Iterator[pa.Table]:
    step = max(1, cells // max(table.num_columns, 1))
    for start in range(0, len(table), step):
        watch.progress(start / len(table))
        yield table.slice(start, step)


def _text_bytes(table: pa.Table) -> np.ndarray:
    """By row."""
    sizes = np.zeros(len(table), np.int64)
    for column in table.columns:
        if is_text(column.type):
            sizes += pc.binary_length(column).fill_null(0).to_numpy()
        elif pa.types.is_dictionary(column.type) and is_text(column.type.value_type):
            lengths = [pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks]
            sizes += pa.chunked_array(lengths).fill_null(0).to_numpy()
    return sizes


def _light_pieces(table: pa.Table, cells: int, watch: Watch) -> Iterator[pa.Table]:
    """For a format that spells text out in each row: `_pieces`, cut again where the text is long."""
    for piece in _pieces(table, cells, watch):
        loads = np.cumsum(_text_bytes(piece)) // (cells * _CELL_BYTES)
        for start, end in pairwise([0, *np.flatnonzero(np.diff(loads)) + 1, len(piece)]):
            watch.check()
            yield piece.slice(start, end - start)


def write_csv(table: pa.Table, file: IO[bytes], watch: Watch) -> None:
    """UTF-8 with commas. A table is quoted throughout if any of its cells needs it, and else not at all."""
    from pyarrow import csv as arrow_csv

    header = io.StringIO()
    csv.writer(header).writerow(table.column_names)
    file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
    quoting = "needed" if any(map(_needs_quotes, table.columns)) or table.num_columns == 1 else "none"
    options = arrow_csv.WriteOptions(include_header=False, quoting_style=quoting)
    for piece in _light_pieces(table, 400_000, watch):
        sink = pa.BufferOutputStream()
        arrow_csv.write_csv(piece, sink, options)
        file.write(sink.getvalue())


def _needs_quotes(column: pa.ChunkedArray) -> bool:
    for chunk in column.chunks:
        values = chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk
        if is_text(values.type):
            text = bytes(values.buffers()[2] or b"")
            if any(mark in text for mark in (b",", b'"', b"\n", b"\r")):
                return True
    return False


def _write_parquet(table: pa.Table, file: IO[bytes], watch: Watch) -> None:
    from pyarrow import parquet

    # Without Arrow's own schema, dictionary-encoded text reads back as plain text.
    repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]

    def write() -> None:
        with parquet.ParquetWriter(file, table.schema, store_schema=False, use_dictionary=repeating) as out:
            for piece in _pieces(table, 1_000_000, watch):
                out.write_table(piece)

    # A dictionary of long rules is written in one call. After Cancel, that can touch only the scratch file.
    watch.aside(write)


class _Watched:
    """A file that hears Cancel, for a library that writes it in one call. Once stopped, it takes nothing more."""

    def __init__(self, file: IO[bytes], watch: Watch) -> None:
        self._file, self._watch = file, watch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def write(self, data: bytes) -> int:
        if self._watch.cancelled and not isinstance(self._file, io.BytesIO):
            self._file = io.BytesIO()  # the abandoned archive still writes its directory
            raise Cancelled
        return self._file.write(data)


def _write_workbook(table: pa.Table, file: IO[bytes], watch: Watch) -> None:
    import xlsxwriter

    if len(table) >= _SHEET_ROWS or table.num_columns > _SHEET_COLUMNS:
        raise TreevizError(
            f"An Excel sheet holds {_SHEET_ROWS - 1:,} rows and {_SHEET_COLUMNS:,} columns, and this table has "
            f"{len(table):,} and {table.num_columns:,}. Save it as CSV or Parquet."
        )
    with scratch_folder() as folder:
        options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True, "tmpdir": folder}
        book = xlsxwriter.Workbook(_Watched(file, watch), options)
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

        def put(row: int, column: int, value: Any, style: Any = None) -> None:
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif (isinstance(value, float) and math.isfinite(value)) or (
                isinstance(value, int) and abs(value) < _SHEET_DIGITS
            ):
                sheet.write_number(row, column, value)
            elif isinstance(value, date) and value.year > 1900:  # Excel has no earlier dates
                sheet.write_datetime(row, column, value, moment if isinstance(value, datetime) else day)
            elif value is not None and value == value:
                _put_text(sheet, row, column, str(value), style)

        try:
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(table.column_names):
                dated = pa.types.is_temporal(table.schema.types[column])
                sheet.set_column(column, column, min(max(len(name) + 2, 19 if dated else 11), 40))
                put(0, column, name, bold)
            row = 1
            for piece in _light_pieces(table, 5_000, watch):
                for values in zip(*(column.to_pylist() for column in piece.columns), strict=True):
                    for column, value in enumerate(values):
                        put(row, column, value)
                    row += 1
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
        finally:
            sheet._opt_close()


def _put_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > _CELL_CHARACTERS:
        raise TreevizError(
            f"An Excel cell holds {_CELL_CHARACTERS:,} characters, and one in row {row:,} has {len(text):,}. "
            "Save the table as CSV or Parquet."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text, style)


_WRITERS: dict[str, Callable[[pa.Table, IO[bytes], Watch], None]] = {
    ".csv": write_csv,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}
