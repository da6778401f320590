"""CART and ID3 against rpart, R's tree and Weka's Id3."""

import math

import numpy as np
import pytest

from tests.reference import cases, dataset
from treeviz.engine.learners.learner import NodeRows, Training
from treeviz.engine.learners.registry import learner_for
from treeviz.engine.tree.pruning import node_risk, pruning_path
from treeviz.engine.tree.split import Test
from treeviz.engine.watch import Watch

RPART = cases("*.rpart_*")


def training_of(case, data, rows=None, **changes):
    given = dict(case["params"], **changes)
    if "surrogates" in given:
        given["missing"] = "surrogate"
    if "min_deviance" in given:
        given |= {"min_decrease": given.pop("min_deviance"), "cp": None}
    settings = learner_for(case["algorithm"]).settings(given, data.schema.task)
    return Training(data, data.rows if rows is None else rows, settings)


def fit(case, data, rows=None, **changes):
    return learner_for(case["algorithm"]).fit(training_of(case, data, rows, **changes), Watch(threads=1))


def predict(model, data, rows=None):
    return model.decide(model.outputs(data.x, rows))


def losses(model, data, rows):
    predicted = predict(model, data, rows)
    return predicted != data.y[rows] if data.schema.classes else (predicted - data.y[rows]) ** 2


def in_nats(case):
    return math.log(2) if case["params"]["criterion"] == "entropy" else 1


def groups_of(split, data):
    levels = data.schema.predictors[split.column].levels
    return [sorted(levels[code] for code in group) for group in split.groups()]


def assert_same_split(split, expected, data):
    assert data.schema.predictors[split.column].name == expected["column"]
    if split.test is Test.LEVELS:
        assert sorted(groups_of(split, data)) == sorted(map(sorted, expected["groups"]))
    else:
        assert split.threshold == pytest.approx(expected["threshold"], rel=1e-11)


def paired_nodes(model, data, expected):
    """Each node with the reference's. The two may list a node's children in different orders."""
    below, path = [[] for _ in expected], []
    for index, node in enumerate(expected):
        del path[node["depth"] :]
        if path:
            below[path[-1]].append(index)
        path.append(index)

    def own(node):
        return model.tree.n[node], list(
            model.tree.counts[node]
        ) if data.schema.classes else model.tree.output[node]

    def theirs(index):
        node = expected[index]
        return node["n"], [node["counts"].get(name, 0) for name in data.schema.classes] or [node["mean"]]

    waiting = [(0, 0)]
    while waiting:
        node, index = waiting.pop()
        assert own(node)[0] == theirs(index)[0]
        assert own(node)[1] == pytest.approx(theirs(index)[1])
        yield node, expected[index]
        children = model.tree.children(node)
        if len(children) == len(below[index]) == 2:
            same = np.allclose(np.hstack(own(children[0])), np.hstack(theirs(below[index][0])))
            children = children if same else children[::-1]
        waiting += zip(children, below[index], strict=True)


def is_exact(case):
    return case["tie_free"] and case.get("textbook", {"tree": True})["tree"]


@pytest.mark.parametrize("case", RPART + cases("*.tree_*") + cases("*.id3"))
def test_nodes_and_predictions(case):
    data, expected = dataset(case), case["expected"]
    model = fit(case, data)
    errors = losses(model, data, data.rows).sum()
    if not is_exact(case):
        assert errors == pytest.approx(expected["training_errors"], abs=0.02 * len(data))
        return
    for node, theirs in paired_nodes(model, data, expected["nodes"]):
        if data.schema.classes and theirs["n"] and not theirs["column"]:
            assert model.prediction_text(node) == theirs["prediction"]
        if theirs["column"] and case["stable"]["splits"]:
            assert_same_split(model.tree.split(node), theirs, data)
        if "risk" in theirs:
            assert node_risk(model)[node] == pytest.approx(theirs["risk"], rel=1e-9, abs=1e-8)
        if theirs.get("improvement"):
            assert model.tree.gain[node] * in_nats(case) == pytest.approx(theirs["improvement"])
    predicted = predict(model, data)
    if data.schema.classes:
        assert [data.schema.classes[code] for code in predicted] == expected["predictions"]
    else:
        assert predicted == pytest.approx(expected["predictions"])


@pytest.mark.parametrize(
    "case", [c for c in RPART if c.marks or (is_exact(*c.values) and c.values[0]["textbook"]["cp_table"])]
)
def test_pruning_table(case):
    path, table = pruning_path(fit(case, dataset(case))), case["expected"]["cp_table"]
    assert path.splits.tolist() == [row["nsplit"] for row in table]
    assert path.rel_error == pytest.approx([row["rel_error"] for row in table], abs=1e-9)
    assert path.cp[:-1] == pytest.approx([row["cp"] for row in table[:-1]])


@pytest.mark.parametrize("case", RPART)
def test_competitors_at_the_root(case):
    data, expected = dataset(case), case["expected"].get("root_competitors", [])
    at = NodeRows(data.rows, np.ones(len(data)))
    found = learner_for("cart").candidates(training_of(case, data), at, Watch(threads=1))
    gains = [candidate.gain * in_nats(case) for candidate in found[: len(expected)]]
    assert gains == pytest.approx([theirs["improvement"] for theirs in expected])
    if case["stable"]["splits"] and expected:
        assert_same_split(found[0].split, expected[0], data)


@pytest.mark.parametrize("case", RPART)
def test_surrogates_at_the_root(case):
    data, expected = dataset(case), case["expected"].get("root_surrogates", [])
    tree = fit(case, data, max_depth=1, cp=None).tree
    if expected or case["expected"]["leaves"] > 1:
        assert tree.splits.score[1:] == pytest.approx([theirs["adjusted"] for theirs in expected])
        for split, theirs in zip(tree.surrogates(0), expected, strict=True):
            assert_same_split(split, theirs, data)


@pytest.mark.parametrize("case", RPART + cases("*.tree_*") + cases("*.id3"))
def test_cross_validated_errors(case):
    data, expected = dataset(case), case["expected"]
    folds = data.table["fold"].encoded()
    errors = sum(
        losses(fit(case, data, data.rows[folds != fold]), data, data.rows[folds == fold]).sum()
        for fold in np.unique(folds)
    )
    if case["algorithm"] == "id3" and not case["stable"]["cv_errors"]:
        # Weka counts a row that reaches an empty branch as wrong; here it gets the default class.
        low, high = expected["cv_errors_range"]
        assert low - expected["cv_unclassified"] <= errors <= high
    elif is_exact(case) and case["stable"]["cv_errors"] and case.get("textbook", {}).get("xerror", True):
        assert errors == pytest.approx(expected["cv_errors"])
    else:
        leeway = max(0.011 * len(data), 1) if data.schema.classes else 0.01 * errors
        assert errors == pytest.approx(expected["cv_errors"], abs=leeway)
