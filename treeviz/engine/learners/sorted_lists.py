"""Each column's rows in order of value: sorted once for a dataset, then filtered for every fit."""

from dataclasses import dataclass

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, ints
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.table import Kind
from treeviz.engine.kernels.sorting import RowList, keep_rows, sort_rows
from treeviz.engine.watch import Watch, paced

CELLS_PER_THREAD = 100_000  # less work than this does not repay handing it to a thread
_SORTING_COST = 200  # of a row, in rows that could be filtered in that time
_CELLS_PER_TASK = 1_000_000


@dataclass(frozen=True, eq=False)
class SortedLists:
    """One line for each predictor that has an order: numbers, dates and ordered categories."""

    columns: Ints  # each line's predictor
    order: RowList  # [line, place]: rows by rising value, ties by row, missing values last
    has_missing: Bools  # by line
    has_ties: Bools
    x: Floats

    def of_rows(self, rows: Ints, watch: Watch) -> RowList:
        """A new [line, place] array with only these rows, which are rising and have no repeats."""
        if len(rows) * _SORTING_COST < self.order.shape[1]:
            places = np.argsort(self.x[self.columns[:, None], rows], axis=1, kind="stable")
            return np.ascontiguousarray(rows.astype(np.uint32)[places])
        wanted = np.zeros(self.order.shape[1], np.bool_)
        wanted[rows] = True
        kept = np.empty((len(self.columns), len(rows)), np.uint32)

        def keep(lines: range, _: Watch) -> None:
            for line in paced(lines):
                keep_rows(self.order[line], wanted, kept[line])

        watch.quiet().map(keep, batches(self.order, watch.threads))
        return kept


def batches(order: RowList, threads: int) -> list[range]:
    """The lines in groups that are worth a thread, yet quick enough for Cancel to be heard between them."""
    lines, cells = len(order), order.size
    count = min(lines, max(1, cells // _CELLS_PER_TASK, min(threads, cells // CELLS_PER_THREAD)))
    return [range(first, lines, count) for first in range(count)]


def sorted_lists(data: Dataset, watch: Watch) -> SortedLists:
    """The lists of all the dataset's rows. They are shared, so never write to them."""

    def make() -> SortedLists:
        x = data.x
        columns = [i for i, field in enumerate(data.schema.predictors) if field.kind is not Kind.CATEGORICAL]
        order = np.empty((len(columns), len(data)), np.uint32)
        has_ties = np.empty(len(columns), np.bool_)

        def sort(lines: range, _: Watch) -> None:
            has_ties[lines] = sort_rows(x, [columns[line] for line in lines], [order[line] for line in lines])

        watch.quiet().map(sort, batches(order, watch.threads))
        return SortedLists(ints(columns), order, np.isnan(x[ints(columns), order[:, -1]]), has_ties, x)

    return data.prepared("sorted lists", make)
