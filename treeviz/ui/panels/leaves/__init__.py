"""The Leaves pane: a sortable table of the leaves and their rules, beside the columns' importance."""

import math
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout

from treeviz.diagram.reading_order import left_to_right
from treeviz.engine.explain.importance import importance
from treeviz.engine.explain.leaves import RuleBook, leaf_figures
from treeviz.engine.fitting import Shown, Source
from treeviz.engine.tree.conditions import GLANCE
from treeviz.engine.watch import Watch
from treeviz.engine.wording import amount, counted, figure, percent
from treeviz.ui.selection import RowSet
from treeviz.ui.widgets.bars import Bar, RankedBars
from treeviz.ui.widgets.files import ask_to_save
from treeviz.ui.widgets.pane import MARGIN, Pane
from treeviz.ui.widgets.saving import TABLE_FILTERS, save_columns
from treeviz.ui.widgets.table import RuleTable, Series
from treeviz.ui.widgets.text import label, named, popup_menu, tooltip
from treeviz.ui.workspace import Workspace

_LONGEST_RULE = 2_000  # characters on screen; an export has them all


class _LeafTable(RuleTable):
    """It exports on a worker, since writing out every rule of a large tree takes seconds."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("leaves_table", "Leaves")
        self._workspace = workspace

    def show_leaves(self, series: list[Series]) -> None:
        """The figures take as little width as they can, to leave it to the rules."""
        self.set_series(series)
        for column, each in enumerate(series[:-1]):
            title = self.fontMetrics().horizontalAdvance(each.title) + 20
            self.setColumnWidth(column, min(max(self.cells_width(column) + 8, title), 130))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, index, shown = popup_menu(self), self.indexAt(event.pos()), self._workspace.shown
        if index.isValid() and shown is not None:
            node = int(shown.tree.leaves[self._model.order[index.row()]])
            menu.addAction("List its records", partial(self._list, shown, node))
        menu.addAction(
            "Export the leaves…",
            lambda: ask_to_save(self, "Export the leaves", "leaves", TABLE_FILTERS, self.export),
        )
        menu.popup(event.globalPos())

    def _list(self, shown: Shown, node: int) -> None:
        def rows(_: Watch) -> RowSet:
            return RowSet(Source.TRAINING, shown.routes[Source.TRAINING].rows_in(node), shown.node_name(node))

        self._workspace.request("shown:leaf-rows", rows, self._workspace.list_rows)

    def export(self, path: Path) -> None:
        if (shown := self._workspace.shown) is not None:
            self._workspace.export(path, partial(_write, shown, list(self.series), list(self._model.order)))


def _write(shown: Shown, series: list[Series], order: list[int], path: Path, watch: Watch) -> None:
    from treeviz.engine.export.rules import long_texts

    columns: dict[str, Any] = {each.title: each.values[order] for each in series}
    book, rules = RuleBook(shown.model), list[str]()
    for leaf in columns["Rule"]:
        watch.progress(len(rules) / len(order))
        rules.append(book.text(leaf))
    if classes := shown.model.schema.classes:
        columns["Predicts"] = [classes[code] for code in columns["Predicts"]]
    save_columns(path, {**columns, "Rule": long_texts(rules)}, watch)


class LeavesPane(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        named(self, "leaves_pane", "Leaves")
        self._shown: Shown | None = None
        self._book: RuleBook | None = None
        self._table = _LeafTable(workspace)
        self._importance = RankedBars("importance", "Column importance")
        self._title = label("Importance", "small")
        self._title.setToolTip(tooltip("Each column’s share of the gain, summed over this tree’s splits"))
        self._surrogates = named(
            QCheckBox("Credit surrogates"), "credit_surrogates", "Credit surrogate splits"
        )
        self._unused = named(label(role="small"), "unused_columns", "")
        side, layout = QVBoxLayout(), QHBoxLayout(self)
        side.setContentsMargins(0, 3, 0, 0)
        side.setSpacing(3)
        for widget in (self._title, self._importance, self._unused, self._surrogates):
            side.addWidget(widget)
        layout.setContentsMargins(MARGIN - 6, 2, MARGIN, 6)
        layout.setSpacing(16)
        layout.addWidget(self._table, 3)
        layout.addLayout(side, 1)
        self._importance.setMinimumWidth(190)
        self._table.chosen.connect(self._select_leaf)
        self._importance.chosen.connect(self._mark_column)
        self._surrogates.toggled.connect(self.invalidate)
        workspace.selection.node_changed.connect(self._follow_selection)
        self.follow(workspace.shown_changed, workspace.evaluation_changed)

    def refresh(self) -> None:
        shown = self.workspace.shown
        if shown is not self._shown:
            self._shown, self._book = shown, RuleBook(shown.model, GLANCE) if shown else None
        self._table.show_leaves([] if shown is None else self._series(shown))
        self._show_importance(shown)
        self._follow_selection()

    def _series(self, shown: Shown) -> list[Series]:
        model, scores, leaves, book = (
            shown.model,
            self.workspace.scores,
            leaf_figures(shown.model),
            self._book,
        )
        assert book is not None
        rule = lru_cache(200)(lambda node: left_to_right(book.text(node)[:_LONGEST_RULE]))
        classes, nodes = model.schema.classes, leaves.nodes
        error = np.full(len(nodes), np.nan) if scores is None else scores.error[nodes]
        rows = Series("Rows", shown.tree.n[nodes], amount, "Training rows")
        if classes:
            figures = [
                Series("Predicts", leaves.prediction, classes.__getitem__, numeric=False),
                Series(
                    "Share", leaves.certainty, percent, "The predicted class’s share of the training rows"
                ),
                Series("Lift", leaves.lift, _lift_text, "That share, against the class’s share of all rows"),
                rows,
                Series("Error", error, percent, "Held-out error, from cross-validation"),
            ]
        else:
            figures = [
                Series("Predicts", leaves.prediction, figure, "The mean of the training rows"),
                Series("Spread", leaves.certainty, partial(figure, digits=3), "Their standard deviation"),
                rows,
                Series("RMSE", error, partial(figure, digits=3), "Held-out error, from cross-validation"),
            ]
        return [
            Series("Node", nodes, lambda node: shown.node_name(node).removeprefix("Node ")),
            *figures,
            Series("Rule", nodes, rule, numeric=False),
        ]

    def _show_importance(self, shown: Shown | None) -> None:
        bars, fields = [], shown.model.schema.predictors if shown else ()
        if shown is not None:
            tree = shown.tree
            shares = importance(tree, len(fields), surrogates=self._surrogates.isChecked())
            splits = np.bincount(tree.column[~tree.is_leaf], minlength=len(fields))
            for column in np.argsort(-shares, kind="stable").tolist():
                if splits[column] or shares[column]:
                    name, share = fields[column].name, percent(shares[column])
                    tip = f"{name}: {share} of the gain, in {counted(splits[column], 'split')}. Click to mark them."
                    bars.append(Bar(name, shares[column], share, column, tip=tip))
            self._title.setText(f"Importance in {shown.title}" if shown.title else "Importance")
        self._importance.set_bars(bars)
        self._unused.setText(f"{counted(len(fields) - len(bars), 'column')} not used")
        self._unused.setVisible(len(fields) > len(bars))
        self._surrogates.setVisible(
            shown is not None and len(shown.tree.splits) > len(shown.tree) - len(shown.tree.leaves)
        )

    def _follow_selection(self) -> None:
        node, shown = self.workspace.selection.node, self._shown
        if shown is not None and shown is self.workspace.shown:
            is_leaf = node is not None and shown.tree.is_leaf[node]
            self._table.select(int(np.searchsorted(shown.tree.leaves, node or 0)) if is_leaf else None)

    def _select_leaf(self, place: int) -> None:
        if self._shown is not None and self._shown is self.workspace.shown:
            self.workspace.selection.select_node(self._shown.tree.leaves[place])

    def _mark_column(self, column: int) -> None:
        if self._shown is not None and self._shown is self.workspace.shown:
            self.workspace.selection.mark(np.flatnonzero(self._shown.tree.column == column))


def _lift_text(lift: float) -> str:
    return "–" if math.isnan(lift) else f"{lift:.1f}"
