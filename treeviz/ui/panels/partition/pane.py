"""The Partition pane: two columns as a plane, with the tree's rectangles and any rival's regions."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from treeviz.diagram.text import shorten
from treeviz.engine.explain.node import node_rule
from treeviz.engine.explain.partition import best_columns
from treeviz.engine.fitting import Fit, Source
from treeviz.engine.tree.conditions import GLANCE
from treeviz.engine.watch import Watch
from treeviz.ui.panels.partition.picture import Picture, draw, held_text, legend_of, surface_patches
from treeviz.ui.panels.partition.plot import Patches, PlanePlot
from treeviz.ui.widgets.pane import MARGIN, Pane
from treeviz.ui.widgets.text import label, named, tooltip
from treeviz.ui.workspace import Rival, Workspace

_SIDE = 205  # the width of the controls
_NAME = 118  # of a column's name in its box
_MOST_COMPARED = 200  # names that are kept unlike each other when shortened
_NOTHING = np.empty((0, 4))


class PartitionPane(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        named(self, "partition_pane", "Partition")
        self._chosen: list[str] = []  # the analyst's two columns; until then, the tree's most important
        self._names: list[str] = []
        self._picture: Picture | None = None
        self._surface: tuple[tuple[object, ...], Patches] | None = None  # a rival's, and what it depends on
        self._boxes = [named(QComboBox(), f"partition_{way.lower()}", way) for way in ("Across", "Up")]
        self._note = named(label(role="small", wrap=True), "partition_note", "")
        self._note.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._plots: list[PlanePlot] = []  # the model's, and a rival's once there has been one
        self._layout = QHBoxLayout(self)
        self._lay_out()
        for box in self._boxes:
            box.currentIndexChanged.connect(self._choose)
        self._add_plot("partition_plot", "Partition")
        workspace.opened.connect(self._start_afresh)
        workspace.keep("partition", lambda: self._chosen, self._restore)
        selection = workspace.selection
        self.follow(
            workspace.shown_changed, workspace.rival_changed, selection.node_changed, selection.record_changed
        )

    def _lay_out(self) -> None:
        side = QWidget()
        side.setFixedWidth(_SIDE)
        controls = QGridLayout(side)
        controls.setContentsMargins(0, 4, 0, 0)
        controls.setVerticalSpacing(5)
        for line, box in enumerate(self._boxes):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            controls.addWidget(label(box.accessibleName(), "muted"), line, 0)
            controls.addWidget(box, line, 1)
        controls.addWidget(self._note, 2, 0, 1, 2)
        controls.setRowStretch(2, 1)
        controls.setColumnStretch(1, 1)
        self._layout.setContentsMargins(MARGIN, 2, MARGIN - 8, 4)
        self._layout.setSpacing(12)
        self._layout.addWidget(side)

    def _add_plot(self, name: str, accessible: str) -> None:
        plot = PlanePlot(name, accessible)
        plot.describe = self._describe
        plot.clicked_at.connect(self._select_at)
        plot.point_chosen.connect(self._trace)
        plot.stepped.connect(self._step)
        plot.box.sigRangeChanged.connect(partial(self._share_range, plot))
        self._plots.append(plot)
        self._layout.addWidget(plot, 1)

    def _share_range(self, leader: PlanePlot, *_: object) -> None:
        across, up = leader.box.viewRange()
        for plot in self._plots:
            if plot.box.viewRange() != [across, up]:
                plot.box.setRange(xRange=across, yRange=up, padding=0)

    def refresh(self) -> None:
        fit, shown, selection = self.workspace.fit, self.workspace.shown, self.workspace.selection
        if fit is None:
            return
        columns, record = self._columns(fit), selection.record
        work = partial(draw, fit, shown, columns, selection.node, record.values if record else None)
        self.workspace.request("shown:partition", work, self._show)

    def _columns(self, fit: Fit) -> tuple[int, int]:
        fields, shown = fit.data.schema.predictors, self.workspace.shown
        names = [field.name for field in fields]
        columns = best_columns(shown.tree if shown else None, fields)
        if self._chosen and set(self._chosen) <= set(names):
            columns = names.index(self._chosen[0]), names.index(self._chosen[1])
        width = self.fontMetrics().horizontalAdvance
        among = names if len(names) <= _MOST_COMPARED else ()
        short = [shorten(name, _NAME, width, among) for name in names] if names != self._names else []
        for box, column in zip(self._boxes, columns, strict=True):
            with QSignalBlocker(box):
                if names != self._names:
                    box.clear()
                    box.addItems(short)
                box.setCurrentIndex(column)
                box.setToolTip(tooltip(names[column]))
        self._names = names
        return columns

    def _choose(self) -> None:
        self._restore([self._names[box.currentIndex()] for box in self._boxes])

    def _start_afresh(self) -> None:
        self._picture = None
        self._restore([])

    def _restore(self, names: list[str]) -> None:
        self._chosen = [str(names[0]), str(names[1])] if names else []
        self.invalidate()

    def _show(self, picture: Picture) -> None:
        self._picture, rival, record = picture, self.workspace.rival, self.workspace.selection.record
        self._draw(self._plots[0], picture, picture.patches)
        own = "The model" if picture.shown is None else picture.shown.title or "The tree"
        self._plots[0].heading = own * (rival is not None or own != "The tree")
        self._plots[0].keys = legend_of(picture)
        if rival is not None and len(self._plots) == 1:
            self._add_plot("rival_plot", "Another model’s regions")
        for plot in self._plots[1:]:
            plot.setVisible(rival is not None)
        note = picture.note
        if rival is not None:
            self._plots[1].heading = rival.name
            if len(picture.held) > 2 and picture.shown is not None:
                note += f" For {rival.name}: {held_text(record is not None).lower()}"
            self._show_rival(picture, rival)
        self._note.setText(note)
        self._note.setToolTip(tooltip(note))

    def _draw(self, plot: PlanePlot, picture: Picture, patches: Patches) -> None:
        data, plane, record = picture.fit.data, picture.plane, self.workspace.selection.record
        groups = picture.colouring.codes(data.y[plane.rows])
        plot.show_plane(plane)
        plot.show_points(groups, picture.colouring.colours, picture.solid, shapes=bool(data.schema.classes))
        place = record and tuple(float(axis.place(record.values[[axis.column]])[0]) for axis in plane.axes)
        plot.show_patches(patches, picture.outline, place)  # type: ignore[arg-type]

    def _show_rival(self, picture: Picture, rival: Rival) -> None:
        axes, held = picture.plane.axes, np.delete(picture.held, [axis.column for axis in picture.plane.axes])
        key = (
            rival,
            [(a.column, a.low, a.high, a.levels.tobytes()) for a in axes],
            held.tobytes(),
            picture.colouring.span,
        )

        def work(watch: Watch) -> Patches:
            return surface_patches(rival.model, picture.plane, picture.held, picture.colouring, watch)

        def show(patches: Patches) -> None:
            self._surface = key, patches
            self._draw(self._plots[1], picture, patches)

        self.workspace.jobs.drop("shown:rival")
        if self._surface is not None and self._surface[0] == key:
            show(self._surface[1])
        else:
            self._draw(self._plots[1], picture, Patches(_NOTHING, ()))
            self.workspace.request("shown:rival", work, show, label=f"Drawing {rival.name}")

    @property
    def _current(self) -> Picture | None:
        """The picture, unless its node and row numbers are those of an older fit."""
        picture = self._picture
        same = picture and picture.fit is self.workspace.fit and picture.shown is self.workspace.shown
        return picture if same else None

    def _select_at(self, x: float, y: float) -> None:
        if (picture := self._current) and picture.regions is not None:
            self.workspace.selection.select_node(picture.regions.node_at(x, y))

    def _step(self, way: int) -> None:
        if (picture := self._current) and picture.regions is not None and len(picture.regions.node):
            nodes, now = np.unique(picture.regions.node).tolist(), self.workspace.selection.node
            place = nodes.index(now) + way if now in nodes else min(way, 0)
            self.workspace.selection.select_node(nodes[place % len(nodes)])

    def _trace(self, point: int) -> None:
        if picture := self._current:
            self.workspace.selection.select_row(Source.TRAINING, picture.plane.rows[point])

    def _describe(self, x: float, y: float, point: int | None) -> str:
        if (picture := self._current) is None:
            return ""
        data, shown, lines = picture.fit.data, picture.shown, []
        if point is not None:
            row = picture.plane.rows[point : point + 1]
            columns = [*(data.predictors[axis.column] for axis in picture.plane.axes), data.target]
            lines.append(f"Row {data.row_numbers[row[0]]:,} (double-click to trace it)")
            lines += [f"{column.name}: {column.field.text(column.encoded(row)[0])}" for column in columns]
        elif shown and picture.regions and (node := picture.regions.node_at(x, y)) is not None:
            lines += [
                f"{shown.node_name(node)}: {shown.model.prediction_text(node)}",
                node_rule(shown.model, node, most=GLANCE).replace("  and  ", "\nand "),
            ]
        return "\n".join(lines)
