"""The best cut of large nodes, found from histograms with no lists of their own.

A bin is a stretch of the dataset's sorted list. A node's class counts by bin give the sums at the ends of its
blocks, and so the same bounds as in `cuts`. Only the blocks that those leave open have their rows picked out
of the dataset's list and walked, so the result is the same exact one.
"""

from typing import NamedTuple

import numpy as np

from treeviz.engine.arrays import Bytes, Floats, Ints
from treeviz.engine.kernels.compile import helper, inlined, lean_kernel, wide
from treeviz.engine.kernels.growth.cuts import (
    Lists,
    Sweep,
    bound_blocks,
    count_known,
    limits,
    may_hold_best,
    walk,
)
from treeviz.engine.kernels.growth.scoring import NO_BRANCH, Codes, Record, Records, Target, own_impurity
from treeviz.engine.kernels.sorting import RowList

BINS = 255  # for values; one more holds the missing, and makes a power of two
MOST_SLOTS = 256
_COARSE = 16


class Bins(NamedTuple):
    cells: Bytes  # [line, row]: the bin
    known: Ints  # by line, the rows that have a value
    counts: Ints  # [line, slot, class × (BINS + 1) + bin]
    flat_counts: Ints  # the same, by line alone
    slot_of: Bytes  # by row


@lean_kernel
def fill_cells(order: RowList, values: Floats, label: Codes, cells: Bytes, counts: Ints) -> int:
    """Cut a sorted list into stretches of equal length, and count them. Returns how many rows have a value."""
    known = count_known(order, values)
    stretch = (known + BINS - 1) // BINS
    for index in range(BINS + 1):
        end = len(order) if index == BINS else min(index * stretch + stretch, known)
        for row in order[min(index * stretch, known) : end]:
            cells[row] = index
    for place in range(np.uint64(len(cells))):
        counts[np.uint32(label[place] * (BINS + 1) + cells[place])] += 1
    return known


@lean_kernel
def take_slots(rows: RowList, nodes: Records, slot_of: Codes) -> None:
    for index in range(len(nodes)):
        slot = nodes[index]["slot"]
        for row in rows[nodes[index]["start"] : nodes[index]["end"]]:
            slot_of[row] = slot


@lean_kernel
def list_uncounted(b: Bins, label: Codes, first: int, rows: RowList, bases: RowList) -> int:
    """List the rows of the slots from `first` on, each with where its class's counts begin. Returns how many.

    They come in rising order, so that a line is read from end to end, however scattered each node is.
    """
    found = np.uint64(0)
    for row in range(np.uint64(len(b.slot_of))):
        rows[found] = row
        found += np.uint64(b.slot_of[row] >= first)
    for place in range(found):
        bases[place] = b.slot_of[rows[place]] * b.counts.shape[2] + label[rows[place]] * (BINS + 1)
    return wide(found)


@lean_kernel
def count_cells(
    b: Bins, lines: Ints, rows: RowList, bases: RowList, first: int, siblings: Ints, stop: Ints
) -> None:
    """Count the listed rows, and take each new slot out of the one that its sibling has from their parent."""
    size = b.counts.shape[2]
    for turn in range(0, len(lines), 2):  # two lines take little longer than one
        if stop[0]:
            return
        for line in lines[turn : turn + 2]:
            fresh = b.flat_counts[line][first * size : (first + len(siblings)) * size]
            for cell in range(len(fresh)):
                fresh[cell] = 0
        paired = int(turn + 1 < len(lines))
        cells, counts = b.cells[lines[turn]], b.flat_counts[lines[turn]]
        next_cells, next_counts = b.cells[lines[turn + paired]], b.flat_counts[lines[turn + paired]]
        for place in range(np.uint64(len(rows))):
            row, base = rows[place], np.uint64(bases[place])
            at, next_at = base + cells[row], base + next_cells[row]
            counts[at] += 1
            next_counts[next_at] += paired
        for line in lines[turn : turn + 2]:
            for index in range(len(siblings)):
                own, other = b.counts[line, first + index], b.counts[line, siblings[index]]
                for cell in range(size):
                    other[cell] -= own[cell]


@helper
def _coarse_blocks(t: Target, counts: Ints, ends: Floats) -> int:
    """Fill the sums at the ends of blocks of many bins, which give looser bounds sooner. Returns how many."""
    blocks = (BINS + 1) // _COARSE
    for block in range(blocks + 1):
        ends[block, np.uint64(t.width)] = 0.0
    for k in range(t.width):
        own, below = counts[k * (BINS + 1) :], np.int32(0)
        ends[0, k] = 0.0
        for block in range(blocks):
            for index in range(_COARSE):
                below = np.int32(below + own[block * _COARSE + index])
            ends[block + 1, k] = below - own[BINS] if block == blocks - 1 else below
            ends[block + 1, np.uint64(t.width)] += ends[block + 1, k]
    return blocks


@helper
def _fine_blocks(t: Target, counts: Ints, sizes: Ints, edges: Ints, ends: Floats) -> int:
    """Make a block of each bin that has rows. Fills the bins' sizes and the blocks' bins and sums, and counts them."""
    for index in range(BINS):
        sizes[index] = counts[index]
    for k in range(1, t.width):
        own = counts[k * (BINS + 1) :]
        for index in range(BINS):
            sizes[index] += own[index]
    blocks, below = np.uint64(0), 0
    for index in range(BINS):
        edges[blocks], ends[blocks, np.uint64(t.width)] = index, below
        blocks += np.uint64(sizes[index] > 0)
        below += sizes[index]
    edges[blocks], ends[blocks, t.width] = BINS, below
    for k in range(t.width):
        own, below = counts[k * (BINS + 1) :], 0
        for block in range(wide(blocks) + 1):
            ends[block, k] = below
            below += own[np.uint32(edges[block])]
    return wide(blocks)


