"""The Node panel: why the selected node is as it is. With none selected, it speaks of the root."""

import math
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from treeviz.diagram.colours import class_colour
from treeviz.diagram.reading_order import left_to_right
from treeviz.engine.arrays import Floats
from treeviz.engine.explain.node import (
    NodeStudy,
    gain_curve,
    judge_of,
    lifts,
    missing_text,
    node_rule,
    study_node,
    surrogate_texts,
)
from treeviz.engine.explain.trace import trace
from treeviz.engine.fitting import Fit, Shown
from treeviz.engine.learners.significance import p_text
from treeviz.engine.tree.split import Split
from treeviz.engine.tree.tree import Origin
from treeviz.engine.wording import amount, figure, percent
from treeviz.ui.hand.buttons import EditButtons
from treeviz.ui.hand.commands import editable_fit
from treeviz.ui.panels.node.leaf import WhyLeaf
from treeviz.ui.panels.node.summary import Summary
from treeviz.ui.widgets.bars import Bar, RankedBars
from treeviz.ui.widgets.fold import Fold
from treeviz.ui.widgets.histogram import Histogram
from treeviz.ui.widgets.pane import MARGIN, Pane
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row, set_role, tooltip
from treeviz.ui.workspace import Workspace

_PATIENCE = 60  # milliseconds for which the last node's details stay, so that a quick answer does not flicker
_MANY_LEVELS = 2_000
_DEEP = 200  # levels past which even the rule is left to the worker


