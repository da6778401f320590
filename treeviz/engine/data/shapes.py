"""Texts grouped by shape, so that one pattern match serves all that differ only in their digits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from treeviz.engine.arrays import grouped
from treeviz.engine.data import arrow
from treeviz.engine.data.arrow import Array
from treeviz.engine.watch import Watch, current_watch

_ZERO = ord("0")
_ALIKE = np.arange(256, dtype=np.uint8)
_ALIKE[_ZERO : _ZERO + 10] = _ZERO


@dataclass(frozen=True, eq=False, slots=True)
class Shape:
    """All of "$1,204.50", "$7,310.00" and so on."""

    text: str  # with 0 for every digit
    members: NDArray[Any]  # indices into the texts
    starts: NDArray[Any]  # of the members in `data`
    data: NDArray[np.uint8]
    watch: Watch

    def digits(self, span: tuple[int, int]) -> list[NDArray[np.uint8]]:
        """For each digit in this stretch of `text`, the members' characters there."""
        self.watch.check()
        start, end = (len(self.text[:place].encode()) for place in span)
        written = self.text.encode()
        return [self.data[place:].take(self.starts) for place in range(start, end) if written[place] == _ZERO]

    def integer(self, span: tuple[int, int]) -> NDArray[np.int64]:
        """The members' values in this stretch; 0 for the span (-1, -1) of a group that did not match."""
        values = np.zeros(len(self.members), np.int64)
        for digit in self.digits(span):
            values = values * 10 + (digit - _ZERO)
        return values


def shapes_of(texts: Array) -> list[Shape]:
    """A long column is taken in pieces, which stay in the cache. So a shape may come more than once."""
    watch = current_watch()
    return [shape for first, piece in arrow.pieces(texts) for shape in _shapes(piece, first, watch)]


def _shapes(texts: Array, first: int, watch: Watch) -> list[Shape]:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")  # full-width digits, no-break spaces
    starts, data = arrow.to_bytes(texts)
    starts, data = starts - starts[0], data[starts[0] : starts[-1]]
    encoded = arrow.from_bytes(starts, _ALIKE[data]).dictionary_encode()
    index = arrow.to_numpy(encoded.indices, np.min_scalar_type(len(encoded.dictionary)).type)
    groups = grouped(index, len(encoded.dictionary))
    named = zip(arrow.to_texts(encoded.dictionary), groups, strict=True)
    return [
        Shape(text, first + members, starts[members].astype(np.intp), data, watch) for text, members in named
    ]
