"""The box that gives the smallest change to a record, with its goal and its locked columns."""

from collections.abc import Collection
from functools import cache, partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QMenu, QToolButton, QVBoxLayout

from treeviz.assets import resource
from treeviz.diagram.reading_order import left_to_right
from treeviz.engine.data.dataset import Schema
from treeviz.engine.explain.counterfactual import Counterfactual, Direction, Goal
from treeviz.engine.explain.phrases import change_text, outcome_text
from treeviz.engine.wording import listed
from treeviz.ui.selection import Record
from treeviz.ui.widgets.text import (
    ElidedLabel,
    button,
    clear,
    label,
    menu_button,
    menu_text,
    named,
    row,
    tooltip,
)

_MOST_LISTED = 12


@cache
def _lock_icon() -> QIcon:
    icon = QIcon(str(resource("icons", "unlock.svg")))
    icon.addFile(str(resource("icons", "lock.svg")), state=QIcon.State.On)
    return icon


class LockButton(QToolButton):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setIcon(_lock_icon())
        self.setIconSize(QSize(13, 13))
        self.setProperty("role", "tight")
        self.stand_for(name)

    def stand_for(self, name: str) -> None:
        self.setToolTip(tooltip(f"Lock {name}, so that the smallest change leaves it as it is"))
        named(self, f"lock_{name}", f"Lock {name}")


class ChangeBox(QFrame):
    goal_chosen = Signal(object)
    lock_set = Signal(str, bool)
    unlocked = Signal()
    tried = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "callout")
        self._goals: dict[Goal, str] = {}
        self._goal: Goal = None
        self._title = named(label(role="accent", wrap=True), "change_title", "")
        self._goal_button = named(
            menu_button("Goal", self._fill_goals), "change_goal", "What the change should give"
        )
        self._lines = QVBoxLayout()
        self._lines.setSpacing(1)
        self._then = named(label(role="small", wrap=True), "change_outcome", "")
        self._try = named(button("Try it", self.tried.emit, "link"), "change_try", "Make this change")
        self._locked = named(ElidedLabel(role="small"), "change_locked", "")
        self._unlock = named(
            button("Unlock", self.unlocked.emit, "link"), "change_unlock", "Unlock all columns"
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 10, 8)
        layout.setSpacing(1)
        layout.addLayout(first := row(self._title, self._goal_button, spacing=2))
        first.setStretch(0, 1)
        layout.addLayout(self._lines)
        layout.addLayout(last := row(self._then, self._try))
        last.setStretch(0, 1)
        layout.addLayout(row(self._locked, None, self._unlock))

    def show_question(
        self, schema: Schema, now: float, goal: Goal, locked: Collection[str], whole: bool
    ) -> None:
        """`whole` is false when the tree on screen is only a part of the model, or a fold's."""
        if schema.classes:
            others: dict[Goal, str] = {code: name for code, name in enumerate(schema.classes) if code != now}
            self._goals = {None: "Any other class", **others}
            verb = "flips" if goal is None else "turns"
        else:
            self._goals = {Direction.HIGHER: "A higher prediction", Direction.LOWER: "A lower prediction"}
            verb = "raises" if goal is Direction.HIGHER else "lowers"
        self._goal, what = goal, "it" if whole else "this tree"
        aim = f"gives {schema.classes[goal]}" if isinstance(goal, int) else f"{verb} {what}"
        self._title.setText(f"Smallest change that {aim}")
        self._title.setToolTip(
            tooltip(f"{self._title.text()}: the fewest columns, then the least shift in percentiles")
        )
        self._goal_button.setVisible(len(schema.classes) != 2)
        self._locked.setText(f"Locked: {listed(sorted(locked))}")
        for widget in (self._locked, self._unlock):
            widget.setVisible(bool(locked))

    def show_answer(self, schema: Schema, record: Record, found: Counterfactual | None, locked: bool) -> None:
        self.show_note("None does, with these columns locked." if locked else "None does.")
        if found is None:
            return
        for place, change in enumerate(found.changes[:_MOST_LISTED]):
            name = schema.predictors[change.column].name
            words = change_text(change, schema.predictors, record.unseen.get(change.column))
            text = label(left_to_right(words), wrap=True)
            text.setToolTip(tooltip(text.text()))
            lock = LockButton(name)
            lock.toggled.connect(partial(self.lock_set.emit, name))
            self._lines.addLayout(line := row(named(text, f"change_{place}", ""), lock))
            line.setStretch(0, 1)
        if len(found.changes) > _MOST_LISTED:
            self._lines.addWidget(label(f"and {len(found.changes) - _MOST_LISTED:,} more columns"))
        doubt = "" if found.exact else ". With so many values missing, a smaller change may exist."
        self._then.setText(
            left_to_right(f"then: {outcome_text(schema, found.output, found.prediction)}{doubt}")
        )
        self._try.show()

    def show_note(self, text: str) -> None:
        clear(self._lines)
        self._then.setText(text)
        self._try.hide()

    def _fill_goals(self, menu: QMenu) -> None:
        for goal, name in self._goals.items():
            action = menu.addAction(menu_text(name), partial(self.goal_chosen.emit, goal))
            action.setCheckable(True)
            action.setChecked(goal == self._goal)
