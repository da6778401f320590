"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import current_watch

PathLike: TypeAlias = str | os.PathLike[str]


_UNFINISHED: set[Path] = set()


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def _unfinished(path: Path) -> Iterator[Path]:
    _UNFINISHED.add(path)
    try:
        yield path
    finally:
        _remove(path)
        _UNFINISHED.discard(path)


def scratch_folder() -> AbstractContextManager[Path]:
    return _unfinished(Path(tempfile.mkdtemp(prefix="treeviz-")))


def remove_unfinished() -> None:
    """For a process that is about to end without waiting for its threads."""
    for path in _UNFINISHED.copy():
        _remove(path)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` once the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(f".treeviz-{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise TreevizError(f"Cannot write {path}: it is a folder or a device, not a file.")
        scratch.touch(exist_ok=False)
        with _unfinished(scratch):
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            current_watch().check()
            scratch.replace(target)
    except OSError as error:
        raise TreevizError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_bytes(path: PathLike, content: bytes | memoryview) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
