"""The thin bars that appear above and below the tree: where you are, what was found, and the replay."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from treeviz.diagram.framing import LEGIBLE_ZOOM
from treeviz.diagram.search import find_nodes
from treeviz.diagram.typeset import Typeset
from treeviz.engine.arrays import Ints, ints
from treeviz.engine.wording import counted
from treeviz.ui import theme
from treeviz.ui.canvas.drawing import brush
from treeviz.ui.canvas.tree_view import TreeView
from treeviz.ui.widgets.pane import MARGIN
from treeviz.ui.widgets.text import ElidedLabel, button, clear, label, named, row, tooltip
from treeviz.ui.workspace import Workspace

_CRUMB_WIDTH, _OTHER_CRUMBS_WIDTH = 230, 260
_SPLIT_MS = 900
_LONGEST_REPLAY_MS = 20_000

_SEARCH = "shown:search"


class _Bar(QWidget):
    def __init__(self, name: str, accessible: str) -> None:
        super().__init__()
        named(self, name, accessible)
        self.row = row()
        self.row.setContentsMargins(MARGIN + 3, 4, MARGIN, 4)
        self.setLayout(self.row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # it never widens the window
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), brush(theme.palette().raised))


class Crumbs(_Bar):
    """Which tree and which part of it is shown, with the ways back."""

    def __init__(self, workspace: Workspace, view: TreeView) -> None:
        super().__init__("breadcrumbs", "Where you are in the tree")
        self._workspace, self._view = workspace, view
        self._state: object = None

    def refresh(self) -> None:
        shown, view = self._workspace.shown, self._view
        root = 0 if view.drawn is None else view.drawn.root(view.viewpoint)
        state = shown, root, view.viewpoint.depth, view.arrangement is None
        stale = shown is not None and (
            view.drawn is None or view.drawn.source is not shown.model or not view.answers
        )
        if state == self._state or stale:
            return
        self._state = state
        clear(self.row)
        if shown is not None and shown.title:
            self.row.addWidget(named(label(shown.title, "strong"), "shown_title", "The tree that is shown"))
            if shown.member is None:
                back = button("Back to the model", partial(self._workspace.show_member, 0), "link")
                self.row.addWidget(named(back, "back_to_model", "Back to the model"))
        if root and view.layouts:
            self._add_path(root, view.layouts[0].typeset)
        self.row.addStretch(1)
        if view.viewpoint.depth is not None:
            self.row.addWidget(label(f"{counted(view.viewpoint.depth, 'level')} shown", "muted"))
            self.row.addWidget(
                named(button("Show all", self._show_all, "link"), "show_all", "Show every level")
            )
        self.setVisible(self.row.count() > 1)

    def _add_path(self, root: int, typeset: Typeset) -> None:
        self.row.addWidget(
            named(button("Whole tree", partial(self._focus, 0), "link"), "whole_tree", "Whole tree")
        )
        path = typeset.diagram.path(root)[1:]
        most = max(1, (self._view.width() - _OTHER_CRUMBS_WIDTH) // _CRUMB_WIDTH)
        if len(path) > most:
            self.row.addWidget(label("›  …", "muted"))
        for node in path[-most:]:
            text = " ".join(typeset.lead(node))
            crumb = (
                label(text, "strong") if node == root else button(text, partial(self._focus, node), "link")
            )
            crumb.setToolTip(tooltip(typeset.diagram.tooltip(node)))
            self.row.addWidget(label("›", "muted"))
            self.row.addWidget(named(crumb, f"crumb_{node}", text))

    def _focus(self, node: int) -> None:
        view = self._view
        if view.drawn is not None and view.answers:
            focus = int(view.drawn.keys[node]) if node else None
            view.set_viewpoint(replace(view.viewpoint, focus=focus), refit=True)

    def _show_all(self) -> None:
        self._view.set_viewpoint(replace(self._view.viewpoint, depth=None), refit=True)


class Finder(_Bar):
    def __init__(self, workspace: Workspace, view: TreeView) -> None:
        super().__init__("search_results", "Search results")
        self._workspace, self._view = workspace, view
        self._text, self._at, self._goes_to_first = "", -1, False
        self.found = ints([])
        self._count = named(ElidedLabel(role="muted"), "search_count", "What the search found")
        self._steps = [
            named(button(text, partial(self._go, by), "link"), f"search_{text.lower()}", f"{text} match")
            for text, by in (("Previous", -1), ("Next", 1))
        ]
        self.row.addWidget(self._count, 1)
        for step in self._steps:
            self.row.addWidget(step)

    def search(self, text: str) -> None:
        if text == self._text:
            self._go(1)
        else:
            self._text, self._goes_to_first = text, True
            self.search_again()

    def search_again(self) -> None:
        """Mark the matches in the present tree."""
        shown, text = self._workspace.shown, self._text
        self.found = ints([])
        if shown is None or not text.strip():
            self._workspace.cancel(_SEARCH)
            self._mark(self.found)
        else:
            self._workspace.request(_SEARCH, lambda _: find_nodes(shown.model, shown.edits, text), self._mark)

    def _mark(self, found: Ints) -> None:
        self.found, self._at = found, -1
        self._view.mark_found(found)
        self._describe()
        if self._goes_to_first:
            self._goes_to_first = False
            self._go(1)

    def _go(self, by: int) -> None:
        if len(self.found) and self._view.answers:
            self._at = (max(self._at, 0) + by if by < 0 else self._at + by) % len(self.found)
            node = int(self.found[self._at])
            self._workspace.selection.select_node(node)
            self._view.reveal(node, LEGIBLE_ZOOM)
            self._describe()

    def _describe(self) -> None:
        words, count = f"“{self._text.strip()}”", len(self.found)
        place = f"{self._at + 1:,} of " * (self._at >= 0 and count > 1)
        self._count.setText(
            f"{place}{counted(count, 'node')} with {words}" if count else f"No node has {words}"
        )
        for step in self._steps:
            step.setVisible(count > 1)
        self.setVisible(bool(self._text.strip()))


class Replay(_Bar):
    """The splits one at a time, level by level."""

    def __init__(self, view: TreeView) -> None:
        super().__init__("replay", "Replay of the growth")
        self._view, self._splits, self._stride = view, ints([]), 1
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self._play = named(button("Pause", self._toggle, "link"), "replay_play", "Play or pause")
        self._play.setMinimumWidth(42)
        self._slider = named(QSlider(Qt.Orientation.Horizontal), "replay_position", "Splits made")
        self._slider.valueChanged.connect(self._show)
        self._slider.actionTriggered.connect(self._pause)
        self._words = named(ElidedLabel(role="muted"), "replay_text", "The last split made")
        self._words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.row.addWidget(self._play)
        self.row.addWidget(self._slider, 2)
        self.row.addWidget(self._words, 3)
        self.row.addWidget(named(button("Done", self.stop, "link"), "replay_done", "End the replay"))
        view.viewpoint_changed.connect(self.stop)

    def start(self) -> None:
        self._view.untrim()
        layout = self._view.placed
        assert layout is not None
        inner = layout.nodes[layout.inner]
        self._splits = inner[np.argsort(layout.typeset.diagram.depth[inner], kind="stable")]
        self._timer.setInterval(max(100, min(_SPLIT_MS, _LONGEST_REPLAY_MS // len(inner))))
        self._stride = max(1, len(inner) * self._timer.interval() // _LONGEST_REPLAY_MS)
        self.show()
        self._slider.setRange(0, len(inner))
        self._slider.setValue(0)
        self._slider.setFocus()
        self._show(0)
        self._resume()

    def stop(self) -> None:
        if not self.isHidden():
            self._pause()
            self.hide()
            self._view.replay(None)

    def _toggle(self) -> None:
        (self._pause if self._timer.isActive() else self._resume)()

    def _pause(self) -> None:
        self._timer.stop()
        self._play.setText("Play")

    def _resume(self) -> None:
        if self._slider.value() == self._slider.maximum():
            self._slider.setValue(0)
        self._timer.start()
        self._play.setText("Pause")

    def _advance(self) -> None:
        self._slider.setValue(self._slider.value() + self._stride)
        if self._slider.value() == self._slider.maximum():
            self._pause()

    def _show(self, made: int) -> None:
        view = self._view
        if view.placed is None or not view.answers:
            return
        view.replay(self._splits[:made])
        if not made:
            self._words.setText("Before any split")
            return
        node = int(self._splits[made - 1])
        card = view.placed.typeset.diagram.card(node)
        self._words.setText(
            f"Split {made:,} of {len(self._splits):,}: node {node}, {card.left}, on {card.caption}"
        )
        view.reveal(node + 1)
