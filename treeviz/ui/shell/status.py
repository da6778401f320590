"""The status bar: the model's size, and progress with Cancel."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from treeviz.ui.compiling import COMPILATIONS
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row
from treeviz.ui.workspace import Workspace

_QUIET_SECONDS = 0.15  # quicker jobs come and go unannounced, so the bar does not flicker
_STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self.setFixedHeight(26)
        self.setContentsMargins(12, 0, 12, 0)
        self._workspace = workspace
        self._summary = ElidedLabel(role="small")
        self._summary.setObjectName("model_summary")
        self._doing = label(role="small")
        self._progress = named(QProgressBar(textVisible=False), "progress", "Progress")
        self._progress.setFixedWidth(140)
        cancel = named(button("Cancel", workspace.jobs.cancel_announced, "link"), "cancel", "Cancel")
        self._busy = QWidget()
        self._busy.setLayout(row(self._doing, self._progress, cancel, spacing=10))
        self.addWidget(self._summary, 1)
        self.addPermanentWidget(self._busy)
        self._busy.hide()
        self._poll = QTimer(self, interval=80)
        self._poll.timeout.connect(self._show_progress)
        workspace.jobs.changed.connect(self._show_progress)
        workspace.fit_changed.connect(self._show_summary)

    def _show_summary(self) -> None:
        fit = self._workspace.fit
        assert fit is not None
        self._summary.setText(fit.model.summary() + "  ·  first look" * fit.provisional)

    def _show_progress(self) -> None:
        jobs = [job for job in self._workspace.jobs.running if job.label]
        if not jobs:
            self._poll.stop()
            self._busy.hide()
            return
        if not self._poll.isActive():
            self._poll.start()
        job = jobs[0]
        if time.monotonic() - job.started > _QUIET_SECONDS or self._busy.isVisible():
            more = f" and {len(jobs) - 1} more" * (len(jobs) > 1)
            self._doing.setText(
                "Preparing the engine (first use only)…" if COMPILATIONS.active else f"{job.label}{more}…"
            )
            self._progress.setRange(0, _STEPS if job.share[0] > 0 else 0)
            self._progress.setValue(round(_STEPS * job.share[0]))
            self._busy.show()
