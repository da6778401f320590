"""The words on a tree's edges, which all come from its conditions."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from treeviz.diagram.diagram import Coded, Label
from treeviz.diagram.text import as_wide
from treeviz.engine.arrays import Ints, ints
from treeviz.engine.data.table import Kind
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import (
    GLANCE,
    Range,
    condition_of,
    condition_text,
    level_list,
    level_names,
)
from treeviz.engine.watch import one_by_one

# Sets of levels are measured one by one until it would cost this many steps; then each gets the most room.
_LEVEL_BUDGET = 60_000
_PATIENCE = 50  # times as many for an export, where wasted room costs pages
_STEPS_A_LABEL = 60
_MOST_TOLD_APART = 5_000  # levels whose shortened names are kept unlike each other


class EdgeLabels:
    def __init__(self, model: TreeModel) -> None:
        fields = model.schema.predictors
        self._tree, self._fields = model.tree, fields

    def label(self, node: int) -> Label:
        if node == 0:
            return Label()
        condition = condition_of(self._tree, node)
        field = self._fields[condition.column]
        text = condition_text(condition, field, named=False, most=GLANCE)
        if isinstance(condition, Range):
            return Label(text)
        codes, count = condition.listed(len(field.levels)), len(field.levels)
        items = tuple(level_names(field, codes[:GLANCE]))
        body = level_list(items, len(codes))
        if not items or not text.startswith(body):
            return Label(text)
        among = level_names(field, ints(np.arange(count))) if count <= _MOST_TOLD_APART else ()
        return Label(text, items, text[len(body) :], tuple(among), len(codes) - len(items))

    def samples(self, exported: Ints | None) -> Coded[Label | None]:
        """Labels as large as the real ones, made once for each shape of split."""
        tree = self._tree
        above = tree.parent if exported is None else tree.parent[exported]
        inner = np.flatnonzero(np.bincount(above[above >= 0])).tolist()
        shapes = Coded.of(self._shapes(inner))
        examples = [inner[first] for first in np.unique(shapes.codes, return_index=True)[1]]
        cost: Counter[int] = Counter()
        for node in examples:
            column = int(tree.column[node])
            if levels := self._fields[column].levels:
                cost[column] += int(tree.fan[node]) * (len(levels) + _STEPS_A_LABEL)
        spent, measured = 0, set()
        for column, steps in reversed(cost.most_common()):
            if (spent := spent + steps) <= _LEVEL_BUDGET * (1 if exported is None else _PATIENCE):
                measured.add(column)
        labels: list[Label | None] = [Label()]
        starts = []
        for node in one_by_one(examples):
            starts.append(len(labels))
            column, children = int(tree.column[node]), tree.children(node)
            if column not in cost:
                labels += [Label(as_wide(self.label(child).text)) for child in children]
            elif column in measured or self._fields[column].kind is Kind.ORDERED:
                labels += map(self.label, children)
            else:
                labels += [None] * len(children)
        start = np.full(len(tree), -len(tree))  # under the other nodes, labels are empty
        start[inner] = ints(starts)[shapes.codes]
        return Coded(ints(np.append(0, np.maximum(start[tree.parent[1:]] + tree.branch[1:], 0))), labels)

    def _shapes(self, inner: list[int]) -> Iterator[Hashable]:
        """For each split, a value shared only by splits whose labels differ at most in their digits."""
        tree, table = self._tree, self._tree.splits
        own = tree.split_start[inner]
        for column, test, missing, first, last, fallback, surrogates in zip(
            *(array[own].tolist() for array in (table.column, table.test, table.missing, table.key_start)),
            table.key_start[own + 1].tolist(),
            tree.fallback[inner].tolist(),
            (np.diff(tree.split_start)[inner] > 1).tolist(),
            strict=True,
        ):
            field, keys = self._fields[column], table.keys[first:last]
            taken = table.branches[first:last].tobytes()
            if field.levels:
                yield column, missing, taken, keys.tobytes(), fallback, surrogates
            else:
                yield test, missing, taken, as_wide(" ".join(map(field.text, keys[:-1].tolist())))
