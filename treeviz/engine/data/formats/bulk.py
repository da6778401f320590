"""A large, regular delimited file in one pass. Any other goes to `delimited`, which gives the same table."""

import re
import sys
import threading
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from treeviz.engine.arrays import Ints, grouped, ints
from treeviz.engine.data import arrow, gaps, limits
from treeviz.engine.data.arrow import BLANKS
from treeviz.engine.data.cells import Cells, Deferred
from treeviz.engine.data.formats import Grid, delimited
from treeviz.engine.data.formats.body import TOTAL
from treeviz.engine.data.formats.text import SPARE, Text, blocks_of, line_end, unix_lines
from treeviz.engine.data.options import ReadOptions
from treeviz.engine.data.table import Column, Field, Kind, Notation
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch, current_watch, holding, one_by_one

if TYPE_CHECKING:
    from treeviz.engine.kernels import scanning

LEAST_BYTES = 8_000_000  # below this, loading the kernel takes longer than it saves
STRETCH = 1 << 21
_PLAIN = {mark: re.compile(rf"(-?(0|[1-9]\d{{0,14}})(\{mark}\d*)?([eE][-+]?\d+)?\n)*") for mark in ".,"}


class _Texts:
    """The number columns' cells as they were written, parsed if anyone ever asks for them."""

    def __init__(self, text: Text, plan: delimited.Plan, options: ReadOptions) -> None:
        self._text, self._plan, self._options = text, plan, options
        self._lock = threading.Lock()
        self._columns: dict[str, arrow.Array] = {}
        self.names: list[str] = []

    def load(self, name: str, watch: Watch | None = None) -> arrow.Array:
        with holding(self._lock):
            if not self._columns:
                watch = watch or current_watch()
                grid = delimited.parse(blocks_of(self._text, watch), self._plan, self._options, watch)
                self._columns = {each: grid.columns[each].given for each in self.names}
                self._text = self._text[:0].copy()
            return self._columns[name]


def _decimal_mark(cells: Cells, options: ReadOptions) -> str:
    """The mark with which a sample of a column is plain numbers, or none."""
    texts = {text.strip(" ") for text in cells.given[:100].to_pylist()}
    lines = "".join(f"{text}\n" for text in texts.difference(gaps.AMONG_NUMBERS))
    return next((mark for mark in options.decimal or ".," if lines and _PLAIN[mark].fullmatch(lines)), "")


