"""Rows with the model's answers beside them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from treeviz.engine.arrays import Bools, Ints, floats, ints
from treeviz.engine.data.arrow import is_text
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.frames import source_cells
from treeviz.engine.data.gaps import AMONG_NUMBERS
from treeviz.engine.data.table import Column, Kind
from treeviz.engine.errors import TreevizError
from treeviz.engine.export.rules import leaf_rules, long_texts
from treeviz.engine.export.scoring import score
from treeviz.engine.export.tables import table_suffix, write_table
from treeviz.engine.files import PathLike
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.code_set import flags_of, reach
from treeviz.engine.tree.conditions import Condition, Levels, RuleWriter, Takes
from treeviz.engine.watch import Watch


def write_scored(
    model: Model, data: Dataset, path: PathLike, *, rule: bool = False, watch: Watch | None = None
) -> None:
    """Write `scored_table` as CSV, Excel or Parquet, by the suffix."""
    watch = watch or Watch()
    table = scored_table(model, data, rule=rule, typed=table_suffix(path) != ".csv", watch=watch.quiet())
    write_table(table, path, watch)


def scored_table(
    model: Model, data: Dataset, *, rule: bool = False, typed: bool = False, watch: Watch | None = None
) -> pa.Table:
    """The input's cells as given, then `prediction`, `leaf`, `p_<class>`… and perhaps `rule`.

    Scripts depend on these names, so an input column that has one becomes `<name>_input`. With `typed`, a
    numeric column that was read from text becomes numbers, where that loses nothing.
    """
    answers = _answers(model, data, rule, watch or Watch())
    cells = source_cells(data.table)
    taken, names = {*cells.column_names, *answers}, []
    for name in cells.column_names:
        if name in answers:
            while name in taken:
                name += "_input"
            taken.add(name)
        names.append(name)
    columns = list(map(_typed, cells.columns, data.table.columns)) if typed else cells.columns
    return pa.table([*columns, *answers.values()], names=[*names, *answers])


def _answers(model: Model, data: Dataset, rule: bool, watch: Watch) -> dict[str, pa.Array]:
    if rule and not isinstance(model, TreeModel):
        raise TreevizError("Only a single tree gives each row one rule. Score without the rule.")
    classes, found = model.schema.classes, score(model, data, watch)
    columns = {
        "prediction": _coded(ints(found.predictions), list(classes))
        if classes
        else pa.array(found.predictions),
        "leaf": pa.nulls(len(data), pa.int32()) if found.leaf is None else pa.array(found.leaf),
        **{f"p_{name}": pa.array(floats(found.outputs[:, code])) for code, name in enumerate(classes)},
    }
    if rule and isinstance(model, TreeModel) and found.leaf is not None:
        columns["rule"] = _rules(model, data, found.leaf, watch)
    return columns


def _coded(codes: Ints, texts: list[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes, long_texts(texts))


def _rules(model: TreeModel, data: Dataset, leaf: Ints, watch: Watch) -> pa.Array:
    """Each row's rule. For rows that a split could not place, it also owns missing values and new levels."""
    order = ints(np.argsort(leaf))
    starts = np.searchsorted(leaf[order], np.arange(len(model.tree) + 1))
    codes, texts = np.zeros(len(leaf), np.int32), list[str]()
    plain, loose = RuleWriter(model.schema), RuleWriter(model.schema)
    for node, rule in leaf_rules(model.tree, watch):
        rows = order[starts[node] : starts[node + 1]]
        if not len(rows):
            continue
        codes[rows] = len(texts)
        texts.append(plain.text(rule))
        missing, other = _outside(rule, data, rows)
        if (outside := (missing | other).any(axis=0)).any():
            codes[rows[outside]] = len(texts)
            texts.append(loose.text(list(map(_owning, rule, missing, other))))
    return _coded(codes, texts)


def _outside(rule: list[Condition], data: Dataset, rows: Ints) -> tuple[Bools, Bools]:
    """By [condition, row], the missing values and the levels that the conditions do not list."""
    missing, other = np.zeros((2, len(rule), len(rows)), np.bool_)
    for line, part in enumerate(rule):
        values = data.predictors[part.column].encoded(rows)
        gaps = np.isnan(values)
        if part.missing is not Takes.YES:
            missing[line] = gaps
        if isinstance(part, Levels):
            known, listed = ~gaps, flags_of(part.codes, reach(part.codes) + 1)
            other[line, known] = ~listed.take(values[known].astype(np.intp), mode="clip")
    return missing, other


def _owning(part: Condition, missing: Bools, other: Bools) -> Condition:
    part = replace(part, missing=Takes.YES) if missing.any() else part
    return replace(part, others=Takes.YES) if isinstance(part, Levels) and other.any() else part


def _typed(cells: pa.ChunkedArray, column: Column) -> pa.Array:
    """A column of text as the numbers that it was read as, unless that would lose something."""
    notation, values = column.field.notation, column.values
    if (
        column.field.kind is not Kind.NUMERIC
        or not is_text(cells.type)
        or column.doubt
        or column.assumed
        or notation.unit
    ):
        return cells
    if (np.abs(values) >= 1e15).any():  # an identifier, with more digits than a double holds
        return cells
    gaps = cells.filter(pa.array(column.missing)).unique().to_pylist()
    blanks = {"", *AMONG_NUMBERS}
    return (
        pa.array(values, from_pandas=True) if all((text or "").strip() in blanks for text in gaps) else cells
    )
