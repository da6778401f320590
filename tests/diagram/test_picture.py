import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.diagram.made_up import inside, made_up, on_sheet, overlaps
from treeviz.diagram.layout import Area, lay_out
from treeviz.diagram.options import Cards, Direction, Display, Page, PictureOptions
from treeviz.diagram.pages import paginate
from treeviz.diagram.picture import MOST_PIXELS, Medium, compose
from treeviz.diagram.shapes import Box, Text
from treeviz.diagram.subject import Subject
from treeviz.diagram.tree_cards import tree_diagram
from treeviz.diagram.typeset import Typeset
from treeviz.engine.errors import TreevizError
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.watch import Watch
from treeviz.ui.canvas.drawing import measure


def composed(model, medium=Medium.DRAWING, record=None, **options):
    n = model.tree.n
    subject = Subject(model, NodeScores(n, n, n, np.full(len(n), 0.25), None), record=record)
    return compose(subject, PictureOptions(**options), measure, medium)


def words(sheet):
    return [text.text for text, _ in on_sheet(sheet)]


def check_sheet(sheet):
    assert all(
        inside(area, Area(0, 0, sheet.width, sheet.height)) for _, area in on_sheet(sheet, (Text, Box))
    )
    assert overlaps(on_sheet(sheet)) == []


@settings(max_examples=20)
@given(seed=st.integers(0, 10**6), deep=st.sampled_from([0, 0.5, 1]), regression=st.booleans())
def test_any_31_nodes_on_a_slide_have_text_of_nine_points(seed, deep, regression):
    model = made_up(seed, 15, deep=deep, regression=regression)
    if seed % 3 == 1 and not regression:
        target = replace(model.schema.target, levels=tuple(f"disease of the leaf {n}" for n in range(30)))
        tree = replace(model.tree, counts=np.tile(model.tree.counts, 15))
        model = replace(model, schema=replace(model.schema, target=target), tree=tree)
    [sheet] = composed(model, Medium.DOCUMENT, page=Page.SLIDE, title="Who quits").sheets
    sizes = [s.font.pixels * g.scale for g in sheet.groups for s in g.shapes if isinstance(s, Text)]
    assert (sheet.width, sheet.height) == (1280, 720)  # 13⅓ × 7½ inches
    assert min(sizes) * 72 / 96 >= 9
    check_sheet(sheet)


@pytest.mark.parametrize("page", Page)
@pytest.mark.parametrize("medium", [Medium.DRAWING, Medium.DOCUMENT])
def test_nothing_is_clipped_on_any_page(page, medium):
    model = made_up(3, 7, awkward=True)
    record = np.full(len(model.schema.predictors), np.nan)
    for sheet in composed(model, medium, record, page=page, title="A title that is long " * 6).sheets:
        check_sheet(sheet)


@settings(max_examples=6)
@given(seed=st.integers(0, 10**6), awkward=st.booleans())
def test_pages_hold_every_edge_exactly_once(seed, awkward):
    display = Display(Cards.COMPACT, Direction.RIGHT, flat=True)
    typeset = Typeset(tree_diagram(made_up(seed, 60, awkward=awkward), display), display, measure)
    parts = paginate(typeset, lay_out(typeset).nodes, 900, 160, Watch())
    drawn = Counter(node for part in parts for node in part.layout.nodes[1:].tolist())
    assert drawn == Counter(range(1, len(typeset.diagram)))
    assert all(
        to.layout.nodes[0] == node and to.origin is p for p in parts for node, to in p.continued.items()
    )


def test_each_reference_of_a_paged_pdf_leads_to_a_part_that_refers_back():
    sheets = composed(made_up(4, 70), Medium.DOCUMENT, page=Page.A4).sheets
    references = [
        (page, *map(int, found.groups()))
        for page, sheet in enumerate(sheets, start=1)
        for found in map(re.compile(r"page (\d+), part (\d+)").fullmatch, words(sheet))
        if found
    ]
    assert len(sheets) > 2 and len(references) >= len(sheets) - 1
    for source, page, part in references:
        assert any(
            re.match(rf"Part {part}: node \d+, from page {source},", text) for text in words(sheets[page - 1])
        )
    check_sheet(sheets[1])


def test_a_subtree_to_a_depth_names_its_rule_and_what_is_left_out():
    model = made_up(1, 3, deep=1)
    shown = words(composed(model, root=2, depth=1, legend=False).sheets[0])
    assert shown[0].startswith("Node 2: ") and "+2 nodes" in shown
    assert sum(text.endswith(" rows") for text in shown) == 3


def test_the_strip_runs_left_to_right_with_the_records_values():
    model = made_up(1, 3, deep=1)
    [sheet] = composed(model, record=np.array([7.25, 7.25, 1]), path_only=True, record_name="row 3").sheets
    rows = [area for text, area in on_sheet(sheet) if text.text.endswith(" rows")]
    assert len({area.top for area in rows}) == 1 and rows == sorted(rows)
    assert words(sheet)[0].startswith("Path of row 3: ")
    assert sum(text in ("is 7.25", "is no account") for text in words(sheet)) == len(rows) - 1


def test_greyscale_has_no_colour_and_keeps_the_classes_apart():
    [sheet] = composed(made_up(1, 3), look="grey").sheets
    colours = {
        c for g in sheet.groups for s in g.shapes for c in s if isinstance(c, str) and c.startswith("#")
    }
    assert all(colour[1:3] == colour[3:5] == colour[5:] for colour in colours)
    first, second = (int(s.fill[1:3], 16) for s in sheet.groups[0].shapes if isinstance(s, Box))
    assert abs(first - second) > 100


def test_past_the_limit_of_cards_only_dots_or_a_part_of_the_tree_are_drawn(monkeypatch):
    monkeypatch.setattr("treeviz.diagram.picture.MOST_CARDS", 20)
    model = made_up(1, 30)
    for medium in (Medium.DRAWING, Medium.DOCUMENT):
        with pytest.raises(TreevizError, match=f"at most 20 cards, and this would have {len(model.tree)}"):
            composed(model, medium)
    assert composed(model, Medium.IMAGE).sheets and composed(model, depth=1).sheets


def test_a_huge_image_stays_within_its_budget_and_says_what_it_left_out():
    picture = composed(made_up(1, 1200), Medium.IMAGE, dpi=1200)
    [sheet] = picture.sheets
    assert sheet.width * sheet.height * picture.pixel_scale**2 <= MOST_PIXELS + 1
    assert "2,401 nodes, too many for cards" in picture.note and picture.note in words(sheet)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"root": 99}, "no such node"),
        ({"dpi": 0}, "DPI"),
        ({"look": "gray"}, "Did you mean “grey”"),
        ({"path_only": True}, "record"),
        ({"depth": -1}, "depth"),
    ],
)
def test_bad_options_are_refused_by_name(options, cause):
    with pytest.raises(TreevizError, match=cause):
        compose(Subject(made_up(0, 1)), replace(PictureOptions(), **options), measure, Medium.IMAGE)
