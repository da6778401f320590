"""Work off the GUI thread: snapshot in, result out, and on each channel the newest request wins."""

import itertools
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot

from treeviz.engine.errors import Cancelled, TreevizError
from treeviz.engine.watch import ASIDE, Watch
from treeviz.failures import describe_failure
from treeviz.ui.compiling import COMPILATIONS
from treeviz.ui.right_of_way import right_of_way
from treeviz.ui.turns import Turns, call_back

_LOOK_SECONDS = 0.1
_NICENESS = 8  # a seventh of a shared core; with a smaller share, a busy program would starve the workers


class _Event(Enum):
    PARTIAL = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class _Bridge(QObject):
    """The only QObject that a worker touches. It lives as long as the process, so no worker can destroy it."""

    arrived = Signal(object)


@cache
def _bridge() -> _Bridge:
    return _Bridge()


@dataclass(eq=False)
class Job:
    """A request as the GUI thread knows it."""

    on_done: Callable[[Any], None]
    on_error: Callable[[str], None]
    on_partial: Callable[[Any], None] | None = None
    on_cancel: Callable[[], None] | None = None
    label: str = ""  # shown with progress and Cancel; a job without one runs unannounced
    must_finish: bool = False  # a save: neither Cancel nor quitting stops it
    overtakes: bool = False  # it writes no file, so it may run beside a stopped job of its channel
    number: int = field(default_factory=itertools.count().__next__)
    started: float = field(default_factory=time.monotonic)
    share: list[float] = field(default_factory=lambda: [0.0])  # written by the worker
    watch: Watch = field(default_factory=Watch)
    thread: threading.Thread | None = None


def _be_nice() -> None:
    """Let the GUI thread go before the threads that this one starts. Windows and macOS favour it anyway."""
    if sys.platform == "linux":  # where a thread has a niceness of its own
        os.nice(_NICENESS)


@cache
def _starter() -> ThreadPoolExecutor:
    """Starting a thread waits until it runs, which on busy cores is too long for the GUI thread."""
    return ThreadPoolExecutor(1, "treeviz-starter", _be_nice)


def _join(thread: threading.Thread, timeout: float | None = None) -> None:
    if thread.is_alive():  # one that could not start cannot be joined
        thread.join(timeout)


def _start(thread: threading.Thread, number: int) -> None:
    try:
        thread.start()
    except (RuntimeError, MemoryError) as error:
        _bridge().arrived.emit((number, _Event.FAILED, describe_failure(error)))


def _run(
    work: Callable[[Watch], object], watch: Watch, number: int, after: list[threading.Thread], overtakes: bool
) -> None:
    """A job that `overtakes` does not wait for the one before it while numba compiles, which nothing can stop."""
    while after and after[0].is_alive() and not (overtakes and COMPILATIONS.active):
        after[0].join(_LOOK_SECONDS)
    after.clear()
    event, result = _Event.CANCELLED, None
    try:
        watch.check()
        event, result = _Event.DONE, watch.run(work)
    except Cancelled:
        pass
    except Exception as error:
        if isinstance(error, TreevizError) or not watch.cancelled:
            event, result = _Event.FAILED, describe_failure(error)
    _bridge().arrived.emit((number, event, result))


class Jobs(QObject):
    changed = Signal()  # a job began or ended

    def __init__(self, turns: Turns, parent: QObject) -> None:
        super().__init__(parent)
        self._turns = turns
        self._arrived: deque[tuple[int, _Event, Any]] = deque()
        self._starting: Future[None] | None = None
        self._jobs: dict[str, Job] = {}
        self._threads: dict[str, threading.Thread] = {}
        self._older: list[threading.Thread] = []  # stopped, but perhaps not yet ended
        self._closed = False
        self.changed.connect(self._keep_pulse)
        _bridge().arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    def _keep_pulse(self) -> None:
        right_of_way().set_pulsing(bool(self._jobs))

    @property
    def running(self) -> list[Job]:
        return list(self._jobs.values())

    def is_running(self, channel: str) -> bool:
        return channel in self._jobs

    def submit(self, channel: str, work: Callable[[Watch], object], job: Job) -> None:
        """Run `work`, which must hold no QObject, once the channel's last job has let go."""
        if self._closed:
            return
        right_of_way().claim()  # whatever asked for this has changed the window too
        self.drop(channel)
        number, share = job.number, job.share
        job.watch = Watch(
            on_progress=lambda done: share.__setitem__(0, done),
            on_partial=lambda result: _bridge().arrived.emit((number, _Event.PARTIAL, result)),
            give_way=right_of_way().give,
        )
        before = [self._threads[channel]] if channel in self._threads else []
        self._older = [each for each in self._older if each.is_alive() or not each.ident] + before
        job.thread = thread = threading.Thread(
            target=_run,
            args=(work, job.watch, number, before, job.overtakes),
            name=f"treeviz-{channel}",
            daemon=True,
        )
        self._jobs[channel], self._threads[channel] = job, thread
        self._starting = _starter().submit(_start, thread, number)
        self.changed.emit()

    def drop(self, channel: str) -> Job | None:
        """Stop the channel's job and forget it, without telling whoever asked for it."""
        job = self._jobs.pop(channel, None)
        if job is not None:
            if not job.must_finish:
                job.watch.cancel()
            self.changed.emit()
        return job

    def drop_all(self, *prefixes: str) -> None:
        for channel in [channel for channel in self._jobs if channel.startswith(prefixes)]:
            self.drop(channel)

    def cancel(self, channel: str) -> None:
        job = self.drop(channel)
        if job is not None and job.on_cancel is not None:
            job.on_cancel()

    def cancel_announced(self) -> None:
        """What the Cancel button does."""
        for channel, job in list(self._jobs.items()):
            if job.label and not job.must_finish and self._jobs.get(channel) is job:
                self.cancel(channel)

    def close(self, patience: float = 0.1) -> bool:
        """Stop everything but saves, and wait for those. Returns whether every thread has ended."""
        self._closed = True
        if self._starting:
            self._starting.result()
        for channel in list(self._jobs):
            job = self.drop(channel)
            if job is not None and job.must_finish:
                _join(self._threads[channel])
        deadline = time.monotonic() + patience
        threads = [
            *self._threads.values(),
            *self._older,
            *(each for each in threading.enumerate() if each.name == ASIDE),
        ]
        for thread in threads:
            _join(thread, max(0.0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in threads)

    @Slot(object)
    def _receive(self, message: tuple[int, _Event, Any]) -> None:
        if any(job.number == message[0] for job in self._jobs.values()):
            self._arrived.append(message)
            self._turns.queue(self._deliver, first=True)

    def _deliver(self) -> None:
        """One result a turn, and ahead of the panes, which it may put out of date again."""
        number, event, result = self._arrived.popleft()
        if self._arrived:
            self._turns.queue(self._deliver, first=True)
        found = [(channel, job) for channel, job in self._jobs.items() if job.number == number]
        if not found:
            return
        [(channel, job)] = found
        if event is _Event.PARTIAL:
            call_back(job.on_partial, result)
            return
        del self._jobs[channel]
        try:
            if event is _Event.CANCELLED:
                call_back(job.on_cancel)
            else:
                call_back(job.on_done if event is _Event.DONE else job.on_error, result)
        finally:
            self.changed.emit()
