"""Reading a column of text as numbers or dates, and weighing the evidence for how they are written."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from treeviz.engine.arrays import Bools, Floats
from treeviz.engine.data import arrow, dates, gaps
from treeviz.engine.data.arrow import Array
from treeviz.engine.data.cells import Distinct
from treeviz.engine.data.numbers import Numbers, read_numbers
from treeviz.engine.data.options import way_out
from treeviz.engine.data.shapes import Shape, shapes_of
from treeviz.engine.data.table import Column, Field, Kind, Notation, Remark
from treeviz.engine.wording import counted

_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_PLAIN_NUMBERS = re.compile(r"(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?\n)*")
_PLAIN_DATES = re.compile(r"(?:\d{4}-\d\d-\d\d(?:[T ][\d:.]+Z?)?\n)+")
_MOST_STRAYS_KEPT = 20


@dataclass(frozen=True, slots=True)
class Habits:
    """What is known of a file's way of writing, for the cells that can be read in two ways."""

    decimal: str = ""
    date_order: str = ""
    separator: str = ""  # empty where the source has numbers of its own, which it writes with a point
    insist: bool = False  # on `decimal` and `date_order`, whatever the cells suggest


@dataclass(frozen=True, eq=False)
class Reading:
    """A column as numbers or dates, with the distinct texts that were neither that nor missing."""

    column: Column
    values: Floats  # by distinct text
    strays: Bools
    coded: bool = False  # such as 007


def _convert(
    texts: Array, sample: list[str], missing: Collection[str], lines: re.Pattern[str], kind: Any
) -> tuple[Array, Array, tuple[str, ...]] | None:
    """The texts with nulls for gaps, the same as this Arrow type, and the words for gaps that were met."""
    if not lines.fullmatch("".join(f"{text}\n" for text in sample if text not in missing)):
        return None  # a cast takes very long to fail
    absent = pc.is_in(texts, _word_array(frozenset(missing)).cast(texts.type))
    met = tuple(sorted(pc.unique(texts.filter(absent)).to_pylist())) if pc.any(absent).as_py() else ()
    present = arrow.without(texts, absent) if met else texts
    try:
        return present, present.cast(kind), met
    except pa.ArrowInvalid:
        return None


@lru_cache(maxsize=16)
def _word_array(words: frozenset[str]) -> Array:
    return arrow.from_texts(list(words))


def plain_dates(name: str, texts: Array, sample: list[str], missing: Collection[str]) -> Column | None:
    """The fast path, for a column of nothing but 2024-01-31 and 2024-01-31 12:00:00."""
    zone = "UTC" if any(text.endswith("Z") for text in sample) else None
    if (converted := _convert(texts, sample, missing, _PLAIN_DATES, pa.timestamp("us", zone))) is None:
        return None
    seconds = arrow.to_numpy(converted[1].cast(pa.int64()), np.float64, np.nan) / 1e6
    if (seconds < dates.FIRST_SECOND).any():
        return None
    return Column(Field(name, Kind.DATETIME, notation=Notation(missing=converted[2])), seconds)


def plain_numbers(name: str, texts: Array, sample: list[str], missing: Collection[str]) -> Column | None:
    """The fast path, for a column of nothing but 12 and -3.5e2. `sample` holds some of the texts."""
    if (converted := _convert(texts, sample, missing, _PLAIN_NUMBERS, pa.float64())) is None:
        return None
    present, numbers, met = converted
    values = arrow.to_numpy(numbers, np.float64, np.nan)
    if np.isinf(values).any():
        return None
    proven = any(
        "." in text and text not in missing and not _COULD_BE_THOUSANDS.fullmatch(text) for text in sample
    )
    pointed = proven or bool(pc.any(pc.match_substring(present, ".")).as_py())
    if not proven:
        if (
            pointed
            and pc.any(pc.match_substring_regex(present, r"\.(\d{0,2}|\d{4,})$|(^-?0|\d{4})\.")).as_py()
        ):
            proven = True
        elif (np.abs(values) >= 2.0**53).any() or pc.any(pc.match_substring_regex(present, r"^0\d")).as_py():
            return None
    field = Field(name, Kind.NUMERIC, notation=Notation(decimal="." if pointed else "", missing=met))
    return Column(field, values, assumed=pointed and not proven)


