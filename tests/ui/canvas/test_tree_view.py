from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.diagram.made_up import made_up
from tests.ui.driving import click, picture_of
from treeviz.diagram.framing import CARD_ZOOM, LEGIBLE_ZOOM
from treeviz.diagram.layout import touching
from treeviz.diagram.options import Direction
from treeviz.engine.arrays import tags
from treeviz.engine.tree.tree import Stop
from treeviz.ui import theme
from treeviz.ui.canvas.item import area_of
from treeviz.ui.canvas.tree_view import TreeView

Key = Qt.Key


@pytest.fixture
def view(qtbot):
    made = TreeView()
    qtbot.addWidget(made)
    made.resize(900, 600)
    made.show()
    made.show_model(made_up(1, 3, deep=1))  # 0 → (1, 2 → (3, 4 → (5, 6)))
    return made


def wheel(view, at, notches):
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    view.wheelEvent(
        QWheelEvent(QPointF(at), QPointF(at), QPoint(), QPoint(0, 120 * notches), *nothing, False)
    )


def drag(view, start, by):
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(view.viewport(), start + by)
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=start + by)


def colours_near(view, point, reach):
    image = picture_of(view)
    span = range(-reach, reach + 1)
    return {image.pixelColor(point + QPoint(x, y)).name() for x in span for y in span}


def test_a_small_tree_opens_whole_and_the_scenes_items_span_it(view):
    assert view.seen.contains(view.content) and view.zoom > 0.78
    assert view.scene().itemsBoundingRect().contains(view.content)
    view.resize(1300, 800)
    assert view.seen.contains(view.content) and view.zoom > 1


@pytest.mark.parametrize(("splits", "deep"), [(2, 0), (7, 0), (12, 0.7), (40, 1)])
def test_a_tree_opens_legible_with_its_root_in_view_and_nothing_covered(view, splits, deep):
    view.show_model(made_up(splits, splits, deep=deep))
    assert view.zoom * view.placed.typeset.title_font.pixels >= 9.3
    assert view.rect().contains(view.point_of(0))
    for whole in (False, True):
        if whole:
            view.fit_to_window()
            assert view.seen.contains(view.content)
        for cover in (view.legend, view.minimap):
            under = view.viewportTransform().inverted()[0].mapRect(QRectF(cover.geometry()))
            assert cover.isHidden() or not len(touching(view.placed.extent, area_of(under)))


@pytest.mark.parametrize("splits", [20, 36, 60])
def test_a_middling_tree_opens_as_the_cards_of_its_largest_branches(view, splits):
    model = made_up(splits, splits)
    view.show_model(model)
    placed, tree = view.placed, model.tree
    assert view.zoom >= LEGIBLE_ZOOM and view.seen.contains(view.content)
    shut = placed.nodes[placed.closed]
    assert len(placed) >= 7 and len(placed) + (placed.typeset.diagram.size[shut] - 1).sum() == len(tree)
    assert tree.weight[shut].max() <= tree.weight[tree.parent[placed.nodes[1:]]].min()
    view.fit_to_window()
    assert len(view.placed) == len(tree)


def test_a_trimmed_tree_opens_one_branch_at_its_stub_and_all_at_the_minimap(view):
    model = made_up(36, 36)
    view.show_model(model)
    before, node = set(view.placed.nodes.tolist()), int(view.placed.nodes[view.placed.closed][0])
    view.toggle_fold(node)
    assert set(view.placed.nodes.tolist()) == before | set(range(node, model.tree.end[node]))
    view.start_afresh()
    view.show_model(model)
    click(view.minimap)
    assert len(view.placed) == len(model.tree) and view.seen.contains(view.content)


@pytest.mark.parametrize("deep", [0, 0.9])
def test_every_node_of_a_trimmed_tree_can_be_gone_to(view, deep):
    model = made_up(3, 30, deep=deep)
    for node in model.tree.leaves[::4].tolist():
        view.start_afresh()
        view.show_model(model)
        view.node_selected.emit(node)
        assert view.rect().contains(view.point_of(node)) and view.zoom >= LEGIBLE_ZOOM


def test_another_algorithms_tree_is_fitted_afresh(view):
    wheel(view, QPoint(100, 100), 5)
    view.show_model(replace(made_up(1, 3), algorithm="id3"))
    assert view.seen.contains(view.content)


def test_two_fingers_pan_and_a_pinch_zooms_where_it_is(view):
    at, zoom = QPointF(view.point_of(2)), view.zoom
    scrolling = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.ScrollUpdate, False
    QApplication.sendEvent(view.viewport(), QWheelEvent(at, at, QPoint(30, -20), QPoint(60, -40), *scrolling))
    at += QPointF(30, -20)
    assert view.zoom == zoom and (QPointF(view.point_of(2)) - at).manhattanLength() <= 2
    pinch = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice(), 2
    QApplication.sendEvent(view.viewport(), QNativeGestureEvent(*pinch, at, at, at, 0.25, QPointF()))
    assert view.zoom == pytest.approx(zoom * 1.25)
    assert (QPointF(view.point_of(2)) - at).manhattanLength() <= 3


