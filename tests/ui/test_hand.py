import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from tests.ui.driving import choose, click, find
from treeviz.engine.tree.conditions import rule_of, rule_text
from treeviz.ui.hand.menu import add_node_actions


def from_menu(window, node, text):
    menu = QMenu(window)
    add_node_actions(menu, window.workspace, node)
    choose(menu, text)
    menu.deleteLater()


def open_split(window, settle, node, column):
    from_menu(window, node, "Split here")
    settle()
    dialog = find(window, "split_dialog")
    columns = find(dialog, "split_columns")
    line = [bar.label for bar in columns.bars].index(column)
    click(columns.viewport(), columns.visualRect(columns.model().index(line)).center())
    settle()
    return dialog


def split_on(window, settle, node, column, cut=None):
    dialog = open_split(window, settle, node, column)
    if cut:
        find(dialog, "cut").selectAll()
        QTest.keyClicks(find(dialog, "cut"), cut)
        settle()
    click(dialog.ok)
    settle()


def mixed_child(workspace, node):
    tree = workspace.shown.tree
    [child] = [child for child in tree.children(node) if tree.counts[child].all()]
    return child


@pytest.mark.parametrize(
    ("columns", "rule"),
    [
        (("Refund", "Marital Status"), "Refund = No and Marital Status in {Divorced, Single}"),
        (("Marital Status", "Refund"), "Marital Status in {Divorced, Single} and Refund = No"),
    ],
)
def test_both_textbook_trees_take_a_few_clicks(window, opened, settle, columns, rule):
    workspace, node = opened("tax"), 0
    for column in columns:
        split_on(window, settle, node, column)
        node = mixed_child(workspace, node)
    split_on(window, settle, node, "Taxable Income", "80K")
    model = workspace.fit.model
    [cheats] = [leaf for leaf in model.tree.leaves if model.prediction_text(leaf) == "Yes"]
    assert rule_text(rule_of(model.tree, cheats), model.schema) == f"{rule} and Taxable Income ≥ 80000"
    assert len(model.tree.leaves) == 4
    assert model.decide(model.outputs(workspace.fit.data.x)).tolist() == workspace.fit.data.y.tolist()
    assert model.decide(model.outputs(workspace.fit.test.x))[5] == 0  # (No, Married, 80K) is No


def test_a_dragged_threshold_is_previewed_and_then_used(window, opened, settle):
    workspace = opened("iris", max_depth=2)
    dialog = open_split(window, settle, 0, "Petal.Length")
    histogram, before = find(dialog, "cut_histogram"), find(dialog, "split_verdict").text()
    click(histogram, QPoint(histogram.width() * 2 // 3, 40))
    QTest.keyClick(histogram, Qt.Key.Key_Right)
    settle()
    cut = float(find(dialog, "cut").text())
    assert 4.5 < cut < 5.5
    assert find(dialog, "split_verdict").text() != before
    click(dialog.ok)
    settle()
    assert workspace.shown.tree.split(0).threshold == cut


def test_levels_are_regrouped_and_an_empty_branch_is_refused(window, opened, settle):
    workspace = opened("titanic", max_depth=1)
    dialog = open_split(window, settle, 0, "Class")
    levels = find(dialog, "level_grid").model()
    for line in range(4):
        levels.setData(levels.index(line, 2), Qt.CheckState.Checked, Qt.ItemDataRole.CheckStateRole)
    settle()
    assert not dialog.ok.isEnabled()
    click(find(dialog, "one_each"))
    settle()
    click(dialog.ok)
    settle()
    assert workspace.shown.tree.n.tolist() == [2201, 325, 285, 706, 885]


def test_typing_goes_to_a_level_and_space_moves_it(window, opened, settle):
    opened("titanic", max_depth=1)
    dialog = open_split(window, settle, 0, "Class")
    grid = find(dialog, "level_grid")
    levels = grid.model()
    grid.setCurrentIndex(levels.index(3, levels.columnCount() - 1))
    QTest.keyClicks(grid, "2N")
    assert grid.currentIndex().siblingAtColumn(0).data() == "2nd"
    QTest.keyClick(grid, Qt.Key.Key_Space)
    settle()
    assert dialog.split.groups()[2] == [1] and dialog.ok.isEnabled()


def test_undo_and_redo_cover_edits_and_settings(window, opened, settle):
    workspace = opened("iris", max_depth=3, cp=None)
    sizes = [len(workspace.shown.tree)]
    for act in (lambda: from_menu(window, 3, "Make a leaf"), lambda: find(window, "max_depth").setValue(2)):
        act()
        settle()
        sizes.append(len(workspace.shown.tree))
    assert sizes == [9, 7, 5]
    for name, expected in (("undo", 7), ("undo", 9), ("redo", 7), ("redo", 5)):
        find(window, name).trigger()
        settle()
        assert len(workspace.shown.tree) == expected
    assert not find(window, "redo").isEnabled()


def test_a_node_takes_a_name_and_a_note(window, opened, settle):
    workspace = opened("iris", max_depth=2)
    from_menu(window, 1, "Name and note")
    QTest.keyClicks(find(window, "node_name"), "<b>Small</b>")
    QTest.keyClicks(find(window, "node_note"), "all setosa")
    click(find(window, "name_dialog").ok)
    settle()
    assert (workspace.shown.node_name(1), workspace.shown.edits[1].note) == ("<b>Small</b>", "all setosa")
