"""The grower against a slow, obvious search."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.engine.learners.growth.samples import at, dataset, fit, levels, numbers, random_dataset, training
from treeviz.engine.data.table import Kind
from treeviz.engine.learners.cart import LEARNER
from treeviz.engine.learners.impurity import impurity
from treeviz.engine.tree.conditions import Takes, rule_of
from treeviz.engine.tree.routing import route
from treeviz.engine.tree.split import Split
from treeviz.engine.tree.storage import tree_from_json, tree_to_json
from treeviz.engine.tree.tree import Stop
from treeviz.engine.watch import Watch

SEEDS = st.integers(0, 10**6)
TASKS = [
    (2, "gini"),
    (2, "entropy"),
    (2, "error"),
    (4, "gini"),
    (3, "entropy"),
    (3, "error"),
    (0, "squared_error"),
]


def summed_impurity(data, rows, sides, criterion):
    """For each line of `sides`, weight × impurity of the rows that it flags."""
    weights = sides * (1.0 if data.weights is None else data.weights[rows])
    if data.schema.classes:
        counts = weights @ np.eye(len(data.schema.classes))[data.y[rows]]
        return counts.sum(axis=1) * impurity(counts, criterion)
    y = data.y[rows] - data.y[rows].mean()
    return weights @ y**2 - (weights @ y) ** 2 / weights.sum(axis=1)


def best_gain(data, rows, column, settings):
    """Try every way to part the rows by one column. -1 if none is allowed."""
    values = data.x[column, rows]
    if settings["missing"] == "surrogate":
        rows, values = rows[~np.isnan(values)], values[~np.isnan(values)]
    gaps = np.isnan(values)
    distinct = np.unique(values[~gaps])
    if data.schema.predictors[column].kind is Kind.CATEGORICAL:
        groups = [distinct[list(flags)] for flags in product([False, True], repeat=len(distinct)) if flags]
        low = np.array([np.isin(values, group) for group in groups], bool).reshape(len(groups), len(rows))
    else:
        low = values <= distinct[:, None]
    low = np.vstack((low, low | gaps))
    low = low[np.minimum(low.sum(axis=1), (~low).sum(axis=1)) >= settings["min_leaf"]]
    if not len(low):
        return -1
    parts = [
        summed_impurity(data, rows, sides, settings["criterion"]) for sides in (low[:1] | True, low, ~low)
    ]
    return (parts[0] - parts[1] - parts[2]).max()


def assert_every_split_is_best(data, model, columns):
    tree, routes = model.tree, route(model.tree, data.x)
    for node in np.flatnonzero(~tree.is_leaf | np.isin(tree.stop, (Stop.NO_SPLIT, Stop.MIN_LEAF))):
        rows = routes.rows_in(node)
        rows = (
            rows[~np.isnan(data.x[:, rows]).all(axis=0)] if model.settings["missing"] == "surrogate" else rows
        )
        assert len(rows) == tree.n[node]
        gains = np.array([best_gain(data, rows, column, model.settings) for column in columns])
        if tree.is_leaf[node]:
            assert (gains == -1).all()
            continue
        assert tree.gain[node] == pytest.approx(gains.max(), abs=1e-7)
        if gains.max() > 1e-7:
            assert tree.column[node] == np.argmax(gains > gains.max() - 1e-9)
        if model.settings["missing"] == "learn":
            sides = np.array([np.isin(rows, routes.rows_in(n)) for n in (node, *tree.children(node))])
            own = summed_impurity(data, rows, sides, model.settings["criterion"])
            assert tree.gain[node] == pytest.approx(own[0] - own[1:].sum(), abs=1e-7)


@given(SEEDS, st.sampled_from(TASKS), st.booleans(), st.sampled_from(["learn", "surrogate"]), st.booleans())
def test_every_split_is_the_best_there_is(seed, task, gaps, missing, weighted):
    data = random_dataset(seed, 10 + seed % 600, task[0], missing=0.3 * gaps, weighted=weighted)
    assert_every_split_is_best(data, fit(data, criterion=task[1], missing=missing, max_depth=4), range(5))


@pytest.mark.parametrize("classes", [3, 8, 9])
def test_long_runs_of_one_class_are_counted_whole(classes):
    y = np.repeat(np.arange(classes), [300] * (classes - 1) + [700])
    noisy = np.arange(len(y)) + np.random.default_rng(classes).normal(0, 200, len(y))
    data = dataset(levels(y, classes), numbers(noisy), numbers(noisy % 500))
    model = fit(data, max_depth=3)
    assert model.tree.counts[0].tolist() == np.bincount(y).tolist()
    assert_every_split_is_best(data, model, range(2))


@given(SEEDS, st.sampled_from(TASKS), st.sampled_from(["learn", "surrogate"]), st.integers(2, 40))
def test_cuts_are_the_best_that_leave_enough_rows(seed, task, missing, min_leaf):
    whole = random_dataset(seed, 600, task[0], missing=0.3, weighted=seed % 2)
    kept = [column for column in whole.predictors if column.field.kind is not Kind.CATEGORICAL]
    data = dataset(whole.target, *kept, weights=None if whole.weights is None else whole.weights.tolist())
    model = fit(data, criterion=task[1], missing=missing, min_leaf=min_leaf, max_depth=3)
    assert_every_split_is_best(data, model, range(4))
    assert model.tree.n.min() >= min_leaf


@given(SEEDS, st.sampled_from(TASKS), st.sampled_from(["learn", "surrogate"]))
def test_candidates_curve_and_arithmetic_agree_with_the_search(seed, task, missing):
    data = random_dataset(seed, 200, task[0], missing=0.2, weighted=seed % 2)
    rows = data.rows[~np.isnan(data.x).all(axis=0)][seed % 7 :: 2]
    asked = training(data, criterion=task[1], missing=missing, rows=rows, max_depth=1)
    found = LEARNER.candidates(asked, at(rows), Watch(threads=1))
    assert found[0].split == LEARNER.fit(asked, Watch(threads=1)).tree.split(0)
    assert len(found) == 5
    for candidate in found:
        split = candidate.split
        assert candidate.gain == pytest.approx(best_gain(data, rows, split.column, asked.settings), abs=1e-7)
        if split.threshold is not None:
            cuts, scores = LEARNER.curve(asked, at(rows), split.column)
            assert scores[cuts == split.threshold] == pytest.approx([scores.max()], abs=1e-9)
            assert scores.max() == pytest.approx(candidate.score, abs=1e-9)
        if missing == "learn":
            before, _, after = LEARNER.arithmetic(asked, at(rows), split).headline.split()[-3:]
            assert float(before) - float(after) == pytest.approx(candidate.score, abs=1.1e-3)


@given(SEEDS, st.sampled_from(["cart", "hunt", "id3"]))
def test_counts_routes_and_conditions_agree(seed, algorithm):
    data = random_dataset(seed, 80, 3, missing=0.2, weighted=seed % 2)
    tree = fit(data, algorithm, **({"multiway": True} if algorithm == "hunt" else {})).tree
    tree_from_json(tree_to_json(tree), data.schema)  # checks that the tree is sound
    routes = route(tree, data.x)
    assert routes.totals().tolist() == tree.n.tolist()
    for code in range(3):
        weights = (data.y == code) * (1.0 if data.weights is None else data.weights)
        assert routes.totals(weights) == pytest.approx(tree.counts[:, code])
    for leaf in tree.leaves:
        holds = np.ones(len(data), bool)
        for part in rule_of(tree, leaf):
            holds &= [
                part.missing >= Takes.BY_DEFAULT if v != v else part.holds(v) for v in data.x[part.column]
            ]
        assert np.flatnonzero(holds).tolist() == routes.rows_in(leaf).tolist()


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_past_the_limit_the_subset_search_is_nearly_exact(criterion):
    shares = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        codes, mixes = random.integers(13, size=200), random.dirichlet(np.ones(5) / 2, 13)
        data = dataset(levels([random.choice(5, p=mixes[code]) for code in codes], 5), levels(codes))
        model = fit(data, criterion=criterion, max_depth=1)
        shares.append(model.tree.gain[0] / best_gain(data, data.rows, 0, model.settings))
    assert min(shares) > 0.95
    assert max(shares) == pytest.approx(1)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("gap_class", [0, 1])
def test_a_best_cut_in_an_outer_block_is_found_on_either_side_of_the_missing(task, gap_class):
    """A decoy column comes close, so a bound that was too low would hand it the split."""
    x = np.append(np.arange(300.0), [np.nan] * 100)
    y = (x < 5) | np.isnan(x) if gap_class else (x >= 295) | np.isnan(x)
    decoy = y ^ (np.arange(400) == 150)
    data = dataset(levels(y, task[0]) if task[0] else numbers(y), numbers(decoy), numbers(x))
    expected = Split.at(1, 4.5, missing=0) if gap_class else Split.at(1, 294.5, missing=1)
    assert fit(data, criterion=task[1]).tree.split(0) == expected


@given(SEEDS, st.sampled_from(["cart", "hunt", "id3"]), st.sampled_from([2, 3]))
def test_extreme_values_and_weights_give_a_sound_tree(seed, algorithm, classes):
    random = np.random.default_rng(seed)
    extremes = [-np.inf, -1e308, -1.0, -0.0, 0.0, 5e-324, 1.0, 1 + 2e-16, 1e308, np.inf, np.nan]
    data = dataset(
        levels(random.integers(classes, size=90), classes),
        numbers(random.choice(extremes, 90)),
        numbers([np.nan] * 90),
        levels(random.integers(-1, 3, 90), 3),
        levels([-1] * 90, 1, Kind.ORDERED),
        weights=random.choice([0, 1e-9, 1, 1e9], 90).tolist() if seed % 2 else None,
    )
    given = {"missing": "surrogate"} if algorithm == "cart" and seed % 3 else {}
    tree = fit(data, algorithm, **given).tree
    tree_from_json(tree_to_json(tree), data.schema)
    rows = data.rows[~np.isnan(data.x).all(axis=0)] if given else data.rows
    assert route(tree, data.x, rows).totals().tolist() == tree.n.tolist()


@pytest.mark.parametrize("min_leaf", [1, 5, 40])
@pytest.mark.parametrize("seed", range(6))
def test_entropys_best_cut_is_found_inside_a_run_that_min_leaf_cuts_short(seed, min_leaf):
    random = np.random.default_rng(seed)
    y = (random.random(300) < 0.03) | (np.arange(300) < 3)

    def bits(part):
        counts = np.bincount(part)
        return -sum(count * np.log2(count / len(part)) for count in counts if count)

    best = min(range(min_leaf, 301 - min_leaf), key=lambda cut: bits(y[:cut]) + bits(y[cut:]))
    frame = pd.DataFrame({"x": np.arange(300) + 0.5, "y": y})
    tree = treeviz.fit(frame, "y", criterion="entropy", cp=None, max_depth=1, min_leaf=min_leaf).model.tree
    assert tree.n[1] == best
