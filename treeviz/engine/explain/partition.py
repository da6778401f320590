"""A tree's rectangles in the plane of two columns, and the rows as points in it."""

import heapq
import math
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, floats, ints
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.explain.distribution import bulk
from treeviz.engine.explain.importance import importance
from treeviz.engine.tree.conditions import Levels, condition_of
from treeviz.engine.tree.routing import decide
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch, paced

MOST_POINTS = 3_000
MOST_REGIONS = 1_000
_JITTER = 0.32  # of a level's band, each way
_ORDERING_SPLITS = 20

Spans: TypeAlias = tuple[tuple[float, float], ...]  # stretches of one axis
Extent: TypeAlias = tuple[Spans, Spans]


@dataclass(frozen=True, eq=False)
class Axis:
    """Numbers lie at their value. Levels lie in bands around 0, 1, 2..., in the order of `levels`."""

    column: int
    field: Field
    levels: Ints
    low: float  # the stretch worth showing, which leaves out far outliers
    high: float
    idle: bool = False  # the same column as the other axis, so this one only spreads the points out

    def place(self, values: Floats) -> Floats:
        """Encoded values as positions; NaN for a missing value or a new level."""
        if self.idle:
            return np.full(len(values), 0.5)
        if not self.field.kind.has_levels:
            return values
        position = np.append(np.argsort(self.levels), math.nan)
        return position[ints(np.where(values < len(self.levels), values, -1))]

    def value_at(self, positions: Floats) -> Floats:
        if not self.field.kind.has_levels:
            return positions
        return floats(self.levels[ints(positions.round().clip(0, len(self.levels) - 1))])

    def narrowed(self, spans: Spans, tree: Tree, node: int) -> Spans:
        """The part of some spans that takes the edge into a node."""
        condition = condition_of(tree, node)
        if isinstance(condition, Levels):
            edges = np.bincount(ints(floats(spans).ravel() + 0.5), minlength=len(self.levels) + 1)
            inside = (np.cumsum(edges[:-1]) % 2 == 1) & condition.holding(len(self.levels))[self.levels]
            ends = np.flatnonzero(np.diff(inside, prepend=False, append=False)) - 0.5
            return tuple(zip(ends[::2].tolist(), ends[1::2].tolist(), strict=True))
        common = ((max(a, condition.low), min(b, condition.high)) for a, b in spans)
        return tuple((low, high) for low, high in common if low < high)


@dataclass(frozen=True, eq=False)
class Plane:
    """Two columns, and a sample of the rows that have a value in both."""

    axes: tuple[Axis, Axis]
    rows: Ints
    points: Floats  # [axis, point]
    complete: int  # how many rows have both values


@dataclass(frozen=True, eq=False)
class Regions:
    """Rectangles that do not overlap. A set of levels can give one node several."""

    node: Ints
    box: Floats  # [rectangle, (left, right, bottom, top)], infinite where there is no bound
    others: tuple[int, ...]  # the other columns whose splits had to be passed
    whole: bool  # False when there were too many leaves, so that the smallest branches are drawn as one

    def node_at(self, x: float, y: float) -> int | None:
        left, right, bottom, top = self.box.T
        found = self.node[(left <= x) & (x < right) & (bottom <= y) & (y < top)]
        return int(found[0]) if len(found) else None

    def hold(self, tree: Tree, leaves: Ints) -> Bools:
        """Which of these leaves lie in a drawn rectangle."""
        nodes = np.unique(np.append(self.node, -1))
        above = nodes[np.searchsorted(nodes, leaves, "right") - 1]
        return (above >= 0) & (leaves < tree.end[above])


class Predictor(Protocol):
    def outputs(self, x: Floats) -> Floats: ...

    def decide(self, outputs: Floats) -> Floats | Ints: ...


def best_columns(tree: Tree | None, fields: tuple[Field, ...]) -> tuple[int, int]:
    """The two most important columns, the one that is split first going across. Numbers fill any gap."""
    shares = np.zeros(len(fields)) if tree is None else importance(tree, len(fields))
    ranked = sorted(range(len(fields)), key=lambda c: (-shares[c], fields[c].kind.has_levels))
    first, second = ranked[0], ranked[min(1, len(ranked) - 1)]
    return (second, first) if tree is not None and tree.column[0] == second else (first, second)


def plane_of(data: Dataset, columns: tuple[int, int], tree: Tree | None) -> Plane:
    """The same rows give the same sample."""
    rng = np.random.default_rng(0)
    complete = np.flatnonzero(~(data.predictors[columns[0]].missing | data.predictors[columns[1]].missing))
    rows = ints(np.sort(rng.choice(complete, min(len(complete), MOST_POINTS), replace=False)))
    axes, points = [], []
    for column in columns:
        values = data.predictors[column].encoded(rows)
        axes.append(_axis(data.schema.predictors[column], column, values, tree))
        jitter = rng.uniform(-_JITTER, _JITTER, len(rows)) if axes[-1].field.kind.has_levels else 0
        points.append(axes[-1].place(values) + jitter)
    if columns[0] == columns[1]:
        axes[1] = Axis(columns[1], Field("", Kind.NUMERIC), ints([]), 0, 1, idle=True)
        points[1] = rng.uniform(0.08, 0.92, len(rows))
    return Plane((axes[0], axes[1]), rows, floats(points), len(complete))


