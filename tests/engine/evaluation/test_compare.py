import math
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treeviz
from tests.commands import run
from treeviz.engine.errors import TreevizError
from treeviz.engine.evaluation.compare import score_entrant, standing
from treeviz.engine.evaluation.compare_entrants import entrants
from treeviz.engine.evaluation.paired import paired_test
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.evaluation.trainer import Trainer
from treeviz.engine.fitting import training_rows
from treeviz.engine.learners.baseline_kinds import BASELINES, Discriminant, Linear, Neighbours, Network
from treeviz.engine.learners.baselines import Problem
from treeviz.engine.opening import make_study
from treeviz.engine.recipe import Recipe
from treeviz.engine.watch import Watch


def diagonal(task="classification", rows=150):
    """A slanted border, which a small tree follows badly, in columns of very different scales."""
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, rows))
    frame = pd.DataFrame({"a": a / 1000, "b": b * 1000, "kind": random.choice(["p", "q", None], rows)})
    frame.loc[::25, "a"] = np.nan
    return frame.assign(y=a + b if task == "regression" else np.where(a + b > 0, "up", "down"))


def rows_of(frame, **options):
    return training_rows(make_study(frame, "y", use=["a", "b", "kind"], **options))[0]


def test_the_paired_test_is_nadeau_and_bengios():
    folds = np.array([0.02, 0.05, -0.01, 0.04, 0.03])
    found = paired_test(np.repeat(folds, 4), np.ones(20), np.repeat(np.arange(5), 4), overlap=1 / 4)
    t = folds.mean() / math.sqrt((1 / 5 + 1 / 4) * folds.var(ddof=1))
    assert found.p == pytest.approx(2 * stats.t.sf(t, 4))
    plain = paired_test(folds, np.ones(5), np.arange(5), overlap=0).p
    assert plain == pytest.approx(stats.ttest_1samp(folds, 0).pvalue)
    assert plain < found.p


@pytest.mark.parametrize(("differences", "p"), [([0, 0, 0], 1), ([1, 1, 1], 0.25), ([1], math.nan)])
def test_folds_without_variance_give_no_false_certainty(differences, p):
    size = len(differences)
    assert paired_test(np.array(differences, float), np.ones(size), np.arange(size), 0.1).p == pytest.approx(
        p, nan_ok=True
    )


def test_every_model_is_scored_on_the_folds_of_cross_validation():
    frame = diagonal()
    found = treeviz.compare(frame, "y", folds=3, max_depth=1, values={"forest": 2})
    assert not found.failed
    assert {model.name for model in found.models} == {
        *("cart", "hunt", "id3", "c45", "c50", "chaid", "rules", "mars", "forest"),
        *("lda", "knn", "naive_bayes", "svm", "neural_network", "trivial"),
    }
    own = treeviz.cross_validate(frame, "y", folds=3, max_depth=1)
    assert found.models[0].name == "cart"
    assert (found["cart"].error, found["cart"].dmc_accuracy) == pytest.approx((own.error, own.dmc_accuracy))
    assert found["c45"].error == treeviz.cross_validate(frame, "y", folds=3, algorithm="c45").error
    assert found["trivial"].error == pytest.approx(own.trivial["error"].value)
    assert found["cart"].size_text == "2 leaves"
    assert found["lda"].difference == pytest.approx(found["lda"].error - own.error)
    for baseline in BASELINES:
        assert baseline.name == "linear" or found[baseline.name].error < 0.15 < own.error


def test_regression_is_compared_by_the_models_that_suit_it():
    frame = diagonal("regression")
    assert {entrant.name for entrant in entrants(Recipe("mars"), rows_of(frame).schema.task)} == {
        *("mars", "trivial", "linear", "knn", "svm", "neural_network", "cart", "forest")
    }
    found = treeviz.compare(frame, "y", folds=5, max_depth=1, only=["linear", "svm", "knn", "neural_network"])
    assert min(model.r2 for model in found.models[1:]) > 0.75
    assert found["linear"].error == pytest.approx(found["linear"].score.value ** 2)
    assert found["linear"].verdict == "better"


