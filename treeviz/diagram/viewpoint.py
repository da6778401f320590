"""What the analyst has chosen to see of a tree, and the layouts that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from treeviz.diagram.diagram import Diagram
from treeviz.diagram.framing import MOST_FOR_A_CHOICE
from treeviz.diagram.layout import Layout, lay_out
from treeviz.diagram.options import Cards, Colouring, Direction, Display
from treeviz.diagram.shapes import Measure
from treeviz.diagram.tree_cards import tree_diagram
from treeviz.diagram.typeset import Typeset
from treeviz.engine.arrays import Ints, ints
from treeviz.engine.editing.edits import Edit
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.models.tree_model import TreeModel

_MOST_SMALL = 40  # nodes
_LONG_NAME = 40  # characters


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """Nodes are named by their keys, which outlive a refit."""

    cards: Cards | None = None  # None for whichever is legible in the window
    direction: Direction | None = None
    colouring: Colouring = Colouring.CLASS
    share_of: str = ""
    numbers: bool = False
    folded: frozenset[int] = frozenset()
    focus: int | None = None  # the root of the subtree in view
    depth: int | None = None  # levels below it

    def displays(self) -> list[Display]:
        """The first is preferred; the others take less room."""
        cards, direction = self.cards or Cards.STANDARD, self.direction or Direction.DOWN
        first = Display(cards, direction, self.colouring, self.share_of, self.numbers)
        small = replace(first, cards=self.cards or Cards.COMPACT)
        turned = replace(small, direction=self.direction or Direction.RIGHT)
        listed = [replace(first, direction=Direction.OUTLINE)] * (self.direction is None)
        return list(dict.fromkeys((first, *small.variants()[:2], *turned.variants()[:2], *listed)))

    def for_another_table(self) -> "Viewpoint":
        return Viewpoint(self.cards, self.direction, numbers=self.numbers)


@dataclass(frozen=True)
class Drawn:
    """What is drawn: a tree with what is known of its nodes, or a diagram that is ready."""

    source: TreeModel | Diagram
    scores: NodeScores | None = None
    edits: Mapping[int, Edit] = field(default_factory=dict)
    expect_scores: bool = False

    def __len__(self) -> int:
        return len(self.source if isinstance(self.source, Diagram) else self.source.tree)

    @property
    def algorithm(self) -> str:
        return "" if isinstance(self.source, Diagram) else self.source.algorithm

    @property
    def is_small(self) -> bool:
        """Whether it is laid out in a few milliseconds. A label costs more with many levels or long names."""
        if isinstance(self.source, Diagram) or len(self) > _MOST_SMALL:
            return len(self) <= _MOST_SMALL
        schema, columns = self.source.schema, self.source.tree.column
        fields = [schema.predictors[column] for column in columns[columns >= 0].tolist()]
        names = [*schema.classes[:8], *(name for each in fields for name in (each.name, *each.levels[:8]))]
        long = sum(len(name) // _LONG_NAME for name in names)
        return len(self) + sum(len(each.levels) for each in fields) // 8 + long <= _MOST_SMALL

    @property
    def keys(self) -> NDArray[np.uint64]:
        return np.arange(len(self), dtype=np.uint64) if isinstance(self.source, Diagram) else self.source.keys

    def nodes_of(self, keys: frozenset[int]) -> list[int]:
        return np.flatnonzero(np.isin(self.keys, np.fromiter(keys, np.uint64))).tolist() if keys else []

    def root(self, viewpoint: Viewpoint) -> int:
        found = [] if viewpoint.focus is None else self.nodes_of(frozenset({viewpoint.focus}))
        return found[0] if found else 0


@dataclass(frozen=True, eq=False)
class Arrangement:
    drawn: Drawn
    viewpoint: Viewpoint
    layouts: tuple[Layout, ...]  # of the same nodes, the preferred one first
    changed: Ints  # the nodes that a refit added or altered


def arrange(
    drawn: Drawn,
    viewpoint: Viewpoint,
    measure: Measure,
    before: Arrangement | None = None,
) -> Arrangement:
    """Whatever of `before` still holds is reused."""
    displays, source = viewpoint.displays(), drawn.source
    typesets: dict[Display, Typeset] = {}
    if before is not None and before.drawn == drawn:
        typesets = {layout.typeset.display: layout.typeset for layout in before.layouts}
    if displays[0] in typesets:
        diagram = typesets[displays[0]].diagram
    elif isinstance(source, Diagram):
        diagram = source
    else:
        diagram = tree_diagram(
            source, displays[0], drawn.scores, drawn.edits, expect_scores=drawn.expect_scores
        )
    nodes = diagram.visible(drawn.root(viewpoint), viewpoint.depth, drawn.nodes_of(viewpoint.folded))
    layouts = []
    for display in displays[: None if len(nodes) <= MOST_FOR_A_CHOICE else 1]:
        layouts.append(lay_out(typesets.get(display) or Typeset(diagram, display, measure), nodes))
    old = None if before is None else before.drawn.source
    refitted = isinstance(old, TreeModel) and isinstance(source, TreeModel) and old is not source
    changed = changed_nodes(old, source) if refitted else ints([])  # type: ignore[arg-type]
    return Arrangement(drawn, viewpoint, tuple(layouts), changed)


def changed_nodes(old: TreeModel, new: TreeModel) -> Ints:
    """The nodes of the new tree that are new, or have another split, or predict another class."""

    def first_child_keys(model: TreeModel) -> NDArray[np.uint64]:
        return np.where(model.tree.is_leaf, np.uint64(0), np.roll(model.keys, -1))

    order = np.argsort(old.keys)
    was = order[np.minimum(np.searchsorted(old.keys, new.keys, sorter=order), len(order) - 1)]
    same = (old.keys[was] == new.keys) & (first_child_keys(old)[was] == first_child_keys(new))
    if new.schema.classes:
        same &= old.predictions[was] == new.predictions
    return ints(np.flatnonzero(~same))
