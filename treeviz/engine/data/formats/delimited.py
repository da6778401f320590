"""CSV and other delimited text.

Arrow parses each block in which every line is one full row. The csv module parses the rest, row by row.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice

import pyarrow as pa
import pyarrow.csv

from treeviz.engine.data import limits
from treeviz.engine.data.arrow import Array
from treeviz.engine.data.formats import Grid
from treeviz.engine.data.formats.body import FOOTNOTE, Body
from treeviz.engine.data.formats.text import BLOCK, Text, blocks_of, line_end, lines_of
from treeviz.engine.data.layout import HEAD_ROWS, Layout, find_layout
from treeviz.engine.data.numbers import looks_like_number
from treeviz.engine.data.options import SEPARATORS, ReadOptions, way_out
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch
from treeviz.engine.wording import counted

_HEAD_BYTES = 1 << 16
_QUOTED = r'"(?:[^"]|"")*+"'
csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


@dataclass(frozen=True, slots=True)
class Plan:
    """What the first lines tell of a file."""

    separator: str
    layout: Layout
    head_lines: int
    by_r: bool


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(lines: list[str], spaces_likely: bool) -> str:
    """The separator that cuts the most rows into the same number of cells."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")][:200] or lines
    one_name = len(lines) > 1 and not any(separator in lines[0] for separator in "\t;|,")
    if one_name and all(looks_like_number(line.strip()) for line in lines[1:]):
        return ";"  # one column, perhaps with decimal commas
    scores: dict[str, tuple[int, int]] = {}
    for separator in "\t;|, ":
        if separator == " " and scores:
            break
        rows = list(_reader(lines, separator))
        lengths = [len(row) for row in rows]
        counts = Counter(length for length in lengths if length > 1)
        width = max(counts, key=lambda length: (counts[length], length), default=0)
        if separator == " ":
            numbers = any(looks_like_number(cell) for cell in rows[-1]) if rows else False
            regular = width > 1 and counts[width] >= len(rows) - 1 and lengths[0] >= max(2, width - 1)
            if regular and (lines[0].startswith('"') or (numbers and (spaces_likely or width > 2))):
                return " "
        elif width and (
            2 * counts.total() > len(rows) or (counts[width] > 1 and set(lengths[-2:]) == {width})
        ):
            run = max(len(list(same)) for length, same in groupby(lengths) if length == width)
            scores[separator] = counts[width], run
    if not scores:
        return ";" if any("," in line for line in lines) and not any(";" in line for line in lines) else ","
    most = max(count for count, _ in scores.values())
    return max((s for s in scores if scores[s][0] >= max(most - 3, 0.6 * most)), key=lambda s: scores[s][1])


def _head(text: Text, skip: int) -> list[str]:
    """The lines in which the header is sought."""
    head: list[str] = []
    size = 0
    for block in blocks_of(
        text, Watch(), 1 + (skip + 20) * line_end(text[: BLOCK * 8], 0) // BLOCK + skip // 1000
    ):
        for line in io.BytesIO(block):
            if len(head) >= skip + 20 and (size >= _HEAD_BYTES or len(head) >= skip + HEAD_ROWS):
                return head
            head.append(line.decode())
            size += len(line)
    return head


def _split_ends(blocks: list[bytes], lines: int) -> None:
    """Put the first lines and the last few in blocks of their own, as these are parsed row by row."""
    head = blocks.pop(0)
    while blocks and head.count(b"\n") < lines:
        head += blocks.pop(0)
    cut = sum(map(len, islice(io.BytesIO(head), lines)))
    blocks[:0] = [head[:cut], head[cut:]]
    cut = blocks[-1].rfind(b"\n", 0, -4096) + 1
    blocks[-1:] = [blocks[-1][:cut], blocks[-1][cut:]]
    blocks[:] = [block for block in blocks if block]