def _axis(field: Field, column: int, values: Floats, tree: Tree | None) -> Axis:
    splits = []
    if tree is not None:
        nodes = np.flatnonzero(tree.column == column)
        first = nodes[np.argsort(tree.depth[nodes])[:_ORDERING_SPLITS]].tolist()
        splits = [(tree.split(node), int(tree.fallback[node])) for node in paced(first)]
    if field.kind.has_levels:
        keys = [np.arange(len(field.levels), dtype=np.int32)]
        if field.kind is Kind.CATEGORICAL:  # keeps each group together
            keys += [
                split.branch_by_level(len(field.levels), fallback) for split, fallback in reversed(splits)
            ]
        return Axis(column, field, ints(np.lexsort(keys)), -0.5, max(len(field.levels), 1) - 0.5)
    if not len(values):  # a model without its rows: show its cuts
        cuts = [cut for split, _ in splits for cut in split.cuts] or [0.0]
        room = (max(cuts) - min(cuts)) / 2 or abs(cuts[0]) / 2 or 1
        return Axis(column, field, ints([]), min(cuts) - room, max(cuts) + room)
    low, high = bulk(np.sort(values))
    reach = high - low
    near = values[(values >= low - reach) & (values <= high + reach)]
    low, high = float(near.min(initial=low)), float(near.max(initial=high))
    margin = 0.04 * (high - low) or max(0.5, abs(low) * 1e-6)
    return Axis(column, field, ints([]), low - margin, high + margin)


def _whole(axes: tuple[Axis, Axis]) -> Extent:
    across, up = (((a.low, a.high),) if a.field.kind.has_levels else ((-math.inf, math.inf),) for a in axes)
    return across, up


def _entering(extent: Extent, axes: tuple[Axis, Axis], tree: Tree, node: int) -> Extent:
    column = tree.column[tree.parent[node]]
    across, up = (
        axis.narrowed(spans, tree, node) if axis.column == column and not axis.idle else spans
        for axis, spans in zip(axes, extent, strict=True)
    )
    return across, up


def _count(extent: Extent) -> int:
    return len(extent[0]) * len(extent[1])


def _boxes(extent: Extent) -> list[tuple[float, ...]]:
    return [(*across, *up) for across in extent[0] for up in extent[1]]


def outline(tree: Tree, node: int, axes: tuple[Axis, Axis]) -> Floats:
    """The rectangles that a node's rule allows in the plane, as in `Regions.box`; none if too many to draw."""
    extent = _whole(axes)
    for step in tree.path(node)[1:]:
        extent = _entering(extent, axes, tree, step)
    return floats(_boxes(extent) if _count(extent) <= MOST_REGIONS else []).reshape(-1, 4)


def regions_of(
    tree: Tree,
    axes: tuple[Axis, Axis],
    towards: int = 0,
    record: Floats | None = None,
    watch: Watch | None = None,
) -> Regions:
    """At a split on another column, go `towards` a node, or else as the record does, or else the commonest way."""
    waiting = [(0.0, 0, _whole(axes))]
    done: list[tuple[int, Extent]] = []
    others: dict[int, None] = {}
    room = MOST_REGIONS - 1
    while waiting and room:
        if watch is not None:
            watch.check()
        _, node, extent = heapq.heappop(waiting)
        children, column = tree.children(node), int(tree.column[node])
        if not children:
            done.append((node, extent))
        elif column not in (axes[0].column, axes[1].column):
            others[column] = None
            children = [_way(tree, node, towards, record)]
        entered = ((child, _entering(extent, axes, tree, child)) for child in paced(children))
        parts = {child: inner for child, inner in entered if all(inner)}
        more = sum(map(_count, parts.values())) - _count(extent) if children else 0
        if more > room:  # levels that lie apart make many rectangles of one node
            done.append((node, extent))
            continue
        room -= more
        for child, inner in parts.items():
            heapq.heappush(waiting, (-tree.weight[child], child, inner))
    done += [(node, extent) for _, node, extent in waiting]
    drawn = [(node, box) for node, extent in sorted(done) for box in _boxes(extent)]
    nodes = ints([node for node, _ in drawn])
    boxes = floats([box for _, box in drawn]).reshape(-1, 4)
    return Regions(nodes, boxes, tuple(others), bool(tree.is_leaf[nodes].all()))


def _way(tree: Tree, node: int, towards: int, record: Floats | None) -> int:
    children = tree.children(node)
    if node < towards < tree.end[node]:
        return next(child for child in children if towards < tree.end[child])
    if record is not None and (branch := decide(tree, node, record)[0]) >= 0:
        return children[branch]
    return max(children, key=lambda child: tree.weight[child])


def typical_record(data: Dataset, rows: Ints) -> Floats:
    """Each column's median, or its commonest level, among some rows."""
    record = np.full(len(data.predictors), math.nan)
    for index, column in enumerate(data.predictors):
        values = column.encoded(rows)
        if len(known := np.sort(values[~np.isnan(values)])):
            unordered = column.field.kind is Kind.CATEGORICAL
            record[index] = np.bincount(ints(known)).argmax() if unordered else known[len(known) // 2]
    return record


def surface(
    model: Predictor, axes: tuple[Axis, Axis], record: Floats, size: tuple[int, int], watch: Watch
) -> Floats:
    """Any model's prediction at the centres of a grid, as [across, up], with the other columns as in `record`."""
    cells = [len(axis.levels) or count for axis, count in zip(axes, size, strict=True)]
    across, up = (
        axis.value_at(axis.low + (np.arange(count) + 0.5) / count * (axis.high - axis.low))
        for axis, count in zip(axes, cells, strict=True)
    )
    strips = []
    for strip in np.array_split(across, min(len(across), 12)):  # in pieces, as a slow model must be stoppable
        watch.check()
        x = np.repeat(record[:, None], len(strip) * len(up), axis=1)
        x[axes[1].column], x[axes[0].column] = np.tile(up, len(strip)), np.repeat(strip, len(up))
        strips.append(model.decide(model.outputs(x)))
    return floats(np.concatenate(strips)).reshape(cells)
