"""Which models of a comparison are waiting, running or done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from treeviz.engine.data.dataset import Dataset
from treeviz.engine.evaluation.compare import Outcome, score_entrant
from treeviz.engine.evaluation.compare_entrants import Entrant
from treeviz.engine.evaluation.scheme import Scheme
from treeviz.engine.watch import Watch
from treeviz.ui.workspace import Workspace

# One more model starts whenever none has for this long, so that a slow one holds up no other.
PATIENCE_MS = 700
MOST_AT_ONCE = 5  # each holds its folds in memory, and competes with the GUI thread for the GIL


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running…"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(eq=False)
class Run:
    entrant: Entrant
    state: State = State.WAITING
    outcome: Outcome | None = None
    problem: str = ""

    @property
    def channel(self) -> str:
        return f"compare:{self.entrant.name}"

    @property
    def is_open(self) -> bool:
        return self.state in (State.WAITING, State.RUNNING)


def _score(data: Dataset, entrant: Entrant, scheme: Scheme, others: int, watch: Watch) -> Outcome:
    """It shares the cores with the others that run. More threads than cores would keep the GUI thread waiting."""
    shared = replace(watch, threads=max(1, watch.threads // (others + 1)))
    return shared.run(partial(score_entrant, data, entrant, scheme))


class Runs(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.data: Dataset | None = None
        self.scheme = Scheme()
        self.runs: dict[str, Run] = {}  # by name, the present model first
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._start_next)

    def enter(self, data: Dataset, scheme: Scheme, entrants: Sequence[Entrant]) -> None:
        """Score these entrants, keeping every result that still holds."""
        if data is not self.data or scheme != self.scheme:
            self.clear()
        before, self.data, self.scheme, self.runs = self.runs, data, scheme, {}
        for entrant in entrants:
            same = entrant.name in before and before[entrant.name].entrant == entrant
            self.runs[entrant.name] = before.pop(entrant.name) if same else Run(entrant)
        for run in before.values():
            self._workspace.jobs.drop(run.channel)
        self._start_next()

    def clear(self) -> None:
        before, self.runs, self.data = self.runs, {}, None
        for run in before.values():
            self._workspace.jobs.drop(run.channel)
        self.changed.emit()

    def cancel(self, name: str) -> None:
        run = self.runs[name]
        self._workspace.jobs.drop(run.channel)
        self._end(run, State.CANCELLED)

    def retry(self, name: str) -> None:
        self.runs[name] = Run(self.runs[name].entrant)
        self._start_next()

    def _cancel_all(self) -> None:
        """The status bar's Cancel stops the whole comparison."""
        for run in self.runs.values():
            if run.is_open:
                run.state = State.CANCELLED
                self._workspace.jobs.drop(run.channel)
        self.changed.emit()

    def _start_next(self) -> None:
        states = [run.state for run in self.runs.values()]
        full = states.count(State.RUNNING) >= MOST_AT_ONCE
        if self.data is not None and State.WAITING in states and not full:
            run = list(self.runs.values())[states.index(State.WAITING)]
            run.state = State.RUNNING
            self._patience.start()
            self._workspace.request(
                run.channel,
                partial(_score, self.data, run.entrant, self.scheme, states.count(State.RUNNING)),
                partial(self._end, run, State.DONE),
                label=f"Comparing: {run.entrant.title}",
                on_error=partial(self._end, run, State.FAILED, None),
                on_cancel=self._cancel_all,
            )
        self.changed.emit()

    def _end(self, run: Run, state: State, outcome: Outcome | None = None, problem: str = "") -> None:
        run.state, run.outcome, run.problem = state, outcome, problem
        self._start_next()
