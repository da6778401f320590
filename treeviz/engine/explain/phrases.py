"""The words for a record's values, steps and outcome, shared by the window and the command line."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Schema, Task
from treeviz.engine.data.table import Field
from treeviz.engine.explain.counterfactual import Change
from treeviz.engine.explain.trace import Reason, Step, Trace
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import (
    GLANCE,
    Levels,
    Takes,
    branch_condition,
    condition_of,
    condition_text,
)
from treeviz.engine.wording import amount, figure, listed, percent

NEW_LEVEL = "a new level"


def value_text(field: Field, encoded: float) -> str:
    """As `Field.text`, but a code past the field's levels is allowed."""
    return NEW_LEVEL if field.kind.has_levels and encoded >= len(field.levels) else field.text(encoded)


def outcome_text(schema: Schema, output: Floats, prediction: float) -> str:
    """ "quits, 85%", or the predicted number."""
    if schema.task is Task.REGRESSION:
        return figure(prediction)
    return f"{schema.classes[int(prediction)]}, {percent(output[int(prediction)])}"


def step_condition(model: TreeModel, step: Step, *, named: bool = True, most: int | None = None) -> str:
    """The condition of the branch taken. It owns the value even where that went by default."""
    field = model.schema.predictors[step.column]
    condition = condition_of(model.tree, step.child)
    if step.reason is Reason.DEFAULT:
        split, branch = model.tree.split(step.node), int(model.tree.branch[step.child])
        condition = branch_condition(split, branch, Takes.BY_DEFAULT)
        if math.isnan(step.value):
            condition = replace(condition, missing=Takes.YES)
        elif isinstance(condition, Levels) and step.value >= len(field.levels):
            condition = replace(condition, others=Takes.YES)
    return condition_text(condition, field, named=named, most=most)


def step_note(model: TreeModel, path: Trace, step: Step) -> str:
    """Why a missing or unseen value went where it did. Empty for an ordinary step."""
    if step.reason is Reason.SPLIT:
        return ""
    tree, fields = model.tree, model.schema.predictors
    if math.isnan(step.value):
        cause = "Missing"
    elif step.value >= len(fields[step.column].levels):
        cause = "Not seen in training"
    else:
        cause = "Not seen at this node"
    if step.surrogate is not None:
        condition = branch_condition(step.surrogate, int(tree.branch[step.child]))
        return f"{cause}: {condition_text(condition, fields[condition.column], most=GLANCE)} stands in"
    if step.reason is Reason.MISSING:
        return f"{cause}: learned to go this way"
    children = tree.children(step.node)
    if step.reason is Reason.DEFAULT:
        largest = tree.weight[step.child] >= tree.weight[children].max()
        return f"{cause}: takes the {'largest' if largest else 'default'} branch"
    others = [
        f"{percent(path.nodes[child] / path.nodes[step.node])} to "
        + condition_text(condition_of(tree, child), fields[step.column], named=False, most=GLANCE)
        for child in children
        if child != step.child and child in path.nodes
    ]
    here = f"{percent(path.nodes[step.child] / path.nodes[step.node])} goes this way"
    return f"{cause}: {listed([here, *others], 4)}"


def change_text(change: Change, fields: Sequence[Field], unseen: str | None = None) -> str:
    """ "service calls 4 → 3". `unseen` is the text of an old level that the fields do not know."""
    field = fields[change.column]
    old, new = unseen or value_text(field, change.old), value_text(field, change.new)
    return f"{field.name}{':' * field.kind.has_levels} {old} → {new}"


def count_lead(count: float, name: str) -> str:
    """What goes before a class's name to count it, so that 13 rows of class 5 do not read "13 5"."""
    return f"{amount(count)} {'' if name[:1].isalpha() else 'in class ' if len(name) < 3 else 'of '}"


def counts_text(counts: Floats, classes: Sequence[str], most: int = 8) -> str:
    """ "186 stays and 182 quits", the commonest first."""
    order = [code for code in np.argsort(-counts, kind="stable") if counts[code] > 0]
    return (
        listed([count_lead(counts[code], classes[code]) + classes[code] for code in order], most) or "no rows"
    )
