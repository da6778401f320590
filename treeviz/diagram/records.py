"""Rows in the picture: histograms on cards, a record's lit path, flows, and the strip of one path."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from treeviz.diagram.diagram import NEUTRAL, Diagram, Histogram, Key, Symbol
from treeviz.diagram.painter import Lit
from treeviz.diagram.tree_cards import class_colours
from treeviz.engine.arrays import Floats
from treeviz.engine.data.dataset import Dataset
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.explain.distribution import distribution
from treeviz.engine.explain.phrases import step_note, value_text
from treeviz.engine.explain.trace import Trace
from treeviz.engine.learners.learner import NodeRows
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.routing import Routes
from treeviz.engine.tree.tree import Tree
from treeviz.engine.watch import Watch
from treeviz.engine.wording import amount, counted, figure, percent

_MOST_BARS = 74  # two pixels each; more levels than that share bars


def lit_path(tree: Tree, path: Trace, step: int | None = None) -> Lit:
    """A record's way after so many decisions. One that is shared between branches shows each part's weight."""
    shares = path.nodes
    if step is not None and step < len(path.steps):
        here = path.steps[step].node
        shares = {node: share for node, share in shares.items() if not here < node < tree.end[here]}
    badges = {node: percent(share) for node, share in shares.items() if share < 1 - 1e-9}
    return Lit(shares, badges)


@dataclass(frozen=True, eq=False)
class _Amounts(Mapping[int, str]):
    """Written only for the nodes that are drawn."""

    nodes: Collection[int]
    counts: Floats

    def __getitem__(self, node: int) -> str:
        if node not in self.nodes:
            raise KeyError(node)
        return amount(float(self.counts[node]))

    def __iter__(self) -> Iterator[int]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)


def lit_flows(counts: Floats) -> Lit:
    """`counts` says how many of the records reach each node."""
    nodes = np.flatnonzero(counts)
    shares = dict(zip(nodes.tolist(), (counts[nodes] / (counts[0] or 1)).tolist(), strict=True))
    return Lit(shares, _Amounts(shares.keys(), counts), flow=True)


def path_key(record_name: str) -> Key:
    return Key(f"path of {record_name}", Symbol.LINE)


def flows_key(count: int) -> Key:
    return Key(f"flow of {counted(count, 'record')}", Symbol.LINE)


def node_histograms(
    model: TreeModel,
    data: Dataset,
    routes: Routes,
    nodes: Iterable[int],
    *,
    values: dict[int, float] | None = None,
    grey: bool = False,
    watch: Watch | None = None,
) -> dict[int, Histogram]:
    """For each split among `nodes`, its column by class, with the cuts and any record's value at that node."""
    tree, found = model.tree, {}
    colours = class_colours(len(model.schema.classes), grey=grey) or [NEUTRAL]
    for node in nodes:
        if watch is not None:
            watch.check()
        if tree.is_leaf[node] or not len(data):
            continue
        split = tree.split(node)
        field = model.schema.predictors[split.column]
        spread = distribution(data, NodeRows(*routes.parts_in(node)), split.column, split, bars=18)
        counts = spread.counts
        if len(counts) > _MOST_BARS:
            counts = np.add.reduceat(counts, np.arange(_MOST_BARS) * len(counts) // _MOST_BARS)
        heights = counts / (counts.sum(axis=1).max(initial=0) or 1)
        bars = tuple(
            tuple((float(bar[code]), colours[code]) for code in np.flatnonzero(bar)) for bar in heights
        )
        if len(spread.levels):
            cuts = tuple(spread.partings(split))
            ends = [field.levels[spread.levels[end]] for end in (0, -1)]
        else:
            cuts = tuple(spread.position(cut) for cut in split.cuts if len(spread.edges))
            ends = [_axis_text(field, end) for end in (spread.low, spread.high)]
        place = spread.position((values or {}).get(node, math.nan))
        found[node] = Histogram(bars, ends[0], ends[1], cuts, None if math.isnan(place) else place)
    return found


def _axis_text(field: Field, value: float) -> str:
    if math.isnan(value):
        return ""
    return field.text(value)[:10] if field.kind is Kind.DATETIME else figure(value)


def path_strip(diagram: Diagram, model: TreeModel, path: Trace) -> Diagram:
    """The nodes of one path as a chain, each split with the record's value under it."""
    cards = []
    for step in path.steps:
        field = model.schema.predictors[step.column]
        remark = step_note(model, path, step) or f"is {value_text(field, step.value)}"
        cards.append(replace(diagram.card(step.node), remark=remark, traced=True))
    cards.append(diagram.card(path.leaf))
    strip = Diagram.of(range(-1, len(cards) - 1), cards, weights=diagram.weight[path.path].tolist())
    headings = {at: diagram.headings[node] for at, node in enumerate(path.path) if node in diagram.headings}
    return replace(strip, widest=[*diagram.widest, *cards], legend=diagram.legend, headings=headings)
