"""One pass over regular delimited text, which converts plain numbers and gives every other cell a code.

Text is read eight bytes at a time, so it must be followed by sixteen spare bytes, on a little-endian machine.
"""

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from treeviz.engine.arrays import Bytes, Floats, Ints, ints
from treeviz.engine.kernels.compile import helper, lean_kernel

Words: TypeAlias = NDArray[np.uint64]

POINTED, PROVEN, EMPTY = (
    1,
    2,
    4,
)  # a number column has: a decimal mark, one that is no thousands mark, an empty cell

U: Any = np.uint64  # unsigned places spare numba a check for negative indices
_0, _1, _3, _8, _9, _32 = U(0), U(1), U(3), U(8), U(9), U(32)
_EACH = U(0x0101010101010101)
_TOPS, _ZEROS, _PAST_NINE, _CONTROLS = (_EACH * U(byte) for byte in (0x80, 0x30, 0x76, 0x0E))
_ESCAPED, _UNEVEN = U(1), U(2)  # a text holds doubled quotes; its last two words do not spell it
_LF, _CR, _QUOTE, _SPACE, _MINUS, _PLUS, _ZERO = (ord(letter) for letter in '\n\r" -+0')
_IRREGULAR, _FULL = -1, -2
_SMALL_ROOM = 8000  # distinct texts; a table for so few stays in the cache, so it is tried first
_LOW = U(0xFFFFFFFF)
_MIX, _MIX_MORE = U(0x9E3779B97F4A7C15), U(0xC2B2AE3D27D4EB4F)
_LEAST_POWER, _MOST_POWER = -280, 280  # beyond these a number is left to the caller, as text
_SIGNED_TENS = np.array([(10**power, -(10**power)) for power in range(16)], np.float64)
_WHOLE_TENS = np.array([10**power for power in range(9)], np.uint64)
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_TWOS = np.ldexp(1.0, np.arange(-1022, 1024))


@cache
def _powers_of_five() -> Words:
    """The top 128 bits of each power, as Lemire's "Number parsing at a gigabyte per second" tabulates them."""
    table = []
    for power in range(_LEAST_POWER, _MOST_POWER + 1):
        five = 5 ** abs(power)
        if power < 0:
            five = 2 ** (five.bit_length() + 127 if power >= -27 else 2 * five.bit_length() + 128) // five + 1
        five = (five << 128) >> five.bit_length()
        table.append((five >> 64, five & (2**64 - 1)))
    return np.array(table, np.uint64)


@intrinsic  # type: ignore[untyped-decorator]
def _word(_: Any, data: Any, at: Any) -> Any:
    """The eight bytes from `at` on."""

    def load(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, given[0]).data
        word = context.get_value_type(types.uint64).as_pointer()
        return builder.load(builder.bitcast(builder.gep(start, [given[1]]), word), align=1)

    return types.uint64(data, types.uint64), load


@helper
def _product(a: Any, b: Any) -> tuple[Any, Any]:
    """The high and low words."""
    low, across = (a & _LOW) * (b & _LOW), (a >> _32) * (b & _LOW)
    middle = (low >> _32) + (across & _LOW) + (a & _LOW) * (b >> _32)
    return (a >> _32) * (b >> _32) + (across >> _32) + (middle >> _32), a * b


@helper
def _nearest(digits: Any, power: int, fives: Words) -> float:
    """The float nearest to digits × 10^power, by the Eisel-Lemire method."""
    zeros = np.int64(leading_zeros(digits))
    digits <<= U(zeros)
    high, low = _product(digits, fives[power - _LEAST_POWER, 0])
    if high & U(0x1FF) == U(0x1FF):
        more = _product(digits, fives[power - _LEAST_POWER, 1])[0]
        low += more
        high += U(more > low)
    top = high >> U(63)
    mantissa = high >> (top + _9)
    if low <= _1 and -4 <= power <= 23 and mantissa & U(3) == _1 and mantissa << (top + _9) == high:
        mantissa -= _1  # exactly halfway, which rounds to even
    exponent = ((217706 * power) >> 16) + 11 + np.int64(top) - zeros
    return np.float64((mantissa + (mantissa & _1)) >> _1) * _TWOS[exponent + 1022]


