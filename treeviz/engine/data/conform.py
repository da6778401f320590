"""Reading test and scoring rows as the training table was read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from treeviz.engine.arrays import ints
from treeviz.engine.data import arrow, gaps
from treeviz.engine.data.cells import Cells
from treeviz.engine.data.dataset import Dataset, Schema
from treeviz.engine.data.inference import read_as
from treeviz.engine.data.levels import folded, tidy
from treeviz.engine.data.options import ReadOptions, way_out
from treeviz.engine.data.quantities import Habits
from treeviz.engine.data.table import MISSING_CODE, Column, Field, Kind, Table
from treeviz.engine.data.typing import cells_of
from treeviz.engine.errors import TreevizError
from treeviz.engine.wording import counted, listed, suggestion

_PERCENT_NAME = re.compile(r"%|percent|pct", re.IGNORECASE)
_NUMBER = re.compile(r"\+?(-?)0*(\d+)(?:[.,]0{0,2}|\.0+|([.,]\d*[1-9])0*)?")
_TRUTH = {"true": ("1", "yes"), "false": ("0", "no"), "1": ("true",), "0": ("false",)}


def conform(table: Table, schema: Schema, needed: Sequence[int]) -> Dataset:
    """The table's rows in the schema's terms. Predictors that are not `needed`, and the target, may be absent."""
    fields = (*schema.predictors, schema.target)
    found = match_columns(table, [field.name for field in fields])
    required = {schema.predictors[i].name for i in needed}
    if absent := [field.name for field in fields if field.name in required and field.name not in found]:
        spare = [name for name in table.names if name not in found.values()]
        near = suggestion(absent[0], spare)
        hint = near if near.startswith("Did") else f"It has {listed([f'“{name}”' for name in table.names])}."
        columns = f"{'column' if len(absent) == 1 else 'columns'} {listed([f'“{name}”' for name in absent])}"
        raise TreevizError(f"{table.name} lacks the {columns}, which the model uses. {hint}")
    notes: list[str] = []
    made = []
    for field in fields:
        column = None
        if field.name in found:
            try:
                column, said = _conformed(table[found[field.name]], field, table)
                notes += said
            except TreevizError as error:
                if field.name in required:
                    raise TreevizError(f"Cannot score {table.name}. {error}") from error
                notes.append(f"“{field.name}” is left empty, as it cannot be read: {str(error).rstrip('.')}")
        empty = np.int32(MISSING_CODE) if field.kind.has_levels else np.nan
        made.append(column or Column(field, np.full(len(table), empty)))
    numbers = np.arange(1, len(table) + 1, dtype=np.int32)
    return Dataset(schema, table, tuple(made[:-1]), made[-1], numbers, notes=tuple(notes))


def match_columns(table: Table, names: Sequence[str]) -> dict[str, str]:
    """The table's name for each of `names` that it has: the same, or the only one that differs in case or spacing."""

    def key(name: str) -> str:
        return re.sub(r"[\s_.]+", "", folded(name))

    found = {name: name for name in names if name in table}
    if len(found) < len(names):
        spare: dict[str, list[str]] = {}
        wanted: dict[str, list[str]] = {}
        for group, among in ((spare, table.names), (wanted, names)):
            for name in among:
                if name not in found:
                    group.setdefault(key(name), []).append(name)
        found |= {own[0]: spare[k][0] for k, own in wanted.items() if len(own) == len(spare.get(k, ())) == 1}
    return found


def parse_value(field: Field, text: str) -> float:
    """One typed cell, encoded: NaN when missing, and `len(field.levels)` for an unseen level."""
    cells = Cells(arrow.from_texts([text]))
    if field.kind.has_levels:
        return float(_as_levels(cells, field, ReadOptions())[0].encoded()[0])
    try:
        as_shown = Habits(decimal="." if "," not in text else "")  # the window writes a point
        return float(_as_quantity(cells, field, ReadOptions(), as_shown)[0].values[0])
    except TreevizError:
        what = "a number" if field.kind is Kind.NUMERIC else "a date such as 2024-01-31"
        raise TreevizError(f"“{field.name}” needs {what}, not “{text.strip()}”.") from None


def _conformed(column: Column, field: Field, table: Table) -> tuple[Column, list[str]]:
    own, trained = column.field.notation, field.notation
    if field.kind.has_levels:
        if column.field is field:
            return column, []
        return _as_levels(cells_of(column), field, table.options)
    clear = not (
        column.doubt or column.assumed or own.strays or set(trained.missing) - set(gaps.AMONG_NUMBERS)
    )
    alike = own.unit in ("", trained.unit) and own.date_order in ("", trained.date_order)
    if column.field is field or (column.field.kind is field.kind and clear and alike):
        made, notes = (
            replace(column, field=field),
            [text for topic, text in column.remarks if "infinite" in topic],
        )
    else:
        proven = column.field.kind is field.kind and not column.assumed and not column.doubt
        habits = Habits(own.decimal if proven else "", "" if column.doubt else own.date_order, separator=",")
        made, notes = _as_quantity(cells_of(column), field, table.options, habits)
    if trained.unit == "%" and own.unit != "%" and table.path is not None:
        shares = np.unique(np.abs(made.values[~made.missing]))
        if len(shares) > 2 and shares[-1] <= 1:
            raise TreevizError(
                f"“{field.name}” was trained on percentages such as 5%, but here all its values are at most 1 "
                "and have no % sign, so they may be fractions. Write them with the sign."
            )
    return made, notes


