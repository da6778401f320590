"""Docks with a slim handle in place of a title bar, and panels that are built when first seen."""

from importlib import import_module

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QVBoxLayout, QWidget

from treeviz.engine.watch import load
from treeviz.ui import theme
from treeviz.ui.widgets.pane import Pane
from treeviz.ui.widgets.text import named
from treeviz.ui.workspace import Workspace


class _Handle(QWidget):
    def __init__(self) -> None:
        super().__init__(toolTip="Drag to move this panel")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(40, 8)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.underMouse():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.palette().faint))
                for dot in range(-2, 3):
                    painter.drawEllipse(QPointF(self.width() / 2 + 6 * dot, 4.5), 1.5, 1.5)


class Dock(QDockWidget):
    def __init__(self, title: str, contents: QWidget) -> None:
        super().__init__(title)
        named(self, f"{title.lower()}_dock", title)
        self.setTitleBarWidget(_Handle())
        self.setWidget(contents)


class Later(QWidget):
    """Imports and builds a panel when it is first wanted, which keeps the launch short."""

    built = Signal()

    def __init__(self, workspace: Workspace, module: str, name: str) -> None:
        super().__init__()
        self._workspace, self._module, self._name = workspace, f"treeviz.ui.panels.{module}", name
        self.pane: Pane | None = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    def build(self) -> Pane:
        if self.pane is None:
            self.pane = pane = getattr(import_module(self._module), self._name)(self._workspace)
            self._layout.addWidget(pane)
            with self._workspace.turns.crowded():  # building it took this turn
                pane.show()
            self.built.emit()
        return self.pane

    def _loaded(self, _: object) -> None:
        self._workspace.turns.queue(self.build, first=True)

    def showEvent(self, event: QShowEvent) -> None:
        if self.pane is None:  # on a worker, since the import may wait for the disk
            module = self._module
            self._workspace.request(f"import:{module}", lambda _: load(module), self._loaded)
