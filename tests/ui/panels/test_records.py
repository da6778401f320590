import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from tests.ui.driving import answer_file_dialog, choose, click
from treeviz.engine.fitting import Source
from treeviz.ui.selection import RowSet


def shown(pane, title):
    model = pane.table.model()
    titles = [
        model.headerData(i, Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole)
        for i in range(model.columnCount())
    ]
    return [
        model.index(row, [text.lstrip("↑↓ ") for text in titles].index(title)).data()
        for row in range(model.rowCount())
    ]


def click_row(pane, row, modifier=Qt.KeyboardModifier.NoModifier):
    position = pane.table.visualRect(pane.table.model().index(row, 1)).center()
    QTest.mouseClick(pane.table.viewport(), Qt.MouseButton.LeftButton, modifier, position)


def test_training_rows_carry_held_out_predictions_and_filter(window, opened, settle):
    workspace = opened("iris")
    pane = window.tabs.show_pane("records")
    settle()
    classes, evaluation = workspace.fit.model.schema.classes, workspace.evaluation
    assert shown(pane, "Held-out prediction") == [classes[code] for code in evaluation.predictions]
    pane.verdict.setCurrentText("Wrong")
    settle()
    assert shown(pane, "Row") == [str(row + 1) for row in np.flatnonzero(evaluation.loss)]
    pane.verdict.setCurrentIndex(0)
    workspace.selection.select_node(1)
    settle()
    assert shown(pane, "Species") == ["setosa"] * 50
    click(pane.in_node)
    QTest.keyClicks(pane.search, "7.9")
    settle()
    assert shown(pane, "Row") == ["132"]
    pane.search.setText("VIRG")
    settle()
    assert pane.caption.text().startswith("50 of 150 training rows")


def test_sorting_puts_gaps_last_and_a_click_traces_the_right_row(window, opened, settle):
    workspace = opened(pd.DataFrame({"x": [2.5, None, 10.5, 1.5], "y": list("abab")}))
    pane = window.tabs.show_pane("records")
    settle()
    header = pane.table.horizontalHeader()
    for expected in (["1.5", "2.5", "10.5", "–"], ["10.5", "2.5", "1.5", "–"]):
        click(header.viewport(), QPoint(header.sectionViewportPosition(header.count() - 1) + 15, 8))
        settle()
        assert shown(pane, "x") == expected
    click_row(pane, 0)
    assert (workspace.selection.record.source, workspace.selection.record.row) == (Source.TRAINING, 2)
    click_row(pane, 2, Qt.KeyboardModifier.ShiftModifier)
    assert (workspace.selection.flows.rows.tolist(), workspace.selection.record) == ([2, 0, 3], None)
    workspace.selection.select_row(Source.TRAINING, 1)
    assert pane.table.selected_rows().tolist() == [1]
    pane.table.actions()[0].trigger()
    settle()
    assert QGuiApplication.clipboard().text().splitlines()[1].startswith("2\tb\t")


def test_test_rows_carry_the_model_s_predictions(window, opened, settle):
    workspace = opened("tax", cp=None)
    pane = window.tabs.show_pane("records")
    settle()
    assert (pane.source.text(), shown(pane, "Predicted")[-1]) == ("Test rows", "No")
    assert shown(pane, "Taxable Income")[0] == "75000"
    assert not pane.verdict.isVisible()
    click_row(pane, 1)
    assert (workspace.selection.record.source, workspace.selection.record.row) == (Source.TEST, 1)
    choose(pane.source, "Training rows")
    settle()
    assert len(shown(pane, "Held-out prediction")) == 10
    choose(pane.source, "Hold out 20%")
    settle()
    assert shown(pane, "Row") == [str(number) for number in workspace.fit.test.row_numbers]


def test_listed_rows_replace_the_filters_until_another_node_is_chosen(window, opened, settle, tmp_path):
    workspace = opened("iris")
    pane = window.tabs.show_pane("records")
    pane.search.setText("setosa")
    workspace.list_rows(RowSet(Source.TRAINING, np.array([70, 120], np.int32), "Two rows"))
    settle()
    assert (shown(pane, "Row"), pane.caption.text()) == (["71", "121"], "Two rows  ·  2 of 150 training rows")
    pane.table.customContextMenuRequested.emit(QPoint(5, 5))
    choose(menu := window.findChild(type(pane.source.menu()), "records_menu"), "Export")
    menu.close()
    answer_file_dialog(window, tmp_path / "rows.csv")
    settle()
    assert pd.read_csv(tmp_path / "rows.csv")["Species"].tolist() == ["versicolor", "virginica"]
    workspace.selection.select_node(1)
    settle()
    assert len(shown(pane, "Row")) == 50


def test_typing_in_the_list_searches_it(window, opened, settle):
    opened("iris")
    pane = window.tabs.show_pane("records")
    settle()
    QTest.keyClick(pane.table, "v")
    QTest.keyClicks(window.focusWidget(), "irg")
    settle()
    assert pane.search.text() == "virg"
    assert shown(pane, "Species").count("virginica") == 50
    assert "setosa" not in shown(pane, "Species")