def as_numbers(
    name: str, distinct: Distinct, missing: Collection[str], habits: Habits, unit: str | None = None
) -> Reading:
    absent = arrow.among(distinct.texts, list(missing))
    counts = np.where(absent, 0, distinct.counts)
    shapes = shapes_of(distinct.texts)
    marked = any("0" in shape.text and ("." in shape.text or "," in shape.text) for shape in shapes)
    read = {mark: read_numbers(shapes, counts, mark, unit) for mark in (".," if marked else ".")}
    decimal, assumed, doubt = (
        _decimal_mark(name, distinct, counts, read, habits) if marked else ("", False, "")
    )
    numbers = read[decimal or "."]
    values = numbers.values
    if marked and not (habits.insist and habits.decimal):  # a 2,5 among 1.5 and 3.5 can mean only one thing
        values = np.where(np.isnan(values), read["," if decimal == "." else "."].values, values)
    if numbers.unit == "%" and unit is None and not doubt:
        shares = numbers.bare & (counts > 0) & (np.abs(values) < 1) & (values != 0)
        values = np.where(shares, np.nan, values)  # 0.07 beside 5% may be 7% or 0.07%
    infinite = (np.isinf(values) | arrow.among(distinct.texts, gaps.INFINITIES)) & ~absent
    values = np.where(absent | infinite, np.nan, values)
    remarks = infinity_remarks(name, int(counts[infinite].sum()))
    if decimal == "," and not doubt:
        remarks += decimal_remarks(decimal)
    elif (
        assumed and not doubt and (commas := _containing(shapes, ",", len(counts)) & ~np.isnan(values)).any()
    ):
        remarks += (
            Remark(
                "thousands commas", f"in “{name}”, the comma of {distinct.example(commas)} marks thousands"
            ),
        )
    field = Field(name, Kind.NUMERIC, notation=Notation(decimal=decimal, unit=numbers.unit))
    column = Column(field, values, remarks=remarks, doubt=doubt, assumed=assumed)
    return replace(_reading(column, distinct, absent, infinite), coded=numbers.coded)


def decimal_remarks(decimal: str) -> tuple[Remark, ...]:
    return (Remark("decimal commas", "numbers have a decimal comma"),) if decimal == "," else ()


def infinity_remarks(name: str, count: int) -> tuple[Remark, ...]:
    text = f"{counted(count, 'infinite value')} in “{name}” read as missing"
    return (Remark("infinite values", text),) if count else ()


def _containing(shapes: list[Shape], mark: str, size: int) -> Bools:
    found = np.zeros(size, bool)
    for shape in shapes:
        found[shape.members] = mark in shape.text
    return found


def _decimal_mark(
    name: str, distinct: Distinct, counts: NDArray[Any], read: dict[str, Numbers], habits: Habits
) -> tuple[str, bool, str]:
    """The mark, whether it is only assumed, and the doubt if it cannot even be assumed."""
    if habits.insist and habits.decimal:
        return habits.decimal, False, ""
    point, comma = read["."].values, read[","].values
    either = ~np.isnan(point) & ~np.isnan(comma) & (point != comma) & (counts > 0)
    only_point = int(counts[~np.isnan(point) & np.isnan(comma)].sum())
    only_comma = int(counts[np.isnan(point) & ~np.isnan(comma)].sum())
    if not either.any() and not (only_point or only_comma):
        return "", False, ""
    fewer, more = sorted((only_point, only_comma))
    if more and (not either.any() or fewer <= more / 20):
        return "." if only_point >= only_comma else ",", False, ""
    if not more:
        has_point = bool((np.abs(point) < np.abs(comma))[either].any())
        native = has_point and not habits.separator
        if (
            habits.decimal
            and not native
            and (habits.decimal, habits.separator, has_point) != (",", ",", True)
        ):
            return habits.decimal, False, ""
        hundreds = ((point == comma) & (np.abs(point) >= 100) & (counts > 0)).any()  # as in 950 beside 1,250
        usual = habits.separator in ("", ",") or (habits.separator != ";" and has_point != hundreds)
        if native or (not habits.decimal and (usual or read["."].unit in ("$", "£"))):
            return ".", True, ""
    first = int(distinct.index[np.argmax(either[distinct.index])])
    doubt = (
        f"In “{name}”, {distinct.example(either)} could be {point[first]:.15g} or {comma[first]:.15g}. "
        f"Choose the decimal mark {way_out('--decimal . or --decimal ,')}"
    )
    return ".", True, doubt


