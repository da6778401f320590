"""Opening and saving the window's project, and guarding its unsaved work."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox, QWidget

from treeviz.engine.errors import TreevizError
from treeviz.engine.opening import PROJECT_SUFFIX, make_study
from treeviz.engine.project_draft import About
from treeviz.engine.study import Study
from treeviz.engine.watch import Watch
from treeviz.ui.project_recovery import HeldDraft, abandoned_draft, new_draft
from treeviz.ui.widgets.files import ask_to_save
from treeviz.ui.workspace import Level, Workspace

PROJECT_FILTER = f"treeviz project (*{PROJECT_SUFFIX})"
_DRAFT_MILLISECONDS = 1000  # the most work that a crash loses

_Button = QMessageBox.StandardButton


@dataclass(eq=False)
class _Opening:
    """A project on its way in. The worker fills in `study` and `view`."""

    path: Path | None
    read: Callable[[Watch], tuple[Study, dict[str, Any]]]
    recovered: HeldDraft | None = None
    study: Study | None = None
    view: dict[str, Any] = field(default_factory=dict)

    def make(self, watch: Watch) -> Study:
        self.study, view = self.read(watch)
        self.view.update(view)
        return self.study


class Projects(QObject):
    """No method blocks: each prompt opens and returns, and each file is read or written on a worker."""

    changed = Signal()  # `path` or `modified`

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._window = workspace, parent
        self.path: Path | None = None
        self._saved: Study | None = None  # as opened or last saved; None for recovered work
        self._given_up: Study | None = None  # what the analyst chose not to save
        self._opening: _Opening | None = None
        self._openings = 0
        self._draft: HeldDraft | None = None
        self._offered: HeldDraft | None = None
        self._drafts_fail = False
        self._prompt: QMessageBox | None = None
        self.draft_timer = QTimer(self, singleShot=True, interval=_DRAFT_MILLISECONDS)
        self.draft_timer.timeout.connect(self._write_draft)
        workspace.opened.connect(self._start)
        workspace.study_changed.connect(self._follow)

    @property
    def modified(self) -> bool:
        """Whether the study differs from the one opened or saved. Looking around changes nothing."""
        study, saved = self._workspace.study, self._saved
        if study is None or saved is None:
            return study is not None
        return any(getattr(study, part.name) != getattr(saved, part.name) for part in fields(study))

    @property
    def _title(self) -> str:
        study = self._workspace.study
        return self.path.name if self.path else study.table.name if study else ""

    # Opening

    def open(self, path: Path) -> None:
        from treeviz.engine.project import load_project

        self._open(_Opening(Path(path), partial(load_project, path)), f"Opening {Path(path).name}")

    def _open(self, opening: _Opening, label: str) -> None:
        def failed(why: str) -> None:
            if (study := opening.study) is None:
                self._workspace.report(why)
                return
            rescue = partial(self._workspace.open, lambda _: make_study(study.table), "Growing the tree")
            action = "Open its data alone", partial(self.when_safe, rescue)
            self._workspace.report(f"The project’s model cannot be fitted. {why}", Level.ERROR, action)

        self._opening = opening
        self._workspace.open(opening.make, label, opening.view, failed)

    def _start(self) -> None:
        """Whatever was opened, by whatever route, is the new starting point."""
        opening, self._opening, study = self._opening, None, self._workspace.study
        if opening is None or opening.study is not study:
            opening = None
        left, self._draft = self._draft, None
        if left is not None and self._given_up is not None:
            self._delete(left)
        elif left is not None:  # nobody was asked, so the work stays on offer
            left.release()
            QTimer.singleShot(0, self, self.offer_recovery)
        self._openings += 1
        self.path, self._saved, self._given_up = opening.path if opening else None, study, None
        if opening and opening.recovered:
            self._saved, self._draft, self._offered = None, opening.recovered, None

    def reload_source(self) -> None:
        """Read the data's file again, keeping types, roles, settings and edits. It is one step of undo."""
        from treeviz.engine.project_reload import read_sources, with_sources

        workspace, openings = self._workspace, self._openings

        def use(sources: Any) -> None:
            if workspace.study is not None and openings == self._openings:
                try:
                    changes, note = with_sources(workspace.study, *sources)
                except TreevizError as error:
                    workspace.report(str(error))
                    return
                workspace.change("Reload the data", **changes)
                workspace.report(note, Level.NOTE)

        if (study := workspace.study) is not None:
            workspace.request(
                "reload", partial(read_sources, study), use, label=f"Reading {study.table.name}"
            )

    # Saving

    def save(self, then: Callable[[], object] | None = None) -> None:
        """`then` runs once the file is safely written."""
        if self.path is None:
            self.save_as(then)
        else:
            self.save_to(self.path, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if self._workspace.study is not None:
            use = partial(self.save_to, then=then)
            ask_to_save(self._window, "Save the project", Path(self._title).stem, [PROJECT_FILTER], use)

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        from treeviz.engine.project import save_project

        study, openings = self._workspace.study, self._openings
        if study is None:
            return
        if path.suffix.lower() != PROJECT_SUFFIX:
            raise TreevizError(f"Cannot save the project as {path.name}: end the name in {PROJECT_SUFFIX}.")

        def done(_: None) -> None:
            if openings == self._openings:
                self.path, self._saved = path, study
                self._follow()
                if callable(then):  # a QAction passes its `checked`
                    self.when_safe(then)

        work = partial(save_project, study, self._workspace.view_state(), path)
        self._workspace.request(f"save:{path}", work, done, label=f"Saving {path.name}", must_finish=True)

    # Leaving

    def when_safe(self, then: Callable[[], object]) -> None:
        """Run `then`, which gives up the present work: at once, or after the analyst has saved or discarded it."""
        if not self.modified:
            then()
        elif self._prompt is None:
            self._prompt = box = QMessageBox(self._window.window())
            box.setObjectName("unsaved_prompt")
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.setWindowTitle("Unsaved changes")
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setText(f"Save your work on “{self._title}”?")
            box.setInformativeText("A project keeps the data, the settings and your edits in one file.")
            box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
            box.setDefaultButton(_Button.Save)
            box.button(_Button.Discard).setText("Don’t save")
            box.button(_Button.Save).setProperty("role", "primary")
            for each in box.buttons():
                each.setIcon(QIcon())
            box.finished.connect(partial(self._answered, then))
            box.open()

    def _answered(self, then: Callable[[], object], _: int) -> None:
        box, self._prompt = self._prompt, None
        answer = box.standardButton(box.clickedButton()) if box else None
        if answer == _Button.Save:
            self.save(then)
        elif answer == _Button.Discard:
            self._given_up = self._workspace.study  # its draft stays until it is really gone
            then()

    def finish(self) -> None:
        """The window is closing. Work that nobody chose to give up stays recoverable."""
        self.draft_timer.stop()
        if self._draft is not None:
            (self._draft.release if self._given_up is None else self._draft.discard)()
        if self._offered is not None:
            self._offered.release()
        self._draft = self._offered = None

    # Recovery

    def _follow(self) -> None:
        if self._workspace.study is not self._given_up:
            self._given_up = None
        if not self.modified:
            self.draft_timer.stop()
            if self._draft is not None:
                self._delete(self._draft)
            self._draft = None
        elif not self.draft_timer.isActive():
            self.draft_timer.start()
        self.changed.emit()

    def _delete(self, held: HeldDraft) -> None:
        self._workspace.request(
            f"discard:{held.draft.folder}", lambda _: held.discard(), lambda _: None, must_finish=True
        )

    def _write_draft(self) -> None:
        study, view = self._workspace.study, self._workspace.view_state()
        assert study is not None
        # If each change stopped the write under way, a large table would never be kept.
        if self._workspace.jobs.is_running("draft"):
            self.draft_timer.start()
            return
        if self._draft is None:  # even its lock waits for the disk
            self._workspace.request(
                "draft", lambda _: new_draft(), self._take_draft, on_error=self._cannot_draft
            )
            return
        draft, about = self._draft.draft, About(self._title, str(self.path.resolve()) if self.path else None)
        self._workspace.request(
            "draft", lambda _: draft.write(study, view, about), lambda _: None, on_error=self._cannot_draft
        )

    def _take_draft(self, held: HeldDraft) -> None:
        if self._draft is None and self.modified:
            self._draft = held
            self._write_draft()
        else:
            self._delete(held)

    def _cannot_draft(self, why: str) -> None:
        if not self._drafts_fail:
            self._drafts_fail = True
            self._workspace.report(f"Unsaved work could not be recovered after a crash. {why}", Level.NOTE)

    def offer_recovery(self) -> None:
        """Say in the message bar if a window ended with unsaved work."""
        if self._offered is not None:
            self._offered.release()
        self._offered = None
        if (found := abandoned_draft()) is None:
            return
        held, about = found
        self._offered = held
        path, read = Path(about.project) if about.project else None, held.draft.read

        def recover() -> None:
            self._open(_Opening(path, lambda _: read(), held), f"Recovering {about.title}")

        def discard() -> None:
            held.discard()
            self.offer_recovery()

        self._workspace.report(
            f"Your work on “{about.title}” was not saved.",
            Level.NOTE,
            ("Recover it", partial(self.when_safe, recover)),
            ("Discard it", discard),
        )