@helper
def _spelled(digits: Any, count: Any) -> Any:
    """The number whose digits are the first `count` bytes."""
    half = U(4) * (_8 - count)
    digits = ((digits << half << half) * U(2561) >> _8) & U(0x00FF00FF00FF00FF)
    digits = (digits * U(6553601) >> U(16)) & U(0x0000FFFF0000FFFF)
    return digits * U(42949672960001) >> _32


@helper
def _short_number(word: Any, length: Any, point: int) -> tuple[float, int]:
    """As `_number`, but quicker, for a cell of up to seven bytes such as -12.5. Any other gives NaN."""
    negative = U(word & U(255) == _MINUS)
    length -= negative
    word = ((word >> (negative << _3)) ^ _ZEROS) & _FIRST_BYTES[length]
    others = (word | (word + _PAST_NINE)) & _TOPS
    padded = word & U(255) == _0
    if others == _0:
        if (length == _0) | (padded & (length > _1)):
            return np.nan, 0
        return np.float64(np.int64(_spelled(word, length))) * _SIGNED_TENS[0, negative], 0
    whole = trailing_zeros(others) >> _3
    if (
        (others & (others - _1) != _0)
        | ((word >> (whole << _3)) & U(255) != U(point ^ _ZERO))
        | (whole == _0)
    ):
        return np.nan, 0
    word = (word & _FIRST_BYTES[whole]) | ((word >> _8) & ~_FIRST_BYTES[whole])
    places = length - whole - _1
    value = np.float64(np.int64(_spelled(word, length - _1))) / _SIGNED_TENS[places, negative]
    return value, POINTED | PROVEN * ((places != _3) | padded)


@helper
def _digits(data: Bytes, at: Any, value: Any) -> tuple[Any, Any]:
    """`value` with the run of digits from `at` appended, and where the run ends."""
    while True:
        word = _word(data, at) ^ _ZEROS
        count = trailing_zeros((word | (word + _PAST_NINE)) & _TOPS) >> _3
        value, at = value * _WHOLE_TENS[count] + _spelled(word, count), at + count
        if count < _8:
            return value, at


@helper
def _number(data: Bytes, at: Any, point: int, fives: Words) -> tuple[float, Any, int]:
    """The value (NaN unless it is a plain number), where it ends, and what it shows of the decimal mark."""
    negative = data[at] == _MINUS
    start = at + U(negative)
    digits, at = _digits(data, start, _0)
    power: Any = 0
    whole, shown = np.int64(at - start), 0
    padded = data[start] == _ZERO
    if data[at] == point:
        digits, end = _digits(data, at + _1, digits)
        power, at = -np.int64(end - at - _1), end
        shown = POINTED | PROVEN * ((power != -3) | padded | (whole > 3) | (whole == 0))
    elif (padded & (whole > 1)) | (whole > 15):
        return np.nan, at, 0  # a code
    count = whole - power
    if count > 19:
        while data[start] == _ZERO or data[start] == point:
            count, start = count - (data[start] == _ZERO), start + _1
    if whole - power == 0 or count > 19:
        return np.nan, at, 0
    if data[at] | 32 == 101:  # e or E
        down = data[at + _1] == _MINUS
        start = at + _1 + U(down or data[at + _1] == _PLUS)
        exponent, at = _digits(data, start, _0)
        if at == start or at > start + _3:
            return np.nan, at, 0
        power += -np.int64(exponent) if down else np.int64(exponent)
        shown |= PROVEN * (shown & POINTED)
    if -15 <= power <= 0 and digits <= U(2**53):
        value = np.float64(np.int64(digits)) / _SIGNED_TENS[U(-power), 0]
    elif digits == _0:
        value = 0.0
    elif _LEAST_POWER <= power <= _MOST_POWER:
        value = _nearest(digits, power, fives)
    else:
        return np.nan, at, 0
    return value * (1.0 - 2.0 * negative), at, shown


