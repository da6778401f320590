"""The dialog that splits a node by hand, with a live preview."""

import math
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QTableView, QWidget

from treeviz.engine.arrays import Floats
from treeviz.engine.data.conform import parse_value
from treeviz.engine.editing.operations import split_node
from treeviz.engine.editing.preview import Preview, column_view, preview, ranked_splits
from treeviz.engine.errors import TreevizError
from treeviz.engine.explain.distribution import Distribution
from treeviz.engine.fitting import Fit
from treeviz.engine.learners.learner import Candidate, NodeRows
from treeviz.engine.tree.split import NO_BRANCH, Split, Test
from treeviz.engine.watch import Watch
from treeviz.engine.wording import counted, figure
from treeviz.ui.hand.commands import apply, editable_fit
from treeviz.ui.hand.controls import CutHistogram, LevelGrid, regrouped, with_cuts
from treeviz.ui.widgets.bars import Bar, ClassBar, RankedBars
from treeviz.ui.widgets.controls import column
from treeviz.ui.widgets.dialog import Dialog
from treeviz.ui.widgets.table import RIGHT
from treeviz.ui.widgets.text import ElidedLabel, button, clear, label, named, row, set_role
from treeviz.ui.workspace import Workspace


def split_by_hand(workspace: Workspace, node: int, split: Split | None = None) -> None:
    """Open the dialog on `split`, or else on the node's own split or its best."""
    if (fit := editable_fit(workspace)) is not None:
        workspace.turns.open(SplitDialog(workspace, fit, node, split))


def _rank(fit: Fit, node: int, watch: Watch) -> tuple[NodeRows, list[Candidate]]:
    assert fit.shown is not None
    at = fit.shown.rows_at(node)
    return at, ranked_splits(fit, at, watch) if len(at.rows) else []


