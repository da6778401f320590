"""A column's cells as its source gave them, kept so that it can be read again as another type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from treeviz.engine.arrays import Ints
from treeviz.engine.data import arrow
from treeviz.engine.data.arrow import Array
from treeviz.engine.watch import aside

_STEP = 1 << 16
_ASIDE_FROM = 200_000  # rows, whose hashing Cancel should not wait for


@dataclass(frozen=True, eq=False)
class Distinct:
    """Cells as their distinct texts, without the spaces around them. A null is the empty text."""

    texts: Array
    index: NDArray[Any]  # each row's place in `texts`
    trimmed: bool  # so two of the texts may now be equal

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        if len(self.index) < _STEP or len(self.texts) > _STEP:
            return np.bincount(self.index, minlength=len(self.texts))
        steps = range(0, len(self.index), _STEP)  # widening the index in pieces keeps it in the cache
        return np.sum(
            [np.bincount(self.index[at : at + _STEP], minlength=len(self.texts)) for at in steps], axis=0
        )

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """One value for each text, as one for each row."""
        out = np.empty(len(self.index), values.dtype)
        for at in range(0, len(out), _STEP):
            values.take(self.index[at : at + _STEP], out=out[at : at + _STEP], mode="clip")
        return out

    def example(self, chosen: NDArray[np.bool_]) -> str:
        """The first cell whose text is chosen, and its row, for a message."""
        row = int(np.argmax(chosen[self.index]))
        text = self.texts[int(self.index[row])].as_py()
        return f"“{text if len(text) <= 40 else text[:39] + '…'}” in row {row + 1:,}"


@dataclass(frozen=True, eq=False)
class Deferred:
    """The text of plain numbers, which is parsed only if it is needed."""

    load: Callable[[], Array]
    rows: int

    def __len__(self) -> int:
        return self.rows


@dataclass(frozen=True, eq=False)
class Cells:
    given: Any  # an Arrow array, Deferred, or a pandas Series, which pandas keeps unchanged while we hold it
    rows: Ints | None = None  # the rows of `given` that are meant
    missing: frozenset[str] = frozenset()  # words that the format or the analyst calls missing
    levels: tuple[str, ...] | None = None  # when the format declares categories
    ordered: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)  # value labels, by code
    date_order: str = ""  # when the format declares it

    def take(self, rows: Ints) -> "Cells":
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    def array(self) -> Array:
        given = self.given.load() if isinstance(self.given, Deferred) else self.given
        if not isinstance(given, pa.Array | pa.ChunkedArray):
            given = pa.array(given, from_pandas=True)
        return given if self.rows is None else arrow.take(given, self.rows)

    @property
    def _type(self) -> Any:
        if isinstance(self.given, Deferred):
            return pa.string()
        if not isinstance(self.given, pa.Array | pa.ChunkedArray):
            return pa.from_numpy_dtype(self.given.dtype)
        return self.given.type.value_type if pa.types.is_dictionary(self.given.type) else self.given.type

    @property
    def is_text(self) -> bool:
        return arrow.is_text(self._type)

    @property
    def native(self) -> str:
        """As in `Notation`."""
        tests = {"int": pa.types.is_integer, "float": pa.types.is_floating, "bool": pa.types.is_boolean}
        return next((name for name, test in tests.items() if test(self._type) and not self.labels), "")

    def packed(self) -> "Cells":
        """The same cells with each distinct value stored once."""
        array = self.array()
        if pa.types.is_dictionary(array.type) and isinstance(array, pa.Array):
            return replace(self, given=array, rows=None)
        if pa.types.is_dictionary(array.type):
            array = array.unify_dictionaries()
        else:
            array = array.cast(pa.string()) if pa.types.is_null(array.type) else array
            is_long = len(array) >= _ASIDE_FROM
            array = aside(array.dictionary_encode) if is_long else array.dictionary_encode()
        parts = arrow.chunks(array) or [arrow.joined(array)]
        values = parts[-1].dictionary
        narrow = pa.int8() if len(values) < 2**7 else pa.int16() if len(values) < 2**15 else pa.int32()
        index = pa.concat_arrays([part.indices.cast(narrow) for part in parts])
        return replace(self, given=pa.DictionaryArray.from_arrays(index, values, safe=False), rows=None)

    def distinct(self) -> Distinct:
        array = self.packed().given
        written = arrow.as_text(array.dictionary)
        texts = arrow.trim(written)
        trimmed = texts is not written and not texts.equals(written)
        if texts.null_count:
            texts = pc.coalesce(texts, arrow.from_texts([""])[0])
        indices = array.indices
        index = (
            arrow.to_numpy(indices, np.int32, len(texts))
            if indices.null_count or not len(indices)
            else np.from_dlpack(indices)
        )
        if array.null_count:
            texts = pa.concat_arrays([texts, arrow.from_texts([""])])
        return Distinct(texts, index, trimmed)
