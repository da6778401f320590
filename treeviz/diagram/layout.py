"""Where each card, caption and edge label goes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.diagram.options import Direction
from treeviz.diagram.tidy import stacked, tidy
from treeviz.diagram.typeset import GAP, Typeset
from treeviz.engine.arrays import Bools, Floats, Ints, ints

STUB_WIDTH, STUB_HEIGHT = 116, 22  # the note on a node with branches out of sight
INDENT = 16
_MOST_TRIMMED = 60
_SLIDE = 0.24  # how far along its edge a label moves from the child
_BARE = 48  # of a compact edge, which its label must leave in sight to move along it


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, by: float) -> "Area":
        return Area(self.left - by, self.top - by, self.right + by, self.bottom + by)


@dataclass(frozen=True, eq=False)
class Layout:
    """Some of a diagram's nodes, placed. Arrays are indexed by position in `nodes`, called an index here."""

    typeset: Typeset
    nodes: Ints  # rising
    parent: Ints  # an index
    closed: Bools  # some of the node's children are out of sight
    card: Floats  # [4, index]: left, top, right, bottom
    extent: Floats  # the same, of the card with all its labels
    pill: Floats  # [2, index]: the middle of the label on the edge into the node
    source: Floats  # [2, index]: where the edges to its children begin
    bends: Floats  # [2, index]: where the edge into the node starts and ends its turn, along the direction
    mark: Floats  # [2, index]: where the node is when it is only a dot

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def direction(self) -> Direction:
        return self.typeset.display.direction

    @cached_property
    def area(self) -> Area:
        return Area(*self.extent[:2].min(axis=1).tolist(), *self.extent[2:].max(axis=1).tolist())

    @cached_property
    def reach(self) -> Floats:
        """`extent`, with the edge into each node."""
        start = np.where(self.parent >= 0, self.source[:, self.parent], self.extent[:2])
        return np.vstack((np.minimum(self.extent[:2], start - 8), np.maximum(self.extent[2:], start + 8)))

    @cached_property
    def inner(self) -> Ints:
        """The indices of the nodes that have a child in sight."""
        return ints(np.flatnonzero(np.bincount(self.parent[1:])))

    @cached_property
    def trimmed(self) -> dict[bytes, "Layout"]:
        """What `heaviest` has placed. A view that gets the same layout again need not draw its cards again."""
        return {}

    @property
    def splits(self) -> int:
        return len(self.inner)

    def index(self, node: int | None) -> int | None:
        if node is None:
            return None
        found = int(np.searchsorted(self.nodes, node))
        return found if found < len(self) and self.nodes[found] == node else None

    def handle(self, index: int) -> tuple[float, float]:
        """Where the button that folds a node's branch goes."""
        x, y = self.source[:, index].tolist()
        return x + 3 * (self.direction is Direction.RIGHT), y + 5 * (self.direction is Direction.DOWN)

    def standing_for(self, nodes: Ints) -> Ints:
        """The index of each node or, where it is folded away, of the node that hides it. Others are left out."""
        found = np.searchsorted(self.nodes, nodes, "right") - 1
        above = self.nodes[found]
        return ints(found[(found >= 0) & (nodes < above + self.typeset.diagram.size[above])])

    def taken(self, keep: Bools) -> "Layout":
        """Some of the nodes, which include their own ancestors, where they are now."""
        arrays = {f.name: getattr(self, f.name)[..., keep] for f in fields(self) if f.name != "typeset"}
        arrays["parent"] = ints(np.append(np.cumsum(keep) - 1, -1)[arrays["parent"]])
        return replace(self, **arrays)


def touching(boxes: Floats, area: Area) -> Ints:
    """The indices of those of [4, index] boxes that meet an area."""
    across = (boxes[0] <= area.right) & (boxes[2] >= area.left)
    return ints(np.flatnonzero(across & (boxes[1] <= area.bottom) & (boxes[3] >= area.top)))


