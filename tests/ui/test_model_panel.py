import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QSpinBox
from shiboken6 import isValid

from tests.ui.driving import click, find
from treeviz.engine.data.dataset import Task
from treeviz.engine.errors import TreevizError
from treeviz.engine.learners.registry import ALGORITHMS, learner_for
from treeviz.ui.widgets.settings.by_class import ClassDialog
from treeviz.ui.widgets.settings.editors import Editor


def type_into(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


def test_the_newest_of_many_changes_wins_and_is_one_step_of_undo(window, opened, settle):
    workspace = opened("iris", cp=None)
    depth, original = window.findChild(QSpinBox, "max_depth"), len(workspace.shown.tree)
    for value in (5, 1, 4, 2):
        depth.setValue(value)
    settle()
    assert workspace.shown.tree.depth.max() == 2
    workspace.undo()
    settle()
    assert len(workspace.shown.tree) == original


def test_no_limit_and_off_are_reached_by_slider_and_by_typing(window, opened, settle):
    workspace = opened("iris", max_depth=2, cp=0.1)
    QTest.keyClick(find(window, "max_depth_slider"), Qt.Key.Key_End)
    QTest.keyClick(find(window, "cp_slider"), Qt.Key.Key_Home)
    settle()
    assert (workspace.fit.model.settings["max_depth"], workspace.fit.model.settings["cp"]) == (None, None)
    assert find(window, "max_depth").text() == "No limit"
    type_into(find(window, "max_depth"), "3")
    type_into(find(window, "cp"), "0,01234")
    settle()
    assert (workspace.fit.model.settings["max_depth"], workspace.fit.model.settings["cp"]) == (3, 0.01234)
    type_into(find(window, "max_depth"), "no")
    settle()
    assert workspace.fit.model.settings["max_depth"] is None


def test_auto_pruning_shows_its_choice_and_passing_through_the_box_keeps_it(window, opened, settle):
    workspace = opened("penguins")
    box = find(window, "cp")
    assert box.value() == pytest.approx(workspace.fit.model.settings["cp"])
    box.setFocus()
    box.clearFocus()
    assert find(window, "cp_auto").isChecked() and workspace.history.undo_text is None
    click(find(window, "lift_pruning"))
    settle()
    assert workspace.study.recipe.settings == {"cp": None}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_panel_shows_exactly_the_chosen_algorithms_parameters(window, opened, settle, algorithm):
    workspace = opened("tax")
    box = find(window, "algorithm")
    box.setCurrentIndex(box.findData(algorithm))
    settle()
    assert workspace.fit.model.algorithm == algorithm
    shown = {editor.parameter.name for editor in window.docks["Model"].findChildren(Editor)}
    assert shown == {"algorithm", "seed", *workspace.fit.model.settings}


def test_a_combination_that_cannot_work_is_withdrawn_with_advice(window, opened, settle):
    workspace = opened("iris", "Petal.Length")
    before, box = workspace.fit, find(window, "algorithm")
    box.setCurrentIndex(box.findData("c45"))
    settle()
    assert "Choose CART" in find(window, "message").text()
    assert workspace.fit is before and box.currentText() == "CART"
    assert workspace.history.undo_text is None and workspace.evaluation is not None


def test_costs_typed_into_the_matrix_change_the_prediction(window, opened, settle):
    workspace = opened("titanic", max_depth=0)
    assert workspace.shown.model.prediction_text(0) == "No"
    find(window, "costs").click()
    dialog = find(window, "costs_dialog")
    costs = find(dialog, "class_grid").model()
    costs.setData(costs.index(1, 0), "many")
    assert not dialog.ok.isEnabled()
    costs.setData(costs.index(1, 0), "5")
    click(dialog.ok)
    settle()
    assert workspace.shown.model.prediction_text(0) == "Yes"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_setting_of_none_is_shown_in_words(window, opened, algorithm):
    settings = opened("iris", algorithm=algorithm).fit.model.settings
    for editor in window.findChildren(Editor):
        parameter, box = editor.parameter, editor.findChild(QAbstractSpinBox)
        if box is not None and parameter.name in settings:
            assert (box.text() == parameter.none_label) == (settings[parameter.name] is None), parameter.name


def test_the_table_of_costs_refuses_too_many_classes(window):
    costs = next(each for each in learner_for("cart").parameters(Task.CLASSIFICATION) if each.name == "costs")
    with pytest.raises(TreevizError, match="at most 100 classes"):
        ClassDialog(costs, tuple(map(str, range(101))), None, window)


def test_the_costs_dialog_closes_when_a_fit_brings_other_classes(window, opened, settle, qtbot):
    workspace = opened("titanic")
    target = find(window, "target")
    target.setCurrentText("Sex")
    target.activated.emit(target.currentIndex())
    find(window, "costs").click()
    dialog = find(window, "costs_dialog")
    settle()
    assert workspace.fit.data.schema.target.name == "Sex"
    qtbot.waitUntil(lambda: not isValid(dialog))


def test_typed_shares_become_priors_and_the_others_keep_their_digits(window):
    priors = next(
        each for each in learner_for("cart").parameters(Task.CLASSIFICATION) if each.name == "priors"
    )
    dialog = ClassDialog(priors, ("a", "<b>b</b>", "c"), {"a": 1 / 3, "<b>b</b>": 1 / 3, "c": 1 / 3}, window)
    dialog.show()
    grid = find(dialog, "class_grid")
    grid.setCurrentIndex(grid.model().index(2, 0))
    QTest.keyClick(grid, "2")
    QTest.keyClick(grid.findChild(QLineEdit), Qt.Key.Key_Tab)
    assert dialog.value() == pytest.approx({"a": 1 / 8, "<b>b</b>": 1 / 8, "c": 6 / 8}, rel=1e-14)
    assert "&lt;b&gt;" in grid.model().headerData(1, Qt.Orientation.Vertical, Qt.ItemDataRole.ToolTipRole)
    dialog.reject()
