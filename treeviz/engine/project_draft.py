"""Unsaved work, kept in a folder so that it can be recovered after a crash."""

import secrets
import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from treeviz.engine.files import write_bytes
from treeviz.engine.project_document import (
    DOCUMENT,
    Part,
    damaged,
    document_bytes,
    part_bytes,
    parts_of,
    read_document,
)
from treeviz.engine.study import Study

_ABOUT = "about.json"


@dataclass(frozen=True, slots=True)
class About:
    title: str
    project: str | None  # the file that Save would have written


class Draft:
    """A project's parts as loose files, so that a change of settings rewrites only the small document."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: dict[Part, str] = {}
        self._lock = threading.Lock()
        self._discarded = False

    def write(self, study: Study, view: Mapping[str, Any], about: About) -> None:
        try:
            with self._lock:
                if not self._discarded:
                    self._write(study, view, about)
        finally:
            if self._discarded:
                self.discard()

    def _write(self, study: Study, view: Mapping[str, Any], about: About) -> None:
        names = {part: self._written.get(part) or self._add(part) for part in parts_of(study).values()}
        self._put(_ABOUT, msgspec.json.encode(about))
        self._put(DOCUMENT, document_bytes(study, view, {name: part for part, name in names.items()}))
        for part in self._written.keys() - names.keys():
            (self.folder / self._written.pop(part)).unlink(missing_ok=True)

    def _add(self, part: Part) -> str:
        name = f"{secrets.token_hex(6)}.part"
        self._put(name, part_bytes(part))
        self._written[part] = name
        return name

    def _put(self, name: str, content: bytes | memoryview) -> None:
        write_bytes(self.folder / name, content)

    def discard(self) -> None:
        """Delete the folder without waiting: a write that is under way deletes it when it ends."""
        self._discarded = True
        with suppress(OSError):  # should the process end first, what is left is not offered
            (self.folder / _ABOUT).unlink()
        if self._lock.acquire(blocking=False):
            try:
                shutil.rmtree(self.folder, ignore_errors=True)
            finally:
                self._lock.release()

    def about(self) -> About | None:
        """None if no whole draft was written."""
        try:
            (self.folder / DOCUMENT).stat()
            return msgspec.json.decode((self.folder / _ABOUT).read_bytes(), type=About)
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def read(self) -> tuple[Study, dict[str, Any]]:
        name = "The recovered work"
        try:
            return read_document(lambda part: (self.folder / Path(part).name).read_bytes(), name)
        except OSError as error:
            raise damaged(name, error.strerror) from error
