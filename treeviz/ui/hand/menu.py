"""A node's context menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from treeviz.engine.editing import operations
from treeviz.ui.hand.commands import apply, editable_fit, grow
from treeviz.ui.workspace import Workspace


def add_node_actions(menu: QMenu, workspace: Workspace, node: int) -> None:
    from treeviz.ui.exports import export_node_records
    from treeviz.ui.hand.dialog import split_by_hand
    from treeviz.ui.hand.naming import name_node

    workspace.shown_changed.connect(menu.close)  # in another tree, the number would mean another node
    if (fit := editable_fit(workspace)) is not None and fit.shown is not None:
        model = fit.shown.model
        do, ask = partial(apply, workspace, fit), partial(grow, workspace, fit)
        menu.addAction("Split here…", lambda: split_by_hand(workspace, node))
        if model.tree.is_leaf[node]:
            menu.addAction("Grow one level", lambda: ask("Grow one level", node, operations.grow_one_level))
        else:
            menu.addAction("Make a leaf", lambda: do("Make a leaf", node, operations.make_leaf))
        menu.addAction("Grow the whole branch", lambda: ask("Grow a branch", node, operations.grow_branch))
        if operations.can_release(fit.study.recipe.edits, model, node):
            menu.addAction("Release the edits here", lambda: do("Release edits", node, operations.release))
        menu.addAction("Name and note…", lambda: name_node(workspace, node))
        menu.addSeparator()
    if workspace.fit is not None and len(workspace.fit.data):
        menu.addAction("Export these records…", lambda: export_node_records(workspace, node))
