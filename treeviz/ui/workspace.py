"""The state that every pane shows, and the only place that submits jobs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from PySide6.QtCore import QObject, Signal

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.data.read import ReadOptions
from treeviz.engine.evaluation.cross_validation import Evaluation, cross_validate
from treeviz.engine.evaluation.nodes import NodeScores, node_scores
from treeviz.engine.fitting import Fit, Shown, fit_study
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.opening import open_study, read_test_table
from treeviz.engine.study import Study
from treeviz.engine.watch import Watch
from treeviz.ui.history import History
from treeviz.ui.jobs import Job, Jobs
from treeviz.ui.reaper import Reaper
from treeviz.ui.selection import RowSet, Selection
from treeviz.ui.turns import Turns

R = TypeVar("R")


class Level(Enum):
    NOTE = auto()
    ERROR = auto()


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    level: Level = Level.ERROR
    actions: tuple[tuple[str, Callable[[], None]], ...] = ()  # buttons: (label, what it does)


class Predictor(Protocol):
    def outputs(self, x: Floats, rows: Ints | None = None) -> Floats: ...
    def decide(self, outputs: Floats) -> Floats | Ints: ...


@dataclass(frozen=True, slots=True)
class Rival:
    """Another model of the same rows, whose regions the Partition pane draws."""

    name: str
    model: Predictor


class Workspace(QObject):
    """`study` is what was asked for, at once. `fit`, then `evaluation` and `scores`, follow it.

    Whenever a signal is emitted, `fit`, `shown`, `scores` and `selection` agree with each other. A change that
    cannot be fitted is reported and withdrawn, so what was on screen stays.
    """

    opened = Signal()  # a new table or project; emitted just before its first `fit_changed`
    study_changed = Signal()
    fit_changed = Signal()
    shown_changed = Signal()  # after every `fit_changed`, and when another tree of the same fit is shown
    evaluation_changed = Signal()  # `evaluation`, `scores` or `evaluation_problem`
    rival_changed = Signal()
    reported = Signal(object)  # a Message
    open_failed = Signal(object, str)  # the path, and why
    pane_requested = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.turns = Turns(self)
        self.jobs = Jobs(self.turns, self)
        self._reaper = Reaper(self)
        self.selection = Selection(self)
        self.history: History | None = None
        self.fit: Fit | None = None
        self.shown: Shown | None = None  # None with no fit, and for a model without trees
        self.evaluation: Evaluation | None = None  # of `fit`; None until it is ready
        self.scores: NodeScores | None = None  # of `shown`
        self.evaluation_problem = ""  # why there is no evaluation, when none is on its way
        self.rival: Rival | None = None
        self._fitted: History | None = None  # the history as it was for `fit`
        self._kept: dict[str, tuple[Callable[[], Any], Callable[[Any], object]]] = {}
        self._view: dict[str, Any] = {}  # saved state for panes that have not been built yet

    @property
    def study(self) -> Study | None:
        return self.history.study if self.history else None

    @property
    def _member(self) -> int:
        return (self.shown and self.shown.member) or 0

    # Asking for work

    def request(
        self,
        channel: str,
        work: Callable[[Watch], R],
        on_done: Callable[[R], None],
        *,
        label: str = "",
        on_partial: Callable[[Any], None] | None = None,
        on_error: Callable[[str], None] | None = None,
        on_cancel: Callable[[], None] | None = None,
        must_finish: bool = False,
    ) -> None:
        """Run `work(watch)` on a worker, in place of the channel's last request. It must hold no QObject.

        The callbacks run on the GUI thread. With a label, the status bar shows progress and Cancel. A channel
        named "fit:…" is dropped when the fit changes, and one named "shown:…" when the shown tree does, so
        their results never speak of an old tree.
        """
        job = Job(
            on_done,
            on_error or self.report,
            on_partial,
            on_cancel,
            label,
            must_finish,
            channel.startswith("fit"),
        )
        self.jobs.submit(channel, work, job)

    def export(self, path: Path, write: Callable[[Path, Watch], object]) -> None:
        """Write a file on a worker, and say when it is there."""
        self.request(
            f"export:{path}",
            partial(write, path),
            lambda _: self.report(f"Saved {path}", Level.NOTE),
            label=f"Writing {path.name}",
        )

    def cancel(self, channel: str) -> None:
        self.jobs.cancel(channel)

    def report(self, text: str, level: Level = Level.ERROR, *actions: tuple[str, Callable[[], None]]) -> None:
        self.reported.emit(Message(text, level, actions))

    # Opening

    def open(
        self,
        make: Callable[[Watch], Study],
        label: str,
        view: Mapping[str, Any] | None = None,
        on_error: Callable[[str], None] | None = None,
    ) -> None:
        """Start afresh on the study that `make` returns, once it has given a model."""
        opened = False

        def accept(fit: Fit) -> None:
            nonlocal opened
            if not opened:
                self.history = History.starting(fit.study)
            fresh, opened = not opened, True
            self._accept(fit, view or {} if fresh else None)

        def fail(message: str) -> None:
            self._withdraw()
            (on_error or self.report)(message)

        work = partial(_open, make)
        self.request(
            "fit", work, accept, label=label, on_partial=accept, on_error=fail, on_cancel=self._withdraw
        )

    def open_study(self, study: Study, view: Mapping[str, Any] | None = None) -> None:
        self.open(lambda _: study, "Growing the tree", view)

    def open_file(self, path: Path, target: str | None = None, options: ReadOptions | None = None) -> None:
        """Open a table or a saved model."""
        make = partial(open_study, path, target, options)
        self.open(make, f"Reading {path.name}", on_error=partial(self.open_failed.emit, path))

    def open_test_file(self, path: Path) -> None:
        def use(test: Any) -> None:
            self.change("Open test data", test=test, test_share=0.0)
            self.pane_requested.emit("records")

        self.request("test-file", partial(read_test_table, path), use, label=f"Reading {path.name}")

    # Changing

    def change(self, text: str, *, gesture: str | None = None, **fields: Any) -> None:
        """Replace fields of the study, as one step of undo named `text`. A slider's moves share a `gesture`."""
        if self.history is not None:
            self._go_to(self.history.pushed(self.history.study.changed(**fields), text, gesture))

    def change_recipe(self, text: str, *, gesture: str | None = None, **fields: Any) -> None:
        if self.study is not None:
            self.change(text, gesture=gesture, recipe=replace(self.study.recipe, **fields))

    def undo(self) -> None:
        if self.history is not None and self.history.undo_text is not None:
            self._go_to(self.history.moved(-1))

    def redo(self) -> None:
        if self.history is not None and self.history.redo_text is not None:
            self._go_to(self.history.moved(1))

    def _go_to(self, history: History) -> None:
        self.history = history
        self.jobs.drop("fit:evaluate")
        self.request(
            "fit",
            partial(fit_study, history.study, before=self.fit, member=self._member),
            self._accept,
            label="Fitting the model",
            on_partial=self._accept,
            on_error=self._refuse,
            on_cancel=self._withdraw,
        )
        self.study_changed.emit()

    def _refuse(self, message: str) -> None:
        self._withdraw()
        self.report(message)

    def _withdraw(self) -> None:
        """Go back to the study of the model that is on screen."""
        self.history = self._fitted
        self.study_changed.emit()
        if self.fit is not None and self.fit.provisional:
            self._not_evaluated("The fit was stopped early, so this first look is not cross-validated.")
        elif self.fit is not None and self.evaluation is None:
            self.evaluate()

    def _accept(self, fit: Fit, view: Mapping[str, Any] | None = None) -> None:
        """Put a fit on screen. A `view` comes only with a study that was just opened."""
        if self.rival is not None and self.fit is not None and fit.data is not self.fit.data:
            self.set_rival(None)
        browsed = self._member if self.fit is not None and self.fit.study is fit.study else 0
        self.jobs.drop_all("fit:", "shown:")
        if (old := self.fit) is not None and old is not fit:
            self._reaper.take(old, self.evaluation, None if old.trainer is fit.trainer else old.trainer)
        self.fit, self.shown, self._fitted = fit, fit.shown, self.history
        self.evaluation, self.scores, self.evaluation_problem = None, None, ""
        self.selection.carry_over(fit, fit.shown, fresh=view is not None)
        if not fit.provisional:
            self.evaluate()
        if view is not None:
            self.opened.emit()
            self.study_changed.emit()
        self.fit_changed.emit()
        self._announce_shown()
        if view is not None:
            self._restore_view(view)
        elif browsed not in (0, self._member):  # chosen while the trees were streaming in
            self.show_member(browsed)

    # Cross-validation

    def evaluate(self) -> None:
        if self.fit is None:
            return
        if self.fit.study.model is not None:
            self._not_evaluated("This model was fitted elsewhere, so it cannot be cross-validated here.")
            return
        self.evaluation_problem = ""
        self.request(
            "fit:evaluate",
            partial(_evaluate, self.fit, self.shown),
            self._evaluated,
            label="Cross-validating",
            on_error=self._not_evaluated,
            on_cancel=partial(self._not_evaluated, "Cross-validation was cancelled."),
        )

    def _evaluated(self, result: tuple[Evaluation, Shown | None, NodeScores | None]) -> None:
        self.evaluation, shown, scores = result
        if shown is self.shown:
            self.scores = scores
        else:
            self._score_nodes()
        self.evaluation_changed.emit()

    def _not_evaluated(self, why: str) -> None:
        self.evaluation_problem = why
        self.evaluation_changed.emit()

    def _score_nodes(self) -> None:
        def use(scores: NodeScores) -> None:
            self.scores = scores
            self.evaluation_changed.emit()

        evaluation, shown = self.evaluation, self.shown
        if evaluation is not None and shown is not None:
            self.request("shown:scores", lambda _: node_scores(evaluation, shown), use)

    # What the scene and the panes show

    def show_member(self, index: int) -> None:
        """Draw one of the model's own trees. Member 0 of a single tree is the tree itself."""
        if (fit := self.fit) is not None and index < len(fit.model.members):
            self.request("fit:show", lambda _: fit.show_member(index), self._show)

    def show_tree(self, model: TreeModel, title: str) -> None:
        """Draw another tree of the same columns, such as a fold's."""
        if (fit := self.fit) is not None:
            self.request("fit:show", lambda _: fit.show(model, title), self._show)

    def _show(self, shown: Shown) -> None:
        assert self.fit is not None
        self.jobs.drop_all("shown:")
        self.shown, self.scores = shown, None
        self.selection.carry_over(self.fit, shown)
        self._score_nodes()
        self._announce_shown()

    def _announce_shown(self) -> None:
        self.shown_changed.emit()
        self.evaluation_changed.emit()
        self.selection.announce()

    def list_rows(self, rows: RowSet) -> None:
        """List these rows in the Records pane, and bring it forward."""
        self.selection.list_rows(rows)
        self.pane_requested.emit("records")

    def set_rival(self, rival: Rival | None) -> None:
        self.rival = rival
        self.rival_changed.emit()

    # The view, as a project keeps it

    def keep(self, name: str, save: Callable[[], Any], restore: Callable[[Any], object]) -> None:
        """Have projects keep some view state, as JSON values. `restore` runs after the project's first fit."""
        self._kept[name] = save, restore
        if name in self._view:
            self._restore(name)

    def view_state(self) -> dict[str, Any]:
        return {**self._view, **{name: save() for name, (save, _) in self._kept.items()}}

    def _restore_view(self, view: Mapping[str, Any]) -> None:
        self._view = dict(view)
        for name in [name for name in self._kept if name in view]:
            self._restore(name)

    def _restore(self, name: str) -> None:
        try:
            self._kept[name][1](self._view.pop(name))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
            self.report(f"The project’s saved view ({name}) is damaged and was left out.")


def _open(make: Callable[[Watch], Study], watch: Watch) -> Fit:
    return fit_study(make(watch.part(0, 0.6)), watch.part(0.6, 1))


def _evaluate(
    fit: Fit, shown: Shown | None, watch: Watch
) -> tuple[Evaluation, Shown | None, NodeScores | None]:
    evaluation = cross_validate(fit.trainer, fit.study.recipe, fit.study.scheme, watch)
    return evaluation, shown, None if shown is None else node_scores(evaluation, shown)
