"""The factors that MARS may multiply a term by: knots on numbers, levels, and missingness."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, floats, ints, tags
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.kernels.hinges import HINGES, LEVELS, STEPS, Grid
from treeviz.engine.models.mars import Factor, Shape
from treeviz.engine.tree.split import starts
from treeviz.engine.watch import Watch, paced, stretches

MOST_KNOTS = 512  # in one column; beyond it, knots are data values at evenly spaced ranks
_FEWEST_PICKED = 2  # an indicator of one row would only memorise it
_ROWS_AT_ONCE = 100_000  # between looks at the watch
_FAR = 10_000  # times the lower half's range
_ALPHA = 0.05  # the chance, in Friedman's spans, that a run of noise gets a knot


@dataclass(frozen=True, eq=False)
class _Feature:
    """One view of a column. Cell 0 of an indicator holds the rows that no factor picks."""

    column: int
    style: int
    shape: Shape
    knots: Floats  # [cell]; falling for hinges of the shape BELOW
    fill: float = 0.0

    @property
    def spread(self) -> float:
        return abs(float(self.knots[-1] - self.knots[0])) if self.style == HINGES else 1.0


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every factor, numbered as the cells of `grid`. Numbers are scaled there to a spread of 1."""

    features: tuple[_Feature, ...]
    grid: Grid
    width: int  # the columns that there would be with categories written as indicators

    @cached_property
    def feature(self) -> Ints:
        return ints(np.repeat(np.arange(len(self.features)), np.diff(self.grid.start)))

    @cached_property
    def line(self) -> Ints:
        """For a hinge, the candidate that is its column as a straight line; for the others, themselves."""
        hinge = self.grid.style[self.feature] == HINGES
        return ints(np.where(hinge, self.grid.start[self.feature], np.arange(len(hinge))))

    def factor(self, candidate: int, mirrored: bool = False) -> Factor:
        feature = self.features[self.feature[candidate]]
        cell = candidate - self.grid.start[self.feature[candidate]]
        shape = feature.shape
        if feature.style == HINGES and (mirrored or cell == 0):
            shape = Shape.LINEAR if cell == 0 else Shape.BELOW if shape is Shape.ABOVE else Shape.ABOVE
        return Factor(feature.column, shape, float(feature.knots[cell]), feature.fill)

    def spread(self, candidate: int) -> float:
        return self.features[self.feature[candidate]].spread

    def outside(self, columns: set[int]) -> Ints:
        """The features of the other columns: a term takes each column once."""
        return ints([index for index, feature in enumerate(self.features) if feature.column not in columns])

    def allowed(self, features: Ints, counts: Floats, interaction: bool) -> Bools:
        """The candidates that Friedman's spans permit, given the parent's rows in each cell."""
        allowed = np.zeros(len(counts), np.bool_)
        span = int(3 - math.log2(_ALPHA / self.width))
        ends = 2 * span if interaction else span
        for index in paced(features):
            first, last = self.grid.start[index : index + 2]
            if self.features[index].style != HINGES:
                picked = counts[first + 1 : last]
                if self.features[index].style == STEPS:
                    picked = np.cumsum(picked[::-1])[::-1]
                allowed[first + 1 : last] = picked >= _FEWEST_PICKED
                continue
            running = np.cumsum(counts[first:last])
            rows = int(running[-1])
            step = max(1, int(-math.log2(-math.log(1 - _ALPHA) / (self.width * rows)) / 2.5))
            slack = ((rows - 2 * ends) % step or step) // 2  # centres the knots between the ends
            top = rows - 1 - ends - slack
            # A cell gets a knot if it holds one of the ranks top, top − step, … down to `ends`.
            # Between those ranks, so does a value that several rows share.
            lowest = np.maximum(running - counts[first:last], ends)
            highest = np.minimum(running - 1, top)
            on_grid = highest - (highest - top) % step
            allowed[first:last] = np.where(counts[first:last] > 1, highest, on_grid) >= lowest
            allowed[first] = True
            if interaction:  # ties can leave a product so few rows that its slope is wild
                above, below = rows - running, running - counts[first:last]
                allowed[first + 1 : last] &= np.minimum(above, below)[1:] >= span
                allowed[first] = above[0] >= span
        return allowed


def find_candidates(data: Dataset, rows: Ints, watch: Watch) -> Candidates:
    """The candidates on these rows, which alone give the knots and the medians."""

    def views(column: int, inner: Watch) -> list[tuple[_Feature, Ints, Floats | float]]:
        return _views(column, data.schema.predictors[column], data.x[column].take(rows), inner)

    found = [view for some in watch.quiet().map(views, range(len(data.predictors))) for view in some]
    features = tuple(feature for feature, _, _ in found)
    cell, offset = np.empty((len(found), len(rows)), np.int32), np.empty((len(found), len(rows)))
    for index in reversed(range(len(found))):
        watch.check()
        _, cell[index], offset[index] = found.pop()
    edges = [np.abs(f.knots - f.knots[0]) / f.spread if f.style == HINGES else 0 * f.knots for f in features]
    grid = Grid(
        tags([feature.style for feature in features]),
        starts([len(feature.knots) for feature in features]),
        floats(np.concatenate([[], *edges])),
        cell,
        offset,
    )
    width = sum(1 if f.style == HINGES else max(len(f.knots) - 2, 1) for f in features)
    return Candidates(features, grid, max(width, 1))


def _places(edges: Floats, values: Floats) -> Ints:
    """How many of the rising edges are at most each value."""
    places = np.empty(len(values), np.int32)
    for part in stretches(len(values), _ROWS_AT_ONCE):
        places[part] = np.searchsorted(edges, values[part], "right")
    return places


def _views(
    column: int, field: Field, cells: Floats, watch: Watch
) -> list[tuple[_Feature, Ints, Floats | float]]:
    """The column's features, each with its rows' cells and offsets."""
    missing = np.isnan(cells)
    known = np.sort(cells[~missing])
    watch.check()
    if not len(known):
        return []
    views: list[tuple[_Feature, Ints, Floats | float]] = []
    distinct = known[np.append(True, known[1:] > known[:-1])]
    if len(distinct) > 1 and field.kind.has_levels:
        style, shape = (STEPS, Shape.FROM_LEVEL) if field.kind is Kind.ORDERED else (LEVELS, Shape.LEVEL)
        cell = np.where(missing, 0, _places(distinct, cells))
        views.append((_Feature(column, style, shape, np.append(0, distinct)), ints(cell), 0.0))
    elif len(distinct) > 1:
        if len(distinct) > MOST_KNOTS:
            distinct = np.unique(known[np.linspace(0, len(known) - 1, MOST_KNOTS).astype(np.int64)])
        middle = distinct[len(distinct) // 2]
        fill = float(known[(len(known) - 1) // 2 : len(known) // 2 + 1].mean())  # the median
        # A far outlier makes all the hinges that point at it alike to within rounding, so they point away.
        sign = -1 if distinct[-1] - middle > _FAR * (middle - distinct[0]) else 1
        feature = _Feature(column, HINGES, Shape.ABOVE if sign > 0 else Shape.BELOW, distinct[::sign], fill)
        edges, filled = sign * feature.knots, sign * np.where(missing, fill, cells)
        cell = _places(edges, filled) - 1
        views.append((feature, ints(cell), (filled - edges[cell]) / feature.spread))
    if missing.any():
        views.append((_Feature(column, LEVELS, Shape.MISSING, np.zeros(2)), ints(missing), 0.0))
    return views