def as_dates(name: str, distinct: Distinct, missing: Collection[str], habits: Habits) -> Reading:
    absent = arrow.among(distinct.texts, list(missing))
    counts = np.where(absent, 0, distinct.counts)
    shapes = shapes_of(distinct.texts)
    orders = dates.possible_orders(shapes)
    if orders and habits.insist and habits.date_order:
        orders = (habits.date_order,)
    read = {order: dates.read_dates(shapes, len(counts), order) for order in orders or ("",)}
    fits = {order: int(counts[~np.isnan(seconds)].sum()) for order, seconds in read.items()}
    best = [order for order in read if fits[order] == max(fits.values())]
    if len(best) > 1 and habits.date_order in best:
        best = [habits.date_order]
    elif len(best) > 1 and all("." in shape.text[:3] for shape in shapes if "0" in shape.text):
        best = best[:1]  # nobody writes month.day.year
    elif len(best) > 1 and any("/" in shape.text for shape in shapes):
        best = [order for order in best if order != "ymd"]
    order, values = best[0], np.where(absent, np.nan, read[best[0]])
    assumed = len(best) > 1 or (bool(orders) and sum(fit == fits[order] for fit in fits.values()) > 1)
    doubt, settle = "", f"Choose the order {way_out('--date-order dmy, mdy or ymd')}."
    for other in read.keys() - {order}:
        differs = (counts > 0) & ~np.isnan(read[other]) & (read[other] != values)
        names = f"{dates.ORDER_NAMES[order]} or {dates.ORDER_NAMES[other]}"
        if other != "ymd" != order and (clash := differs & np.isnan(values)).any():
            doubt = f"The dates in “{name}” are not all {names}: see {distinct.example(clash)}. {settle}"
        elif other in best and differs.any():
            doubt = f"The dates in “{name}”, such as {distinct.example(differs)}, could be {names}. {settle}"
    remarks = []
    if order and not doubt:
        remarks.append(Remark("dates", f"dates in “{name}” are {dates.ORDER_NAMES[order]}"))
    if dates.has_short_years(shapes):
        span = f"{1900 + dates.CENTURY_TURN} to {1999 + dates.CENTURY_TURN}"
        remarks.append(Remark("two-digit years", f"two-digit years are read as {span}"))
    field = Field(name, Kind.DATETIME, notation=Notation(date_order=order))
    column = Column(field, values, remarks=tuple(remarks), doubt=doubt, assumed=assumed)
    return _reading(column, distinct, absent, np.zeros_like(absent))


def _reading(column: Column, distinct: Distinct, absent: Bools, excused: Bools) -> Reading:
    """Spread a column of distinct values over the rows, and account for the texts that gave none."""
    values = np.asarray(column.values, np.float64)
    used = distinct.counts > 0
    strays = np.isnan(values) & used & ~absent & ~excused

    def texts(chosen: Bools) -> tuple[str, ...]:
        return tuple(
            sorted(set(arrow.take(distinct.texts, np.flatnonzero(chosen)[:_MOST_STRAYS_KEPT]).to_pylist()))
        )

    notation = replace(column.field.notation, missing=texts(absent & used), strays=texts(strays))
    remarks = column.remarks
    if strays.any():
        what = "number" if column.field.kind is Kind.NUMERIC else "date"
        count = int(distinct.counts[strays].sum())
        cells = (
            f"{count:,} cells that are not {what}s, such as" if count > 1 else f"a cell that is not a {what},"
        )
        text = f"“{column.name}” has {cells} {distinct.example(strays)}, read as missing"
        remarks += (Remark("unreadable cells", text),)
    field = replace(column.field, notation=notation)
    return Reading(
        replace(column, field=field, values=distinct.spread(values), remarks=remarks), values, strays
    )
