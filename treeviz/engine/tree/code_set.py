"""A set of level codes that stays quick for a category with tens of thousands of levels."""

from collections.abc import Iterable, Iterator, Set
from typing import Any

import numpy as np

from treeviz.engine.arrays import Bools

_FEW = 200  # levels, for which a frozenset is quicker


class _CodeSet(Set[int]):
    __slots__ = ("flags",)

    def __init__(self, flags: Bools) -> None:
        self.flags = flags

    def __contains__(self, code: Any) -> bool:
        return 0 <= code < len(self.flags) and bool(self.flags[int(code)])

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.flags).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.flags))

    def __hash__(self) -> int:
        return hash(frozenset(self))

    @classmethod
    def _from_iterable(cls, codes: Iterable[Any]) -> frozenset[Any]:
        return frozenset(codes)


def flagged(flags: Bools) -> Set[int]:
    """The codes whose flags are set."""
    return _CodeSet(flags) if len(flags) > _FEW else frozenset(np.flatnonzero(flags).tolist())


def reach(codes: Set[int]) -> int:
    """A number above every code."""
    return len(codes.flags) if isinstance(codes, _CodeSet) else max(codes, default=-1) + 1


def flags_of(codes: Set[int], size: int) -> Bools:
    """For each code below `size`, whether it is in the set."""
    flags = np.zeros(size, np.bool_)
    if isinstance(codes, _CodeSet):
        flags[: len(codes.flags)] = codes.flags[:size]
    else:
        flags[[code for code in codes if code < size]] = True
    return flags
