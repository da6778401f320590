"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, TypeAlias

from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import aside, current_watch, stretches

PathLike: TypeAlias = str | os.PathLike[str]


_CHARACTERS_AT_ONCE = 1 << 20  # encoding them holds the GIL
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
        if not path.exists():  # Windows keeps a file that a stopped job's thread still has open
            _UNFINISHED.discard(path)


def scratch_folder() -> AbstractContextManager[Path]:
    return _unfinished(Path(tempfile.mkdtemp(prefix="treeviz-")))


def remove_unfinished() -> None:
    """For a process that is about to end without waiting for its threads."""
    for path in _UNFINISHED.copy():
        _remove(path)


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Yield a scratch file, which becomes `path` once the block succeeds.

    It is opened only once. After a second, truncating open, ext4 would write it all out on closing, even after Cancel.
    """
    target = Path(path).resolve()
    scratch = target.with_name(f".treeviz-{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise TreevizError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise TreevizError(f"Cannot write {path}: it is read-only.")
        with _unfinished(scratch):
            with scratch.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, scratch)
                yield file
                file.flush()
                aside(partial(os.fsync, file.fileno()))
            current_watch().check()
            scratch.replace(target)
    except OSError as error:
        raise TreevizError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: PathLike, text: str | Iterable[str]) -> None:
    """A long text is better given in pieces, since joining it would hold the GIL."""
    with replacing(path) as file:
        for piece in [text] if isinstance(text, str) else text:
            for part in stretches(len(piece), _CHARACTERS_AT_ONCE):
                file.write(piece[part].encode())


def write_bytes(path: PathLike, content: bytes | memoryview) -> None:
    with replacing(path) as file:
        file.write(content)
