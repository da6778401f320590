import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QFontMetrics, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QMenu

from tests.engine.evaluation.tables import PREDICTORS, frame
from tests.ui.driving import answer_file_dialog, choose, click, click_cell, find
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.fitting import Source
from treeviz.engine.watch import Watch
from treeviz.engine.wording import percent
from treeviz.ui import theme
from treeviz.ui.widgets.recording import Recording

TABLE = frame(300).replace({"y": {"A": "<b>low</b> & co"}})


@pytest.fixture
def pane(window, opened, settle):
    opened(TABLE, "y", use=PREDICTORS, max_depth=3, cp=0.01, scheme=Scheme(5))
    made = window.tabs.show_pane("validation")
    settle()
    return made


@pytest.fixture
def view(pane, settle):
    def switch(title):
        choose(pane.views.button, title)
        settle()
        return pane.views.currentWidget()

    return switch


def submenu(button, title):
    button.menu().aboutToShow.emit()
    return next(action.menu() for action in button.menu().actions() if action.text() == title)


def test_a_selected_node_gets_its_own_error_matrix_and_folds(pane, workspace, settle):
    evaluation = workspace.evaluation
    assert find(pane, "headline_error").text() == percent(evaluation.error, 1)
    assert find(pane, "confusion").cells.sum() == 300
    workspace.selection.select_node(1)
    settle()
    rows = workspace.shown.routes[Source.TRAINING].rows_in(1)
    wrong = evaluation.predictions != workspace.fit.data.y
    assert find(pane, "node_count").text() == f"{wrong[rows].sum()} of {len(rows)}"
    assert find(pane, "confusion").cells.sum() == len(rows)
    by_fold = [wrong[rows][evaluation.fold[rows] == fold].mean() for fold in range(5)]
    assert find(pane, "fold_errors").figures["Node 1, held out"] == pytest.approx(by_fold)
    click(find(pane, "show_wrong"))
    settle()
    assert workspace.selection.rows.rows.tolist() == rows[wrong[rows]].tolist()


def test_a_click_on_a_leaf_selects_it_and_one_on_a_cell_lists_its_records(pane, workspace, settle):
    click_cell(find(pane, "leaf_errors"), 0)
    settle()
    leaves, node = workspace.shown.tree.leaves, workspace.selection.node
    assert node == leaves[np.argmax(workspace.scores.errors[leaves])]
    workspace.selection.select_node(None)
    settle()
    click_cell(find(pane, "confusion"), 0, 1)
    settle()
    cell = (workspace.fit.data.y == 0) & (workspace.evaluation.predictions == 1)
    assert workspace.selection.rows.rows.tolist() == np.flatnonzero(cell).tolist()
    assert workspace.selection.rows.title == "Whole tree, held out: <b>low</b> & co, said B"


def test_test_and_training_figures_stand_apart(pane, view, workspace, settle):
    workspace.change("Hold out", test_share=0.2)
    settle()
    fit = workspace.fit
    error = (fit.model.decide(fit.model.outputs(fit.test.x)) != fit.test.y).mean()
    assert find(pane, "test_error").text().startswith(f"test rows: {percent(error, 1)}")
    choose(find(pane, "overview_rows"), "Test rows")
    settle()
    assert find(pane, "confusion").cells.sum() == 60
    assert find(pane, "headline_error").text() == percent(workspace.evaluation.error, 1)
    columns = view("Metrics").table.columns()
    assert columns["Test rows"][0] == pytest.approx(error)
    assert columns["Training rows"][0] < columns["Cross-validated"][0] < columns["Trivial, held out"][0]
    assert columns["Metric"][:4] == ["Error", "Accuracy", "DMC error", "DMC accuracy"]