@helper
def _text(data: Bytes, at: Any, stop: int) -> tuple[Any, Any, Any, Any, Any]:
    """Where a cell ends, its last two words, a hash of the words before them, and its oddities."""
    last = before = mixed = odd = _0
    stops, words = _EACH * U(stop), 0
    while True:
        word = _word(data, at)
        other = word ^ stops
        count = trailing_zeros(((other - _EACH) & ~other | (word - _CONTROLS) & ~word) & _TOPS) >> _3
        mixed, before, last = (mixed ^ before) * _MIX, last, word & _FIRST_BYTES[count]
        at, words = at + count, words + 1
        if count < _8:
            letter = data[at]
            if letter == _QUOTE and data[at + _1] == _QUOTE:
                at, odd = at + U(2), _ESCAPED | _UNEVEN
            elif (letter == stop) | (letter == _LF) | (letter == _CR):
                return at, last, before, mixed, odd | _UNEVEN * U(words > 2)
            else:
                at, odd = at + _1, odd | _UNEVEN


@helper
def _same(data: Bytes, first: Any, second: Any, length: Any) -> bool:
    differences = _0
    for step in range(_0, length, _8):
        differences |= (_word(data, first + step) ^ _word(data, second + step)) & _FIRST_BYTES[
            min(_8, length - step)
        ]
    return differences == _0


@lean_kernel
def _scan(
    data: Bytes,
    at: Any,
    rows: tuple[int, int],
    separator: int,
    plan: Ints,
    fives: Words,
    numbers: Floats,
    codes: Ints,
    shown: Ints,
    slots: Ints,
    texts: Words,
) -> int:
    """Returns how many `texts` (last 16 bytes, start, length and column) it found, or why it stopped."""
    found, width, mask = 0, U(len(plan)), U(len(slots) - 1)
    for row in range(U(rows[0]), U(rows[1])):
        filled = False
        for column in range(width):
            point, line = plan[column, 0], U(plan[column, 1])
            edge = separator if column + _1 < width else _LF
            if point:
                word = _word(data, at)
                other = word ^ _EACH * U(edge)
                length = trailing_zeros((other - _EACH) & ~other & _TOPS) >> _3
                if length < _8:
                    value, marks = _short_number(word & _FIRST_BYTES[length], length, point)
                    if value == value:
                        numbers[line, row], filled, at = value, True, at + length + _1
                        shown[column] |= marks
                        continue
            while data[at] == _SPACE:
                at += _1
            if data[at] == _QUOTE:
                start = at + _1
                end, low, high, mixed, odd = _text(data, start, _QUOTE)
                if data[end] != _QUOTE:
                    return _IRREGULAR
                at = end + U(2)
            else:
                start = at
                end, low, high, mixed, odd = _text(data, start, separator)
                at = end + _1
            if data[at - _1] != edge:
                if data[at - _1] != _CR or data[at] != _LF or edge != _LF:
                    return _IRREGULAR
                at += _1
            length = end - start
            if point:  # the next cell's place is known by now, so the processor need not wait for this one
                value, stop, marks = _number(data, start, point, fives)
                if value == value and stop >= end:
                    numbers[line, row], filled = value, True
                    shown[column] |= marks
                    continue
                numbers[line, row] = np.nan
            filled |= (
                (length > _0) & (data[start] > _SPACE) & (data[start] < 0xC2)
            )  # some spaces are not ASCII
            if point and length == _0:
                shown[column] |= EMPTY
                continue
            key = length << _32 | column << U(2) | odd
            slot = (low ^ (high + mixed + key) * _MIX_MORE) * _MIX >> leading_zeros(mask)
            while slots[slot]:
                text = U(slots[slot] - 1)
                alike = (texts[text, 0] == low) & (texts[text, 1] == high) & (texts[text, 3] == key)
                if alike and (not odd or _same(data, start, texts[text, 2], length)):
                    break
                slot = (slot + _1) & mask
            if not slots[slot]:
                if found == len(texts):
                    return _FULL
                texts[found, 0], texts[found, 1], texts[found, 2], texts[found, 3] = low, high, start, key
                found += 1
                slots[slot] = found
            if not point:
                codes[line, row] = slots[slot] - 1
        if not filled:
            return _IRREGULAR
    return found


class Scanned(NamedTuple):
    """A stretch of rows: its cells that are not numbers, each once, and what its number columns showed."""

    starts: Ints
    lengths: Ints  # negative where quotes are doubled
    columns: Ints
    shown: Ints


