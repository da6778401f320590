"""Putting a column's rows in order of value, and filtering such lists."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.arrays import Bools, Floats
from treeviz.engine.kernels.compile import lean_kernel
from treeviz.engine.watch import paced

RowList: TypeAlias = NDArray[np.uint32]  # unsigned, which spares kernels the check for a negative index
Keys: TypeAlias = NDArray[np.uint64]

_FEW_ROWS = 8192  # up to here numpy alone is quick enough, and nothing need be compiled
_SIGN = np.uint64(1 << 63)
_ALL = np.uint64(2**64 - 1)


@lean_kernel
def _pack(values: Floats, bits: Keys, row_mask: np.uint64, keys: Keys) -> None:
    """Integers that sort as the values do, with the row in place of their lowest bits."""
    for row in range(len(values)):
        key = ~bits[row] if values[row] < 0 else bits[row] | _SIGN
        key = key if values[row] == values[row] else _ALL
        keys[row] = (key & ~row_mask) | np.uint64(row)


@lean_kernel
def _unpack(values: Floats, keys: Keys, row_mask: np.uint64, order: RowList) -> int:
    """Read the rows back, and mend the order where the lost bits mattered.

    Returns the number of ties, or -1 if there was too much to mend.
    """
    for i in range(len(keys)):
        order[i] = keys[i] & row_mask
    moves = ties = 0
    for i in range(1, len(keys)):
        if (keys[i] ^ keys[i - 1]) <= row_mask:
            row, place = order[i], i
            while place > 0 and values[order[place - 1]] > values[row]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = row
            moves += i - place
            ties += place > 0 and values[order[place - 1]] == values[row]
            if moves > 4 * len(keys):
                return -1
    return ties


def sort_rows(x: Floats, columns: list[int], orders: list[RowList]) -> list[bool]:
    """Fill each of `orders` with the rows by rising value of a column, ties by row, missing values last.

    Returns whether each column has ties.
    """
    count, has_ties = x.shape[1], []
    keys = np.empty(count, np.uint64)
    row_mask = np.uint64((1 << count.bit_length()) - 1)
    for column, order in paced(zip(columns, orders, strict=True)):
        values, ties = x[column], -1
        if count > _FEW_ROWS:
            _pack(values, values.view(np.uint64), row_mask, keys)
            keys.sort()  # several times faster than any argsort
            ties = _unpack(values, keys, row_mask, order)
        if ties < 0:
            order[:] = np.argsort(values, kind="stable")
            rising = values.take(order)
            ties = int(np.count_nonzero(rising[1:] == rising[:-1]))
        has_ties.append(ties > 0)
    return has_ties


@lean_kernel
def _keep(order: RowList, wanted: Bools, kept: RowList) -> None:
    count, room = np.uint64(0), np.uint64(len(kept))
    for row in order:
        if count == room:
            break
        kept[count] = row
        count += np.uint64(wanted[row])


def keep_rows(order: RowList, wanted: Bools, kept: RowList) -> None:
    """Copy the wanted rows, in order, into `kept`, which has room for exactly those."""
    if len(kept) == len(order):
        kept[:] = order
    else:
        _keep(order, wanted, kept)
