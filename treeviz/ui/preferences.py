"""What the application remembers between runs.

QSettings would hold the interpreter's lock while it waits for the disk, so this is a JSON file that a thread writes.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QSettings, QStandardPaths

from treeviz.engine.errors import TreevizError
from treeviz.engine.files import write_bytes

_MOST_RECENT = 6
_WRITER = ThreadPoolExecutor(1, "treeviz-preferences")


@dataclass(frozen=True, slots=True)
class Preferences:
    theme: str = "system"  # or "light" or "dark"
    folder: str = ""  # where file dialogs start
    recent: tuple[str, ...] = ()
    geometry: bytes = b""
    layout: bytes = b""


_known: dict[Path, Preferences] = {}


def keep_qt_settings_in_memory() -> None:
    """For the whole process. On Unix, each of Qt's file dialogs would wait on the GUI thread for the disk to sync."""
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)


def preferences_file() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation)
    return Path(folder, "treeviz", "preferences.json")


def read_preferences(path: Path) -> Preferences:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Preferences)
    except (OSError, ValueError, msgspec.DecodeError):
        return Preferences()


def preferences() -> Preferences:
    if (path := preferences_file()) not in _known:
        _known[path] = read_preferences(path)
    return _known[path]


def remember(**changes: Any) -> None:
    path = preferences_file()
    _known[path] = replace(preferences(), **changes)
    _WRITER.submit(_write, path, changes)


def _write(path: Path, changes: dict[str, Any]) -> None:
    """Only what changed, since another window may have changed the rest. They are not worth an error message."""
    with suppress(OSError, TreevizError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, msgspec.json.encode(replace(read_preferences(path), **changes)))


def wait_until_written() -> None:
    _WRITER.submit(lambda: None).result()


def recent_files() -> list[Path]:
    return [Path(name) for name in preferences().recent]


def remember_file(path: Path) -> None:
    names = dict.fromkeys([str(path.resolve()), *preferences().recent])
    remember(recent=tuple(names)[:_MOST_RECENT])