def _written_by_r(head: str, separator: str) -> bool:
    """R quotes all text, so its bare NA is missing."""
    header, _, rest = head.partition("\n")
    if not header.startswith('"'):
        return False
    bare = re.split(f"[{re.escape(separator)}\n]", re.sub(_QUOTED, "", rest))
    plain = re.compile(r"NA|NaN|-?Inf|TRUE|FALSE|[-+\d.,e: ]*")
    if re.sub(_QUOTED, "", header).strip(separator) or not all(map(plain.fullmatch, bare)):
        return False
    return any(bare) or not re.search(
        f'{re.escape(separator)}"-?[\\d.,]+"', rest
    )  # unless numbers are quoted too


def make_plan(text: Text, options: ReadOptions, spaces_likely: bool) -> Plan:
    lines = _head(text, options.skip or 0)
    if not lines:
        raise TreevizError("it is empty.")
    separator = options.separator
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE):
        separator, lines[0] = separator or declared[1], "\n"
    try:
        separator = separator or find_separator(lines[options.skip or 0 :], spaces_likely)
        rows = list(_reader(lines, separator))
    except csv.Error as error:
        raise TreevizError(f"it does not look like a table ({error}).") from error
    limits.check_shape(0, max(map(len, rows)))
    return Plan(separator, find_layout(rows, options), len(lines), _written_by_r("".join(lines), separator))


def parse(blocks: list[bytes], plan: Plan, options: ReadOptions, watch: Watch) -> Grid:
    """`blocks` is emptied on the way."""
    separator, layout = plan.separator, plan.layout
    _split_ends(blocks, plan.head_lines)
    sizes = []
    for block in blocks:
        watch.check()
        sizes.append(block.count(b"\n"))
    limits.check_shape(sum(sizes) - layout.start, layout.width)

    missing: frozenset[str] = frozenset()
    if plan.by_r:
        if not any(b'"NA"' in block for block in blocks):
            missing = frozenset(["NA"])
        else:  # Namibia too: only the quotes tell them apart
            edge = re.escape(separator)
            bare = re.compile(f"({_QUOTED})|(?<![^{edge}\n])NA(?![^{edge}\n])".encode())
            blocks[:] = [bare.sub(rb"\1", block) for block in blocks]

    def parse_fast(i: int, _: Watch) -> list[Array] | None:
        columns = (
            _parse_block(blocks[i], sizes[i], separator, layout.width) if 0 < i < len(blocks) - 1 else None
        )
        if columns is not None and b'"' not in blocks[i]:
            blocks[i] = b""  # should an open quote lead into it, the quote is a stray one
        return columns

    parsed = watch.part(0, 0.8).map(parse_fast, range(len(blocks)))
    rows = _Rows(blocks, separator, layout.width, layout.start, options)
    for i, columns in enumerate(parsed):
        parsed[i] = None
        if i < rows.next_block:
            continue
        watch.progress(0.8 + 0.2 * i / len(parsed))
        if columns is None:
            rows.parse_from(i, watch)
        else:
            rows.add_parsed(columns, sizes[i])
    blocks.clear()
    rows.finish()
    grid = rows.body.grid(layout, options)
    name = next((name for name, mark in SEPARATORS.items() if mark == separator), f"“{separator}”")
    said = [f"read as {name}-separated"] if separator != "," and len(grid.columns) > 1 else []
    columns_ = {
        name: replace(cells, missing=missing.difference(options.not_missing))
        for name, cells in grid.columns.items()
    }
    return Grid(columns_, [*said, *grid.notes, *rows.notes], separator if len(columns_) > 1 else "\t")


def _parse_block(block: bytes, lines: int, separator: str, width: int) -> list[Array] | None:
    if separator == " " or not separator.isascii():
        return None
    if b'"' in block:
        last = block[block.rfind(b"\n", 0, -1) + 1 :]
        if f'{separator} "'.encode() in block or last.count(b'"') % 2:
            return None
    names = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns if table.num_rows == lines else None


