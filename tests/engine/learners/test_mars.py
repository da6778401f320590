import json

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.reference import cases, dataset
from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.evaluation.cross_validation import cross_validate
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.evaluation.trainer import Trainer
from treeviz.engine.fitting import fit_model
from treeviz.engine.learners.mars_backward import gcv
from treeviz.engine.models.mars import Factor, Shape
from treeviz.engine.models.storage import model_from_json, model_to_json
from treeviz.engine.opening import make_study
from treeviz.engine.recipe import Recipe
from treeviz.engine.watch import Watch


def fitted(frame, watch=None, **options):
    use = [name for name in frame if name not in ("y", "w")]
    options.setdefault("task", "regression" if frame["y"].dtype.kind == "f" else "classification")
    return fit_model(make_study(frame, "y", algorithm="mars", use=use, **options), watch or Watch())


def uniform(rows=400, columns="abc", seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.integers(0, 41, rows) / 4 for name in columns}), random


def texts(model):
    return {
        model.term_text(term): line[-1] for term, line in zip(model.terms, model.coefficients, strict=True)
    }


@pytest.mark.parametrize("case", cases("*.earth_*"))
def test_gcv_and_cross_validated_error_are_close_to_earths(case):
    trainer, recipe, expected = Trainer(dataset(case)), Recipe("mars", case["params"]), case["expected"]
    assert trainer.train(recipe, Watch()).quality.gcv <= 1.05 * expected["gcv"]
    errors = cross_validate(trainer, recipe, Scheme(fold_column="fold"), Watch()).errors
    assert errors <= 1.05 * expected["cv_errors"]


def test_gcv_is_that_of_earths_black_cherry_model():
    assert gcv(209.113854567, rows=31, terms=4, penalty=2) == pytest.approx(11.2543914784)


def test_it_finds_a_hinge_and_a_straight_line_exactly():
    frame, _ = uniform()
    model, _ = fitted(frame.assign(y=5 + 3 * np.maximum(frame.a - 4, 0) - 2 * frame.b))
    assert texts(model) == pytest.approx({"intercept": 5, "max(0, a − 4)": 3, "b": -2})
    assert model.used_columns == [0, 1]


def test_a_strong_column_does_not_hide_a_weak_but_clear_one():
    frame, random = uniform()
    model, _ = fitted(frame.assign(y=45 * frame.a + frame.b + random.normal(0, 1, 400)))
    assert texts(model)["b"] == pytest.approx(1, abs=0.1)  # although it is worth only 0.0005 of R²


@pytest.mark.parametrize("values", [[1.0, 1.0], [1.0, 2.0]])
def test_a_product_does_not_rest_on_a_few_rows(values):
    frame, random = uniform(200, "ab")
    frame["rare"] = np.append(values, np.zeros(198))
    frame.loc[:1, "a"] = 2, 9
    frame["y"] = 5 * frame.a + 9 * frame.a * frame.rare + random.normal(size=200)
    model, _ = fitted(frame, degree=2)
    assert all(term[-1].column != 2 for term in model.terms if len(term) == 2)
    assert 2 in model.used_columns


def test_an_interaction_needs_degree_two():
    frame, _ = uniform()
    frame["y"] = np.maximum(frame.a - 5, 0) * frame.b
    additive, product = (fitted(frame, degree=degree)[0] for degree in (1, 2))
    assert max(map(len, additive.terms)) == 1
    assert additive.quality.r2 < 0.9
    assert texts(product)["max(0, a − 5) × b"] == pytest.approx(1)


def test_the_first_knot_is_the_best_of_a_slow_search():
    frame, random = uniform(300, "a")
    frame["y"] = np.sin(frame.a / 2) + random.normal(0, 0.1, 300)

    def rss(knot):
        basis = np.column_stack((np.ones(300), frame.a, np.maximum(frame.a - knot, 0)))
        return np.linalg.lstsq(basis, frame.y)[1][0]

    model, _ = fitted(frame, max_terms=3, penalty=0)
    best = min(np.arange(1, 9, 0.25), key=rss)
    assert {factor.knot for term in model.terms for factor in term} == {best}
    assert model.quality.rss == pytest.approx(rss(best))


@pytest.mark.parametrize("rows", [200, 3000])
def test_coefficients_are_weighted_least_squares(rows):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    frame = frame.assign(y=frame.a.abs() * frame.b + random.normal(size=rows), w=random.uniform(0.1, 3, rows))
    model, data = fitted(frame, degree=2, weight="w")
    root = np.sqrt(data.weights)
    expected = np.linalg.lstsq((model.basis(data.x, data.rows) * root).T, data.y * root)[0]
    assert model.coefficients[:, 0] == pytest.approx(expected)


def test_levels_get_indicators_and_a_new_level_matches_none():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"kind": random.choice(list("pqrs"), 200)})
    model, _ = fitted(frame.assign(y=10 + 4.0 * (frame.kind == "p")))
    assert texts(model) == pytest.approx({"intercept": 10, "[kind = p]": 4})
    assert model.outputs(np.array([[0, 4, np.nan]]))[:, 0] == pytest.approx([14, 10, 10])


def test_ordered_levels_get_steps():
    frame = pd.DataFrame({"size": ["S", "M", "L", "XL"] * 20})
    model, _ = fitted(frame.assign(y=[0.0, 0, 2, 2] * 20), ordered={"size": ["S", "M", "L", "XL"]})
    assert texts(model) == pytest.approx({"intercept": 0, "[size ≥ L]": 2})
    assert model.outputs(np.array([[3.0, 4.0]]))[:, 0] == pytest.approx([2, 0])


