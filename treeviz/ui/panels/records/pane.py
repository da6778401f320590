"""The Records pane: training or test rows, filtered by the selection, by result and by text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QMenu, QVBoxLayout, QWidget

from treeviz.engine.arrays import Ints
from treeviz.engine.data.table import Column
from treeviz.engine.data.typing import values_array
from treeviz.engine.fitting import Source
from treeviz.engine.watch import Watch, one_by_one
from treeviz.engine.wording import counted, percent
from treeviz.ui.panels.records.listing import Listing, Part, Query, make_listing
from treeviz.ui.panels.records.view import RecordsView, cell_text
from treeviz.ui.selection import RowSet
from treeviz.ui.test_data import add_test_actions
from treeviz.ui.widgets.files import ask_to_save
from treeviz.ui.widgets.pane import MARGIN, Pane
from treeviz.ui.widgets.saving import TABLE_FILTERS, check_copied, copy_cells
from treeviz.ui.widgets.text import ElidedLabel, button, menu_button, menu_text, named, popup_menu, row
from treeviz.ui.workspace import Workspace


class RecordsPane(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        named(self, "records_pane", "Records")
        selection = workspace.selection
        self._source = Source.TRAINING
        self._test: object = None  # stands for the test rows that the pane has already turned to
        self._sort, self._falling = "", False
        self._listed, self._listed_at = selection.rows, selection.node
        self._following = False  # the table's selection is being set from the workspace's
        self.source = named(menu_button("", self._fill_sources), "records_source", "Training or test rows")
        self.caption = named(ElidedLabel(role="small"), "records_caption", "What is listed")
        self.show_all = named(
            button("Show all", partial(selection.list_rows, None), "link"), "records_all", "Show all rows"
        )
        self.in_node = named(QCheckBox(), "records_in_node", "Only the selected node’s rows")
        self.in_node.setChecked(True)
        self.verdict = named(QComboBox(), "records_result", "Right or wrong rows")
        self.verdict.addItems(["All results", "Right", "Wrong"])
        self.search = named(
            QLineEdit(placeholderText="Find text", clearButtonEnabled=True),
            "records_search",
            "Find text in the rows",
        )
        self.search.setFixedWidth(130)
        self.table = RecordsView()
        top = row(self.caption, self.show_all, None, self.in_node, self.verdict, self.search, spacing=10)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(MARGIN, 4, MARGIN, 0)
        layout.setSpacing(2)
        layout.addLayout(top)
        layout.addWidget(self.table, 1)
        self.source.setParent(self)
        self.source.hide()
        self._copy_action = QAction("Copy", self.table, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        self._copy_action.setShortcut(QKeySequence.StandardKey.Copy)
        self._copy_action.triggered.connect(self._copy)
        self.table.addAction(self._copy_action)
        self.table.selectionModel().selectionChanged.connect(self._rows_selected)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort_by)
        self.table.typed.connect(self._search_for)
        self.table.customContextMenuRequested.connect(self._open_menu)
        selection.node_changed.connect(self._node_changed)
        selection.rows_changed.connect(self._rows_listed)
        selection.record_changed.connect(self._show_record)
        workspace.opened.connect(self._start_afresh)
        self.follow(workspace.evaluation_changed, selection.node_changed, selection.rows_changed)
        self.follow(self.in_node.toggled, self.verdict.currentIndexChanged, self.search.textChanged)

    def corner(self) -> QWidget:
        return self.source

    def _start_afresh(self) -> None:
        self._source, self._test, self._sort = Source.TRAINING, None, ""
        self.table.forget()
        self._clear_filters()

    def _clear_filters(self) -> None:
        self.search.clear()
        self.verdict.setCurrentIndex(0)

    def _rows_listed(self) -> None:
        selection = self.workspace.selection
        if selection.rows is not self._listed:
            self._listed, self._listed_at = selection.rows, selection.node
            if selection.rows is not None:
                self._clear_filters()  # so that the list has as many rows as the figure that was clicked

    def _node_changed(self) -> None:
        selection = self.workspace.selection
        if selection.rows is not None and selection.node != self._listed_at:
            selection.list_rows(None)

    def refresh(self) -> None:
        workspace = self.workspace
        fit, shown, selection = workspace.fit, workspace.shown, workspace.selection
        if fit is None:
            return
        test = None if fit.test is None else (fit.study.test, fit.study.test_share)
        if test != self._test or test is None:
            self._source, self._test = Source.TRAINING if test is None else Source.TEST, test
        listed = selection.rows
        if listed is not None:
            self._source = listed.source
        node = selection.node if listed is None and selection.node and shown else None
        self.show_all.setVisible(listed is not None)
        self.in_node.setVisible(node is not None)
        if node is not None and shown is not None:
            name = self.fontMetrics().elidedText(shown.node_name(node), Qt.TextElideMode.ElideRight, 110)
            self.in_node.setText(menu_text(f"{name} only"))
        query = Query(
            fit,
            shown,
            workspace.evaluation if self._source is Source.TRAINING else None,
            self._source,
            rows=None if listed is None else listed.rows,
            node=node if self.in_node.isChecked() else None,
            verdict=self.verdict.currentIndex() - 1 if self.verdict.currentIndex() else None,
            text=self.search.text().strip(),
            sort=self._sort,
            falling=self._falling,
        )
        work = partial(make_listing, query, self.table.listing)
        workspace.request(
            "shown:records", work, self._show, label="Searching the records" if query.text else ""
        )

    def _show(self, listing: Listing) -> None:
        before = self.table.listing
        self._following = True
        self.table.show_listing(listing)
        self._following = False
        self.source.setText(f"{listing.query.source.capitalize()} rows")
        self.verdict.setVisible(
            any(c.part is Part.VERDICT and c.column.field.levels for c in listing.columns)
        )
        self.caption.setText(self._caption(listing))
        if before is None or before.order is not listing.order:
            self._highlight_record()

    def _caption(self, listing: Listing) -> str:
        query, listed = listing.query, self.workspace.selection.rows
        rows = counted(len(listing.data), f"{query.source} row")
        parts = [rows if len(listing.order) == len(listing.data) else f"{len(listing.order):,} of {rows}"]
        if listed is not None and listed.title:
            parts.insert(0, listed.title)
        elif query.source is Source.TRAINING and query.evaluation is None and len(listing.data):
            parts.append("not cross-validated" if self.workspace.evaluation_problem else "cross-validating…")
        elif listing.judged and query.verdict is None:
            when = " when held out" if query.source is Source.TRAINING else ""
            parts.append(f"{listing.wrong:,} wrong{when} ({percent(listing.wrong / listing.judged, 1)})")
        return "  ·  ".join(parts)

    def _is_current(self, listing: Listing | None) -> bool:
        fit = self.workspace.fit
        return listing is not None and fit is not None and fit.rows(listing.query.source) is listing.data

    def _rows_selected(self) -> None:
        listing, selection = self.table.listing, self.workspace.selection
        if self._following or listing is None or not self._is_current(listing):
            return
        rows, source = self.table.selected_rows(), listing.query.source
        self._following = True
        try:
            if len(rows) > 1:
                selection.select_record(None)
                selection.show_flows(RowSet(source, rows, counted(len(rows), f"{source} row")))
                return
            if selection.flows is not None:
                selection.show_flows(None)
            if len(rows):
                selection.select_row(source, int(rows[0]))
            else:
                selection.select_record(None)
        finally:
            self._following = False

    def _show_record(self) -> None:
        if not self._following and (self.workspace.selection.record or not self.workspace.selection.flows):
            self._highlight_record()

    def _highlight_record(self) -> None:
        listing, record = self.table.listing, self.workspace.selection.record
        if listing is None or not self._is_current(listing):
            return
        row = record.row if record is not None and record.source is listing.query.source else None
        if self.table.selected_rows()[:2].tolist() != [row]:
            self._following = True
            self.table.highlight(row)
            self._following = False

    def _sort_by(self, place: int, order: Qt.SortOrder) -> None:
        listing = self.table.listing
        self._sort = listing.columns[place].key if listing is not None and place >= 0 else ""
        self._falling = order == Qt.SortOrder.DescendingOrder
        self.invalidate()

    def _fill_sources(self, menu: QMenu) -> None:
        fit = self.workspace.fit
        for source, text in (
            (Source.TRAINING, "Training rows, with held-out predictions"),
            (Source.TEST, "Test rows"),
        ):
            action = menu.addAction(text, partial(self._turn_to, source))
            action.setCheckable(True)
            action.setChecked(source is self._source)
            action.setEnabled(source is Source.TRAINING or (fit is not None and fit.test is not None))
        menu.addSeparator()
        add_test_actions(menu, self.workspace)

    def _turn_to(self, source: Source) -> None:
        self._source = source
        self.workspace.selection.list_rows(None)

    def _open_menu(self, position: QPoint) -> None:
        listing, place = self.table.listing, self.table.currentIndex().column()
        if listing is None:
            return
        menu = named(popup_menu(self), "records_menu", "Records")
        if place >= 0:
            name = menu_text(listing.columns[place].column.name[:40])
            for text, order in (
                ("rising", Qt.SortOrder.AscendingOrder),
                ("falling", Qt.SortOrder.DescendingOrder),
            ):
                menu.addAction(f"Sort by {name}, {text}", partial(self._sort_by, place, order))
            menu.addSeparator()
        menu.addAction(self._copy_action)
        menu.addAction("Export the listed rows…", partial(self._export, listing))
        menu.popup(self.table.viewport().mapToGlobal(position))

    def _search_for(self, text: str) -> None:
        self.search.setFocus()
        self.search.setText(text)

    def _copy(self) -> None:
        listing, rows = self.table.listing, self.table.selected_rows()
        if listing is None or not len(rows):
            return
        check_copied(len(rows) * len(listing.columns))
        copy_cells(self.workspace, partial(_texts, listing, rows))

    def _export(self, listing: Listing) -> None:
        start = partial(self.workspace.export, write=partial(_write, listing))
        ask_to_save(self, "Export the listed rows", f"{listing.query.source} rows", TABLE_FILTERS, start)


def _texts(listing: Listing, rows: Ints) -> Iterator[list[str]]:
    yield [listed.column.name for listed in listing.columns]
    for each in one_by_one(rows.tolist()):
        yield [cell_text(listed, each) for listed in listing.columns]


def _write(listing: Listing, path: Path, watch: Watch) -> None:
    import pyarrow as pa

    from treeviz.engine.data.layout import column_names
    from treeviz.engine.export.tables import write_table

    names, _ = column_names([listed.column.name for listed in listing.columns], range(len(listing.columns)))
    arrays = [values_array(Column(c.column.field, c.column.values[listing.order])) for c in listing.columns]
    write_table(pa.table(arrays, names), path, watch)
