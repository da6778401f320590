"""A whole table as bytes, for project files: an Arrow stream of its values and cells, described in JSON."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from treeviz.engine.data import arrow, dates, limits
from treeviz.engine.data.cells import Cells
from treeviz.engine.data.levels import as_levels
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.table import MISSING_CODE, Column, Field, Kind, Remark, Table
from treeviz.engine.data.typing import values_array
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import one_by_one

_BATCH_ROWS = 1 << 17
_MOST_DESCRIBED = 20_000  # levels in the JSON, whose encoding holds the GIL


@dataclass(frozen=True, slots=True)
class _SavedCells:
    missing: frozenset[str]
    levels: tuple[str, ...] | None
    ordered: bool
    labels: dict[str, str]
    date_order: str


@dataclass(frozen=True, slots=True)
class _SavedColumn:
    field: Field
    cells: _SavedCells | None
    remarks: tuple[Remark, ...]
    doubt: str
    assumed: bool
    merge: bool | None


@dataclass(frozen=True, slots=True)
class _Saved:
    columns: tuple[_SavedColumn, ...]
    rows: int
    name: str
    notes: tuple[str, ...]
    path: str | None
    options: ReadOptions
    sheets: tuple[str, ...]
    pasted: str | None


def table_to_bytes(table: Table) -> memoryview:
    arrays, columns = {}, []
    for i, column in enumerate(one_by_one(table.columns)):
        arrays[f"values {i}"], field, kept = arrow.from_numpy(column.values), column.field, None
        if len(field.levels) > _MOST_DESCRIBED:
            arrays[f"values {i}"], field = values_array(column), replace(field, levels=())
        if cells := column.cells:
            arrays[f"cells {i}"] = arrow.joined(cells.array())
            kept = _SavedCells(
                cells.missing, cells.levels, cells.ordered, dict(cells.labels), cells.date_order
            )
        columns.append(_SavedColumn(field, kept, column.remarks, column.doubt, column.assumed, column.merge))
    path = None if table.path is None else str(table.path)
    saved = _Saved(
        tuple(columns),
        len(table),
        table.name,
        table.file_notes,
        path,
        table.options,
        table.sheets,
        table.pasted,
    )
    # The hook is for the levels of a column made in code, which its cells may hold as `arrow.Texts`.
    metadata = {"treeviz": msgspec.json.encode(saved, order="deterministic", enc_hook=tuple)}
    whole = pa.Table.from_arrays(list(arrays.values()), list(arrays), metadata=metadata)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, whole.schema) as stream:
        for batch in one_by_one(whole.to_batches(_BATCH_ROWS)):
            stream.write_batch(batch)
    return memoryview(sink.getvalue())


def table_from_bytes(data: bytes | memoryview) -> Table:
    try:
        stream = pa.ipc.open_stream(pa.py_buffer(data))
        saved = msgspec.json.decode(stream.schema.metadata[b"treeviz"], type=_Saved)
        limits.check_shape(saved.rows, len(saved.columns))
        if 4 * saved.rows * len(saved.columns) > len(data):
            raise ValueError("it is shorter than its description")
        whole = stream.read_all()
        whole.validate(full=True)
        if whole.num_rows != saved.rows or len({column.field.name for column in saved.columns}) != len(
            saved.columns
        ):
            raise ValueError("its rows or names do not match its description")
        columns = tuple(_restored(column, whole, i) for i, column in enumerate(one_by_one(saved.columns)))
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, msgspec.MsgspecError) as error:
        raise TreevizError(f"The saved table is damaged: {error}") from error
    path = None if saved.path is None else Path(saved.path)
    return Table(columns, saved.name, saved.notes, path, saved.options, saved.sheets, saved.pasted)


def _restored(saved: _SavedColumn, whole: pa.Table, place: int) -> Column:
    field, stored = saved.field, whole.column(f"values {place}")
    if pa.types.is_dictionary(stored.type) and field.kind.has_levels:
        texts = stored.chunk(0).dictionary
        if (
            texts.type != pa.string()
            or texts.null_count
            or any(each.dictionary != texts for each in stored.chunks)
        ):
            raise ValueError(f"“{field.name}” has no one list of levels")
        field = replace(field, levels=as_levels(arrow.Texts(texts)))
        stored = pa.chunked_array([each.indices for each in stored.chunks])
    if field.kind.has_levels:
        values = arrow.to_numpy(stored, np.int32, MISSING_CODE)
        unsound = (values < MISSING_CODE) | (values >= len(field.levels))
    else:
        values = arrow.to_numpy(stored, np.float64, np.nan)
        dated = field.kind is Kind.DATETIME
        unsound = (values < dates.FIRST_SECOND) | (values > dates.LAST_SECOND) if dated else np.isinf(values)
    if unsound.any():
        raise ValueError(f"“{field.name}” holds an impossible value")
    cells = None
    if kept := saved.cells:
        given = whole.column(f"cells {place}")
        cells = Cells(given, None, kept.missing, kept.levels, kept.ordered, kept.labels, kept.date_order)
    return Column(field, values, cells, saved.remarks, saved.doubt, saved.assumed, saved.merge)
