"""Names for the array types that the engine passes around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Tags: TypeAlias = NDArray[np.int8]  # members of a small IntEnum

_FEW_GROUPS = 8  # for which a pass each is quicker than a sort


def floats(values: object) -> Floats:
    """Contiguous, writable float64, so that each kernel compiles for one signature."""
    return np.require(np.asarray(values), np.float64, ("C", "W"))


def ints(values: object) -> Ints:
    """Contiguous, writable int32, so that each kernel compiles for one signature."""
    return np.require(np.asarray(values), np.int32, ("C", "W"))


def tags(values: object) -> Tags:
    return np.require(np.asarray(values), np.int8, ("C", "W"))


def grouped(group: NDArray[np.integer], groups: int) -> list[Ints]:
    """For each group from 0, its places in the array, rising."""
    if groups <= _FEW_GROUPS:
        return [ints(np.flatnonzero(group == each)) for each in range(groups)]
    narrow = group.astype(np.min_scalar_type(groups), copy=False)  # up to 16 bits, numpy sorts by radix
    ends = np.cumsum(np.bincount(group, minlength=groups))
    return np.split(ints(np.argsort(narrow, kind="stable")), ends[:-1])
