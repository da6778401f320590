import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.ui.driving import click, find
from treeviz.engine.errors import TreevizError
from treeviz.engine.evaluation import compare_entrants
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.fitting import Source
from treeviz.engine.learners.baseline_kinds import Discriminant, Neighbours
from treeviz.ui.panels.compare import runs
from treeviz.ui.panels.compare.runs import State


@pytest.fixture
def pane(window, opened, monkeypatch):
    """On iris, with a few quick models. The tab has not been visited."""
    monkeypatch.setattr(compare_entrants, "BASELINES", (Discriminant(), Neighbours()))
    monkeypatch.setattr(compare_entrants, "_OWN", (("mars", "mars", {}, "degree"),))
    monkeypatch.setattr(runs, "PATIENCE_MS", 20)
    opened("iris", max_depth=2, scheme=Scheme(folds=3))
    return lambda: window.tabs.show_pane("compare")


def cell(pane, title, column):
    model = pane.table.model()
    [line] = [line for line in range(model.rowCount()) if model.index(line, 0).data().startswith(title)]
    return model.index(line, [series.title for series in pane.table.series].index(column))


def choose(pane, title):
    index = cell(pane, title, "Model")
    pane.table.scrollTo(index)
    click(pane.table.viewport(), pane.table.visualRect(index).center())


def test_it_runs_only_when_visited_and_keeps_what_still_holds(window, workspace, pane, settle):
    assert window.findChild(object, "compare_table") is None
    pane = pane()
    settle()
    assert pane.standings["cart"].error == workspace.evaluation.error
    assert cell(pane, "Trivial", "Against yours").data().startswith("worse: +6")
    before = dict(pane.runs.runs)
    window.tabs.show_pane("validation")
    workspace.change_recipe("Depth", settings={"max_depth": 1})
    settle()
    assert pane.runs.runs == before
    window.tabs.show_pane("compare")
    settle()
    assert pane.standings["cart"].error == workspace.evaluation.error > 0.3
    assert pane.runs.runs["knn"] is before["knn"]
    workspace.change("Folds", scheme=Scheme(folds=2))
    settle()
    assert cell(pane, "Nearest", "Size in a fold").data() == "75 rows"


def test_a_selected_node_narrows_the_scores_to_its_rows(workspace, pane, settle):
    pane = pane()
    workspace.selection.select_node(2)
    settle()
    rows = workspace.shown.routes[Source.TRAINING].rows_in(2)
    assert pane.scope.text().startswith("Node 2: its 100 held-out rows")
    assert pane.standings["cart"].error == pytest.approx(workspace.scores.error[2])
    knn = pane.runs.runs["knn"].outcome.scored
    assert pane.standings["knn"].error == pytest.approx(knn.loss[np.isin(knn.rows, rows)].mean())


def test_a_hyperparameter_is_typed_tuned_and_kept(qtbot, window, workspace, pane, settle):
    pane = pane()
    settle()
    choose(pane, "Nearest")

    def enter(text):
        pane.knob.lineEdit().selectAll()
        qtbot.keyClicks(pane.knob.lineEdit(), text)
        qtbot.keyClick(pane.knob.lineEdit(), Qt.Key.Key_Return)
        settle()

    enter("100")
    assert pane.standings["knn"].error > 0.6  # every training row is a neighbour
    enter("0")
    assert "neighbours must be" in window.messages.message.text
    assert pane.knob.currentText() == "100"
    assert workspace.view_state()["compare"] == {"knn": 100}
    choose(pane, "MARS")
    click(find(pane, "compare_tune"))
    settle()
    assert cell(pane, "MARS", "Note").data() == "Tuned again inside each fold."
    assert pane.knob.currentText() == str(pane.standings["mars"].settings["degree"])


def test_a_stuck_model_holds_up_no_other_and_is_cancelled_at_once(qtbot, pane, settle, monkeypatch):
    free, solve = threading.Event(), Discriminant.solve
    monkeypatch.setattr(Discriminant, "solve", lambda *given: free.wait(60) and solve(*given))
    pane = pane()
    try:
        qtbot.waitUntil(
            lambda: pane.standings.keys() >= {"knn", "mars"} and not pane.is_stale, timeout=60_000
        )
        assert cell(pane, "Linear", "Error").data() == "running…"
        choose(pane, "Linear")
        click(find(pane, "compare_cancel"))
        settle()
        assert cell(pane, "Linear", "Error").data() == "cancelled"
    finally:
        free.set()
    click(find(pane, "compare_cancel"))
    settle()
    assert pane.standings["lda"].error < 0.05


def test_the_status_bars_cancel_stops_them_all(qtbot, workspace, pane, settle, monkeypatch):
    free = threading.Event()
    monkeypatch.setattr(runs, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(Discriminant, "solve", lambda *_: free.wait(60))
    pane = pane()
    try:
        qtbot.waitUntil(lambda: workspace.jobs.is_running("compare:lda"), timeout=60_000)
        workspace.jobs.cancel_announced()
        settle()
    finally:
        free.set()
    assert [run.state for run in pane.runs.runs.values()] == [State.DONE] * 2 + [State.CANCELLED] * 3


def test_a_failure_is_given_in_place(pane, settle, monkeypatch):
    def fail(*_):
        raise TreevizError("<b>No</b> luck.")

    monkeypatch.setattr(Neighbours, "solve", fail)
    pane = pane()
    settle()
    choose(pane, "Nearest")
    assert cell(pane, "Nearest", "Error").data() == "failed"
    assert cell(pane, "Nearest", "Note").data() == pane.scope.text() == "<b>No</b> luck."
    assert "mars" in pane.standings


def test_a_models_regions_go_to_the_partition_pane(workspace, pane, settle):
    pane = pane()
    settle()
    choose(pane, "Linear")
    click(find(pane, "compare_regions"))
    settle()
    rival, data = workspace.rival, workspace.fit.data
    assert rival.name == "Linear discriminant"
    assert (rival.model.decide(rival.model.outputs(data.x)) != data.y).sum() == 3  # Fisher's well-known three
    assert not pane.isVisible()
