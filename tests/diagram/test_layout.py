import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.diagram.made_up import LONG, area_of, inside, made_up, meet, overlaps
from treeviz.diagram import tree_edges
from treeviz.diagram.colours import LIGHT
from treeviz.diagram.layout import Area, lay_out, touching
from treeviz.diagram.marks import marks
from treeviz.diagram.options import Cards, Direction, Display
from treeviz.diagram.painter import Lit, Painter
from treeviz.diagram.shapes import Box, Text
from treeviz.diagram.signposts import Signposts
from treeviz.diagram.tidy import tidy
from treeviz.diagram.tree_cards import tree_diagram
from treeviz.diagram.typeset import Typeset
from treeviz.engine.editing.edits import Edit
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.ui.canvas.drawing import measure

DISPLAYS = [
    *(Display(cards, way) for cards in Cards for way in (Direction.DOWN, Direction.RIGHT)),
    *Display(Cards.COMPACT).variants()[1:],
    *Display(Cards.COMPACT, Direction.RIGHT).variants()[1:],
    Display(direction=Direction.OUTLINE),
    Display(Cards.COMPACT, numbers=True),
]


def laid_out(model, display=DISPLAYS[0], *, roomy=False, folded=(), edits=None):
    n = model.tree.n
    scores = NodeScores(n, n, n, np.resize([1.0, 0.44, 0.004], len(n)), None)
    diagram = tree_diagram(model, display, scores, edits)
    return lay_out(Typeset(diagram, display, measure, roomy=roomy), diagram.visible(folded=folded))


def check_nothing_overlaps(layout):
    painter = Painter(layout, LIGHT)
    texts, boxes = [], []
    for index in range(len(layout)):
        shapes, extent = painter.node(index), Area(*layout.extent[:, index]).grown(0.6)
        own = [(index, area_of(shape)) for shape in shapes if isinstance(shape, Box) and shape.stroke]
        for shape in shapes:
            if isinstance(shape, Text):
                assert inside(area_of(shape), extent), shape
                # Text is in a card or a label, or clear of it, but never across its border.
                assert all(
                    inside(area_of(shape), box.grown(1)) or not meet(area_of(shape), box) for _, box in own
                )
                texts.append(((index, shape.text), area_of(shape)))
        assert all(inside(box, extent) for _, box in own)
        boxes += own
    lit = Painter(layout, LIGHT, Lit(badges=dict.fromkeys(layout.nodes.tolist(), "44%")))
    badges = [(("badge", index), area_of(lit.node(index)[-1])) for index in range(len(layout))]
    assert overlaps(texts + badges) == []
    everything = boxes + [(index, area) for (index, _), area in texts]
    assert [(a, b) for a, b in overlaps(everything) if a != b] == []


@pytest.mark.parametrize("display", DISPLAYS)
@settings(max_examples=6)
@given(seed=st.integers(0, 10**6), splits=st.integers(0, 9), roomy=st.booleans(), regression=st.booleans())
def test_no_label_overlaps_another_or_leaves_its_place(display, seed, splits, roomy, regression):
    model = made_up(seed, splits, awkward=True, regression=regression)
    last = len(model.tree) - 1
    edits = {seed % (last + 1): Edit((), name=LONG, note=f"{LONG}\n{LONG}"), last: Edit((), name="VIP")}
    folded = np.flatnonzero(~model.tree.is_leaf)[3:4].tolist()
    check_nothing_overlaps(laid_out(model, display, roomy=roomy, folded=folded, edits=edits))


@pytest.mark.parametrize("display", DISPLAYS[::3])
def test_labels_that_were_not_measured_one_by_one_still_fit(display, monkeypatch):
    monkeypatch.setattr(tree_edges, "_LEVEL_BUDGET", 0)
    layout = laid_out(made_up(5, 14, awkward=True), display)
    assert None in layout.typeset.diagram.edges.values
    check_nothing_overlaps(layout)


@given(seed=st.integers(0, 10**6), splits=st.integers(1, 60))
def test_a_tidy_tree_keeps_order_and_centres_each_parent(seed, splits):
    tree = made_up(seed, splits, awkward=True).tree
    before, after = np.random.default_rng(seed).uniform(1, 50, (2, len(tree)))
    x = tidy(tree.parent, before, after)
    gaps = []
    for level in range(1, tree.depth.max() + 1):
        row = np.flatnonzero(tree.depth == level)
        gaps += ((x - before)[row[1:]] - (x + after)[row[:-1]]).tolist()
    assert min(gaps) == pytest.approx(0, abs=1e-6)  # nothing overlaps, and no room is wasted
    for node in np.flatnonzero(~tree.is_leaf):
        first, *_, last = tree.children(node)
        assert x[node] == pytest.approx((x[first] + x[last]) / 2)


def test_a_chain_five_thousand_deep_is_laid_out():
    layout = laid_out(made_up(0, 5000, deep=1))
    assert len(np.unique(layout.card[1])) == 5001


def test_a_folded_node_stands_for_what_it_hides():
    model = made_up(1, 3, deep=1)  # 0 → (1, 2 → (3, 4 → (5, 6)))
    layout = laid_out(model, folded=[2])
    assert layout.nodes.tolist() == [0, 1, 2]
    assert layout.standing_for(np.array([1, 6])).tolist() == [1, 2]
    assert Painter(layout, LIGHT).stub(2)[1].text == "+4 nodes"


def test_zoomed_out_there_is_a_dot_near_every_node_and_names_cover_nothing():
    layout = laid_out(made_up(2, 1500))
    area, window = layout.area, Area(0, 0, 400, 300)
    scale = 400 / area.width, 300 / area.height
    found = marks(layout, scale, (-area.left * scale[0], 0), window)
    points = layout.mark.T * scale + (-area.left * scale[0], 0)
    assert len(found.nodes) < len(layout)
    assert np.abs(points[:, None] - found.dots.T).max(axis=2).min(axis=1).max() <= 2
    signposts = Signposts(layout, LIGHT)
    found = marks(layout, (2 * scale[0], 2 * scale[1]), (-2 * area.left * scale[0], 20), Area(0, 0, 800, 640))
    signposts.shapes(found, Area(0, 0, 800, 640), 3)
    assert len(signposts.boxes) > 2
    for box in map(area_of, signposts.boxes.values()):
        assert not len(touching(np.vstack((found.dots, found.dots)), box.grown(3)))
        assert box.left >= 8 and box.top >= 8 and box.right <= 793 and box.bottom <= 633
    assert overlaps([(node, area_of(box)) for node, box in signposts.boxes.items()]) == []
