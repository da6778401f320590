"""A sheet as SVG, in which each line of a label is one run of real text."""

import html

from treeviz.diagram.shapes import BASELINE, END, MIDDLE, Box, Line, Shape, Sheet, Text
from treeviz.diagram.text import in_order, printable
from treeviz.engine.watch import paced

# The others are narrower than Inter, so labels stay within their cards where it is not installed.
_FAMILY = "Inter, Helvetica, Arial, sans-serif"
_ANCHORS = {MIDDLE: ' text-anchor="middle"', END: ' text-anchor="end"'}


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def to_svg(sheet: Sheet) -> str:
    size = f'width="{sheet.width:.1f}" height="{sheet.height:.1f}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {sheet.width:.1f} {sheet.height:.1f}"'
        f' font-family="{_FAMILY}" role="img">'
    ]
    if sheet.background:
        parts.append(f'<rect {size} fill="{sheet.background}"/>')
    for group in sheet.groups:
        parts.append(f'<g transform="translate({group.x:.2f} {group.y:.2f}) scale({group.scale:.6g})">')
        parts += map(_element, paced(group.shapes))
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])


def _element(shape: Shape) -> str:
    if isinstance(shape, Text):
        return _text(shape)
    return _box(shape) if isinstance(shape, Box) else _line(shape)


def _text(text: Text) -> str:
    weight = ' font-weight="600"' * text.font.bold
    spaces = ' xml:space="preserve"' * ("  " in text.text)
    place = f'x="{text.x:.1f}" y="{text.y + BASELINE * text.font.pixels:.1f}"{_ANCHORS.get(text.anchor, "")}'
    style = f'font-size="{text.font.pixels}"{weight} fill="{text.colour}"{spaces}'
    element = f"<text {place} {style}>{_escape(in_order(printable(text.text)))}</text>"
    if text.whole and text.whole != text.text:
        return f"<g><title>{_escape(printable(text.whole))}</title>{element}</g>"
    return element


def _box(box: Box) -> str:
    radius = f' rx="{box.radius:g}"' if box.radius else ""
    stroke = f' stroke="{box.stroke}" stroke-width="{box.thickness:g}"' if box.stroke else ""
    dashes = ' stroke-dasharray="4 2"' * box.dashed
    return (
        f'<rect x="{box.x:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" height="{box.height:.2f}"'
        f'{radius} fill="{box.fill or "none"}"{stroke}{dashes}/>'
    )


def _line(line: Line) -> str:
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in line.points)
    course = f"M{start} {'C' if line.curved else 'L'}{' '.join(rest)}"
    return f'<path d="{course}" fill="none" stroke="{line.colour}" stroke-width="{line.thickness:.2f}"/>'
