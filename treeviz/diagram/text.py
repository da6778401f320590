"""Wrapping and shortening text, so that different names still look different."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeAlias

from treeviz.diagram.reading_order import left_to_right
from treeviz.diagram.shapes import Font, Measure

Width: TypeAlias = Callable[[str], float]

# Line breaks, and whatever XML cannot hold or would turn the rest of a label round.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff\ufffe\uffff]")
_WORDS = re.compile(r"[^ ]+ *| +")
_SYLLABLES = re.compile(r"[^_/.-]+[_/.-]*|[_/.-]+")
_LETTERS = re.compile(".")
_PARTS = (_WORDS, _SYLLABLES, _LETTERS)
_JOINS = re.compile(r", |: | [<>≤≥=] | \+\d")
_LONGEST = 400  # characters: more than any line holds


def width_in(font: Font, measure: Measure) -> Width:
    return lambda text: measure(text, font)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: {"\n": "↵", "\t": "⇥"}.get(found[0], "�"), text)


def in_order(line: str) -> str:
    """A list or a condition keeps its order around Arabic or Hebrew names. A name alone is left as typed."""
    return left_to_right(line) if not line.isascii() and _JOINS.search(line) else line


def as_wide(text: str) -> str:
    """Text that is at least as wide as any that differs from it only in its digits."""
    return text.translate(_WIDEST_DIGITS)


_WIDEST_DIGITS = str.maketrans("0123456789", "4" * 10)


def _start(text: str, room: float, width: Width) -> str:
    """The longest start of the text that fits."""
    lengths = range(1, min(len(text), _LONGEST) + 1)
    return text[: bisect_left(lengths, True, key=lambda length: width(text[:length]) > room)]


def _end(text: str, room: float, width: Width) -> str:
    return _start(text[: -_LONGEST - 1 : -1], room, lambda part: width(part[::-1]))[::-1]


def flow(pieces: Iterable[str], room: float, width: Width) -> list[str]:
    """Pieces set on lines. A piece that is wider than a line has one to itself."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and width((lines[-1] + piece).rstrip(" ")) > room:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip(" ") for line in lines]


def pieces(text: str, room: float, width: Width, cuts: int = 0) -> list[str]:
    """The text in the largest parts that each fit a line: whole, as words, or as parts of words."""
    if cuts == len(_PARTS) or width(text.rstrip(" ")) <= room:
        return [text]
    return [piece for part in _PARTS[cuts].findall(text) for piece in pieces(part, room, width, cuts + 1)]


def wrap(text: str, room: float, width: Width) -> list[str]:
    text = printable(text)
    return [text] if width(text) <= room else flow(pieces(text, room, width), room, width)


def _shared_start(first: str, second: str) -> int:
    unlike = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unlike, min(len(first), len(second)))


def _ends(text: str, room: float, width: Width) -> tuple[str, str]:
    """A start and an end that fit together, in whole words where that costs little."""
    tail = _end(text, room * 0.6, width)
    if 0 <= (space := tail.find(" ")) < len(tail) * 0.6:
        tail = tail[space:]
    head = _start(text[: len(text) - len(tail)], room - width(tail), width)
    if (space := head.rfind(" ")) > len(head) * 0.5:
        head = head[:space]
    return head, tail


@lru_cache(32)
def _from_both_ends(names: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The names in order, and their mirror images in order."""
    return sorted(names), sorted(name[::-1] for name in names)


def _starting(ordered: list[str], head: str) -> list[str]:
    def start(name: str) -> str:
        return name[: len(head)]

    return ordered[bisect_left(ordered, head) : bisect_right(ordered, head, key=start)]


def shorten(text: str, room: float, width: Width, among: Iterable[str] = ()) -> str:
    """The text within `room`, unlike the short form of any other name in `among`."""
    if len(text) <= _LONGEST and width(printable(text)) <= room:
        return printable(text)
    room -= width("…") + 1

    def shown(part: str) -> float:
        return width(printable(part))

    def rivals(head: str, tail: str, middle: str = "") -> list[str]:
        near, mirrored = _starting(names, head), _starting(backwards, tail[::-1])
        if len(mirrored) < len(near):
            near = sorted(name[::-1] for name in mirrored)
        return [n for n in near if n != text and n.startswith(head) and n.endswith(tail) and middle in n]

    names, backwards = _from_both_ends(tuple(among))
    head, tail = _ends(text, room, shown)
    if not (alike := rivals(head, tail)):
        return printable(f"{head}…{tail}")
    # They differ in the middle, so show that, from the start of its word if that is near.
    place = bisect_left(alike, text)
    differs = max(_shared_start(text, other) for other in alike[max(place - 1, 0) : place + 1])
    begin = max(text.rfind(" ", 0, differs) + 1, differs - 3, 0)
    head = _start(text[:begin], room * 0.3, shown)
    middle = _start(text[begin:], room - shown(f"{head}…"), shown)
    if middle and not rivals(head, "", middle):
        return printable(f"{head}…{middle}{'…' * (begin + len(middle) < len(text))}")
    number = f" #{bisect_left(names, text) + 1}"
    head, tail = _ends(text, room - width(number), shown)
    return printable(f"{head}…{tail}{number}")


def fit_lines(text: str, room: float, lines: int, width: Width, among: Iterable[str] = ()) -> list[str]:
    """The text on at most so many lines, shortened only if it must be."""
    budget = room * lines
    while len(found := wrap(shorten(text, budget, width, among), room, width)) > lines and budget > room:
        budget = max(room, budget * 0.85)
    return found
