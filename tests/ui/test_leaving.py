import json
import os
import subprocess
import sys

import pytest

from treeviz.ui import preferences

QUITS_WHILE_WRITING = """
import sys, threading
from pathlib import Path
from PySide6.QtCore import QTimer
from treeviz.engine.files import replacing, scratch_folder
from treeviz.ui import preferences
from treeviz.ui.app import run_window

folder, begun = Path(sys.argv[1]), threading.Event()
preferences.preferences_file = lambda: folder / "preferences.json"

def write(path, watch):
    with replacing(path) as scratch, scratch_folder() as more:
        scratch.write(b"half")
        (more / "rows").write_text("half")
        begun.set()
        threading.Event().wait()

def start(window):
    if sys.argv[2] == "writing":
        window.workspace.export(folder / "kept.csv", write)
        begun.wait()
    QTimer.singleShot(0, window.close)

run_window(start, owns_process=True)
"""


@pytest.mark.parametrize("state", ["idle", "writing"])
def test_quitting_keeps_the_window_s_place_and_leaves_nothing_half_written(state, tmp_path):
    (folder := tmp_path / "work").mkdir()
    (folder / "kept.csv").write_text("old")
    command = [sys.executable, "-c", QUITS_WHILE_WRITING, folder, state]
    subprocess.run(command, env=os.environ | {"TMPDIR": str(folder)}, check=True, timeout=100)
    assert {path.name for path in folder.iterdir()} == {"kept.csv", "preferences.json"}
    assert (folder / "kept.csv").read_text() == "old"
    assert json.loads((folder / "preferences.json").read_text())["geometry"]


def test_in_its_own_process_the_window_s_imports_read_no_source():
    script = (
        "from treeviz.ui.process import own_process; own_process()\n"
        "import linecache, treeviz.ui.app as app; print(app.__file__ in linecache.cache)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize("damage", [b"", b"\xff{", b'{"recent": 3}', b'{"layout": "?"}'])
def test_damaged_preferences_are_the_defaults(damage):
    (path := preferences.preferences_file()).parent.mkdir()
    path.write_bytes(damage)
    assert preferences.preferences() == preferences.Preferences()


def test_a_preference_that_another_window_wrote_is_kept():
    preferences.remember(theme="dark")
    preferences.wait_until_written()
    (path := preferences.preferences_file()).write_text('{"theme": "light"}')
    preferences.remember(folder="là")
    preferences.wait_until_written()
    assert preferences.read_preferences(path) == preferences.Preferences("light", "là")
