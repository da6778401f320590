"""The rows below a header, cleared of blank rows, empty columns, totals and footnotes."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeviz.engine.arrays import Bools
from treeviz.engine.data import arrow
from treeviz.engine.data.arrow import BLANKS, Array
from treeviz.engine.data.cells import Cells
from treeviz.engine.data.dates import looks_like_date
from treeviz.engine.data.formats import Grid
from treeviz.engine.data.layout import Layout, Row, column_names
from treeviz.engine.data.numbers import looks_like_number
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.quantities import Habits, as_numbers
from treeviz.engine.watch import one_by_one, paced
from treeviz.engine.wording import counted

FOOTNOTE = re.compile(
    r"```|[#*©†]|\(\d+ rows?|(sources?|notes?|quelle|generated|exported|printed|end of)\b", re.I
)
TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt\w*|totale|totaal|average|mean|合計|合计|总计):?", re.I
)
_TAIL_ROWS = 30
_LEAST_PART = 1_000  # rows


class Body:
    """Collects rows, one at a time or in ready columns, as columns of text."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._parts: list[list[Array]] = [[] for _ in range(width)]
        self._rows: list[Row] = []

    def add_row(self, row: Row) -> None:
        self._rows.append(row if len(row) == self.width else [*row, *[""] * self.width][: self.width])
        if len(self._rows) >= 2000:
            self._flush()

    def add_columns(self, columns: Sequence[Array]) -> None:
        self._flush()
        for parts, column in paced(zip(self._parts, columns, strict=True)):
            parts += arrow.chunks(column)

    def _flush(self) -> None:
        for i, parts in enumerate(paced(self._parts if self._rows else ())):
            parts.append(arrow.from_texts([row[i] for row in self._rows]))
        self._rows = []

    def grid(self, layout: Layout, options: ReadOptions, numeric: Collection[int] = ()) -> Grid:
        """The `numeric` columns were numbers in the source, and become so again."""
        self._flush()
        columns = [_column_of(parts) for parts in one_by_one(self._parts)]
        header = [*(layout.header or ()), *[""] * self.width][: self.width]
        places = [i for i, column in enumerate(columns) if header[i] or not _is_empty(column)]
        columns, header = [columns[i] for i in places], [header[i] for i in places]
        names, notes = column_names(header if layout.header else None, range(len(places)))
        notes = [*layout.notes, *notes]
        if not columns or not len(columns[0]):
            return Grid({name: Cells(column) for name, column in zip(names, columns, strict=True)}, notes)
        blank = _rows_equal(columns, [""] * len(columns))
        end = len(blank) - int(np.argmin(blank[::-1])) if not blank.all() else 0
        dropped = blank.copy() if len(columns) > 1 else np.arange(len(blank)) >= end  # a lone column has gaps
        if layout.header and len(columns) > 1 and (repeats := _rows_equal(columns, header)).any():
            notes.append(f"{counted(repeats.sum(), 'repeat')} of the header skipped")
            dropped |= repeats
        if not options.keep_all_rows and len(columns) > 1:
            end, said = _without_tail(columns, blank, end)
            notes += said
        kept = ~dropped[:end]
        for i, column in enumerate(one_by_one(columns)):
            columns[i] = column[:end] if kept.all() else column[:end].filter(arrow.from_numpy(kept))
            if places[i] in numeric:
                columns[i] = _numbers(columns[i])
        return Grid({name: Cells(column) for name, column in zip(names, columns, strict=True)}, notes)


def _column_of(parts: list[Array]) -> Array:
    """It empties `parts`. A wide table comes in so many small ones that freeing them together would hold the GIL."""
    column = pa.chunked_array(parts, pa.string())
    if len(parts) > max(1, len(column) / _LEAST_PART):
        column = pa.chunked_array([arrow.joined(column)])
    parts.clear()
    return column


def _numbers(texts: Array) -> Array:
    numbers = arrow.without(texts, pc.is_in(texts, arrow.from_texts([""]))).cast(pa.float64())
    try:
        return numbers.cast(pa.int64())
    except pa.ArrowInvalid:
        return numbers


def _is_empty(column: Array) -> bool:
    return not any(
        pc.max(pc.binary_length(pc.utf8_trim(part, BLANKS))).as_py() for part in (column[:50], column)
    )


def _rows_equal(columns: list[Array], cells: Row) -> Bools:
    equal = np.ones(len(columns[0]), bool)
    for column, cell in one_by_one(zip(columns, cells, strict=True)):
        equal &= arrow.among(column, [cell], trimmed=True)
        if not equal.any():
            break
    return equal


def _without_tail(columns: list[Array], blank: Bools, end: int) -> tuple[int, list[str]]:
    """Where the data ends, above any totals and footnotes."""
    start = max(0, end - _TAIL_ROWS)
    tail = list(zip(*(column[start:end].to_pylist() for column in columns), strict=True))
    rows = [[(cell or "").strip(BLANKS) for cell in row] for row in tail]
    footnotes, notes = 0, []
    while len(rows) > 1:
        row, at = rows[-1], start + len(rows) - 1
        cells = [cell for cell in row if cell]
        if cells and _is_footnote(rows):
            footnotes += 1
        elif cells and _is_total(columns, row, at):
            notes.append(f"the “{cells[0]}” row at the end is left out")
        elif cells:
            break
        rows.pop()
    return start + len(rows), notes + (
        [f"{counted(footnotes, 'note')} below the table skipped"] if footnotes else []
    )


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell)


def _is_footnote(rows: list[list[str]]) -> bool:
    """Whether the last row is a sentence in the first column that does not belong there."""
    text, *rest = rows[-1]
    if any(rest) or _is_value(text) or any(row[0] == text for row in rows[:-1]):
        return False
    above = [row for row in rows[:-1] if any(row[1:])]
    last_full = max((i for i, row in enumerate(rows) if any(row[1:])), default=len(rows))
    apart = not all(map(any, rows[last_full:]))
    among_values = " " in text and bool(above) and all(_is_value(row[0]) for row in above[-5:])
    marked = FOOTNOTE.match(text) and not any(FOOTNOTE.match(row[0]) for row in above)
    return bool(marked or among_values or (apart and " " in text))


def _is_total(columns: list[Array], row: list[str], at: int) -> bool:
    """The row must be called a total, and be partly empty or add up: Total is also a company."""
    place = next(i for i, cell in enumerate(row) if cell)
    if not TOTAL.fullmatch(row[place]) or arrow.among(columns[place][:at], [row[place]]).any():
        return False
    rest = [cell for cell in row[place + 1 :] if cell]
    if rest and all(map(looks_like_number, rest)) and len(rest) < len(row) - 1:
        return True
    if _is_value((columns[place][at - 1].as_py() or "").strip()):
        return True
    for column, cell in list(zip(columns, row, strict=True))[:50]:
        if looks_like_number(cell):
            values = as_numbers("", Cells(column[: at + 1]).distinct(), [""], Habits()).column.values
            if at > 1 and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3):
                return True
    return False
