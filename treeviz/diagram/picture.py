"""Composing an exported picture: a layout that suits the page, under a title and a legend."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby

from treeviz.diagram.colours import DARK, LIGHT, greyed
from treeviz.diagram.framing import fit_zoom
from treeviz.diagram.layout import Area, Layout, lay_out
from treeviz.diagram.legend import Block, legend
from treeviz.diagram.marks import marks
from treeviz.diagram.options import TITLES, Cards, Direction, Display, Look, Page, PictureOptions
from treeviz.diagram.pages import PART_TITLE, Part, paginate
from treeviz.diagram.painter import Painter
from treeviz.diagram.shapes import END, HEADLINE, PLAIN, Box, Group, Line, Measure, Shape, Sheet, Text, dot
from treeviz.diagram.signposts import Signposts
from treeviz.diagram.subject import Subject, content_of
from treeviz.diagram.text import fit_lines, width_in
from treeviz.diagram.typeset import Typeset
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import Watch, paced
from treeviz.engine.wording import counted

POINTS = 0.75  # in a pixel
DPI_RANGE = 48, 1200
MOST_PIXELS, LONGEST_IMAGE = 80_000_000, 32_000
_LONGEST_PAGE = 14_400 / POINTS
_MOST_ON_A_PAGE = 2_000  # nodes; with more, no layout is tried
_LEAST_POINTS, _LEAST_PIXELS = 2.5, 5.5  # of text, below which cards give way to dots
MOST_CARDS = 20_000  # in an SVG or a PDF, which by then has about 600 pages
_MOST_PREVIEWED = 600  # nodes
_MARGIN = 20
_FOOTER = 20


class Medium(Enum):
    IMAGE = auto()  # one sheet, within a budget of pixels
    DRAWING = auto()  # one sheet, of any size
    DOCUMENT = auto()  # as many pages as it takes


@dataclass(frozen=True, slots=True)
class Paper:
    width: float
    height: float
    margin: float = 0
    least_points: float = 7  # the smallest text that the layout should need
    heading_scale: float = 0.85
    most_scale: float = 1.1
    turns: bool = False  # whether it may lie on its side
    trims: bool = False  # whether it ends where the tree does

    def turned(self) -> "Paper":
        return replace(self, width=self.height, height=self.width)


PAPERS = {
    Page.SLIDE: Paper(1280, 720, _MARGIN, least_points=9, heading_scale=1, most_scale=1.7),
    Page.A4: Paper(1122.52, 793.7, 42, turns=True),
    Page.LETTER: Paper(1056, 816, 42, turns=True),
    Page.COLUMN: Paper(321.26, 860, 3, least_points=6, heading_scale=0.75, most_scale=0.9, trims=True),
}


@dataclass(frozen=True, eq=False)
class Picture:
    sheets: Sequence[Sheet]
    points: float  # the size of the smallest text; 0 when the nodes are only dots
    note: str = ""  # what was changed to suit the page
    pixel_scale: float = 1  # of an image


def compose(
    subject: Subject,
    options: PictureOptions,
    measure: Measure,
    medium: Medium,
    *,
    paper: Paper | None = None,
    preview: bool = False,
    watch: Watch | None = None,
) -> Picture:
    """A `paper` takes the place of the options' page. A `preview` leaves out what it is too small to show."""
    if not DPI_RANGE[0] <= options.dpi <= DPI_RANGE[1]:
        raise TreevizError(
            f"The resolution must be from {DPI_RANGE[0]} to {DPI_RANGE[1]} DPI, not {options.dpi}."
        )
    composer = _Composer(subject, options, measure, medium, preview, watch or Watch())
    paper = paper or PAPERS.get(options.page)
    picture = composer.free() if paper is None else composer.on(paper)
    first = picture.sheets[0]
    picture = replace(picture, pixel_scale=_pixel_scale(first.width, first.height, options.dpi))
    return (
        replace(picture, sheets=list(map(_grey_sheet, picture.sheets)))
        if options.look is Look.GREY
        else picture
    )


def _pixel_scale(width: float, height: float, dpi: int) -> float:
    return min(dpi / 96, LONGEST_IMAGE / max(width, height), math.sqrt(MOST_PIXELS / (width * height)))


