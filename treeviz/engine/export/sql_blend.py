"""The SQL for rows that go down several branches: a weighted sum over the leaves, and the class it gives."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Task
from treeviz.engine.export.literals import sql_number
from treeviz.engine.export.logic import Dialect, main_children
from treeviz.engine.models.model import TIE
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.routing import branch_shares
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import paced

_RUN = 6  # levels nested in one go; longer chains are grouped, to stay within parsers' depth limits
_TERMS = 30  # terms added without brackets, for the same reason
_BREAK = "\n      "


def _sum(terms: Sequence[str]) -> str:
    """An empty text stands for zero, here and below."""
    terms = [term for term in terms if term]
    while len(terms) > _TERMS:
        terms = [f"({_sum(terms[start : start + _TERMS])})" for start in range(0, len(terms), _TERMS)]
    return f"{_BREAK}+ ".join(terms)


def _times(value: str, factor: str) -> str:
    return value and f"({value}){_BREAK}* {factor}"


def _fold(steps: Sequence[tuple[str, str]]) -> str:
    """Apply `total * factor + term` for each step, from zero."""
    total = ""
    for factor, term in steps:
        total = _sum([_times(total, factor), term])
    return total


def _chain(steps: Sequence[tuple[str, str]]) -> str:
    """The value of `_fold`, with brackets only as deep as the logarithm of the steps."""
    while len(steps) > _RUN:
        runs = [steps[start : start + _RUN] for start in range(0, len(steps), _RUN)]
        steps = [(f"({' * '.join(factor for factor, _ in run)})", _fold(run)) for run in runs]
    return _fold(steps)


class _Blender:
    def __init__(self, tree: Tree, sql: Dialect) -> None:
        self.tree, self.sql = tree, sql
        self.main = main_children(tree)
        self.shares = branch_shares(tree)
        self.takes = cache(lambda child: sql.takes(tree, int(tree.parent[child]), int(tree.branch[child])))
        self.spreads = cache(lambda node: sql.spreads(tree, node))

    def _weighted(self, node: int, values: dict[int, float]) -> str:
        """The values of some of a node's children, each times the part of the row that it gets."""
        cases = [(self.takes(child), value) for child, value in values.items()]
        cases.append((self.spreads(node), sum(self.shares[child] * v for child, v in values.items())))
        whens = " ".join(f"WHEN {condition} THEN {sql_number(value)}" for condition, value in cases)
        return f"CASE {whens} ELSE 0E0 END" if values else ""

    def blend(self, per_node: Floats) -> str:
        """The mean of `per_node` over the leaves that the row reaches."""
        tree = self.tree
        chains: dict[int, list[tuple[str, str]]] = {}  # from a node's deepest main descendant up to itself
        for node in paced(np.flatnonzero(~tree.is_leaf)[::-1].tolist()):
            children, main = tree.children(node), self.main[node]
            terms = [
                _times(_chain(chains.pop(child)), self._weighted(node, {child: 1}))
                for child in children
                if child != main and not tree.is_leaf[child]
            ]
            leaves = {child: per_node[child] for child in children if tree.is_leaf[child] and per_node[child]}
            chains[node] = chains.pop(main, [])
            chains[node].append(
                (self._weighted(node, {main: 1}), _sum([*terms, self._weighted(node, leaves)]))
            )
        return _chain(chains[0]) or "0E0"


def blended_prediction(model: TreeModel, sql: Dialect, labels: Sequence[str]) -> str:
    """What `Decision.classes` makes of the blend."""
    blend, output, decision = _Blender(model.tree, sql).blend, model.tree.output, model.decision
    if model.schema.task is Task.REGRESSION:
        return blend(output[:, 0])
    tie, codes = sql_number(TIE), list(range(len(labels)))
    costs = None if decision.costs is None else np.array(decision.costs)
    worth = np.eye(len(labels)) if costs is None else -costs / (costs.max() or 1)
    reached = sql_number((decision.threshold or 0) - TIE)
    if len(labels) == 1:
        return labels[0]
    if len(labels) == 2:  # one sum decides, so no subquery is needed
        if decision.threshold is None:
            code, test = 1, f"{blend(output @ (worth[:, 1] - worth[:, 0]))}{_BREAK}> {tie}"
        else:
            code, test = decision.positive, f"{blend(output[:, decision.positive])}{_BREAK}>= {reached}"
        return f"CASE WHEN {test} THEN {labels[code]} ELSE {labels[1 - code]} END"
    whens = []
    if decision.threshold is not None:
        codes.remove(decision.positive)
        whens.append(f"WHEN p{decision.positive} >= {reached} THEN {labels[decision.positive]}")
    merits = [
        " + ".join(f"p{k}" if w == 1 else f"{sql_number(w)} * p{k}" for k, w in enumerate(column) if w) or "0"
        for column in worth.T
    ]
    for code in codes[:-1]:
        beats = " AND ".join(f"{merits[code]} + {tie} >= {merits[other]}" for other in codes if other > code)
        whens.append(f"WHEN {beats} THEN {labels[code]}")
    shares = f",{_BREAK}".join(f"{blend(output[:, code])} AS p{code}" for code in range(len(labels)))
    choice = _BREAK.join(["CASE", *whens, f"ELSE {labels[codes[-1]]} END"])
    return f"(SELECT {choice}\n    FROM (SELECT{_BREAK}{shares}) AS shares)"
