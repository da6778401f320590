"""Tables from files, pasted cells and Python objects."""

import lzma
import os
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from treeviz.engine.data import limits
from treeviz.engine.data.formats import (
    Grid,
    bulk,
    columnar,
    delimited,
    records,
    statistical,
    text,
    weka,
    workbook,
)
from treeviz.engine.data.formats.child import damaged
from treeviz.engine.data.frames import from_object
from treeviz.engine.data.inference import type_columns
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.table import Table
from treeviz.engine.data.typing import typed_like
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.files import PathLike
from treeviz.engine.watch import Watch

__all__ = [
    "FILE_PATTERNS",
    "ReadOptions",
    "as_table",
    "is_delimited",
    "read_pasted",
    "read_table",
    "reread",
    "sheet_names",
]

_TEXT = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".psv")
_PACKED = (".gz", ".bz2", ".xz", ".zip")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_FEATHER = (".feather", ".arrow")
_JSON = (".jsonl", ".ndjson", ".json")
_NOT_DELIMITED = (*_WORKBOOKS, *_PARQUET, *_FEATHER, ".arff", *statistical.READERS, *_JSON)
FILE_PATTERNS = tuple(f"*{suffix}" for suffix in (*_TEXT, *_PACKED, *_NOT_DELIMITED))
PASTED_NAME = "pasted cells"
_DEFAULTS = ReadOptions()


def read_table(path: PathLike, options: ReadOptions = _DEFAULTS, watch: Watch | None = None) -> Table:
    """Read and type a file. A column that can be read in two ways is refused only when a fit uses it."""
    file, watch = Path(path).expanduser(), watch or Watch()
    try:
        table = _typed(_read_grid(file, options, watch.part(0, 0.6)), options, watch.part(0.6, 1))
    except TreevizError as error:
        raise TreevizError(f"Cannot read {file.name}: {error}") from error
    except MemoryError as error:
        raise TreevizError(f"Cannot read {file.name}: there is not enough memory.") from error
    except (
        OSError,
        EOFError,
        UnicodeError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        if isinstance(error, FileNotFoundError):
            raise TreevizError(f"Cannot read {path}: there is no such file.") from error
        reason = getattr(error, "strerror", None) or damaged(error)
        raise TreevizError(f"Cannot read {file.name}: {reason.rstrip('.')}.") from error
    return replace(table, name=file.name, path=file.absolute())


def read_pasted(text_: str, options: ReadOptions = _DEFAULTS, watch: Watch | None = None) -> Table:
    """Cells copied from a spreadsheet, or any delimited text."""
    watch = watch or Watch()
    try:
        given = [text.as_text(text_.encode(errors="replace"))]
        table = _typed(
            _read_delimited(given, options, watch.part(0, 0.6), False), options, watch.part(0.6, 1)
        )
    except TreevizError as error:
        raise TreevizError(f"Cannot read the pasted text: {error}") from error
    return replace(table, name=PASTED_NAME, pasted=text_)


def reread(table: Table, watch: Watch | None = None) -> Table:
    """The table's file as it is now, read with the same options and types."""
    if table.path is None:
        raise TreevizError(f"{table.name} did not come from a file, so it cannot be read again.")
    return typed_like(read_table(table.path, table.options, watch), table)


def as_table(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    return read_table(data) if isinstance(data, str | os.PathLike) else from_object(data)


def is_delimited(path: Path) -> bool:
    """Whether the name suggests delimited text, to which the separator applies."""
    return _suffix(path) not in _NOT_DELIMITED


def sheet_names(path: Path) -> tuple[str, ...]:
    """Empty unless the file is a workbook that opens."""
    return workbook.sheet_names(path) if path.suffix.lower() in _WORKBOOKS else ()


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in _PACKED else path).suffix.lower()


def _typed(grid: Grid, options: ReadOptions, watch: Watch) -> Table:
    if not grid.columns:
        raise TreevizError("it is empty.")
    if not len(next(iter(grid.columns.values())).given):
        raise TreevizError("it has column names but no rows.")
    columns = type_columns(grid.columns, options, grid.separator, watch, grid.numbers)
    pa.default_memory_pool().release_unused()
    return Table(columns, file_notes=tuple(grid.notes), options=options, sheets=grid.sheets)


def _read_grid(path: Path, options: ReadOptions, watch: Watch) -> Grid:
    """By content where the first bytes tell, since exports are often misnamed, and otherwise by name."""
    if path.is_dir():
        raise TreevizError("it is a folder, not a file.")
    start = b""
    if path.is_file() or not path.exists():  # a pipe can be read only once
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(4096)
        if not start:
            raise TreevizError("it is empty.")
    suffix = path.suffix.lower()
    zipped_book = start.startswith(b"PK") and (
        suffix in _WORKBOOKS or re.search(rb"Content_Types|opendocument|xl/", start)
    )
    if zipped_book or start.startswith(b"\xd0\xcf\x11\xe0"):
        try:
            return workbook.read_workbook(path, options, watch)
        except (TreevizError, Cancelled, KeyboardInterrupt):
            raise
        except BaseException as error:  # the library's panics are not Exceptions
            raise TreevizError(damaged(error)) from error
    if suffix in _PARQUET or start.startswith(b"PAR1\x15"):
        return columnar.read_parquet(path, watch)
    if suffix in _FEATHER or start.startswith(b"ARROW1\0"):
        return columnar.read_feather(path, watch)
    if suffix in statistical.READERS:
        return statistical.read_statistical(path, options.encoding, watch)
    if suffix in _WORKBOOKS and not re.search(rb"[\t,;].*[\r\n]", start.replace(b"\0", b"")[:1000]):
        raise TreevizError("it is damaged, or is not a workbook.")
    return _read_text(path, options, watch)


def _read_text(path: Path, options: ReadOptions, watch: Watch) -> Grid:
    whole, notes = text.read_text(path, options.encoding, watch.part(0, 0.1))
    suffix, start, watch = _suffix(path), whole[:4096].tobytes().lstrip(), watch.part(0.1, 1)
    if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", start)) > max(2, len(start) / 20):
        raise TreevizError("it is not text, nor any other kind of table that treeviz reads.")
    if re.match(rb"(?i)<(!doctype|html|\?xml|table)|%PDF", start):
        raise TreevizError("it is a web page or a document, not a table. Save the table as CSV.")
    if suffix == ".arff" or re.search(rb"(?im)^@relation\s", start):
        grid = weka.read_arff(text.blocks_of(whole, watch), watch)
    elif suffix in _JSON or re.match(rb'(\[\s*)?\{\s*"', start):
        grid = records.read_records(text.pieces_of(whole, watch), watch)
    else:
        given = [whole]
        del whole
        grid = _read_delimited(given, options, watch, spaces_likely=suffix != ".csv")
    grid.notes[:0] = notes
    return grid


def _read_delimited(given: list[text.Text], options: ReadOptions, watch: Watch, spaces_likely: bool) -> Grid:
    """The text comes in a list that is emptied, so that it is freed once it has been cut into blocks."""
    plan = delimited.make_plan(given[0], options, spaces_likely)
    grid = bulk.read_bulk(given[0], plan, options, watch)
    return grid or delimited.parse(text.blocks_of(given.pop(), watch), plan, options, watch)
