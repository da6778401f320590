import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.engine.export.trees import AWKWARD, FIELDS, chain, model_of, random_model, stump
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.export.dot import dot_text
from treeviz.engine.export.rules import leaf_rules, rules_table
from treeviz.engine.export.text import model_text
from treeviz.engine.tree.builder import Node
from treeviz.engine.tree.conditions import rule_of
from treeviz.engine.tree.split import Split

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


def small_model():
    fields = [Field("age", Kind.NUMERIC), Field("plan", Kind.CATEGORICAL, ("basic", "gold"))]
    plan = Split.among(1, [[0], [1]])
    nodes = [
        Node(-1, [9, 11], Split.at(0, 30.5), surrogates=[(plan, 0.5)]),
        Node(0, [6, 2]),
        Node(0, [3, 9], Split.among(1, [[0], [1]], missing=0)),
        Node(2, [3, 1]),
        Node(2, [0, 8]),
    ]
    return model_of(nodes, fields)


def test_rules_as_text():
    assert model_text(small_model(), {4: "Loyal"}).splitlines() == [
        "Rules for y, one for each of 3 leaves",
        "",
        "Node 1",
        "  if   age < 30.5",
        "  then y = no  (75% of 8 rows)",
        "",
        "Node 3",
        "  if   age ≥ 30.5",
        "  and  plan = basic or missing",
        "  then y = no  (75% of 4 rows)",
        "",
        "Node 4: Loyal",
        "  if   age ≥ 30.5",
        "  and  plan = gold",
        "  then y = yes  (100% of 8 rows)",
        "",
        "Where a row goes when a split cannot place its value",
        "  Node 0, age is missing: node 1 if plan = basic; else node 2 if plan = gold; else node 2",
        "  Node 2, plan is another level: node 4",
    ]


def test_rules_as_a_table():
    rows = rules_table(small_model()).to_pylist()
    assert rows[0] == {
        "leaf": 1,
        "rule": "age < 30.5",
        "prediction": "no",
        "rows": 8,
        "p_no": 0.75,
        "p_yes": 0.25,
    }
    assert rows[2]["rule"] == "age ≥ 30.5 and plan = gold"


def test_one_pass_gives_each_leafs_rule():
    for tree in (random_model(seed).tree for seed in range(20)):
        assert list(leaf_rules(tree)) == [(leaf, rule_of(tree, leaf)) for leaf in tree.leaves]


def test_the_rules_of_a_deep_chain_stay_short():
    assert rules_table(chain(3000))["rule"][2000].as_py() == "1999.5 ≤ size < 2000.5"


def drawn_texts(model):
    svg = subprocess.run(["dot", "-Tsvg"], input=dot_text(model).encode(), capture_output=True, check=True)
    return [element.text.strip() for element in ElementTree.fromstring(svg.stdout).iterfind(".//{*}text")]


@needs_graphviz
def test_graphviz_draws_names_as_text():
    levels = (*AWKWARD, "\\N", "&lt;")
    nodes = [
        Node(-1, [1, 1], Split.among(0, [[k] for k in range(len(levels))])),
        *[Node(0, [1, 0])] * len(levels),
    ]
    texts = drawn_texts(model_of(nodes, [Field("<i>", Kind.CATEGORICAL, levels)]))
    assert {"split on <i>", *"\n".join(levels).splitlines()} <= set(texts)


@needs_graphviz
def test_graphviz_takes_a_very_long_label():
    assert "".join(drawn_texts(stump(FIELDS[0], Split.at(0, 1.5), ("ж" * 9000, "b")))).count("ж") == 18000
