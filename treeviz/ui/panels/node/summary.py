"""The top of the Node panel: the name, the rule and the classes. None of it needs a pass over the rows."""

import math
from functools import cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from treeviz.diagram.colours import class_colour, mix
from treeviz.diagram.reading_order import left_to_right
from treeviz.diagram.text import shorten, wrap
from treeviz.engine.explain.node import lifts
from treeviz.engine.explain.phrases import count_lead, counts_text
from treeviz.engine.fitting import Shown
from treeviz.engine.wording import counted, figure, percent
from treeviz.ui import theme
from treeviz.ui.widgets.outcome import OutcomeBar
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row, tooltip

_RULE_LINES = 3  # until the analyst asks for the whole rule
_LONGEST_RULE = 2_000  # characters that are worth laying out, even then
_LEAST_COUNT = 78  # pixels for one class's count and name


class _Counts(QWidget):
    """Under the bar, as many classes as fit, the commonest ones, in the bar's order."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(16)
        self._counts, self._classes = np.zeros(0), tuple[str, ...]()

    def show_counts(self, counts: np.ndarray, classes: tuple[str, ...]) -> None:
        self._counts, self._classes = counts, classes
        self.setToolTip(tooltip(counts_text(counts, classes, 30)))
        self.setAccessibleName(counts_text(counts, classes))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, font = theme.palette(), theme.font(theme.SMALL_PIXELS, bold=True)
        width, counts = QFontMetricsF(font).horizontalAdvance, self._counts
        present = [
            code for code in np.argsort(-counts, kind="stable") if counts[code] > 0 or len(counts) == 2
        ]
        room = max(2, self.width() // _LEAST_COUNT)
        shown = sorted(present if len(present) <= room else present[: room - 1])
        rest = [f"{len(present) - len(shown)} more"] * (len(present) > len(shown))
        leads = [count_lead(counts[code], self._classes[code]) for code in shown]
        names = [self._classes[code] for code in shown]
        spare = self.width() - sum(map(width, leads + rest)) - 7 * (len(shown + rest) - 1)
        for done, place in enumerate(sorted(range(len(names)), key=lambda place: width(names[place]))):
            names[place] = shorten(names[place], spare / (len(names) - done), width, self._classes)
            spare -= width(names[place])
        texts = [left_to_right(lead + name) for lead, name in zip(leads, names, strict=True)] + rest
        inks = [mix(class_colour(code), colours.text, 0.22) for code in shown] + [colours.muted]
        gap, left = (self.width() - sum(map(width, texts))) / max(len(texts) - 1, 1), 0.0
        with QPainter(self) as painter:
            painter.setFont(font)
            for text, ink in zip(texts, inks, strict=False):
                painter.setPen(QColor(ink))
                box = QRectF(left, 0, width(text), self.height())
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
                left += width(text) + gap


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._title = named(ElidedLabel("Node", "heading"), "node_title", "")
        self._size = named(label(role="small"), "node_size", "")
        self._rule = named(label(), "node_rule", "")
        self._rule.setMinimumWidth(40)
        self._rule.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        self._rule.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._more = named(button("", self._toggle, "link"), "node_whole_rule", "Show the whole rule")
        self._bar, self._counts = OutcomeBar(10), named(_Counts(), "node_counts", "")
        self._mean, self._overall = named(ElidedLabel(role="strong"), "node_mean", ""), label(role="small")
        self._note = named(label(role="small", wrap=True), "node_remarks", "")
        self.rule, self._whole = "", False
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        layout.addLayout(row(self._title, None, self._size))
        for widget in (self._rule, self._more, self._note, self._bar, self._counts):
            layout.addWidget(widget)
        layout.addLayout(row(self._mean, None, self._overall))
        self.show_nothing()

    def show_nothing(self) -> None:
        self._title.setText("Node")
        self.show_rule("")
        for widget in (self._size, self._note, self._bar, self._counts, self._mean, self._overall):
            widget.hide()

    def show_node(self, shown: Shown, node: int) -> None:
        model, tree, classes = shown.model, shown.tree, shown.model.schema.classes
        self._title.setText(shown.node_name(node))
        facts = [counted(tree.n[node], "row")] + [percent(tree.n[node] / (tree.n[0] or 1), 1)] * (node > 0)
        tip = "Training rows at this node, and their share of all"
        if (
            classes
            and node
            and tree.weight[node]
            and math.isfinite(lift := lifts(model, node)[model.predictions[node]])
        ):
            facts.append(f"lift {lift:.1f}")
            tip += (
                f".\nLift: {model.prediction_text(node)} is {lift:.2f} times as common here as in all rows."
            )
        self._size.setText(" · ".join(facts))
        self._size.setToolTip(tooltip(tip))
        notes = [shown.edits[node].note] if node in shown.edits else []
        notes += [f"{shown.title}: the counts are of its own rows."] * bool(shown.title)
        notes += ["Class counts are weighted."] * bool(
            classes and abs(tree.weight[node] - tree.n[node]) > 1e-6
        )
        self._note.setText(" ".join(notes).strip())
        self._note.setVisible(bool(self._note.text()))
        self._bar.show_node(model, node)
        if tree.moments is None:
            self._counts.show_counts(tree.counts[node], classes)
        else:
            spread = math.sqrt(max(tree.moments[node, 1], 0) / (tree.weight[node] or 1))
            self._mean.setText(f"mean {model.prediction_text(node)} ± {figure(spread, 3)}")
            self._mean.setToolTip(tooltip(f"Mean and standard deviation of {model.schema.target.name}"))
            self._overall.setText(f"all rows: {model.prediction_text(0)}" * (node > 0))
        for widget in (self._size, self._bar):
            widget.show()
        self._counts.setVisible(bool(classes))
        for line in (self._mean, self._overall):
            line.setVisible(not classes)

    def show_rule(self, rule: str) -> None:
        if rule and rule == self.rule:
            return
        self.rule = rule
        self._rule.setToolTip(tooltip(rule[:_LONGEST_RULE]))
        self._rule.setAccessibleName(rule[:_LONGEST_RULE])
        self._set_lines()

    def _set_lines(self) -> None:
        """A condition stays on one line where it can, and Qt alone would clip a long word."""
        width, room = cache(QFontMetricsF(self._rule.font()).horizontalAdvance), max(self.width() - 2, 100)
        most, lines = _LONGEST_RULE if self._whole else 400, [""]
        for part in self.rule[:most].replace("  and  ", "\0and  ").split("\0"):
            joined = f"{lines[-1]}  {part}".lstrip()
            lines[-1:] = (
                [joined]
                if width(joined) <= room
                else [lines[-1]] * bool(lines[-1]) + wrap(part, room - 12, width)
            )
        is_long = len(lines) > _RULE_LINES + 1
        if (is_long and not self._whole) or len(self.rule) > most:
            lines = lines if self._whole else lines[:_RULE_LINES]
            lines[-1] += " …" * (width(lines[-1] + " …") <= room)
        self._rule.setText(left_to_right("\n".join(lines)))
        self._rule.setVisible(bool(self.rule))
        self._more.setText("Show less" if self._whole else "Show the whole rule")
        self._more.setVisible(is_long)

    def _toggle(self) -> None:
        self._whole = not self._whole
        self._set_lines()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._set_lines()
