"""The view of a model's tree, which keeps its place, folds and selection from one fit to the next."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtWidgets import QWidget

from treeviz.diagram.diagram import Histogram, Key
from treeviz.diagram.framing import CARD_ZOOM
from treeviz.diagram.layout import Layout, heaviest, touching
from treeviz.diagram.painter import Lit, Painter
from treeviz.diagram.records import flows_key, lit_flows, lit_path, path_key
from treeviz.diagram.viewpoint import Arrangement, Drawn, Viewpoint, arrange
from treeviz.engine.arrays import Floats, Ints, ints
from treeviz.engine.evaluation.nodes import NodeScores
from treeviz.engine.explain.trace import trace
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.watch import Watch
from treeviz.ui import theme
from treeviz.ui.canvas.canvas import Canvas
from treeviz.ui.canvas.drawing import measure
from treeviz.ui.canvas.item import area_of
from treeviz.ui.canvas.overview import Sight
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.widgets.text import named
from treeviz.ui.workspace import Workspace

_CHANGES_SHOWN_MS = 1400


class TreeView(Canvas):
    arranged = Signal()  # a new layout is on screen
    viewpoint_changed = Signal()

    def __init__(self, parent: QWidget | None = None, worker: Workspace | None = None) -> None:
        """The view reads nothing from `worker`: it only asks it to lay out large trees off the GUI thread."""
        super().__init__(parent)
        named(self, "tree_view", "Tree")
        self.viewpoint = Viewpoint()
        self.drawn: Drawn | None = None  # what was asked for
        self.arrangement: Arrangement | None = None  # what is on screen
        self.selected: int | None = None
        self.histograms: Mapping[int, Histogram] = {}
        self._worker, self._channel = worker, f"layout:{id(self)}"
        self._path: tuple[Lit, Key] | None = None
        self._flows: tuple[Lit, Key] | None = None
        self._reached: int | None = None  # by the record
        self._marked, self._found, self._changed = ints([]), ints([]), ints([])
        self._splits: Ints | None = None  # during a replay, those made so far
        self._marks_changes = self._flows_last = False
        self._anchor: int | None = None  # the node that stays put through the next layout
        self._wanted: tuple[int, float] | None = None  # the node to bring into view, and the least zoom
        self._fade = QTimer(self, singleShot=True, interval=_CHANGES_SHOWN_MS)
        self._fade.timeout.connect(self._forget_changes)
        self.node_selected.connect(self._go_to)
        self.selection_cleared.connect(self._deselect)
        self.fold_toggled.connect(self.toggle_fold)
        self.layout_chosen.connect(self._repaint)
        self.item.outdated.connect(self._ask_for_a_turn)
        theme.current().changed.connect(self._restyle)

    def refit_after_resize(self) -> None:
        """In a turn of its own, since the whole window is about to be painted."""
        if self._worker is None:
            self.refit()
        else:
            self.stay_fitted()
            self._worker.turns.queue(self._refit_unless_moved, first=True)

    def _refit_unless_moved(self) -> None:
        if self.is_fitted:
            self.refit()

    def _ask_for_a_turn(self) -> None:
        if self._worker is not None:
            self._worker.turns.preparations.add(self._render_ahead)

    def _render_ahead(self) -> None:
        if self.isVisible():
            sight = Sight(
                self.viewportTransform(), self.viewport().size(), self.viewport().devicePixelRatioF()
            )
            self.item.render_ahead(area_of(self.seen), sight)

    # What is shown

    def show_model(self, model: TreeModel, errors: NodeScores | None = None) -> None:
        self.show_drawn(Drawn(model, errors))

    def show_drawn(self, drawn: Drawn | None, *, mark_changes: bool = False) -> None:
        if drawn == self.drawn:
            self.answers = drawn is None or (
                self.arrangement is not None and self.arrangement.drawn.source is drawn.source
            )
            return
        if drawn is None or self.drawn is None or drawn.source is not self.drawn.source:
            self.selected, self._path, self._flows, self._splits, self._wanted = None, None, None, None, None
            self._marked, self._found, self._reached = ints([]), ints([]), None
            if drawn is not None and self.drawn is not None and drawn.algorithm != self.drawn.algorithm:
                self.forget_position()  # a place in one kind of model means nothing in another
            self.histograms, self.answers, self._marks_changes, self._anchor = {}, False, mark_changes, None
        self.drawn = drawn
        self._arrange()

    def start_afresh(self) -> None:
        """For a new table: nothing folded, and fitted to the window."""
        self.viewpoint = self.viewpoint.for_another_table()
        self.show_drawn(None)
        self.forget_position()

    def set_viewpoint(self, viewpoint: Viewpoint, *, refit: bool = False) -> None:
        self.viewpoint, self._splits = viewpoint, None
        if refit:
            self.forget_position()
        self.viewpoint_changed.emit()
        self._arrange()

    def _arrange(self) -> None:
        if self._worker is not None:
            self._worker.cancel(self._channel)
        if self.drawn is None:
            self.arrangement, self.layouts = None, ()
            self.use_layout(None)
            self.show_legend(())
            return
        work = partial(_arranged, self.drawn, self.viewpoint, self.arrangement)
        if self._worker is None or self.drawn.is_small:
            right_of_way().claim()  # so that painting takes a turn of its own
            self._show(work(Watch()))
        else:
            self._worker.request(self._channel, work, self._show, on_error=self._fail)

    def _fail(self, why: str) -> None:
        self.message = why
        self.show_drawn(None)

    def _show(self, new: Arrangement) -> None:
        old, fitted, self.answers = self.placed, self.is_fitted, True
        before = None if old is None else old.typeset.display.geometry
        layout = next(
            (each for each in new.layouts if each.typeset.display.geometry == before), new.layouts[0]
        )
        if not fitted and old is not None and old is not self.whole and self._anchor is None:
            layout = heaviest(layout, old.splits, self.in_sight) if old.splits < layout.splits else layout
        anchor = None if fitted or old is None else self._surviving_anchor(new.drawn, layout)
        if self.arrangement is None or new.drawn.source is not self.arrangement.drawn.source:
            worth_marking = self._marks_changes and len(new.changed) < len(new.drawn)
            self._changed = new.changed if worth_marking else ints([])
            self._fade.start()
        self.arrangement, self.layouts, self._anchor = new, new.layouts, None
        self._show_keys()
        if fitted:
            self.refit()
        else:
            self.use_layout(layout)
            index, at = anchor or (0, self.viewportTransform().map(QPointF(*layout.mark[:, 0].tolist())))
            self.look(
                QPointF(*layout.mark[:, index].tolist()), at, self.zoom if self.zoom < CARD_ZOOM else None
            )
            if not len(touching(layout.extent, area_of(self.seen))):
                self.show_index(index)
        if self._wanted is not None:
            self.reveal(*self._wanted)
        self.arranged.emit()

    def _surviving_anchor(self, drawn: Drawn, layout: Layout) -> tuple[int, QPointF] | None:
        """A node that both layouts have, as its index in the new one and its place in the viewport now."""
        old = self.placed
        assert old is not None and self.arrangement is not None
        keys, new_keys = self.arrangement.drawn.keys[old.nodes], drawn.keys[layout.nodes]
        near, middle = touching(old.card, area_of(self.seen)), self.seen.center()
        apart = np.abs(old.mark[0] - middle.x()) + np.abs(old.mark[1] - middle.y())
        favoured = [old.index(self._anchor), self.item.accents.selected, 0]
        index = next((each for each in favoured if each is not None and each in near), int(apart.argmin()))
        line = np.searchsorted(old.nodes, old.typeset.diagram.path(int(old.nodes[index])))
        kept = np.flatnonzero(np.isin(new_keys, keys[line]))
        if not len(kept):
            return None
        survivor = int(line[keys[line] == new_keys[kept[-1]]][0])
        return int(kept[-1]), self.viewportTransform().map(QPointF(*old.mark[:, survivor].tolist()))

    @property
    def _lit(self) -> tuple[Lit, Key] | None:
        """Of a path and flows, whichever was asked for last."""
        return (self._flows or self._path) if self._flows_last else (self._path or self._flows)

    def _show_keys(self) -> None:
        lit = self._lit
        own = self.layouts[0].typeset.diagram.legend if self.layouts else ()
        self.show_legend([*own, *([lit[1]] if lit and own else [])])

    def _repaint(self) -> None:
        layout, lit = self.placed, self._lit
        if layout is not None and self._splits is not None:
            made = np.isin(layout.typeset.diagram.parent[layout.nodes], self._splits)
            made[0] = True
            layout = layout.taken(made)
        if layout is None:
            self.item.show_painter(None)
        elif self.answers:
            self.item.show_painter(
                Painter(layout, theme.palette(), lit[0] if lit else Lit(), self.histograms)
            )
            self._accent()

    def _restyle(self) -> None:
        self._repaint()
        self._show_keys()
        self.redraw_minimap()
        self.viewport().update()

    def _accent(self) -> None:
        if self.item.painter is None or not self.answers:
            return
        layout = self.item.painter.layout
        stand_in = layout.standing_for(ints([] if self.selected is None else [self.selected]))
        self.item.accent(
            selected=next(iter(stand_in.tolist()), None),
            marked=layout.standing_for(self._marked),
            found=layout.standing_for(self._found),
            changed=layout.standing_for(self._changed),
        )

    # What is picked out

    @property
    def in_sight(self) -> list[int]:
        return [node for node in (self.selected, self._reached) if node is not None and self.answers]

    def _spare(self, node: int | None) -> None:
        """Trim the tree anew, if that was what hid a node."""
        trimmed = self.answers and self.is_fitted and self.placed is not self.whole
        if trimmed and node is not None and self.placed is not None and self.placed.index(node) is None:
            self.refit()

    def select(self, node: int | None) -> None:
        self.selected = node
        self._spare(node)
        self._accent()
        words = ""
        if node is not None and self.layouts and self.answers:
            card = self.layouts[0].typeset.diagram.card(node)
            parts = f"Node {node}", card.edge.text, f"{card.title} {card.value}", card.left, card.right
            words = ", ".join(filter(None, (*parts, card.caption and f"split on {card.caption}")))
        self.setAccessibleDescription(words)

    def _go_to(self, node: int) -> None:
        self.select(node)
        self.reveal(node)

    def _deselect(self) -> None:
        self.select(None)

    def mark(self, nodes: Iterable[int]) -> None:
        self._marked = ints(sorted(nodes))
        self._accent()

    def mark_found(self, nodes: Ints) -> None:
        self._found = nodes
        self._accent()

    def _forget_changes(self) -> None:
        self._changed = ints([])
        self._accent()

    def light_record(
        self, record: Floats | None, name: str = "the record", step: int | None = None
    ) -> int | None:
        """Light a record's path, or its first steps. Returns the node that it has then reached."""
        model = None if self.drawn is None else self.drawn.source
        if record is None or not isinstance(model, TreeModel):
            self._path, reached = None, None
        else:
            path, self._flows_last = trace(model, record), False
            self._path = lit_path(model.tree, path, step), path_key(name)
            reached = path.path[-1 if step is None else min(step, len(path.steps))]
        self._reached = reached
        self._spare(reached)
        self._relight()
        return reached

    def show_flows(self, counts: Floats | None) -> None:
        """`counts` says how many of some records reach each node."""
        self._flows_last = True
        self._flows = None if counts is None else (lit_flows(counts), flows_key(round(counts[0])))
        self._relight()

    def _relight(self) -> None:
        size = self.legend.size()
        self._show_keys()
        self._repaint()
        if self.is_fitted and self.legend.size() != size:
            self.refit()

    def add_histograms(self, histograms: Mapping[int, Histogram]) -> None:
        self.histograms = {**self.histograms, **histograms}
        self._repaint()

    def replay(self, splits: Ints | None) -> None:
        """Show only what these splits have made, each node where it will be in the end."""
        self._splits = splits
        self._repaint()

    # Folding and going to a node

    def as_folded(self) -> Viewpoint:
        """The viewpoint, with folds in place of whatever was trimmed."""
        if self.placed is None or self.arrangement is None or self.placed is self.whole:
            return self.viewpoint
        shut = self.arrangement.drawn.keys[self.placed.nodes[self.placed.closed]].tolist()
        return replace(self.viewpoint, folded=self.viewpoint.folded | set(shut))

    def toggle_fold(self, node: int) -> None:
        layout, drawn = self.placed, self.drawn
        if layout is None or drawn is None or not layout.typeset.diagram.fan[node]:
            return
        index, self._anchor = layout.index(node), node
        if layout is not self.whole:  # so that this branch alone changes
            self.viewpoint = self.as_folded()
            self.hold_position()
            self._wanted = (node + 1, 0) if index is not None and layout.closed[index] else None
        if index is not None and layout.closed[index]:
            self.set_viewpoint(self._opened_to(node + 1))
        else:
            self.set_viewpoint(
                replace(self.viewpoint, folded=self.viewpoint.folded | {int(drawn.keys[node])})
            )

    def unfold_all(self) -> None:
        self.untrim()
        self.set_viewpoint(replace(self.viewpoint, folded=frozenset(), depth=None))

    def _opened_to(self, node: int) -> Viewpoint:
        """The viewpoint in which a node is in sight, and as little else has changed as can be."""
        assert self.drawn is not None and self.placed is not None
        diagram, keys, viewpoint = self.placed.typeset.diagram, self.drawn.keys, self.viewpoint
        path, root = diagram.path(node), self.drawn.root(viewpoint)
        if root not in path:
            viewpoint, root = replace(viewpoint, focus=None), 0
        folded = viewpoint.folded
        if viewpoint.depth is not None and diagram.depth[node] - diagram.depth[root] > viewpoint.depth:
            # The limit becomes folds, so that this branch alone opens.
            edge = (diagram.depth >= diagram.depth[root] + viewpoint.depth) & (diagram.fan > 0)
            edge &= (diagram.depth == diagram.depth[root] + viewpoint.depth) | np.isin(diagram.parent, path)
            viewpoint, folded = replace(viewpoint, depth=None), folded | set(keys[edge].tolist())
        return replace(viewpoint, folded=folded - set(keys[path[:-1]].tolist()))

    def untrim(self, node: int = 0) -> None:
        """Show what was left out to fit the window. A node, or the one that hides it, stays where it is."""
        old, whole = self.placed, self.whole
        if old is None or whole is None or old is whole:
            return
        stays = int(old.nodes[next(iter(old.standing_for(ints([node]))), 0)])
        at = self.viewportTransform().map(QPointF(*old.mark[:, old.index(stays)].tolist()))
        self.use_layout(whole)
        self.hold_position()
        self.look(QPointF(*whole.mark[:, whole.index(stays)].tolist()), at)

    def reveal(self, node: int, least_zoom: float = 0) -> None:
        """Bring a node into view, opening whatever hides it."""
        self._wanted = node, least_zoom
        if self.placed is None or not self.answers:
            return
        if self.placed.index(node) is None:
            self.untrim(node)
        if self.placed.index(node) is None:
            self.set_viewpoint(self._opened_to(node))
            return
        self._wanted = None
        if self.item.painter is not None and (index := self.item.painter.layout.index(node)) is not None:
            self.show_index(index, least_zoom)

    def nodes_in_view(self) -> Ints:
        """Those that are drawn as cards."""
        if self.placed is None or not self.answers or self.zoom < CARD_ZOOM:
            return ints([])
        return self.placed.nodes[touching(self.placed.extent, area_of(self.seen))]


def _arranged(drawn: Drawn, viewpoint: Viewpoint, before: Arrangement | None, _: Watch) -> Arrangement:
    arrangement = arrange(drawn, viewpoint, measure, before)
    for layout in arrangement.layouts:
        layout.reach, layout.area  # noqa: B018  # computed here, off the GUI thread
    return arrangement