def test_a_missing_number_is_the_median_and_may_have_a_term_of_its_own():
    frame, random = uniform(columns="a")
    gaps = random.random(400) < 0.2
    frame = frame.assign(y=np.where(gaps, 50, 2 * frame.a), a=frame.a.mask(gaps))
    model, _ = fitted(frame)
    assert texts(model)["[a is missing]"] == pytest.approx(50 - 2 * frame.a.median())
    assert model.outputs(np.array([[np.nan, 3]]))[:, 0] == pytest.approx([50, 6])


def test_units_and_origins_do_not_matter():
    frame, random = uniform()
    frame["y"] = np.abs(frame.a - 5) * frame.b + random.normal(size=400)
    moved = frame.assign(a=frame.a * 1e-9, b=frame.b * 86400 + 1.7e9, y=frame.y * 1e6)
    (one, first), (other, second) = fitted(frame, degree=2), fitted(moved, degree=2)
    assert other.outputs(second.x) / 1e6 == pytest.approx(one.outputs(first.x), abs=1e-6)


@pytest.mark.parametrize("outlier", [1e9, -1e9])
def test_a_far_outlier_does_not_hide_a_columns_curve(outlier):
    frame, _ = uniform(columns="a")
    frame["y"] = np.maximum(np.sign(outlier) * (5 - frame.a), 0)
    frame.loc[0] = outlier, 0
    model, data = fitted(frame)
    assert model.outputs(data.x)[:, 0] == pytest.approx(data.y, abs=1e-6)


def test_two_classes_follow_the_true_log_odds():
    frame, random = uniform(6000, "a")
    chance = 1 / (1 + np.exp(2 - 0.4 * frame.a))
    model, data = fitted(frame.assign(y=np.where(random.random(6000) < chance, "yes", "no")))
    assert np.abs(model.outputs(data.x)[:, 1] - chance).mean() < 0.02
    assert not model.coefficients[:, 0].any()


def test_separable_classes_get_finite_log_odds():
    frame, _ = uniform()
    model, data = fitted(frame.assign(y=np.select([frame.a < 3, frame.a < 7], ["low", "mid"], "top")))
    outputs = model.outputs(data.x)
    assert outputs.sum(axis=1) == pytest.approx(1)
    assert np.abs(model.coefficients).max() < 1000
    assert (model.decide(outputs) == data.y).mean() > 0.97


def test_a_class_that_a_fold_lacks_gets_no_probability():
    frame = pd.DataFrame({"a": np.arange(41.0), "y": ["rare"] + ["low"] * 20 + ["top"] * 20})
    _, data = fitted(frame)
    model = Trainer(data).train(Recipe("mars"), Watch(), data.rows[1:])
    assert model.outputs(data.x)[:, 1].max() < 1e-100


@pytest.mark.parametrize("y", [[0.1] * 6, [1.0, 2, 1, 2, 1, 2]])
def test_with_nothing_to_learn_it_is_the_mean(y):
    model, data = fitted(pd.DataFrame({"a": [1.0, 1, 2, 2, 3, 3], "same": 1.0, "y": y}))
    assert model.terms == ((),)
    assert model.quality.r2 == pytest.approx(0, abs=1e-12)
    assert model.outputs(data.x)[:, 0] == pytest.approx(np.mean(y))


@pytest.mark.parametrize("most", [1, 2, 4, 7])
def test_max_terms_is_a_limit(most):
    frame, _ = uniform()
    model, _ = fitted(frame.assign(y=np.sin(frame.a) + np.cos(frame.b)), max_terms=most)
    assert min(most, 2) <= model.quality.forward_terms <= most


def test_threads_do_not_change_the_model_and_it_can_be_cancelled():
    frame, random = uniform()
    frame["y"] = frame.a * frame.b + random.normal(size=400)
    assert len({model_to_json(fitted(frame, Watch(threads=n), degree=2)[0]) for n in (1, 3)}) == 1
    watch = Watch(on_progress=lambda _: watch.cancel())
    with pytest.raises(Cancelled):
        fitted(frame, watch)


def test_too_many_classes_are_refused():
    frame = pd.DataFrame({"a": np.arange(606.0), "y": [f"c{n % 101}" for n in range(606)]})
    with pytest.raises(TreevizError, match="at most 100 classes"):
        fitted(frame)


@pytest.fixture(scope="module")
def mixed():
    frame, random = uniform()
    frame["kind"] = random.choice(["p", "q"], 400)
    return frame.assign(y=np.abs(frame.a - 5) + (frame.kind == "q"))


def test_a_saved_model_predicts_the_same(mixed, tmp_path):
    model = treeviz.fit(mixed, "y", algorithm="mars", task="regression")
    model.save(tmp_path / "mars.json")
    assert np.asarray(treeviz.load(tmp_path / "mars.json").predict(mixed)) == pytest.approx(mixed.y)


@pytest.mark.parametrize(
    "damage",
    [
        lambda body: body["coefficients"].pop(),
        lambda body: body["terms"].reverse(),
        lambda body: body["terms"][1][0].update(column=9),
        lambda body: body["terms"][1][0].update(column=3),
        lambda body: body["terms"][1][0].update(column=3, shape="level", knot=2),
        lambda body: body["quality"]["worth"].pop(),
    ],
)
def test_a_damaged_model_is_refused(mixed, damage):
    saved = json.loads(model_to_json(fitted(mixed)[0]))
    damage(saved["body"])
    with pytest.raises(TreevizError, match="damaged"):
        model_from_json(json.dumps(saved).encode(), "mars.json")


def test_a_negative_knot_reads_as_a_sum(mixed):
    field = fitted(mixed)[1].schema.predictors[0]
    assert Factor(0, Shape.ABOVE, -2.5).text(field) == "max(0, a + 2.5)"
