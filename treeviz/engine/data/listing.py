"""Searching and sorting rows, for a list of records."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeviz.engine.arrays import Bools, Ints, ints
from treeviz.engine.data import arrow
from treeviz.engine.data.table import Column, Kind
from treeviz.engine.data.typing import values_array
from treeviz.engine.kernels.sorting import sort_rows
from treeviz.engine.watch import Watch, stretches

_STEP = 50_000


def containing(columns: Sequence[Column], rows: Ints, text: str, watch: Watch) -> Ints:
    """The rows in which some cell, as it is shown, contains the text in any letter case."""
    found = np.zeros(len(rows), bool)
    could_be = {
        Kind.NUMERIC: re.fullmatch(r"[-+.\d]+(e[-+\d]*)?", text),
        Kind.DATETIME: re.fullmatch(r"[-:. \d]+", text),
    }
    for i, column in enumerate(columns):
        watch.progress(i / len(columns))
        field = column.field
        if field.kind.has_levels:
            hits = [
                _has(arrow.from_texts(field.levels[part]), text)
                for part in stretches(len(field.levels), _STEP)
            ]
            found |= np.concatenate([*hits, [False]])[ints(column.values[rows])]
        elif could_be[field.kind]:
            for at in range(0, len(rows), _STEP):
                watch.check()
                found[at : at + _STEP] |= _has(
                    _shown(Column(field, column.values[rows[at : at + _STEP]])), text
                )
    return rows[found]


def _shown(column: Column) -> arrow.Array:
    if column.field.kind is Kind.DATETIME:
        return arrow.as_text(values_array(column))
    return values_array(column).cast(pa.string())


def _has(texts: arrow.Array, text: str) -> Bools:
    return arrow.to_numpy(pc.match_substring(texts, text, ignore_case=text.lower() != text.upper()), bool)


def sorted_by(column: Column, rows: Ints, falling: bool) -> Ints:
    """Missing values come last, and equal rows keep their order."""
    keys, order = column.encoded(rows), np.empty(len(rows), np.uint32)
    sort_rows((-keys if falling else keys)[None], [0], [order])
    return rows[order]
