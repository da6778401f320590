"""The one painter: a placed node or edge as shapes, for the screen and for every kind of export."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from treeviz.diagram.colours import Palette, mix
from treeviz.diagram.diagram import Card, Histogram
from treeviz.diagram.layout import STUB_HEIGHT, Layout
from treeviz.diagram.options import Direction
from treeviz.diagram.shapes import (
    END,
    LINE,
    MIDDLE,
    PLAIN,
    SMALL,
    STRONG,
    Box,
    Line,
    Point,
    Shape,
    Text,
    dot,
    stack,
    wave,
)
from treeviz.diagram.text import shorten
from treeviz.diagram.typeset import DOT_ROOM, GAP, HISTOGRAM_HEIGHT, PAD, ROW_BAR
from treeviz.engine.watch import Watch, paced
from treeviz.engine.wording import counted

RADIUS = 8
_NARROWEST_PART = 0.25  # pixels of a bar; narrower parts are not drawn


@dataclass(frozen=True, eq=False)
class Lit:
    """A record's path, or the flow of several records. Keys are nodes."""

    shares: Mapping[int, float] = field(default_factory=dict)  # how much passes along the edge into each
    badges: Mapping[int, str] = field(default_factory=dict)
    flow: bool = False  # whether the shares, not the training rows, set the edges' width


