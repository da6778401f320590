"""A node with hundreds of children, whose edges are thinned as they run out of view."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF

from tests.ui.driving import picture_of
from treeviz.diagram import fans
from treeviz.diagram.layout import touching
from treeviz.diagram.options import Direction
from treeviz.engine.fitting import fit_study
from treeviz.engine.opening import make_study
from treeviz.ui.canvas.item import area_of
from treeviz.ui.canvas.tree_view import TreeView


def pixels(view):
    image = picture_of(view)
    return np.array(image.constBits()).reshape(image.height(), -1, 4).astype(int)


@pytest.mark.parametrize("direction", Direction)
@pytest.mark.parametrize("child", [40, 300, 590])
def test_few_edges_are_drawn_and_the_picture_is_much_the_same(qtbot, monkeypatch, direction, child):
    levels = np.arange(2400) // 4
    frame = pd.DataFrame({"x": [f"shop {level:03}" for level in levels], "y": np.where(levels % 2, "a", "b")})
    qtbot.addWidget(view := TreeView())
    view.resize(900, 600)
    view.show()
    view.show_model(fit_study(make_study(frame, "y", algorithm="id3")).model)
    view.set_viewpoint(replace(view.viewpoint, direction=direction))
    view.fit_to_window()
    layout = view.placed
    assert len(layout) == 601
    view.look(QPointF(*layout.mark[:, child].tolist()), view.middle, 1.0)

    seen = area_of(view.seen)
    every = touching(layout.reach[:, 1:], seen) + 1
    kept = fans.telling_edges(layout, every, seen)
    assert len(kept) < 70
    assert child in kept

    thinned = pixels(view)
    monkeypatch.setattr(fans, "_FEW", 1000)
    assert (np.abs(pixels(view) - thinned).max(axis=2) > 30).mean() < 0.002
