"""The Export menu's entries for everything but pictures."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMenu, QWidget

from treeviz.engine.errors import TreevizError
from treeviz.engine.files import write_text
from treeviz.engine.fitting import Fit, Shown, Source
from treeviz.engine.models.storage import save_model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.watch import Watch
from treeviz.ui.widgets.files import ask_to_save
from treeviz.ui.widgets.saving import TABLE_FILTERS
from treeviz.ui.workspace import Workspace

# Each writer imports its exporter when it runs, on a worker, so that none of them slows the launch.
Writer = Callable[[Path, Watch], None]

_CODE = {
    ".sql": ("SQL", "SQL query (*.sql)", "One SELECT that adds the prediction to a table called data"),
    ".py": ("Python function", "Python module (*.py)", "predict(record), needing only the standard library"),
    ".dot": ("Graphviz", "Graphviz DOT (*.dot)", "The tree in the DOT language"),
}


def add_export_actions(menu: QMenu, workspace: Workspace) -> None:
    """Each entry exports what is on screen when it is chosen."""
    fit = workspace.fit
    is_tree = fit is not None and isinstance(fit.model, TreeModel)
    has_rows = fit is not None and len(fit.data) > 0

    def add(name: str, text: str, tip: str, act: Callable[[Workspace], None], enabled: bool = True) -> None:
        action = menu.addAction(text)
        action.setObjectName(f"export_{name}")
        action.setToolTip(tip)
        action.setEnabled(fit is not None and enabled)
        action.triggered.connect(lambda: act(workspace))

    add("report", "Report…", "Data, settings, tree, held-out results and rules, as HTML or PDF", _report)
    add("rules", "Rules…", "As text, or as a table with one row for each leaf", _rules)
    menu.addSeparator()
    tip = "Each row with its prediction, leaf, probabilities and rule"
    add("scored", "Scored training rows…", tip, partial(_scored, Source.TRAINING), has_rows)
    add("scored_test", "Scored test rows…", tip, partial(_scored, Source.TEST), bool(fit and fit.test))
    has_node = has_rows and workspace.selection.node is not None
    add("node", "Selected node’s records…", "The training rows that reach it, scored", _selected, has_node)
    menu.addSeparator()
    for suffix, (text, _, tip) in _CODE.items():
        why_not = "Only for a single tree. Export this model’s rules or scored rows instead."
        add(suffix[1:], f"{text}…", tip if is_tree else why_not, partial(_code, suffix), is_tree)
    add("model", "Model file…", "For “treeviz predict” and treeviz.load", _model)
    add(
        "refit",
        "Code to refit this model…",
        "The command line and Python that make it again",
        _refit,
        has_rows,
    )


def _window(workspace: Workspace) -> QWidget:
    parent = workspace.parent()
    return parent if isinstance(parent, QWidget) else QApplication.topLevelWidgets()[0]


def _fit(workspace: Workspace) -> Fit:
    if workspace.fit is None or workspace.fit.provisional:
        raise TreevizError("The model is not finished. Export it once the fit has ended.")
    return workspace.fit


def _ask(workspace: Workspace, title: str, what: str, filters: Sequence[str], write: Writer) -> None:
    stem = f"{Path(_fit(workspace).study.table.name).stem} {what}"
    ask_to_save(_window(workspace), title, stem, filters, partial(workspace.export, write=write))


def _names(fit: Fit) -> dict[int, str]:
    return {node: edit.name for node, edit in fit.shown.edits.items() if edit.name} if fit.shown else {}


def _report(workspace: Workspace) -> None:
    fit, evaluation = _fit(workspace), workspace.evaluation

    def write(path: Path, watch: Watch) -> None:
        from treeviz.ui.report import write_report

        write_report(fit, path, evaluation, watch)

    _ask(workspace, "Export a report", "report", ("Web page (*.html)", "PDF document (*.pdf)"), write)


def _rules(workspace: Workspace) -> None:
    fit = _fit(workspace)

    def write(path: Path, watch: Watch) -> None:
        from treeviz.engine.export.text import write_rules

        write_rules(fit.model, path, _names(fit), watch)

    tables = TABLE_FILTERS if isinstance(fit.model, TreeModel) else ()
    _ask(workspace, "Export the rules", "rules", ("Text (*.txt)", *tables), write)


def _code(suffix: str, workspace: Workspace) -> None:
    fit = _fit(workspace)

    def write(path: Path, _: Watch) -> None:
        from treeviz.engine.export.dot import dot_text
        from treeviz.engine.export.text import CODE_FORMATS, single_tree

        named = suffix == ".dot"
        write_text(
            path,
            dot_text(single_tree(fit.model, "DOT"), _names(fit))
            if named
            else CODE_FORMATS[suffix](fit.model),
        )

    _ask(workspace, f"Export as {_CODE[suffix][0]}", "tree", _CODE[suffix][1:2], write)


def _model(workspace: Workspace) -> None:
    model = _fit(workspace).model
    _ask(
        workspace,
        "Export the model",
        "model",
        ("treeviz model (*.json)",),
        lambda path, _: save_model(model, path),
    )


def _scored(source: Source, workspace: Workspace) -> None:
    write = partial(_write_scored, _fit(workspace), source)
    _ask(workspace, f"Export the scored {source} rows", f"{source} scored", TABLE_FILTERS, write)


def _write_scored(fit: Fit, source: Source, path: Path, watch: Watch) -> None:
    from treeviz.engine.data.conform import conform
    from treeviz.engine.export.scored import write_scored

    data = fit.rows(source)
    if source is Source.TRAINING and (fit.test is None or fit.study.test is not None):
        # Rows that were left out of training, for want of a target, are the ones most worth scoring.
        data = conform(fit.study.table, fit.model.schema, fit.model.used_columns)
    write_scored(fit.model, data, path, rule=isinstance(fit.model, TreeModel), watch=watch)


def _selected(workspace: Workspace) -> None:
    if workspace.selection.node is not None:
        export_node_records(workspace, workspace.selection.node)


def export_node_records(workspace: Workspace, node: int) -> None:
    """Ask where to save the training rows at a node of the tree on screen, scored by that tree."""
    fit, shown = _fit(workspace), workspace.shown
    if shown is not None:
        write = partial(_write_node, fit, shown, node)
        _ask(workspace, "Export the node’s records", shown.node_name(node), TABLE_FILTERS, write)


def _write_node(fit: Fit, shown: Shown, node: int, path: Path, watch: Watch) -> None:
    from treeviz.engine.export.scored import write_scored

    rows = fit.data.take(shown.routes[Source.TRAINING].rows_in(node))
    write_scored(shown.model, rows, path, rule=True, watch=watch)


def _refit(workspace: Workspace) -> None:
    from treeviz.ui.project_refit import RefitDialog

    RefitDialog(workspace, _fit(workspace).study, _window(workspace)).open()
