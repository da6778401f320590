"""C4.5 against Weka's J48, C5.0 against R's C50, and CHAID against the Python package."""

import numpy as np
import pytest

from tests.engine.learners.classic.fitting import fit, predict, rows_at, training_of
from tests.reference import cases, dataset
from treeviz.engine.data.dataset import Roles
from treeviz.engine.data.roles import make_dataset
from treeviz.engine.data.table import Kind
from treeviz.engine.data.typing import retype
from treeviz.engine.learners.classic.inspection import chi_square
from treeviz.engine.learners.registry import learner_for
from treeviz.engine.learners.significance import p_value
from treeviz.engine.tree.split import Test
from treeviz.engine.watch import Watch


def cv_errors(case, data):
    folds = data.table["fold"].encoded()
    held = [data.rows[folds == fold] for fold in np.unique(folds)]
    models = [fit(data, case["algorithm"], np.setdiff1d(data.rows, rows), **case["params"]) for rows in held]
    return sum(
        (predict(model, data, rows) != data.y[rows]).sum() for model, rows in zip(models, held, strict=True)
    )


def labels_of(split, branch, data):
    levels = data.schema.predictors[split.column].levels
    return frozenset([levels[code] for code in split.groups()[branch]] + [None] * (split.missing == branch))


def paired_nodes(model, data, expected):
    """Each node with the reference's, once their counts and splits are seen to be the same."""
    tree, below, path = model.tree, [[] for _ in expected], []
    for index, node in enumerate(expected):
        del path[node["depth"] :]
        if path:
            below[path[-1]].append(index)
        path.append(index)
    assert len(tree) == len(expected)
    waiting = [(0, 0)]
    while waiting:
        node, index = waiting.pop()
        theirs, children = expected[index], tree.children(node)
        assert tree.n[node] == pytest.approx(theirs["n"])
        counts = [theirs["counts"].get(name, 0) for name in data.schema.classes]
        assert tree.counts[node] == pytest.approx(counts, abs=1e-6)
        if children:
            split = tree.split(node)
            assert data.schema.predictors[split.column].name == theirs["column"]
            if split.test is Test.LEVELS:
                by_labels = {labels_of(split, branch, data): child for branch, child in enumerate(children)}
                children = [by_labels[frozenset(group)] for group in theirs["groups"]]
            else:
                assert (split.test, split.threshold) == (Test.AT_MOST, theirs["threshold"])
        waiting += zip(children, below[index], strict=True)
        yield node, theirs


def named_predictions(model, data):
    return [data.schema.classes[code] for code in predict(model, data)]


@pytest.mark.parametrize("case", cases("*.j48_*"))
def test_c45_is_j48(case):
    data, expected = dataset(case), case["expected"]
    model = fit(data, "c45", **case["params"])
    for node, theirs in paired_nodes(model, data, expected["nodes"]):
        assert theirs["column"] or model.prediction_text(node) == theirs["prediction"]
    assert named_predictions(model, data) == expected["predictions"]
    assert cv_errors(case, data) == expected["cv_errors"]


@pytest.mark.parametrize("case", cases("*.j48_unpruned"))
def test_gain_ratio_at_the_root(case):
    data, root = dataset(case), case["expected"]["nodes"][0]
    at = rows_at(fit(data, "c45", max_depth=0), data, 0)
    best = learner_for("c45").candidates(training_of(data, "c45"), at, Watch())[0]
    assert data.schema.predictors[best.split.column].name == root["column"]
    assert best.score == pytest.approx(root["gain_ratio"])


@pytest.mark.parametrize("case", cases("*.chaid"))
def test_chaid_is_the_package(case):
    data, params = dataset(case), dict(case["params"])
    table = data.table
    for name, order in params.pop("ordered", {}).items():
        table = retype(table, name, Kind.ORDERED, order)
    data = make_dataset(table, Roles(case["target"], tuple(column.name for column in data.predictors)))
    model = fit(data, "chaid", **params)
    for node, theirs in paired_nodes(model, data, case["expected"]["nodes"]):
        if theirs["column"]:
            test = chi_square(model.tree.counts[model.tree.children(node)])
            assert test == (pytest.approx(theirs["chi2"]), theirs["df"])
            assert p_value(model, node) == pytest.approx(theirs["p"], rel=1e-8, abs=0)
    assert named_predictions(model, data) == case["expected"]["predictions"]


@pytest.mark.parametrize("variant", ["c50", "c50_boost10"])
def test_c50_is_close_on_average(variant, shared):
    gaps, sizes = [], []
    for case in (parameter.values[0] for parameter in cases(f"*.{variant}")):
        data, expected = dataset(case), case["expected"]
        gaps.append((cv_errors(case, data) - expected["cv_errors"]) / len(data))
        leaves = [len(member.tree.leaves) for member in fit(data, "c50", **case["params"]).members]
        sizes.append(np.mean(leaves) / np.mean(expected["tree_sizes"]))
    assert len(gaps) == 14
    assert np.abs(gaps).mean() < 0.015
    assert min(sizes) > 0.7 and max(sizes) < 1.5
