"""The colours of the window and of exported pictures, as "#rrggbb"."""

import colorsys
from dataclasses import dataclass
from functools import cache, lru_cache


@dataclass(frozen=True, slots=True)
class Palette:
    dark: bool
    surface: str  # panels and cards
    canvas: str  # behind the tree
    raised: str  # hovered rows, the status bar
    border: str
    edge: str
    text: str
    muted: str
    faint: str  # marks that are only context
    accent: str
    on_accent: str
    accent_soft: str
    path: str  # the edges of a traced record
    good: str
    good_soft: str
    bad: str
    bad_soft: str
    warning: str
    warning_soft: str


LIGHT = Palette(
    dark=False,
    surface="#ffffff",
    canvas="#fafbfd",
    raised="#f2f4f7",
    border="#d9dde4",
    edge="#cfd5df",
    text="#1c2230",
    muted="#5d6779",
    faint="#b2bac8",
    accent="#5b3fd1",
    on_accent="#ffffff",
    accent_soft="#f1eeff",
    path="#a595ec",
    good="#17703c",
    good_soft="#e4f3ea",
    bad="#b42318",
    bad_soft="#fdebe9",
    warning="#7a5800",
    warning_soft="#fdf1cf",
)
DARK = Palette(
    dark=True,
    surface="#1e222b",
    canvas="#161920",
    raised="#282d38",
    border="#394050",
    edge="#444d5f",
    text="#e7eaf0",
    muted="#9ca6b8",
    faint="#5c667a",
    accent="#a593ff",
    on_accent="#17122e",
    accent_soft="#2e2950",
    path="#7c68dd",
    good="#6fd39a",
    good_soft="#1f382c",
    bad="#ff9187",
    bad_soft="#432729",
    warning="#f0cb6a",
    warning_soft="#3f3620",
)

_DISTINCT_COLOURS = 84  # more could not be told apart, and a plot draws a symbol for each

# Neighbours differ in lightness as well as hue, which keeps them apart for colour-blind readers.
_CLASSES: tuple[str, ...] = (
    "#2f7fc1",
    "#e8912a",
    "#1b9e77",
    "#cc79a7",
    "#6cc3ec",
    "#c4481c",
    "#d9c93a",
    "#7b6651",
    "#8d96a5",
)


# Each of these is as far as can be, in the Oklab space, from all that come before it.
_CLASSES += ("#902070", "#28e8a8", "#106810", "#505080", "#989810", "#f8a8f0", "#9858b8")
_CLASSES += ("#98c098", "#107070", "#f0a8a0", "#f87068", "#903030", "#c04070", "#60c058")
_CLASSES += ("#b88068", "#1050b0", "#50a0f8", "#508810", "#787098", "#7070e0", "#10a8c0")


@cache
def class_colour(code: int) -> str:
    """The colour of a class, the same everywhere."""
    code %= _DISTINCT_COLOURS
    if code < len(_CLASSES):
        return _CLASSES[code]
    channels = colorsys.hls_to_rgb(code * 0.381966 % 1, (0.38, 0.55, 0.7)[code % 3], 0.55)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


@lru_cache(4096)
def mix(first: str, second: str, share: float) -> str:
    """The colour that is `share` of the way from the first to the second."""
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


def value_colour(share: float) -> str:
    """The colour of a predicted number, from 0 for the least to 1 for the greatest."""
    share = 2 * min(max(float(share), 0), 1)
    return mix("#2f7fc1", "#b9bcc4", share) if share < 1 else mix("#b9bcc4", "#dd7718", share - 1)


def greyed(colour: str) -> str:
    """The grey that looks as light. No colour, written "", stays none."""
    if not colour:
        return colour
    red, green, blue = bytes.fromhex(colour[1:])
    return "#" + f"{round(0.299 * red + 0.587 * green + 0.114 * blue):02x}" * 3
