"""Rows beside a model's answers for them, which is all that a metric or a curve needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.arrays import Bools, Floats, Ints, floats, ints
from treeviz.engine.data.dataset import Dataset, Schema, Task
from treeviz.engine.evaluation.scheme import Fold, Scheme, group_codes
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.routing import Routes, route
from treeviz.engine.watch import Watch, one_by_one

_BLOCK = 4_096  # rows that a slow model answers between looks at Cancel
Answers = tuple[Floats, Floats | Ints]  # outputs and predictions


@dataclass(frozen=True, eq=False)
class Scored:
    """One entry for each time that a row was predicted."""

    schema: Schema
    rows: Ints
    y: Floats | Ints  # a class that training never saw has a code past the schema's classes
    outputs: Floats
    predictions: Floats | Ints
    weights: Floats
    costs: Floats | None = None  # [true class, predicted class]
    units: Ints | None = None  # entries that are not independent share one: a group, or a row's repeats
    copies: Floats | None = None  # where equal rows are merged into one entry, how many there were

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def loss(self) -> Floats:
        return losses(self.schema, self.y, self.predictions)

    @cached_property
    def errors(self) -> float:
        """The weight of the misclassified rows, or the sum of squared errors."""
        return float((self.weights * self.loss).sum())

    @cached_property
    def true_probability(self) -> Floats:
        known = self.y < self.outputs.shape[1]
        return np.where(known, self.outputs[np.arange(len(self)), ints(np.where(known, self.y, 0))], 0)

    @cached_property
    def confusion(self) -> Floats:
        """[true class, predicted class] weights. A last extra row holds classes that training never saw."""
        k = len(self.schema.classes)
        cells = np.bincount(ints(np.minimum(self.y, k) * k + self.predictions), self.weights, (k + 1) * k)
        return floats(cells[: k * k + k * bool(cells[k * k :].any())]).reshape(-1, k)

    def take(self, chosen: Ints | Bools) -> "Scored":
        return replace(
            self,
            rows=self.rows[chosen],
            y=self.y[chosen],
            outputs=self.outputs[chosen],
            predictions=self.predictions[chosen],
            weights=self.weights[chosen],
            units=None if self.units is None else self.units[chosen],
            copies=None if self.copies is None else self.copies[chosen],
        )


def losses(schema: Schema, y: Floats | Ints, predictions: Floats | Ints) -> Floats:
    """1 for a wrong class and 0 for the right one, or the squared error."""
    return floats((y - predictions) ** 2 if schema.task is Task.REGRESSION else y != predictions)


def tree_answers(model: TreeModel, routes: Routes) -> Answers:
    """A tree decides once for each leaf, unless some rows went down several branches."""
    outputs = routes.blend(model.tree.output)
    return outputs, model.decide(outputs) if len(routes.part_row) else model.predictions.take(routes.leaf)


def answers(model: Model, x: Floats, rows: Ints, watch: Watch | None = None) -> Answers:
    """A model's outputs and predictions."""
    if isinstance(model, TreeModel):
        return tree_answers(model, route(model.tree, x, rows))
    blocks = []
    for start in range(0, max(len(rows), 1), _BLOCK):
        if watch is not None:
            watch.check()
        blocks.append(model.outputs(x, rows[start : start + _BLOCK]))
    outputs = np.concatenate(blocks)
    return outputs, model.decide(outputs)


def row_weights(data: Dataset, rows: Ints) -> Floats:
    return np.ones(len(rows)) if data.weights is None else data.weights[rows]


def costs_of(model: Model) -> Floats | None:
    return None if model.decision.costs is None else floats(model.decision.costs)


def score_rows(model: Model, data: Dataset, rows: Ints | None = None, watch: Watch | None = None) -> Scored:
    """The model on these rows, by default all. Those with no target are left out."""
    rows = data.rows if rows is None else rows
    rows = rows[~np.isnan(data.target.encoded(rows))]
    outputs, predictions = answers(model, data.x, rows, watch)
    return Scored(
        model.schema, rows, data.y[rows], outputs, predictions, row_weights(data, rows), costs_of(model)
    )


def _joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """As `np.concatenate`, but it hears Cancel: many classes or repeats make this hundreds of megabytes."""
    whole, start = np.empty((sum(map(len, parts)), *parts[0].shape[1:]), np.result_type(*parts)), 0
    for part in one_by_one(parts):
        whole[start : start + len(part)] = part
        start += len(part)
    return whole


def held_out(
    data: Dataset, scheme: Scheme, folds: Sequence[Fold], found: Sequence[Answers], model: Model
) -> Scored:
    """The folds' answers, one after another, with a model's costs. A row's repeats share its weight."""
    rows = np.concatenate([fold.held for fold in folds])
    weights, units = row_weights(data, rows), None
    if folds[-1].repeat:
        weights, units = weights / np.bincount(rows)[rows], rows
    if column := scheme.group_column:
        units = data.prepared(("groups", column), lambda: group_codes(data, column, data.rows))[rows]
    outputs, predictions = (_joined(part) for part in zip(*found, strict=True))
    return Scored(data.schema, rows, data.y[rows], outputs, predictions, weights, costs_of(model), units)


def trivial_output(data: Dataset, rows: Ints) -> Floats:
    """[1, class] shares, or the [1, 1] mean: the answer of a predictor that looks at no column."""
    weights = row_weights(data, rows)
    total = weights.sum() or 1
    if data.schema.task is Task.REGRESSION:
        return floats([[(data.y[rows] * weights).sum() / total]])
    return floats(np.bincount(ints(data.y[rows]), weights, len(data.schema.classes)) / total)[None]
