"""The values that take a branch. Edge labels, rules, SQL and counterfactuals all start from here."""

import math
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.arrays import Bools, Ints, ints
from treeviz.engine.data.dataset import Schema
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.tree.code_set import flagged, flags_of, reach
from treeviz.engine.tree.split import NO_BRANCH, SPREAD, Split, Test
from treeviz.engine.tree.tree import Tree

_FEW_LEVELS = 3
GLANCE = 500  # levels: more than a label, a cell or a tooltip has room for


class Takes(IntEnum):
    """Whether missing values, or levels that the split does not know, take a branch."""

    NO = 0
    DEPENDS = 1  # a surrogate decides, or the row is shared between the branches
    BY_DEFAULT = 2  # the split did not learn where they go, and this is the largest branch
    YES = 3


@dataclass(frozen=True, slots=True)
class Range:
    """Numbers or dates between two bounds: `low ≤ x < high` for BELOW, and `low < x ≤ high` for AT_MOST."""

    column: int
    low: float = -math.inf
    high: float = math.inf
    low_included: bool = True
    high_included: bool = False
    missing: Takes = Takes.NO

    @property
    def is_empty(self) -> bool:
        """True when no number is in the range, as on the missing side of a split on missingness."""
        return self.low > self.high or (self.low == self.high and not self.holds(self.low))

    def holds(self, value: float) -> bool:
        """Whether a value that is not missing is in the range."""
        above = value > self.low or (value == self.low and (self.low_included or math.isinf(value)))
        return above and (
            value < self.high or (value == self.high and (self.high_included or math.isinf(value)))
        )


@dataclass(frozen=True, slots=True)
class Levels:
    """The level `codes`, and perhaps `others`: any level that is not among those `known`."""

    column: int
    codes: Set[int]
    known: Set[int]
    others: Takes = Takes.NO
    missing: Takes = Takes.NO

    def holds(self, value: float) -> bool:
        """Whether a value that is not missing is certain to take the branch."""
        return int(value) in self.codes if int(value) in self.known else self.others >= Takes.BY_DEFAULT

    def holding(self, levels: int) -> Bools:
        """`holds`, for each code below `levels`."""
        others = self.others >= Takes.BY_DEFAULT
        return np.where(flags_of(self.known, levels), flags_of(self.codes, levels), others)

    def listed(self, levels: int) -> Ints:
        """The codes that hold. Those that the split saw come first, so that shortening drops the others first."""
        holding, seen = self.holding(levels), flags_of(self.codes, levels)
        return ints(np.concatenate((np.flatnonzero(holding & seen), np.flatnonzero(holding & ~seen))))


Condition: TypeAlias = Range | Levels


def _missing_takes(missing: int, branch: int, unplaced: Takes) -> Takes:
    return unplaced if missing == NO_BRANCH else Takes.YES if missing == branch else Takes.NO


def _among(column: int, keys: Ints, taken: Bools, others: Takes, missing: Takes) -> Levels:
    codes, known = np.zeros((2, keys[-1] + 1 if len(keys) else 0), np.bool_)
    codes[keys], known[keys] = taken, True
    return Levels(column, flagged(codes), flagged(known), others, missing)


def branch_condition(split: Split, branch: int, unplaced: Takes = Takes.NO) -> Condition:
    """What takes one branch of a split. `unplaced` is the fate of values that the split cannot place."""
    missing = _missing_takes(split.missing, branch, unplaced)
    if split.test is Test.LEVELS:
        return _among(split.column, ints(split.keys), ints(split.branches) == branch, unplaced, missing)
    if branch not in split.branches:
        return Range(split.column, math.inf, -math.inf, missing=missing)
    index = split.branches.index(branch)
    low = split.keys[index - 1] if index else -math.inf
    below = split.test is Test.BELOW
    return Range(split.column, low, split.keys[index], below, not below, missing)


def condition_of(tree: Tree, node: int) -> Condition:
    """What takes the edge into a node other than the root."""
    parent, branch = int(tree.parent[node]), int(tree.branch[node])
    if tree.fallback[parent] == SPREAD or tree.split_start[parent + 1] - tree.split_start[parent] > 1:
        unplaced = Takes.DEPENDS
    else:
        unplaced = Takes.BY_DEFAULT if tree.fallback[parent] == branch else Takes.NO
    table, own = tree.splits, tree.split_start[parent]
    if table.test[own] != Test.LEVELS.value:
        return branch_condition(table[own], branch, unplaced)
    keys, branches = tree.level_branches(parent)
    missing = _missing_takes(table.missing[own], branch, unplaced)
    return _among(int(table.column[own]), keys, branches == branch, unplaced, missing)


def _both_take(first: Takes, second: Takes) -> Takes:
    return max(first, second) if min(first, second) >= Takes.BY_DEFAULT else min(first, second)


def intersect(first: Condition, second: Condition) -> Condition:
    """Two conditions on one column as one."""
    missing = _both_take(first.missing, second.missing)
    if isinstance(first, Levels) and isinstance(second, Levels):
        size = max(reach(first.known), reach(second.known))
        one, other = flags_of(first.known, size), flags_of(second.known, size)
        known = one | other
        codes = known & first.holding(size) & second.holding(size)
        others = _both_take(first.others, second.others)
        if Takes.DEPENDS in (first.others, second.others):  # a level that only one split knows stays open
            known = codes | (one & ~flags_of(first.codes, size)) | (other & ~flags_of(second.codes, size))
        return Levels(first.column, flagged(codes), flagged(known), others, missing)
    assert isinstance(first, Range) and isinstance(second, Range)
    low, low_excluded = max((r.low, not r.low_included) for r in (first, second))
    high, high_included = min((r.high, r.high_included) for r in (first, second))
    return replace(
        first, low=low, high=high, low_included=not low_excluded, high_included=high_included, missing=missing
    )