def test_the_scheme_menu_changes_the_folds(pane, window, workspace, settle):
    choose(pane.scheme, "Another number")
    dialog = window.findChild(QInputDialog)
    dialog.setIntValue(7)
    dialog.accept()
    settle()
    assert pane.scheme.text() == "7 folds, stratified" and len(workspace.evaluation.folds) == 7
    choose(submenu(pane.scheme, "Keep groups together"), "c")
    settle()
    assert pane.scheme.text() == "4 folds, by c" and "c" not in workspace.study.roles.predictors
    choose(submenu(pane.scheme, "Go forward in time"), "day")
    settle()
    assert pane.scheme.text() == "7 folds, forward in day"


def test_among_many_columns_the_groups_are_chosen_from_a_list(window, opened, settle):
    workspace = opened(TABLE.assign(**{f"more {n}": np.arange(300) % (n + 5) for n in range(60)}), "y")
    scheme = find(window, "validation_pane").scheme
    choose(submenu(scheme, "Keep groups together"), "Another column")
    dialog = find(window, "column_dialog")
    dialog.setTextValue("more 55")
    dialog.accept()
    settle()
    assert workspace.study.scheme.group_column == "more 55"
    (groups := submenu(scheme, "Keep groups together")).aboutToShow.emit()
    assert [each.text() for each in groups.actions() if each.isChecked()] == ["more 55"]
    assert len(groups.actions()) < 40


def test_folds_that_cannot_be_made_leave_labelled_training_figures(pane, workspace, settle):
    workspace.change("Folds", scheme=Scheme(time_column="c"))
    settle()
    assert "has no order" in find(pane, "validation_problem").text()
    assert find(pane, "headline_title").text() == "Whole tree, training rows"


def test_a_point_on_a_curve_marks_its_leaves_and_can_become_the_threshold(view, workspace, settle):
    curves = view("ROC")
    plot = find(curves, "roc")
    point = int(np.argmax(np.array(plot.figures["threshold"]) < 0.3))
    threshold, recall = plot.figures["threshold"][point], plot.figures["found (recall)"][point]
    click(plot.viewport(), plot.place_of(point))
    tree = workspace.shown.tree
    assert (
        workspace.selection.marked
        == {leaf for leaf in tree.leaves if tree.output[leaf, 1] >= threshold}
        != set()
    )
    click(find(curves, "curve_threshold"))
    settle()
    assert workspace.evaluation.predictions[workspace.fit.data.y == 1].mean() == pytest.approx(recall)


@pytest.mark.parametrize(("title", "name"), [("Gains", "lift"), ("Calibration", "calibration")])
def test_points_are_chosen_by_keyboard_too(view, workspace, title, name):
    plot = find(view(title), name)
    for key in [Qt.Key.Key_Right] * 40 + [Qt.Key.Key_Return]:
        QTest.keyClick(plot, key)
    assert workspace.selection.marked and workspace.selection.marked <= set(workspace.shown.tree.leaves)


def test_the_threshold_moves_the_matrix_and_the_leaves_labels(pane, view, workspace, settle):
    moving = view("Threshold")
    before = workspace.shown.model.predictions.copy()
    QTest.keyClick(moving.slider, Qt.Key.Key_Home)
    settle()
    assert moving.confusion.cells.tolist() == [[0, 150], [0, 150]]
    assert set(workspace.shown.model.predictions) == {1} and "threshold" in pane.caveats.text()
    click(moving.reset)
    settle()
    assert workspace.shown.model.predictions.tolist() == before.tolist() and not pane.caveats.isVisible()


def test_a_folds_tree_opens_and_so_does_the_one_that_did_not_see_a_record(view, workspace, settle):
    stability, evaluation = view("Stability"), workspace.evaluation
    click_cell(stability.table, 1)
    assert workspace.selection.node == np.flatnonzero(~workspace.shown.tree.is_leaf)[1]
    click_cell(stability.folds, 2)
    settle()
    assert workspace.shown.model is evaluation.models[2] and workspace.shown.title == "Fold 3’s tree"
    workspace.selection.select_row(Source.TRAINING, int(evaluation.folds[4].held[0]))
    click(stability.unseen)
    settle()
    assert workspace.shown.model is evaluation.models[4]
    click(stability.back)
    settle()
    assert workspace.shown.model is workspace.fit.model


