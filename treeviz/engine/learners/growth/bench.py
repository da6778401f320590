"""The lists of one tree's rows, and the kernels' work on them, shared out between threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from types import TracebackType
from typing import NamedTuple, Self

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, floats
from treeviz.engine.kernels.growth import cuts, division, stopping, subsets
from treeviz.engine.kernels.growth.bins import BINS
from treeviz.engine.kernels.growth.scoring import CHOICE, NO_GAIN, NODE, Codes, Records, Target
from treeviz.engine.learners.growth.histograms import Histograms
from treeviz.engine.learners.growth.problem import Problem
from treeviz.engine.learners.sorted_lists import CELLS_PER_THREAD
from treeviz.engine.watch import Watch

EVERY_COLUMN = np.zeros((0, 0), np.bool_)
_NO_CHOICE = np.zeros(1, CHOICE)
_NO_CHOICE[["grade", "gain", "column"]] = (NO_GAIN, NO_GAIN, -1)
_NO_WORDS = _NO_CHOICE.view(np.int64)
_FIRST_LINE = np.zeros(1, np.int32)
_NO_PICKS = np.empty(0, np.int32)


def no_choices(count: int) -> Records:
    words = np.empty((count, len(_NO_WORDS)), np.int64)
    words[:] = _NO_WORDS  # `repeat` would hold the GIL
    return words.ravel().view(CHOICE)


class Level(NamedTuple):
    """The nodes at one depth."""

    nodes: Records
    sums: Floats
    open_rows: int  # in the nodes that are to be searched


class Hand:
    """One thread's share of the columns, and its scratch."""

    def __init__(self, bench: "Bench", index: int, hands: int) -> None:
        categories, width = bench.problem.categories, bench.target.width
        self.index = index
        self.cut_lines = bench.problem.cut_lines[index::hands].copy()
        self.level_lines = np.arange(hands - 1 - index, len(categories.columns), hands, dtype=np.int32)
        self.ends = cuts.block_scratch(len(bench.rows), width, least=BINS)
        self.spare = np.empty(len(bench.rows) + bench.problem.most_levels + 2, np.uint32)
        self.tables = subsets.Tables.sized(bench.problem.most_levels, width)


