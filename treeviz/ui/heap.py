"""Keeping glibc from holding on to freed memory."""

import ctypes
import platform
import sys

_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Each job has a new thread, and each of their heaps would grow to fit the largest job that it ever served.

    Nearly all allocation happens under the GIL, so the threads lose nothing by sharing.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