@dataclass(eq=False)
class Painter:
    layout: Layout
    palette: Palette
    lit: Lit = field(default_factory=Lit)
    histograms: Mapping[int, Histogram] = field(default_factory=dict)
    stubs: Mapping[int, str] = field(default_factory=dict)  # in place of the count of nodes out of sight

    def everything(self, watch: Watch) -> list[Shape]:
        below = range(1, len(self.layout))
        lit = [line for index in paced(below) if (line := self.lit_edge(index))]
        nodes: list[Shape] = []
        for index in range(len(self.layout)):
            watch.check()
            nodes += self.node(index)
        return [*map(self.edge, paced(below)), *lit, *nodes]

    # Edges

    def edge(self, index: int) -> Line:
        weight = self.layout.typeset.diagram.weight[self.layout.nodes[index]]
        return Line(self._course(index), self.palette.edge, self._thickness(weight), curved=True)

    def lit_edge(self, index: int) -> Line | None:
        node = int(self.layout.nodes[index])
        if node not in self.lit.shares:
            return None
        share, edge = self.lit.shares[node], self.edge(index)
        if self.lit.flow:
            return edge._replace(colour=self.palette.path, thickness=1 + self._thickness(share))
        colour = mix(self.palette.edge, self.palette.path, 0.45 + 0.55 * share)
        return edge._replace(colour=colour, thickness=max(edge.thickness, 3))

    def _thickness(self, share: float) -> float:
        typeset = self.layout.typeset
        return 1.5 + float(share) * (1.5 if typeset.rows else 7 if typeset.compact else 13)

    def _course(self, index: int) -> list[Point]:
        layout = self.layout
        start: Point = tuple(layout.source[:, layout.parent[index]].tolist())
        if layout.direction is Direction.OUTLINE:
            x, y = layout.source[:, index].tolist()
            above, beside = (start[0], y - 6), (start[0] + 6, y)
            return [
                start,
                *_straight(start, above),
                *_arc(above, (start[0], y), beside),
                *_straight(beside, (x, y)),
            ]
        left, top = layout.card[:2, index].tolist()
        first, last = layout.bends[:, index].tolist()
        if layout.direction is Direction.RIGHT:
            y = float(layout.mark[1, index])
            return [(b, a) for a, b in _turn(start[::-1], first, last, (y, left))]
        end = float(layout.mark[0, index]), top
        x, y = layout.pill[:, index].tolist()
        if abs(x - end[0]) < 3:
            return _turn(start, first, last, end)
        # Through the label: down and outwards to it, then on and down to the card.
        bend = start[0], first + 0.62 * (y - first)
        onward = end[0], min(y + (y - bend[1]) * (end[0] - x) / (x - start[0]), top - 2)
        stem = start[0], first
        return [start, *_straight(start, stem), *_arc(stem, bend, (x, y)), *_arc((x, y), onward, end)]

    # Nodes

    def node(self, index: int) -> list[Shape]:
        """The card with its caption, and the label of the edge into it."""
        layout = self.layout
        node, typeset = int(layout.nodes[index]), layout.typeset
        card = typeset.diagram.card(node)
        left, top, right, bottom = layout.card[:, index].tolist()
        shapes = self._frame(index, card)
        y = self._heading(shapes, node, left + PAD, top)
        if typeset.rows:
            self._row(shapes, index, card, (y + bottom) / 2)
        elif typeset.compact:
            self._compact(shapes, index, card, y)
        else:
            self._first_line(shapes, card, left + PAD, right - PAD, y + 16.5)
            self._bar(shapes, card, left + PAD, y + 30, right - left - 2 * PAD, 9)
            self._last_line(shapes, card, left + PAD, right - PAD, y + 54.5)
            if typeset.histograms and node in self.histograms and card.caption:
                area = Box(left + PAD, y + 68, right - left - 2 * PAD, HISTOGRAM_HEIGHT - 18)
                self._histogram(shapes, self.histograms[node], area)
            self._caption(shapes, card, (left + right) / 2, bottom + 3)
        if index:
            self._pill(shapes, index, card)
        if layout.closed[index]:
            shapes += self.stub(index)
        if node in self.lit.badges:
            self._badge(shapes, self.lit.badges[node], index)
        return shapes

    def outline(self, index: int, colour: str, thickness: float, outside: float = 0) -> Box:
        left, top, right, bottom = self.layout.card[:, index].tolist()
        width, height = right - left + 2 * outside, bottom - top + 2 * outside
        return Box(
            left - outside, top - outside, width, height, "", self._radius + outside, colour, thickness
        )

    def outlined(self, index: int, colour: str, thickness: float) -> list[Shape]:
        """An outline to draw over a finished card, with the badge that lies over it in turn."""
        shapes: list[Shape] = [self.outline(index, colour, thickness)]
        if badge := self.lit.badges.get(int(self.layout.nodes[index])):
            self._badge(shapes, badge, index)
        return shapes

    @property
    def _radius(self) -> float:
        return RADIUS if not (self.layout.typeset.compact or self.layout.typeset.rows) else 5

    def _frame(self, index: int, card: Card) -> list[Shape]:
        palette, colour = self.palette, card.tint_colour or card.colour
        strength = card.tint * (1.25 if palette.dark else 1)
        fill = mix(palette.surface, colour, strength * 0.3)
        border = mix(palette.faint if card.empty else palette.border, colour, strength * 0.4)
        box = self.outline(index, border, 1)._replace(fill=fill, dashed=card.empty)
        if self.layout.typeset.rows:
            return [box._replace(stroke=border if card.empty else "")]
        shade = mix(palette.canvas, "#000000", 0.3 if palette.dark else 0.07)
        return [box] if card.empty else [box._replace(y=box.y + 1.7, fill=shade, stroke=""), box]

    def _heading(self, shapes: list[Shape], node: int, x: float, top: float) -> float:
        typeset = self.layout.typeset
        names, notes = typeset.heading(node)
        name, note = typeset.diagram.headings.get(node, ("", ""))
        ink = self.palette.accent if name else self.palette.muted
        lines = [Text(0, 0, line, STRONG if name else typeset.foot_font, ink, whole=name) for line in names]
        lines += [Text(0, 0, line, typeset.foot_font, self.palette.muted, whole=note) for line in notes]
        shapes += stack(
            x, top + (1 if typeset.rows else 3 if typeset.compact else 6) + LINE * len(lines) / 2, lines
        )
        return top + LINE * len(lines)

    def _first_line(self, shapes: list[Shape], card: Card, left: float, right: float, y: float) -> None:
        typeset = self.layout.typeset
        ink = self.palette.muted if card.empty else self.palette.text
        shapes.append(dot(left + 4, y, 4, card.colour))
        shapes.append(
            Text(left + DOT_ROOM, y, typeset.title(card), typeset.title_font, ink, whole=card.title)
        )
        if card.value:
            shapes.append(Text(right, y, card.value, typeset.value_font, ink, END))

    def _last_line(self, shapes: list[Shape], card: Card, left: float, right: float, y: float) -> None:
        typeset, palette = self.layout.typeset, self.palette
        font = typeset.foot_font
        if card.left:
            room = right - left - (typeset.measure(card.right, font) + 3 if card.right else -0.5)
            text = card.left if typeset.measure(card.left, font) <= room else card.left.split(" ")[0]
            shapes.append(Text(left, y, shorten(text, room, typeset.width(font)), font, palette.muted))
        if card.right:
            ink = mix(palette.muted, palette.surface, 0.4) if card.unsure else palette.muted
            shapes.append(Text(right, y, card.right, font, palette.bad if card.alert else ink, END))

    def _bar(self, shapes: list[Shape], card: Card, x: float, y: float, width: float, height: float) -> None:
        parts = [colour and share * width >= _NARROWEST_PART for share, colour in card.bar]
        if not all(parts) or card.empty:
            shapes.append(Box(x, y, width, height, mix(self.palette.surface, self.palette.border, 0.6)))
        for share, colour in card.bar:
            if colour and share * width >= _NARROWEST_PART:
                shapes.append(Box(x, y, share * width, height, colour))
            x += share * width

    def _caption_lines(self, card: Card, anchor: float = MIDDLE) -> list[Text]:
        typeset, palette = self.layout.typeset, self.palette
        ink = palette.accent if card.by_hand else palette.text
        aside = palette.accent if card.traced else palette.muted
        font, foot = typeset.title_font, typeset.foot_font
        return [
            *(Text(0, 0, line, font, ink, anchor, card.caption) for line in typeset.caption(card.caption)),
            *(Text(0, 0, line, foot, aside, anchor, card.remark) for line in typeset.remark(card.remark)),
        ]

    def _caption(self, shapes: list[Shape], card: Card, x: float, top: float) -> None:
        lines = self._caption_lines(card)
        self._marked(shapes, card, stack(x, top + LINE * len(lines) / 2, lines))

    def _marked(self, shapes: list[Shape], card: Card, lines: list[Text]) -> None:
        """A caption's lines, with the marks of a hand-made or shaky split."""
        named = [line for line in lines if line.font.bold]
        if named and (card.by_hand or card.shaky):
            width = max(self.layout.typeset.measure(line.text, line.font) for line in named)
            left, top, bottom = named[0].x - width * named[0].anchor, named[0].y - 8, named[-1].y + 8
            if card.by_hand:
                soft, accent = self.palette.accent_soft, self.palette.path
                shapes.append(Box(left - 4, top, width + 8, bottom - top, soft, 4, accent))
            else:
                shapes.append(wave(left, left + width, bottom - 0.6, self.palette.warning))
        shapes += lines

    def _compact(self, shapes: list[Shape], index: int, card: Card, y: float) -> None:
        typeset = self.layout.typeset
        left, top, right, bottom = self.layout.card[:, index].tolist()
        self._bar(shapes, card, left + PAD - 2, bottom - 6.5, right - left - 2 * PAD + 4, 3)
        if typeset.is_split[self.layout.nodes[index]] and (card.caption or card.remark):
            self._caption(shapes, card, (left + right) / 2, y + 2.3)
            return
        self._first_line(shapes, card, left + PAD - 2, right - PAD + 2, y + 10.5)
        width = typeset.measure(card.left, PLAIN) + (GAP + typeset.measure(card.right, PLAIN)) * bool(
            card.right
        )
        width = min(width, typeset.foot_width)
        if typeset.diagram.fan[self.layout.nodes[index]]:
            return  # the edges need the room
        if not typeset.foot_beside:
            self._last_line(shapes, card, (left + right - width) / 2, (left + right + width) / 2, bottom + 10)
        else:
            self._last_line(shapes, card, right + GAP, right + GAP + width, (top + bottom) / 2)

    def _row(self, shapes: list[Shape], index: int, card: Card, y: float) -> None:
        layout, typeset = self.layout, self.layout.typeset
        left, _, right, _ = layout.card[:, index].tolist()
        bar = left + PAD + DOT_ROOM + typeset.title_width + GAP + typeset.value_width + GAP
        self._first_line(shapes, card, left + PAD, bar - GAP, y)
        self._bar(shapes, card, bar, y - 4, ROW_BAR, 8)
        self._last_line(shapes, card, bar + ROW_BAR + GAP, right - PAD + 0.5, y)
        x, middle = layout.source[:, index].tolist()
        if index:
            split = typeset.diagram.card(int(layout.nodes[layout.parent[index]]))
            start = x + 9
            for line in self._caption_lines(split, 0):
                self._marked(shapes, split, [line._replace(x=start, y=middle)])
                start += typeset.measure(line.text, line.font) + GAP
        end = x if not index else float(layout.pill[0, index] + typeset.pill_width[layout.nodes[index]] / 2)
        if left - end > 24:  # a leader, for the eye to follow along the row
            shapes.append(
                Box(
                    end + 6,
                    middle - 0.3,
                    left - end - 9,
                    0.6,
                    mix(self.palette.canvas, self.palette.border, 0.7),
                )
            )
        is_leaf = typeset.diagram.fan[layout.nodes[index]] == 0
        shapes.append(dot(x, middle, 3, card.colour if is_leaf else self.palette.faint))

    def _histogram(self, shapes: list[Shape], histogram: Histogram, area: Box) -> None:
        palette, floor = self.palette, area.y + area.height
        step = area.width / max(len(histogram.bars), 1)
        for index, parts in enumerate(histogram.bars):
            y = floor
            for share, colour in parts:
                y -= share * area.height
                if share * area.height >= _NARROWEST_PART:
                    shapes.append(
                        Box(area.x + step * index, y, step - min(1, step / 5), share * area.height, colour)
                    )
        shapes.append(Line(((area.x, floor), (area.x + area.width, floor)), palette.border))
        for cut in histogram.cuts:
            x = area.x + cut * area.width
            shapes.append(Line(((x, area.y - 2), (x, floor + 2)), palette.text, 1.2))
        if histogram.value is not None:
            x = area.x + histogram.value * area.width
            shapes.append(Line(((x, area.y), (x, floor)), palette.accent, 2))
            shapes.append(dot(x, area.y, 3.5, palette.accent, palette.surface))
        width = self.layout.typeset.width(SMALL)
        for text, anchor in ((histogram.low, 0.0), (histogram.high, END)):
            if text:
                short = shorten(text, area.width / 2 - 3, width)
                shapes.append(
                    Text(area.x + anchor * area.width, floor + 10, short, SMALL, palette.muted, anchor)
                )

    def _pill(self, shapes: list[Shape], index: int, card: Card) -> None:
        typeset, palette = self.layout.typeset, self.palette
        if not (lines := typeset.label(card.edge)):
            return
        node = int(self.layout.nodes[index])
        lit = node in self.lit.shares and not self.lit.flow
        x, y = self.layout.pill[:, index].tolist()
        width, height = typeset.pill_size(lines)
        if typeset.rows:
            x -= (typeset.pill_width[node] - width) / 2
        border, ink = (palette.accent, palette.accent) if lit else (palette.border, palette.text)
        radius = min(10, height / 2)
        shapes.append(Box(x - width / 2, y - height / 2, width, height, palette.surface, radius, border))
        shapes += stack(x, y, [Text(0, 0, line, PLAIN, ink, MIDDLE, card.edge.text) for line in lines])

    def stub(self, index: int) -> tuple[Box, Text]:
        """The note on a node whose branches are out of sight."""
        layout, palette = self.layout, self.palette
        node, font = int(layout.nodes[index]), layout.typeset.foot_font
        text = self.stubs.get(node) or f"+{counted(layout.typeset.diagram.size[node] - 1, 'node')}"
        width = layout.typeset.measure(text, font) + 12
        left, top, right, bottom = layout.card[:, index].tolist()
        if layout.typeset.rows:
            x, y = right + 4 + width / 2, (top + bottom) / 2
        else:
            x, y = (left + right) / 2, float(layout.extent[3, index]) - STUB_HEIGHT / 2 + 1
        box = Box(x - width / 2, y - 8.5, width, 17, palette.accent_soft, 8.5)
        return box, Text(x, y, text, font, palette.accent, MIDDLE)

    def _badge(self, shapes: list[Shape], text: str, index: int) -> None:
        layout = self.layout
        width = max(layout.typeset.measure(text, STRONG) + 10, 16)
        _, top, right, bottom = layout.card[:, index].tolist()
        x, y, height = right + 3 - width / 2, top, 15
        if layout.typeset.compact:  # the label above leaves no room, so it lies over the end of the bar
            y, height = bottom - 2.5, 13
        if layout.typeset.rows:
            x, y = float(layout.extent[2, index]) + 4 + width / 2, (top + bottom) / 2
        shapes.append(Box(x - width / 2, y - height / 2, width, height, self.palette.accent, height / 2))
        shapes.append(Text(x, y, text, STRONG, self.palette.on_accent, MIDDLE))


def _straight(start: Point, end: Point) -> list[Point]:
    return [start, end, end]


def _arc(start: Point, corner: Point, end: Point) -> list[Point]:
    """A parabola as a cubic piece."""
    return [*(((a + 2 * corner[0]) / 3, (b + 2 * corner[1]) / 3) for a, b in (start, end)), end]


def _turn(start: Point, first: float, last: float, end: Point) -> list[Point]:
    """Straight on to `first`, across by `last`, and straight on to the end."""
    middle = (first + last) / 2
    stem, landing = (start[0], first), (end[0], last)
    return [
        start,
        *_straight(start, stem),
        (start[0], middle),
        (end[0], middle),
        landing,
        *_straight(landing, end),
    ]