def _column(*items: QWidget, spacing: int = 3, top: int = 0) -> QWidget:
    made = QWidget()
    layout = QVBoxLayout(made)
    layout.setContentsMargins(0, top, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        layout.addWidget(item)
    return made


def _line(*items: QWidget | None) -> QWidget:
    made = QWidget()
    made.setLayout(row(*items))
    return made


def _brief(split: str) -> str:
    """Without where missing values go, unless that is all that the split asks."""
    return split.removesuffix(" or missing")


def _say(line: QLabel, text: str) -> None:
    line.setText(left_to_right(text))
    line.setVisible(bool(text))


def _small(name: str) -> QLabel:
    return named(label(role="small", wrap=True), name, "")


class NodePanel(Pane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        named(self, "node_panel", "Node")
        self._asked: tuple[Fit, Shown, int] | None = None
        self._study: NodeStudy | None = None  # of `_asked`
        self._wants_curve = False
        self._summary, self._leaf, self._none = Summary(), WhyLeaf(workspace), _small("node_absent")
        self._caption = named(ElidedLabel(role="small"), "node_caption", "")
        self._curve_link = named(
            button("", self._toggle_curve, "link"), "node_curve", "Curve of gain against threshold"
        )
        self._histogram = Histogram("node_histogram", "Distribution of the split’s column")
        self._headline = named(label(role="strong", wrap=True), "node_arithmetic", "")
        self._working, self._stability, self._missing = map(
            _small, ("node_working", "node_stability", "node_missing")
        )
        self._rivals_title, self._score_name = label(role="strong"), label(role="small")
        self._rivals = RankedBars("node_splits", "Best split of each column", lines=4)
        self._classes = RankedBars("node_classes", "Classes at this node", lines=8)
        self._rest = _small("node_rest")
        self._plot = _column(_line(self._caption, None, self._curve_link), self._histogram, spacing=0, top=4)
        self._words = _column(self._headline, self._working, self._stability, self._missing, spacing=4, top=2)
        self._ranking = _column(
            _line(self._rivals_title, None, self._score_name), self._rivals, spacing=3, top=6
        )
        self._more = Fold("More")
        named(self._more.header, "node_more", "More about this node")
        self._more.body.addWidget(self._classes)
        self._more.body.addWidget(self._rest)
        self._body = _column(
            self._leaf, self._plot, self._words, self._ranking, EditButtons(workspace), self._more, spacing=6
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(MARGIN, 3, MARGIN, 4)
        layout.setSpacing(6)
        for widget in (self._summary, self._none, self._body):
            layout.addWidget(widget)
        layout.addStretch(1)
        self._late = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._late.timeout.connect(self._show_study)
        self._rivals.chosen.connect(self._split_by_hand)
        selection = workspace.selection
        selection.record_changed.connect(self._mark_record)
        workspace.evaluation_changed.connect(self._show_stability)
        self.follow(workspace.shown_changed, selection.node_changed)

    def refresh(self) -> None:
        fit, shown, node = self.workspace.fit, self.workspace.shown, self.workspace.selection.node or 0
        self._body.setVisible(shown is not None)
        _say(
            self._none, "This model is not a tree, so it has no nodes." * (fit is not None and shown is None)
        )
        if fit is None or shown is None:
            self._asked = self._study = None
            self._summary.show_nothing()
            return
        self._summary.show_node(shown, node)
        if self._asked == (fit, shown, node) and self._study is not None:
            self._show_study()
            return
        self._asked, self._study = (fit, shown, node), None
        fields, tree = shown.model.schema.predictors, shown.tree
        is_quick = tree.depth[node] < _DEEP and all(
            len(fields[tree.column[above]].levels) < _MANY_LEVELS for above in tree.path(node)[:-1]
        )
        self._summary.show_rule(node_rule(shown.model, node) if is_quick else "…")
        self._late.start()
        self.workspace.jobs.drop("shown:gain-curve")
        self.workspace.request(
            "shown:node", partial(study_node, fit, shown, node), self._take, on_partial=self._take
        )

    def _take(self, study: NodeStudy) -> None:
        self._study = study
        if study.complete or not self._late.isActive():
            self._late.stop()
            self._show_study()

    def _show_study(self) -> None:
        if self._asked is None:
            return
        fit, shown, node = self._asked
        study, is_leaf = self._study, bool(shown.tree.is_leaf[node])
        if study is not None:
            self._summary.show_rule(study.rule)
        self._leaf.setVisible(is_leaf)
        if is_leaf:
            self._leaf.show_leaf(fit, shown, node, study)
        self._show_plot(fit, shown, node, study)
        lines = study.arithmetic.lines if study and study.arithmetic else ()
        _say(
            self._headline,
            study.arithmetic.headline if study and study.arithmetic else p_text(shown.model, node),
        )
        _say(self._working, "\n".join(lines[:2]))
        bars = study.distribution if study else None
        gaps = None if bars is None else float(bars.missing.sum())
        missing = "" if is_leaf else missing_text(shown.model, node, gaps)
        _say(self._missing, missing if gaps else "")
        self._show_stability()
        self._show_rivals(fit, shown, node, study)
        surrogates = [] if is_leaf else surrogate_texts(shown.tree, node, shown.model.schema)
        rest = [
            "\n".join(lines[2:]),
            "" if gaps else missing,
            "\n".join(["Surrogates", *surrogates]) * bool(surrogates),
        ]
        _say(self._rest, "\n\n".join(filter(None, rest)))
        self._show_classes(shown, node)

    def _show_plot(self, fit: Fit, shown: Shown, node: int, study: NodeStudy | None) -> None:
        schema, is_leaf = shown.model.schema, shown.tree.is_leaf[node]
        split = study.split if study else None if is_leaf else shown.tree.split(node)
        bars = study.distribution if study else None
        self._plot.setVisible(split is not None and (study is None or bool(bars)) and len(fit.data) > 0)
        if split is None:
            return
        field, judge = schema.predictors[split.column], judge_of(fit, shown)
        can_curve = judge is not None and not field.kind.has_levels
        by = "by class" if schema.classes else f"by mean {schema.target.name}"
        caption = f"{field.name}, {by}" if judge else f"{field.name}, all training rows"
        if can_curve and self._wants_curve and judge is not None:
            caption = f"{judge.score_name} at each cut of {field.name}"
        if is_leaf and study is not None:
            caption = f"Refused: {_brief(study.texts[0])}"
        self._caption.setText(left_to_right(caption))
        self._curve_link.setText("rows" if self._wants_curve else "curve")
        self._curve_link.setToolTip(tooltip("Switch between the rows and the score of each threshold"))
        self._curve_link.setVisible(can_curve)
        if bars is not self._histogram.distribution or bars is None:
            self._histogram.show_distribution(bars, schema, split)
        self._mark_record()
        if bars is not None and can_curve and self._wants_curve:
            work = partial(gain_curve, fit, shown, node, split.column)
            self.workspace.request("shown:gain-curve", lambda _: work(), self._take_curve)

    def _take_curve(self, curve: tuple[Floats, Floats]) -> None:
        self._histogram.show_curve(curve if self._wants_curve else None)

    def _toggle_curve(self) -> None:
        self._wants_curve = not self._wants_curve
        self._histogram.show_curve(None)
        self._show_study()

    def _mark_record(self) -> None:
        record, bars, value = self.workspace.selection.record, self._histogram.distribution, math.nan
        is_current = self._study is not None and bars is self._study.distribution
        if record and bars and is_current and self._asked and self._asked[1] is self.workspace.shown:
            _, shown, node = self._asked
            value = record.values[bars.column] if node in trace(shown.model, record.values).nodes else value
        self._histogram.mark_value(value)

    def _show_stability(self) -> None:
        scores = self.workspace.scores
        if self._asked is None or self._asked[1] is not self.workspace.shown:
            return
        _, shown, node = self._asked
        if shown.tree.origin[node] == Origin.BY_HAND and not shown.tree.is_leaf[node]:
            _say(set_role(self._stability, "small"), "Split by hand")
        else:
            set_role(self._stability, "warning" if scores and scores.shaky[node] else "small")
            text = scores.stability_text(node) if scores else ""
            _say(self._stability, text.replace(" to ", "\u00a0to\u00a0"))  # a range stays on one line

    def _show_rivals(self, fit: Fit, shown: Shown, node: int, study: NodeStudy | None) -> None:
        judge, schema, is_leaf = judge_of(fit, shown), shown.model.schema, shown.tree.is_leaf[node]
        found = study.candidates if study else None
        waiting = judge is not None and not is_leaf and found is None
        self._ranking.setVisible(waiting or bool(found))
        self._rivals_title.setText("Splits refused" if is_leaf else "Other splits")
        self._score_name.setText("searching…" if waiting else judge.score_name if judge else "")
        height, own = self._rivals.height(), None if is_leaf else shown.tree.split(node)
        scores = [abs(candidate.score) for candidate in found or ()]
        plain = 0.01 <= max(scores, default=0) < 10
        bars = []
        for candidate, written in zip(found or (), study.texts if study else (), strict=True):
            text, whole, score = left_to_right(_brief(written)), left_to_right(written), candidate.score
            tip = f"{whole}\n{self._score_name.text()} {figure(score)}\nClick to split here by hand."
            lit = own is not None and (candidate.split.column, candidate.split.keys) == (own.column, own.keys)
            field = schema.predictors[candidate.split.column]
            head = left_to_right(field.name) * field.kind.has_levels
            value = f"{score:.3f}" if plain else figure(score, 3)
            bars.append(Bar(text, score, value, candidate.split, lit, tip, head=head))
        self._rivals.set_bars(bars)
        self._rivals.scrollToTop()
        if waiting:  # keep the place of what is below
            self._rivals.setFixedHeight(min(height, 88))

    def _show_classes(self, shown: Shown, node: int) -> None:
        classes, counts, shares = shown.model.schema.classes, shown.tree.counts[node], shown.tree.output[node]
        lift = lifts(shown.model, node)
        self._classes.set_bars(
            [
                Bar(
                    classes[code],
                    counts[code],
                    f"{amount(counts[code])} · {percent(shares[code])} · lift {lift[code]:.1f}",
                    colour=class_colour(code),
                )
                for code in sorted(range(len(classes)), key=lambda code: -counts[code])
                if counts[code] > 0 and math.isfinite(lift[code])
            ]
        )
        self._classes.setVisible(bool(self._classes.bars))

    def _split_by_hand(self, split: Split) -> None:
        from treeviz.ui.hand.dialog import split_by_hand

        current = self._study is not None and not self._late.isActive() and not self.is_stale
        if current and self._asked is not None and editable_fit(self.workspace) is self._asked[0]:
            split_by_hand(self.workspace, self._asked[2], split)
