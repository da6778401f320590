"""Cutting a large tree into parts that each fit a page, and setting the parts out on pages."""

from bisect import bisect_left
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from treeviz.diagram.layout import Layout, lay_out
from treeviz.diagram.typeset import Typeset
from treeviz.engine.arrays import Ints, ints
from treeviz.engine.watch import Watch, paced

PART_TITLE = 24  # the room above a part for its title
_TITLE_WIDTH = 330
_BETWEEN = 28
_MOST_NODES = 160  # more than any page holds


@dataclass(eq=False)
class Part:
    layout: Layout
    origin: "Part | None"
    continued: "dict[int, Part]" = field(default_factory=dict)  # by node
    page: int = 0  # from 1
    number: int = 0  # on its page, from 1
    x: float = 0
    y: float = 0

    @property
    def reference(self) -> str:
        return f"page {self.page}, part {self.number}"

    @property
    def title(self) -> str:
        if self.origin is None:
            return f"Part {self.number}: the top of the tree"
        return f"Part {self.number}: node {self.layout.nodes[0]}, from {self.origin.reference}"


def paginate(typeset: Typeset, nodes: Ints, width: float, height: float, watch: Watch) -> list[Part]:
    """Parts in reading order. Each edge is in exactly one, and a node that is cut opens the part that goes on."""
    diagram = typeset.diagram
    children: dict[int, list[int]] = {}
    for node, parent in paced(zip(nodes[1:].tolist(), diagram.parent[nodes[1:]].tolist(), strict=True)):
        children.setdefault(parent, []).append(node)
    parts: list[Part] = []
    waiting: deque[tuple[int, Part | None]] = deque([(int(nodes[0]), None)])
    while waiting:
        watch.check()
        root, origin = waiting.popleft()
        part = Part(_largest(typeset, root, children, width, height - PART_TITLE), origin)
        if origin is not None:
            origin.continued[root] = part
        parts.append(part)
        shown = set(part.layout.nodes.tolist())
        for node in part.layout.nodes.tolist():
            if rest := [child for child in children.pop(node, ()) if child not in shown]:
                children[node] = rest
                waiting.append((node, part))
    _shelve(parts, width, height)
    return parts


def _largest(
    typeset: Typeset, root: int, children: dict[int, list[int]], width: float, height: float
) -> Layout:
    """As much of a subtree as fits, level by level. Only the root's children may be parted."""
    order = [root, *children.get(root, ())[:_MOST_NODES]]
    ends = list(range(min(2, len(order)), len(order) + 1))
    next_up = 1
    while next_up < len(order) < _MOST_NODES:
        if below := children.get(order[next_up]):
            order += below
            ends.append(len(order))
        next_up += 1

    def placed(end: int) -> Layout:
        return lay_out(typeset, ints(np.sort(order[:end])))

    def overflows(end: int) -> bool:
        area = placed(end).area
        return area.width > width or area.height > height

    if not overflows(ends[-1]):
        return placed(ends[-1])
    return placed(ends[max(0, bisect_left(ends, True, key=overflows) - 1)])


def _shelve(parts: list[Part], width: float, height: float) -> None:
    page, number, x, y, tallest = 1, 0, 0.0, 0.0, 0.0
    for part in parts:
        wide, tall = max(part.layout.area.width, _TITLE_WIDTH), part.layout.area.height + PART_TITLE
        if x and x + wide > width:
            x, y, tallest = 0, y + tallest + _BETWEEN, 0
        if number and y + tall > height:
            page, number, x, y, tallest = page + 1, 0, 0, 0, 0
        number += 1
        part.page, part.number, part.x, part.y = page, number, x, y
        x, tallest = x + wide + _BETWEEN, max(tallest, tall)
