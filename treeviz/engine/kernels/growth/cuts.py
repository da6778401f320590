"""The best cut of each node, from the sorted lists.

A list is first summed in blocks, which is cheap. The sums at a block's ends bound the gain of every cut
inside it, and only blocks that could hold the best cut are walked row by row. The result is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints
from treeviz.engine.kernels.compile import helper, inlined, lean_kernel, wide
from treeviz.engine.kernels.growth.scoring import (
    ENTROPY,
    ERROR,
    GINI,
    NO_BRANCH,
    SQUARED_ERROR,
    Record,
    Records,
    Target,
    add_rows,
    gain_of,
    grade_of,
    impurity_between,
    n_log_n,
    needed_gain,
    own_impurity,
)
from treeviz.engine.kernels.sorting import RowList

_FEWEST_FOR_BLOCKS = 140
_SMALLEST_BLOCK = 40


class Lists(NamedTuple):
    """The sorted lists of one fit."""

    order: RowList  # [line, place]
    columns: Ints
    has_missing: Bools
    has_ties: Bools
    x: Floats


class Sweep(NamedTuple):
    """One pass over one column of one node, with the missing values on one side."""

    order: RowList  # the rows that have a value
    values: Floats
    has_ties: bool
    total: Floats
    impurity: float
    step: float
    column: int
    line: int
    missing: int
    lowest: int  # the fewest and the most rows that may lie below the cut
    highest: int


def block_scratch(rows: int, width: int, least: int = 0) -> Floats:
    """Room for the sums at the ends of a node's blocks, each followed by two figures, and for two more."""
    blocks = max(min(3 * math.isqrt(rows) + 8, rows // width + 2), least)
    return np.zeros((blocks + 4, width + 4))


@helper
def count_known(order: RowList, values: Floats) -> int:
    """How many of a sorted list's rows have a value."""
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) >> 1
        if math.isnan(values[order[middle]]):
            high = middle
        else:
            low = middle + 1
    return low


@helper
def _offer(t: Target, s: Sweep, place: int, left: Floats, best: Record) -> None:
    """Keep the cut before `place` if it is allowed and outranks the best so far."""
    if place < s.lowest or place > s.highest:
        return
    if s.has_ties and place < len(s.order) and s.values[s.order[place - 1]] == s.values[s.order[place]]:
        return
    gain = gain_of(t, left, s.total, s.impurity)
    grade = grade_of(gain, s.step)
    earlier = s.column < best["column"] or (s.column == best["column"] and place < best["place"])
    if grade > best["grade"] or (grade == best["grade"] and earlier):
        best["grade"], best["gain"], best["column"], best["line"] = grade, gain, s.column, s.line
        best["place"], best["count"], best["missing"] = place, len(s.order), s.missing
        best["by_level"] = 0
        best["low_row"], best["high_row"] = s.order[place - 1], s.order[min(place, len(s.order) - 1)]


@helper
def _walk_line(t: Target, s: Sweep, place: int, end: int, left: Floats, best: Record) -> int:
    """Squared error, or Gini of two classes: move rows left up to the next cut that might be the best."""
    k = t.width - 1
    weight, low, part = s.total[t.width], left[t.width], left[k]
    share = s.total[k] / weight
    needed = needed_gain(best, s.column, s.step) / (weight * t.width)
    for row in s.order[place:end]:
        moved = t.weight[row] if t.weighted else 1.0
        part += moved * t.label[row] if k else t.deviation[row]
        low += moved
        place += 1
        excess = part - share * low
        if excess * excess >= needed * low * (weight - low):
            end = -1
            break
    left[0] = low - part
    left[k], left[t.width] = part, low
    return place if end < 0 else -1


@helper
def _walk_gini(t: Target, s: Sweep, place: int, end: int, left: Floats, best: Record) -> int:
    """As `_walk_line`, for any classes. Running terms give each cut's gain in constant time."""
    weight, low = s.total[t.width], left[t.width]
    own = crossed = whole = 0.0
    for k in range(np.uint64(t.width)):
        own += left[k] * left[k]
        crossed += left[k] * s.total[k]
        whole += s.total[k] * s.total[k]
    needed = needed_gain(best, s.column, s.step)
    fall = whole / weight + needed
    slack = 1e-14 * weight * weight * weight
    for row in s.order[place:end]:
        moved, label = t.weight[row] if t.weighted else 1.0, t.label[row]
        before = left[label]
        left[label] = after = before + moved
        own += moved * (before + after)
        crossed += moved * s.total[label]
        low += moved
        place += 1
        if own * weight + slack >= low * (2 * crossed + needed * weight - low * fall):
            left[t.width] = low
            return place
    return -1


@helper
def _walk_changes(t: Target, s: Sweep, place: int, end: int, left: Floats, best: Record) -> int:
    """The same for entropy of two classes, in a column without ties.

    The gain is convex along a run of one class, so only the cuts at its ends, or at the limits, are worked out.
    """
    weight, whole, low, part = s.total[2], s.total[1], left[2], left[1]
    needed = needed_gain(best, s.column, s.step) - s.impurity
    for row in s.order[place:end]:
        moved, label = t.weight[row] if t.weighted else 1.0, t.label[row]
        part += moved * label
        low += moved
        place += 1
        if s.lowest < place < s.highest and t.label[s.order[np.uint64(place)]] == label:
            continue
        below = n_log_n(t, part) + n_log_n(t, low - part) - n_log_n(t, low)
        above = n_log_n(t, whole - part) + n_log_n(t, weight - low - whole + part) - n_log_n(t, weight - low)
        if below + above >= needed:
            left[0], left[1], left[2] = low - part, part, low
            return place
    return -1


@helper
def _walk_classes(t: Target, s: Sweep, place: int, end: int, left: Floats, best: Record) -> int:
    """The same for entropy and error."""
    weight, low = s.total[t.width], left[t.width]
    needed, own = needed_gain(best, s.column, s.step), 0.0
    if t.criterion == ERROR:  # a row changes the gain by no more than its weight
        own = low + needed - max(gain_of(t, left, s.total, s.impurity), 0.0)
    else:
        for k in range(t.width):
            own += n_log_n(t, left[k]) + n_log_n(t, s.total[k] - left[k])
    for row in s.order[place:end]:
        moved = t.weight[row] if t.weighted else 1.0
        before, held = left[t.label[row]], s.total[t.label[row]]
        left[t.label[row]] = before + moved
        low += moved
        place += 1
        if t.criterion == ENTROPY:
            own += (n_log_n(t, before + moved) - n_log_n(t, before)) + (
                n_log_n(t, held - before - moved) - n_log_n(t, held - before)
            )
            if s.impurity + own - n_log_n(t, low) - n_log_n(t, weight - low) < needed:
                continue
        elif low < own:
            continue
        left[t.width] = low
        return place
    return -1


@helper
def bound_blocks(t: Target, total: Floats, blocks: int, ends: Floats) -> tuple[int, float, float]:
    """Put a limit on the gain of any cut in each block after its sums, which are those at its start.

    Each class's excess on the left can stray only so far inside a block, and entropy's gain is at most the
    chi-square of those excesses. Returns the block that ends best, a score for that, and the highest limit.
    """
    width, weight = np.uint64(t.width), total[t.width]
    limit, promise = width + np.uint64(2), width + np.uint64(3)
    mirrored = t.width == 2  # then one class speaks for both
    for block in range(blocks):
        ends[block, limit] = ends[block, promise] = 0.0
    for k in range(np.uint64(mirrored), width):
        if total[k] == 0 and t.criterion != SQUARED_ERROR:
            continue
        share, scale = total[k] / weight, 1.0 + mirrored
        if t.criterion == ENTROPY and 0 < share < 1:
            scale = 1 / (share * (1 - share * mirrored) * math.log(2))
        for block in range(blocks):
            low, high = ends[block, width], ends[block + 1, width]
            inside = ends[block + 1, k] - ends[block, k]
            before, after = ends[block, k] - share * low, ends[block + 1, k] - share * high
            if t.criterion == SQUARED_ERROR:
                travel = ends[block + 1, 2] - ends[block, 2] + abs(share) * (high - low)
            else:
                travel = inside * (1 - share) + (high - low - inside) * share
            furthest = (abs(before + after) + travel) / 2
            ends[block, promise] += scale * after * after
            if low > 0 and high < weight:
                ends[block, limit] += scale * furthest * furthest
            elif t.criterion != SQUARED_ERROR:  # an outer block: its side of the cut might hold one class
                own = ends[block + 1, k] if low <= 0 else total[k] - ends[block, k]
                rest = (high if low <= 0 else weight - low) - own
                ends[block, limit] += scale * max(own * (1 - share) * (1 - share), rest * share * share)
    first, best, highest = 0, 0.0, 0.0
    for block in range(blocks):
        low, high = ends[block, width], ends[block + 1, width]
        spread = high * (weight - high)
        narrowest = min(low * (weight - low), spread)
        if t.criterion != SQUARED_ERROR and not (low > 0 and high < weight):
            narrowest = weight - high if low <= 0 else low
        bounded = narrowest > 0 and t.criterion != ERROR
        ends[block, limit] = ends[block, limit] * weight / narrowest if bounded else math.inf
        highest = max(highest, ends[block, limit])
        if ends[block, promise] > best * spread and block < blocks - 1 and spread > 0:
            first, best = block, ends[block, promise] / spread
    return first, best, highest


@helper
def may_hold_best(t: Target, s: Sweep, ends: Floats, block: int, best: Record) -> bool:
    """Whether a cut in a bounded block could beat or tie the best so far."""
    needed = needed_gain(best, s.column, s.step)
    if ends[block, t.width + 2] < needed:
        return False
    if t.criterion == GINI or t.criterion == SQUARED_ERROR:
        return True
    if t.criterion == ERROR:  # at best, the block's rows of one class go left and those of another go right
        right = s.total[t.width] - s.impurity
        most = right
        for low in range(t.width):
            for high in range(t.width):
                most = max(most, (ends[block + 1, low] + s.total[high] - ends[block, high]) * (low != high))
        return most - right >= needed
    # Rows never lower a side's summed impurity, so leaving the block's rows out gives a second limit.
    below = impurity_between(t, ends[block], s.total, 0.0)
    return s.impurity - below - impurity_between(t, s.total, ends[block + 1], 1.0) >= needed


@inlined
def walk(t: Target, s: Sweep, place: int, end: int, start: Floats, left: Floats, best: Record) -> None:
    """Offer the cuts after `place` and up to `end`, given the sums at `place`."""
    for k in range(t.width + 1):
        left[k] = start[k]
    while place >= 0:
        if t.criterion == SQUARED_ERROR or (t.criterion == GINI and t.width == 2):
            place = _walk_line(t, s, place, end, left, best)
        elif t.criterion == GINI:
            place = _walk_gini(t, s, place, end, left, best)
        elif t.criterion == ENTROPY and t.width == 2 and not s.has_ties:
            place = _walk_changes(t, s, place, end, left, best)
        else:
            place = _walk_classes(t, s, place, end, left, best)
        if place >= 0:
            _offer(t, s, place, left, best)


@helper
def limits(t: Target, known: int, absent: int, missing: int) -> tuple[int, int]:
    """The fewest and the most rows with a value that may lie below a cut."""
    if missing == 0:
        return max(1, t.min_leaf - absent), known - t.min_leaf
    return t.min_leaf, min(known, known + absent - t.min_leaf)


@inlined
def _sweep(t: Target, s: Sweep, size: int, blocks: int, ends: Floats, best: Record) -> None:
    """Walk the most promising block, and then every other that could hold the best cut."""
    first = 0
    if blocks > 1:
        first, _, highest = bound_blocks(t, s.total, blocks, ends)
        if highest < needed_gain(best, s.column, s.step):
            return
    for turn in range(-1, blocks):
        block = first if turn < 0 else turn
        if turn != first and (blocks == 1 or may_hold_best(t, s, ends, block, best)):
            place, end = block * size, min(block * size + size, s.highest)
            may_tie = s.has_ties and blocks > 1 and end < len(s.order)
            if place < end and not (may_tie and s.values[s.order[place]] == s.values[s.order[end]]):
                walk(t, s, place, end, ends[block], ends[-1], best)


@inlined
def _search_list(
    t: Target, lists: Lists, line: int, node: Record, sums: Floats, ends: Floats, best: Record
) -> None:
    column = wide(lists.columns[line])
    rows, values = lists.order[line][node["start"] : node["end"]], lists.x[column]
    known = count_known(rows, values) if lists.has_missing[line] else len(rows)
    absent = len(rows) - known if t.learns_missing else 0
    size, blocks = known, 1
    if known >= max(_FEWEST_FOR_BLOCKS, 6 * t.width):
        # Small enough that the bound is tight even on noise, and large enough to repay its cost.
        size = max(int(math.sqrt(known)) // 2, _SMALLEST_BLOCK, 2 * t.width)
        blocks = (known + size - 1) // size
    gaps, total = ends[-2], sums
    for k in range(t.width + 2):
        ends[0, k] = gaps[k] = 0.0
    # The last turn sums the rows that have no value.
    for block in range(blocks + 1 if blocks > 1 or known < len(rows) else 0):
        into, start, end = gaps, known, len(rows)
        if block < blocks:
            into, start, end = ends[block + 1], block * size, min(block * size + size, known)
            for k in range(t.width + 2):
                into[k] = ends[block, k]
        add_rows(t, rows[start:end], into)
    if known + absent < len(rows):
        total = ends[blocks]
    impurity = own_impurity(t, total)
    missing, ties = 1 if absent else NO_BRANCH, lists.has_ties[line]
    while total[t.width] > 0:
        lowest, highest = limits(t, known, absent, missing)
        s = Sweep(
            rows[:known], values, ties, total, impurity, node["step"], column, line, missing, lowest, highest
        )
        _sweep(t, s, size, blocks, ends, best)
        if missing != 1:
            break
        missing = 0
        for block in range(blocks + 1):
            for k in range(t.width + 1):
                ends[block, k] += gaps[k]


@lean_kernel
def search_cuts(
    t: Target,
    lists: Lists,
    lines: Ints,
    nodes: Records,
    sums: Floats,
    tried: Bools,
    ends: Floats,
    choices: Records,
    stop: Ints,
) -> None:
    """Improve each open node's choice with the cuts of some lines. `tried` is [node, column], or empty for all."""
    for index in range(len(nodes)):
        for line in lines[: 0 if nodes[index]["stop"] else len(lines)]:
            if stop[0]:
                return
            if len(tried) == 0 or tried[index, lists.columns[line]]:
                _search_list(t, lists, wide(line), nodes[index], sums[index], ends, choices[index])


@lean_kernel
def score_cuts(t: Target, order: RowList, is_cut: Bools, left: Floats, total: Floats, gains: Floats) -> None:
    """The gain of the cut after each marked place of a sorted list, with `left` already on the low side."""
    impurity = own_impurity(t, total)
    start = found = 0
    for place in range(len(is_cut)):
        if is_cut[place]:
            add_rows(t, order[start : place + 1], left)
            gains[found] = gain_of(t, left, total, impurity)
            start, found = place + 1, found + 1
