"""The lines of text on each node, and the room that they take."""

import re
from dataclasses import dataclass, replace

import numpy as np

from treeviz.diagram.diagram import Card, Diagram, Label
from treeviz.diagram.options import Cards, Direction, Display
from treeviz.diagram.shapes import LARGE, LINE, PLAIN, SMALL, STRONG, TITLE, Font, Measure
from treeviz.diagram.text import Width, fit_lines, flow, pieces, printable, shorten, width_in
from treeviz.engine.arrays import Bools, Floats
from treeviz.engine.watch import one_by_one

PAD = 10  # inside a card
DOT_ROOM = 14
GAP = 8  # between two texts on a line
PILL_PAD = 8
HISTOGRAM_HEIGHT = 56
ROW_BAR = 44  # the width of the bar in an indented list
_EVEN_TITLES = 64  # a compact leaf with a title wider than this does not widen the others
_MOST_OWN_WIDTHS = 160  # nodes; in a larger tree no card is made just to measure it


@dataclass(frozen=True, slots=True)
class Room:
    """How much text a label may hold."""

    width: float
    lines: int


class Typeset:
    """A diagram, measured. The arrays are indexed by node; a node's own text never outgrows them.

    A `roomy` one is for export, where no tooltip can give the rest of a shortened label.
    """

    def __init__(self, diagram: Diagram, display: Display, measure: Measure, *, roomy: bool = False) -> None:
        self.diagram, self.display, self.measure = diagram, display, measure
        self.rows = display.direction is Direction.OUTLINE
        self.compact = display.cards is Cards.COMPACT and not self.rows
        self.histograms = display.cards is Cards.HISTOGRAMS and not self.rows
        # A compact leaf has its rows and error beside it, or else under it.
        self.foot_beside = self.compact and (display.flat or display.direction is Direction.RIGHT)
        small = self.rows or self.compact
        self.title_font, self.value_font = (STRONG, PLAIN) if small else (TITLE, LARGE)
        self.foot_font = PLAIN if small else SMALL
        if self.rows:
            self._label_room, self._caption_room = Room(540, 4) if roomy else Room(420, 1), Room(260, 1)
        else:
            self._label_room = Room(190, 8) if roomy else Room(190, 2) if self.compact else Room(164, 3)
            if display.flat and self.compact and display.direction is Direction.DOWN:
                self._label_room = replace(self._label_room, width=215)
            if display.narrow and self.compact:
                self._label_room = replace(self._label_room, width=112)
            self._caption_room = Room(
                (240 if roomy else 200) if not self.compact else 90 if display.narrow else 130,
                6 if roomy else 2,
            )
        self._title_room = 230 if roomy and not self.compact else 150
        self._titles = sorted({card.title for card in diagram.widest})
        self._names = sorted({caption for caption, _ in diagram.captions.values})
        self._short_titles: dict[str, str] = {}
        self._captions: dict[str, list[str]] = {}
        self._measure_labels()
        self._measure_cards()

    def width(self, font: Font) -> Width:
        return width_in(font, self.measure)

    # Lines

    def title(self, card: Card) -> str:
        if card.title not in self._short_titles:
            short = shorten(card.title, self._title_room, self.width(self.title_font), self._titles)
            self._short_titles[card.title] = short
        return self._short_titles[card.title]

    def caption(self, name: str) -> list[str]:
        if name and name not in self._captions:
            room, width = self._caption_room, self.width(self.title_font)
            self._captions[name] = fit_lines(name, room.width, room.lines, width, self._names)
        return self._captions.get(name, [])

    def remark(self, text: str) -> list[str]:
        return fit_lines(text, self._caption_room.width, 4, self.width(self.foot_font)) if text else []

    def heading(self, node: int) -> tuple[list[str], list[str]]:
        """The lines of a node's name, and of its note."""
        name, note = self.diagram.headings.get(node, ("", ""))
        if not name and self.display.numbers and not self.rows:
            name = f"Node {node}"
        room = self.card_width[node] - 2 * PAD
        return (
            fit_lines(name, room, 2, self.width(STRONG)) if name else [],
            fit_lines(" ".join(note.split()), room, self._label_room.lines, self.width(self.foot_font))
            if note.strip()
            else [],
        )

    def label(self, label: Label, room: Room | None = None) -> list[str]:
        room = room or self._label_room
        width = self.width(PLAIN)
        if not label.items:
            return _condition_lines(printable(label.text), room) if label.text else []
        parts: list[list[str]] = []
        used = 0.0
        item_room = room.width * (0.55 if room.lines == 1 else room.lines - 0.6)

        def set_out(count: int) -> list[str]:
            rest = len(label.items) + label.unlisted - count
            body = [piece for part in parts[:count] for piece in part]
            body[-1] = body[-1].removesuffix(", ") + " "
            ending = [f"+{rest:,} more "] * (rest > 0) + [label.tail.strip()] * bool(label.tail)
            return flow(body + ending, room.width, width)

        for item in label.items:
            parts.append(pieces(shorten(item, item_room, width, label.among) + ", ", room.width, width))
            used += sum(map(width, parts[-1]))
            if used > room.width * room.lines:
                break
        count = len(parts)
        while len(lines := set_out(count)) > room.lines and count > 1:
            count -= 1
        return lines

    def lead(self, node: int) -> tuple[str, str]:
        """What leads to a node other than the root, for one short line: the column, and the edge's label."""
        card = self.diagram.card(node)
        name = self.diagram.captions[int(self.diagram.parent[node])][0] or card.title
        return shorten(name, 150, self.width(STRONG), self._names), " ".join(
            self.label(card.edge, Room(130, 1))
        )

    # Sizes

    def pill_size(self, lines: list[str]) -> tuple[float, float]:
        if not lines:
            return 0, 0
        tall = LINE * len(lines) + (2 if self.rows else 3 if self.compact else 5)
        return max(self.measure(line, PLAIN) for line in lines) + 2 * PILL_PAD, tall

    def _measure_labels(self) -> None:
        room, edges, captions = self._label_room, self.diagram.edges, self.diagram.captions
        largest = room.width + 2 * PILL_PAD, self.pill_size(["x"] * (room.lines + 1))[1]
        sizes = np.array(
            [largest if e is None else self.pill_size(self.label(e)) for e in one_by_one(edges.values)]
        )
        self.pill_width: Floats = sizes[edges.codes, 0]
        self.pill_height: Floats = sizes[edges.codes, 1]
        blocks = []
        for caption, remark in captions.values:
            widths = [self.measure(line, self.title_font) for line in self.caption(caption)]
            widths += [self.measure(line, self.foot_font) for line in self.remark(remark)]
            across = sum(widths) + GAP * (len(widths) - 1) if self.rows and widths else max(widths, default=0)
            blocks.append((across, LINE * len(widths)))
        self.caption_width: Floats = np.array(blocks, np.float64)[captions.codes, 0]
        self.caption_height: Floats = np.array(blocks, np.float64)[captions.codes, 1]

    def _measure_cards(self) -> None:
        diagram, measure, count = self.diagram, self.measure, len(self.diagram)
        widest = diagram.widest
        self.title_width = max(measure(self.title(card), self.title_font) for card in widest)
        self.value_width = max(measure(card.value, self.value_font) for card in widest)
        self.left_width = max(measure(card.left, self.foot_font) for card in widest)
        self.right_width = max(measure(card.right, self.foot_font) for card in widest)
        self.foot_width = self.left_width + (self.right_width and GAP + self.right_width)
        first = DOT_ROOM + self.title_width + GAP + self.value_width
        # A compact split shows its column in place of a prediction.
        self.is_split: Bools = (self.caption_height > 0) & self.compact
        if self.rows:
            wide, tall = np.full(count, first + ROW_BAR + self.foot_width + 2 * GAP), 17.0
        elif self.compact:
            wide, tall = np.where(self.is_split, np.maximum(self.caption_width, 30), first) - 4, 26.0
        else:
            least = 148 if self.histograms else 108
            wide, tall = np.full(count, max(least, first, self.foot_width)), 70.0
        across = self.compact and self.display.direction is Direction.DOWN
        if across and count <= _MOST_OWN_WIDTHS and self.title_width > _EVEN_TITLES:
            for node in np.flatnonzero((diagram.fan == 0) & ~self.is_split).tolist():
                own = measure(self.title(diagram.card(node)), self.title_font)
                wide[node] -= self.title_width - max(own, _EVEN_TITLES)
        self.card_width: Floats = np.ceil(wide) + 2 * PAD
        self.card_height: Floats = np.where(self.is_split, self.caption_height + 12, tall)
        if self.histograms:
            self.card_height += HISTOGRAM_HEIGHT * (self.caption_height > 0)
        if self.display.numbers and not self.rows:
            self.card_width = np.maximum(
                self.card_width, measure("Node " + "4" * len(str(count)), STRONG) + 22
            )
            self.card_height += LINE
        for node in diagram.headings:
            self.card_width[node] = max(self.card_width[node], 128)
            lines = sum(map(len, self.heading(node)))
            self.card_height[node] += LINE * (lines - (self.display.numbers and not self.rows))


def _condition_lines(text: str, room: Room) -> list[str]:
    """Broken by length and not by width, so that conditions of one shape break alike. A number stays whole."""
    most = int(room.width / 6.5)
    if len(text) <= most:
        return [text]
    parts = re.split(r"(?<= )(?=or |[<≤] )", text)
    return flow([piece for part in parts for piece in pieces(part, max(most, 30), len)], most, len)