class Bench:
    """Where one tree is worked on. A node is a range of `rows` and of each sorted list."""

    def __init__(self, problem: Problem, rows: Ints, watch: Watch, *, bins: bool = False) -> None:
        """With `bins`, large nodes are searched through histograms, and the lists are made only after them."""
        self.problem, self.watch = problem, watch
        self.target = problem.target()
        self.rows = rows.astype(np.uint32)
        shared, data = problem.lists, problem.data
        self._histograms = Histograms(problem, self.target, self.rows, watch) if bins else None
        order = shared.order if bins else shared.of_rows(rows, watch)
        self.lists = cuts.Lists(order, shared.columns, shared.has_missing, shared.has_ties, data.x)
        self.branch: Codes = np.empty(len(data), np.uint32 if problem.categories.multiway else np.uint8)
        columns = len(data.predictors)
        hands = max(1, min(watch.threads, columns, len(rows) * columns // CELLS_PER_THREAD))
        self.hands = [Hand(self, index, hands) for index in range(hands)]
        self.picks = np.empty((hands + 1) * len(rows) if len(problem.categories.columns) else 0, np.int32)
        self._pool = ThreadPoolExecutor(hands - 1, "treeviz") if hands > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, __: object, ___: TracebackType | None) -> None:
        if self._pool:
            self._pool.shutdown()

    @property
    def searches_lists(self) -> bool:
        return self._histograms is None and len(self.problem.cut_lines) > 0

    def share(self, work: Callable[[Hand], None], rows: int) -> None:
        """Run `work` for every hand: side by side if it is on enough rows to repay that."""
        if self._pool and rows * len(self.lists.x) >= CELLS_PER_THREAD:
            others = [self._pool.submit(work, hand) for hand in self.hands[1:]]
            work(self.hands[0])
            for other in others:
                other.result()
        else:
            for hand in self.hands:
                work(hand)
        self.watch.check()

    def root(self, deepest: bool = False) -> Level:
        nodes = np.zeros(1, NODE)
        nodes["end"] = len(self.rows)
        return self._summed(nodes, deepest)

    def _summed(self, nodes: Records, deepest: bool) -> Level:
        t, min_split = self.target, self.problem.min_split
        sums = np.zeros((len(nodes), t.width + 1))
        if self.problem.is_regression:
            return Level(
                nodes, sums, stopping.sum_numbers(t, self._y, self.rows, nodes, sums, deepest, min_split)
            )
        return Level(nodes, sums, stopping.sum_classes(t, self.rows, nodes, sums, deepest, min_split))

    @cached_property
    def _y(self) -> Floats:
        return floats(self.problem.data.y)

    def search(
        self, level: Level, best: Records, tried: Bools = EVERY_COLUMN, target: Target | None = None
    ) -> None:
        """Improve each open node's choice in `best` with the columns that `tried` flags for it."""
        found = [best, *(no_choices(len(best)) for _ in self.hands[1:])]
        self.share(lambda hand: self.improve(hand, level, found[hand.index], tried, target), level.open_rows)
        for other in found[1:]:
            tied = (other["grade"] == best["grade"]) & (other["column"] < best["column"])
            better = (tied | (other["grade"] > best["grade"])).nonzero()[0]
            best.put(better, other.take(better))

    def improve(self, hand: Hand, level: Level, best: Records, tried: Bools, target: Target | None) -> None:
        """One hand's part of `search`."""
        t, stop, (nodes, sums, _) = target or self.target, self.watch.stop, level
        if self._histograms:
            self._histograms.search(t, self.lists, hand.cut_lines, nodes, sums, hand.ends, hand.spare, best)
        elif len(hand.cut_lines):
            cuts.search_cuts(t, self.lists, hand.cut_lines, nodes, sums, tried, hand.ends, best, stop)
        self.improve_by_level(hand, level, best, tried, t)

    def improve_by_level(self, hand: Hand, level: Level, best: Records, tried: Bools, t: Target) -> None:
        if len(hand.level_lines):
            subsets.search_subsets(
                *(t, self.problem.categories, hand.level_lines, self.rows, level.nodes, tried, hand.tables),
                *(self.picks, hand.index * len(self.rows), best, self.watch.stop),
            )

    def mark(self, nodes: Records, choices: Records) -> Ints:
        """Set `branch` for the rows of the nodes that are split. Returns the picks that the choices now index."""
        if self._histograms:
            self._histograms.mark(self.lists.x, nodes, choices, self.branch)
        elif len(self.problem.cut_lines):
            division.mark_cuts(self.lists.order, nodes, choices, self.branch)
        if not len(self.picks):
            return _NO_PICKS
        kept, lookup = self.picks[-len(self.rows) :], self.hands[0].tables.side
        count = division.mark_levels(
            self.problem.categories, self.rows, nodes, choices, self.picks, lookup, self.branch, kept
        )
        return kept[:count].copy()

    def divide(self, level: Level, count: int, deepest: bool) -> Level:
        """Share the marked rows out between the level's `count` children, ready for them to be searched."""
        nodes, children, stop = level.nodes, np.zeros(count, NODE), self.watch.stop
        divide = division.deal if self.problem.categories.multiway else division.halve
        divide(self.rows[None], _FIRST_LINE, nodes, children, self.branch, self.hands[0].spare, stop)
        self.watch.check()
        below = self._summed(children, deepest)
        if not below.open_rows:
            return below
        if self._histograms is None:
            order, branch = self.lists.order, self.branch
            self.share(
                lambda h: divide(order, h.cut_lines, nodes, children, branch, h.spare, stop), below.open_rows
            )
        elif not self._histograms.pass_down(nodes, children, below.open_rows):
            order = np.empty((len(self.lists.order), len(self.rows) + 1), np.uint32)
            deal = self._histograms.dealer(children)
            self.share(lambda hand: deal(self.lists.order, hand.cut_lines, order), len(self.rows))
            self.lists, self._histograms = self.lists._replace(order=order), None
        return below