def test_plots_and_the_matrix_export(pane, view, window, workspace, settle, tmp_path):
    def export(widget, entry, name):
        widget.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(9, 9), QPoint(9, 9)))
        menu = widget.findChildren(QMenu)[-1]
        choose(menu, entry)
        menu.close()
        answer_file_dialog(window, tmp_path / name)
        settle()
        return tmp_path / name

    lines = list(
        csv.reader(
            export(find(pane, "confusion"), "Export figures", "m.csv").read_text("utf-8-sig").splitlines()
        )
    )
    assert float(lines[1][2]) + float(lines[2][1]) == workspace.evaluation.errors
    assert QImage(str(export(find(pane, "confusion"), "Export picture", "m.png"))).width() > 300
    assert "cross-validated" in export(view("Learning").plot, "Export picture", "l.svg").read_text()


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {"cp": 0.02}),
        (3, {"algorithm": "forest", "n_trees": 3}),
        (2, {"algorithm": "mars", "max_terms": 3}),
    ],
)
def test_every_view_serves_every_kind_of_model(window, opened, settle, classes, options):
    workspace = opened(frame(80, classes), "y", use=PREDICTORS, weight="w", scheme=Scheme(2), **options)
    pane = window.tabs.show_pane("validation")
    workspace.selection.select_node(1)
    settle()
    assert ("Threshold" in pane.views.offered) == bool(classes)
    for title in pane.views.offered:
        shown = pane.views.switch_to(title)
        settle()
        assert shown.body.isVisible(), (title, shown.message.text())


@pytest.mark.parametrize("count", [2, 6, 20])
def test_the_confusion_matrix_tells_long_class_names_apart(window, opened, count):
    names = [f"Parcel held at the depot of {chr(65 + n) * 3}ton, heading northbound" for n in range(count)]
    opened(pd.DataFrame({"x": list(range(count)) * 4, "y": names * 4}), "y", scheme=Scheme(2))
    matrix, metrics = find(window, "confusion"), QFontMetrics(theme.font(11))
    rows, heads = (
        [matrix.model().headerData(place, way, Qt.ItemDataRole.DisplayRole) for place in range(count)]
        for way in (Qt.Orientation.Vertical, Qt.Orientation.Horizontal)
    )
    assert len(set(rows)) == len(set(heads)) == count
    assert max(map(metrics.horizontalAdvance, heads)) <= matrix.columnWidth(0)
    assert max(map(metrics.horizontalAdvance, rows)) <= matrix.verticalHeader().width()


def test_an_exported_plot_keeps_the_size_of_its_dots(window, opened, tmp_path):
    opened("iris")
    plot, accent = find(window, "fold_errors"), QColor(theme.palette().accent).rgb()
    Recording(plot.size(), plot.paint_picture).write(tmp_path / "folds.png", Watch())
    images = plot.grab().toImage(), QImage(str(tmp_path / "folds.png"))
    on_screen, saved = ((np.frombuffer(image.constBits(), np.uint32) == accent).mean() for image in images)
    assert 0 < on_screen <= saved < 2 * on_screen


@pytest.mark.parametrize("wrong", [7, 13_184, 4_444_444])
def test_the_link_to_the_wrong_records_fits_however_many_they_are(pane, wrong):
    view = pane.views.currentWidget()
    view.headline.show_figures(replace(view.figures, here=replace(view.figures.here, wrong_rows=wrong)))
    link = find(pane, "show_wrong")
    assert f"{wrong:,}" in link.text() and link.sizeHint().width() <= view.headline.width()


def test_a_count_that_is_short_of_room_keeps_whole_numbers(pane, workspace, settle):
    find(pane, "headline_error").parentWidget().setFixedWidth(110)
    workspace.selection.select_node(0)
    settle()
    count = find(pane, "node_count")
    assert count.text() == "of 300"
    assert f"{workspace.evaluation.errors:.0f} of 300" in count.toolTip()
