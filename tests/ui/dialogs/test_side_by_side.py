import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from tests.ui.driving import answer_file_dialog, choose, click, find
from treeviz.engine.recipe import Recipe
from treeviz.ui.dialogs.side_by_side import SideBySide, compare_trees


@pytest.fixture
def pane(window, workspace, opened, settle):
    opened("penguins", max_depth=1, cp=None)
    compare_trees(workspace, Recipe("c45"))
    settle()
    return window.findChild(SideBySide)


def disputed(pane):
    first, second = (side.view.drawn.source for side in pane.sides)
    x = pane.workspace.fit.data.x
    return np.flatnonzero(first.decide(first.outputs(x)) != second.decide(second.outputs(x)))


def listed(pane):
    return [int(number) - 1 for number in pane.table.columns()["Row"]]


def test_the_list_holds_the_rows_on_which_the_two_drawn_trees_disagree(pane):
    assert [side.view.drawn.source.algorithm for side in pane.sides] == ["cart", "c45"]
    assert listed(pane) == disputed(pane).tolist() != []
    columns = pane.table.columns()
    assert all(a != b for a, b in zip(columns["CART says"], columns["C4.5 says"], strict=True))
    assert f"disagree on {len(listed(pane))} of 344 rows" in find(pane, "disagreement").text()
    assert "held-out error" in find(pane, "right_facts").text()


def test_a_node_of_either_tree_selects_its_rows(pane, settle):
    pane.sides[0].view.node_selected.emit(2)
    settle()
    rows = pane.compared.sides[0].routes.rows_in(2)
    assert listed(pane) == np.intersect1d(rows, disputed(pane)).tolist()
    find(pane, "disputed").click()
    settle()
    assert listed(pane) == rows.tolist()
    assert f"{len(rows)} " in pane.sides[1].view.legend.accessibleDescription()
    pane.sides[1].view.node_selected.emit(1)
    settle()
    assert listed(pane) == pane.compared.sides[1].routes.rows_in(1).tolist()
    assert pane.sides[0].view.selected is None
    find(pane, "max_depth").setValue(2)
    settle()
    assert pane.sides[1].view.selected == 1 and find(pane, "selected_rows").text().startswith(
        "Node 1 on the right"
    )


def test_a_record_is_shared_with_the_main_window(pane, workspace, settle):
    pane.table.selectRow(1)
    QTest.keyClick(pane.table, Qt.Key.Key_Return)
    assert workspace.selection.record.row == listed(pane)[1]
    click(find(pane, "show_rows"))
    settle()
    assert workspace.selection.rows.rows.tolist() == listed(pane)


def test_both_sides_follow_their_settings_and_can_change_places(pane, workspace, settle):
    find(pane, "max_depth").setValue(2)
    workspace.change_recipe("Deeper", settings={"max_depth": 3, "cp": None})
    settle()
    assert [side.view.drawn.source.tree.depth.max() for side in pane.sides] == [3, 2]
    click(find(pane, "use_other"))
    settle()
    assert workspace.fit.model.algorithm == "c45" and pane.other.algorithm == "cart"
    assert listed(pane) == disputed(pane).tolist()


def test_a_combination_that_cannot_work_is_explained_in_place(window, workspace, opened, settle):
    opened("penguins", "body_mass_g", max_depth=3, cp=None)
    compare_trees(workspace)
    settle()
    pane = window.findChild(SideBySide)
    assert "differ by over" in find(pane, "disagreement").text()
    find(pane, "other_algorithm").setCurrentText("CHAID")
    settle()
    assert "Choose CART" in pane.sides[1].view.message and not pane.table.series
    opened("iris")
    assert window.findChild(SideBySide) is None


def test_the_list_is_copied_and_exported_on_a_worker(pane, window, settle, tmp_path):
    def use(text):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(5, 5), QPoint(5, 5))
        pane.table.contextMenuEvent(event)
        [menu] = [menu for menu in pane.table.findChildren(QMenu) if menu.isVisible()]
        choose(menu, text)
        menu.close()

    use("Copy figures")
    assert window.workspace.jobs.is_running("copy")
    settle()
    header, *lines = QGuiApplication.clipboard().text().splitlines()
    assert header.startswith("Row\tTrue species")
    assert [float(line.split("\t")[0]) - 1 for line in lines] == listed(pane)
    use("Export figures")
    answer_file_dialog(window, tmp_path / "rows.csv")
    assert window.workspace.jobs.running
    settle()
    assert (pd.read_csv(tmp_path / "rows.csv")["Row"] - 1).tolist() == listed(pane)


def test_there_is_one_window_however_often_it_is_asked_for(window, opened, settle):
    workspace = opened("iris")
    for depth in (1, 2):
        compare_trees(workspace)
        compare_trees(workspace)
        workspace.change_recipe("", settings={"max_depth": depth})
        settle()
    [pane] = window.findChildren(SideBySide)
    assert pane.isVisible()
