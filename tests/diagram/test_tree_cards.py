import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.diagram.made_up import made_up
from treeviz.diagram.options import Cards, Colouring, Display
from treeviz.diagram.records import lit_flows, lit_path
from treeviz.diagram.search import find_nodes
from treeviz.diagram.tree_cards import tree_diagram
from treeviz.diagram.typeset import Typeset
from treeviz.diagram.viewpoint import changed_nodes
from treeviz.engine.editing.edits import Edit
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.explain.trace import trace
from treeviz.engine.fitting import fit_study
from treeviz.engine.opening import make_study
from treeviz.engine.tree.builder import Node, build
from treeviz.engine.tree.routing import route
from treeviz.engine.tree.split import SPREAD, Split
from treeviz.engine.tree.tree import Origin
from treeviz.ui.canvas.drawing import measure


def model_of(*nodes, **fields):
    return replace(made_up(0, 0, regression=nodes[0].moments is not None), tree=build(nodes), **fields)


def churn(**root):
    return model_of(
        Node(-1, [700, 4300], Split.at(0, 264.5), **root),
        Node(0, [510, 4173], Split.among(2, [[0, 3], [1], [2]])),
        Node(1, [400, 100]),
        Node(1, [110, 4073]),
        Node(1, [0, 0]),
        Node(0, [190, 127]),
    )


def test_a_card_gives_the_prediction_its_share_the_rows_and_the_split():
    diagram = tree_diagram(churn(), Display())
    root, below = diagram.card(0), diagram.card(5)
    assert (root.title, root.value, root.left, root.caption) == ("stays", "86%", "5,000 rows", "day minutes")
    assert (below.title, below.value, below.edge.text, below.caption) == ("quits", "60%", "≥ 264.5", "")
    assert [share for share, _ in root.bar] == pytest.approx([0.14, 0.86])
    assert "day minutes < 264.5" in diagram.tooltip(2) and "below zero, under 200" in diagram.tooltip(2)


def test_an_empty_leaf_says_so_and_predicts_as_its_parent():
    card = tree_diagram(churn(), Display()).card(4)
    assert (card.title, card.value, card.left, card.bar, card.empty) == ("stays", "", "no rows", (), True)


def test_a_regression_card_gives_the_mean_and_standard_deviation():
    card = tree_diagram(model_of(Node(-1, [4], moments=(12.5, 16))), Display()).card(0)
    assert (card.title, card.value, card.left) == ("12.5", "± 2", "4 rows")


def test_chaid_nodes_carry_their_p_value_and_hand_made_splits_a_mark():
    assert tree_diagram(replace(churn(gain=2), algorithm="chaid"), Display()).card(0).remark == "p = 0.010"
    diagram = tree_diagram(
        churn(origin=Origin.BY_HAND), Display(), edits={5: Edit((1,), name="Heavy", note="Call")}
    )
    assert [diagram.card(node).by_hand for node in (0, 1)] == [True, False]
    assert "split by hand" in [key.text for key in diagram.legend]
    assert diagram.headings == {5: ("Heavy", "Call")} and "Call" in diagram.tooltip(5)


def test_held_out_errors_are_flagged_when_high_and_greyed_when_few():
    n = np.array([5000, 4683, 500, 10, 0, 317.0])
    scores = NodeScores(n, n, n, np.array([0.09, 0.08, 0.2, 0.9, np.nan, 0.42]), None)
    diagram = tree_diagram(churn(), Display(colouring=Colouring.ERROR), scores)
    cards = [diagram.card(node) for node in range(6)]
    assert [card.right for card in cards] == ["err 9%", "err 8%", "err 20%", "err 90%", "", "err 42%"]
    assert [node for node, card in enumerate(cards) if card.alert] == [5]
    assert [node for node, card in enumerate(cards) if card.unsure] == [3]
    assert cards[1].tint < cards[2].tint < cards[5].tint == 1


def test_colouring_by_a_share_follows_that_class():
    diagram = tree_diagram(churn(), Display(colouring=Colouring.SHARE, share_of="quits"))
    assert [diagram.card(node).tint for node in (0, 2)] == pytest.approx([0.14, 0.8])


