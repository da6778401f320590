"""The tabs under the tree."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from treeviz.engine.models.model import Model
from treeviz.ui.shell.docks import Later
from treeviz.ui.widgets.pane import MARGIN, Pane
from treeviz.ui.widgets.text import named
from treeviz.ui.workspace import Workspace


@dataclass(frozen=True, slots=True)
class _Tab:
    name: str  # its module under `panels`, and what `Workspace.pane_requested` calls it
    title: str
    pane: str
    applies: Callable[[Model], bool] = lambda _: True


_TABS = (
    _Tab("validation", "Cross-validation", "ValidationPane"),
    _Tab("records", "Records", "RecordsPane"),
    _Tab("leaves", "Leaves", "LeavesPane", lambda model: bool(model.members)),
    _Tab("ensemble", "Ensemble", "EnsemblePane", lambda model: model.kind in ("forest", "boosted")),
    _Tab("mars", "Terms", "MarsPane", lambda model: model.kind == "mars"),
    _Tab("tuning", "Tuning", "TuningPane"),
    _Tab("partition", "Partition", "PartitionPane"),
    _Tab("compare", "Compare", "ComparePane"),
)


class ResultTabs(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.bar = named(QTabBar(expanding=False), "result_tabs", "Results")
        self._pages = QStackedWidget()
        # The dock keeps the analyst's size, whatever the panes that have been visited would like.
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._pages.setMinimumSize(420, 140)
        self._later = {tab.name: Later(workspace, tab.name, tab.pane) for tab in _TABS}
        self._corners: dict[str, QWidget | None] = {}
        self._top = QHBoxLayout()
        self._top.setContentsMargins(MARGIN, 0, MARGIN - 6, 0)
        self._top.addWidget(self.bar)
        self._top.addStretch(1)
        for tab in _TABS:
            self.bar.addTab(tab.title)
            self._pages.addWidget(self._later[tab.name])
            self._later[tab.name].built.connect(self._show_corner)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(self._top)
        layout.addWidget(self._pages, 1)
        workspace.turns.queue(self._build_ahead)
        self.bar.currentChanged.connect(self._turn)
        workspace.fit_changed.connect(self._offer)
        workspace.pane_requested.connect(self.show_pane)
        workspace.keep("tab", lambda: _TABS[self.bar.currentIndex()].name, self.show_pane)

    def _build_ahead(self) -> None:
        """The first pane needs pyqtgraph, which is slow to import. A file that is being opened goes first."""
        if not self._workspace.jobs.running:
            self._later[_TABS[0].name].build()

    def show_pane(self, name: str) -> Pane:
        self.bar.setCurrentIndex(list(self._later).index(name))
        return self._later[name].build()

    def _turn(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        self._show_corner()

    def _show_corner(self) -> None:
        current = _TABS[self.bar.currentIndex()].name
        if current not in self._corners and (pane := self._later[current].pane) is not None:
            self._corners[current] = corner = pane.corner()
            if corner is not None:
                self._top.addWidget(corner)
        for name, corner in self._corners.items():
            if corner is not None:
                corner.setVisible(name == current)

    def _offer(self) -> None:
        assert self._workspace.fit is not None
        applies = [tab.applies(self._workspace.fit.model) for tab in _TABS]
        if not applies[self.bar.currentIndex()]:
            self.bar.setCurrentIndex(0)
        for index, visible in enumerate(applies):
            if self.bar.isTabVisible(index) != visible:
                self.bar.setTabVisible(index, visible)
        self.bar.updateGeometry()
