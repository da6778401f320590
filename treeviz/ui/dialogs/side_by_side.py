"""Two trees side by side, with one selection of records and a list of those on which they disagree."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QSplitter, QWidget

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.data.conform import conform
from treeviz.engine.data.dataset import Task
from treeviz.engine.evaluation.cross_validation import cross_validate
from treeviz.engine.evaluation.disagreement import Disagreement, disagreement
from treeviz.engine.evaluation.nodes import NodeScores, node_scores
from treeviz.engine.evaluation.results import settings_text
from treeviz.engine.fitting import Fit, Source
from treeviz.engine.learners.registry import ALGORITHMS, DEFAULT_ALGORITHM
from treeviz.engine.models.model import Model
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.recipe import Recipe
from treeviz.engine.watch import Watch
from treeviz.engine.wording import figure, percent
from treeviz.ui.dialogs.tree_side import SettingsForm, TreeSide, record_series
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.selection import Record, RowSet
from treeviz.ui.widgets.controls import column
from treeviz.ui.widgets.pane import MARGIN, Pane, scrolling
from treeviz.ui.widgets.table import ResultTable
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row
from treeviz.ui.workspace import Workspace

_CHANNELS = ("fit:sides", "fit:sides-errors", "fit:sides-rows")
_MOST_SORTED = 5_000  # sorting the list is done on the GUI thread

Held = tuple[str, NodeScores | None]  # a model's held-out error in words, and its nodes'


@dataclass(frozen=True, eq=False)
class _Listed:
    """The selected rows, as the two trees and the list show them."""

    rows: Ints
    flows: list[Floats | None]
    text: str


def _compare(fit: Fit, other: Recipe, source: Source, watch: Watch) -> Disagreement:
    model, data = fit.trainer.train(other, watch, scheme=fit.study.scheme), fit.rows(source)
    if source is Source.TEST and fit.study.test is not None:
        needed = sorted({*model.used_columns, *fit.model.used_columns})
        data = conform(fit.study.test, fit.data.schema, needed=needed)
    return disagreement(fit.model, model, data, watch)


def _held_out(fit: Fit, recipes: tuple[Recipe, Recipe], models: list[Model], watch: Watch) -> list[Held]:
    found: list[Held] = []
    for index, (recipe, model) in enumerate(zip(recipes, models, strict=True)):
        evaluation = cross_validate(
            fit.trainer, recipe, fit.study.scheme, watch.part(index / 2, index / 2 + 0.5)
        )
        numbers = model.schema.task is Task.REGRESSION
        text = f"RMSE {figure(evaluation.error**0.5)}" if numbers else f"error {percent(evaluation.error, 1)}"
        scores = node_scores(evaluation, fit.show(model)) if isinstance(model, TreeModel) else None
        found.append((f"held-out {text}", scores))
    return found


def _list(
    compared: Disagreement, node: tuple[int, int] | None, disputed: bool, names: tuple[str, str], _: Watch
) -> _Listed:
    routes = None if node is None else compared.sides[node[0]].routes
    chosen = compared.data.rows if node is None or routes is None else routes.rows_in(node[1])
    rows = compared.among(chosen) if disputed else chosen
    drawn = rows if node is None else chosen
    lit = len(drawn) and (disputed or node is not None)
    return _Listed(
        rows, [side.flows(drawn) if lit else None for side in compared.sides], compared.text(chosen, names)
    )


class SideBySide(Pane):
    """On the left, the window's own model; on the right, another recipe's model of the same rows."""

    def __init__(self, workspace: Workspace, other: Recipe, dialog: QDialog) -> None:
        super().__init__(workspace)
        # From the outside in, since a widget that gets a new parent restyles all that it holds.
        dialog.setLayout(column(self))
        self.setLayout(column(halves := QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)))
        halves.addWidget(above := QWidget())
        halves.addWidget(below := QWidget())
        trees = QSplitter(above, childrenCollapsible=False)
        self.other, self.is_open = other, True
        self.compared: Disagreement | None = None
        self._target = workspace.fit.data.schema.target if workspace.fit else None
        self._node: tuple[int, int] | None = None  # the side, and the node in its tree
        self._key: tuple[int, int] | None = None  # the side, and what the node is known by across refits
        self._listed: _Listed | None = None
        self._source = Source.TRAINING

        self._title = label(role="heading")
        self._algorithm = named(QComboBox(), "other_algorithm", "The right tree’s algorithm")
        for name, title in ALGORITHMS.items():
            self._algorithm.addItem(title, name)
        self._algorithm.currentIndexChanged.connect(self._choose_algorithm)
        self._form = SettingsForm()
        self._form.edited.connect(self._set)
        self._settings = scrolling(self._form)
        self._settings.setFixedWidth(264)
        self._settings.hide()
        fold = named(button("Settings", self._toggle_settings, "link"), "other_settings", "Its settings")
        self._adopt = named(button("Use this one", self._swap, "link"), "use_other", "Use the right model")
        self._adopt.setToolTip("Make it the main window’s model. The two change places.")
        self.sides = (
            TreeSide(workspace, "left", self._title, label("as in the main window", "muted"), None),
            TreeSide(workspace, "right", self._algorithm, fold, None, self._adopt),
        )
        for index, side in enumerate(self.sides):
            trees.addWidget(side)
            side.view.node_selected.connect(partial(self._select_node, index))
            side.view.selection_cleared.connect(self._select_all)
        trees.setSizes([10_000, 10_000])
        above.setLayout(row(trees, self._settings, spacing=0))
        self._make_list(below)
        halves.setSizes([7_000, 3_000])
        workspace.fit_changed.connect(self._forget)
        workspace.selection.record_changed.connect(self._light_record)
        self.follow(workspace.fit_changed)

    def _make_list(self, below: QWidget) -> None:
        self._scope = named(label(role="strong"), "selected_rows", "The selected rows")
        self._verdict = named(ElidedLabel(), "disagreement", "How often they disagree")
        self._everything = named(button("All rows", self._select_all, "link"), "all_rows", "Select all rows")
        self._disputed = named(QCheckBox("Only where they disagree"), "disputed", "Only disputed rows")
        self._disputed.setChecked(True)
        self._disputed.toggled.connect(self._list_rows)
        self._test = named(QCheckBox("Test rows"), "test_rows", "Compare on the test rows")
        self._test.toggled.connect(self.invalidate)
        self.table = ResultTable("disagreements", "The selected records, with both predictions")
        self.table.chosen.connect(self._trace)
        show = named(button("Show in Records", self._show_in_records, "link"), "show_rows", "Show in Records")
        line = row(
            self._scope, self._everything, self._verdict, None, self._test, self._disputed, show, spacing=12
        )
        below.setLayout(lines := column(line, self.table, spacing=6))
        lines.setContentsMargins(MARGIN, 8, MARGIN, 8)

    def come_forward(self) -> None:
        if not self.is_open:
            return
        window = self.window()
        with self.workspace.turns.crowded():
            window.show()
        window.raise_()
        window.activateWindow()

    # The two models

    def set_other(self, other: Recipe) -> None:
        self.other = other
        self.invalidate()

    def _choose_algorithm(self) -> None:
        if (fit := self.workspace.fit) is not None:
            other = self.other.for_another_algorithm(self._algorithm.currentData(), fit.data.schema.task)
            self.set_other(replace(other, chosen_by=None))

    def _set(self, name: str, value: Any) -> None:
        self.set_other(replace(self.other.setting(name, value), chosen_by=None))

    def _toggle_settings(self) -> None:
        self._settings.setVisible(not self._settings.isVisible())

    def _swap(self) -> None:
        if (fit := self.workspace.fit) is not None:
            self.other, wanted = fit.study.recipe, self.other
            self.workspace.change(f"Use {ALGORITHMS[wanted.algorithm]} from the comparison", recipe=wanted)

    def _forget(self) -> None:
        self.compared = self._listed = None

    def refresh(self) -> None:
        fit = self.workspace.fit
        if fit is None:
            return
        if fit.data.schema.target != self._target:
            self._target, self.other = (
                fit.data.schema.target,
                self.other.for_another_target(fit.data.schema.task),
            )
        self.other = replace(self.other, seed=fit.study.recipe.seed)  # so that both meet the same folds
        self._title.setText(ALGORITHMS.get(fit.model.algorithm, fit.model.algorithm))
        with QSignalBlocker(self._algorithm):
            self._algorithm.setCurrentIndex(self._algorithm.findData(self.other.algorithm))
        self._form.show_recipe(self.other, fit.data.schema, {})
        self._test.setVisible(fit.test is not None)
        source = Source.TEST if self._test.isChecked() and fit.test is not None else Source.TRAINING
        self._stop()
        self.workspace.request(
            _CHANNELS[0],
            partial(_compare, fit, self.other, source),
            partial(self._show, fit, source),
            label="Growing the second tree",
            on_error=self._fail,
            on_cancel=partial(self._fail, "Cancelled. Change a setting to try again."),
        )

    def finish(self) -> None:
        self.is_open = False
        self._stop()

    def _stop(self) -> None:
        for channel in _CHANNELS:
            self.workspace.jobs.drop(channel)

    def _fail(self, why: str) -> None:
        self._forget()
        if (fit := self.workspace.fit) is not None:
            self.sides[0].show_model(fit.model, None)
            self.sides[0].view.show_flows(None)
            self.sides[0].facts.setText(fit.model.summary())
        self.sides[1].show_problem(why)
        for words in (self.sides[1].facts, self._scope, self._verdict):
            words.setText("")
        self._adopt.setEnabled(False)
        self._everything.hide()
        self.table.set_series([])

    def _show(self, fit: Fit, source: Source, compared: Disagreement) -> None:
        self.compared, self._source = compared, source
        recipes, models = (fit.study.recipe, self.other), [side.model for side in compared.sides]
        self._adopt.setEnabled(True)
        self._form.show_recipe(self.other, fit.data.schema, models[1].settings)

        def describe(held: list[Held]) -> None:
            for side, recipe, model, (error, scores) in zip(self.sides, recipes, models, held, strict=True):
                side.show_model(model, scores)
                facts = (
                    model.summary(),
                    error,
                    settings_text(recipe.settings),
                    "edited by hand" * bool(recipe.edits),
                )
                side.facts.setText("  ·  ".join(filter(None, facts)))

        describe([("", None)] * 2)
        self._reselect(models)
        self.workspace.request(
            _CHANNELS[1],
            partial(_held_out, fit, recipes, models),
            describe,
            label="Cross-validating both trees",
            on_error=lambda _: describe([("not cross-validated", None)] * 2),
        )

    # The shared selection

    @property
    def _names(self) -> tuple[str, str]:
        left, right = self._title.text(), self._algorithm.currentText()
        return (left, right) if left != right else ("Left", "Right")

    def _select_node(self, index: int, node: int) -> None:
        drawn = self.sides[index].view.drawn
        if drawn is not None:
            self._key = index, int(drawn.keys[node])
            self._select((index, node))

    def _select_all(self) -> None:
        self._key = None
        self._select(None)

    def _reselect(self, models: list[Model]) -> None:
        model = None if self._key is None else models[self._key[0]]
        node = model.find(self._key[1]) if self._key and isinstance(model, TreeModel) else None
        self._select(None if self._key is None or node is None else (self._key[0], node))

    def _select(self, node: tuple[int, int] | None) -> None:
        self._node = node
        for index, side in enumerate(self.sides):
            side.view.select(node[1] if node is not None and node[0] == index else None)
        self._list_rows()

    def _list_rows(self) -> None:
        if self.compared is not None:
            work = partial(_list, self.compared, self._node, self._disputed.isChecked(), self._names)
            self.workspace.request(_CHANNELS[2], work, partial(self._show_rows, self.compared))

    def _show_rows(self, compared: Disagreement, listed: _Listed) -> None:
        self._listed, node = listed, self._node
        scope = "" if node is None else f"Node {node[1]} on the {('left', 'right')[node[0]]}, "
        self._scope.setText(f"{scope}{self._source} rows".capitalize())
        self._everything.setVisible(node is not None)
        self._verdict.setText(listed.text)
        if len(listed.rows) > _MOST_SORTED:
            self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(len(listed.rows) <= _MOST_SORTED)
        self.table.set_series(record_series(compared, listed.rows, self._names))
        for side, flows in zip(self.sides, listed.flows, strict=True):
            side.view.light_record(None)
            side.view.show_flows(flows)

    def _trace(self, place: int) -> None:
        if self._listed is not None and self.compared is not None:
            fit, row_index = self.workspace.fit, int(self._listed.rows[place])
            assert fit is not None
            record = Record.of(replace(fit, test=self.compared.data), self._source, row_index)
            self.workspace.selection.select_record(record)

    def _light_record(self) -> None:
        record = self.workspace.selection.record
        if self.compared is None:
            return
        name = "the record"
        if record is not None and record.source is self._source and not record.edited:
            name = f"row {self.compared.data.row_numbers[record.row]:,}"
        for side in self.sides:
            side.view.light_record(None if record is None else record.values, name)

    def _show_in_records(self) -> None:
        if self._listed is not None:
            title = (
                f"{' and '.join(self._names)} disagree" if self._disputed.isChecked() else self._scope.text()
            )
            self.workspace.list_rows(RowSet(self._source, self._listed.rows, title))
            if isinstance(main := self.workspace.parent(), QWidget):
                main.activateWindow()


def _first_rival(fit: Fit) -> Recipe:
    """Another algorithm if there is a natural one, and otherwise the same tree a level shallower."""
    recipe, task = replace(fit.study.recipe, edits=(), chosen_by=None), fit.data.schema.task
    if recipe.algorithm != DEFAULT_ALGORITHM:
        return recipe.for_another_algorithm(DEFAULT_ALGORITHM, task)
    if task is Task.CLASSIFICATION:
        return recipe.for_another_algorithm("c45", task)
    return recipe.setting("max_depth", max(1, int(fit.model.members[0].tree.depth.max()) - 1))


def compare_trees(workspace: Workspace, other: Recipe | None = None) -> None:
    """Open the window, or bring it forward. It follows the workspace until another table is opened."""
    fit, owner = workspace.fit, workspace.parent()
    if fit is None or not isinstance(owner, QWidget):
        return
    if fit.study.model is not None:
        workspace.report("This model was fitted elsewhere. To grow a second tree beside it, open its table.")
        return
    pane = next((found for found in owner.findChildren(SideBySide) if found.is_open), None)
    if pane is None:
        right_of_way().claim()
        dialog = named(QDialog(owner, Qt.WindowType.Window), "side_by_side", "Two trees side by side")
        dialog.setWindowTitle(dialog.accessibleName())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        pane = SideBySide(workspace, other or _first_rival(fit), dialog)
        dialog.finished.connect(pane.finish)
        workspace.opened.connect(dialog.reject)
        dialog.resize(owner.size() * 0.94)
        workspace.turns.paint(dialog)
    elif other is not None:
        pane.set_other(other)
    workspace.turns.queue(pane.come_forward, first=True)
