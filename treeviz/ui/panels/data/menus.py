"""The menus that change columns' types and roles."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from treeviz.engine.data.dataset import Task
from treeviz.engine.data.flags import Flag
from treeviz.engine.data.levels import natural_order
from treeviz.engine.data.summary import KIND_NAMES, Role
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.wording import counted
from treeviz.ui.panels.data import edits
from treeviz.ui.panels.data.columns import Entry
from treeviz.ui.panels.data.order import MOST_LEVELS, OrderDialog
from treeviz.ui.widgets.controls import add_choice
from treeviz.ui.workspace import Workspace


def _ask_order(workspace: Workspace, owner: QWidget, field: Field) -> None:
    dialog = OrderDialog(
        owner, field.name, field.levels if field.kind is Kind.ORDERED else natural_order(field.levels)
    )
    dialog.accepted.connect(lambda: edits.set_order(workspace, field.name, dialog.order()))
    workspace.turns.open(dialog)


def _add_level_actions(menu: QMenu, workspace: Workspace, owner: QWidget, entry: Entry) -> None:
    field = entry.column.field
    if 1 < len(field.levels) <= MOST_LEVELS:
        menu.addAction("Order the levels…", partial(_ask_order, workspace, owner, field))
    if entry.summary and entry.summary.can_merge:
        menu.addAction(
            "Merge spellings that differ in case", partial(edits.set_merged, workspace, field.name, True)
        )
    elif field.notation.aliases and not (entry.column.cells and entry.column.cells.labels):
        menu.addAction("Keep all spellings apart", partial(edits.set_merged, workspace, field.name, False))


def add_type_actions(menu: QMenu, workspace: Workspace, owner: QWidget, entries: Sequence[Entry]) -> None:
    names, kinds = [entry.column.name for entry in entries], {entry.column.field.kind for entry in entries}
    for kind, text in KIND_NAMES.items():
        add_choice(menu, text.capitalize(), kinds == {kind}, partial(edits.set_kind, workspace, names, kind))
    if len(entries) == 1:
        menu.addSeparator()
        _add_level_actions(menu, workspace, owner, entries[0])


def add_role_actions(menu: QMenu, workspace: Workspace, entries: Sequence[Entry]) -> None:
    names, roles = [entry.column.name for entry in entries], {entry.role for entry in entries}
    for role in Role if len(entries) == 1 else (Role.PREDICTOR, Role.IGNORED):
        add_choice(menu, role.capitalize(), roles == {role}, partial(edits.set_role, workspace, names, role))


def add_target_actions(menu: QMenu, workspace: Workspace, owner: QWidget, target: Entry) -> None:
    task = workspace.study.roles.task if workspace.study else None
    for each, text in ((Task.CLASSIFICATION, "Predict a class"), (Task.REGRESSION, "Predict a number")):
        add_choice(menu, text, each is task, partial(edits.set_task, workspace, each), each.capitalize())
    _add_level_actions(menu, workspace, owner, target)


def add_bulk_actions(menu: QMenu, workspace: Workspace, listed: Sequence[Entry]) -> None:
    """For the columns that the search has left in the list."""

    def add(text: str, entries: Sequence[Entry], role: Role) -> None:
        names = [entry.column.name for entry in entries]
        action = menu.addAction(
            text.format(counted(len(names), "column")), partial(edits.set_role, workspace, names, role)
        )
        action.setEnabled(bool(names))

    used = [entry for entry in listed if entry.role is Role.PREDICTOR]
    safe = [entry for entry in listed if entry.role is Role.IGNORED and entry.flag in (None, Flag.LEAK)]
    gappy = [entry for entry in used if entry.summary and 2 * entry.summary.missing > entry.summary.rows]
    add("Use all that are listed", safe, Role.PREDICTOR)
    if workspace.study and len(used) < len(workspace.study.roles.predictors):
        add("Leave out all that are listed", used, Role.IGNORED)
        others = set(workspace.study.roles.predictors) - {entry.column.name for entry in listed}
        menu.addAction(
            "Leave out all others", partial(edits.set_role, workspace, sorted(others), Role.IGNORED)
        ).setEnabled(bool(used))
    for text, entries in (
        ("Leave out {} with a warning", [entry for entry in used if entry.flag]),
        ("Leave out {} with over half missing", gappy),
    ):
        if entries:
            add(text, entries, Role.IGNORED)
