"""The `.treeviz` file: a ZIP archive of a project's document and parts."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from treeviz.engine.errors import TreevizError
from treeviz.engine.files import PathLike, replacing
from treeviz.engine.project_document import (
    DOCUMENT,
    damaged,
    document_bytes,
    part_bytes,
    parts_of,
    read_document,
)
from treeviz.engine.study import Study
from treeviz.engine.watch import Watch

# At most this much of a project is compressed. Large tables are then quick to save, and a file that would
# unpack to more than its own size and this is known not to be ours before any of it is unpacked.
MOST_PACKED = 64 * 2**20
_PIECE = 2**20


def save_project(study: Study, view: Mapping[str, Any], path: PathLike, watch: Watch | None = None) -> None:
    """Whatever happens, `path` holds either the whole new project or what it held before."""
    watch, parts = watch or Watch(), parts_of(study)
    contents: dict[str, bytes | memoryview] = {DOCUMENT: document_bytes(study, view, parts)}
    contents |= {name: part_bytes(part) for name, part in parts.items()}
    room, done, total = MOST_PACKED, 0, sum(map(len, contents.values()))
    with replacing(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        for name, content in contents.items():
            packed = len(content) <= room
            room -= len(content) * packed
            archive.compression = zipfile.ZIP_DEFLATED if packed else zipfile.ZIP_STORED
            with archive.open(name, "w", force_zip64=not packed) as member:
                for start in range(0, len(content), _PIECE):
                    done += member.write(memoryview(content)[start : start + _PIECE])
                    watch.progress(done / total)


def load_project(path: PathLike, watch: Watch | None = None) -> tuple[Study, dict[str, Any]]:
    """The study, and the view as `Workspace.view_state` gave it."""
    watch, name = watch or Watch(), Path(path).name
    try:
        file, size = Path(path).open("rb"), Path(path).stat().st_size  # noqa: SIM115
    except OSError as error:
        raise TreevizError(f"Cannot read {path}: {error.strerror}.") from error

    def read(part: str) -> memoryview:
        if part not in members:
            raise ValueError(f"it lacks {part}")
        if members[part].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{part} is packed in an unknown way")
        content = np.empty(members[part].file_size, np.uint8).data  # a growing buffer would hold the GIL
        done = 0
        with archive.open(part) as member:
            while piece := member.read(_PIECE):
                content[done : done + len(piece)] = piece
                done += len(piece)
                watch.progress(min(file.tell() / size, 1))
        return content[:done]

    try:
        with file, zipfile.ZipFile(file) as archive:
            members = {member.filename: member for member in archive.infolist()}
            unpacked = sum(member.file_size for member in members.values())
            if unpacked > size + MOST_PACKED:
                raise ValueError(
                    f"it would unpack to {unpacked / 1e6:,.0f} MB, far more than its size allows"
                )
            return read_document(read, name)
    except TreevizError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError) as error:
        raise damaged(name, str(error) or "it ends too soon") from error
