from dataclasses import replace

import numpy as np
import pytest

from treeviz.assets import resource
from treeviz.engine.editing import operations
from treeviz.engine.editing.edits import NamedSplit
from treeviz.engine.editing.preview import preview
from treeviz.engine.errors import TreevizError
from treeviz.engine.evaluation.cross_validation import cross_validate
from treeviz.engine.fitting import fit_study
from treeviz.engine.opening import make_study
from treeviz.engine.tree.split import Split
from treeviz.engine.tree.tree import Origin, Stop
from treeviz.engine.watch import Watch

TREES = ["cart", "hunt", "id3", "c45", "c50", "chaid"]
SEPAL_WIDTH = Split.at(1, 3.05)


def iris(**options):
    return fit_study(make_study(resource("samples", "iris.csv"), "Species", **options))


def refit(fit, edits=None, **settings):
    recipe = fit.study.recipe
    edits = recipe.edits if edits is None else edits
    return fit_study(
        fit.study.changed(recipe=replace(recipe, edits=edits, settings=recipe.settings | settings))
    )


@pytest.mark.parametrize("algorithm", TREES)
def test_a_hand_made_split_stays_whatever_the_algorithm_and_the_depth(algorithm):
    fit = iris(algorithm=algorithm)
    edited = refit(fit, operations.split_node((), fit.model, 0, SEPAL_WIDTH))
    tree = edited.model.tree
    assert (tree.split(0).column, tree.split(0).threshold, tree.origin[0]) == (1, 3.05, Origin.BY_HAND)
    assert tree.counts[1].tolist() == [8, 42, 33]
    assert len(tree) > 3, "the rest grows on"
    assert refit(edited, max_depth=0).model.tree.n.tolist() == [150, 83, 67]


def test_each_of_many_hand_made_branches_gets_its_own_rows():
    fit, cuts = iris(), [2.05 + step / 10 for step in range(20)]
    tree = refit(fit, operations.split_node((), fit.model, 0, Split.at(1, *cuts))).model.tree
    branch = np.searchsorted(cuts, fit.data.x[1])
    expected = [np.bincount(fit.data.y[branch == each], minlength=3).tolist() for each in range(21)]
    assert tree.counts[tree.children(0)].tolist() == expected


def test_an_edit_pins_its_ancestors_against_pruning_until_it_is_released():
    fit = iris(max_depth=3, cp=None)
    edited = refit(fit, operations.split_node((), fit.model, 3, SEPAL_WIDTH), cp=1.0)
    tree = edited.model.tree
    assert tree.origin[tree.path(3)].tolist() == [Origin.PINNED, Origin.PINNED, Origin.BY_HAND]
    assert operations.release(edited.study.recipe.edits, edited.model, 3) == ()


def test_a_leaf_made_by_hand_says_so_and_one_level_grows_it_by_one():
    fit = iris(cp=None)
    closed = refit(fit, operations.make_leaf((), fit.model, 2))
    assert closed.model.tree.stop.tolist() == [Stop.NONE, Stop.PURE, Stop.BY_HAND]
    grown = refit(closed, operations.grow_one_level(closed, 2, Watch()))
    assert grown.model.tree.counts[3:].tolist() == [[0, 49, 5], [0, 1, 45]]


def test_the_whole_branch_grows_past_the_depth_and_the_pruning():
    fit = iris(max_depth=1, min_leaf=1, min_split=2, cp=0.2)
    tree = refit(fit, operations.grow_branch(fit, 2, Watch())).model.tree
    assert ((tree.counts[tree.leaves] > 0).sum(axis=1) == 1).all()
    with pytest.raises(TreevizError, match="Node 1 cannot be grown"):
        operations.grow_branch(fit, 1, Watch())


def test_a_name_stays_with_its_node():
    fit = iris(max_depth=3, cp=None)
    named = refit(
        fit, operations.annotate((), fit.model, 3, "Narrow petals", "mostly versicolor"), max_depth=0
    )
    assert named.shown.node_name(3) == "Narrow petals"
    assert named.model.tree.n[3] == 54


def test_every_fold_keeps_the_hand_made_split_and_the_result_says_so():
    fit = iris(max_depth=3, cp=None)
    fit = refit(fit, operations.split_node((), fit.model, 0, SEPAL_WIDTH))
    evaluation = cross_validate(fit.trainer, fit.study.recipe, fit.study.scheme, Watch())
    assert {model.tree.split(0).threshold for model in evaluation.models} == {3.05}
    assert any("in view" in caveat for caveat in evaluation.caveats)


def test_edits_follow_their_column_and_refuse_to_lose_it():
    fit = iris()
    study = refit(fit, operations.split_node((), fit.model, 0, SEPAL_WIDTH)).study
    names = study.roles.predictors
    moved = fit_study(study.changed(roles=replace(study.roles, predictors=names[1:]))).model
    assert NamedSplit.of(moved.tree.split(0), moved.schema).column == "Sepal.Width"
    with pytest.raises(TreevizError, match=r"Sepal\.Width"):
        fit_study(study.changed(roles=replace(study.roles, predictors=names[2:])))


def test_the_preview_counts_what_the_split_will_do():
    fit = iris()
    shown = preview(fit, fit.shown.rows_at(0), SEPAL_WIDTH)
    assert shown.conditions == ("< 3.05", "≥ 3.05")
    assert shown.counts.tolist() == [[8, 42, 33], [42, 8, 17]]
    assert preview(fit, fit.shown.rows_at(0), Split.at(1, 99)).arithmetic is None