def lay_out(typeset: Typeset, nodes: Ints | None = None) -> Layout:
    """Place the given nodes, by default all. The first is an ancestor of the rest."""
    diagram = typeset.diagram
    nodes = diagram.visible() if nodes is None else nodes
    parent = ints(np.searchsorted(nodes, diagram.parent[nodes]))
    parent[0] = -1
    closed = np.bincount(parent[1:], minlength=len(nodes)) < diagram.fan[nodes]
    sizes = _Sizes(typeset, nodes, parent, closed)
    place = {Direction.DOWN: _down, Direction.RIGHT: _right, Direction.OUTLINE: _outline}
    return Layout(typeset, nodes, parent, closed, *map(np.array, place[typeset.display.direction](sizes)))


def heaviest(layout: Layout, splits: int, wanted: Sequence[int] = ()) -> Layout:
    """So many of a layout's splits, placed anew: those that lead to the `wanted` nodes, then the largest."""
    inner, diagram = layout.inner, layout.typeset.diagram
    leading = np.isin(layout.nodes[inner], [above for node in wanted for above in diagram.path(node)[:-1]])
    weight = diagram.weight[layout.nodes[inner]] + 2 * leading
    keep = np.isin(layout.parent, [-1, *inner[np.argsort(-weight, kind="stable")[:splits]]])
    while (orphans := keep[1:] & ~keep[layout.parent[1:]]).any():  # a MARS term can outweigh its parent
        keep[1:] &= ~orphans
    if (key := np.packbits(keep).tobytes()) not in layout.trimmed:
        if len(layout.trimmed) > _MOST_TRIMMED:
            layout.trimmed.clear()
        layout.trimmed[key] = lay_out(layout.typeset, layout.nodes[keep])
    return layout.trimmed[key]


class _Sizes:
    def __init__(self, typeset: Typeset, nodes: Ints, parent: Ints, closed: Bools) -> None:
        self.typeset, self.parent, self.closed, self.compact = typeset, parent, closed, typeset.compact
        self.level = typeset.diagram.depth[nodes] - typeset.diagram.depth[nodes[0]]
        self.width, self.height = typeset.card_width[nodes], typeset.card_height[nodes]
        self.pill_width, self.pill_height = typeset.pill_width[nodes], typeset.pill_height[nodes]
        self.pill_width[0] = self.pill_height[0] = 0
        self.caption_width, caption_height = typeset.caption_width[nodes], typeset.caption_height[nodes]
        # What hangs under a card: its caption or, for a compact leaf, its rows.
        self.is_leaf = ~typeset.is_split[nodes] & (typeset.diagram.fan[nodes] == 0)
        if not self.compact:
            under_width, self.under = self.caption_width + 10, caption_height + 6 * (caption_height > 0)
        elif not typeset.foot_beside:
            under_width, self.under = typeset.foot_width * self.is_leaf, 17.0 * self.is_leaf
        else:
            under_width = self.under = np.zeros(len(nodes))
        self.beside = (typeset.foot_width + GAP) * (self.is_leaf & typeset.foot_beside)
        self.under = self.under + STUB_HEIGHT * closed
        self.wide = np.maximum(np.maximum(self.width, under_width), STUB_WIDTH * closed)

    def by_level(self, values: Floats) -> Floats:
        most = np.zeros(self.level.max() + 1)
        np.maximum.at(most, self.level, values)
        return most

    def across(self, before: Floats, after: Floats, gap: float) -> Floats:
        return np.round(tidy(self.parent, before, after + gap))


_Placed = tuple[tuple[Floats, ...], ...]


def _bands(body: Floats, lead: Floats) -> Floats:
    """Where each level's cards begin, given their size and the room for the edges before them."""
    return np.ceil(np.cumsum(lead + np.append(0, body[:-1])) - lead[0])


