"""The routing rule. Prediction, tracing, cross-validation and node membership all come through here."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.arrays import Floats, Ints, Tags, floats, ints
from treeviz.engine.kernels.compile import helper, kernel, lean_kernel

BELOW, AT_MOST, LEVELS = 0, 1, 2  # `tree.split.Test`
NO_BRANCH, SPREAD = -1, -2

Words: TypeAlias = NDArray[np.int64]
Links: TypeAlias = NDArray[np.uint32]
_WHAT, _HIGH = 2, 3  # among a node's four links
_BY_LEVEL, _MISSING_HIGH, _LEAF, _ASK, _ASK_IF_MISSING = 1, 2, 4, 8, 16  # a signpost's flags
_FLAG_BITS = 5
_LAST_BIT = 63  # stands for every level from it up, which all take the fallback
_BATCH, _STEPS = 250, 4
_FEW_COLUMNS = 40  # a deep tree reads most of so many for each run of rows


class Wiring(NamedTuple):
    """The arrays of a `Tree` that routing reads."""

    child_start: Ints
    children: Ints
    split_start: Ints
    fallback: Ints
    share: Floats
    column: Ints
    test: Tags
    missing: Ints
    key_start: Ints
    keys: Floats
    branches: Ints


@helper
def _choose(w: Wiring, node: int, x: Floats, row: int) -> tuple[int, int]:
    for split in range(w.split_start[node], w.split_start[node + 1]):
        value = x[w.column[split], row]
        low, high = w.key_start[split], w.key_start[split + 1] - 1
        if value != value:
            branch = w.missing[split]
        else:
            strict = w.test[split] == BELOW
            while low < high:
                middle = (low + high) >> 1
                lower = -np.int32((value < w.keys[middle]) | ((value == w.keys[middle]) & (not strict)))
                high += (middle - high) & lower  # with no jump, which would be guessed wrong half the time
                low += (middle + 1 - low) & ~lower
            known = low == high and (w.test[split] != LEVELS or w.keys[low] == value)
            branch = w.branches[low] if known else NO_BRANCH
        if branch != NO_BRANCH:
            return branch, split - w.split_start[node]
    return w.fallback[node], -1


@lean_kernel
def _decide(w: Wiring, node: int, x: Floats, row: int) -> tuple[int, int]:
    return _choose(w, node, x, row)


def decide(wiring: Wiring, node: int, record: Floats) -> tuple[int, int]:
    """The record's branch (or SPREAD), and the split that chose it: 0, a surrogate from 1, or -1 for none."""
    return _decide(wiring, node, floats(record).reshape(-1, 1), 0)


@lean_kernel
def _post(w: Wiring, masks: Words, cuts: Floats, links: Links) -> None:
    for node in range(len(links)):
        first, split = w.child_start[node], w.split_start[node]
        cuts[node, 0], links[node, _WHAT], links[node, _HIGH] = np.nan, _ASK, node
        if first == w.child_start[node + 1]:
            links[node, _WHAT] = _LEAF | _MISSING_HIGH  # nothing is at most NaN, so it leads to itself
            continue
        if w.child_start[node + 1] - first != 2 or w.children[first] != node + 1:
            continue
        low, high, fallback = w.key_start[split], w.key_start[split + 1], w.fallback[node]
        settled = fallback != SPREAD and w.split_start[node + 1] == split + 1  # no surrogate has a say
        if w.test[split] == LEVELS:
            if not settled or high == low or w.keys[high - 1] >= _LAST_BIT:
                continue
            flags, mask = _BY_LEVEL, -np.int64(fallback)  # every level starts on the fallback's side
            for key in range(low, high):
                bit = np.int64(1) << np.int64(w.keys[key])
                mask = (mask | bit) if w.branches[key] else (mask & ~bit)
            masks[node, 0] = mask
        elif high - low == 2 and w.branches[low] == 0 and w.branches[low + 1] == 1:
            flags, cut = 0, w.keys[low]
            cuts[node, 0] = np.nextafter(cut, -np.inf) if w.test[split] == BELOW else cut
        elif high - low == 1 and w.branches[low] == 0:
            flags, cuts[node, 0] = 0, np.inf
        else:
            continue
        if w.missing[split] == NO_BRANCH and not settled:
            flags |= _ASK_IF_MISSING
        elif (fallback if w.missing[split] == NO_BRANCH else w.missing[split]) == 1:
            flags |= _MISSING_HIGH
        links[node, _WHAT], links[node, _HIGH] = (
            (w.column[split] << _FLAG_BITS) | flags,
            w.children[first + 1],
        )


