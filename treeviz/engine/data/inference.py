"""Deciding what each column is. Every format comes through this one step."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from treeviz.engine.data import arrow, dates, gaps, levels
from treeviz.engine.data.arrow import BLANKS
from treeviz.engine.data.cells import Cells, Distinct
from treeviz.engine.data.flags import name_words
from treeviz.engine.data.numbers import looks_like_number
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.quantities import (
    Habits,
    Reading,
    as_dates,
    as_numbers,
    decimal_remarks,
    infinity_remarks,
    plain_dates,
    plain_numbers,
)
from treeviz.engine.data.table import Column, Field, Kind, Remark
from treeviz.engine.watch import Watch

_DATE_NAME = re.compile(r"(?<!to )\b(date|datum|fecha|dob)$|^date of ")
_SAMPLE = 200
_STRAY_SHARE = 0.1  # of a column's cells may be words, and it is still a column of numbers or dates
_THREADS_FROM = 20_000  # rows
_ASIDE_BYTES = 20_000_000  # of a column, from which a single pass over its text would keep Cancel waiting


def type_columns(
    named: dict[str, Cells],
    options: ReadOptions,
    separator: str = "",
    watch: Watch | None = None,
    numbers: Mapping[str, Column] | None = None,
) -> tuple[Column, ...]:
    """Type each column alone, then let the columns settle one another's open questions.

    `named` is emptied on the way, which frees each column's text as soon as it is packed.
    """
    watch = watch or Watch()
    given = replace(given_habits(options), separator=separator)
    large = any(cells.is_text and len(cells.given) >= _THREADS_FROM for cells in named.values())

    def alone(name: str, inner: Watch) -> Column:
        cells = named.pop(name)
        if options.missing:
            cells = replace(cells, missing=cells.missing | set(options.missing))
        if numbers and (ready := numbers.get(name)):
            return replace(ready, cells=cells, remarks=decimal_remarks(ready.field.notation.decimal))
        work = partial(_typed, name, cells, options, given)
        is_heavy = isinstance(cells.given, pa.Array | pa.ChunkedArray) and cells.given.nbytes > _ASIDE_BYTES
        return inner.aside(work) if is_heavy else work()

    columns = (watch if large else replace(watch, threads=1)).map(alone, list(named))
    notations = [column.field.notation for column in columns if not column.assumed and not column.doubt]
    marks = {notation.decimal for notation in notations} - {""}
    orders = {notation.date_order for notation in notations} - {""}
    habits = replace(
        given,
        decimal=given.decimal or (marks.pop() if len(marks) == 1 else ""),
        date_order=given.date_order or (orders.pop() if len(orders) == 1 else ""),
        insist=False,
    )
    file_gaps = {word for column in columns for word in column.field.notation.missing}
    serial = replace(watch.quiet(), threads=1)
    return tuple(serial.map(lambda column, _: _settled(column, options, habits, file_gaps), columns))


def given_habits(options: ReadOptions) -> Habits:
    return Habits(options.decimal or "", options.date_order or "", insist=True)


def gap_words(cells: Cells, options: ReadOptions, kind: Kind) -> frozenset[str]:
    if kind.has_levels:
        words = cells.missing.union(gaps.ALWAYS if cells.levels is None else ("",))
        return words.difference(options.not_missing) | {""}
    return cells.missing.union(gaps.AMONG_NUMBERS)


def _holds_day_numbers(column: Column) -> bool:
    """Whether a column that is called a date holds 45163 or 20230825."""
    if column.field.kind is not Kind.NUMERIC or column.field.notation.unit or column.field.notation.strays:
        return False
    if not _DATE_NAME.search(name_words(column.name)) or column.missing.all():
        return False
    return not np.isnan(dates.from_day_numbers(np.asarray(column.values[~column.missing], np.float64))).any()


def _settled(column: Column, options: ReadOptions, habits: Habits, file_gaps: set[str]) -> Column:
    cells, field = column.cells, column.field
    if cells is not None and habits.separator and _holds_day_numbers(column):
        return replace(read_as(field.name, cells, Kind.DATETIME, options, habits).column, cells=cells)
    if cells is None or not cells.is_text or cells.levels is not None:
        return column
    if column.assumed:
        pointed = field.kind is Kind.NUMERIC and not column.doubt and not column.remarks
        if pointed and habits.decimal == ".":
            return replace(column, assumed=False)
        if pointed and not habits.decimal and habits.separator in ("", ","):
            return column
        return replace(read_as(field.name, cells, field.kind, options, habits).column, cells=cells)
    if not field.kind.has_levels or len(field.levels) > levels.MOST_COMPARED:
        return column
    found = [word for word in gaps.SOMETIMES if word in field.levels and word not in options.not_missing]
    if absent := [word for word in found if gaps.is_gap(word, field.name, field.levels, file_gaps)]:
        column = replace(
            level_column(field.name, replace(cells, missing=cells.missing | set(absent)), options),
            cells=cells,
        )
    said = (
        Remark(f"“{word}”", f"“{word}” in “{field.name}” is {'missing' if word in absent else 'a category'}")
        for word in found
    )
    return replace(column, remarks=(*column.remarks, *said))


def _typed(name: str, cells: Cells, options: ReadOptions, habits: Habits) -> Column:
    if cells.levels is not None:
        declared_levels = level_column(name, cells, options)
        if not cells.ordered:
            return declared_levels
        declared = list(dict.fromkeys(levels.tidy(level) for level in cells.levels))
        place = {level: i for i, level in enumerate(declared)}
        order = sorted(
            declared_levels.field.levels, key=lambda level: place.get(levels.tidy(level), len(place))
        )
        return levels.reordered(declared_levels, Kind.ORDERED, order)
    if not cells.is_text:
        return native_column(name, cells) or level_column(name, cells, options)
    array = cells.array()
    rows = np.unique(np.linspace(0, len(array) - 1, min(len(array), _SAMPLE // 4)).astype(np.int32))
    picked = (
        [array[row].as_py() for row in rows.tolist()]
        if len(array) > _THREADS_FROM
        else arrow.take(array, rows).to_pylist()
    )
    sample = [text or "" for text in picked]
    missing = gap_words(cells, options, Kind.NUMERIC)
    varied = len(set(sample)) > 0.9 * len(sample) - sample.count("") and arrow.is_text(array.type)
    if (
        varied
        and len(array) > 10
        and habits.decimal != ","
        and (column := plain_numbers(name, array, sample, missing))
    ):
        return replace(column, cells=cells, assumed=column.assumed and not habits.decimal)
    cells = cells.packed()
    distinct = cells.distinct()
    texts = distinct.texts.to_pylist() if len(distinct.texts) <= _SAMPLE else sample
    column = _as_quantity(name, cells, distinct, [text.strip(BLANKS) for text in texts], options, habits)
    return replace(column, cells=cells) if column else level_column(name, cells, options, distinct=distinct)


def _as_quantity(
    name: str, cells: Cells, distinct: Distinct, sample: list[str], options: ReadOptions, habits: Habits
) -> Column | None:
    """The column as numbers or dates, unless it is better read as categories."""
    missing = gap_words(cells, options, Kind.NUMERIC).difference(options.not_missing) | {""}
    present = [unicodedata.normalize("NFKC", text) for text in set(sample) if text not in missing]
    if (
        not present
        and not set(sample) <= {*gaps.ALWAYS, *cells.missing, "NA"}
        and len(distinct.texts) <= _SAMPLE
    ):
        return None  # nothing but "None" and "unknown"
    if len(distinct.texts) > _SAMPLE and (column := plain_dates(name, distinct.texts, sample, missing)):
        return replace(column, values=distinct.spread(column.values))
    if habits.decimal != "," and (column := plain_numbers(name, distinct.texts, sample, missing)):
        reading = Reading(column, np.asarray(column.values, np.float64), np.zeros(len(distinct.texts), bool))
        column = replace(
            column, values=distinct.spread(column.values), assumed=column.assumed and not habits.decimal
        )
        return None if _names_a_level(column, reading) else column
    for looks, read in ((looks_like_number, as_numbers), (dates.looks_like_date, as_dates)):
        if 2 * sum(map(looks, present)) >= len(present):
            reading = read(name, distinct, missing, habits)
            if reading.column.doubt and reading.column.field.kind is Kind.DATETIME:
                return reading.column
            if (
                not reading.coded
                and _mostly_read(reading, distinct)
                and not _names_a_level(reading.column, reading)
            ):
                return reading.column
    return None


def _few_whole(reading: Reading) -> bool:
    values = reading.values[~np.isnan(reading.values)]
    return (
        len(values) <= 10 and bool((values == np.rint(values)).all()) and bool((np.abs(values) < 1000).all())
    )


def _names_a_level(column: Column, reading: Reading) -> bool:
    """Whether this is a list of choices such as none, 1, 2."""
    return "none" in column.field.notation.missing and _few_whole(reading)


def _mostly_read(reading: Reading, distinct: Distinct) -> bool:
    read = ~np.isnan(reading.values)
    good, bad = int(distinct.counts[read].sum()), int(distinct.counts[reading.strays].sum())
    if not bad:
        return True
    if _few_whole(reading):  # 1, 2, 3, 4+
        return bad == 1 and read.sum() >= 3 and good >= 4
    one_word = reading.strays.sum() <= 2 and read.sum() > 20  # "refused" for a third of the incomes
    return bad <= _STRAY_SHARE * (good + bad) or (bad == 1 and good >= 3) or bool(one_word)


def native_column(name: str, cells: Cells) -> Column | None:
    """Cells that their format stores as numbers or dates."""
    array = cells.array()
    kind = array.type
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
        array = array.cast(kind)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        micros = array.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
        seconds = arrow.to_numpy(micros, np.float64, np.nan) / 1e6
        seconds[(seconds < dates.FIRST_SECOND) | (seconds > dates.LAST_SECOND)] = np.nan
        return Column(Field(name, Kind.DATETIME), seconds, cells)
    if pa.types.is_duration(kind):
        micros = array.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return number_column(name, arrow.to_numpy(micros, np.float64, np.nan) / 1e6, cells)
    if pa.types.is_decimal(kind):
        array = array.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_null(kind):
        array = array.cast(pa.float64())
    elif not (pa.types.is_floating(kind) or pa.types.is_integer(kind)):
        return None
    return number_column(name, arrow.to_numpy(array, np.float64, np.nan), cells)


def number_column(name: str, values: np.ndarray, cells: Cells) -> Column:
    """Infinite values, and numbers that the analyst calls missing, become missing. `values` is not changed."""
    infinite = np.isinf(values)
    count = int(np.count_nonzero(infinite))
    if count:
        values = np.where(infinite, np.nan, values)
    words = [word for word in sorted(cells.missing) if word.lstrip("-").replace(".", "", 1).isdecimal()]
    if words:
        values = np.where(np.isin(values, [float(word) for word in words]), np.nan, values)
    field = Field(name, Kind.NUMERIC)
    field = replace(field, notation=replace(field.notation, missing=tuple(words))) if words else field
    return Column(field, values, cells, infinity_remarks(name, count))


def level_column(
    name: str, cells: Cells, options: ReadOptions, merge: bool | None = None, distinct: Distinct | None = None
) -> Column:
    chosen = merge
    if merge is None:
        merge = (
            options.letter_case == "merge" if options.letter_case else None if cells.levels is None else False
        )
    missing = gap_words(cells, options, Kind.CATEGORICAL) | (set() if cells.is_text else {"nan"})
    column = levels.read_levels(name, distinct or cells.distinct(), missing, merge, cells.labels)
    field = replace(column.field, notation=replace(column.field.notation, native=cells.native))
    return replace(column, field=field, cells=cells, merge=chosen)


def read_as(
    name: str, cells: Cells, kind: Kind, options: ReadOptions, habits: Habits, unit: str | None = None
) -> Reading:
    """The cells as numbers or as dates, whatever they look like."""
    distinct, missing = cells.distinct(), gap_words(cells, options, kind)
    if kind is Kind.NUMERIC:
        return as_numbers(
            name, distinct, missing, habits if cells.is_text else Habits(".", insist=True), unit
        )
    if cells.date_order:
        habits = replace(habits, date_order=cells.date_order, insist=True)
    reading = as_dates(name, distinct, missing, habits)
    if not reading.strays.any():
        return reading
    seconds = dates.from_day_numbers(as_numbers(name, distinct, missing, Habits()).values)
    if np.isnan(seconds[reading.strays]).any():
        return reading
    values = np.where(reading.strays, seconds, reading.values)
    remark = Remark(
        "day numbers", f"numbers in “{name}”, such as {distinct.example(reading.strays)}, read as dates"
    )
    field = replace(reading.column.field, notation=replace(reading.column.field.notation, strays=()))
    column = replace(reading.column, field=field, values=distinct.spread(values), remarks=(remark,))
    return Reading(column, values, np.zeros_like(reading.strays))
