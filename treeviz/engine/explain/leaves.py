"""The figures and the rule of each leaf, for a table that may have 50,000 rows."""

from dataclasses import dataclass

import numpy as np

from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import Condition, RuleWriter, condition_of, intersect


@dataclass(frozen=True, eq=False)
class LeafFigures:
    nodes: Ints
    prediction: Floats | Ints  # a class code, or the mean
    certainty: Floats  # the predicted class's share, or the standard deviation; NaN at an empty leaf
    lift: Floats  # that share against the root's; NaN for regression


def leaf_figures(model: TreeModel) -> LeafFigures:
    tree, leaves = model.tree, model.tree.leaves
    prediction, weight = model.predictions[leaves], np.where(tree.weight > 0, tree.weight, np.nan)[leaves]
    if tree.moments is not None:
        spread = np.sqrt(np.maximum(tree.moments[leaves, 1], 0) / weight)
        return LeafFigures(leaves, prediction, spread, np.full(len(leaves), np.nan))
    share = np.where(weight > 0, tree.output[leaves, ints(prediction)], np.nan)
    overall = tree.output[0, ints(prediction)]
    return LeafFigures(leaves, prediction, share, share / np.where(overall > 0, overall, np.nan))


class RuleBook:
    """Each node's `rule_of`, worked out when asked for, from the nearest ancestor whose rule is known."""

    def __init__(self, model: TreeModel, most: int | None = None) -> None:
        self._model, self._writer = model, RuleWriter(model.schema, most=most)
        self._rules: dict[int, dict[int, Condition]] = {0: {}}

    def text(self, node: int) -> str:
        tree, way = self._model.tree, [int(node)]
        while way[-1] not in self._rules:
            way.append(int(tree.parent[way[-1]]))
        rule = self._rules[way.pop()]
        for step in reversed(way):
            new = condition_of(tree, step)
            self._rules[step] = rule = rule | {
                new.column: intersect(rule[new.column], new) if new.column in rule else new
            }
        return self._writer.text(list(rule.values()))
