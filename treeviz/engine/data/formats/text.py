"""A text file, packed or not, as UTF-8."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from treeviz.engine.data import limits
from treeviz.engine.data.options import way_out
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch

Text: TypeAlias = NDArray[np.uint8]  # UTF-8 that ends in a line end, followed by SPARE more

SPARE = 16  # bytes that a scanner may look at past the end
BLOCK = 1 << 21
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
)
_RECODED = 1 << 18  # bytes at a time, since a decoder holds the GIL
_SAMPLE = 1 << 16
_SHARE = 1 << 23
_LINE_END, _ANY_LINE_END = re.compile(b"\n"), re.compile(b"\r\n?|\n")


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes] | BufferedIOBase]:
    with path.open("rb") as file:
        start = file.peek(10)
        if start.startswith(b"\x1f\x8b"):
            yield gzip.GzipFile(fileobj=file)
        elif start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
            yield bz2.BZ2File(file)
        elif start.startswith(b"\xfd7zXZ"):
            with lzma.LZMAFile(file) as unpacked:
                yield unpacked
        elif start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(file) as archive:
                members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
                if len(members) != 1:
                    raise TreevizError(f"it is an archive of {len(members):,} files. Unpack it and open one.")
                limits.check_bytes(members[0].file_size)
                yield archive.open(members[0])
        else:
            yield file


def read_text(path: Path, encoding: str | None, watch: Watch) -> tuple[Text, list[str]]:
    """The file's text, and a note on any encoding but UTF-8."""
    raw = _read_bytes(path, watch)
    foreign = [at for at in range(0, len(raw), BLOCK) if raw[at : at + BLOCK].max() > 127]
    chosen = encoding or _detect(raw, foreign)
    name = codecs.lookup(chosen).name
    is_utf8 = name in ("ascii", "utf-8", "utf-8-sig")
    decoder, recoded = codecs.getincrementaldecoder(name)(), list[bytes]()
    step = BLOCK if is_utf8 else _RECODED
    for at in range(0, len(raw), step):
        watch.check()
        if is_utf8 and at not in foreign and not decoder.getstate()[0]:
            continue
        try:
            part = decoder.decode(raw[at : at + step].tobytes(), final=at + step >= len(raw))
            recoded.append(b"" if is_utf8 else part.encode())
        except UnicodeError as error:
            line = np.count_nonzero(raw[: at + getattr(error, "start", 0)] == ord("\n")) + 1
            raise TreevizError(
                f"line {line:,} is not {chosen} text, so the file is damaged or in another encoding. "
                f"Choose the encoding {way_out('--encoding')}."
            ) from error
    if is_utf8:
        return _padded(raw), []
    return watch.aside(lambda: as_text(*recoded)), [f"read as {chosen} text"]


def as_text(*utf8: bytes) -> Text:
    room = np.concatenate([np.frombuffer(piece, np.uint8) for piece in (*utf8, bytes(SPARE + 1))])
    return _padded(room[: -SPARE - 1])


def _padded(raw: Text) -> Text:
    """`raw` is the start of an array with room for SPARE + 1 more bytes."""
    assert isinstance(raw.base, np.ndarray)
    start = 3 if raw[:3].tobytes() == codecs.BOM_UTF8 else 0
    end = len(raw) - (raw[-1:].tobytes() == b"\x1a")
    raw.base[end : end + SPARE + 1] = ord("\n")
    return raw.base[start : end + SPARE + (end == start or raw[end - 1] != ord("\n"))]


def _read_bytes(path: Path, watch: Watch) -> Text:
    room = path.stat().st_size
    limits.check_bytes(room)
    raw, size = np.empty(room + 2 * BLOCK, np.uint8), 0
    with _unpacked(path) as file:
        if isinstance(file, BufferedReader) and room > _SHARE:
            size = file.seek(_fill(raw[:room], path, watch))
        while block := file.read(BLOCK):
            watch.check()
            if room and size > max(30 * room, 16 * BLOCK):  # it packs so well that it may be huge
                _check_unpacked_size(path, watch)
                room = 0
            if size + len(block) + SPARE >= len(raw):
                grown = np.empty(min(4 * len(raw), limits.MAX_BYTES + 2 * BLOCK), np.uint8)
                grown[:size] = raw[:size]
                raw = grown
            limits.check_bytes(size + len(block))
            raw[size : size + len(block)] = np.frombuffer(block, np.uint8)
            size += len(block)
    return raw[:size]


def _fill(raw: Text, path: Path, watch: Watch) -> int:
    """Read the start of a file on all threads: most of the time goes into touching new memory."""

    def read(start: int, _: Watch) -> int:
        with path.open("rb") as file:
            file.seek(start)
            return file.readinto(raw[start : start + _SHARE].data)

    if sum(watch.map(read, range(0, len(raw), _SHARE))) != len(raw):
        raise TreevizError("it changed while it was being read. Open it again.")
    return len(raw)


def _check_unpacked_size(path: Path, watch: Watch) -> None:
    size = 0
    with _unpacked(path) as file:
        while block := file.read(BLOCK):
            watch.check()
            size += len(block)
            limits.check_bytes(size)


def _detect(raw: Text, foreign: list[int]) -> str:
    import chardet

    # Only bytes outside ASCII tell code pages apart. They may first appear far down, and few among many.
    sample = raw[:_SAMPLE].tobytes()
    if foreign and len(raw) > _SAMPLE and b"\0" not in sample:
        lines = (
            raw[foreign[0] : line_end(raw, foreign[0] + BLOCK, _ANY_LINE_END)][: 2 * BLOCK]
            .tobytes()
            .splitlines(keepends=True)
        )
        sample = b"".join(dict.fromkeys(line for line in lines if not line.isascii()))
    found = chardet.detect(sample, max_bytes=_SAMPLE, include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise TreevizError("it is not text, nor any other kind of table that treeviz reads.")
    return found


def line_end(text: Text, start: int, marks: re.Pattern[bytes] = _LINE_END) -> int:
    """The place after the first line end from `start` on."""
    found = marks.search(text.data, start)
    return found.end() if found else len(text)


def blocks_of(text: Text, watch: Watch, most: int | None = None) -> list[bytes]:
    """Whole lines, which all end in "\\n"."""
    blocks: list[bytes] = []
    text, start = text[:-SPARE], 0
    while start < len(text) and len(blocks) != most:
        watch.check()
        end = line_end(text, start + BLOCK, _ANY_LINE_END) if start + BLOCK < len(text) else len(text)
        blocks.append(unix_lines(text[start:end].tobytes()))
        start = end
    return blocks


def pieces_of(text: Text, watch: Watch) -> Iterator[str]:
    """Short stretches, however long the lines are, with "\\n" for every line end. It reports progress."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")(), translate=True)
    text = text[:-SPARE]
    for at in range(0, len(text), BLOCK):
        watch.progress(at / len(text))
        yield decoder.decode(text[at : at + BLOCK].tobytes())


def unix_lines(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def lines_of(block: bytes) -> list[str]:
    """With their line ends."""
    return [line.decode() for line in block.splitlines(keepends=True)]
