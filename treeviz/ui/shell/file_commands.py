"""Opening files, samples and pasted cells from the window, without losing unsaved work."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from treeviz.assets import resource
from treeviz.engine.data.read import FILE_PATTERNS, ReadOptions, read_pasted
from treeviz.engine.data.samples import Sample
from treeviz.engine.opening import PROJECT_SUFFIX, is_project, make_study, sample_study
from treeviz.ui.preferences import remember_file
from treeviz.ui.project import Projects
from treeviz.ui.widgets.files import ask_to_open
from treeviz.ui.workspace import Level, Workspace

_WITH_OPTIONS = "Open with options…"
_TABLES = " ".join(FILE_PATTERNS)


class FileCommands(QObject):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._window = workspace, window
        self.projects = Projects(workspace, window)
        self._said: tuple[str, ...] = ()
        workspace.open_failed.connect(self._report_failure)
        workspace.opened.connect(self._remember)
        workspace.fit_changed.connect(self._say_what_was_decided)
        self.projects.changed.connect(self._remember_project)

    def ask_to_open(self) -> None:
        filters = [f"Tables, projects and models ({_TABLES} *{PROJECT_SUFFIX} *.json)", "All files (*)"]
        ask_to_open(self._window, "Open", filters, self.open)

    def open(self, path: Path, target: str | None = None, options: ReadOptions | None = None) -> None:
        if is_project(path):
            self.projects.when_safe(partial(self.projects.open, path))
        else:
            self.projects.when_safe(partial(self._workspace.open_file, path, target, options))

    def open_dropped(self, urls: Sequence[QUrl]) -> None:
        paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        if len(paths) == 1:
            self.open(paths[0])
        else:
            self._workspace.report("Drop one file at a time. A test file is opened with “Test data”.")

    def open_sample(self, sample: Sample) -> None:
        self.projects.when_safe(
            lambda: self._workspace.open(lambda _: sample_study(sample), "Opening the sample")
        )

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()

        def fail(why: str) -> None:
            self._workspace.report(why, Level.ERROR, (_WITH_OPTIONS, partial(self.preview, pasted=text)))

        def read() -> None:
            self._workspace.open(lambda _: make_study(read_pasted(text)), "Reading the cells", on_error=fail)

        self.projects.when_safe(read)

    def preview(self, path: Path | None = None, pasted: str | None = None) -> None:
        from treeviz.ui.dialogs.reading import preview_file

        preview_file(self._workspace, path, pasted=pasted)

    def _report_failure(self, path: Path, why: str) -> None:
        actions = [(_WITH_OPTIONS, partial(self.preview, path))] if path.is_file() else []
        self._workspace.report(why, Level.ERROR, *actions)

    def _remember(self) -> None:
        self._said = ()
        study = self._workspace.study
        if (
            study is not None
            and study.table.path is not None
            and study.table.path.parent != resource("samples")
        ):
            remember_file(study.table.path)

    def _remember_project(self) -> None:
        if self.projects.path is not None and not self.projects.modified:
            remember_file(self.projects.path)

    def notes(self) -> tuple[str, ...]:
        """What was decided about the rows on screen."""
        fit = self._workspace.fit
        if fit is None:
            return ()
        tested = (
            (*fit.study.test.file_notes, *fit.test.notes) if fit.study.test is not None and fit.test else ()
        )
        return (*fit.study.table.notes, *fit.data.notes, *(f"test data: {note}" for note in tested))

    def _say_what_was_decided(self) -> None:
        notes = self.notes()
        if not set(notes) <= set(self._said):
            self.show_notes()
        self._said = notes

    def show_notes(self) -> None:
        study = self._workspace.study
        text = "; ".join(self.notes()) or "the table was read as it stands"
        can_reread = study is not None and (study.table.path is not None or study.table.pasted)
        actions = [("Change…", self.preview)] if can_reread else []
        self._workspace.report(f"{text[0].upper()}{text[1:]}.", Level.NOTE, *actions)
