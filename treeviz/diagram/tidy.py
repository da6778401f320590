"""Placing a tree's nodes across their levels: subtrees as close as they fit, each parent over its children."""

from operator import sub
from typing import Any

import numpy as np

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.watch import paced

# One side of a subtree: its extent on each level, deepest first, and an offset that applies to them all.
_Side = tuple[list[float], float]


def _cells(values: Any) -> Any:
    """Nearly as quick to index as a list, which would hold the GIL for all the time it took to make and free."""
    return np.ascontiguousarray(values).data


def _covered(near: _Side, far: _Side) -> _Side:
    """The side of two subtrees, where the far one shows only below the near one."""
    (front, front_offset), (back, back_offset) = near, far
    if len(front) >= len(back):
        return near
    shift = front_offset - back_offset
    back[-len(front) :] = [extent + shift for extent in front]
    return far


def tidy(parents: Ints, befores: Floats, afters: Floats) -> Floats:
    """Each node's position, given how far it reaches either way. Nodes are in preorder, and the root is at 0.

    This is Reingold and Tilford's drawing. Joining two subtrees costs the height of the shorter, so the whole
    takes linear time.
    """
    count, (parent, before, after) = len(parents), map(_cells, (parents, befores, afters))
    place = _cells(np.zeros(count))  # at first, from the node's last sibling
    middle = _cells(np.zeros(count))  # of each node's children, from the last of them
    joined: dict[int, tuple[_Side, _Side]] = {}  # by parent, the children met so far
    for node in paced(range(count - 1, 0, -1)):
        if node in joined:
            (left, left_offset), (right, right_offset) = joined.pop(node)
            left_offset -= middle[node]
            right_offset -= middle[node]
            left.append(-before[node] - left_offset)
            right.append(after[node] - right_offset)
        else:
            left, left_offset, right, right_offset = [-before[node]], 0.0, [after[node]], 0.0
        above = parent[node]
        if above not in joined:
            joined[above] = (left, left_offset), (right, right_offset)
            continue
        later_left, later_right = joined[above]
        at = min(map(sub, reversed(later_left[0]), reversed(right))) + later_left[1] - right_offset
        place[node], middle[above] = at, at / 2
        joined[above] = (
            _covered((left, left_offset + at), later_left),
            _covered(later_right, (right, right_offset + at)),
        )
    return _from_root(parent, place, middle)


def stacked(parents: Ints, befores: Floats, afters: Floats) -> Floats:
    """As `tidy`, but each subtree keeps its whole breadth to itself on every level."""
    count, (parent, before, after) = len(parents), map(_cells, (parents, befores, afters))
    place, middle = map(_cells, np.zeros((2, count)))
    joined: dict[int, tuple[float, float]] = {}  # by parent, the reach of the children met so far
    for node in paced(range(count - 1, 0, -1)):
        low, high = joined.pop(node, (0.0, 0.0))
        low, high = min(low - middle[node], -before[node]), max(high - middle[node], after[node])
        above = parent[node]
        if above in joined:
            place[node] = joined[above][0] - high
            middle[above], high = place[node] / 2, joined[above][1]
        joined[above] = place[node] + low, high
    return _from_root(parent, place, middle)


def _from_root(parent: Any, place: Any, middle: Any) -> Floats:
    for node in paced(range(1, len(parent))):
        place[node] += place[parent[node]] - middle[parent[node]]
    return np.array(place)
