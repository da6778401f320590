import numpy as np
import pytest

from tests.engine.export.trees import random_model, random_rows
from treeviz.engine.arrays import tags
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.tree import code_set
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.conditions import Takes, branch_condition, condition_of, condition_text, rule_of
from treeviz.engine.tree.routing import route
from treeviz.engine.tree.split import SPREAD, Split, Test
from treeviz.engine.tree.tree import Stop

AGE = Field("age", Kind.NUMERIC)


def two_levels(fallback=None):
    """Listed level by level, so building it renumbers the nodes."""
    return build(
        [
            Node(-1, [5, 5], Split.at(0, 2.5), fallback=fallback),
            Node(0, [4, 2], Split.among(1, [[0], [1, 2]])),
            Node(0, [1, 3]),
            Node(1, [4, 0]),
            Node(1, [0, 2]),
        ]
    )


def test_nodes_are_numbered_in_preorder():
    tree = two_levels()
    assert tree.parent.tolist() == [-1, 0, 1, 1, 0]
    assert tree.end.tolist() == [5, 4, 3, 4, 5]
    assert tree.children(0) == [1, 4]
    assert tree.path(3) == [0, 1, 3]


def test_a_cut_node_becomes_a_leaf_with_its_reason():
    tree = two_levels().cut(tags([0, Stop.PRUNED, 0, Stop.MAX_DEPTH, 0]))
    assert tree.counts.tolist() == [[5, 5], [4, 2], [1, 3]]
    assert tree.stop[1] == Stop.PRUNED
    assert tree.column.tolist() == [0, -1, -1]


def test_a_value_at_the_cut_goes_high_for_cart_and_low_for_c45():
    for test, leaf in ((Test.BELOW, 2), (Test.AT_MOST, 1)):
        tree = build([Node(-1, [1, 1], Split.at(0, 2.5, test=test)), Node(0, [1, 0]), Node(0, [0, 1])])
        assert route(tree, np.array([[2.5]])).leaf.tolist() == [leaf]


def test_missing_values_and_unseen_levels_follow_the_larger_branch():
    x = np.array([[np.nan, 1, 1], [1, 7, np.nan]])
    assert route(two_levels(), x).leaf.tolist() == [3, 2, 2]


def test_a_spread_row_blends_its_leaves_by_branch_size():
    tree = two_levels(SPREAD)
    routes = route(tree, np.array([[np.nan], [2.0]]))
    assert routes.blend(tree.output)[0] == pytest.approx([0.4 * 0.25, 0.6 + 0.4 * 0.75])
    assert routes.leaf.tolist() == [3]
    assert routes.parts_in(4)[1] == pytest.approx([0.4])


def takes(condition, value):
    if np.isnan(value):
        return condition.missing
    if condition.holds(value):
        return Takes.YES
    return (
        condition.others if hasattr(condition, "others") and int(value) not in condition.known else Takes.NO
    )


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("few", [0, 200])
def test_a_rule_holds_for_the_rows_that_reach_its_node_and_no_others(seed, few, monkeypatch):
    monkeypatch.setattr(code_set, "_FEW", few)  # both forms of a set of levels
    tree, x = random_model(seed).tree, random_rows(seed, 60)
    routes = route(tree, x)
    for node in range(1, len(tree)):
        reached = set(routes.parts_in(node)[0].tolist())
        for conditions in (rule_of(tree, node), [condition_of(tree, step) for step in tree.path(node)[1:]]):
            for row in range(x.shape[1]):
                verdict = min(takes(condition, x[condition.column, row]) for condition in conditions)
                assert verdict == Takes.DEPENDS or (row in reached) == (verdict > Takes.DEPENDS)


@pytest.mark.parametrize(
    ("split", "field", "texts"),
    [
        (Split.at(0, 2.45), AGE, ["age < 2.45", "age ≥ 2.45"]),
        (Split.at(0, 30, missing=0), AGE, ["age < 30 or missing", "age ≥ 30"]),
        (Split.at(0, 1, 2, test=Test.AT_MOST), AGE, ["age ≤ 1", "1 < age ≤ 2", "age > 2"]),
        (Split.at(0, missing=1), AGE, ["age is not missing", "age is missing"]),
        (Split.at(0, 86400.0), Field("d", Kind.DATETIME), ["d < 1970-01-02", "d ≥ 1970-01-02"]),
        (Split.among(0, [[0], [1, 2]]), Field("c", Kind.CATEGORICAL, tuple("abc")), ["c = a", "c in {b, c}"]),
        (Split.among(0, [[0, 1, 2], [3]]), Field("o", Kind.ORDERED, tuple("smlx")), ["o ≤ l", "o = x"]),
    ],
)
def test_conditions_read_as_an_analyst_would_write_them(split, field, texts):
    assert [condition_text(branch_condition(split, branch), field) for branch in range(split.fan)] == texts


def test_empty_nodes_answer_as_their_nearest_ancestor_with_rows():
    cut = Split.at(0, 1.0)
    nodes = [Node(-1, [3, 5], cut), Node(0, [2, 2]), Node(0, [1, 3], cut), Node(2, [1, 3])]
    tree = build([*nodes, Node(2, [0, 0], cut), Node(4, [0, 0]), Node(4, [0, 0])])
    assert tree.output[:, 0].tolist() == [0.375, 0.5, *[0.25] * 5]