def test_the_network_learns_from_a_sorted_table_that_it_takes_in_parts(monkeypatch):
    monkeypatch.setattr(Network, "_ROWS_AT_ONCE", 600)
    x = np.linspace(-1, 1, 2_400)
    frame = pd.DataFrame({"x": x, "y": np.digitize(x, [-0.5, 0, 0.5]).astype(str)})
    assert treeviz.compare(frame, "y", folds=2, only="neural_network")["neural_network"].error < 0.05


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("shrinkage", "width"), [(0, 5), (0.001, 5), (0.6, 5), (1, 5), (0.001, 400), (1, 400)]
)
def test_the_discriminant_agrees_with_scikit_learns(classes, shrinkage, width):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    random = np.random.default_rng(0)
    y = np.minimum(random.integers(0, 6, 300), classes - 1).astype(np.int32)
    mixing, shift = random.normal(size=(width, width)), np.resize([1, 0, -0.5, 0, 0.2], width)
    x, new = (random.normal(size=(300, width)) @ mixing + y[:, None] * shift for _ in range(2))
    predict, size = Discriminant().solve(Problem(x, y, classes, width, shrinkage, 0), Watch())
    theirs = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage).fit(x, y)
    assert predict(new) == pytest.approx(theirs.predict_proba(new), abs=1e-8)
    assert size == theirs.coef_.size + theirs.intercept_.size


def test_a_discriminant_without_shrinkage_ignores_directions_in_which_no_row_varies():
    random, y = np.random.default_rng(0), np.arange(60, dtype=np.int32) % 3
    x, turn = random.normal(size=(60, 4)) + y[:, None], np.linalg.qr(random.normal(size=(100, 4)))[0].T
    narrow, _ = Discriminant().solve(Problem(x, y, 3, 4, 0, 0), Watch())
    wide, _ = Discriminant().solve(Problem(x @ turn, y, 3, 100, 0, 0), Watch())
    assert wide(x @ turn) == pytest.approx(narrow(x), abs=1e-8)


@pytest.mark.parametrize("rows", [20, 200])
def test_ridge_agrees_with_scikit_learns(rows):
    from sklearn.linear_model import Ridge

    random = np.random.default_rng(0)
    x = np.column_stack((random.normal(size=(rows, 30)), np.eye(4)[np.arange(rows) % 4]))
    y, new = 3 + x[:, 0] + x[:, -1] + random.normal(size=rows), random.normal(size=(50, 34))
    predict, size = Linear().solve(Problem(x, y, 0, 30, 0.01, 0), Watch())
    assert predict(new) == pytest.approx(Ridge(0.01).fit(x, y).predict(new))
    assert size == 35


def test_neighbours_agree_with_a_scikit_learn_pipeline():
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    frame = diagonal().drop(columns="kind").dropna()
    folds = np.arange(len(frame)) % 4
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier(3))
    said = cross_val_predict(pipeline, frame[["a", "b"]], frame.y, cv=PredefinedSplit(folds))
    found = treeviz.compare(frame.assign(f=folds), "y", fold_column="f", only="knn", values={"knn": 3})
    assert found["knn"].error == pytest.approx((said != frame.y).mean())


