"""The main window, which places docks and menus and nothing more."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from treeviz.ui import theme
from treeviz.ui.panels.data import DataPanel
from treeviz.ui.panels.model import ModelPanel
from treeviz.ui.panels.node import NodePanel
from treeviz.ui.panels.record import RecordPanel
from treeviz.ui.panels.tree import TreePanel
from treeviz.ui.preferences import preferences, remember
from treeviz.ui.preload import Preloader
from treeviz.ui.shell.docks import Dock, Later
from treeviz.ui.shell.file_commands import FileCommands
from treeviz.ui.shell.messages import MessageBar
from treeviz.ui.shell.stale_menus import StaleMenus
from treeviz.ui.shell.status import StatusBar
from treeviz.ui.shell.tab_order import order_tabs
from treeviz.ui.shell.tabs import ResultTabs
from treeviz.ui.shell.top_bar import TopBar
from treeviz.ui.shell.welcome import Welcome
from treeviz.ui.tune import Tuner
from treeviz.ui.widgets.pane import scrolling
from treeviz.ui.workspace import Workspace

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
_FRAME = QSize(8, 40)  # room for the title bar and borders, which are not known before the window is shown
_LEAST_TREE = QSize(320, 140)
_NODE_HEIGHT, _IDLE_NODE_HEIGHT, _RECORD_HEIGHT, _IDLE_RECORD_HEIGHT = 580, 80, 390, 112


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        theme.apply_preferred()
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.icon("treeviz"))
        self.setWindowTitle("treeviz")
        self.setObjectName("main_window")
        self.workspace = workspace = Workspace(self)
        workspace.turns.paint(self)
        self.files = FileCommands(workspace, self)
        Tuner.of(workspace)  # keeps the history of settings from the start
        Preloader(workspace)
        StaleMenus(workspace, self)
        self.tree = TreePanel(workspace)
        self.tabs = ResultTabs(workspace)
        self.messages = MessageBar(workspace)
        self._rules = Later(workspace, "rules", "RulesPane")
        self._pages = QStackedWidget()
        self._welcome = Welcome(self.files)
        self.tree.setMinimumSize(_LEAST_TREE)
        for page in (self._welcome, self.tree, self._rules):
            self._pages.addWidget(page)
        self._centre = centre = QWidget()
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.messages)
        layout.addWidget(self._pages, 1)
        self.setCentralWidget(centre)
        self.docks = {
            "Data": Dock("Data", DataPanel(workspace)),
            "Model": Dock("Model", ModelPanel(workspace)),
            "Node": Dock("Node", scrolling(NodePanel(workspace))),
            "Record": Dock("Record", scrolling(RecordPanel(workspace))),
            "Results": Dock("Results", self.tabs),
        }
        self._top = TopBar(workspace, self.files, self.tree, self.docks, self.reset_layout, self)
        self.addToolBar(self._top)
        self.setStatusBar(StatusBar(workspace))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCorner(Qt.Corner.BottomLeftCorner, _LEFT)
        self.setCorner(Qt.Corner.BottomRightCorner, _RIGHT)
        self._add_docks(visible=False)
        self.ensurePolished()  # now, and not when the first tree arrives
        if not self.restoreGeometry(preferences().geometry):
            self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1600, 960)))
        workspace.fit_changed.connect(self._show_work)
        workspace.pane_requested.connect(self._show_results)
        self._side_needs: tuple[bool, bool] | None = None  # whether there is a tree, and a record
        for signal in (workspace.selection.record_changed, workspace.shown_changed):
            signal.connect(self._follow_needs)

    @property
    def _is_working(self) -> bool:
        return self._pages.currentWidget() is not self._welcome

    def _add_docks(self, *, visible: bool) -> None:
        for dock, area in zip(self.docks.values(), (_LEFT, _LEFT, _RIGHT, _RIGHT, _BOTTOM), strict=True):
            dock.setFloating(False)
            self.addDockWidget(area, dock)
            dock.setVisible(visible)

    def reset_layout(self) -> None:
        self._add_docks(visible=True)
        data, model, node, _, results = self.docks.values()
        width, height = self.width(), self.height() - 70
        model_height = min(500, height * 62 // 100)
        sides = [min(300, max(264, width * 18 // 100)), min(360, max(280, width * 21 // 100))]
        self.resizeDocks([data, node], sides, Qt.Orientation.Horizontal)
        self.resizeDocks(
            [data, model, results],
            [height - model_height, model_height, max(240, height * 3 // 10)],
            Qt.Orientation.Vertical,
        )
        self._share_side(height)

    def _share_side(self, height: int) -> None:
        """The Node and Record panels each take little room while they have nothing to show."""
        has_tree, has_record = self._side_needs or (True, False)
        upper = max(height * 52 // 100, height - (_RECORD_HEIGHT if has_record else _IDLE_RECORD_HEIGHT))
        upper = min(upper, _NODE_HEIGHT if has_tree else _IDLE_NODE_HEIGHT)
        docks = [self.docks["Node"], self.docks["Record"]]
        self.resizeDocks(docks, [upper, height - upper], Qt.Orientation.Vertical)

    def _follow_needs(self) -> None:
        if not self._is_working:
            return
        before = self._side_needs
        self._side_needs = self.workspace.shown is not None, self.workspace.selection.record is not None
        node, record = self.docks["Node"], self.docks["Record"]
        stacked = all(dock.isVisible() and not dock.isFloating() for dock in (node, record))
        if before != self._side_needs and stacked and node.x() == record.x() and node.y() != record.y():
            self._share_side(node.height() + record.height())

    def _show_work(self) -> None:
        fit, was_working = self.workspace.fit, self._is_working
        with self.workspace.turns.crowded():
            self._pages.setCurrentWidget(self._rules if fit and fit.model.kind == "rule_set" else self.tree)
            if not was_working:
                self._pages.removeWidget(self._welcome)  # or the docks would have to leave room for it
                self._pages.updateGeometry()
                self._centre.updateGeometry()
                if not self.restoreState(preferences().layout):
                    self.reset_layout()

    def _show_results(self) -> None:
        self.docks["Results"].show()
        self.docks["Results"].raise_()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        data, model, node, record, results = self.docks.values()
        order_tabs((self._top, data, model, self._centre, node, record, results, self.statusBar()))
        return super().focusNextPrevChild(forwards)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open_dropped(event.mimeData().urls())

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and self.files.projects.modified:  # a close by code never waits on a prompt
            event.ignore()
            self.files.projects.when_safe(self.close)
            return
        layout = {"layout": self.saveState().data()} if self._is_working else {}
        remember(geometry=self.saveGeometry().data(), **layout)
        self.workspace.jobs.close()
        self.files.projects.finish()
        super().closeEvent(event)
        self.closed.emit()