def _as_quantity(cells: Cells, field: Field, options: ReadOptions, own: Habits) -> tuple[Column, list[str]]:
    """`own` is what the scored file shows of its ways. It prevails for numbers, and training's order for dates."""
    trained = field.notation
    order = options.date_order or trained.date_order
    habits = Habits(
        options.decimal or own.decimal or trained.decimal,
        order or own.date_order,
        separator=" " if trained.decimal == "," or own.decimal else own.separator,
        insist=bool(options.decimal if field.kind is Kind.NUMERIC else order),
    )
    unit = "%" if _PERCENT_NAME.search(field.name) and not trained.unit else trained.unit
    cells = replace(cells, missing=cells.missing | set(trained.missing))
    reading = read_as(field.name, cells, field.kind, options, habits, unit)
    column = reading.column
    if column.doubt:
        raise TreevizError(column.doubt)
    if reading.strays.any():
        distinct = cells.distinct()
        new = reading.strays & ~arrow.among(distinct.texts, trained.strays)
        if distinct.counts[new].sum() > (0.1 * len(distinct.index) if trained.strays else 0):
            if field.kind is Kind.NUMERIC:
                what = f"a number in {trained.unit}" if trained.unit else "a plain number"
            else:
                what = f"a date in the training table’s order ({order})" if order else "a date"
            fix = "--missing" + (" or --date-order" if order else "")
            way = f" Correct it, or say how to read it {way_out(fix)}."
            raise TreevizError(f"In “{field.name}”, {distinct.example(new)} is not {what}.{way}")
    worth_saying = ("unreadable cells", "infinite values", "day numbers")
    notes = [text for topic, text in column.remarks if topic in worth_saying]
    return Column(field, column.values, cells), notes


def _number_key(text: str) -> str | None:
    """One text for 7, 7.0 and 007."""
    found = _NUMBER.fullmatch(text)
    return found and found[1] + found[2] + (found[3] or "").replace(",", ".")


class _Speller:
    """Finds the level that a text means."""

    def __init__(self, field: Field) -> None:
        self._levels = field.levels
        self.exact = {level: code for code, level in enumerate(field.levels)}
        self.aliases = {
            text: self.exact[level] for text, level in field.notation.aliases if level in self.exact
        }
        self._loose: dict[object, dict[str | None, int | None]] = {}

    def loosely(self, text: str) -> int | None:
        """By spacing, then letter case, then value as a number, wherever that leaves one level."""
        tries = [(tidy, tidy(text)), (folded, folded(text)), (_number_key, _number_key(text))]
        if len(self._levels) <= 2:
            tries += [(folded, word) for word in _TRUTH.get(folded(text), ())]
        codes = (self._by(key).get(wanted) for key, wanted in tries if wanted is not None)
        return next((code for code in codes if code is not None), None)

    def _by(self, key: Callable[[str], str | None]) -> dict[str | None, int | None]:
        """The code for each key, or None where several levels share it."""
        if key not in self._loose:
            codes = self._loose[key] = {}
            for code, made in enumerate(map(key, self._levels)):
                codes[made] = None if made in codes else code
        return self._loose[key]


def _as_levels(cells: Cells, field: Field, options: ReadOptions) -> tuple[Column, list[str]]:
    distinct, speller = cells.distinct(), _Speller(field)
    declared = cells.missing | {""}
    usually = {*field.notation.missing, *gaps.ALWAYS, "NA", "N/A", "n/a"}.difference(options.not_missing)
    unseen: dict[str, int] = {}
    codes = []
    for text, count in zip(arrow.to_texts(distinct.texts), distinct.counts.tolist(), strict=True):
        label = cells.labels.get(text, text)
        code = speller.exact.get(label, speller.aliases.get(text, speller.exact.get(text)))
        if not count or text in declared or (code is None and label in usually):
            code = MISSING_CODE
        elif code is None and (code := speller.loosely(label)) is None:
            code = speller.aliases.get(_number_key(text) or "")
        codes.append(unseen.setdefault(label, len(field.levels) + len(unseen)) if code is None else code)
    notes = []
    if unseen:
        rows = int(distinct.counts[np.array(codes) >= len(field.levels)].sum())
        names = listed(
            [f"“{level}”" for level in list(unseen)[:4]] + [f"{len(unseen) - 4:,} more"] * (len(unseen) > 4)
        )
        kinds = counted(len(unseen), "unseen category", "unseen categories")
        notes.append(f"“{field.name}” has {kinds} in {counted(rows, 'row')}: {names}")
        field = replace(field, levels=(*field.levels, *unseen))
    return Column(field, distinct.spread(ints(codes)), cells), notes