class Signposts(NamedTuple):
    """What `_choose` would say at each two-way node, in a form that routes many times faster.

    These are three views of the same 16 bytes a node: the highest value that goes low, or a bit for each level
    that goes high; the column, with flags; and the high child. The low child is the next node. Any other node
    is flagged _ASK, and has its index in the wiring in place of the high child.
    """

    masks: Words
    cuts: Floats
    links: Links
    only_cuts: bool  # no node goes by level, or asks

    @property
    def asking(self) -> Ints:
        """The nodes that leave every row to the wiring."""
        return ints(np.flatnonzero(self.links[_WHAT::4] & _ASK))

    def renumber(self, asking: Ints) -> None:
        """Refer to a wiring of the `asking` nodes alone."""
        self.links[_HIGH::4][asking] = np.arange(len(asking))


def signposts(wiring: Wiring) -> Signposts:
    words = np.empty((len(wiring.fallback), 2), np.int64)
    cuts, links = words.view(np.float64), words.view(np.uint32)
    _post(wiring, words, cuts, links)
    only_cuts = not np.bitwise_or.reduce(links[:, _WHAT]) & (_BY_LEVEL | _ASK | _ASK_IF_MISSING)
    return Signposts(words.ravel(), cuts.ravel(), links.ravel(), only_cuts)


@helper
def _fetch(values: Floats, first: int, last: int, scratch: Links) -> None:
    """Read a value in each line of the cache, which fills many times faster in order than on demand."""
    seen = 0
    for place in range(first, last, 8):
        seen += values[np.uint64(place)] > 0
    scratch[0] += seen  # so that the compiler keeps the reads


@lean_kernel
def _step_by_cuts(cuts: Floats, links: Links, cells: Floats, length: Any, nodes: Links, rows: Links) -> None:
    """One step for each row. Apart from `_descend`'s other cases, it fits in the processor's registers."""
    u = np.uint64
    for i in range(u(len(nodes))):
        node = u(nodes[i])
        what, high = u(links[node * u(4) + u(_WHAT)]), u(links[node * u(4) + u(_HIGH)])
        value = cells[(what >> u(_FLAG_BITS)) * length + u(rows[i])]
        low = (value <= cuts[node * u(2)]) | ((value != value) & (what & u(_MISSING_HIGH) == 0))
        nodes[i] = high + ((node + u(1) - high) & (u(0) - u(low)))