def scan(
    data: Bytes, start: int, rows: tuple[int, int], separator: int, plan: Ints, numbers: Floats, codes: Ints
) -> Scanned | None:
    """Fill these rows of `numbers` and `codes`; None unless each line is one full row with something in it.

    `plan[column]` is its decimal mark (0 for text) and its line in one of the two. `data` must hold a line end
    for each row.
    """
    for room in (_SMALL_ROOM, (rows[1] - rows[0]) * len(codes) + 64 * len(numbers) + _SMALL_ROOM):
        slots, texts = np.zeros(1 << (2 * room).bit_length(), np.int32), np.empty((room, 4), np.uint64)
        shown = np.zeros(len(plan), np.int32)
        found = _scan(
            data, U(start), rows, separator, plan, _powers_of_five(), numbers, codes, shown, slots, texts
        )
        if found != _FULL:
            break
    if found < 0:
        return None
    keys = texts[:found, 3].astype(np.int64)
    lengths = (keys >> 32) * (1 - 2 * (keys & 1))
    return Scanned(ints(texts[:found, 2]), ints(lengths), ints((keys & 0xFFFFFFFF) >> 2), shown)


@lean_kernel
def _unify(
    data: Bytes, starts: Ints, lengths: Ints, slots: Words, codes: Ints, offsets: Ints, out: Bytes
) -> None:
    """A slot holds a text's hash, and the place from 1 of the first cell that has it."""
    end = _0
    for i in range(len(starts)):  # a loop for each step lets the processor wait for many cache misses at once
        at, length = U(starts[i]), U(abs(lengths[i]))
        if lengths[i] >= 0:
            for step in range(length):
                out[end + step] = data[at + step]
            end += length
        else:
            while at < U(starts[i]) + length:
                out[end] = data[at]
                at, end = at + _1 + U(data[at] == _QUOTE), end + _1
        offsets[i + 1] = end
    for i in range(len(starts)):
        hashed, end = _0, U(offsets[i + 1])
        for at in range(U(offsets[i]), end, _8):
            hashed = (hashed ^ hashed >> _32 ^ _word(out, at) & _FIRST_BYTES[min(_8, end - at)]) * _MIX
        codes[i] = (hashed ^ hashed >> _32) * _MIX_MORE >> U(33)
    found, mask = 0, U(len(slots) - 1)
    for i in range(len(starts)):
        hashed, at, length = U(codes[i]), U(offsets[i]), U(offsets[i + 1] - offsets[i])
        slot = hashed & mask
        while slots[slot]:
            first = (slots[slot] & _LOW) - _1
            alike = slots[slot] >> _32 == hashed and U(offsets[first + _1] - offsets[first]) == length
            if alike and _same(out, at, U(offsets[first]), length):
                break
            slot = (slot + _1) & mask
        if slots[slot]:
            codes[i] = codes[(slots[slot] & _LOW) - _1]
        else:
            slots[slot], codes[i] = hashed << _32 | U(i + 1), found
            found += 1


def unify(data: Bytes, starts: Ints, lengths: Ints) -> tuple[Ints, Ints, Bytes]:
    """Each cell's code, counting texts as they first appear; and all the cells' offsets and unescaped bytes."""
    size = len(starts)
    slots = np.zeros(1 << (size + size // 2).bit_length(), np.uint64)
    codes, offsets = np.empty(size, np.int32), np.zeros(size + 1, np.int32)
    out = np.empty(int(np.abs(lengths).sum()) + 8, np.uint8)
    _unify(data, starts, lengths, slots, codes, offsets, out)
    return codes, offsets, out


@lean_kernel
def _recode(codes: Ints, first_rows: Ints, first_texts: Ints, table: Ints) -> None:
    for part in range(len(first_texts) - 1):
        for row in range(U(first_rows[part]), U(first_rows[part + 1])):
            codes[row] = table[U(first_texts[part] + codes[row])]


def recode(codes: Ints, first_rows: Ints, first_texts: Ints, table: Ints) -> None:
    """Turn each stretch's own codes into the whole column's, in place."""
    _recode(codes, first_rows, first_texts, table)