def _down(s: _Sizes) -> _Placed:
    turn, stem = (18, 7) if s.compact else (27, 15)
    half = np.maximum(s.wide, s.pill_width) / 2
    x = s.across(half, np.maximum(half, s.width / 2 + s.beside), 10 if s.compact else 12)
    body, pills = s.by_level(s.height + s.under), s.by_level(s.pill_height)
    tops = _bands(body, pills + turn + stem)
    top, left = tops[s.level], np.round(x - s.width / 2)
    pill_x, pill_y = x + _slide(s, x), top - stem - s.pill_height / 2
    card = left, top, left + s.width, top + s.height
    extent = (
        np.minimum(x - s.wide / 2, pill_x - s.pill_width / 2),
        np.where(s.pill_height > 0, pill_y - s.pill_height / 2, top),
        np.maximum(np.maximum(x + s.wide / 2, card[2] + s.beside), pill_x + s.pill_width / 2),
        top + s.height + s.under,
    )
    # A compact edge is too short to turn behind its label, and does so above it.
    bends = (tops + body)[s.level - 1], top - stem - pills[s.level] / (1 if s.compact else 2)
    return card, extent, (pill_x, pill_y), (x, extent[3]), bends, (x, top + s.height / 2)


def _slide(s: _Sizes, x: Floats) -> Floats:
    """How far each label of a two-way split moves towards the parent, as far as the two leave room."""
    parent = s.parent[1:]
    pairs = np.bincount(parent)[parent] == 2
    apart = x[parent] - x[1:]
    spare = np.abs(apart) - np.bincount(parent, s.pill_width[1:])[parent] / 4 - GAP / 2
    moved = np.clip(np.minimum(np.abs(apart) * _SLIDE, spare), 0, 70)
    if s.compact:
        moved *= np.abs(apart) - moved - s.pill_width[1:] / 2 >= _BARE
    return np.append(0, np.floor(moved) * np.sign(apart) * pairs)


def _right(s: _Sizes) -> _Placed:
    turn, stem = (20, 6) if s.compact else (44, 12)
    half = np.maximum(s.height, s.pill_height) / 2
    below, wide = np.maximum(half, s.height / 2 + s.under), s.wide + s.beside
    if s.compact and s.typeset.display.flat:
        # No two subtrees share a row, so each may start as soon as its own parent and labels allow.
        y = np.round(stacked(s.parent, half, below + 5))
        pills = np.zeros(len(y))
        np.maximum.at(pills, s.parent[1:], s.pill_width[1:])
        pills, start = pills[s.parent], np.zeros(len(y))
        for index, parent in enumerate(s.parent[1:].tolist(), start=1):
            start[index] = np.ceil(start[parent] + wide[parent] + turn + pills[index] + stem)
        bend = (start + wide)[s.parent]
    else:
        y = s.across(half, below, 7 if s.compact else 12)
        body, pills = s.by_level(wide), s.by_level(s.pill_width)
        lefts = _bands(body, pills + turn + stem)
        start, bend, pills = lefts[s.level], (lefts + body)[s.level - 1], pills[s.level]
    left, top = np.round(start + (s.wide - s.width) / 2), np.round(y - s.height / 2)
    card = left, top, left + s.width, top + s.height
    extent = (
        np.where(s.pill_width > 0, start - stem - s.pill_width, start),
        y - half,
        start + wide,
        np.maximum(y + half, top + s.height + s.under),
    )
    pill = start - stem - s.pill_width / 2, y
    return card, extent, pill, (card[2], y), (bend, start - stem - pills + 4), (left + s.width / 2, y)


def _outline(s: _Sizes) -> _Placed:
    """Each row names its parent's column beside its own condition, and the cards line up as a table."""
    tall = np.maximum(s.height, s.pill_height) + 2
    y = np.cumsum(tall) - tall / 2
    x = INDENT * s.level.astype(np.float64)
    named = x + 9 + np.append(0, s.caption_width[s.parent[1:]] + 6)
    left = np.full(len(x), np.ceil((named + s.pill_width).max() + GAP))
    card = left, y - s.height / 2, left + s.width, y + s.height / 2
    extent = x - 4, y - tall / 2 + 1, card[2] + (STUB_WIDTH + 4) * s.closed, y + tall / 2 - 1
    return card, extent, (named + s.pill_width / 2, y), (x, y), (y, y), (x, y)