class _Rows:
    """Takes rows one at a time, and refuses those that cannot be placed in the columns with certainty."""

    def __init__(
        self, blocks: list[bytes], separator: str, width: int, skip: int, options: ReadOptions
    ) -> None:
        self.body, self.next_block = Body(width), 0
        self.notes: list[str] = []
        self._blocks, self._separator, self._skip, self._options = blocks, separator, skip, options
        self._line = self._uneven = self._comments = 0
        self._held: list[tuple[int, list[str]]] = []  # uneven rows, which are notes if no data follows
        self._after_blank = False
        edge = re.escape(separator)
        cell = f' *+(?:{_QUOTED} *|[^"{edge}\n][^{edge}\n]*+)?'
        self._well_quoted = re.compile(f"{cell}(?:{edge}{cell})*\n?")

    def add_parsed(self, columns: list[Array], lines: int) -> None:
        self._place_held()
        self.body.add_columns(columns)
        self._line += lines

    def parse_from(self, block: int, watch: Watch) -> None:
        """Parse this block, and those after it for as long as a quoted cell runs on."""
        waiting, self.next_block = deque(lines_of(self._blocks[block])), block + 1
        record: list[str] = []

        def feed() -> Iterator[str]:
            while waiting or (self.next_block < len(self._blocks) and self._blocks[self.next_block]):
                if not waiting:
                    watch.check()
                    waiting.extend(lines_of(self._blocks[self.next_block]))
                    self.next_block += 1
                record.append(waiting.popleft())
                yield record[-1]

        reader = _reader(feed(), self._separator)
        while waiting:
            record.clear()
            try:
                row = next(reader)
            except csv.Error:
                row = None
            cut_off = row and not waiting and row[-1].endswith("\n")
            if row is None or (
                (len(record) > 1 or cut_off) and not self._well_quoted.fullmatch("".join(record))
            ):
                raise TreevizError(
                    f"a quote on line {self._line + 1:,} is never closed. The file may be cut short; "
                    "otherwise close or remove the quote."
                )
            if self._skip:
                self._skip -= 1
            else:
                self._add(row, self._line + 1)
            self._line += len(record)

    def _add(self, row: list[str], line: int) -> None:
        width = self.body.width
        if len(row) == width or (len(row) > width and not "".join(row[width:]).strip()):
            if self._held and "".join(row).strip():
                self._place_held()
            self._after_blank = not row[0] and not "".join(row).strip()
            self.body.add_row(row)
        elif not "".join(row).strip():
            self._after_blank = True
            self.body.add_row([])
        elif row[0].startswith("#") and len(row) < width:
            self._comments += 1
        else:
            self._held.append((line, row))
            if len(self._held) > 30:
                self._place_held()

    def _place_held(self, last: bool = False) -> None:
        for line, row in self._held:
            width, way = self.body.width, self._options.uneven
            if way is None or (way == "pad" and len(row) > width):
                shown = self._separator.join(islice(row, 8))[:60]
                cause = "The file may be cut short. " if last and len(row) < width else ""
                choice = "pad or skip such rows" if len(row) < width else "skip such rows"
                flag = "--uneven pad or --uneven skip" if len(row) < width else "--uneven skip"
                raise TreevizError(
                    f"line {line:,} has {counted(len(row), 'cell')} where the other rows have {width:,}: “{shown}”. "
                    f"{cause}Correct the line, or {choice} {way_out(flag)}."
                )
            self._uneven += 1
            if way == "pad":
                self.body.add_row(row)
        self._held = []

    def finish(self) -> None:
        def is_note(row: list[str]) -> bool:
            words = len(row) == 1 and len(row[0].split()) > 2
            return bool(
                FOOTNOTE.match(row[0]) or words or (self._after_blank and not looks_like_number(row[0]))
            )

        if self._held and is_note(self._held[0][1]) and not self._options.keep_all_rows:
            self.notes.append(f"{counted(len(self._held), 'note')} below the table skipped")
            self._held = []
        self._place_held(last=True)
        if self._comments:
            self.notes.append(f"{counted(self._comments, 'comment line')} skipped")
        if self._uneven:
            done = "padded" if self._options.uneven == "pad" else "skipped"
            self.notes.append(f"{counted(self._uneven, 'uneven row')} {done}")