class SplitDialog(Dialog):
    def __init__(self, workspace: Workspace, fit: Fit, node: int, split: Split | None) -> None:
        assert fit.shown is not None
        super().__init__(workspace.parent(), "split_dialog", f"Split {fit.shown.node_name(node)}", "Split")
        self._workspace, self._fit, self._node = workspace, fit, node
        self.split = split or (None if fit.shown.tree.is_leaf[node] else fit.shown.tree.split(node))
        self._at: NodeRows | None = None
        self._candidates: list[Candidate] = []
        self._bars: Distribution | None = None
        self._columns = RankedBars("split_columns", "Columns, best first")
        self._columns.setFixedWidth(250)
        self._columns.chosen.connect(self._choose)
        self._title = ElidedLabel(role="heading")
        self._editor = self._make_editor()
        self._branches = QGridLayout()
        self._branches.setHorizontalSpacing(12)
        self._verdict = label(role="strong", wrap=True)
        self._verdict.setObjectName("split_verdict")
        right = column(self._title, self._editor, self._branches, self._verdict, spacing=10)
        right.setStretch(1, 1)
        self.body.addLayout(
            row(column(label("Columns, best first", "small"), self._columns), right, spacing=20)
        )
        self.resize(840, 480)
        self._columns.setFocus()
        self.ok.setEnabled(False)
        self._editor.hide()
        self.accepted.connect(self._apply)
        self.finished.connect(self._stop)
        workspace.request(
            "split:rank", lambda watch: _rank(fit, node, watch), self._ranked, on_error=self._refuse
        )

    def _make_editor(self) -> QWidget:
        self._histogram = CutHistogram()
        self._histogram.moved.connect(self._move_cut)
        self._typed = named(QLineEdit(), "cut", "Cut at")
        self._typed.setToolTip("For more than two branches, separate cuts by ;")
        self._typed.textEdited.connect(self._type_cuts)
        self._levels = LevelGrid(self)
        self._levels.regrouped.connect(self._show_split)
        self._grid = named(
            QTableView(showGrid=False, wordWrap=False), "level_grid", "Levels and their branches"
        )
        self._grid.setTabKeyNavigation(False)
        self._grid.setModel(self._levels)
        self._grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._grid.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self._grid.horizontalHeader().setHighlightSections(False)
        self._grid.verticalHeader().hide()
        self._grid.verticalHeader().setDefaultSectionSize(22)
        self._grid.horizontalHeader().setDefaultSectionSize(72)
        self._each = named(
            button("One branch for each level", self._one_each, "link"), "one_each", "One branch each"
        )
        self._cut_label = label("Cut at", "muted")
        self._missing = named(QComboBox(), "missing_branch", "Missing values go to")
        self._missing.activated.connect(self._send_missing)
        self._missing_label = label("Missing values", "muted")
        settings = row(self._cut_label, self._typed, self._each, None, self._missing_label, self._missing)
        editor = QWidget()
        editor.setLayout(column(self._histogram, self._grid, settings, None, spacing=8))
        editor.layout().setStretch(1, 100)  # type: ignore[union-attr]
        return editor

    def _ranked(self, result: tuple[NodeRows, list[Candidate]]) -> None:
        self._at, self._candidates = result
        if self.split is None and not self._candidates:
            self._refuse("No column can divide these rows.")
        else:
            self._choose(self.split or self._candidates[0].split)

    def _choose(self, split: Split) -> None:
        fit, at, fields = self._fit, self._at, self._fit.data.schema.predictors
        assert at is not None
        self.split, self._bars = split, None
        self.ok.setEnabled(False)
        self._columns.set_bars(
            [
                Bar(
                    fields[c.split.column].name,
                    c.score,
                    f"{c.score:.3f}" if abs(c.score) < 10 else figure(c.score),
                    c.split,
                    c.split.column == split.column,
                )
                for c in self._candidates
            ]
        )
        self._workspace.jobs.drop("split:preview")
        self._workspace.request("split:column", lambda _: column_view(fit, at, split), self._show_column)

    def _show_column(self, view: tuple[Distribution, Floats]) -> None:
        assert self.split is not None
        self._bars, self._histogram.thresholds = view
        by_level = self.split.test is Test.LEVELS
        self._title.setText(self._fit.data.schema.predictors[self.split.column].name)
        widget: QWidget
        for widget in (self._histogram, self._cut_label, self._typed):
            widget.setHidden(by_level)
        for widget in (self._grid, self._each):
            widget.setHidden(not by_level)
        self._editor.show()
        self._show_split(self.split)

    def _show_split(self, split: Split, *, is_typed: bool = False) -> None:
        fit, at, bars = self._fit, self._at, self._bars
        if at is None or bars is None:
            return
        self.split, field = split, fit.data.schema.predictors[split.column]
        if split.test is Test.LEVELS:
            self._levels.show_split(split, bars, field)
            self._grid.setColumnWidth(0, 170)
            self._grid.setColumnWidth(1, 140)
        else:
            self._histogram.cuts = split.cuts
            self._histogram.show_distribution(bars, fit.data.schema, split)
            if not is_typed:
                self._typed.setText("; ".join(map(field.text, split.cuts)))
        has_missing = split.missing != NO_BRANCH or bool(bars.missing.any())
        with QSignalBlocker(self._missing):
            valued = max(split.branches, default=-1) + 1 if has_missing else 0
            self._missing.clear()
            self._missing.addItems(
                ["By the algorithm’s rule", *(f"Branch {n + 1}" for n in range(valued)), "Their own branch"]
            )
            self._missing.setCurrentIndex(split.missing + 1)
        for widget in (self._missing, self._missing_label):
            widget.setHidden(not has_missing)
        self.ok.setEnabled(False)
        self._workspace.request(
            "split:preview", lambda _: preview(fit, at, split), self._show_preview, on_error=self._refuse
        )

    def _show_preview(self, result: Preview) -> None:
        clear(self._branches)
        for line, condition in enumerate(result.conditions):
            outcome = self._outcome(result.counts[line])
            outcome.setFixedWidth(150)
            cells = (
                label(str(line + 1), "small"),
                ElidedLabel(condition),
                outcome,
                label(counted(result.n[line], "row"), "small"),
            )
            cells[-1].setAlignment(RIGHT)
            for place, cell in enumerate(cells):
                self._branches.addWidget(cell, line, place)
        self._branches.setColumnStretch(1, 1)
        more = len(result.n) - len(result.conditions)
        remarks = [counted(more, "more branch", "more branches")] * (more > 0)
        remarks += [f"{counted(result.unplaced, 'row')} with no value, not yet placed"] * bool(
            result.unplaced
        )
        if remarks:
            self._branches.addWidget(label("; ".join(remarks), "small"), len(result.conditions), 1, 1, 3)
        if result.arithmetic is None:
            self._refuse("A split needs at least two branches, and rows in each.")
        else:
            set_role(self._verdict, "strong").setText(result.arithmetic.headline)
            self.ok.setEnabled(True)

    def _outcome(self, counts: Floats) -> QWidget:
        if not self._fit.data.schema.classes:
            return label(f"mean {figure(counts[0])}")
        bar = ClassBar()
        bar.set_shares(counts)
        return bar

    def _refuse(self, why: str) -> None:
        self._workspace.jobs.drop("split:preview")
        set_role(self._verdict, "bad").setText(why)
        self.ok.setEnabled(False)

    def _move_cut(self, old: float, new: float) -> None:
        assert self.split is not None
        if new not in self.split.cuts:
            self._show_split(with_cuts(self.split, [*(cut for cut in self.split.cuts if cut != old), new]))

    def _type_cuts(self, text: str) -> None:
        assert self.split is not None
        field = self._fit.data.schema.predictors[self.split.column]
        try:
            cuts = [parse_value(field, part.strip()) for part in text.split(";") if part.strip()]
        except TreevizError as error:
            self._refuse(str(error))
        else:
            self._show_split(
                with_cuts(self.split, [cut for cut in cuts if math.isfinite(cut)]), is_typed=True
            )

    def _one_each(self) -> None:
        if self.split is not None and self._bars is not None:
            branches = {code: branch for branch, code in enumerate(sorted(self._bars.levels.tolist()))}
            self._show_split(regrouped(replace(self.split, missing=NO_BRANCH), branches))

    def _send_missing(self, index: int) -> None:
        assert self.split is not None
        self._show_split(replace(self.split, missing=index - 1))

    def _apply(self) -> None:
        apply(self._workspace, self._fit, "Split by hand", self._node, split_node, self.split)

    def _stop(self) -> None:
        self._workspace.jobs.drop_all("split:")
