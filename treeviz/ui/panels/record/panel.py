"""The Record panel: one record's path, what-if, and the smallest change."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QVBoxLayout, QWidget

from treeviz.engine.explain.counterfactual import Counterfactual, Direction, Goal, counterfactual
from treeviz.engine.explain.phrases import outcome_text
from treeviz.engine.explain.scale import Scale, scale_of
from treeviz.engine.explain.trace import Trace, trace
from treeviz.engine.fitting import Fit, Shown
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.watch import Watch
from treeviz.engine.wording import counted
from treeviz.ui import theme
from treeviz.ui.panels.record.change import ChangeBox
from treeviz.ui.panels.record.header import Header
from treeviz.ui.panels.record.others import HeldOut, WholeModel, judgement
from treeviz.ui.panels.record.steps import StepList
from treeviz.ui.panels.record.values import ValuesFold
from treeviz.ui.selection import Record
from treeviz.ui.widgets.outcome import outcome_colour
from treeviz.ui.widgets.pane import MARGIN, Pane
from treeviz.ui.widgets.text import button, label, named, row
from treeviz.ui.workspace import Workspace

_PATIENCE = 80  # milliseconds for which an old answer stays, so that a quick one does not flicker


@dataclass(frozen=True, eq=False)
class _Answer:
    record: Record
    found: Counterfactual | None


class RecordPanel(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        named(self, "record_panel", "Record")
        self._selection = selection = workspace.selection
        self._path: Trace | None = None
        self._answer: _Answer | None = None
        self._scales: dict[str, Scale] = {}
        self._goal: str | Direction | None = None  # a class by its name, which outlives a refit
        self._locked: frozenset[str] = frozenset()
        self._header, self._steps, self._change = Header(workspace), StepList(), ChangeBox()
        self._whole, self._held_out, self._values = WholeModel(workspace), HeldOut(workspace), ValuesFold()
        self._blend = named(label(role="small", wrap=True), "record_blend", "")
        self._restore = named(
            button("Restore the row’s own values", self._header.restore, "link"), "record_restore", "Restore"
        )
        self._late = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._late.timeout.connect(self._say_searching)
        self._first = named(
            button("Trace the first row", self._header.first_row, "link"), "first_record", "First row"
        )
        self._hint, self._body = QWidget(), QWidget()
        self._lay_out()
        self._header.stepped.connect(self._step_by)
        self._steps.step_chosen.connect(self._go_to_step)
        for source in (self._steps, self._values):
            source.changed.connect(self._change_value)
        for box in (self._change, self._values):
            box.lock_set.connect(self._lock)
        self._values.outdated.connect(self._show_values_soon)
        self._change.unlocked.connect(partial(self._set_locked, ()))
        self._change.goal_chosen.connect(self._aim)
        self._change.tried.connect(self._try)
        workspace.opened.connect(self._forget)
        workspace.keep("locked", lambda: sorted(self._locked), self._set_locked)
        self.follow(selection.record_changed, selection.step_changed, selection.rows_changed)

    def _lay_out(self) -> None:
        new = named(button("Type a new record", self._header.new_record, "link"), "new_record", "New record")
        hint, body, layout = QVBoxLayout(self._hint), QVBoxLayout(self._body), QVBoxLayout(self)
        hint.addWidget(
            label("Click a row in the Records tab to see its path, step by step.", "small", wrap=True)
        )
        hint.addLayout(row(self._first, new, None, spacing=14))
        for widget in (
            self._whole,
            self._steps,
            self._blend,
            self._restore,
            self._change,
            self._held_out,
            self._values,
        ):
            body.addWidget(widget)
        for part in (self._header, self._hint, self._body):
            layout.addWidget(part)
        layout.addStretch(1)
        for each in (hint, body, layout):
            each.setContentsMargins(0, 0, 0, 0)
            each.setSpacing(8)
        body.setSpacing(10)
        layout.setContentsMargins(MARGIN, 0, MARGIN, 8)

    def refresh(self) -> None:
        fit, shown, record = self.workspace.fit, self.workspace.shown, self._selection.record
        path = trace(shown.model, record.values) if shown and record else None
        self._answer = None
        if path is not None and not self._steps.make_room(len(path.steps)):
            self.invalidate()
            return
        traced = fit is not None and record is not None
        self._hint.setVisible(fit is not None and not traced)
        self._first.setVisible(fit is not None and bool(fit.data or fit.test))
        self._body.setVisible(traced)
        self._path = path
        self._header.refresh(can_step=bool(self._path and self._path.steps))
        for widget in (self._steps, self._change, self._blend):
            widget.setVisible(self._path is not None)
        self._whole.refresh()
        self._held_out.refresh()
        if fit is None or record is None:
            return
        self._restore.setVisible(bool(record.edited) and record.source is not None)
        self._show_values()
        if shown is None or record.source is None:  # its values are then the only way to ask "what if"
            self._values.open_once()
        if shown is not None and self._path is not None:
            self._show_path(fit, shown, record, self._path)
            self._ask(fit, shown, record, self._path)
            if self._selection.step is not None:
                QTimer.singleShot(0, self._steps, self._steps.reveal_next)  # once the steps are laid out

    def _show_values_soon(self) -> None:
        self.workspace.turns.queue(self._show_values)

    def _show_values(self) -> None:
        fit, shown, record = self.workspace.fit, self.workspace.shown, self._selection.record
        if fit is not None and record is not None:
            used = set(shown.model.used_columns) if shown and shown.model is fit.model else set()
            self._values.show_values(
                fit.data.schema.predictors, used, record, self._locked if shown else None
            )

    def _show_path(self, fit: Fit, shown: Shown, record: Record, path: Trace) -> None:
        model, step = shown.model, self._selection.step
        taken = len(path.steps) if step is None else min(step, len(path.steps))
        scales = {
            c: self._scales[f.name] for c, f in enumerate(model.schema.predictors) if f.name in self._scales
        }
        self._steps.show_path(model, path, record, taken, scales)
        done = taken == len(path.steps)
        self._blend.setText(
            f"A blend of {counted(len(path.leaves), 'leaf', 'leaves')}; the heaviest path is shown."
        )
        self._blend.setVisible(done and len(path.leaves) > 1)
        self._change.setVisible(done)
        if not done:
            node = path.path[taken]
            so_far = outcome_text(model.schema, model.tree.output[node], model.predictions[node])
            self._steps.show_outcome("?", theme.palette().faint, f"so far: {so_far}")
            return
        text = outcome_text(model.schema, path.output, path.prediction)
        verdict = judgement(fit, record, path.prediction) if model is fit.model else (shown.title, "small")
        self._steps.show_outcome(text, outcome_colour(model, path.prediction), *verdict)

    def _goal_for(self, model: TreeModel, now: float) -> Goal:
        classes = model.schema.classes
        if classes:
            return (
                classes.index(self._goal)
                if self._goal in classes and self._goal != classes[int(now)]
                else None
            )
        if isinstance(self._goal, Direction):
            return self._goal
        return Direction.HIGHER if now <= model.tree.output[0, 0] else Direction.LOWER

    def _ask(self, fit: Fit, shown: Shown, record: Record, path: Trace) -> None:
        model, goal = shown.model, self._goal_for(shown.model, path.prediction)
        locked = {
            c: field.name for c, field in enumerate(model.schema.predictors) if field.name in self._locked
        }
        self._change.show_question(model.schema, path.prediction, goal, locked.values(), model is fit.model)
        self._late.start()
        self.workspace.request(
            "shown:smallest-change",
            partial(_search, fit, model, record, path, goal, tuple(locked)),
            self._answered,
            on_partial=self._measured,
            on_error=self._give_up,
        )

    def _measured(self, scales: dict[str, Scale]) -> None:
        fit, shown, record = self.workspace.fit, self.workspace.shown, self._selection.record
        known, self._scales = self._scales, scales
        if scales != known and fit and shown and record and self._path and not self.is_stale:
            self._show_path(fit, shown, record, self._path)

    def _answered(self, answer: _Answer) -> None:
        if self.workspace.fit is not None and not self.is_stale:
            self._late.stop()
            self._answer, schema = answer, self.workspace.fit.data.schema
            locked = any(field.name in self._locked for field in schema.predictors)
            self._change.show_answer(schema, answer.record, answer.found, locked)

    def _give_up(self, why: str) -> None:
        self._late.stop()
        self._change.show_note(why)

    def _say_searching(self) -> None:
        self._change.show_note("Searching…")

    def _try(self) -> None:
        if self._answer is not None and self._answer.found is not None and not self.is_stale:
            record = self._answer.record
            for change in self._answer.found.changes:
                record = record.with_value(change.column, change.new)
            self._selection.select_record(record)

    def _change_value(self, column: int, value: float, unseen: str) -> None:
        if self._selection.record is not None and not math.isinf(value):
            self._selection.select_record(self._selection.record.with_value(column, value, unseen))

    def _step_by(self, way: int) -> None:
        """From the end, a step down starts again at the root."""
        self.catch_up()
        if self._path is not None:
            total, step = len(self._path.steps), self._selection.step
            self._go_to_step(max(0, (total if step is None else step) + way) % (total + 1))

    def _go_to_step(self, step: int) -> None:
        if self._path is not None and not self.is_stale:
            self._selection.select_node(self._path.path[step])
            self._selection.go_to_step(step)

    def _aim(self, goal: Goal) -> None:
        assert self.workspace.fit is not None
        self._goal = self.workspace.fit.data.schema.classes[goal] if isinstance(goal, int) else goal
        self.invalidate()

    def _lock(self, name: str, locked: bool) -> None:
        self._set_locked(self._locked | {name} if locked else self._locked - {name})

    def _set_locked(self, names: Iterable[str]) -> None:
        self._locked = frozenset(map(str, names))
        self.invalidate()

    def _forget(self) -> None:
        self._goal, self._locked, self._scales = None, frozenset(), {}


def _search(
    fit: Fit, model: TreeModel, record: Record, path: Trace, goal: Goal, locked: tuple[int, ...], watch: Watch
) -> _Answer:
    scales = {}
    for column in {step.column for step in path.steps} if len(fit.data) else ():
        watch.check()
        scales[model.schema.predictors[column].name] = scale_of(fit.data, column)
    watch.partial(scales)
    return _Answer(
        record, counterfactual(model, record.values, fit.data, goal=goal, locked=locked, watch=watch)
    )
