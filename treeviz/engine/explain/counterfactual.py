"""The smallest change to a record that gives another prediction."""

import heapq
import itertools
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from treeviz.engine.arrays import Bools, Floats, Ints, floats, grouped, ints
from treeviz.engine.data.dataset import Dataset, Task
from treeviz.engine.data.table import Kind
from treeviz.engine.errors import TreevizError
from treeviz.engine.explain.scale import Scale, scale_from_tree, scale_of
from treeviz.engine.explain.trace import trace
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import Range, branch_condition
from treeviz.engine.tree.routing import branch_shares
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, Split, SplitTable
from treeviz.engine.watch import Watch, paced

# The shift of changes that percentiles cannot measure. Clearing a value is the last resort.
SWAP, CLEAR = 1.0, 2.0
_MOST_SHARED_STATES = 50_000
_TIE = 1e-9


class Direction(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"


Goal: TypeAlias = int | Direction | None  # a class code, a direction for a number, or any other prediction


@dataclass(frozen=True, slots=True)
class Change:
    column: int
    old: float  # encoded
    new: float
    shift: float  # the share of the column's values passed on the way to the threshold, or SWAP or CLEAR


@dataclass(frozen=True, eq=False)
class Counterfactual:
    changes: tuple[Change, ...]
    record: Floats  # with the changes made
    leaf: int
    output: Floats
    prediction: float
    # False when the record is shared between so many branches that only changes to one leaf were tried.
    exact: bool = True


class _Allowed(NamedTuple):
    """The values of one column that keep a record on a path, and what reaching the nearest of them costs."""

    low: float  # included, as is `high`
    high: float
    codes: Ints | None  # for a category, rising
    missing: bool
    changed: bool = False
    shift: float = 0.0
    nearest: float = math.nan


class _State(NamedTuple):
    waiting: tuple[tuple[int, int, float], ...]  # (node, which of its splits is asked, share of the record)
    allowed: dict[int, _Allowed]
    blend: Floats | float  # the weighted outputs of the leaves reached
    shared: bool


def counterfactual(
    model: TreeModel,
    record: Floats,
    data: Dataset | None = None,
    *,
    goal: Goal = None,
    locked: Collection[int] = (),
    watch: Watch | None = None,
) -> Counterfactual | None:
    """The change in the fewest columns, then with the least shift in the percentiles of `data`.

    None when no change to the columns that are not `locked` reaches the goal.
    """
    search = _Search(model, floats(record), data, goal, frozenset(locked), watch or Watch())
    if isinstance(goal, int) and goal == search.now:
        return None
    try:
        return search.run(sharing=True)
    except TooManyWays:
        if (found := search.run(sharing=False)) is None:
            raise
        return found


class TooManyWays(TreevizError):
    """The search gave up, so it is not known whether any change would do."""

    def __init__(self) -> None:
        super().__init__("No change was found, but with so many values missing not every one could be tried.")


class _Search:
    """Cheapest first, down every branch. Narrowing a column never makes it cheaper, so the first hit wins."""

    def __init__(
        self,
        model: TreeModel,
        record: Floats,
        data: Dataset | None,
        goal: Goal,
        locked: frozenset[int],
        watch: Watch,
    ) -> None:
        self.model, self.tree, self.record, self.data = model, model.tree, record, data
        self.goal, self.locked, self.watch = goal, locked, watch
        self.now = trace(model, record).prediction
        self.shares = branch_shares(self.tree)
        self.holds_goal = self._under(self._meets(model.predictions))
        # Leaves of two other classes can blend into a third, but those of the present class cannot.
        self.may_blend = (
            self._under(model.predictions != self.now) if isinstance(goal, int) else self.holds_goal
        )
        self.clearable = set(self.tree.splits.column[self.tree.splits.missing != NO_BRANCH].tolist())
        self.spreads = bool((self.tree.fallback == SPREAD).any())
        self.best_leads: dict[int, Floats] = {}
        self.scales: dict[int, Scale] = {}

    def _under(self, marked: Bools) -> Bools:
        return self.tree.sum_up(floats(marked & self.tree.is_leaf)) > 0

    def _meets(self, predictions: np.ndarray) -> Bools:
        if self.model.schema.task is Task.CLASSIFICATION:
            return (predictions != self.now) & (self.goal is None or predictions == self.goal)
        rise = predictions - self.now
        moved = np.abs(rise) > 1e-12 * abs(self.now)
        return moved & (self.goal is None or (rise > 0) == (self.goal is Direction.HIGHER))

    def _scale(self, column: int) -> Scale:
        if column not in self.scales:
            scale = None if self.data is None else scale_of(self.data, column)
            if scale is None or len(scale.values) < 2:
                field = self.model.schema.predictors[column]
                scale = scale_from_tree(self.tree, field, column, self.record[column])
            self.scales[column] = scale
        return self.scales[column]

    def run(self, sharing: bool) -> Counterfactual | None:
        order = itertools.count(0, -1)  # among equals, the newest first, which reaches a leaf soonest
        heap = [(0, 0.0, next(order), _State(((0, 0, 1.0),), {}, 0.0, False))]
        shared_states = 0
        while heap:
            self.watch.check()
            state = heapq.heappop(heap)[-1]
            if not state.waiting:
                if (found := self._checked(state, exact=sharing)) is not None:
                    return found
                continue
            shared_states += state.shared
            if shared_states > _MOST_SHARED_STATES:
                raise TooManyWays
            for after in self._following(state):
                if (sharing or not after.shared) and self._promising(after):
                    shifts = [allowed.shift for allowed in after.allowed.values() if allowed.changed]
                    heapq.heappush(heap, (len(shifts), sum(shifts), next(order), after))
        return None

    def _promising(self, state: _State) -> bool:
        if not state.waiting:
            return bool(self._meets(self.model.decide(np.atleast_2d(state.blend)))[0])
        if state.shared:
            return self._can_overtake(state)
        return bool((self.may_blend if self.spreads else self.holds_goal)[state.waiting[0][0]])

    def _leads(self, output: Floats) -> Floats:
        """How far each class is ahead of the present one. It is linear, so it blends as outputs do."""
        costs = self.model.decision.costs
        merit = output if costs is None else -output @ np.array(costs)
        return merit - merit[..., int(self.now), None]

    def _can_overtake(self, state: _State) -> bool:
        """Whether a wanted class would catch up if each waiting share reached the leaf that is best for it."""
        tree = self.tree
        if self.model.schema.task is Task.REGRESSION or self.model.decision.threshold is not None:
            return True
        lead = self._leads(state.blend + np.zeros(tree.output.shape[1]))
        for node, _, share in state.waiting:
            if node not in self.best_leads:
                under = slice(node, tree.end[node])
                self.best_leads[node] = self._leads(tree.output[under][tree.is_leaf[under]]).max(axis=0)
            lead += share * self.best_leads[node]
        lead[int(self.now)] = -math.inf
        return bool((lead.max() if self.goal is None else lead[int(self.goal)]) >= -_TIE)

    def _following(self, state: _State) -> Iterator[_State]:
        tree = self.tree
        (node, asked, share), rest = state.waiting[-1], state.waiting[:-1]
        if tree.is_leaf[node]:
            yield state._replace(waiting=rest, blend=state.blend + share * tree.output[node])
            return
        children, index = tree.children(node), tree.split_start[node] + asked
        if index < tree.split_start[node + 1]:
            column = int(tree.splits.column[index])
            before = state.allowed.get(column) or self._anything(column)
            for branch, allowed in self._divided(index, before):
                place = (node, asked + 1, share) if branch == NO_BRANCH else (children[branch], 0, share)
                yield state._replace(waiting=(*rest, place), allowed={**state.allowed, column: allowed})
        elif tree.fallback[node] == SPREAD:
            places = [(child, 0, share * self.shares[child]) for child in children if self.shares[child] > 0]
            yield state._replace(waiting=(*rest, *places), shared=True)
        else:
            yield state._replace(waiting=(*rest, (children[tree.fallback[node]], 0, share)))

    def _anything(self, column: int) -> _Allowed:
        field, value = self.model.schema.predictors[column], self.record[column]
        codes = None
        if field.kind.has_levels:
            unseen = [value] if value >= len(field.levels) else []
            codes = ints(np.append(np.arange(len(field.levels)), unseen))
        return _Allowed(-math.inf, math.inf, codes, math.isnan(value) or column in self.clearable)

    def _divided(self, index: int, before: _Allowed) -> Iterator[tuple[int, _Allowed]]:
        """Share out a column's allowed values between the branches of a split, given by its index, and NO_BRANCH."""
        table = self.tree.splits
        column, missing = int(table.column[index]), int(table.missing[index])
        parts = _ranges(table[index], before) if before.codes is None else _groups(table, index, before.codes)
        for branch, (low, high, codes) in paced(enumerate(parts, NO_BRANCH)):
            priced = self._priced(column, _Allowed(low, high, codes, before.missing and missing == branch))
            if priced is not None:
                yield branch, priced

    def _priced(self, column: int, allowed: _Allowed) -> _Allowed | None:
        low, high, codes, missing = allowed[:4]
        value = float(self.record[column])
        if missing if math.isnan(value) else (low <= value <= high if codes is None else value in codes):
            return allowed
        if column in self.locked:
            return None
        field = self.model.schema.predictors[column]
        if codes is not None and len(codes):
            scale = self._scale(column)
            if field.kind is Kind.ORDERED and value < len(field.levels):
                shifts = np.abs(scale.percentiles(floats(codes)) - scale.percentile(value))
                best = np.lexsort((np.abs(codes - value), shifts))[0]
                shift = float(shifts[best])
            else:
                shift, best = SWAP, scale.counts.take(codes, mode="clip").argmax()
            return allowed._replace(changed=True, shift=shift, nearest=int(codes[best]))
        if low <= high:
            scale = self._scale(column)
            nearest = min(max(scale.middle if math.isnan(value) else value, low), high)
            shift = SWAP if math.isnan(value) else abs(scale.percentile(nearest) - scale.percentile(value))
            return allowed._replace(changed=True, shift=shift, nearest=nearest)
        return allowed._replace(changed=True, shift=CLEAR) if missing else None

    def _checked(self, state: _State, exact: bool) -> Counterfactual | None:
        """Make the changes, and keep them only if routing the changed record really meets the goal."""
        record, changes = self.record.copy(), []
        for column, allowed in state.allowed.items():
            if allowed.changed:
                new = float(allowed.nearest)
                if allowed.codes is None and not math.isnan(new):
                    new = self._scale(column).typed(allowed.low, allowed.high, new)
                changes.append(Change(column, float(record[column]), new, allowed.shift))
                record[column] = new
        then = trace(self.model, record)
        if not self._meets(np.array([then.prediction]))[0]:
            return None
        return Counterfactual(tuple(changes), record, then.leaf, then.output, then.prediction, exact)


_Part: TypeAlias = tuple[float, float, Ints | None]  # as in `_Allowed`


def _ranges(split: Split, before: _Allowed) -> Iterator[_Part]:
    """For NO_BRANCH, and then each branch."""
    yield math.inf, -math.inf, None
    for branch in range(split.fan):
        low, high = _closed(branch_condition(split, branch))  # type: ignore[arg-type]
        yield max(low, before.low), min(high, before.high), None


def _groups(table: SplitTable, index: int, codes: Ints) -> Iterator[_Part]:
    """As `_ranges`, for a split on levels."""
    keys, branches = table.level_branches(index)
    taken = np.full(keys.max(initial=-1) + 2, NO_BRANCH, np.int32)
    taken[keys] = branches
    fan = max(branches.max(initial=NO_BRANCH), table.missing[index]) + 1
    for places in grouped(taken.take(codes, mode="clip") - NO_BRANCH, fan - NO_BRANCH):
        yield math.inf, -math.inf, codes[places]


def _closed(span: Range) -> tuple[float, float]:
    """The least and the greatest number in a range."""
    low = span.low if span.low_included or math.isinf(span.low) else math.nextafter(span.low, math.inf)
    high = span.high if span.high_included or math.isinf(span.high) else math.nextafter(span.high, -math.inf)
    return low, high
