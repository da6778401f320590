"""The first view: the error, the confusion matrix, the error by fold, and the leaves that err most."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStackedWidget, QWidget

from treeviz.engine.arrays import Ints, floats, ints
from treeviz.engine.evaluation.figures import Overview, Part, Subject, overview
from treeviz.engine.evaluation.metrics import metrics_for
from treeviz.engine.evaluation.scored import Scored
from treeviz.engine.watch import Watch, paced
from treeviz.engine.wording import amount, figure, percent
from treeviz.ui import theme
from treeviz.ui.panels.validation.confusion import ConfusionMatrix, list_records
from treeviz.ui.panels.validation.headline import Headline
from treeviz.ui.panels.validation.view import PartChoice, View, entitle, show_fold
from treeviz.ui.widgets.bars import Bar, RankedBars
from treeviz.ui.widgets.controls import column
from treeviz.ui.widgets.plot import percent_ticks
from treeviz.ui.widgets.points import PointPlot, padded
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row
from treeviz.ui.workspace import Workspace

MOST_LEAVES = 300
MOST_DOTS = 800


def _leaf_bars(figures: Overview) -> list[Bar]:
    """The leaves with the most errors."""
    shown, node = figures.subject.shown, figures.subject.node
    if shown is None or figures.scored is None:
        return []
    tree, errors, weight = shown.tree, figures.leaf_errors, figures.leaf_weight
    classes, total = shown.model.schema.classes, errors.sum()

    def bar(leaf: int) -> Bar:
        share = percent(errors[leaf] / total if total else 0)
        count = (
            f"{amount(errors[leaf])} of {amount(weight[leaf])} wrong"
            if classes
            else f"{share} of the squared error, on {amount(weight[leaf])} rows"
        )
        lit, name = node is not None and node <= leaf < tree.end[node], shown.node_name(leaf)
        tip = f"{name}, says {shown.model.prediction_text(leaf)}: {count}"
        return Bar(name, errors[leaf], amount(errors[leaf]) if classes else share, leaf, lit, tip)

    worst = tree.leaves[np.argsort(-errors[tree.leaves], kind="stable")[:MOST_LEAVES]]
    return [bar(leaf) for leaf in paced(worst.tolist())]


def _work_out(subject: Subject, part: Part, watch: Watch) -> tuple[Overview, list[Bar]]:
    figures = overview(subject, part, watch)
    return figures, _leaf_bars(figures)


class OverviewView(View):
    name = "overview"

    def __init__(self, workspace: Workspace, choice: PartChoice) -> None:
        super().__init__(workspace, choice)
        self.figures: Overview | None = None
        self._dots: Ints = ints([])
        self.headline = Headline(self._list)
        self.title = self.part_button()
        self.confusion = ConfusionMatrix("confusion")
        self.confusion.chosen.connect(self._list)
        self._scatter: PointPlot | None = None
        self._answers = QStackedWidget()
        self._answers.addWidget(self.confusion)
        self.folds_title = ElidedLabel(role="small")
        self.folds = PointPlot("fold_errors", "Error by fold")
        self.folds.chosen.connect(self._open_fold)
        self.problem = named(label(role="warning", wrap=True), "validation_problem", "Why there are no folds")
        self.again = named(button("Cross-validate", self._retry, "link"), "validate_again", "Cross-validate")
        self.leaves_title = label(role="small")
        self.leaves = RankedBars("leaf_errors", "Leaves, by errors")
        self.leaves.chosen.connect(self._select)
        self._leaf_column = QWidget()
        self._leaf_column.setLayout(column(self.leaves_title, self.leaves))
        folds = column(self.folds_title, self.problem, self.again, self.folds, None)
        folds.setStretchFactor(self.folds, 1000)
        self._columns = layout = row(
            self.headline, column(self.title, self._answers), folds, self._leaf_column, spacing=14
        )
        for index, stretch in enumerate((0, 12, 10, 9)):
            layout.setStretch(index, stretch)
        self.body.setLayout(layout)

    def _start_afresh(self) -> None:
        self.figures = None
        super()._start_afresh()

    def job(self, subject: Subject) -> Callable[[Watch], tuple[Overview, list[Bar]]]:
        return partial(_work_out, subject, self.choice.part)

    def draw(self, found: tuple[Overview, list[Bar]]) -> None:
        figures, bars = found
        self.figures = figures
        if figures.scored is None:
            self.say(f"{self.workspace.evaluation_problem} Open a test file to score it.")
            return
        self.headline.show_figures(figures)
        entitle(self.title, figures.subject, figures.part)
        self._columns.setStretch(1, 12 if len(figures.scored.schema.classes) <= 4 else 20)
        if figures.scored.schema.classes:
            self.confusion.show_rows(figures.scored)
            self._answers.setCurrentWidget(self.confusion)
        else:
            self._draw_scatter(figures.scored)
        self._draw_folds(figures)
        self._draw_leaves(figures, bars)

    def _draw_scatter(self, scored: Scored) -> None:
        if self._scatter is None:
            self._scatter = PointPlot("predicted_and_actual", "Predicted and actual values")
            self._scatter.chosen.connect(self._trace)
            self._answers.addWidget(self._scatter)
        plot, colours = self._scatter, theme.palette()
        self._answers.setCurrentWidget(plot)
        picked = ints(np.linspace(0, len(scored) - 1, min(len(scored), MOST_DOTS)))
        self._dots, said, actual = (
            scored.rows[picked],
            floats(scored.predictions[picked]),
            floats(scored.y[picked]),
        )
        ends = padded(np.concatenate((said, actual)))
        plot.reset(x="predicted", y="actual")
        plot.line(ends, ends, colours.faint, 1, dashed=True)
        soft = QColor(colours.accent)
        soft.setAlphaF(0.45)
        plot.dots(said, actual, soft, 5)
        plot.span(ends, ends)
        plot.offer(
            said,
            actual,
            lambda i: f"{figure(actual[i])}, said {figure(said[i])}\nClick to trace it.",
            reach=8,
        )
        plot.figures = {"predicted": said.tolist(), "actual": actual.tolist()}

    def _draw_folds(self, figures: Overview) -> None:
        subject, plot, colours = figures.subject, self.folds, theme.palette()
        metric, evaluation = metrics_for(subject.fit.data.schema.task)[0], subject.evaluation
        self.folds_title.setText(f"{metric.label} by fold")
        self.problem.setText(self.workspace.evaluation_problem)
        self.problem.setVisible(evaluation is None)
        self.again.setVisible(evaluation is None and subject.fit.study.model is None)
        plot.setVisible(evaluation is not None)
        if evaluation is None:
            return
        names, whole, node = [fold.name for fold in evaluation.folds], figures.by_fold, figures.node_by_fold
        places = np.arange(1.0, len(names) + 1)
        size = 7 if len(names) <= 30 else 4
        plot.reset(y_ticks=percent_ticks if metric.is_share else None)
        plot.figures = {"fold": names, f"{subject.whole.name}, held out": whole.tolist()}
        if node is not None:
            plot.dots(places, whole, colours.faint, size - 1)
            plot.figures = {**plot.figures, f"{subject.name}, held out": node.tolist()}
        front = whole if node is None else node
        plot.dots(places, front, colours.accent, size)
        low, high = padded(np.concatenate((whole, front)), from_zero=True)
        plot.span((0.6, len(names) + 0.4), (low, high * 1.05))
        plot.name_ticks("bottom", places.tolist(), names)

        node_name, has_trees = subject.name, bool(evaluation.models[0].members)

        def tip(index: int) -> str:  # it outlives the table while this view is hidden
            lines = [f"Fold {names[index]}: {metric.text(whole[index])}"]
            lines += [f"{node_name}: {metric.text(node[index])}"] if node is not None else []
            return "\n".join([*lines, "Click to see the fold’s tree."] if has_trees else lines)

        plot.offer(places, front, tip, reach=10)

    def _draw_leaves(self, figures: Overview, bars: list[Bar]) -> None:
        shown, node = figures.subject.shown, figures.subject.node
        self._leaf_column.setVisible(shown is not None)
        if shown is None:
            return
        kind = "held-out" if figures.part is Part.HELD_OUT else figures.part.split()[0]
        self.leaves_title.setText(f"Leaves, by {kind} error{'s' if shown.model.schema.classes else ''}")
        self.leaves.set_bars(bars)
        if node in (worst := [bar.key for bar in bars]):
            self.leaves.scrollTo(self.leaves.model().index(worst.index(node), 0))

    def _list(self, true: int | None = None, said: int | None = None) -> None:
        if self.is_current and (figures := self.figures) is not None and figures.scored is not None:
            list_records(self.workspace, figures.subject, figures.part, figures.scored, true, said)

    def _select(self, leaf: int) -> None:
        if self.is_current:
            self.workspace.selection.select_node(leaf)

    def _trace(self, dot: int) -> None:
        if self.is_current and self.figures is not None:
            self.workspace.selection.select_row(self.figures.part.source, self._dots[dot])

    def _open_fold(self, index: int) -> None:
        if self.is_current:
            show_fold(self.workspace, index)
