import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest

from tests.ui.driving import choose, click, find
from treeviz.diagram.options import Cards, Direction
from treeviz.engine.fitting import Source
from treeviz.ui.selection import RowSet


@pytest.fixture
def view(window, opened):
    opened("iris", max_depth=2, cp=None)  # 0 → (1 setosa, 2 → (3 versicolor, 4 virginica))
    return window.tree.view


def choose_view(window, *texts):
    menu = find(window, "view_menu").menu()
    if len(texts) == 2:
        menu.aboutToShow.emit()
        [action] = [action for action in menu.actions() if action.text() == texts[0]]
        menu = action.menu()
    choose(menu, texts[-1])


def set_depth(workspace, depth):
    workspace.change_recipe("Depth", settings={**workspace.study.recipe.settings, "max_depth": depth})


def test_the_selection_is_linked_both_ways_and_errors_reach_the_cards(window, workspace, view, settle):
    assert view is find(window, "tree_view")
    click(view.viewport(), view.point_of(3))
    assert workspace.selection.node == 3
    assert "Predicts versicolor, 91%" in view.tooltip_at(QPointF(view.point_of(3)))
    assert view.placed.typeset.diagram.card(1).right == "err 0%"
    view.toggle_fold(2)
    workspace.selection.select_node(4)
    workspace.selection.mark([1, 3])
    settle()
    assert view.item.accents.selected == 4 and view.item.accents.marked.tolist() == [1, 3]


def test_a_record_lights_its_path_and_the_scene_follows_each_step(workspace, view, settle):
    view.zoom_by(3)
    workspace.selection.select_row(Source.TRAINING, 149)
    for step, lit in ((None, [0, 2, 4]), (0, [0]), (1, [0, 2]), (2, [0, 2, 4])):
        workspace.selection.go_to_step(step)
        settle()
        assert list(view.item.painter.lit.shares) == lit
        assert view.rect().contains(view.point_of(lit[-1]))
    assert view.legend.keys[-1].text == "path of row 150"
    workspace.selection.show_flows(RowSet(Source.TRAINING, np.array([0, 1, 50], np.int32)))
    settle()
    assert view.item.painter.lit.badges == {0: "3", 1: "2", 2: "1", 3: "1"}


def test_a_refit_keeps_the_analysts_place_and_marks_what_changed(workspace, view, settle, opened):
    click(view.viewport(), view.point_of(2))
    view.scale(1.5, 1.5)
    before = view.viewportTransform()
    changed = []
    view.arranged.connect(lambda: changed.append(view.item.accents.changed.tolist()))
    set_depth(workspace, 3)
    settle()
    assert len(view.placed) == 9 and view.selected == 2
    assert view.transform().m11() == before.m11() and changed[0] == [3, 4, 5, 6, 7, 8]
    opened("penguins", max_depth=2)
    assert view.is_fitted and view.seen.contains(view.content) and view.selected is None


def test_focus_has_breadcrumbs_that_lead_back(window, view, settle):
    at = view.point_of(2)
    view.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.mapToGlobal(at)))
    menu = find(window, "tree_menu")
    assert "Make a leaf" in [action.text() for action in menu.actions()]
    choose(menu, "Focus")
    menu.close()
    settle()
    assert view.placed.nodes.tolist() == [2, 3, 4]
    assert find(window, "crumb_2").text().endswith("≥ 2.45")
    click(find(window, "whole_tree"))
    settle()
    assert len(view.placed) == 5 and not window.tree.crumbs.isVisible()


def test_the_view_menu_sets_depth_direction_and_histograms(window, view, settle):
    choose_view(window, "Show to a depth", "1 level")
    assert len(view.placed) == 3
    click(find(window, "show_all"))
    choose_view(window, "Direction", "Left to right")
    choose_view(window, "Cards", "With histograms")
    settle()
    assert view.point_of(0).x() < view.point_of(2).x() < view.point_of(4).x()
    assert set(view.item.painter.histograms) == {0, 2}
    assert (view.histograms[0].low, view.histograms[0].high, len(view.histograms[0].cuts)) == ("1", "6.9", 1)


def test_search_steps_through_its_matches(window, workspace, view, settle):
    box = find(window, "search")
    QTest.keyClicks(box, "petal")
    settle()
    assert (
        workspace.selection.node == 0 and find(window, "search_count").text() == "1 of 2 nodes with “petal”"
    )
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert workspace.selection.node == 2 and view.item.accents.found.tolist() == [0, 2]
    box.clear()
    assert not window.tree.finder.isVisible() and not len(view.item.accents.found)


def test_the_replay_adds_one_split_at_a_time(window, view):
    choose_view(window, "Replay")
    slider, seen = find(window, "replay_position"), [view.item.painter.layout.nodes.tolist()]
    QTest.keyClick(slider, Qt.Key.Key_Right)
    seen.append(view.item.painter.layout.nodes.tolist())
    assert find(window, "replay_text").text().startswith("Split 1 of 2: node 0, 150 rows")
    click(find(window, "replay_done"))
    assert [*seen, view.item.painter.layout.nodes.tolist()] == [[0], [0, 1, 2], [0, 1, 2, 3, 4]]


def test_a_folds_tree_is_named_and_has_a_way_back(window, workspace, view, settle):
    workspace.show_tree(workspace.evaluation.models[2], "Fold 3’s tree")
    settle()
    assert find(window, "shown_title").text() == "Fold 3’s tree"
    assert view.placed.typeset.diagram.card(0).left == "135 rows"
    click(find(window, "back_to_model"))
    settle()
    assert view.placed.typeset.diagram.card(0).left == "150 rows" and not window.tree.crumbs.isVisible()


def test_a_project_keeps_the_view_and_a_damaged_one_is_left_out(window, workspace, view, settle):
    view.set_viewpoint(replace(view.viewpoint, cards=Cards.COMPACT, direction=Direction.RIGHT))
    view.toggle_fold(2)
    click(view.viewport(), view.point_of(1))
    view.zoom_by(1.7)
    state = json.loads(json.dumps(workspace.view_state()))
    before = view.viewpoint, view.viewportTransform(), 1
    workspace.open_study(workspace.study, state)
    settle()
    assert (view.viewpoint, view.viewportTransform(), workspace.selection.node) == before
    state["tree"]["viewpoint"]["folded"] = [-1]
    workspace.open_study(workspace.study, state)
    settle()
    assert len(view.placed) == 5 and "damaged" in window.messages.message.text


def test_a_large_tree_is_laid_out_on_a_worker_and_shaky_splits_are_marked(window, opened):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(900, 3)), columns=list("abc")).assign(
        y=random.choice(["p", "q"], 900)
    )
    workspace, view = opened(frame, "y", cp=None, min_split=2, min_leaf=1), window.tree.view
    assert len(view.placed) == len(workspace.shown.tree) > 300
    shaky = [view.placed.typeset.diagram.card(node).shaky for node in range(len(view.placed))]
    assert any(shaky) and shaky == workspace.scores.shaky.tolist()
    assert "shaky split" in [key.text for key in view.legend.keys]
