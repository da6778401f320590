"""Changing a column’s type, by reading its cells again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeviz.engine.arrays import ints
from treeviz.engine.data import arrow, gaps, levels, limits
from treeviz.engine.data.cells import Cells, Deferred
from treeviz.engine.data.inference import given_habits, level_column, read_as
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.table import Column, Field, Kind, Table
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch, paced


def cells_of(column: Column) -> Cells:
    """A column that was made in code has no cells but its values."""
    if column.cells is not None:
        return column.cells
    return Cells(values_array(column), levels=column.field.levels if column.field.kind.has_levels else None)


def values_array(column: Column) -> arrow.Array:
    """The typed values, with nulls where they are missing."""
    missing = column.missing
    if column.field.kind is Kind.DATETIME:
        micros = np.rint(np.where(missing, 0, column.values) * 1e6).astype(np.int64)
        return arrow.from_numpy(micros, missing).cast(pa.timestamp("us"))
    values = arrow.from_numpy(column.values, missing)
    if not column.field.kind.has_levels:
        return values
    texts = arrow.from_texts(column.field.levels)
    return pa.DictionaryArray.from_arrays(values, texts, ordered=column.field.kind is Kind.ORDERED)


def converted(column: Column, kind: Kind, options: ReadOptions, order: Sequence[str] | None = None) -> Column:
    old, cells = column.field, cells_of(column)
    if kind is old.kind and order is None:
        return column
    if not kind.has_levels:
        new = read_as(old.name, cells, kind, options, replace(given_habits(options), insist=False)).column
        if new.missing.all() and not column.missing.all():
            what = "numbers" if kind is Kind.NUMERIC else "dates"
            raise TreevizError(
                f"“{old.name}” holds no {what}: it has values such as “{new.field.notation.strays[0]}”."
            )
        return replace(new, cells=cells)
    if not old.kind.has_levels:
        column = _quantity_levels(column, cells, options)
    if kind is Kind.ORDERED and (count := len(column.field.levels)) > limits.MAX_ORDERED_LEVELS:
        raise TreevizError(
            f"“{old.name}” has {count:,} different values, and an ordered category can have "
            f"{limits.MAX_ORDERED_LEVELS:,}."
        )
    if order is not None:
        return levels.reordered(column, kind, [str(level).strip() for level in order])
    if not old.kind.has_levels:
        return replace(column, field=replace(column.field, kind=kind))
    natural = levels.natural_order(old.levels) if kind is Kind.ORDERED else sorted(old.levels)
    return levels.reordered(column, kind, natural)


def _bare_digits(column: Column, cells: Cells) -> bool:
    """Whether no cell has leading zeros, a K or any other spelling that its level should keep."""
    if isinstance(cells.given, Deferred):  # the scanner converts nothing else
        return True
    texts = cells.distinct().texts
    spelled = arrow.to_numpy(
        pc.match_substring_regex(texts, r"^\+?-?(0|[1-9]\d*)(\.0*|,00?)?$|^-?\d\.\d+[eE]"), bool
    )
    return bool((spelled | arrow.among(texts, ["", *column.field.notation.missing])).all())


def _quantity_levels(column: Column, cells: Cells, options: ReadOptions) -> Column:
    """Numbers or dates as categories in rising order: 1.0 is "1", while 1.10 and 125K stay as written."""
    field, notation = column.field, column.field.notation
    numbers, codes = levels.number_levels(column.values)
    plain = field.kind is Kind.NUMERIC and not (notation.unit or column.doubt)
    plain = (
        plain
        and bool((numbers == np.rint(numbers)).all())
        and (not cells.is_text or _bare_digits(column, cells))
    )
    if (
        (plain or not cells.is_text)
        and not (notation.strays or cells.labels)
        and (np.abs(numbers) < 2.0**53).all()
    ):
        texts = levels.as_levels([field.text(number) for number in map(float, paced(numbers))])
        return Column(
            Field(field.name, Kind.CATEGORICAL, texts, replace(notation, native=cells.native)), codes, cells
        )
    words = {word for word in notation.missing if word in gaps.SOMETIMES}
    new = level_column(field.name, replace(cells, missing=cells.missing | words), options)
    size = np.full(len(new.field.levels) + 1, np.inf)
    size[ints(new.values)] = np.where(column.missing, np.inf, column.values)
    return replace(levels.permuted(new, ints(np.argsort(size[:-1], kind="stable"))), cells=cells)


def retype(table: Table, name: str, kind: Kind, order: Sequence[str] | None = None) -> Table:
    """The table with one column read as another type, or with its levels in another order."""
    column = converted(table[name], Kind(kind), table.options, order)
    return table if column is table[name] else table.with_columns(column)


def retype_all(table: Table, kinds: Mapping[str, Kind], watch: Watch | None = None) -> Table:
    def one(name: str, _: Watch) -> Column:
        return converted(table[name], kinds[name], table.options)

    return table.with_columns(*replace(watch or Watch(), threads=1).map(one, list(kinds)))


def merge_spellings(table: Table, name: str, merge: bool) -> Table:
    """The table with all of a column's spellings that differ only in case joined, or all kept apart."""
    old = table[name]
    cells = cells_of(old)
    new = level_column(
        name, replace(cells, missing=cells.missing | set(old.field.notation.missing)), table.options, merge
    )
    return table.with_columns(_ordered_like(replace(new, cells=cells), old.field))


def _ordered_like(column: Column, old: Field) -> Column:
    if old.kind is not Kind.ORDERED:
        return column
    place = {levels.folded(level): i for i, level in enumerate(old.levels)}
    order = sorted(column.field.levels, key=lambda level: place.get(levels.folded(level), len(place)))
    return levels.reordered(column, Kind.ORDERED, order)


def typed_like(table: Table, before: Table) -> Table:
    """A newer version of a table, with the types, orders and merges that the older one had."""
    for old in before.columns:
        if old.name not in table or old.missing.all():
            continue
        if table[old.name].field.kind is not old.field.kind:
            table = retype(table, old.name, old.field.kind)
        if old.merge is not None:
            table = merge_spellings(table, old.name, old.merge)
        if old.field.kind is Kind.ORDERED:
            table = table.with_columns(_ordered_like(table[old.name], old.field))
    return table