@dataclass(frozen=True, eq=False)
class _Trial:
    layout: Layout
    paper: Paper
    heading: Block
    scale: float

    @property
    def points(self) -> float:
        return self.layout.typeset.foot_font.pixels * self.scale * POINTS


class _Composer:
    def __init__(
        self,
        subject: Subject,
        options: PictureOptions,
        measure: Measure,
        medium: Medium,
        preview: bool,
        watch: Watch,
    ) -> None:
        self.content, self.options, self.measure = content_of(subject, options), options, measure
        self.medium, self.preview, self.watch = medium, preview, watch
        self.palette = DARK if options.look is Look.DARK else replace(LIGHT, canvas=LIGHT.surface)
        if options.look is Look.GREY:
            self.palette = replace(self.palette, path="#555555")
        self.background = "" if options.look is Look.TRANSPARENT else self.palette.canvas
        direction = Direction.RIGHT if options.path_only else options.display.direction
        self.display = replace(
            options.display, cards=self.content.cards(options.display.cards), direction=direction
        )

    def _layout(self, display: Display, *, roomy: bool = True) -> Layout:
        self.watch.check()
        return lay_out(Typeset(self.content.diagram, display, self.measure, roomy=roomy), self.content.nodes)

    def _heading(self, room: float, *more: str, rows: int | None = None) -> Block:
        shapes: list[Shape] = []
        y = 0.0
        texts = [(self.options.title, HEADLINE, self.palette.text, 25)]
        texts += [(text, PLAIN, self.palette.muted, 18) for text in (*self.content.captions, *more)]
        for text, font, ink, pitch in texts:
            for line in fit_lines(text, room, 4, width_in(font, self.measure)) if text.strip() else ():
                shapes.append(Text(0, y + pitch / 2, line, font, ink, whole=text))
                y += pitch
        if self.options.legend:
            keys = legend(self.content.diagram.legend, self.palette, self.measure, room, rows, top=y)
            shapes, y = shapes + keys.shapes, keys.height
        return Block(shapes, room, y + 8 * (y > 0))

    def _check_cards(self) -> None:
        if len(self.content.nodes) > MOST_CARDS:
            raise TreevizError(
                f"A picture holds at most {MOST_CARDS:,} cards, and this would have {len(self.content.nodes):,}. "
                "Choose fewer levels or one branch, or export a PNG, which shows the nodes as dots."
            )

    def _shapes(self, layout: Layout, stubs: dict[int, str] | None = None) -> list[Shape]:
        grey = self.options.look is Look.GREY
        histograms = self.content.histograms(grey, self.watch) if layout.typeset.histograms else {}
        return Painter(layout, self.palette, self.content.lit, histograms, stubs or {}).everything(self.watch)

    # As large as the tree

    def free(self) -> Picture:
        if self.medium is not Medium.IMAGE:
            self._check_cards()
        layout = self._layout(self.display)
        area = layout.area.grown(self._overhang(layout))
        room = max(area.width, 420)
        heading = self._heading(min(room, 1400))
        width, height = room + 2 * _MARGIN, heading.height + area.height + 2 * _MARGIN
        if self.medium is Medium.DOCUMENT and max(width, height) > _LONGEST_PAGE:
            return self._paged(PAPERS[Page.A4])
        font = layout.typeset.foot_font.pixels
        if (
            self.medium is Medium.IMAGE
            and font * _pixel_scale(width, height, self.options.dpi) < _LEAST_PIXELS
        ):
            return self._overview(layout, Paper(1600, 900, _MARGIN, heading_scale=1))
        if self.preview and len(layout) > _MOST_PREVIEWED:
            dots = self._dots(layout, Area(0, 0, 1400, 1400 * height / width))
            sheet = Sheet(
                math.ceil(width), math.ceil(height), self.background, [Group(dots, scale=width / 1400)]
            )
            return Picture(
                [sheet], font * POINTS, "The preview shows dots; the file has a card for each node."
            )
        x, y = _MARGIN + (room - area.width) / 2 - area.left, _MARGIN + heading.height - area.top
        groups = Group(heading.shapes, _MARGIN, _MARGIN), Group(self._shapes(layout), round(x), round(y))
        return Picture([Sheet(math.ceil(width), math.ceil(height), self.background, groups)], font * POINTS)

    def _overhang(self, layout: Layout) -> float:
        """How far borders and badges reach past the layout."""
        return 2 if not self.content.lit.badges else 44 if layout.typeset.rows else 11

    # On a page

    def on(self, paper: Paper) -> Picture:
        if len(self.content.nodes) > _MOST_ON_A_PAGE:
            paged = self.medium is Medium.DOCUMENT
            return self._paged(paper) if paged else self._overview(self._layout(self.display), paper)
        tried = []
        for trial in self._trials(paper):
            if trial.points >= paper.least_points - 1e-9:
                return self._page(trial)
            tried.append(trial)
        if self.medium is Medium.DOCUMENT:
            return self._paged(paper)
        best = max(tried, key=lambda trial: trial.points)
        if best.points < _LEAST_POINTS:
            return self._overview(tried[0].layout, paper)
        picture = self._page(best)
        return replace(
            picture, note=f"{picture.note} The text is small: a PDF would spread it over pages.".strip()
        )

    def _trials(self, paper: Paper) -> Iterator[_Trial]:
        """What was asked for, and then ever more frugal layouts."""
        asked = replace(self.display, flat=False, narrow=False)
        ways = [asked.direction, Direction.DOWN, Direction.RIGHT]
        displays = [
            replace(asked, cards=cards, direction=way)
            for cards in (asked.cards, Cards.COMPACT)
            for way in ways
        ]
        displays += [variant for display in displays for variant in display.variants()]
        outline = replace(asked, direction=Direction.OUTLINE)
        wanted = [(display, True) for display in (self.display, *displays, outline)] + [(outline, False)]
        headings = {
            each: self._page_heading(each) for each in ([paper, paper.turned()] if paper.turns else [paper])
        }
        for display, roomy in dict.fromkeys(wanted):
            layout = self._layout(display, roomy=roomy)
            trials = [self._trial(layout, each, heading) for each, heading in headings.items()]
            yield max(trials, key=lambda trial: trial.scale)
        # Each row of the list names its class, so a long legend may give way too.
        yield self._trial(layout, paper, self._heading(headings[paper].width, rows=1))

    def _trial(self, layout: Layout, paper: Paper, heading: Block) -> _Trial:
        zoom = fit_zoom(layout.area.grown(self._overhang(layout)), _body(paper, heading))
        return _Trial(layout, paper, heading, min(zoom, paper.most_scale))

    def _page_heading(self, paper: Paper, *more: str) -> Block:
        room = (paper.width - 2 * paper.margin) / paper.heading_scale
        heading = self._heading(room, *more)
        crowded = heading.height * paper.heading_scale > paper.height / 4
        return self._heading(room, *more, rows=3) if crowded else heading

    def _page(self, trial: _Trial) -> Picture:
        paper, scale, layout = trial.paper, trial.scale, trial.layout
        area, room = layout.area.grown(self._overhang(layout)), _body(paper, trial.heading)
        spare = room.height - area.height * scale
        above = 0 if paper.trims or paper.turns else spare * 0.4
        x = room.left + (room.width - area.width * scale) / 2 - area.left * scale
        tree = Group(self._shapes(layout), x, room.top + above - area.top * scale, scale)
        height = paper.height - spare * paper.trims
        used, note = layout.typeset.display, ""
        if (used.cards, used.direction) != (self.display.cards, self.display.direction):
            cards = f", {TITLES[used.cards].lower()} cards" * (used.direction is not Direction.OUTLINE)
            note = f"To suit the page: {TITLES[used.direction].lower()}{cards}."
        sheet = Sheet(paper.width, height, self.background, [_heading_group(paper, trial.heading), tree])
        return Picture([sheet], min(trial.points, PLAIN.pixels * paper.heading_scale * POINTS), note)

    def _overview(self, layout: Layout, paper: Paper) -> Picture:
        way = " A PDF shows them all, over several pages." * (len(layout) <= MOST_CARDS)
        words = f"{counted(len(layout), 'node')}, too many for cards.{way}"
        heading = self._page_heading(paper, words)
        dots = Group(self._dots(layout, _body(paper, heading), named=True))
        return Picture(
            [Sheet(paper.width, paper.height, self.background, [_heading_group(paper, heading), dots])],
            0,
            words,
        )

    def _dots(self, layout: Layout, window: Area, *, named: bool = False) -> list[Shape]:
        room, area = window.grown(-12 * named), layout.area
        scale = room.width / area.width, room.height / area.height
        found = marks(layout, scale, (room.left - area.left * scale[0], room.top - area.top * scale[1]), room)
        colours, dots = layout.typeset.diagram.colours, found.dots.T.tolist()
        shapes: list[Shape] = [
            Line((line[:2], line[2:]), self.palette.edge, 0.6) for line in paced(found.lines.tolist())
        ]
        shapes += [
            dot(x, y, 1.6, colours[node])
            for (x, y), node in paced(zip(dots, found.nodes.tolist(), strict=True))
        ]
        return shapes + (Signposts(layout, self.palette).shapes(found, window, 1.6) if named else [])

    # On several pages

    def _paged(self, paper: Paper) -> Picture:
        self._check_cards()
        listed = self.display.direction is Direction.OUTLINE or paper.trims
        display = replace(
            self.display,
            cards=Cards.COMPACT,
            direction=Direction.OUTLINE if listed else Direction.RIGHT,
            flat=True,
            narrow=False,
        )
        paper = paper.turned() if listed and paper.turns else paper
        typeset = Typeset(self.content.diagram, display, self.measure, roomy=True)
        heading = self._page_heading(paper)
        room = _body(paper, heading).grown(-2)
        room = room._replace(bottom=room.bottom - _FOOTER)
        scale = paper.least_points / POINTS / typeset.foot_font.pixels
        parts = paginate(typeset, self.content.nodes, room.width / scale, room.height / scale, self.watch)
        sheets, least, count = [], scale, parts[-1].page
        for page, on_page in groupby(parts, key=lambda part: part.page):
            self.watch.progress(page / count / 2)
            groups = [_heading_group(paper, heading)]
            for part in on_page:
                # A part with labels so large that even one edge overflows is drawn smaller.
                area = part.layout.area
                own = min(scale, room.width / area.width, room.height / (area.height + PART_TITLE))
                least = min(least, own)
                if page == 1 or not self.preview:
                    groups += self._part(part, room.left + part.x * scale, room.top + part.y * scale, own)
            number = Text(0, 0, f"Page {page:,} of {count:,}", PLAIN, self.palette.muted, END)
            groups.append(Group([number], room.right, room.bottom + _FOOTER * 0.6, scale))
            sheets.append(Sheet(paper.width, paper.height, self.background, groups))
        note = f"Spread over {counted(count, 'page')}, each part naming where it continues."
        return Picture(sheets, typeset.foot_font.pixels * least * POINTS, note)

    def _part(self, part: Part, x: float, y: float, scale: float) -> list[Group]:
        area = part.layout.area
        # The last part of a node with many branches points back to the others.
        stubs = {} if part.origin is None else {int(part.layout.nodes[0]): part.origin.reference}
        shapes = self._shapes(
            part.layout, stubs | {node: to.reference for node, to in part.continued.items()}
        )
        title = Text(0, 8, part.title, PLAIN, self.palette.accent)
        return [
            Group([title], x, y, scale),
            Group(shapes, x - area.left * scale, y + (PART_TITLE - area.top) * scale, scale),
        ]


def _body(paper: Paper, heading: Block) -> Area:
    inside = Area(0, 0, paper.width, paper.height).grown(-paper.margin)
    return inside._replace(top=min(inside.top + heading.height * paper.heading_scale, inside.bottom - 80))


def _heading_group(paper: Paper, heading: Block) -> Group:
    return Group(heading.shapes, paper.margin, paper.margin, paper.heading_scale)


def _grey_sheet(sheet: Sheet) -> Sheet:
    def grey(shape: Shape) -> Shape:
        if isinstance(shape, Box):
            return shape._replace(fill=greyed(shape.fill), stroke=greyed(shape.stroke))
        return shape._replace(colour=greyed(shape.colour))

    return sheet._replace(
        groups=[group._replace(shapes=list(map(grey, paced(group.shapes)))) for group in sheet.groups]
    )