@pytest.mark.parametrize("cards", [Cards.STANDARD, Cards.COMPACT])
@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_thresholds_are_drawn_whole_and_a_shortened_set_counts_the_rest(cards, seed):
    model = made_up(seed, 6, awkward=True)
    typeset = Typeset(tree_diagram(model, Display(cards)), Display(cards), measure)
    for node in range(1, len(model.tree)):
        split, label = model.tree.split(model.tree.parent[node]), typeset.diagram.card(node).edge
        field, branch, lines = (
            model.schema.predictors[split.column],
            model.tree.branch[node],
            typeset.label(label),
        )
        for cut in split.cuts[max(branch - 1, 0) : branch + 1]:
            assert any(field.text(cut) in line for line in lines)
        if field.name == "postcode":
            text = " ".join(lines)
            assert text.count("district") + int(re.search(r"\+(\d+) more", text)[1]) == len(
                split.groups()[branch]
            )
        assert lines[-1].endswith("missing") == (split.missing == branch)


def test_a_label_of_thousands_of_levels_counts_those_that_it_does_not_hold():
    zips = np.arange(6000) % 3000
    model = fit_study(
        make_study(
            pd.DataFrame({"zip": [f"z{code}" for code in zips], "y": zips % 3 > 0}), "y", max_depth=1, cp=None
        )
    ).model
    typeset = Typeset(tree_diagram(model, Display()), Display(), measure)
    for node in (1, 2):
        label, count = typeset.diagram.card(node).edge, model.tree.n[node] / 2
        for text in (label.text, " ".join(typeset.label(label))):
            assert text.count("z") + int(re.search(r"\+([\d,]+) more", text)[1].replace(",", "")) == count
        assert label.text.count("z") == 500
    assert model.tree.n[1:].tolist() in ([2000, 4000], [4000, 2000])


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6))
def test_following_the_drawn_labels_reaches_the_drawn_counts_and_the_prediction(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.integers(9, size=60) / 10, "b": random.choice(list("pqrs"), 60)})
    fit = fit_study(
        make_study(frame.assign(y=random.choice(["no", "yes"], 60)), "y", cp=None, use=["a", "b"])
    )
    model, reached = fit.model, np.zeros(len(fit.model.tree), int)
    diagram = tree_diagram(model, Display())

    def holds(text, value):
        if text[0] in "<≥":
            return (value < float(text[2:])) == (text[0] == "<")
        return value in text.split(", ")

    for row, predicted in zip(frame.to_dict("records"), model.decide(model.outputs(fit.data.x)), strict=True):
        node = 0
        reached[0] += 1
        while column := diagram.card(node).caption:
            [node] = [c for c in model.tree.children(node) if holds(diagram.card(c).edge.text, row[column])]
            reached[node] += 1
        assert diagram.card(node).title == model.schema.classes[predicted]
    assert [int(diagram.card(node).left.split()[0]) for node in range(len(diagram))] == reached.tolist()


def test_a_record_that_is_shared_lights_each_branch_with_its_weight():
    model = churn(fallback=SPREAD)
    path = trace(model, np.array([np.nan, 0, 1]))
    assert lit_path(model.tree, path).badges == {1: "94%", 3: "94%", 5: "6%"}
    assert set(lit_path(model.tree, path, 1).shares) == {0, 1, 5}
    assert set(lit_path(model.tree, path, 0).shares) == {0}


def test_flows_count_the_records_on_each_edge():
    x = np.array([[100, 100, 300.0], [0, 0, 0], [0, 1, 1]])
    assert lit_flows(route(churn().tree, x).totals()).badges == {0: "3", 1: "2", 2: "1", 3: "1", 5: "1"}


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("DAY", [0]),
        ("quits", [5, 2]),
        ("no acc", [3]),
        ("node 4", [4]),
        ("heavy", [5]),
        ("zz", []),
        (" ", []),
    ],
)
def test_search_finds_columns_classes_levels_numbers_and_names(text, nodes):
    assert find_nodes(churn(), {5: Edit((1,), name="Heavy users")}, text).tolist() == nodes


def test_a_refit_marks_only_what_changed():
    stump = model_of(Node(-1, [700, 4300], Split.at(0, 264.5)), Node(0, [510, 4173]), Node(0, [190, 127]))
    assert changed_nodes(stump, churn()).tolist() == [1, 2, 3, 4]
    assert changed_nodes(churn(), stump).tolist() == [1]
    assert changed_nodes(churn(), churn()).tolist() == []
