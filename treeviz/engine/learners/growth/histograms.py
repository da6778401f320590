"""The histograms of a tree's large nodes, and when to give them up for sorted lists."""

from collections.abc import Callable

import numpy as np

from treeviz.engine.arrays import Bytes, Floats, Ints, ints
from treeviz.engine.kernels.growth import bins
from treeviz.engine.kernels.growth.bins import BINS, MOST_SLOTS
from treeviz.engine.kernels.growth.cuts import Lists
from treeviz.engine.kernels.growth.scoring import NODE, Codes, Records, Target
from treeviz.engine.kernels.sorting import RowList
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.sorted_lists import batches
from treeviz.engine.watch import Watch

FEWEST_ROWS = 30_000  # below this the lists are so quick that compiling the bins would never be repaid
ROWS_PER_CLASS = 250  # a level's nodes must hold this many on average
_MOST_CLASSES = 12


def suits_bins(problem: Problem, rows: Ints) -> bool:
    """Histograms hold whole counts, so that subtracting one from another is exact."""
    return (
        len(rows) >= max(FEWEST_ROWS, len(problem.data) // 4)
        and 0 < len(problem.data.schema.classes) <= _MOST_CLASSES
        and problem.split_weights is None
        and problem.surrogates is None
        and not problem.categories.multiway
        and len(problem.cut_lines) > 0
    )


def _cells(problem: Problem, target: Target, watch: Watch) -> tuple[Bytes, Ints, Ints]:
    """Each row's bin in each line; and by line, the rows with a value and the histogram of the whole dataset."""
    lists, x = problem.lists, problem.data.x
    cells = np.empty(lists.order.shape, np.uint8)
    known = np.empty(len(cells), np.int32)
    whole = np.zeros((len(cells), target.width * (BINS + 1)), np.int32)

    def fill(lines: range, _: Watch) -> None:
        for line in lines:
            values = x[lists.columns[line]]
            known[line] = bins.fill_cells(lists.order[line], values, target.label, cells[line], whole[line])

    watch.quiet().map(fill, batches(lists.order, watch.threads))
    return cells, known, whole


class Histograms:
    """Each node has a slot. Only a smaller child is counted: the larger keeps what is left of its parent's.

    The root, likewise, is what is left of the whole dataset once the rows outside it are counted.
    """

    def __init__(self, problem: Problem, target: Target, rows: RowList, watch: Watch) -> None:
        self._rows, self._stop, self._width, self._label = rows, watch.stop, target.width, target.label
        cells, known, whole = problem.data.prepared("bins", lambda: _cells(problem, target, watch))
        self._slots = min(
            MOST_SLOTS,
            2 * len(rows) // (ROWS_PER_CLASS * target.width) + 2,
            2 ** min(problem.max_depth, 9) // 2 + 2,
        )
        counts = np.empty((len(cells), self._slots, whole.shape[1]), np.int32)
        counts[:, 0] = whole
        slot_of = np.ones(len(problem.data), np.uint8)
        self._bins = bins.Bins(cells, known, counts, counts.reshape(len(cells), -1), slot_of)
        self._listed = np.empty((2, len(slot_of)), np.uint32)
        self._used = 1
        self._counted = np.zeros(len(cells), np.bool_)
        root = np.zeros(1, NODE)
        root["end"] = len(rows)
        self._to_count(root, ints([0]))

    def _to_count(self, moved: Records, siblings: Ints) -> None:
        """Open a slot for each sibling. Counting waits for the search, which is shared out between threads anyway."""
        bins.take_slots(self._rows, moved, self._bins.slot_of)
        rows, bases = self._listed
        count = bins.list_uncounted(self._bins, self._label, self._used, rows, bases)
        self._waiting = rows[:count], bases[:count], self._used, siblings
        self._used += len(siblings)
        self._counted[:] = False

    def search(
        self,
        t: Target,
        lists: Lists,
        lines: Ints,
        nodes: Records,
        sums: Floats,
        ends: Floats,
        spare: RowList,
        best: Records,
    ) -> None:
        if not len(lines):
            return
        if not self._counted[lines[0]]:
            bins.count_cells(self._bins, lines, *self._waiting, self._stop)
            self._counted[lines] = True
        scratch = ends, spare, np.empty((2, BINS + 1), np.int32)
        bins.search_bins(
            t, lists, self._bins, lines, nodes, sums, scratch, np.empty(len(lines)), best, self._stop
        )

    def mark(self, x: Floats, nodes: Records, choices: Records, branch: Codes) -> None:
        turns = np.flatnonzero((nodes["fan"] > 0) & (choices["by_level"] == 0))
        turns = turns[choices["line"][turns].argsort()]  # so that a line is read while it is in the cache
        bins.mark_by_bins(self._bins, x, self._rows, nodes.take(turns), choices.take(turns), branch)

    def pass_down(self, nodes: Records, children: Records, open_rows: int) -> bool:
        """Give slots to the children of the nodes that have an open one. False if lists would now be faster."""
        sizes, is_open = children["end"] - children["start"], children["stop"] == 0
        parents, slots = (is_open[::2] | is_open[1::2]).nonzero()[0], nodes["slot"][nodes["fan"] > 0]
        if (
            open_rows < ROWS_PER_CLASS * self._width * is_open.sum()
            or self._used + len(parents) > self._slots
        ):
            return False
        smaller = 2 * parents + (sizes[2 * parents + 1] < sizes[2 * parents])
        children["slot"] = slots.repeat(2)
        children["slot"][smaller] = self._used + np.arange(len(parents))
        self._to_count(children.take(smaller), slots[parents])
        return True

    def dealer(self, nodes: Records) -> Callable[[RowList, Ints, RowList], None]:
        """What fills some lines of the open nodes' lists from the dataset's. Other rows go to the last place."""
        nodes = nodes.compress(nodes["stop"] == 0)
        slot_of = np.full(len(self._bins.slot_of), len(nodes), np.uint16)
        nodes["slot"] = np.arange(len(nodes))
        bins.take_slots(self._rows, nodes, slot_of)
        place = np.append(nodes["start"], len(self._rows)).astype(np.uint32)
        stride = (np.arange(len(place)) < len(nodes)).astype(np.uint32)

        def deal(shared: RowList, lines: Ints, own: RowList) -> None:
            for line in lines:
                if not self._stop[0]:
                    bins.deal_list(shared[line], slot_of, place.copy(), stride, own[line])

        return deal
