"""Which column is the target and which are predictors, and the rows that follow from that."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeviz.engine.arrays import Floats, floats, ints
from treeviz.engine.data import limits
from treeviz.engine.data.dataset import Dataset, Roles, Schema, Task
from treeviz.engine.data.flags import Flag, own_flag
from treeviz.engine.data.table import MISSING_CODE, Column, Kind, Table
from treeviz.engine.data.target import guess_target, guess_task
from treeviz.engine.data.typing import converted
from treeviz.engine.errors import TreevizError
from treeviz.engine.wording import counted, listed


def guess_roles(
    table: Table,
    target: str | None = None,
    *,
    task: Task | None = None,
    use: Sequence[str] = (),
    ignore: Sequence[str] = (),
    weight: str | None = None,
) -> Roles:
    """Identifiers, constants and fold numbers are left out, unless `use` names the predictors."""
    use, ignore = ([names] if isinstance(names, str) else names for names in (use, ignore))
    for name in (target, weight, *use, *ignore):
        if name is not None:
            table[name]
    if not len(table):
        raise TreevizError(f"{table.name} has no rows.")
    flags = {column.name: own_flag(column) for column in table.columns}
    if target is None:
        taken = {weight, *use, *ignore}
        free = [column for column in table.columns if column.name not in taken]
        fit = [
            c for c in free if flags[c.name] is None or (flags[c.name] is Flag.CONSTANT and not c.missing[0])
        ]
        if not free:
            raise TreevizError("No column is left to predict. Name the target.")
        target = guess_target(fit or free, table.name).name
    if target in use or target == weight:
        raise TreevizError(
            f"“{target}” is the target, so it cannot be {'the weight' if target == weight else 'a predictor'} too."
        )
    if weight in use:
        raise TreevizError(f"“{weight}” is the weight, so it cannot be a predictor too.")
    out, chosen = {target, weight, *ignore}, set(use)
    others = [name for name in table.names if name not in out]
    if use:
        predictors = [name for name in others if name in chosen]
    else:
        predictors = [name for name in others if flags[name] is None]
        predictors = predictors or [name for name in others if flags[name] is not Flag.FOLD]
    labels = [name for name in others if flags[name] is Flag.IDENTIFIER and name not in predictors]
    if task is not None and task not in tuple(Task):
        raise TreevizError(f"The task must be classification or regression, not “{task}”.")
    task = guess_task(table[target]) if task is None else Task(task)
    return Roles(target, tuple(predictors), task, weight, labels[0] if labels else None)


def retarget(table: Table, roles: Roles, target: str) -> Roles:
    """The roles with another target. The old target becomes a predictor unless it is flagged."""
    freed = {roles.target} if own_flag(table[roles.target]) is None else set()
    chosen = (set(roles.predictors) | freed) - {target}
    return Roles(
        target,
        tuple(name for name in table.names if name in chosen),
        guess_task(table[target]),
        None if roles.weight == target else roles.weight,
        None if roles.label == target else roles.label,
    )


def target_column(table: Table, name: str, task: Task) -> Column:
    """The target as classes or as numbers."""
    column = table[name]
    kind = column.field.kind
    if task == Task.CLASSIFICATION:
        return column if kind.has_levels else converted(column, Kind.CATEGORICAL, table.options)
    if kind is Kind.NUMERIC:
        return column
    numbers = None
    if kind.has_levels:
        try:
            numbers = converted(column, Kind.NUMERIC, table.options)
        except TreevizError:
            numbers = None
    if numbers is None or numbers.field.notation.strays:
        what = "categories" if kind.has_levels else "dates"
        raise TreevizError(f"Regression needs a target of numbers, but “{name}” holds {what}.")
    return numbers


def make_dataset(table: Table, roles: Roles) -> Dataset:
    """The rows that have a target, and a weight above zero if they are weighted."""
    target = target_column(table, roles.target, roles.task)
    for column in (target, *(table[name] for name in (*roles.predictors, roles.weight) if name is not None)):
        if column.doubt:
            raise TreevizError(column.doubt)
    if roles.target in roles.predictors:
        raise TreevizError(f"“{roles.target}” is the target, so it cannot be a predictor too.")
    kept = ~target.missing
    notes = _left_out(len(table) - np.count_nonzero(kept), "no target")
    if not kept.any():
        raise TreevizError(
            f"“{roles.target}” is empty, so there is nothing to predict. Choose another target."
        )
    weights = None
    if roles.weight is not None:
        weights = _weights(table[roles.weight], kept)
        notes += _left_out(np.count_nonzero(kept & (weights == 0)), "no weight")
        kept &= weights > 0
    if kept.all():
        numbers = np.arange(1, len(table) + 1, dtype=np.int32)
    else:
        rows = ints(np.flatnonzero(kept))
        own = target is table[roles.target]
        table, numbers = table.take(rows), rows + 1
        target = table[roles.target] if own else target.take(rows)
        weights = None if weights is None else weights[rows]
    if roles.task == Task.CLASSIFICATION:
        target = _checked_classes(target)
    if not roles.predictors:
        raise TreevizError(
            f"There is no column to predict “{roles.target}” from. A tree needs at least one predictor."
        )
    predictors = tuple(table[name] for name in roles.predictors)
    for column in predictors:
        if (count := len(column.field.levels)) > limits.MAX_LEVELS:
            raise TreevizError(
                f"“{column.name}” has {count:,} different values, and a category that predicts can have "
                f"{limits.MAX_LEVELS:,}. Leave it out, or group its values."
            )
    schema = Schema(tuple(column.field for column in predictors), target.field)
    return Dataset(schema, table, predictors, target, numbers, weights, notes)


def _left_out(count: int | np.integer, reason: str) -> tuple[str, ...]:
    has, is_ = ("has", "is") if count == 1 else ("have", "are")
    return (f"{counted(int(count), 'row')} {has} {reason} and {is_} left out",) if count else ()


def _weights(column: Column, kept: np.ndarray) -> Floats:
    if column.field.kind is not Kind.NUMERIC:
        raise TreevizError(f"Weights must be numbers, but “{column.name}” does not hold numbers.")
    weights = floats(column.values)
    for bad, what in ((np.isnan(weights), "is missing"), (weights < 0, "is negative")):
        if (bad := bad & kept).any():
            more = f" and {counted(bad.sum() - 1, 'other row')}" if bad.sum() > 1 else ""
            raise TreevizError(f"The weight “{column.name}” {what} in row {np.argmax(bad) + 1:,}{more}.")
    if not weights[kept].any():
        raise TreevizError(f"The weight “{column.name}” is zero in every row.")
    return weights


def _checked_classes(target: Column) -> Column:
    """The target without the classes that no row has."""
    field = target.field
    present = np.bincount(target.values, minlength=len(field.levels)) > 0
    if not present.all():
        classes = tuple(level for level, used in zip(field.levels, present, strict=True) if used)
        codes = ints(np.where(present, np.cumsum(present) - 1, MISSING_CODE))
        target = replace(target, field=replace(field, levels=classes), values=codes[ints(target.values)])
    classes = target.field.levels
    if len(classes) < 2:
        raise TreevizError(
            f"“{field.name}” has only one class, “{classes[0]}”, so there is nothing to tell apart. "
            "Choose another target."
        )
    if len(classes) > limits.MAX_CLASSES:
        raise TreevizError(
            f"“{field.name}” has {len(classes):,} classes ({listed(classes, 3)}), and the limit is "
            f"{limits.MAX_CLASSES:,}. Choose another target, or regression if it holds amounts."
        )
    return target
