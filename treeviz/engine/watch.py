"""Progress, cancellation and threads for long work."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import chain, islice
from types import ModuleType
from typing import TypeVar

import numpy as np

from treeviz.engine.arrays import Ints
from treeviz.engine.errors import Cancelled

T = TypeVar("T")
R = TypeVar("R")

ASIDE = "treeviz-aside"  # the name of threads that may outlive their job
_LOOK_SECONDS = 0.02  # between looks at the watch, while waiting
_PACE = 32  # steps of a loop between looks at the watch
_current: "ContextVar[Watch | None]" = ContextVar("watch", default=None)
_spent_aside: ContextVar[float] = ContextVar("spent aside", default=0.0)


def _ignore(_: object) -> None:
    pass


def processor_seconds() -> float:
    """This thread's processor time, with that of the calls that it has waited for `aside`."""
    return time.thread_time() + _spent_aside.get()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, eq=False)
class Watch:
    """Handed down through a job, which reports to it and asks it whether to go on."""

    on_progress: Callable[[float], None] = _ignore
    on_partial: Callable[[object], None] = _ignore
    threads: int = field(default_factory=_cores)
    stop: Ints = field(default_factory=lambda: np.zeros(1, np.int32))  # an array, so that kernels can poll it
    give_way: Callable[[], None] = lambda: None  # may hold the job for a moment, at each check

    def cancel(self) -> None:
        self.stop[0] = 1

    @property
    def cancelled(self) -> bool:
        return bool(self.stop[0])

    def check(self) -> None:
        self.give_way()
        if self.cancelled:
            raise Cancelled

    def progress(self, share: float) -> None:
        """Report the share done, from 0 to 1. Raises `Cancelled` when the job should end."""
        self.check()
        self.on_progress(share)

    def partial(self, result: object) -> None:
        """Hand over an immutable result that can be shown before the job ends."""
        self.check()
        self.on_partial(result)

    def part(self, start: float, end: float) -> "Watch":
        """The watch for a stage that takes the job from `start` to `end`."""
        return replace(self, on_progress=lambda share: self.on_progress(start + share * (end - start)))

    def quiet(self) -> "Watch":
        """The watch for inner work, which can be cancelled but reports nothing."""
        return replace(self, on_progress=_ignore, on_partial=_ignore)

    def run(self, work: Callable[["Watch"], R]) -> R:
        """Do the work with this as the thread's `current_watch`."""
        token = _current.set(self)
        try:
            return work(self)
        finally:
            _current.reset(token)

    def aside(self, call: Callable[[], R]) -> R:
        """Wait for a library call that cannot be interrupted. After Cancel it ends alone, so it must change nothing."""
        outcome: Future[tuple[R, float]] = Future()

        def run() -> None:
            start = processor_seconds()
            try:
                outcome.set_result((self.run(lambda _: call()), processor_seconds() - start))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, name=ASIDE, daemon=True).start()
        while not wait([outcome], timeout=_LOOK_SECONDS).done:
            self.check()
        result, spent = outcome.result()
        _spent_aside.set(_spent_aside.get() + spent)
        return result

    def map(self, work: Callable[[T, "Watch"], R], items: Sequence[T]) -> list[R]:
        """Run `work` on each item, on this watch's threads, and return the results in order."""
        workers = max(1, min(self.threads, len(items)))
        inner = replace(self.quiet(), threads=max(1, self.threads // workers))
        lock, waiting = threading.Lock(), deque(enumerate(items))
        results: dict[int, R] = {}
        errors: dict[int, BaseException] = {}

        def take() -> tuple[int, T] | None:
            with lock:
                return waiting.popleft() if waiting and not errors else None

        def serve(watch: Watch) -> None:
            for place, item in iter(take, None):
                try:
                    self.check()
                    results[place] = work(item, watch)
                    with lock:
                        self.on_progress(len(results) / len(items))
                except BaseException as error:
                    errors[place] = error

        if workers == 1:
            inner.run(serve)
        else:
            with ThreadPoolExecutor(workers, thread_name_prefix="treeviz") as pool:
                try:
                    wait([pool.submit(inner.run, serve) for _ in range(workers)])
                finally:
                    with lock:
                        waiting.clear()  # after Ctrl+C
        try:
            if errors:
                raise errors[min(errors)]  # the one that a single thread would have met
        finally:
            errors.clear()  # or its traceback would keep the items in a cycle
        self.check()
        return [results[place] for place in range(len(items))]


def current_watch() -> Watch:
    """For code that has no watch handed to it, the quiet one of the job that runs it, if any."""
    watch = _current.get()
    return watch.quiet() if watch else Watch()


def aside(call: Callable[[], R]) -> R:
    """`Watch.aside` for the job that runs this, if any."""
    watch = _current.get()
    return watch.aside(call) if watch else call()


def load(name: str) -> ModuleType:
    """Import a module aside, and give way before each of the modules that come with it."""
    return aside(lambda: _import_giving_way(name))


def _import_giving_way(name: str) -> ModuleType:
    give_way, tracer = current_watch().give_way, sys.gettrace()
    sys.settrace(tracer or (lambda frame, *_: give_way() if frame.f_code.co_name == "<module>" else None))
    try:
        return import_module(name)
    finally:
        sys.settrace(tracer)


def paced(items: Iterable[T]) -> Iterator[T]:
    """For a long loop in Python, so that the job that runs it hears Cancel and gives way to the window."""
    watch, rest = _current.get(), iter(items)

    def batches(check: Callable[[], None]) -> Iterator[list[T]]:
        while batch := list(islice(rest, _PACE)):
            yield batch
            if len(batch) == _PACE:
                check()

    return chain.from_iterable(batches(watch.check)) if watch else rest


def one_by_one(items: Iterable[T]) -> Iterator[T]:
    """As `paced`, where each item is much work, such as a whole column."""
    watch = _current.get()
    for item in items:
        if watch:
            watch.check()
        yield item


@contextmanager
def holding(lock: "threading.Lock | threading.RLock") -> Iterator[None]:
    """Wait for another job's lock, and hear Cancel meanwhile."""
    while not lock.acquire(timeout=_LOOK_SECONDS):
        current_watch().check()
    try:
        yield
    finally:
        lock.release()


def stretches(count: int, size: int) -> Iterator[slice]:
    """For long work on arrays: slices that cover `count` items, with a look at the job's watch before each."""
    return (slice(start, start + size) for start in one_by_one(range(0, count, size)))
