"""JSON Lines, and a JSON array of records."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from treeviz.engine.data import arrow, limits
from treeviz.engine.data.cells import Cells
from treeviz.engine.data.formats import Grid, named_grid
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch

_BATCH = 2000
_LONGEST_WORD = 12  # such as an escaped emoji; where one is cut, the error points at its start
_PLAIN = {str, type(None)}
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)  # numbers stay as written


def _records(pieces: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """Each record with its line. A record may span pieces, and the records may stand in an array."""
    text, line = "", 1
    opened = closed = False
    for piece in chain(pieces, [None]):
        if len(text) > limits.MAX_RECORD_CHARACTERS:
            raise TreevizError(
                f"the JSON object at line {line:,} is over the limit of {limits.MAX_RECORD_CHARACTERS:,} "
                "characters. Save one object for each row."
            )
        text, at = text + (piece or ""), 0
        while True:
            start = at
            while at < len(text) and text[at] in " \t\n,[]":
                opened, closed = opened or text[at] == "[", closed or text[at] == "]"
                at += 1
            line += text.count("\n", start, at)
            if at == len(text):
                break
            try:
                record, end = _DECODER.raw_decode(text, at)
            except json.JSONDecodeError as error:
                at_end = error.pos >= len(text.rstrip()) - _LONGEST_WORD or "Unterminated" in error.msg
                if at_end and piece is not None:
                    break
                line += text.count("\n", at, min(error.pos, len(text.rstrip())))
                raise TreevizError(
                    f"line {line:,} is not valid JSON ({error.msg}). The file may be cut short."
                ) from error
            yield line, record
            line, at = line + text.count("\n", at, end), end
        text = text[at:]
    if opened and not closed:
        raise TreevizError("its JSON array is never closed. The file may be cut short.")


def _flat(record: dict[str, Any]) -> dict[str, str]:
    """Nested objects become columns such as "address.city"."""
    flat: dict[str, str] = {}
    waiting = list(reversed(record.items()))
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{key}.{inner}", item) for inner, item in reversed(value.items())]
        elif isinstance(value, list):
            flat[key] = json.dumps(value, ensure_ascii=False)
        else:
            flat[key] = "" if value is None else str(value)
    return flat


def read_records(pieces: Iterable[str], watch: Watch) -> Grid:
    parts: dict[str, list[arrow.Array]] = {}
    batch: list[dict[str, str]] = []
    rows = 0

    def flush() -> None:
        nonlocal rows
        keys: dict[str, str] = {}
        for record in batch:
            keys |= record
        limits.check_shape(rows + len(batch), len(parts.keys() | keys.keys()))
        for key in keys:
            parts.setdefault(key, [pa.nulls(rows, pa.string())] if key not in parts else [])
        for key, column in parts.items():
            column.append(arrow.from_texts([record.get(key) or "" for record in batch]))
        rows += len(batch)
        batch.clear()
        watch.check()

    for line, record in _records(pieces):
        if not isinstance(record, dict):
            raise TreevizError(f'line {line:,} is not a JSON object such as {{"age": 41}}.')
        batch.append(record if _PLAIN.issuperset(map(type, record.values())) else _flat(record))
        if len(batch) == _BATCH:
            flush()
    flush()
    if rows == 1 and (
        len(parts) > 200 or any(part[-1][0].as_py().startswith("[") for part in parts.values())
    ):
        raise TreevizError("it holds one JSON object, not a table. Save one object for each row.")
    return named_grid(
        list(parts), [Cells(pa.chunked_array(column, pa.string())) for column in parts.values()]
    )
