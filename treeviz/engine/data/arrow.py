"""Moving values between Arrow, NumPy and Python.

Arrow's own `array`, `scalar` and `to_numpy` import pandas, which takes longer than reading a small file.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from treeviz.engine.watch import current_watch, stretches

Array: TypeAlias = Any  # a pyarrow Array or ChunkedArray

BLANKS = " \t\r\n\x00\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
_STEP = 20_000  # values converted without letting another thread run


class Texts(Sequence[str]):
    """Texts that stay in Arrow. Making, saving or freeing a million Python strings would hold the GIL for long."""

    def __init__(self, array: Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, place: Any) -> Any:
        return Texts(self.array[place]) if isinstance(place, slice) else self.array[place].as_py()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(piece.to_pylist() for _, piece in pieces(self.array))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Texts) and self.array.equals(other.array)

    def __hash__(self) -> int:
        return len(self)


def from_texts(texts: Sequence[str]) -> Array:
    if isinstance(texts, Texts):
        return texts.array
    if len(texts) > _STEP:
        return pa.concat_arrays([from_texts(texts[part]) for part in stretches(len(texts), _STEP)])
    data = "".join(texts).encode(errors="replace")
    lengths = np.fromiter(map(len, texts), np.int32, len(texts))
    if lengths.sum() != len(data):
        lengths = np.fromiter((len(text.encode(errors="replace")) for text in texts), np.int32, len(texts))
    offsets = np.zeros(len(texts) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return from_bytes(offsets, data)


def from_bytes(offsets: NDArray[np.int32], data: object) -> Array:
    return pa.Array.from_buffers(
        pa.string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )


def to_bytes(texts: Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each text of an unchunked array starts, and the UTF-8 of them all."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return starts, np.frombuffer(data or b"", np.uint8)


def from_numpy(values: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> Array:
    kind = pa.from_numpy_dtype(values.dtype)
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    valid = None if missing is None else pa.py_buffer(np.packbits(~missing, bitorder="little"))
    return pa.Array.from_buffers(kind, len(values), [valid, pa.py_buffer(data)])


def to_numpy(array: Array, dtype: type, missing: float = 0) -> NDArray[Any]:
    """A copy of numbers or booleans."""
    out: NDArray[Any] = np.empty(len(array), dtype)
    start = 0
    for chunk in chunks(array):
        part = out[start : start + len(chunk)]
        start += len(chunk)
        if not len(chunk):
            continue
        plain = chunk.cast(pa.uint8()) if pa.types.is_boolean(chunk.type) else chunk
        bare = pa.Array.from_buffers(plain.type, len(plain), [None, plain.buffers()[1]], offset=plain.offset)
        with np.errstate(invalid="ignore"):
            part[:] = np.from_dlpack(bare)
        if chunk.null_count:
            part[to_numpy(chunk.is_null(), bool)] = missing
    return out


def pieces(array: Array) -> Iterator[tuple[int, Array]]:
    """Slices and where they start, with a look at the watch between them."""
    for start in range(0, len(array), _STEP):
        if start:
            current_watch().check()
        yield start, array.slice(start, _STEP)


def to_texts(array: Array) -> list[str]:
    return list(Texts(array))


def chunks(array: Array) -> list[Array]:
    return array.chunks if isinstance(array, pa.ChunkedArray) else [array]


def joined(array: Array) -> Array:
    """The array in one piece."""
    parts = chunks(array)
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts) if parts else pa.nulls(0, array.type)


def take(array: Array, rows: NDArray[Any]) -> Array:
    return array.take(from_numpy(rows))


def trim(texts: Array) -> Array:
    """The texts without the blanks around them; the same array if plainly none has any."""
    starts, data = to_bytes(texts)
    if len(texts) > _STEP and len(data):
        ends = np.concatenate([data.take(starts[:-1], mode="clip"), data.take(starts[1:] - 1, mode="clip")])
        if ends.min() > ord(" ") and ends.max() < 128:
            return texts
        return pa.concat_arrays([pc.utf8_trim(piece, BLANKS) for _, piece in pieces(texts)])
    return pc.utf8_trim(texts, BLANKS)


def among(texts: Array, words: Sequence[str], *, trimmed: bool = False) -> NDArray[np.bool_]:
    texts = pc.utf8_trim(texts, BLANKS) if trimmed else texts
    return to_numpy(pc.is_in(texts, from_texts(words).cast(texts.type)), bool)


def without(array: Array, chosen: Array) -> Array:
    """The array with nulls at the chosen places."""
    return pc.if_else(chosen, pa.nulls(1, array.type)[0], array)


def is_text(kind: Any) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def as_text(values: Array) -> Array:
    """Values of any type, written as `Field.text` writes them."""
    if pa.types.is_boolean(values.type):
        return pc.utf8_capitalize(values.cast(pa.string()))
    if pa.types.is_timestamp(values.type):
        moments = values.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        return pc.replace_substring_regex(moments, r"( 00:00:00)?\.000000$", "")
    if pa.types.is_floating(values.type):
        numbers = to_numpy(values, np.float64, np.nan)
        if (np.abs(numbers[numbers == np.rint(numbers)]) >= 1e9).any():  # Arrow would write an exponent
            return from_texts([repr(number).removesuffix(".0") for number in numbers.tolist()])
    return values.cast(pa.string())