def rule_of(tree: Tree, node: int) -> list[Condition]:
    """The conditions from the root to a node, one for each column, in the order first met."""
    by_column: dict[int, Condition] = {}
    for step in tree.path(node)[1:]:
        new = condition_of(tree, step)
        by_column[new.column] = intersect(by_column[new.column], new) if new.column in by_column else new
    return list(by_column.values())


def _range_text(span: Range, field: Field, name: str) -> str:
    lead = f"{name} " if name else ""
    upper = f"{'≤' if span.high_included else '<'} {field.text(span.high)}" if span.high < math.inf else ""
    if span.low == -math.inf:
        return lead + (upper or ("is not missing" if name else "not missing"))
    if not upper:
        return f"{lead}{'≥' if span.low_included else '>'} {field.text(span.low)}"
    return f"{field.text(span.low)} {'≤' if span.low_included else '<'} {name or 'x'} {upper}"


def _written(levels: Iterable[str]) -> list[str]:
    return [f"“{level}”" if ", " in level or level == "missing" else level for level in levels]


@lru_cache(maxsize=64)
def _all_written(levels: tuple[str, ...]) -> NDArray[Any]:
    return np.array(_written(levels), object)


def level_names(field: Field, codes: Ints) -> list[str]:
    """Some levels as a list of levels writes them."""
    if len(codes) <= GLANCE < len(field.levels):
        return _written(map(field.levels.__getitem__, codes.tolist()))
    return _all_written(field.levels)[codes].tolist()


def level_list(names: Sequence[str], count: int) -> str:
    """The first names of so many."""
    return ", ".join(names) + f" +{count - len(names):,} more" * (count > len(names))


def _levels_text(group: Levels, field: Field, name: str, most: int | None) -> str:
    codes = group.listed(len(field.levels))
    if len(codes) == len(field.levels) > _FEW_LEVELS:  # the other side of a split on missingness
        return f"{name} has any known level" if name else "any known level"
    if field.kind is Kind.ORDERED and len(codes) > 2 and np.ptp(codes) == len(codes) - 1:
        first, last = int(codes.min()), int(codes.max())
        low, high = (first or -math.inf), (last if last < len(field.levels) - 1 else math.inf)
        if (low, high) != (-math.inf, math.inf):
            return _range_text(Range(group.column, low, high, True, True), field, name)
    names = level_names(field, codes[:most])
    text = level_list(names, len(codes))
    return (
        text if not name or not names else f"{name} = {text}" if len(names) == 1 else f"{name} in {{{text}}}"
    )


def condition_text(
    condition: Condition, field: Field, *, named: bool = True, defaults: bool = False, most: int | None = None
) -> str:
    """ "age < 30 or missing", or without the name as on an edge.

    Every level of the training table that takes the branch is listed, unless all of many take it, or more
    than `most` do. With `defaults`, the text also owns missing values and new levels that come here only because
    this is the largest branch.
    """
    name = field.name if named else ""
    least = Takes.BY_DEFAULT if defaults else Takes.YES
    if isinstance(condition, Range):
        parts = [] if condition.is_empty else [_range_text(condition, field, name)]
    else:
        parts = [text for text in [_levels_text(condition, field, name, most)] if text]
        parts += ["a new level"] * (condition.others >= least)
    if condition.missing >= least or (not parts and condition.missing):
        parts.append("missing")
    if name and parts and parts[0] in ("missing", "a new level"):
        parts[0] = f"{name} is {parts[0]}"
    return " or ".join(parts) or f"{name} {'has ' * named}no value".strip()


class RuleWriter:
    """Writes rule after rule. Neighbouring leaves share most conditions, so it keeps each column's last text."""

    def __init__(self, schema: Schema, *, defaults: bool = False, most: int | None = None) -> None:
        self._fields, self._defaults, self._most = schema.predictors, defaults, most
        self._last: dict[int, tuple[Condition, str]] = {}

    def _condition(self, part: Condition) -> str:
        last, text = self._last.get(part.column, (None, ""))
        if part is not last and part != last:
            text = condition_text(part, self._fields[part.column], defaults=self._defaults, most=self._most)
            self._last[part.column] = part, text
        return text

    def conditions(self, rule: list[Condition]) -> list[str]:
        return list(map(self._condition, rule))

    def text(self, rule: list[Condition], joint: str = " and ") -> str:
        return all_of(self.conditions(rule), joint)


def all_of(texts: list[str], joint: str = " and ") -> str:
    """Conditions as one rule. The root's is "all rows"."""
    return joint.join(f"({t})" if " or " in t and len(texts) > 1 else t for t in texts) or "all rows"


def rule_text(
    rule: list[Condition], schema: Schema, *, defaults: bool = False, most: int | None = None
) -> str:
    return RuleWriter(schema, defaults=defaults, most=most).text(rule)
