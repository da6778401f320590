"""What a picture shows, in words and colours, before anything is measured or placed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, TypeVar

import numpy as np

from treeviz.engine.arrays import Floats, Ints, floats, ints
from treeviz.engine.tree.preorder import Preorder
from treeviz.engine.watch import paced

T = TypeVar("T")

NEUTRAL = "#8d96a5"


@dataclass(frozen=True, slots=True)
class Label:
    """The words on an edge. Unless they are a list of `items`, they are never shortened."""

    text: str = ""
    items: tuple[str, ...] = ()  # the levels that `text` lists, of which some may give way to "+3 more"
    tail: str = ""  # what follows the items in `text`, such as " or missing"
    among: tuple[str, ...] = ()  # what a shortened item must be told apart from
    unlisted: int = 0  # levels past the last item


@dataclass(frozen=True, slots=True)
class Histogram:
    """Positions and heights run from 0 to 1."""

    bars: tuple[tuple[tuple[float, str], ...], ...]  # each a stack of (height, colour)
    low: str = ""
    high: str = ""
    cuts: tuple[float, ...] = ()
    value: float | None = None  # where a traced record lies


@dataclass(frozen=True, slots=True)
class Card:
    """One node, with the edge into it.

           ( edge )
    ┌────────────────────┐
    │ ● title      value │
    │ ▇▇▇▇▇▇ bar ▇▇▇▇▇▇▇ │
    │ left         right │
    └────────────────────┘
           caption
    """

    title: str
    value: str = ""
    colour: str = NEUTRAL  # of the dot
    bar: tuple[tuple[float, str], ...] = ()  # (share of the width, colour); "" leaves the track bare
    left: str = ""
    right: str = ""
    caption: str = ""  # what the edges below have in common: the split's column
    remark: str = ""  # a muted line under the caption
    edge: Label = Label()
    tint: float = 0.0  # from 0 to 1, how strongly the card is filled
    tint_colour: str = ""  # by default, the dot's
    alert: bool = False  # `right` is bad news
    unsure: bool = False  # `right` rests on few rows
    empty: bool = False
    shaky: bool = False
    by_hand: bool = False
    traced: bool = False  # `remark` speaks of a traced record


class Symbol(StrEnum):
    DOT = "dot"
    LINE = "line"
    RAMP = "ramp"
    SHAKY = "shaky"
    BY_HAND = "by hand"
    RING = "ring"
    NONE = "none"  # a muted note, on a line below the other keys


@dataclass(frozen=True, slots=True)
class Key:
    """An entry of the legend."""

    text: str
    symbol: Symbol = Symbol.NONE
    colours: tuple[str, ...] = ()  # one for a dot, several for a ramp; the others take the palette's


@dataclass(frozen=True, eq=False)
class Coded(Generic[T]):
    """A value for each node, where many nodes share one."""

    codes: Ints
    values: Sequence[T]

    @staticmethod
    def of(each: Iterable[T]) -> "Coded[T]":
        codes: dict[T, int] = {}
        return Coded(ints([codes.setdefault(value, len(codes)) for value in paced(each)]), list(codes))

    def __getitem__(self, node: int) -> T:
        return self.values[int(self.codes[node])]


@dataclass(frozen=True, eq=False)
class Diagram(Preorder):
    """Cards joined as a tree. Cards are made on demand, so the layout works from the samples given here."""

    weight: Floats  # from 0 to 1: the width of the edge into each node
    card: Callable[[int], Card]
    tooltip: Callable[[int], str]  # plain text
    colours: Coded[str]  # of the marks that stand for cards when zoomed out
    widest: Sequence[Card]  # every title that may need shortening, with figures as wide as any
    captions: Coded[tuple[str, str]]  # each node's caption, and a remark as wide as its own
    edges: Coded[Label | None]  # as large as each node's own label; None for as large as a label can be
    legend: tuple[Key, ...] = ()
    headings: Mapping[int, tuple[str, str]] = field(default_factory=dict)  # a node's name and note

    @staticmethod
    def of(
        parents: Sequence[int],
        cards: Sequence[Card],
        *,
        weights: Sequence[float] | None = None,
        tooltips: Sequence[str] | None = None,
        legend: Sequence[Key] = (),
    ) -> "Diagram":
        """The diagram of cards listed in preorder."""
        tips = tooltips or [f"{card.title}  {card.value}".strip() for card in cards]
        return Diagram(
            parent=ints(parents),
            weight=np.zeros(len(cards)) if weights is None else floats(weights),
            card=cards.__getitem__,
            tooltip=tips.__getitem__,
            colours=Coded.of([card.colour for card in cards]),
            widest=cards,
            captions=Coded.of([(card.caption, card.remark) for card in cards]),
            edges=Coded.of([card.edge for card in cards]),
            legend=tuple(legend),
        )
