import threading

import pytest
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.engine.export.studies import edited_study, write_customers
from tests.ui.driving import answer_file_dialog, click, wait_until_settled
from treeviz.engine.project import load_project, save_project
from treeviz.engine.project_document import part_bytes
from treeviz.engine.project_draft import Draft
from treeviz.engine.recipe import Recipe
from treeviz.engine.watch import current_watch
from treeviz.ui.canvas.export import svg_text
from treeviz.ui.project_recovery import recovery_folder
from treeviz.ui.window import MainWindow

Button = QMessageBox.StandardButton


@pytest.fixture
def source(tmp_path):
    return write_customers(tmp_path / "customers.csv")


@pytest.fixture
def projects(window, opened, source):
    opened(source, "outcome")
    return window.files.projects


@pytest.fixture
def second(window):
    made = MainWindow()
    yield made
    made.close()
    made.workspace.jobs.close(patience=60)
    made.deleteLater()


def change(window, depth=1):
    window.workspace.change_recipe("Depth", settings={"max_depth": depth})
    wait_until_settled(window)


def prompt(window):
    return window.findChild(QMessageBox, "unsaved_prompt")


def user_closes(window):
    QApplication.sendEvent(window.windowHandle(), QCloseEvent())  # reaches the widget as a spontaneous event


def wait_for_draft(qtbot, projects):
    projects.draft_timer.setInterval(0)
    qtbot.waitUntil(lambda: any(recovery_folder().glob("*/project.json")))


def picture(workspace):
    return svg_text(workspace.shown.model, errors=workspace.scores, edits=workspace.shown.edits)


def test_save_and_reopen_gives_the_same_tree_figures_picture_and_view(
    window, workspace, second, source, settle
):
    workspace.open_study(edited_study(source))
    settle()
    window.tabs.show_pane("leaves")
    window.files.projects.save()
    answer_file_dialog(window, source.with_name("work"))
    settle()
    source.unlink()
    second.files.open(source.with_name("work.treeviz"))
    wait_until_settled(second)
    assert second.workspace.evaluation.errors == workspace.evaluation.errors
    assert picture(second.workspace) == picture(workspace)
    assert second.workspace.view_state()["tab"] == "leaves"
    assert (second.files.projects.path.name, second.files.projects.modified) == ("work.treeviz", False)


def test_a_damaged_project_gets_a_message_and_the_work_stays(window, projects, source, settle):
    fit = window.workspace.fit
    source.with_name("bad.treeviz").write_bytes(b"PK not really")
    window.files.open(source.with_name("bad.treeviz"))
    settle()
    assert "bad.treeviz is damaged" in window.messages.message.text
    assert window.workspace.fit is fit and projects.path is None


def test_the_data_of_a_project_that_cannot_be_fitted_is_not_lost(window, source, settle):
    study = edited_study(source).changed(recipe=Recipe(settings={"max_depth": "deep"}))
    save_project(study, {}, source.with_name("work.treeviz"))
    window.files.open(source.with_name("work.treeviz"))
    settle()
    assert "max_depth" in window.messages.message.text
    dict(window.messages.message.actions)["Open its data alone"]()
    settle()
    assert len(window.workspace.study.table) == 120 and window.files.projects.path is None


def test_closing_unchanged_or_undone_work_does_not_prompt(window, projects):
    change(window)
    window.workspace.undo()
    window.workspace.selection.select_node(0)
    user_closes(window)
    assert not window.isVisible() and prompt(window) is None


def test_closing_by_code_never_prompts(window, projects):
    change(window)
    assert window.close() and prompt(window) is None


def test_cancel_keeps_the_window_and_discard_leaves_no_draft(qtbot, window, projects, settle):
    change(window)
    wait_for_draft(qtbot, projects)
    user_closes(window)
    click(prompt(window).button(Button.Cancel))
    settle()
    assert window.isVisible() and projects.modified
    user_closes(window)
    click(prompt(window).button(Button.Discard))
    assert not window.isVisible() and not list(recovery_folder().iterdir())


def test_the_window_closes_only_once_the_save_has_succeeded(qtbot, window, projects, source, settle):
    folder = source.with_name("projects")
    folder.mkdir()
    projects.save_to(folder / "work.treeviz")
    settle()
    change(window)
    folder.rename(source.with_name("moved"))
    user_closes(window)
    click(prompt(window).button(Button.Save))
    settle()
    assert window.isVisible() and "Cannot write" in window.messages.message.text
    folder.mkdir()
    user_closes(window)
    click(prompt(window).button(Button.Save))
    qtbot.waitUntil(lambda: not window.isVisible())
    assert load_project(folder / "work.treeviz")[0].recipe.settings == {"max_depth": 1}


def test_work_is_recovered_once_its_window_is_gone(qtbot, window, projects, second, source):
    change(window)
    wait_for_draft(qtbot, projects)
    second.files.projects.offer_recovery()
    assert second.messages.message is None
    window.close()
    second.files.projects.offer_recovery()
    assert "customers.csv" in second.messages.message.text
    dict(second.messages.message.actions)["Recover it"]()
    wait_until_settled(second)
    assert second.workspace.study.recipe.settings == {"max_depth": 1} and second.files.projects.modified
    second.files.projects.save_to(source.with_name("work.treeviz"))
    wait_until_settled(second)
    assert not list(recovery_folder().iterdir())


def test_changes_do_not_stop_a_draft_that_is_being_written(qtbot, window, projects, monkeypatch):
    begun, allowed = [], threading.Event()

    def slowly(part):
        begun.append(current_watch())
        allowed.wait(30)
        return part_bytes(part)

    monkeypatch.setattr("treeviz.engine.project_draft.part_bytes", slowly)
    projects.draft_timer.setInterval(0)
    window.workspace.change_recipe("", settings={"max_depth": 1})
    qtbot.waitUntil(lambda: bool(begun))
    window.workspace.change_recipe("", settings={"max_depth": 2})
    qtbot.wait(50)
    allowed.set()
    assert not begun[0].cancelled
    wait_for_draft(qtbot, projects)
    qtbot.waitUntil(lambda: not projects.draft_timer.isActive() and not window.workspace.jobs.running)
    [folder] = recovery_folder().glob("*/")
    assert Draft(folder).read()[0].recipe.settings == {"max_depth": 2}


def test_reloading_a_changed_file_keeps_settings_types_and_edits(window, workspace, source, settle):
    study = edited_study(source)
    workspace.open_study(study.changed(test=None))
    settle()
    write_customers(source, rows=150, seed=1)
    window.files.projects.reload_source()
    settle()
    assert (len(workspace.fit.data), workspace.study.recipe) == (150, study.recipe)
    assert workspace.study.table["calls"].field.kind.has_levels
    source.write_text("spend,other\n1,a\n2,b\n")
    window.files.projects.reload_source()
    settle()
    assert "outcome" in window.messages.message.text and len(workspace.study.table) == 150
