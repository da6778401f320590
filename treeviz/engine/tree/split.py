"""One description of a split, for every algorithm, and the flat table in which a tree keeps its splits."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.arrays import Floats, Ints, Tags, floats, ints, tags
from treeviz.engine.watch import one_by_one

V = TypeVar("V", bound=np.generic)

NO_BRANCH = -1  # the split cannot place the value: try the surrogates, then the node's fallback
SPREAD = -2  # as a fallback: go down every branch, weighted by its size
_LONG = 5_000  # keys, from which a split is worth keeping once it has been unpacked
_BATCH = 250_000  # elements of a run of ranges


class Test(IntEnum):
    __test__ = False

    BELOW = 0  # the first key that the value is < (CART)
    AT_MOST = 1  # the first key that the value is ≤ (C4.5)
    LEVELS = 2  # the key that equals the value's code


@dataclass(frozen=True, slots=True)
class Split:
    """Sends a value to `branches[i]`, where `keys[i]` is the key that its test picks.

    For numbers and dates the keys are rising cuts, closed by infinity. For categories, ordered or not, they
    are the rising codes of the levels that the split knows.
    """

    column: int
    test: Test
    keys: tuple[float, ...]
    branches: tuple[int, ...]
    missing: int = NO_BRANCH

    @staticmethod
    def at(column: int, *cuts: float, test: Test = Test.BELOW, missing: int = NO_BRANCH) -> "Split":
        """Ranges, lowest first. With no cut and `missing=1`, it splits on missingness alone."""
        return Split(column, test, (*cuts, math.inf), tuple(range(len(cuts) + 1)), missing)

    @staticmethod
    def among(column: int, groups: Sequence[Iterable[int]], missing: int = NO_BRANCH) -> "Split":
        """One branch for each group of level codes."""
        pairs = sorted((float(code), branch) for branch, group in enumerate(groups) for code in group)
        return Split(column, Test.LEVELS, tuple(p[0] for p in pairs), tuple(p[1] for p in pairs), missing)

    @property
    def fan(self) -> int:
        """The number of branches."""
        return max((*self.branches, self.missing)) + 1

    @property
    def cuts(self) -> tuple[float, ...]:
        return () if self.test is Test.LEVELS else self.keys[:-1]

    @property
    def threshold(self) -> float | None:
        """The cut, where there is exactly one."""
        return self.cuts[0] if len(self.cuts) == 1 else None

    def branch_by_level(self, levels: int, unknown: int) -> Ints:
        """The branch of each level code, or `unknown`. It covers at least so many levels."""
        keys = ints(self.keys)
        branch = np.full(max(levels, keys.max(initial=-1) + 1), unknown, np.int32)
        branch[keys] = self.branches
        return branch

    def groups(self) -> list[list[int]]:
        """The level codes that take each branch."""
        groups: list[list[int]] = [[] for _ in range(self.fan)]
        for key, branch in zip(self.keys, self.branches, strict=True):
            groups[branch].append(int(key))
        return groups


def starts(lengths: object) -> Ints:
    """Where each of a run of ranges begins, and where the last one ends."""
    return ints(np.concatenate(([0], np.cumsum(ints(lengths)))))


def batches(start: Ints) -> Iterator[tuple[slice, slice]]:
    """For long work on a run of ranges: some whole ranges at a time, and their elements."""
    if start[-1] <= _BATCH:
        return iter([(slice(0, len(start) - 1), slice(0, start[-1]))])
    firsts = np.unique(np.append(start.searchsorted(np.arange(0, start[-1], _BATCH)), len(start) - 1))
    return ((slice(a, b), slice(start[a], start[b])) for a, b in one_by_one(pairwise(firsts.tolist())))


def spread(values: NDArray[V], start: Ints) -> NDArray[V]:
    """Each range's value, for each of its elements. One `np.repeat` would hold the GIL throughout."""
    filled = np.empty(start[-1], values.dtype)
    for ranges, elements in batches(start):
        filled[elements] = values[ranges].repeat(start[1:][ranges] - start[ranges])
    return filled


def gather(start: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Pick ranges out of a run. Returns their new starts, and the old index of each element."""
    new = starts(start[chosen + 1] - start[chosen])
    old = spread(start[chosen] - new[:-1], new)
    old += np.arange(new[-1], dtype=np.int32)
    return new, ints(old)


@dataclass(frozen=True, eq=False)
class SplitTable:
    """Splits as flat arrays. Split `s` owns `keys` and `branches` from `key_start[s]` to `key_start[s + 1]`."""

    column: Ints
    test: Tags
    missing: Ints
    score: Floats  # a node's own split: its gain, summed over rows; a surrogate: its adjusted agreement
    key_start: Ints
    keys: Floats
    branches: Ints

    @staticmethod
    def of(splits: Sequence[Split], scores: Sequence[float]) -> "SplitTable":
        return SplitTable(
            column=ints([split.column for split in splits]),
            test=tags([split.test for split in splits]),
            missing=ints([split.missing for split in splits]),
            score=floats(scores),
            key_start=starts([len(split.keys) for split in splits]),
            keys=floats([key for split in splits for key in split.keys]),
            branches=ints([branch for split in splits for branch in split.branches]),
        )

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def _long_splits(self) -> dict[int, Split]:
        return {}

    def __getitem__(self, index: int) -> Split:
        span = slice(self.key_start[index], self.key_start[index + 1])
        if span.stop - span.start < _LONG:
            return self._split(index, span)
        if index not in self._long_splits:
            self._long_splits[index] = self._split(index, span)
        return self._long_splits[index]

    def level_branches(self, index: int) -> tuple[Ints, Ints]:
        """The keys and branches of a split on levels. As arrays they are quicker than a `Split`, if there are many."""
        span = slice(self.key_start[index], self.key_start[index + 1])
        return ints(self.keys[span]), self.branches[span]

    def _split(self, index: int, span: slice) -> Split:
        return Split(
            int(self.column[index]),
            Test(self.test[index]),
            tuple(self.keys[span].tolist()),
            tuple(self.branches[span].tolist()),
            int(self.missing[index]),
        )

    def take(self, chosen: Ints) -> "SplitTable":
        key_start, old = gather(self.key_start, chosen)
        return SplitTable(
            self.column[chosen],
            self.test[chosen],
            self.missing[chosen],
            self.score[chosen],
            key_start,
            self.keys[old],
            self.branches[old],
        )
