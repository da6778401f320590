from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.evaluation.tables import evaluated, frame, study
from tests.reference import cases, dataset
from treeviz.engine.data.table import Kind
from treeviz.engine.editing.edits import Edit, NamedSplit
from treeviz.engine.errors import Cancelled
from treeviz.engine.evaluation.cross_validation import cross_validate
from treeviz.engine.evaluation.figures import Part, Subject, overview, rows_where
from treeviz.engine.evaluation.learning_curve import learning_curve
from treeviz.engine.evaluation.metrics import headline
from treeviz.engine.evaluation.nodes import node_scores
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.evaluation.search import Search
from treeviz.engine.evaluation.trainer import Trainer
from treeviz.engine.fitting import fit_study
from treeviz.engine.models.storage import model_to_json
from treeviz.engine.recipe import Recipe
from treeviz.engine.tree.split import Test
from treeviz.engine.watch import Watch

BY_COLUMN = Scheme(fold_column="fold")


@pytest.mark.parametrize("case", cases("*.rpart_*"))
def test_held_out_errors_are_rparts(case):
    recipe = Recipe(settings={**case["params"], "missing": "surrogate"})
    errors = cross_validate(Trainer(dataset(case)), recipe, BY_COLUMN, Watch(threads=1)).errors
    expected = case["expected"]
    if (
        case["tie_free"]
        and case["stable"]["cv_errors"]
        and case["textbook"]["tree"]
        and case["textbook"]["xerror"]
    ):
        assert errors == pytest.approx(expected["cv_errors"])
    else:  # ties, or rpart's approximate pruning in a fold
        assert errors == pytest.approx(expected["cv_errors"], rel=0.03)


@pytest.mark.parametrize(
    ("classes", "options", "search"),
    [
        (2, {}, None),
        (0, {}, None),
        (3, {"priors": "balanced", "weight": "w", "missing": "surrogate"}, None),
        (2, {}, Search({"cp": ()})),
        (0, {}, Search({"max_depth": (1, 2, 4), "cp": (0.1, 0.01, None)})),
        *((2, {"algorithm": name}, None) for name in ("hunt", "id3", "c45", "c50", "chaid", "mars")),
        (2, {"algorithm": "forest", "n_trees": 5}, None),
    ],
)
def test_nothing_of_a_held_out_row_reaches_its_folds_model(classes, options, search):
    table, other = frame(160, classes, gaps=0.1), frame(160, classes, seed=1, noise=9)
    changed = table.copy()
    for name in ("a", "b", "c", "y", "w"):
        changed[name] = table[name].where(table.fold != 1, other[name] * (50 if name in "ab" else 1))
    models = []
    for each in (table, changed):
        of = study(each, BY_COLUMN, **options)
        models.append(evaluated(replace(of, recipe=replace(of.recipe, chosen_by=search)))[1].models)
    assert model_to_json(models[0][0]) == model_to_json(models[1][0])
    assert model_to_json(models[0][1]) != model_to_json(models[1][1])


def test_a_folds_model_is_the_one_that_its_rows_alone_give():
    table = frame(240)
    alone = fit_study(study(table[table.fold != 2], BY_COLUMN)).model
    assert model_to_json(evaluated(study(table, BY_COLUMN))[1].models[1]) == model_to_json(alone)


@settings(max_examples=15)
@given(
    st.sampled_from([0, 2, 3]),
    st.sampled_from([None, "w"]),
    st.sampled_from(
        [Scheme(3), Scheme(3, repeats=2), Scheme(share=0.3, repeats=3), Scheme(3, time_column="day")]
    ),
    st.integers(0, 50),
)
def test_the_leaves_errors_add_up_to_the_headline(classes, weight, scheme, seed):
    fit, evaluation = evaluated(
        study(frame(90, classes, seed, gaps=0.1), scheme, weight=weight, cp=None, max_depth=3)
    )
    scores, tree = node_scores(evaluation, fit.shown), fit.shown.tree
    assert scores.errors[tree.leaves].sum() == pytest.approx(evaluation.errors)
    assert scores.n[tree.leaves].sum() == (evaluation.fold >= 0).sum()
    assert scores.error[0] == pytest.approx(headline(evaluation.scored()).value)
    for node in range(len(tree)):
        here = Subject(fit, evaluation, fit.shown, node).scored(Part.HELD_OUT)
        assert here.errors == pytest.approx(scores.errors[node])


def test_each_row_is_predicted_by_the_model_that_did_not_see_it():
    fit, evaluation = evaluated(study(frame(60), Scheme(3, time_column="day"), cp=None))
    assert 0 < (evaluation.fold < 0).sum() < 30
    for row, fold in enumerate(evaluation.fold):
        if fold < 0:
            assert evaluation.unseen_by(row) is None and np.isnan(evaluation.outputs[row]).all()
        else:
            assert row not in evaluation.folds[fold].train
            assert (
                evaluation.outputs[row].tolist()
                == evaluation.unseen_by(row)[1].outputs(fit.data.x)[row].tolist()
            )


def test_a_class_with_one_row_is_simply_got_wrong():
    table = frame(60)
    table.loc[7, "y"] = "rare"
    _, evaluation = evaluated(study(table, Scheme()))
    assert evaluation.loss[7] == 1 and evaluation.outputs[7, 2] == 0