@helper
def _pick_rows(order: RowList, slot_of: Codes, slot: int, picked: RowList) -> None:
    """Fill `picked` with the first rows of a list that are a node's."""
    found, room = np.uint64(0), np.uint64(len(picked))
    for row in order:
        if slot_of[row] == slot:
            picked[found] = row
            found += np.uint64(1)
            if found == room:
                break


@inlined
def _search_bins(
    t: Target,
    lists: Lists,
    b: Bins,
    line: int,
    node: Record,
    total: Floats,
    scratch: tuple[Floats, RowList, Ints],
    best: Record,
    only_bound: bool,
) -> tuple[float, float]:
    """Improve the choice with one line, unless `only_bound`. Returns its promise and its limit."""
    ends, picked, sizes, edges = scratch[0], scratch[1], scratch[2][0], scratch[2][1]
    column, counts, rows = (
        wide(lists.columns[line]),
        b.counts[line, node["slot"]],
        node["end"] - node["start"],
    )
    order, values = lists.order[line][: b.known[line]], lists.x[column]
    blocks = _coarse_blocks(t, counts, ends) if only_bound else _fine_blocks(t, counts, sizes, edges, ends)
    absent = rows - int(ends[blocks, t.width])
    known, stretch, moved = rows - absent, (len(order) + BINS - 1) // BINS, 0
    impurity, missing = own_impurity(t, total), 1 if absent else NO_BRANCH
    own_rows, ties, step = picked[:known], lists.has_ties[line], node["step"]
    promise = limit = 0.0
    while known:
        lowest, highest = limits(t, known, absent, missing)
        s = Sweep(own_rows, values, ties, total, impurity, step, column, line, missing, lowest, highest)
        first, own_promise, own_limit = bound_blocks(t, total, blocks, ends)
        promise, limit = max(promise, own_promise), max(limit, own_limit)
        for turn in range(-1, -1 if only_bound else blocks):
            block = first if turn < 0 else turn
            if turn == first or not may_hold_best(t, s, ends, block, best):
                continue
            place, end = (
                int(ends[block, t.width]) - moved,
                min(int(ends[block + 1, t.width]) - moved, highest),
            )
            own, after = order[edges[block] * stretch :], order[edges[block + 1] * stretch :]
            if place < end and (
                len(after) == 0 or values[own[0]] != values[after[min(stretch, len(after)) - 1]]
            ):
                size = sizes[edges[block]]
                _pick_rows(own, b.slot_of, node["slot"], picked[place : place + size])
                _pick_rows(after, b.slot_of, node["slot"], picked[place + size : place + size + 1])
                walk(t, s, place, end, ends[block], ends[-1], best)
        if missing != 1:
            break
        missing, moved = 0, int(absent)
        for block in range(blocks + 1):
            ends[block, t.width] += absent
            for k in range(t.width):
                ends[block, k] += counts[k * (BINS + 1) + BINS]
    return promise, limit


@lean_kernel
def search_bins(
    t: Target,
    lists: Lists,
    b: Bins,
    lines: Ints,
    nodes: Records,
    sums: Floats,
    scratch: tuple[Floats, RowList, Ints],
    line_limits: Floats,
    choices: Records,
    stop: Ints,
) -> None:
    """As `search_cuts`. Every line is bounded first, so that the most promising can set a high floor."""
    count = len(lines)
    for index in range(len(nodes)):
        node, best = nodes[index], choices[index]
        if node["stop"]:
            continue
        leader, lead = 0, -1.0
        for turn in range(2 * count + 1):  # bound each line, search the leader, then search the others
            if stop[0]:
                return
            which = turn if turn < count else leader if turn == count else turn - count - 1
            if turn > count and (which == leader or line_limits[which] < (best["grade"] - 1) * node["step"]):
                continue
            promise, line_limits[which] = _search_bins(
                t,
                lists,
                b,
                wide(lines[which]),
                node,
                sums[index],
                scratch,
                best,
                turn < count,
            )
            if turn < count and promise > lead:
                leader, lead = which, promise


@lean_kernel
def mark_by_bins(b: Bins, x: Floats, rows: RowList, nodes: Records, choices: Records, branch: Codes) -> None:
    """Give each row its branch, in nodes whose choice is a cut. Only in the cut's own bin do values matter."""
    for index in range(len(nodes)):
        choice = choices[index]
        cells, values = b.cells[choice["line"]], x[choice["column"]]
        low = values[choice["low_row"]]
        cut, last = cells[choice["low_row"]], BINS - (choice["missing"] == 0)
        for row in rows[nodes[index]["start"] : nodes[index]["end"]]:
            own = cells[row]
            branch[row] = (own > cut) & (own <= last)
            if own == cut:
                branch[row] = values[row] > low


@lean_kernel
def deal_list(order: RowList, slot_of: Codes, place: RowList, stride: RowList, own: RowList) -> None:
    """Deal a sorted list out to the nodes, each from its `place`. A slot that is not wanted has no stride."""
    for row in order:
        slot = slot_of[row]
        own[place[slot]] = row
        place[slot] += stride[slot]
