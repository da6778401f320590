"""`python -m docs.make_screenshots`: drive the window through the tutorial, and save its pictures."""

import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from tests.ui.driving import click, find, keep_settings_in, wait_until_settled
from treeviz.engine.fitting import Source
from treeviz.ui import theme
from treeviz.ui.app import hosting
from treeviz.ui.hand.dialog import split_by_hand
from treeviz.ui.window import MainWindow

IMAGES = Path(__file__).with_name("images")


def tour(window: MainWindow) -> None:
    workspace = window.workspace

    def settle() -> None:
        wait_until_settled(window)

    def save(name: str, widget: QWidget = window) -> None:
        settle()
        widget.grab().save(str(IMAGES / f"{name}.png"))

    click(find(window, "sample_penguins"))
    settle()
    find(window, "max_depth").setValue(3)
    find(window, "min_leaf").setValue(5)
    settle()
    workspace.selection.select_node(1)
    workspace.selection.select_row(Source.TRAINING, 280)
    QTest.qWait(3000)  # until the marks of what changed have faded
    save("window")
    window.tabs.show_pane("tuning")
    save("tuning", window.tabs)
    split_by_hand(workspace, 1)
    save("split", dialog := find(window, "split_dialog"))
    dialog.reject()
    window.tree.export_picture()
    save("export", dialog := find(window, "picture_dialog"))
    dialog.reject()
    theme.prefer("dark")
    window.tabs.show_pane("partition")
    save("dark")


def main() -> None:
    app = QApplication(["treeviz"])
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        keep_settings_in(Path(folder))
        theme.prefer("light")
        window = MainWindow()
        window.resize(1600, 960)
        window.show()
        with hosting(window):
            tour(window)
            window.close()
    app.quit()


if __name__ == "__main__":
    main()
