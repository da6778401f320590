import json
import os

import numpy as np
import pytest

from tests.engine.export.trees import random_model, random_rows
from treeviz.engine.errors import TreevizError
from treeviz.engine.files import replacing, write_text
from treeviz.engine.models.model import Decision
from treeviz.engine.models.storage import load_model, model_to_json, save_model


@pytest.mark.parametrize("seed", range(10))
def test_a_saved_model_answers_as_before(seed, tmp_path):
    model, x = random_model(seed), random_rows(seed)
    save_model(model, tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_text("utf-8"))["version"] == 1
    assert np.array_equal(loaded.outputs(x), model.outputs(x))
    assert (loaded.decision, loaded.schema) == (model.decision, model.schema)
    assert loaded.keys.tolist() == model.keys.tolist()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: b"a,b\n1,2\n", "not a treeviz model"),
        (lambda text: b'{"a": 1}', "not a treeviz model"),
        (lambda text: text.replace(b'"version":1', b'"version":2'), "newer treeviz"),
        (lambda text: text.replace(b'"column":[', b'"column":[9'), "columns are not valid"),
        (lambda text: text.replace(b'"tree_model"', b'"storage"'), "damaged"),
    ],
)
def test_an_unsound_file_is_refused_with_its_cause(spoil, message, tmp_path):
    (tmp_path / "m.json").write_bytes(spoil(model_to_json(random_model(1))))
    with pytest.raises(TreevizError, match=message):
        load_model(tmp_path / "m.json")


def test_the_class_is_that_of_least_expected_cost_unless_a_threshold_decides():
    shares = np.array([[0.5, 0.5], [0.8, 0.2], [0.9, 0.1]])
    assert Decision().classes(shares).tolist() == [0, 0, 0]
    assert Decision(costs=((0, 1), (5, 0))).classes(shares).tolist() == [1, 1, 0]
    assert Decision(threshold=0.2).classes(shares).tolist() == [1, 1, 0]


def test_a_write_that_fails_leaves_the_old_file_and_no_scraps(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(TreevizError, match="No space left"), replacing(tmp_path / "a.txt") as scratch:
        scratch.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    write_text(path := tmp_path / "a.txt", "old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode would stop root
    with pytest.raises(TreevizError, match="read-only"):
        write_text(path, "new")
    assert path.read_text() == "old"