def _try_sample(text: Text, plan: delimited.Plan, options: ReadOptions) -> tuple[Grid, int, int] | None:
    """The head and the last lines as a table, and where the data starts and ends, if all of it is data."""
    end = len(text) - SPARE
    while text[end - 1] in b"\r\n":
        end -= 1
    head_end = 0
    for _ in range(plan.head_lines):
        head_end = line_end(text, head_end)
    tail = text[max(head_end, end - 4 * head_end // plan.head_lines - 4096) : end].tobytes()
    head, tail = text[:head_end].tobytes(), tail[tail.find(b"\n") + 1 :] + b"\n"
    try:
        sample = delimited.parse([unix_lines(head), unix_lines(tail)], plan, options, Watch(threads=1))
    except TreevizError:
        return None
    columns = [cells.given for cells in sample.columns.values()]
    rows = plan.head_lines + tail.count(b"\n") - plan.layout.start
    if len(columns) != plan.layout.width or len(columns[0]) != rows or b"\r" in head.replace(b"\r\n", b""):
        return None
    if any(TOTAL.fullmatch(column[-1].as_py().strip(BLANKS)) for column in columns):
        return None
    start = sum(map(len, head.splitlines(keepends=True)[: plan.layout.start]))
    return sample, start, line_end(text, end)


def read_bulk(text: Text, plan: delimited.Plan, options: ReadOptions, watch: Watch) -> Grid | None:
    if len(text) < LEAST_BYTES or plan.layout.width < 2 or plan.separator not in ",;\t|":
        return None
    if sys.byteorder != "little" or any(re.match(r"[-+]?\.?\d", word) for word in options.missing):
        return None
    if (tried := _try_sample(text, plan, options)) is None:
        return None
    from treeviz.engine.kernels import scanning

    sample, start, end = tried
    marks = [_decimal_mark(cells, options) for cells in sample.columns.values()]
    marks = ["" if mark == plan.separator else mark for mark in marks]
    is_number = np.array([bool(mark) for mark in marks])
    lines = np.where(is_number, np.cumsum(is_number), np.cumsum(~is_number)) - 1
    wiring = ints(np.column_stack([[ord(mark or "\0") for mark in marks], lines]))
    edges = [start]
    while edges[-1] < end:
        edges.append(line_end(text, min(edges[-1] + STRETCH, end - 1)))
    parts = range(len(edges) - 1)
    sizes = watch.quiet().map(
        lambda i, _: int(np.count_nonzero(text[edges[i] : edges[i + 1]] == ord("\n"))), parts
    )
    limits.check_shape(sum(sizes), len(marks))
    first_rows = ints(np.cumsum([0, *sizes]))
    rows = int(first_rows[-1])
    numbers = np.empty((is_number.sum(), rows))
    codes = np.empty(((~is_number).sum(), rows), np.int32)
    failed = threading.Event()

    def scan(i: int, _: Watch) -> scanning.Scanned | None:
        stretch = int(first_rows[i]), int(first_rows[i + 1])
        found = (
            None
            if failed.is_set()
            else scanning.scan(text, edges[i], stretch, ord(plan.separator), wiring, numbers, codes)
        )
        if found is None:
            failed.set()
        return found

    scanned = [part for part in watch.part(0, 0.9).map(scan, parts) if part is not None]
    if failed.is_set():
        return None
    shown = np.bitwise_or.reduce([part.shown for part in scanned])
    coded = [None if mark else codes[line] for mark, line in zip(marks, lines, strict=True)]
    texts = _distinct_texts(text, scanned, first_rows, coded, watch.part(0.9, 1))
    header, with_na = plan.layout.header, (own for own, mark in zip(texts, marks, strict=True) if not mark)
    quoted_na = (b'"NA"' in text[at : at + STRETCH + 4].tobytes() for at in range(0, len(text), STRETCH))
    if plan.by_r and any(arrow.among(own, ["NA"]).any() for own in with_na) and any(quoted_na):
        return None  # only the quotes tell Namibia from a gap
    fewest_first = sorted(zip(texts, header or (), strict=False), key=lambda pair: len(pair[0]))
    if header and all(arrow.among(own, [cell], trimmed=True).any() for own, cell in fewest_first):
        return None  # the header may be repeated further down
    unconverted = []
    written, grid = _Texts(text, plan, options), replace(sample, columns={}, numbers={})
    for place, (name, cells) in enumerate(sample.columns.items()):
        if not marks[place]:
            given = pa.DictionaryArray.from_arrays(
                arrow.from_numpy(codes[lines[place]]), texts[place], safe=False
            )
            grid.columns[name] = replace(cells, given=given)
            continue
        written.names.append(name)
        given = Deferred(partial(written.load, name), rows)
        grid.columns[name] = replace(cells, given=given)
        words = {word.strip(BLANKS) for word in texts[place][:50].to_pylist()}
        words |= {""} if shown[place] & scanning.EMPTY else set()
        pointed, proven = shown[place] & scanning.POINTED, shown[place] & scanning.PROVEN or options.decimal
        gap_words = {*gaps.AMONG_NUMBERS, *options.missing}.difference(options.not_missing, ["none"])
        if len(texts[place]) <= 50 and words <= gap_words and (proven or not pointed or marks[place] == "."):
            notation = Notation(decimal=marks[place] if pointed else "", missing=tuple(sorted(words)))
            field = Field(name, Kind.NUMERIC, notation=notation)
            grid.numbers[name] = Column(field, numbers[lines[place]], assumed=bool(pointed and not proven))
        else:
            unconverted.append(name)
    for name in unconverted:
        grid.columns[name] = replace(grid.columns[name], given=written.load(name, watch.quiet()))
    return grid


def _distinct_texts(
    text: Text, scanned: "list[scanning.Scanned]", first_rows: Ints, coded: list[Ints | None], watch: Watch
) -> list[arrow.Array]:
    """Each column's distinct texts. The codes of the text columns are changed to point into them."""
    from treeviz.engine.kernels import scanning

    starts, lengths, owners = (np.concatenate([part[i] for part in scanned]) for i in one_by_one(range(3)))
    first_texts = ints(np.cumsum([0, *(len(part.starts) for part in scanned)]))
    scanned.clear()
    by_column = watch.aside(lambda: grouped(owners, len(coded)))
    table = owners  # its memory is free now

    def gather(place: int, _: Watch) -> arrow.Array:
        own = by_column[place]
        unified, offsets, letters = scanning.unify(text, starts[own], lengths[own])
        table[own] = unified
        if (line := coded[place]) is not None:
            scanning.recode(line, first_rows, first_texts, table)
        firsts = np.diff(np.maximum.accumulate(unified), prepend=np.int32(-1)) > 0
        cells = arrow.from_bytes(offsets, letters)
        return cells if firsts.all() else cells.filter(arrow.from_numpy(firsts))

    return watch.map(gather, range(len(coded)))
