import pytest
from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QMenu, QStatusBar, QTabBar

from tests.ui.driving import open_table, wait_until_settled
from treeviz.engine.fitting import Source
from treeviz.ui import theme
from treeviz.ui.shell.top_bar import TopBar
from treeviz.ui.window import MainWindow


@pytest.fixture(autouse=True)
def _light_afterwards():
    yield
    theme.prefer("light")


def tour(window):
    """A picture of the window under every tab, and of its menus and lists."""
    pictures, seen = {}, set()
    while bars := [bar for bar in window.findChildren(QTabBar) if bar.isVisible() and bar not in seen]:
        seen.add(bar := bars[0])
        for index in reversed([index for index in range(bar.count()) if bar.isTabVisible(index)]):
            if bar.tabText(index) != "Compare":  # it shows how long each model took
                bar.setCurrentIndex(index)
                wait_until_settled(window)
                above_status = window.rect().adjusted(0, 0, 0, -window.findChild(QStatusBar).height())
                pictures[bar.tabText(index)] = window.grab(above_status).toImage()
    for number, menu in enumerate(window.findChild(TopBar).findChildren(QMenu)):
        pictures[f"menu {number}"] = menu.grab().toImage()
    pictures["list"] = window.findChild(QComboBox, "criterion").view().grab().toImage()
    return pictures


def pictures_after(start, end):
    theme.prefer(start)
    window = MainWindow()
    window.setGeometry(QCursor.pos().x() + 50, 50, 1366, 768)  # nothing is hovered over
    window.show()
    open_table(window, "penguins", max_depth=2).selection.select_row(Source.TRAINING, 3)
    tour(window)
    theme.prefer(end)
    QTest.qWait(300)
    pictures = tour(window)
    window.close()
    window.deleteLater()
    return pictures


def test_a_window_switched_to_dark_looks_like_one_that_started_dark():
    switched, started = pictures_after("light", "dark"), pictures_after("dark", "dark")
    assert {"Records", "Partition", "menu 0"} <= set(switched)
    assert [name for name in started if switched[name] != started[name]] == []
