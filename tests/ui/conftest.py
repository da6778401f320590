import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from tests.ui.driving import keep_settings_in, open_table, wait_until_settled


@pytest.fixture(autouse=True)
def _own_preferences(tmp_path, monkeypatch, qapp):
    keep_settings_in(tmp_path / "home", monkeypatch)


@pytest.fixture(autouse=True)
def _collect_on_the_gui_thread():
    """As the application does: a collection on a worker would destroy Qt objects there."""
    gc.disable()
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture
def window(qtbot):
    from treeviz.ui.window import MainWindow

    made = MainWindow()
    made.resize(1366, 768)
    made.show()
    made.activateWindow()
    yield made
    made.close()
    ended = made.workspace.jobs.close(patience=60)
    made.deleteLater()
    assert ended, "a worker outlived the window"


@pytest.fixture
def workspace(window):
    return window.workspace


@pytest.fixture
def settle(qtbot, window):
    """Call it to wait until every job has ended and every visible pane has caught up."""
    return lambda: wait_until_settled(window)


@pytest.fixture
def opened(window):
    """`opened("iris", max_depth=2)`: open a sample, a path or a DataFrame, with `treeviz.fit`'s options."""
    return lambda source, target=None, **options: open_table(window, source, target, **options)
