"""A column's histogram by class among some rows, robust to outliers."""

import math
from dataclasses import dataclass

import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats, ints
from treeviz.engine.data.dataset import Dataset, Task
from treeviz.engine.data.table import Kind
from treeviz.engine.learners.learner import NodeRows
from treeviz.engine.tree.split import Split, Test

_SAMPLE = 10_000  # values that place the bins; every row is counted
_FENCE = 3  # Tukey's "far out", in interquartile ranges


@dataclass(frozen=True, eq=False)
class Distribution:
    """Bars to be drawn at equal width: ranges between `edges`, or the `levels` of a category.

    Far outliers share one wide bar at either end, and each cut of the split is an edge, so no bar lies on
    both sides of a threshold.
    """

    column: int
    counts: Floats  # [bar, class] summed weights; one column for regression
    missing: Floats  # [class]
    edges: Floats  # one more than the bars; empty for a category, or when no row has a value
    levels: Ints  # the code of each bar; empty for numbers and dates
    means: Floats | None = None  # regression: each bar's mean target, NaN where it is empty
    low: float = math.nan  # the least and greatest value
    high: float = math.nan
    outliers: tuple[bool, bool] = (False, False)  # whether the first and the last bar gather far values

    def __len__(self) -> int:
        return len(self.counts)

    def position(self, value: float) -> float:
        """Where an encoded value lies across the bars, from 0 to 1. NaN when it has no place."""
        return float(self.positions(floats([value]))[0])

    def partings(self, split: Split) -> list[float]:
        """For a category, where one branch's bars end and another's begin, from 0 to 1."""
        branch = split.branch_by_level(self.levels.max(initial=0) + 1, -1)
        return floats((np.flatnonzero(np.diff(branch[self.levels])) + 1) / len(self)).tolist()

    def positions(self, values: Floats) -> Floats:
        if len(self.edges):
            return floats(np.interp(values, self.edges, np.linspace(0, 1, len(self.edges))))
        found = [np.flatnonzero(self.levels == value) for value in values]
        return floats([(int(bars[0]) + 0.5) / len(self) if len(bars) else math.nan for bars in found])


def distribution(
    data: Dataset, at: NodeRows, column: int, split: Split | None = None, bars: int = 22
) -> Distribution:
    """About `bars` bars, or one for each level present. A split on the column places or orders the bars."""
    split = split if split is not None and split.column == column else None
    source = data.predictors[column]
    values = source.values[at.rows]
    if source.field.kind.has_levels:
        size = len(source.field.levels)
        counts, means = _tally(data, at, np.where(values < 0, size, values), size + 1)
        levels = _level_order(counts[:-1].sum(axis=1), split, source.field.kind)
        return Distribution(
            column, counts[levels], counts[-1], floats([]), levels, None if means is None else means[levels]
        )
    absent = np.isnan(values)
    known = floats(values[~absent] if absent.any() else values)
    if not len(known):
        counts, means = _tally(data, at, absent * 0, 1)
        return Distribution(column, counts[:0], counts[0], floats([]), ints([]), None)
    low, high = float(known.min()), float(known.max())
    edges, outliers = bar_edges(known, low, high, split.cuts if split else (), bars)
    at_most = split is not None and split.test is Test.AT_MOST
    bar = np.searchsorted(edges[1:-1], values, "left" if at_most else "right")
    bar[absent] = len(edges) - 1
    counts, means = _tally(data, at, bar, len(edges))
    means = None if means is None else means[:-1]
    return Distribution(column, counts[:-1], counts[-1], edges, ints([]), means, low, high, outliers)


def _tally(data: Dataset, at: NodeRows, bar: np.ndarray, size: int) -> tuple[Floats, Floats | None]:
    weights = at.parts if data.weights is None else at.parts * data.weights[at.rows]
    y = data.y[at.rows]
    if data.schema.task is Task.CLASSIFICATION:
        classes = len(data.schema.classes)
        return floats(np.bincount(bar * classes + y, weights, size * classes)).reshape(size, classes), None
    total = floats(np.bincount(bar, weights, size))
    means = np.divide(np.bincount(bar, weights * y, size), total, out=np.full(size, np.nan), where=total > 0)
    return total[:, None], means


def _level_order(sizes: Floats, split: Split | None, kind: Kind) -> Ints:
    """Ordered levels keep their order; others go by branch, the commonest first."""
    present = np.flatnonzero(sizes)
    if kind is Kind.ORDERED:
        return ints(present)
    last = len(sizes)
    branch = np.full(len(sizes), last) if split is None else split.branch_by_level(len(sizes), last)
    return ints(present[np.lexsort((-sizes[present], branch[present]))])


def bulk(sample: Floats) -> tuple[float, float]:
    """The least and greatest of some sorted values, leaving out far outliers."""
    for tail in (0.25, 0.1, 0.01):  # a column that is mostly one value has no interquartile range
        first, last = np.quantile(sample, [tail, 1 - tail], method="nearest")
        if last > first:
            reach = _FENCE * (last - first)
            inside = sample[(sample >= first - reach) & (sample <= last + reach)]
            return float(inside[0]), float(inside[-1])
    return float(sample[0]), float(sample[-1])


def bar_edges(
    known: Floats, low: float, high: float, cuts: tuple[float, ...], bars: int
) -> tuple[Floats, tuple[bool, bool]]:
    """Rising edges that take in `low`, `high` and each cut, and whether either end bar gathers outliers."""
    sample = np.sort(known[:: 1 + len(known) // _SAMPLE])
    first, last = bulk(sample)
    gaps = np.diff(np.unique(sample[(sample >= first) & (sample <= last)]))
    # Whole steps to a bar, so that integers or rounded values do not give a comb.
    step = float(gaps.min()) if len(gaps) else max(1.0, abs(first) * 1e-6)
    step = max(step, (last - first) * 1e-9)
    width = step * math.ceil((last - first + step) / bars / step - 1e-6)
    start = first - step / 2
    inside = [cut for cut in cuts if first <= cut <= last]
    if inside:
        anchor = start + step * round((inside[0] - start) / step)
        start = anchor - width * math.ceil((anchor - start) / width - 1e-6)
    edges = start + width * np.arange(math.floor((last - start) / width) + 2)
    for cut in inside:
        nearest = int(np.abs(edges - cut).argmin())
        if 0 < nearest < len(edges) - 1:
            edges[nearest] = cut
    outliers = low < edges[0] - width, high > edges[-1] + width
    edges = np.concatenate((edges, cuts, [low] * int(low < edges[0]), [high] * int(high > edges[-1])))
    edges = np.unique(edges)
    # A cut is never an outer edge, and values too close for their size still get one bar.
    if edges[0] in cuts or len(edges) == 1:
        edges = np.insert(edges, 0, min(edges[0] - width, np.nextafter(edges[0], -np.inf)))
    if edges[-1] in cuts:
        edges = np.append(edges, max(edges[-1] + width, np.nextafter(edges[-1], np.inf)))
    return edges, (bool(outliers[0]), bool(outliers[1]))
