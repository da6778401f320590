"""The error of the whole model and of the selected node, in large figures."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from treeviz.engine.evaluation.figures import Overview, Part, Tally
from treeviz.engine.evaluation.metrics import Metric, metrics_for
from treeviz.engine.evaluation.nodes import FEW_ROWS
from treeviz.engine.evaluation.results import NESTED_NOTE
from treeviz.engine.wording import amount, counted, percent
from treeviz.ui.panels.validation.view import PART_TIPS
from treeviz.ui.widgets.controls import column
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row, tooltip

_GAP = 8
_NODE_TIP = (
    "The error of this node’s whole branch: its rows, each predicted by the fold’s model that did not train on it. "
    "The node itself was found with these rows in view, so only test rows give an unbiased figure for it."
)


def _beside(figure: QLabel, words: QLabel) -> QHBoxLayout:
    words.setAlignment(Qt.AlignmentFlag.AlignVCenter)
    words.setContentsMargins(0, 7, 0, 0)
    return row(figure, words, None, spacing=_GAP)


class Headline(QWidget):
    def __init__(self, list_wrong: Callable[[], None]) -> None:
        super().__init__()
        self.title = named(ElidedLabel(role="small"), "headline_title", "What the figure is")
        self.error = named(label(role="figure"), "headline_error", "Error of the whole model")
        self.spread = ElidedLabel(role="small")
        self.trivial = named(ElidedLabel(role="small"), "trivial_error", "Error of the trivial predictor")
        self.test = named(ElidedLabel(role="small"), "test_error", "Error on the test rows")
        self.node_title = ElidedLabel(role="accent")
        self.node_error = named(label(role="accent-figure"), "node_error", "Error of the selected node")
        self.node_count = named(ElidedLabel(role="small"), "node_count", "Errors of the selected node")
        self.node_share = named(ElidedLabel(role="small"), "node_share", "The node’s share of the errors")
        self.node = QWidget()
        self.node.setLayout(
            column(10, self.node_title, _beside(self.node_error, self.node_count), self.node_share, spacing=0)
        )
        self.wrong = named(button("", list_wrong, "link"), "show_wrong", "Show the records that were wrong")
        top = (self.title, _beside(self.error, self.spread), self.trivial, self.test)
        self.setLayout(column(*top, self.node, 4, self.wrong, None, spacing=0))
        self.setFixedWidth(176)

    def show_figures(self, figures: Overview) -> None:
        subject = figures.subject
        metric = metrics_for(subject.fit.data.schema.task)[0]
        part, whole = next(iter(figures.whole.items()))
        nested = subject.evaluation is not None and subject.evaluation.nested
        kind = "nested folds" if nested else str(part)
        self.title.setText(f"{subject.whole.name}, {kind}")
        self.error.setText(metric.text(whole.error.value))
        self.spread.setText(
            f"{metric.spread_text(whole.error.spread)} {'error' if metric.is_share else 'RMSE'}"
        )
        tip = f"{PART_TIPS[part]} {NESTED_NOTE * nested}".strip() + " The ± is one standard error."
        for each in (self.title, self.error, self.spread):
            each.setToolTip(tooltip(tip))
        self.trivial.setText(
            f"{figures.trivial[0]}: {metric.text(figures.trivial[1])}" if figures.trivial else ""
        )
        self.trivial.setToolTip(
            tooltip(f"{self.trivial.text()}\nThe error with no model at all, which is the one to beat.")
        )
        test = figures.whole.get(Part.TEST) if part is not Part.TEST else None
        self.test.setText("" if test is None else f"test rows: {metric.full_text(test.error)}")
        self.test.setVisible(test is not None)
        here = figures.here
        self.node.setVisible(subject.node is not None)
        if here is not None and subject.node is not None:
            self._show_node(figures, here, metric)
        wrong = 0 if here is None else here.wrong_rows
        if not metric.is_share:
            self.wrong.setText("Show the largest errors")
        elif subject.node is not None:
            self.wrong.setText("Show this record" if wrong == 1 else f"Show these {wrong:,} records")
        else:
            self.wrong.setText(f"Show the {counted(wrong, 'wrong record')}")
        if self.wrong.sizeHint().width() > self.width():
            self.wrong.setText(f"Show {wrong:,} errors")
        self.wrong.setToolTip(tooltip(f"{subject.name}, {figures.part}"))
        self.wrong.setVisible(wrong > 0)

    def _show_node(self, figures: Overview, here: Tally, metric: Metric) -> None:
        subject, part = figures.subject, figures.part
        branch = subject.shown is not None and not subject.shown.tree.is_leaf[subject.node]
        title = subject.name + (" and its branch" if branch else "")
        self.node_title.setText(title if part is Part.HELD_OUT else f"{subject.name}, {part}")
        self.node_error.setText(metric.text(here.error.value))
        self.node_error.setEnabled(here.rows >= FEW_ROWS)
        few = f" It rests on only {counted(here.rows, 'row')}." * (here.rows < FEW_ROWS)
        self.node_error.setToolTip(tooltip((_NODE_TIP if part is Part.HELD_OUT else PART_TIPS[part]) + few))
        counts = f"{amount(here.errors)} of {amount(here.weight)}"
        self.node_count.setText(counts if metric.is_share else counted(here.rows, "row"))
        room = self.width() - self.node_error.sizeHint().width() - _GAP
        if metric.is_share and self.node_count.sizeHint().width() > room:  # a number must not lose its middle
            self.node_count.setText(f"of {amount(here.weight)}")
            self.node_count.setToolTip(tooltip(counts))
        total, test = figures.whole[part].errors, figures.node_test
        of_what = f"all {'held-out' if part is Part.HELD_OUT else part.split()[0]} errors"
        share = (
            f"{percent(here.errors / total)} of {of_what if metric.is_share else 'the squared error'}"
            if total
            else ""
        )
        self.node_share.setText(share)
        if part is not Part.TEST and test is not None and test.rows:
            self.node_share.setText(f"test rows: {metric.text(test.error.value)} of {test.rows:,}")
            self.node_share.setToolTip(tooltip(f"{self.node_share.text()}\n{share}"))
