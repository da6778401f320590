"""Importing on a worker what the launch left out, so that no later click waits for the disk."""

import pkgutil

from PySide6.QtCore import QObject, QTimer

import treeviz.ui
from treeviz.assets import resource
from treeviz.engine.data.conform import parse_value
from treeviz.engine.data.table import Field, Kind
from treeviz.engine.learners.registry import ALGORITHMS, learner_for
from treeviz.engine.watch import Watch, load
from treeviz.ui.workspace import Workspace

_PAUSE_MS = 300  # for the result to be drawn first
_WANTED_BY_COMMANDS = (
    "importlib.metadata",
    *(f"treeviz.engine.{name}" for name in ("project", "project_reload")),
    *(f"treeviz.engine.export.{name}" for name in ("dot", "scored", "text")),
)


def _import_the_rest(watch: Watch) -> None:
    for name in ALGORITHMS:
        watch.check()
        learner_for(name)
    for module in pkgutil.walk_packages(treeviz.ui.__path__, "treeviz.ui."):
        watch.check()
        load(module.name)
    for name in _WANTED_BY_COMMANDS:
        watch.check()
        load(name)
    for icon in resource("icons").iterdir():
        icon.read_bytes()
    parse_value(Field("", Kind.DATETIME), "2024-01-31")  # typed dates are read on the GUI thread


class Preloader(QObject):
    """It waits until the first tree has been cross-validated."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        workspace.evaluation_changed.connect(self._start)

    def _start(self) -> None:
        workspace = self._workspace
        if workspace.evaluation is not None or workspace.evaluation_problem:
            workspace.evaluation_changed.disconnect(self._start)
            QTimer.singleShot(_PAUSE_MS, self, self._load)

    def _load(self) -> None:
        self._workspace.request("preload", _import_the_rest, lambda _: None)
