import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.driving import click, find
from treeviz.diagram.colours import class_colour
from treeviz.engine.watch import Watch
from treeviz.ui.widgets.recording import Recording
from treeviz.ui.workspace import Rival

INF = float("inf")


def test_the_plane_is_linked_both_ways_to_the_selection(window, opened, settle, tmp_path):
    selection = opened("iris", max_depth=2).selection
    window.tabs.show_pane("partition")
    settle()
    plot = find(window, "partition_plot")
    assert [find(window, f"partition_{way}").currentText() for way in ("across", "up")] == [
        "Petal.Length",
        "Petal.Width",
    ]
    assert plot.patches.names == ["setosa", "versicolor", "virginica"]
    click(plot.viewport(), plot.pixel_of(3, 2.2))
    assert selection.node == 4
    QTest.keyClick(plot, Qt.Key.Key_Left)
    assert selection.node == 3
    selection.select_node(2)
    settle()
    assert plot.outline.tolist() == [[2.45, INF, -INF, INF]]
    QTest.mouseDClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel_of(6.9, 2.3))
    assert selection.record.row == 118
    settle()
    Recording(plot.size(), plot.paint_picture).write(tmp_path / "plane.svg", Watch())
    assert "versicolor" in (tmp_path / "plane.svg").read_text()

    find(window, "partition_up").setCurrentIndex(1)
    selection.select_node(3)
    settle()
    assert plot.patches.names == ["setosa", "versicolor"]
    assert "Splits on Petal.Width follow the selected node" in find(window, "partition_note").text()


def test_a_rival_is_drawn_beside_the_tree(window, opened, settle):
    workspace = opened("iris", max_depth=2)
    window.tabs.show_pane("partition")
    workspace.set_rival(Rival("Twin", workspace.fit.model))
    settle()
    plot = find(window, "rival_plot")
    assert plot.isVisible() and plot.heading == "Twin"
    assert set(plot.patches.colours) == {class_colour(code) for code in range(3)}
    before = plot.box.viewRange()
    QTest.keyClick(plot, Qt.Key.Key_Plus)
    assert find(window, "partition_plot").box.viewRange() == plot.box.viewRange() != before
    plot.grab()
    workspace.set_rival(None)
    settle()
    assert not plot.isVisible()


def test_dates_levels_and_missing_values_have_their_place(window, opened, settle):
    frame = pd.DataFrame(
        {"day": pd.date_range("2020-01-01", periods=9, freq="60D"), "kind": [*"abababab", None]}
    )
    opened(frame.assign(y=[1.5, 2, 1, 2.5, 8, 3, 9, 3.5, 4]), "y", task="regression", use=["day", "kind"])
    window.tabs.show_pane("partition")
    settle()
    assert "Not drawn: 1 row with a value missing." in find(window, "partition_note").text()
    plot = find(window, "partition_plot")
    assert plot.plane.points.shape == (2, 8)
    plot.grab()
