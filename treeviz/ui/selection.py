"""What the panes share: a node, a list of rows, a traced record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.data.dataset import Schema
from treeviz.engine.fitting import Fit, Shown, Source


@dataclass(frozen=True, eq=False)
class RowSet:
    """Some rows of `Fit.rows(source)`."""

    source: Source
    rows: Ints
    title: str = ""  # "Node 5, held out: quits, said stays"


@dataclass(frozen=True, eq=False)
class Record:
    """The record that is being traced."""

    values: Floats  # encoded as `Dataset.record` does
    source: Source | None = None  # None for a record that was typed in
    row: int = -1
    edited: frozenset[int] = frozenset()  # the columns changed by "what if"
    unseen: Mapping[int, str] = field(default_factory=dict)  # by column, the text of levels new to the model
    schema: Schema | None = None  # what `values` are encoded by

    @staticmethod
    def of(fit: Fit, source: Source, row: int) -> "Record":
        data = fit.rows(source)
        values = data.record(row)
        unseen = {
            index: column.field.text(values[index])
            for index, (column, known) in enumerate(zip(data.predictors, data.schema.predictors, strict=True))
            if known.kind.has_levels and values[index] >= len(known.levels)
        }
        return Record(values, source, row, unseen=unseen, schema=data.schema)

    def with_value(self, column: int, value: float, text: str = "") -> "Record":
        """The record with one value changed. `text` names it if it is a level that the model does not know."""
        values = self.values.copy()
        values[column] = value
        unseen = {index: level for index, level in {**self.unseen, column: text}.items() if level}
        return replace(self, values=values, edited=self.edited | {column}, unseen=unseen)


class Selection(QObject):
    """A pane redraws a moment after a new fit. What it asks for in between is ignored if it no longer exists."""

    node_changed = Signal()
    marked_changed = Signal()
    rows_changed = Signal()
    record_changed = Signal()
    step_changed = Signal()
    flows_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.node: int | None = None  # in the shown tree
        self.marked: frozenset[int] = (
            frozenset()
        )  # several nodes at once, such as the leaves behind a ROC point
        self.rows: RowSet | None = None  # what the Records pane lists
        self.record: Record | None = None
        self.step: int | None = None  # how many decisions of the record's path are taken; None for all
        self.flows: RowSet | None = None  # several records, drawn along the edges
        self._fit: Fit | None = None
        self._shown: Shown | None = None
        self._wanted: list[int] = []  # the keys on the path to the node that the analyst last chose

    def _has(self, source: Source | None, row: int) -> bool:
        return self._fit is not None and (source is None or row < len(self._fit.rows(source)))

    def _has_all(self, rows: RowSet | None) -> bool:
        return rows is None or self._has(rows.source, int(rows.rows.max(initial=-1)))

    def select_node(self, node: int | None) -> None:
        if self._shown is None or node is None or node >= len(self._shown.tree):
            node, self._wanted = None, []
        else:
            node, self._wanted = int(node), self._shown.model.keys[self._shown.tree.path(node)].tolist()
        self.mark(())
        if node != self.node:
            self.node = node
            self.node_changed.emit()

    def mark(self, nodes: Iterable[int]) -> None:
        marked = frozenset(map(int, nodes))
        if marked != self.marked:
            self.marked = marked
            self.marked_changed.emit()

    def list_rows(self, rows: RowSet | None) -> None:
        self.rows = rows if self._has_all(rows) else None
        self.rows_changed.emit()

    def select_row(self, source: Source, row: int) -> None:
        if self._fit is not None and self._has(source, row):
            self.select_record(Record.of(self._fit, source, int(row)))

    def select_record(self, record: Record | None) -> None:
        if record is not None and self._fit is not None:
            schema = self._fit.data.schema
            if record.schema not in (None, schema) or not self._has(record.source, record.row):
                return
        self.record, self.step = record, None
        self.record_changed.emit()

    def go_to_step(self, step: int | None) -> None:
        self.step = step
        self.step_changed.emit()

    def show_flows(self, rows: RowSet | None) -> None:
        self.flows = rows if self._has_all(rows) else None
        self.flows_changed.emit()

    def carry_over(self, fit: Fit, shown: Shown | None, *, fresh: bool = False) -> None:
        """Keep what survives in a new fit or tree. It emits nothing: `announce` does, once all is in place."""
        before, self._fit, self._shown = self._fit, fit, shown
        self.marked, self.step = frozenset(), None
        if fresh or before is None:
            self._wanted, self.rows, self.flows, self.record = [], None, None, None
        else:
            self.record = _carried(self.record, before, fit)
            if fit is not before:
                self.rows = None  # the list spoke of the old model's predictions
            if self.flows and _moved(self.flows.source, before, fit):
                self.flows = None
        self.node = None
        if shown is not None and self._wanted:
            # A node that is gone hands the selection to its nearest ancestor, and takes it back if it returns.
            self.node = int(np.flatnonzero(np.isin(shown.model.keys, np.array(self._wanted, np.uint64)))[-1])

    def announce(self) -> None:
        for signal in (self.node_changed, self.marked_changed, self.rows_changed):
            signal.emit()
        for signal in (self.record_changed, self.flows_changed):
            signal.emit()


def _moved(source: Source, before: Fit, after: Fit) -> bool:
    return before.rows(source) is not after.rows(source)


def _carried(record: Record | None, before: Fit, after: Fit) -> Record | None:
    """The same record, with its what-if changes, in the terms of a new fit."""
    if record is None:
        return None
    if record.source is None:
        carried = Record(np.full(len(after.data.predictors), np.nan), schema=after.data.schema)
        changed: Iterable[int] = range(len(record.values))
    elif not _moved(record.source, before, after):
        return record
    else:
        if record.source is Source.TEST and (after.test is None or after.study.test is not before.study.test):
            return None
        number = before.rows(record.source).row_numbers[record.row]
        found = np.flatnonzero(after.rows(record.source).row_numbers == number)
        if not len(found):
            return None
        carried, changed = Record.of(after, record.source, int(found[0])), record.edited
    columns = {known.name: index for index, known in enumerate(after.data.schema.predictors)}
    for old in changed:
        was = before.data.schema.predictors[old]
        if (new := columns.get(was.name)) is not None and after.data.schema.predictors[new] == was:
            carried = carried.with_value(new, record.values[old], record.unseen.get(old, ""))
    return carried
