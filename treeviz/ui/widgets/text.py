"""Labels, buttons and tooltips in which users' text stays text."""

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QToolButton,
    QWidget,
)

from treeviz.diagram.reading_order import left_to_right

W = TypeVar("W", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)

_LONGEST = 2_000  # characters in a label of one line


def tooltip(text: str) -> str:
    """For `setToolTip` and the ToolTip role, which would otherwise read `<b>` in a category as markup."""
    space = "pre" if max(map(len, text.splitlines()), default=0) < 70 else "pre-wrap"
    return f"<p style='white-space:{space}'>{html.escape(left_to_right(text))}</p>" if text else ""


def menu_text(text: str) -> str:
    """For menus, buttons and tabs, which would otherwise take `&` for a shortcut."""
    return text.replace("&", "&&")


def named(widget: W, name: str, accessible: str) -> W:
    widget.setObjectName(name)
    widget.setAccessibleName(accessible)
    return widget


def set_role(widget: W, role: str) -> W:
    """Choose one of the looks in resources/window.qss."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(40)  # one long word must not widen the panel
    return made


class ElidedLabel(QLabel):
    """One line that gives way in the middle when it is short of room, and is whole in its tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        text = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"  # Qt would shape all of it
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(24, self.sizeHint().width()), super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, int(self.alignment() | Qt.AlignmentFlag.AlignVCenter), text)


def button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(menu_text(text), autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: on_click())
    if role == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def menu_button(text: str, fill: Callable[[QMenu], None], role: str = "menu") -> QToolButton:
    """Quiet text that opens a menu, filled anew each time."""
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setText(menu_text(text))
    made.setProperty("role", role)
    menu = QMenu(made, toolTipsVisible=True)

    def refill() -> None:
        for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            submenu.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    made.setMenu(menu)
    return made


def popup_menu(parent: QWidget) -> QMenu:
    """A context menu that deletes itself. Show it with `popup`, which does not block."""
    menu = QMenu(parent, toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def row(*items: QWidget | QLayout | None, spacing: int = 8) -> QHBoxLayout:
    """Side by side. None is a stretch."""
    return filled(QHBoxLayout(), items, spacing)


def filled(layout: Box, items: Iterable[QWidget | QLayout | int | None], spacing: int) -> Box:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def clear(layout: QLayout) -> None:
    """Delete everything in a layout."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.setObjectName("")  # it lingers until the event loop, and must not be found by name
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()