@lean_kernel
def _descend(
    w: Wiring, posts: Signposts, x: Floats, cells: Floats, rows: Ints, out: Ints, lanes: Links
) -> None:
    """Follow each row until it reaches a leaf or must be spread. `cells` is `x` as one line.

    A batch of rows takes one step at a time, with no branch on the side taken, so that the processor overlaps
    their waits. Every few steps, the rows that have arrived are let go.
    """
    u = np.uint64  # an unsigned index spares numba a test for negative ones
    masks, cuts, links, only_cuts = posts
    nodes, lane_rows, entries, held = lanes[0], lanes[1], lanes[2], lanes[3]
    if len(links) <= 16 * len(rows):
        _fetch(cuts, 0, len(cuts), held)
    reads_most = len(x) <= _FEW_COLUMNS and len(links) > 64 * len(x)
    for start in range(0, len(rows), len(nodes)):
        count = u(min(len(nodes), len(rows) - start))
        first, last = rows[start], rows[start + np.int64(count) - 1]
        if reads_most and last - first < 4 * np.int64(count):
            for column in range(len(x)):
                _fetch(cells, column * x.shape[1] + first, column * x.shape[1] + last, held)
        for i in range(count):
            nodes[i], lane_rows[i], entries[i], held[i] = 0, rows[u(start) + i], u(start) + i, 0
        while count:
            for _ in range(_STEPS):
                if only_cuts:
                    _step_by_cuts(cuts, links, cells, u(x.shape[1]), nodes[:count], lane_rows)
                    continue
                for i in range(count):
                    node = u(nodes[i])
                    what, high = links[node * u(4) + u(_WHAT)], links[node * u(4) + u(_HIGH)]
                    value = cells[(u(what) >> u(_FLAG_BITS)) * u(x.shape[1]) + u(lane_rows[i])]
                    if not what & (_BY_LEVEL | _ASK) and value == value:
                        low = u(0) - u(value <= cuts[node * u(2)])
                    elif what & _ASK or (what & _ASK_IF_MISSING and value != value):
                        at = np.int64(high) if what & _ASK else np.int64(node)
                        branch = _choose(w, at, x, np.int64(lane_rows[i]))[0]  # type: ignore[arg-type]
                        if branch == SPREAD:
                            held[i] = 1
                        else:
                            nodes[i] = w.children[w.child_start[at] + branch]
                        continue
                    elif value != value:
                        low = u(0) - u(not what & _MISSING_HIGH)
                    else:
                        bit = np.int64(value) if 0 <= value < _LAST_BIT else _LAST_BIT
                        low = u(((masks[node * u(2)] >> bit) & 1) - 1)
                    nodes[i] = u(high) + ((node + u(1) - u(high)) & low)
            kept = u(0)
            for i in range(count):
                node, row, entry = u(nodes[i]), lane_rows[i], entries[i]
                arrived = held[i] | (links[node * u(4) + u(_WHAT)] & _LEAF)
                out[entry], held[i] = node, 0
                nodes[kept], lane_rows[kept], entries[kept] = node, row, entry
                kept += u(arrived == 0)
            count = kept


def descend(wiring: Wiring, posts: Signposts, x: Floats, rows: Ints) -> Ints:
    """For each row, its leaf, or the node at which it goes down several branches."""
    out = np.zeros(len(rows), np.int32)
    if len(posts.links) > 4:  # a bare root may have no column to read
        x = floats(x)
        _descend(wiring, posts, x, x.ravel(), ints(rows), out, np.empty((4, _BATCH), np.uint32))
    return out


@kernel
def _spread(
    w: Wiring, x: Floats, rows: Ints, start: Ints, heaviest: Ints, entry: Ints, leaf: Ints, weight: Floats
) -> int:
    """Fill as many entries as there is room for, and return the number needed."""
    nodes, parts = np.empty(len(w.fallback), np.int32), np.empty(len(w.fallback))
    count = 0
    for i in range(len(rows)):
        nodes[0], parts[0], top, most = start[i], 1.0, 1, -1.0
        while top:
            top -= 1
            node, part = nodes[top], parts[top]
            first, last = w.child_start[node], w.child_start[node + 1]
            if first == last:
                if count < len(entry):
                    entry[count], leaf[count], weight[count] = i, node, part
                count += 1
                if part > most:
                    heaviest[i], most = node, part
                continue
            branch = _choose(w, np.int64(node), x, np.int64(rows[i]))[0]  # type: ignore[arg-type]
            if branch != SPREAD:
                nodes[top] = w.children[first + branch]
                top += 1
                continue
            for slot in range(last - 1, first - 1, -1):
                child = w.children[slot]
                if w.share[child] > 0:
                    nodes[top], parts[top] = child, part * w.share[child]
                    top += 1
    return count


def spread(wiring: Wiring, x: Floats, rows: Ints, start: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """Go on from `start`. Returns each row's heaviest leaf, and (index into rows, leaf, weight) entries."""
    heaviest = np.empty(len(rows), np.int32)
    room = 2 * len(rows)
    while True:
        entry, leaf, weight = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
        count = _spread(wiring, floats(x), ints(rows), start, heaviest, entry, leaf, weight)
        if count <= room:
            return heaviest, entry[:count], leaf[:count], weight[:count]
        room = count
