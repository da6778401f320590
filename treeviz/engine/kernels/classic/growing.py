"""Growing a tree depth first, with any number of branches, and sharing out the rows that lack a value."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.arrays import Floats, Ints
from treeviz.engine.kernels.classic.choice import choose_column, split_of
from treeviz.engine.kernels.classic.job import ALIKE, CHAID, TOLERANCE, TOO_LIGHT, Job, Scratch, branch_of
from treeviz.engine.kernels.compile import helper, kernel
from treeviz.engine.kernels.growth.scoring import Target, add_rows
from treeviz.engine.kernels.sorting import RowList

# `tree.tree.Stop`
OPEN, EMPTY, PURE, MAX_DEPTH, MIN_SPLIT, NO_SPLIT, MIN_LEAF, _, NO_GAIN, NOT_SIGNIFICANT = range(10)
_DEALT_AT_ONCE = 1_000_000  # rows between looks at the stop flag


class Grown(NamedTuple):
    """Nodes with parents first and siblings in branch order, and the splits in the order that they were made."""

    nodes: NDArray[np.int64]  # [node]: parent, stop
    sums: Floats  # [node]: each class's weight, their total, and the rows that are there in whole or part
    splits: NDArray[np.int64]  # [split]: node, column, test, branch for missing values, number of keys
    scores: Floats
    keys: Floats
    branches: NDArray[np.int64]


@helper
def _reason_to_stop(job: Job, sums: Floats, width: int, depth: int) -> int:
    most, weight = 0.0, sums[width]
    for k in range(width):
        most = max(most, sums[k])
    if weight <= 0:
        return EMPTY
    if weight - most < TOLERANCE:
        return PURE
    if depth >= job.max_depth:
        return MAX_DEPTH
    if weight < job.min_split - TOLERANCE:
        return MIN_SPLIT
    return MIN_LEAF if weight < 2 * job.min_leaf - TOLERANCE else OPEN


@helper
def _mark(
    t: Target,
    values: Floats,
    rows: RowList,
    split: tuple[int, Floats, Ints, int, int],
    branch: Ints,
    table: Floats,
) -> None:
    """Give each row its branch, or the number of branches if it has none, and sum the children in `table`.

    After a child's sums and rows comes its share of the rows without a branch, whose own sums come last.
    """
    test, keys, branches, missing, fan = split
    for row in rows:
        side = branch_of(test, keys, branches, missing, values[row])
        side = branch[row] = fan if side < 0 else side
        table[side, t.label[row]] += t.weight[row] if t.weighted else 1.0
        table[side, t.width + 1] += 1
    known = 0.0
    for side in range(fan + 1):
        for k in range(t.width):
            table[side, t.width] += table[side, k]
        known += table[side, t.width] * (side < fan)
    for side in range(fan):
        share = table[side, t.width + 2] = table[side, t.width] / known
        table[side, t.width + 1] += table[fan, t.width + 1] * (share > 0)
        for k in range(t.width + 1):
            table[side, k] += share * table[fan, k]


@helper
def _deal(lists: RowList, branch: Ints, place: NDArray[np.int64], wanted: Ints, dealt: RowList) -> None:
    """Copy each row, in order, to the next `place` of its branch, or of all if it has none, where `wanted`.

    Rows are stored wanted or not, which is faster than asking, so each child's lists are followed by a spare.
    """
    fan = len(place)
    if fan == 2:
        low, high = np.uint64(place[0]), np.uint64(place[1])
        to_low, to_high = np.uint64(5 * wanted[0]), np.uint64(6 * wanted[1])  # a bit for each mark
        for row in lists:
            side = np.uint64(branch[row])
            dealt[low] = dealt[high] = row
            low += (to_low >> side) & np.uint64(1)
            high += (to_high >> side) & np.uint64(1)
        place[0], place[1] = low, high
        return
    first, last = 0, fan
    while not wanted[first]:
        first += 1
    while not wanted[last - 1]:
        last -= 1
    for row in lists:
        own = np.uint32(branch[row])
        if own < fan:
            dealt[np.uint64(place[own])] = row
            place[own] += wanted[own]
        else:
            for child in range(first, last):
                dealt[np.uint64(place[child])] = row
                place[child] += wanted[child]


@kernel
def _grow(
    job: Job,
    plain: Target,
    weighted: Target,
    s: Scratch,
    lists: RowList,
    weights: Floats,
    depth: int,
    large: int,
    stop: Ints,
) -> tuple[Any, ...]:
    width, lines = plain.width, len(job.order) + 1
    nodes, sums = [-1, OPEN], [0.0] * (width + 2)
    splits, scores, keys, branches = nodes[:0], sums[:0], sums[:0], nodes[:0]
    # A node, its depth, weight, lists and rows' weights (none if all are 1), first child and next branch.
    waiting = [(0, depth, 0.0, lists, weights, 0, 0)]
    handed_back, allowance = waiting[:0], 2 * (len(lists) // lines)
    while waiting and not stop[0]:
        node, depth, whole, lists, weights, child, first = waiting.pop()
        rows = lists[len(lists) - len(lists) // lines :]
        t = weighted if len(weights) else plain
        for i in range(len(weights)):
            t.weight[rows[i]] = weights[i]
        if not node:
            own = np.zeros(width + 2)
            add_rows(t, rows, own)
            own[width + 1], whole = len(rows), own[width]
            for k in range(width + 2):
                sums[k] = own[k]
            nodes[1] = _reason_to_stop(job, own, width, depth)
            if nodes[1] != OPEN:
                break

        column = choose_column(job, t, lists, whole, s, np.bool_(False), stop)[0]
        if column < 0 or stop[0]:
            status = ALIKE
            for rating in s.ratings:
                status = max(status, rating["status"])
            idle = NOT_SIGNIFICANT if job.method == CHAID else NO_GAIN
            nodes[2 * node + 1] = NO_SPLIT if status == ALIKE else MIN_LEAF if status == TOO_LIGHT else idle
            continue
        split = split_of(job, t, rows, column, whole, s)
        fan = split[4]
        table = np.zeros((fan + 1, width + 3))
        _mark(t, job.x[column], rows, split, s.branch, table)
        if not first:
            child = len(nodes) // 2
            for fact in (node, column, split[0], split[3], len(split[1])):
                splits.append(fact)
            scores.append(s.ratings[column]["gain"])
            for key in range(len(split[1])):
                keys.append(split[1][key])
                branches.append(split[2][key])
            for side in range(fan):
                nodes.append(node)
                nodes.append(_reason_to_stop(job, table[side], width, depth + 1))
                for k in range(width + 2):
                    sums.append(table[side, k])

        # Shared rows multiply, so only as many children get their lists now as twice these rows allow.
        place, wanted = np.zeros(fan, np.int64), np.zeros(fan, np.int32)
        room, size, last, largest = 1, 0, first, first
        while last < fan and size <= len(rows):
            if nodes[2 * (child + last) + 1] == OPEN:
                count = int(table[last, width + 1])
                place[last], wanted[last] = room, 1
                room, size = room + lines * count + 1, size + count
                largest = last if not wanted[largest] or count > table[largest, width + 1] else largest
            last += 1
        if last < fan:
            waiting.append((node, depth, whole, lists, weights, child, last))
        if not size:
            continue
        dealt = np.empty(room, np.uint32)
        ends = place.copy()
        for start in range(0, len(lists), _DEALT_AT_ONCE):
            if not stop[0]:
                _deal(lists[start : start + _DEALT_AT_ONCE], s.branch, ends, wanted, dealt)
        if stop[0]:
            break
        for turn in range(first, last):  # the largest waits longest, and then frees the memory of all
            side = largest if turn == first else first if turn == largest else turn
            if wanted[side]:
                count = int(table[side, width + 1])
                own_lists = dealt[place[side] : place[side] + lines * count]
                own = np.empty(count if len(weights) or table[fan, width + 1] else 0)
                for i in range(len(own)):
                    row = own_lists[(lines - 1) * count + i]
                    share = table[side, width + 2] if s.branch[row] == fan else 1.0
                    own[i] = share * t.weight[row] if t.weighted else share
                frame = (child + side, depth + 1, table[side, width], own_lists, own, 0, 0)
                if large <= count <= allowance:
                    allowance -= count
                    handed_back.append(frame)
                else:
                    waiting.append(frame)
    return (
        np.array(nodes),
        np.array(sums),
        np.array(splits),
        np.array(scores),
        np.array(keys),
        np.array(branches),
        handed_back,
    )


class Bud(NamedTuple):
    """A node that is yet to be grown."""

    lists: RowList  # its sorted lists end to end, and then its rows in rising order
    weights: Floats  # of those rows; none if all are 1
    depth: int


class Hand:
    """One thread's means of growing."""

    def __init__(self, job: Job, target: Target) -> None:
        self._job, self._scratch = job, Scratch.sized(job, target.width)
        self._plain = target._replace(weighted=False, weight=np.empty(job.x.shape[1]))
        self._weighted = self._plain._replace(weighted=True)

    def grow(self, bud: Bud, large: int, stop: Ints) -> tuple[Grown, dict[int, Bud]]:
        """Grow a subtree. Nodes with at least `large` rows are left open and handed back, for any thread to grow."""
        nodes, sums, splits, scores, keys, branches, left = _grow(
            self._job, self._plain, self._weighted, self._scratch, *bud, large, stop
        )
        width = self._plain.width + 2
        grown = Grown(
            nodes.reshape(-1, 2), sums.reshape(-1, width), splits.reshape(-1, 5), scores, keys, branches
        )
        return grown, {node: Bud(lists, weights, depth) for node, depth, _, lists, weights, _, _ in left}
