"""Light and dark: the fonts, Qt's palette and the style sheet."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QDockWidget, QWidget
from shiboken6 import isValid

from treeviz.assets import resource
from treeviz.diagram.colours import DARK, LIGHT, Palette
from treeviz.ui.preferences import preferences, remember
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.turns import Turns

FAMILY = "Inter"
TEXT_PIXELS = 13
SMALL_PIXELS = 12
_OPAQUE = Qt.WidgetAttribute.WA_OpaquePaintEvent
_RESTYLED_AT_ONCE = 40  # widgets: about 2 ms


def _is_painted_apart(widget: QWidget) -> bool:
    is_part = widget.isWindow() or isinstance(widget, QDockWidget)
    return is_part and widget.isVisible() and widget.updatesEnabled()


class _Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.palette = LIGHT
        self.applied = False
        self._outdated: list[QWidget] = []
        self._held: list[QWidget] = []  # windows and docks that are not being painted
        self._turns = Turns(self)

    def restyle(self) -> None:
        """Give the widgets their new colours a few at a time. Then each window and dock is painted in a turn."""
        polished = Qt.WidgetAttribute.WA_WState_Polished
        widgets = [widget for widget in QApplication.allWidgets() if widget.testAttribute(polished)]
        self._outdated = sorted(widgets, key=QWidget.isVisible)
        for widget in sorted(filter(_is_painted_apart, widgets), key=QWidget.isWindow):
            widget.setAttribute(_OPAQUE)  # or the window would paint over what a dock still shows
            widget.setUpdatesEnabled(False)
            self._held.append(widget)
        self.changed.emit()
        self._turns.queue(self._catch_up)

    def _catch_up(self) -> None:
        batch = list(filter(isValid, self._outdated[-_RESTYLED_AT_ONCE:]))
        if self._held and not any(widget.isVisible() for widget in batch):
            if isValid(part := self._held.pop()):
                part.setAttribute(_OPAQUE, False)
                part.setUpdatesEnabled(True)
                part.repaint()
        else:
            del self._outdated[-_RESTYLED_AT_ONCE:]
            for widget in batch:
                QApplication.style().polish(widget)
        if self._outdated or self._held:
            self._turns.queue(self._catch_up)


@cache
def current() -> _Theme:
    """Its `changed` signal tells custom-drawn widgets to take up the new `palette()`."""
    return _Theme()


def palette() -> Palette:
    return current().palette


@cache
def load_fonts() -> None:
    for path in sorted(resource("fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))


def font(pixels: int = TEXT_PIXELS, *, bold: bool = False) -> QFont:
    """Sized in pixels, since points differ between the screen, SVG and PDF."""
    load_fonts()
    made = QFont(FAMILY)
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def icon(name: str) -> QIcon:
    return QIcon(str(resource("icons", f"{name}.svg")))


def preferred() -> str:
    """ "light", "dark" or "system"."""
    return preferences().theme


def apply_preferred() -> None:
    hints = QGuiApplication.styleHints()
    if not current().applied:
        hints.colorSchemeChanged.connect(lambda: apply_preferred())
    apply(preferred() == "dark" or (preferred() == "system" and hints.colorScheme() == Qt.ColorScheme.Dark))


def prefer(choice: str) -> None:
    remember(theme=choice)
    apply_preferred()


@cache
def _sheet() -> Template:
    return Template(resource("window.qss").read_text(encoding="utf-8"))


def apply(dark: bool) -> None:
    theme, colours = current(), DARK if dark else LIGHT
    if theme.applied and theme.palette is colours:
        return
    if not theme.applied:
        QApplication.setStyle("Fusion")
        QApplication.setFont(font())
    theme.palette, theme.applied = colours, True
    right_of_way().claim()
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setPalette(_qt_palette(colours))
    # A new sheet restyles each widget that Qt has rules for, once for every ancestor. This drops the rules,
    # and `restyle` does the work once. The two sheets differ in colours alone, so no layout changes.
    app.style().unpolish(app)
    icons = resource("icons").as_posix()
    app.setStyleSheet(_sheet().substitute(asdict(colours), icons=icons, mode="dark" if dark else "light"))
    app.style().polish(app)
    theme.restyle()


def _qt_palette(colours: Palette) -> QPalette:
    role = QPalette.ColorRole
    made = QPalette(QColor(colours.surface), QColor(colours.surface))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.canvas),
        ((*inks, role.HighlightedText), colours.text),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight,), colours.accent_soft),
        ((role.Link, role.Accent), colours.accent),
        ((role.Mid, role.Dark), colours.border),
    ):
        for each in roles:
            made.setColor(each, QColor(colour))
    for each in inks:
        made.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return made
