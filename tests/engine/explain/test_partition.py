import math

import numpy as np
import pandas as pd
import pytest

from tests.engine.explain.trees import fitted, random_rows, sample
from treeviz.engine.explain import partition
from treeviz.engine.explain.partition import best_columns, outline, plane_of, regions_of, surface
from treeviz.engine.fitting import Source, fit_study
from treeviz.engine.opening import make_study
from treeviz.engine.watch import Watch

INF = math.inf


def test_iris_on_the_petals_gives_the_classic_picture():
    fit = sample("iris", max_depth=2)
    tree = fit.model.tree
    assert best_columns(tree, fit.data.schema.predictors) == (2, 3)
    plane = plane_of(fit.data, (2, 3), tree)
    regions = regions_of(tree, plane.axes)
    assert regions.box.tolist() == [[-INF, 2.45, -INF, INF], [2.45, INF, -INF, 1.75], [2.45, INF, 1.75, INF]]
    assert (regions.others, len(plane.rows)) == ((), 150)
    assert outline(tree, 2, plane.axes).tolist() == [[2.45, INF, -INF, INF]]
    grid = surface(fit.model, plane.axes, fit.data.record(0), (20, 10), Watch())
    assert (grid[0, 0], grid[-1, 0], grid[-1, -1]) == (0, 1, 2)


@pytest.mark.parametrize("columns", [(0, 1), (2, 0), (3, 2), (1, 1)])
@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_each_point_lies_in_the_rectangle_of_its_own_leaf(columns, algorithm):
    settings = {"cp": None} if algorithm == "cart" else {}
    fit = fitted(random_rows(np.random.default_rng(1), 80, missing=0.05), algorithm, max_depth=5, **settings)
    tree = fit.model.tree
    plane = plane_of(fit.data, columns, tree)
    leaves = fit.shown.routes[Source.TRAINING].leaf[plane.rows]
    largest = regions_of(tree, plane.axes)
    drawn = largest.hold(tree, leaves)
    assert 0 < drawn.sum() < len(leaves)
    for row, leaf, point, is_drawn in zip(plane.rows, leaves, plane.points.T, drawn, strict=True):
        assert (largest.node_at(*point) == leaf) == is_drawn
        if row % 4 == 0:
            assert regions_of(tree, plane.axes, record=fit.data.record(row)).node_at(*point) == leaf
            assert regions_of(tree, plane.axes, towards=leaf).node_at(*point) == leaf


def test_past_the_limits_it_samples_points_and_merges_small_branches(monkeypatch):
    monkeypatch.setattr(partition, "MOST_POINTS", 40)
    monkeypatch.setattr(partition, "MOST_REGIONS", 3)
    fit = sample("iris", cp=None, use=["Petal.Length", "Petal.Width"])
    plane = plane_of(fit.data, (0, 1), fit.model.tree)
    regions = regions_of(fit.model.tree, plane.axes)
    assert (len(plane.rows), plane.complete, len(regions.node), regions.whole) == (40, 150, 3, False)
    assert regions.hold(fit.model.tree, fit.model.tree.leaves).all()


def test_two_categories_of_many_levels_give_a_bounded_number_of_true_rectangles():
    random = np.random.default_rng(0)
    shop, town = random.integers(0, 900, (2, 20_000))
    effect = random.normal(size=900)
    frame = pd.DataFrame({"shop": [f"s{n}" for n in shop], "town": [f"t{n}" for n in town]})
    fit = fit_study(make_study(frame.assign(y=effect[shop] + effect[town] > 0), "y", cp=None, max_depth=9))
    tree = fit.model.tree
    plane = plane_of(fit.data, (0, 1), tree)
    regions = regions_of(tree, plane.axes)
    assert 100 < len(regions.node) <= partition.MOST_REGIONS
    assert not regions.whole
    leaves = fit.shown.routes[Source.TRAINING].leaf[plane.rows]
    for point, leaf in zip(plane.points.T[:300], leaves, strict=False):
        node = regions.node_at(*point)
        assert node <= leaf < tree.end[node]
