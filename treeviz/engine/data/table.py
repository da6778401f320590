"""A typed table: columns of numbers, dates or category codes."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.arrays import Bools, Floats, Ints
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import one_by_one
from treeviz.engine.wording import counted, suggestion

if TYPE_CHECKING:
    from treeviz.engine.data.cells import Cells

MISSING_CODE = -1
EPOCH = datetime(1970, 1, 1)

Value: TypeAlias = float | str | None  # a cell outside the engine: a number, a level or ISO date, or missing


class Kind(StrEnum):
    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    ORDERED = "ordered"
    DATETIME = "datetime"  # seconds since 1970

    @property
    def has_levels(self) -> bool:
        return self in (Kind.CATEGORICAL, Kind.ORDERED)


@dataclass(frozen=True, slots=True)
class Notation:
    """How a column's values were written, so that another file is read in the same way."""

    decimal: str = ""  # the decimal mark, where the cells showed one
    date_order: str = ""  # "dmy", "mdy" or "ymd", where the cells needed one
    unit: str = ""  # "%", "$", "kg"
    missing: tuple[str, ...] = ()  # the texts that stood for no value
    strays: tuple[str, ...] = ()  # some of the texts that were not numbers or dates, and were read as missing
    aliases: tuple[tuple[str, str], ...] = ()  # (other spelling or code, level)
    native: str = ""  # "int", "float" or "bool", where the source held the levels as such


@dataclass(frozen=True, slots=True)
class Field:
    """What a column is, without its values. A model carries these, so they must serialise with msgspec."""

    name: str
    kind: Kind
    # In the analyst's order when ordered; otherwise nothing depends on the order. See also `levels.as_levels`.
    levels: tuple[str, ...] = ()
    notation: Notation = Notation()

    def labels(self) -> NDArray[Any]:
        """The levels as the source held them: text, or the integers, floats or booleans of a DataFrame."""
        if self.notation.native == "bool":
            return np.array([level == "True" for level in self.levels])
        try:
            return np.array(self.levels).astype({"int": np.int64, "float": np.float64}[self.notation.native])
        except (KeyError, ValueError, OverflowError):
            return np.array(self.levels, object)

    def value(self, encoded: float) -> Value:
        """An encoded cell (NaN when missing, a code for a level) as a plain value."""
        if math.isnan(encoded):
            return None
        return float(encoded) if self.kind is Kind.NUMERIC else self.text(encoded)

    def text(self, encoded: float) -> str:
        """An encoded cell or a threshold, written so that reading it back gives the same value."""
        if math.isnan(encoded):
            return "missing"
        if self.kind.has_levels:
            return self.levels[int(encoded)]
        if self.kind is Kind.DATETIME:
            moment = EPOCH + timedelta(seconds=float(encoded))
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        return repr(float(encoded) + 0.0).removesuffix(".0")


class Remark(NamedTuple):
    """A decision about one column. Past the first few of a topic, a table's notes only count them."""

    topic: str  # completes "3 more columns with …"
    text: str


@dataclass(frozen=True, eq=False)
class Column:
    """float64 with NaN for missing or, when the field has levels, int32 codes with -1 for missing."""

    field: Field
    values: Floats | Ints
    cells: "Cells | None" = None
    remarks: tuple[Remark, ...] = ()
    doubt: str = ""  # why the values cannot be trusted until the analyst settles how they are written
    assumed: bool = False  # nothing in the file proves the decimal mark or date order that was used
    merge: bool | None = None  # the analyst's word on spellings that differ only in case

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def missing(self) -> Bools:
        return self.values == MISSING_CODE if self.field.kind.has_levels else np.isnan(self.values)

    def encoded(self, rows: Ints | slice = slice(None)) -> Floats:
        """The values as float64, with codes for levels and NaN for missing."""
        values = self.values[rows]
        if self.field.kind.has_levels:
            return np.where(values == MISSING_CODE, np.nan, values)
        return np.asarray(values, np.float64)

    def take(self, rows: Ints) -> "Column":
        return replace(self, values=self.values[rows], cells=self.cells and self.cells.take(rows))


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length with distinct names."""

    columns: tuple[Column, ...]
    name: str = "data"
    file_notes: tuple[str, ...] = ()  # what was decided about the file as a whole
    path: Path | None = None
    options: ReadOptions = ReadOptions()
    sheets: tuple[str, ...] = ()  # of the workbook that it came from
    pasted: str | None = None  # the text that it came from, if that was the clipboard

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            raise TreevizError(f"{self.name} has no column “{name}”. {suggestion(name, self.names)}")
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was decided while reading, for the analyst."""
        by_topic: dict[str, list[str]] = {}
        for column in self.columns:
            for topic, text in column.remarks:
                by_topic.setdefault(topic, []).append(text)
        notes = list(self.file_notes)
        for topic, texts in by_topic.items():
            texts = list(dict.fromkeys(texts))
            more = f"{counted(len(texts) - 2, 'more column')} with {topic}"
            notes += texts if len(texts) <= 3 else [*texts[:2], more]
        return tuple(notes)

    def with_columns(self, *changed: Column) -> "Table":
        """The table with these columns in place of those of the same names."""
        by_name = self._by_name | {column.name: column for column in changed}
        return replace(self, columns=tuple(by_name.values()))

    def take(self, rows: Ints) -> "Table":
        return replace(self, columns=tuple(column.take(rows) for column in one_by_one(self.columns)))
