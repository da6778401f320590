import pandas as pd
from PySide6.QtWidgets import QDialog

import treeviz
from tests.ui.driving import click, find
from treeviz.assets import resource
from treeviz.engine.fitting import Source


def said(window, name):
    widget = find(window, name)
    return widget.text() if widget.isVisible() else None


def test_an_inner_node_shows_its_rule_arithmetic_rivals_and_stability(window, opened, settle):
    opened("iris", max_depth=2).selection.select_node(2)
    settle()
    assert said(window, "node_title") == "Node 2"
    assert said(window, "node_size") == "100 rows · 66.7% · lift 1.5"
    assert said(window, "node_rule") == "Petal.Length ≥ 2.45"
    assert said(window, "node_arithmetic") == "Gini 0.500 → 0.110"
    assert said(window, "node_working") == "54/100 × 0.168 + 46/100 × 0.043"
    assert "of 10 folds" in said(window, "node_stability")
    assert said(window, "stop_reason") is None
    rivals = find(window, "node_splits")
    assert [(bar.label, bar.lit) for bar in rivals.bars[:2]] == [
        ("Petal.Width < 1.75", True),
        ("Petal.Length < 4.75", False),
    ]
    histogram = find(window, "node_histogram")
    assert sum(histogram.figures()["rows of virginica"]) == 50
    click(find(window, "node_curve"))
    settle()
    curve = histogram.figures()
    assert curve["threshold"][curve["score"].index(max(curve["score"]))] == 1.75
    histogram.grab()
    click(rivals.viewport(), rivals.visualRect(rivals.model().index(1)).center())
    settle()
    [dialog] = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    dialog.reject()


def test_a_leaf_says_why_and_one_click_allows_its_split(window, opened, settle):
    workspace = opened("iris", max_depth=2, cp=None)
    workspace.selection.select_node(3)
    settle()
    assert said(window, "stop_reason") == "It is at depth 2, the deepest level allowed."
    assert said(window, "node_caption") == "Refused: Petal.Length < 4.95"
    assert said(window, "stop_remedy") == "“Deepest level” at 3 would allow a split."
    click(find(window, "allow_split"))
    settle()
    assert workspace.shown.tree.split(workspace.selection.node).threshold == 4.95
    assert said(window, "stop_reason") is None


def test_a_forest_member_shows_only_what_is_true_of_it(window, opened, settle):
    opened("iris", algorithm="forest", n_trees=3).selection.select_row(Source.TRAINING, 0)
    settle()
    assert said(window, "node_caption").endswith("all training rows")
    assert said(window, "node_remarks").startswith("Tree 1 of 3")
    assert said(window, "node_arithmetic") is None and not find(window, "node_splits").isVisible()
    assert said(window, "model_outcome") == "Model: setosa, 100%"
    assert said(window, "record_verdict") == "Tree 1 of 3"
    assert find(window, "record_contributions").bars


def test_long_names_and_many_levels_and_classes_do_not_widen_the_panels(window, opened, settle):
    levels = [f"<b>مستوى</b>_{'很长的名字' * 6}_{code:03}" for code in range(200)] * 2
    classes = [f"{'class_name' * 8}{code % 30}" for code in range(200)] * 2
    workspace = opened(
        pd.DataFrame({"x" * 150: levels, "y": classes}), "y", use=["x" * 150], max_depth=2, cp=None
    )
    workspace.selection.select_node(1)
    workspace.selection.select_row(Source.TRAINING, 0)
    settle()
    for name in ("node", "record"):
        panel = find(window, f"{name}_panel")
        assert panel.width() <= window.docks[name.title()].width()
        panel.grab()
    rule = find(window, "node_rule")
    assert 0 < rule.sizeHint().width() <= rule.width()
    assert find(window, "node_whole_rule").isVisible()


def test_a_saved_model_is_explained_without_its_rows(window, workspace, settle, tmp_path):
    treeviz.fit(resource("samples", "iris.csv"), target="Species", max_depth=2).save(tmp_path / "iris.json")
    workspace.open_file(tmp_path / "iris.json")
    settle()
    for pane in ("leaves", "partition"):
        window.tabs.show_pane(pane)
        workspace.selection.select_node(3)
        settle()
        window.grab()
    assert find(window, "partition_plot").patches.names == ["setosa", "versicolor", "virginica"]
    assert (said(window, "node_size"), said(window, "stop_remedy")) == ("54 rows · 36.0% · lift 2.7", None)
    click(find(window, "new_record"))
    settle()
    assert said(window, "step_0_note") == "Missing: takes the largest branch"
    assert said(window, "change_0") in ("Petal.Length missing → 2.4", "Petal.Width missing → 1.8")


def test_a_long_rival_keeps_its_columns_name(window, opened):
    levels = [f"a long level, number {n}" for n in range(6)] * 10
    opened(pd.DataFrame({"credit_history": levels, "y": list("aaabbb") * 10}), "y")
    rivals = find(window, "node_splits")
    text = rivals.itemDelegate().shortened(rivals.bars[0], 150)
    assert text.startswith("credit_history in {") and text.endswith("…")


def test_the_edit_buttons_are_in_view_until_a_record_needs_the_room(window, opened, settle):
    selection = opened("titanic").selection
    split, record = find(window, "split_here"), window.docks["Record"]
    idle = record.height()
    assert split.visibleRegion().boundingRect() == split.rect()
    assert find(window, "new_record").visibleRegion().boundingRect() == find(window, "new_record").rect()
    selection.select_row(Source.TRAINING, 0)
    settle()
    assert record.height() > 2 * idle


def test_a_record_chosen_while_another_tables_histogram_is_up_is_not_marked_in_it(
    window, opened, settle, qtbot
):
    workspace, histogram = opened("iris"), find(window, "node_histogram")
    old = histogram.distribution
    opened(pd.DataFrame({"x": range(20), "y": ["a"] * 10 + ["b"] * 10}), "y")
    histogram.show_distribution(
        old, workspace.fit.data.schema
    )  # as it is until the new node's study is complete
    assert old.column > 0
    with qtbot.captureExceptions() as raised:
        workspace.selection.select_row(Source.TRAINING, 3)
    histogram.show_distribution(None, workspace.fit.data.schema)
    assert not raised


def test_a_split_on_missingness_names_no_levels_and_draws_the_missing(window, opened, settle):
    boats = [f"boat {n % 9}" for n in range(60)] + [None] * 40
    workspace = opened(pd.DataFrame({"boat": boats, "y": ["lived"] * 60 + ["died"] * 40}), "y")
    histogram = find(window, "node_histogram")
    assert histogram.values_width < histogram.width() and histogram.bar_text(9) == "missing\n40 died"
    workspace.selection.select_node(1)
    settle()
    assert said(window, "node_rule") == "boat has any known level"


def test_a_histograms_figures_count_the_rows_with_no_value(window, opened):
    opened("penguins", max_depth=1)
    figures = find(window, "node_histogram").figures()
    assert figures.pop("bar")[-1] == "missing"
    assert sum(counts[-1] for counts in figures.values()) == 2
    assert sum(map(sum, figures.values())) == 344