def test_a_wide_tree_opens_as_dots_that_fill_the_height(view):
    view.show_model(made_up(1, 2000))
    assert view.zoom < CARD_ZOOM and view.seen.contains(view.content)
    assert view.content.height() > 0.8 * view.seen.height()
    assert {"#2f7fc1", "#e8912a"} <= colours_near(view, QPoint(450, 350), 30)
    deepest = int(view.drawn.source.tree.depth.argmax())
    assert {"#2f7fc1", "#e8912a"} & colours_near(view, view.point_of(deepest), 2)
    click(view.viewport(), view.point_of(1))
    assert view.selected == 1


def test_clicking_selects_and_outlines_a_card_and_the_background_clears(view):
    border = view.mapFromScene(view.placed.card[0, 3], view.placed.mark[1, 3])
    assert theme.palette().accent not in colours_near(view, border, 2)
    click(view.viewport(), view.point_of(3))
    assert view.selected == 3 and "Node 3" in view.accessibleDescription()
    assert theme.palette().accent in colours_near(view, border, 2)
    click(view.viewport(), QPoint(5, 590))
    assert view.selected is None


@pytest.mark.parametrize("splits", [3, 2000])
def test_the_wheel_zooms_at_the_pointer_and_dragging_pans(view, splits):
    view.show_model(made_up(1, splits))
    before, zoom = view.point_of(1), view.zoom
    wheel(view, before, 3)
    assert view.zoom == pytest.approx(zoom * 1.2**3)
    assert (view.point_of(1) - before).manhattanLength() <= 3
    before = view.point_of(1)
    drag(view, before, QPoint(40, 25))
    assert (view.point_of(1) - before - QPoint(40, 25)).manhattanLength() <= 2
    assert view.selected is None


def test_the_arrows_walk_the_tree_and_space_folds(view):
    walked = []
    for key in (Key.Key_Down, Key.Key_Down, Key.Key_Right, Key.Key_Right, Key.Key_Down, Key.Key_Up):
        QTest.keyClick(view, key)
        walked.append(view.selected)
    assert walked == [0, 1, 2, 2, 3, 2]
    QTest.keyClick(view, Key.Key_Space)
    assert view.placed.nodes.tolist() == [0, 1, 2]
    QTest.keyClick(view, Key.Key_Down)
    assert view.selected == 3 and len(view.placed) == 7
    view.set_viewpoint(replace(view.viewpoint, direction=Direction.RIGHT))
    QTest.keyClick(view, Key.Key_Left)
    assert view.selected == 2


def test_the_handle_folds_a_branch_and_the_stub_opens_it(view):
    QTest.mouseMove(view.viewport(), view.point_of(2))
    click(view.viewport(), view.mapFromScene(*view.placed.handle(2)))
    assert len(view.placed) == 3
    stub = view.item.painter.stub(2)[1]
    click(view.viewport(), view.mapFromScene(stub.x, stub.y))
    assert len(view.placed) == 7


def test_opening_one_branch_past_the_depth_limit_leaves_the_others_shut(view):
    model = made_up(2, 30)
    view.show_model(model)
    view.set_viewpoint(replace(view.viewpoint, depth=2))
    before = set(view.placed.nodes.tolist())
    node = int(view.placed.nodes[view.placed.closed][0])
    view.toggle_fold(node)
    assert set(view.placed.nodes.tolist()) == before | set(model.tree.children(node))


def test_a_refit_keeps_the_zoom_the_place_and_the_folds(view):
    model = made_up(2, 30)
    inner = np.flatnonzero(~model.tree.is_leaf & (model.tree.depth == 3))
    view.show_model(model)
    view.unfold_all()
    view.toggle_fold(int(inner[0]))
    watched = int(inner[-1])
    view.select(watched)
    view.reveal(watched, 1)
    zoom, place = view.zoom, view.point_of(watched)
    cut = replace(model, tree=model.tree.cut(tags((model.tree.depth == 4) * Stop.MAX_DEPTH)))
    view.show_model(cut)
    assert view.zoom == zoom
    assert (view.point_of(cut.find(model.keys[watched])) - place).manhattanLength() <= 2
    assert view.placed.nodes[view.placed.closed].tolist() == [cut.find(model.keys[inner[0]])]


def test_the_minimap_moves_the_view(view):
    view.show_model(made_up(1, 300))
    view.reveal(0, 1)
    assert view.minimap.isVisible()
    click(view.minimap, QPoint(view.minimap.width() - 8, 40))
    assert view.seen.center().x() > view.content.left() + 0.9 * view.content.width()


def test_a_view_that_was_moving_ends_as_sharp_as_one_that_was_not(view, qtbot):
    view.show_model(made_up(1, 300))
    view.viewport().repaint()
    with qtbot.waitSignal(view.item.settled):
        view.look(view.content.center(), view.middle, 0.45)
        view.viewport().repaint()
    assert view.item.is_drawn
    after_moving = view.viewport().grab().toImage()
    painter = view.item.painter
    view.item.show_painter(None)
    view.item.show_painter(painter)
    assert picture_of(view) == after_moving


def test_kept_dots_follow_marks_and_a_new_size(view, qtbot):
    def drawn_afresh():
        view.item.show_painter(view.item.painter)
        return picture_of(view)

    view.show_model(made_up(1, 2000))
    view.fit_to_window()
    assert view.zoom < CARD_ZOOM
    plain = picture_of(view)
    view.mark(range(0, 500, 7))
    assert plain != picture_of(view) == drawn_afresh()
    with qtbot.waitSignal(view.item.settled):
        view.resize(700, 500)
    qtbot.waitUntil(lambda: view.item.is_drawn)
    assert view.viewport().grab().toImage() == drawn_afresh()
