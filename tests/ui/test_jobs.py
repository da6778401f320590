import threading

import pytest

from treeviz.engine.errors import TreevizError
from treeviz.ui.compiling import COMPILATIONS
from treeviz.ui.workspace import Workspace


@pytest.fixture
def bare(qtbot):
    workspace = Workspace()
    yield workspace
    assert workspace.jobs.close(patience=10)


def test_the_newest_request_wins_and_work_runs_off_the_gui_thread(bare, qtbot):
    started, release, results = threading.Event(), threading.Event(), []

    def slow(watch):
        started.set()
        release.wait()
        return "old"

    bare.request("x", slow, results.append)
    started.wait()
    bare.request("x", lambda _: "skipped", results.append)
    bare.request("x", lambda _: threading.current_thread() is threading.main_thread(), results.append)
    release.set()
    qtbot.waitUntil(lambda: not bare.jobs.running)
    assert results == [False]


def test_cancel_stops_announced_work_but_not_a_save(bare, qtbot):
    release, events = threading.Event(), []

    def endless(watch):
        while True:
            watch.progress(0.5)

    bare.request("fit", endless, events.append, label="Fitting", on_cancel=lambda: events.append("cancelled"))
    bare.request(
        "save", lambda _: release.wait() and "saved", events.append, label="Saving", must_finish=True
    )
    bare.jobs.cancel_announced()
    release.set()
    qtbot.waitUntil(lambda: not bare.jobs.running)
    assert events == ["cancelled", "saved"]


@pytest.mark.parametrize(
    ("error", "words", "is_logged"),
    [
        (TreevizError("No such column."), "No such column.", False),
        (MemoryError(), "not enough memory", True),
        (KeyError("oops"), "unexpected", True),
    ],
)
def test_a_failure_becomes_a_message_and_a_bug_is_logged(
    bare, qtbot, tmp_path, monkeypatch, error, words, is_logged
):
    monkeypatch.setattr("platformdirs.user_log_path", lambda *_, **__: tmp_path)

    def fail(watch):
        raise error

    with qtbot.waitSignal(bare.reported) as reported:
        bare.request("x", fail, print)
    assert words in reported.args[0].text
    assert (tmp_path / "errors.log").exists() == is_logged


@pytest.mark.parametrize(("channel", "overtakes"), [("fit", True), ("export:a.csv", False)])
def test_only_a_fit_goes_ahead_of_a_stopped_job_that_is_compiling(
    bare, qtbot, monkeypatch, channel, overtakes
):
    started, release, results = threading.Event(), threading.Event(), []
    monkeypatch.setattr(COMPILATIONS, "active", 1)
    bare.request(channel, lambda _: (started.set(), release.wait()), results.append)
    started.wait()
    bare.request(channel, lambda _: release.is_set(), results.append)
    if overtakes:
        qtbot.waitUntil(lambda: bool(results))
    qtbot.wait(30)
    release.set()
    qtbot.waitUntil(lambda: not bare.jobs.running)
    assert results == [not overtakes]
