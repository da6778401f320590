"""Names for the array types that the engine passes around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Tags: TypeAlias = NDArray[np.int8]  # members of a small IntEnum


def floats(values: object) -> Floats:
    """Contiguous, writable float64, so that each kernel compiles for one signature."""
    return np.require(np.asarray(values), np.float64, ("C", "W"))


def ints(values: object) -> Ints:
    """Contiguous, writable int32, so that each kernel compiles for one signature."""
    return np.require(np.asarray(values), np.int32, ("C", "W"))


def tags(values: object) -> Tags:
    return np.require(np.asarray(values), np.int8, ("C", "W"))