@pytest.mark.parametrize("baseline", BASELINES, ids=lambda baseline: baseline.name)
def test_held_out_rows_have_no_say_in_encoding_imputing_or_scaling(baseline):
    frame = diagonal("regression" if baseline.name == "linear" else "classification")
    wild = frame.copy()
    wild.loc[100:, ["a", "b", "kind"]] = 1e6, np.nan, "z"
    outputs = [
        Trainer(data, baseline)
        .train(Recipe(baseline.name), Watch(), data.rows[:100])
        .outputs(data.x, data.rows[:100])
        for data in (rows_of(frame), rows_of(wild))
    ]
    assert outputs[0] == pytest.approx(outputs[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "baseline", [each for each in BASELINES if each.name != "linear"], ids=lambda each: each.name
)
@pytest.mark.parametrize(
    "train", [[0, 1, 2, 3, 4], [1, 2], [1, 3]], ids=["a lone row", "one class", "two rows"]
)
def test_baselines_cope_with_rare_and_absent_classes(baseline, train):
    frame = pd.DataFrame(
        {"a": [0.0, 1, 2, 3, 4, 5], "b": [np.nan] * 5 + [1], "kind": list("ppppqr"), "y": list("abbccd")}
    )
    data = rows_of(frame)
    outputs = Trainer(data, baseline).train(Recipe(baseline.name), Watch(), train).outputs(data.x)
    assert outputs.sum(axis=1) == pytest.approx(1)
    assert not outputs[:, 3].any()


def test_baselines_follow_row_weights():
    frame = pd.DataFrame(
        {"a": [0.0, 0, 1, 1], "b": 1.0, "kind": "p", "y": list("nynn"), "w": [10, 90, 50, 50]}
    )
    data, bayes = rows_of(frame.assign(a=list("uuvv")), weight="w"), BASELINES[2]
    assert Trainer(data, bayes).train(Recipe("b"), Watch()).outputs(data.x)[0, 1] == pytest.approx(
        0.9, abs=0.02
    )


def test_a_row_limit_is_stated(monkeypatch):
    monkeypatch.setattr(Neighbours, "most_rows", 40)
    found = treeviz.compare(diagonal(), "y", folds=3, only="knn")["knn"]
    assert (found.size, found.note) == (40, "Learns from a random 40 of each fold’s rows.")


def test_tuning_is_nested_and_reports_its_choice():
    found = treeviz.compare(diagonal(rows=60), "y", hold_out=0.3, only="lda", tune=True)["lda"]
    assert found.settings["shrinkage"] in BASELINES[0].parameter.steps
    assert found.note == "Tuned again inside each fold."
    assert 0 <= found.p <= 1


def test_a_standing_can_be_for_some_rows_only():
    data = rows_of(diagonal())
    tree, floor = (
        score_entrant(data, each, Scheme(folds=3), Watch())
        for each in entrants(Recipe(), data.schema.task)[:2]
    )
    commonest = data.y == np.bincount(data.y).argmax()
    assert (standing(floor, tree, commonest).error, standing(floor, tree, ~commonest).error) == (0, 1)
    assert standing(floor, tree, commonest).rows == commonest.sum()
    assert math.isnan(standing(floor, tree, np.zeros(len(data), bool)).error)


def test_a_model_that_fails_says_why_and_the_rest_go_on(monkeypatch):
    def fail(*_):
        raise ValueError("no\nluck")

    monkeypatch.setattr(Neighbours, "solve", fail)
    found = treeviz.compare(diagonal(), "y", folds=3, only=["knn", "mars"])
    assert found.failed == {"knn": "ValueError: no luck"}
    assert [model.name for model in found.models] == ["cart", "mars"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "kNN"}, "Did you mean “knn”"),
        ({"values": {"knn": 0}}, "neighbours must be"),
        ({"values": {"trivial": 1}}, "no setting"),
    ],
)
def test_bad_choices_are_named(options, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.compare(diagonal(), "y", **options)


def test_the_command_prints_a_table_or_json(tmp_path):
    diagonal().to_csv(tmp_path / "rows.csv", index=False)
    command = (
        "compare",
        tmp_path / "rows.csv",
        "--target",
        "y",
        "--folds",
        3,
        "--only",
        "lda",
        "--with",
        "knn=9",
    )
    models = {model["name"]: model for model in run(*command, "--json").json["models"]}
    assert models.keys() == {"cart", "lda", "knn"}
    assert models["knn"]["settings"] == {"neighbours": 9}
    [line] = [line for line in run(*command).out.splitlines() if line.startswith("Linear discriminant")]
    assert f"{100 * models['lda']['error']:.1f}%" in line
    assert "MODEL=VALUE" in run(*command, "--with", "svm").err


@pytest.mark.parametrize(
    ("algorithm", "settings", "key"), [("forest", "n_trees=4", "oob_error"), ("mars", "degree=2", "gcv")]
)
def test_the_other_commands_take_forests_and_mars(tmp_path, algorithm, settings, key):
    rows, saved = tmp_path / "rows.csv", tmp_path / "model.json"
    diagonal().to_csv(rows, index=False)
    options = (rows, "--target", "y", "--algorithm", algorithm, "--set", settings)
    assert 0 < run("fit", *options, "--save", saved, "--json").json[key] < 0.4
    assert run("cv", *options, "--folds", 3, "--json").json["dmc_accuracy"] > 0.65
    assert run("tune", *options, "--folds", 2, "--metric", "dmc_error", "--json").json["nested_error"] < 0.4
    said = run("predict", saved, rows).out.splitlines()[1].split(",")[4]
    assert run("explain", saved, rows, "--row", 1, "--json").json["prediction"] == said


def test_a_models_time_includes_the_thread_on_which_scikit_learn_fits(monkeypatch):
    solve = Discriminant.solve

    def slowly(*arguments):
        end = time.thread_time() + 0.05
        while time.thread_time() < end:
            pass
        return solve(*arguments)

    monkeypatch.setattr(Discriminant, "solve", slowly)
    assert treeviz.compare(diagonal(), "y", only=["lda"], folds=2)["lda"].seconds >= 0.05