def test_leaving_one_out_the_trivial_predictor_of_equal_classes_is_always_wrong():
    _, evaluation = evaluated(study(frame(20), Scheme(leave_one_out=True)))
    assert len(evaluation.models) == 20 and evaluation.trivial().error == 1


def test_a_threshold_decides_the_held_out_predictions_and_is_owned_up_to():
    of = study(frame(), max_depth=3, cp=None)
    _, evaluation = evaluated(replace(of, recipe=replace(of.recipe, threshold=0.2, positive="A")))
    assert ((evaluation.predictions == 0) == (evaluation.outputs[:, 0] >= 0.2)).all()
    assert "threshold" in evaluation.caveats[0]


def test_a_hand_made_split_stays_in_every_fold():
    of = study(frame())
    edit = Edit((), NamedSplit("b", Kind.NUMERIC, Test.BELOW, (1.25,)), by_hand=True)
    fit, evaluation = evaluated(replace(of, recipe=replace(of.recipe, edits=(edit,))))
    assert {model.tree.split(0).threshold for model in evaluation.models} == {1.25}
    assert "all rows in view" in evaluation.caveats[0]
    assert node_scores(evaluation, fit.shown).stability_text(0) == "Kept by hand in every fold"


def test_tightening_grows_nothing_and_gives_what_a_fresh_fit_does(monkeypatch):
    of = study(frame(300, gaps=0.1), cp=None)
    fit, _ = evaluated(of)
    tighter = [
        Recipe(settings=each) for each in ({"max_depth": 2}, {"min_split": 60, "cp": None}, {"cp": 0.02})
    ]
    fresh = [evaluated(replace(of, recipe=recipe))[1] for recipe in tighter]
    cross_validate(fit.trainer, Recipe(), of.scheme, Watch())
    monkeypatch.setattr(type(fit.learner), "grow", None)
    for recipe, expected in zip(tighter, fresh, strict=True):
        assert (
            cross_validate(fit.trainer, recipe, of.scheme, Watch()).outputs.tolist()
            == expected.outputs.tolist()
        )


def test_cancelling_stops_it_and_spoils_nothing():
    of = study(frame())
    fit = fit_study(of)
    watch = Watch(on_progress=lambda _: watch.cancel())
    with pytest.raises(Cancelled):
        cross_validate(fit.trainer, of.recipe, of.scheme, watch)
    assert cross_validate(fit.trainer, of.recipe, of.scheme, Watch()).errors == evaluated(of)[1].errors


def test_a_sure_split_is_steady_and_splits_of_noise_are_shaky():
    table = frame(300)
    table["y"] = np.where((table.a > 0.5) ^ (table.index % 9 == 0), "A", "B")
    fit, evaluation = evaluated(study(table, Scheme(), cp=None, min_split=2, min_leaf=1))
    scores, tree = node_scores(evaluation, fit.shown), fit.shown.tree
    cuts = [model.tree.split(0).threshold for model in evaluation.models]
    assert scores.stability_text(0) == f"Same column in 10 of 10 folds, {min(cuts)} to {max(cuts)}"
    assert (
        not scores.shaky[0]
        and scores.shaky[~tree.is_leaf].mean() > 0.5
        and not scores.shaky[tree.leaves].any()
    )


def test_folds_that_list_the_same_groups_the_other_way_round_still_agree():
    from treeviz.engine.evaluation.stability import split_stability
    from treeviz.engine.tree.builder import Node, build
    from treeviz.engine.tree.split import Split

    model = fit_study(study(frame(20))).model

    def grouped(groups, inner):
        nodes = [Node(-1, [4, 4], Split.among(2, groups))]
        nodes += [Node(0, [2, 2], Split.at(0, 1.0) if branch == inner else None) for branch in (0, 1)]
        return replace(model, tree=build([*nodes, Node(1 + inner, [2, 0]), Node(1 + inner, [0, 2])]))

    own = grouped([[0, 1], [2, 3]], 0)
    found = split_stability(own, [grouped([[2, 3], [0, 1]], 1), grouped([[0, 1], [2, 3]], 1)])
    assert found.text(0) == "Same column in 2 of 2 folds, same groups"
    assert found.text(1) == "Same column in 1 of 2 folds, at 1" and found.rival_text(1) == "stop here (1)"
    unlike = grouped([[0, 2], [1, 3]], 0)
    assert split_stability(own, [unlike, unlike]).range_text(0) == "other groups"
    assert split_stability(own, [unlike, own]).range_text(0) == "same groups in 1"


def test_test_rows_are_scored_apart_from_the_others():
    fit, evaluation = evaluated(replace(study(frame()), test_share=0.25))
    figures = overview(Subject(fit, evaluation, fit.shown), Part.TEST, Watch())
    wrong = fit.model.decide(fit.model.outputs(fit.test.x)) != fit.test.y
    assert (figures.whole[Part.TEST].rows, figures.whole[Part.HELD_OUT].rows) == (50, 150)
    assert rows_where(figures.scored).tolist() == np.flatnonzero(wrong).tolist()
    assert figures.leaf_errors.sum() == wrong.sum()


def test_the_learning_curve_falls_to_the_headline():
    of = study(frame(400), cp=None, max_depth=3)
    fit, evaluation = evaluated(of)
    points = learning_curve(fit.trainer, of.recipe, of.scheme, Watch())
    assert [point.rows for point in points] == [15, 30, 60, 105, 150, 225, 300]
    assert points[0].held_out.value > points[-1].held_out.value == pytest.approx(evaluation.error)
