"""A record's steps, one under the other along a rail, and where they end."""

import math
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from treeviz.diagram.reading_order import left_to_right
from treeviz.engine.data.table import Field
from treeviz.engine.explain.phrases import outcome_text, step_condition, step_note
from treeviz.engine.explain.scale import Scale
from treeviz.engine.explain.trace import Step, Trace
from treeviz.engine.models.tree_model import TreeModel
from treeviz.engine.tree.conditions import GLANCE, Range, condition_of
from treeviz.engine.wording import counted, percent
from treeviz.ui import theme
from treeviz.ui.panels.record.editor import ValueEditor
from treeviz.ui.selection import Record
from treeviz.ui.widgets.outcome import OutcomeBar
from treeviz.ui.widgets.text import ElidedLabel, button, label, named, row, set_role, tooltip

_BUILT_AT_ONCE = 6
MOST_STEPS = 12  # shown at once
_SHORT = 4  # steps; past this the outcome may be out of view, so it is also given first
_RAIL = 22  # the width left of the steps
_GAP, _SHORT_BAR = 8, 44


class _Gauge(QWidget):
    """The column's values as a track, with the branch's stretch lit, a tick at each cut, and the value's dot."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(10)
        self._marks: tuple[float, float, float] | None = None  # low, high and value, as shares of the track

    def show_place(self, span: Range, value: float, field: Field, scale: Scale | None) -> None:
        self._marks, tip = None, ""
        cuts = [cut for cut in (span.low, span.high) if math.isfinite(cut)]
        if scale is not None and cuts and not math.isnan(value):
            first, last = min(*cuts, *scale.bulk), max(*cuts, *scale.bulk)
            margin = 0.05 * (last - first) or abs(value - first) or 1
            low, high, dot = (
                min(max((x - first + margin) / (last - first + 2 * margin), 0), 1)
                for x in (span.low, span.high, value)
            )
            self._marks = low, high, dot
            tip = "\n".join(
                f"{what} {field.text(x)} is above {percent(scale.percentile(x))} of the training values"
                for what, x in [("The value", value), *(("The threshold", cut) for cut in cuts)]
            )
        self.setToolTip(tooltip(tip))
        self.setAccessibleName(tip)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._marks is None:
            return
        colours, middle = theme.palette(), self.height() / 2
        low, high, dot = (4 + share * (self.width() - 8) for share in self._marks)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.3)
            painter.fillRect(QRectF(4, middle - 1, self.width() - 8, 2), QColor(colours.border))
            painter.fillRect(QRectF(low, middle - 1, high - low, 2), QColor(colours.path))
            painter.setPen(QPen(QColor(colours.surface), 1))
            painter.setBrush(QColor(colours.accent))
            painter.drawEllipse(QPointF(dot, middle), 3.8, 3.8)
            for cut, share in zip((low, high), self._marks, strict=False):
                if 0 < share < 1:
                    painter.fillRect(QRectF(round(cut) - 0.5, 0, 1.5, self.height()), QColor(colours.text))


class _StepRow(QWidget):
    pressed = Signal()

    def __init__(self, place: int) -> None:
        super().__init__()
        self.name, self.editor, self.condition = ElidedLabel(), ValueEditor(), ElidedLabel(role="lit")
        self.bar, self.gauge, self.note = OutcomeBar(5), _Gauge(), label(role="warning", wrap=True)
        for part in ("name", "editor", "condition", "note"):
            getattr(self, part).setObjectName(f"step_{place}_{part}")
        self.condition.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.condition.setFont(theme.font(theme.SMALL_PIXELS))
        self._upper = row(self.name, self.editor, spacing=_GAP)
        self._lower = row(self.bar, self.gauge, self.condition, spacing=_GAP)
        self._upper.setStretch(0, 1)
        self._lower.setStretch(1, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(self._upper)
        layout.addLayout(self._lower)
        layout.addWidget(self.note)

    def show_step(
        self, model: TreeModel, path: Trace, step: Step, record: Record, scale: Scale | None
    ) -> None:
        field, tree = model.schema.predictors[step.column], model.tree
        self.name.setText(field.name)
        self.editor.show_value(step.column, field, record)
        self.condition.setText(left_to_right(step_condition(model, step, named=False, most=GLANCE)))
        self.note.setText(left_to_right(step_note(model, path, step)))
        self.note.setVisible(bool(self.note.text()))
        self.bar.show_node(model, step.child)
        before, after = (
            outcome_text(model.schema, tree.output[n], model.predictions[n]) for n in (step.node, step.child)
        )
        self.bar.setToolTip(
            tooltip(f"Before this step (node {step.node}): {before}\nAfter it (node {step.child}): {after}")
        )
        span = condition_of(tree, step.child)
        self.gauge.setVisible(isinstance(span, Range) and not math.isnan(step.value))
        if isinstance(span, Range):
            self.gauge.show_place(span, step.value, field, scale)

    def set_taken(self, taken: bool, is_next: bool) -> None:
        self.name.setEnabled(taken or is_next)
        for widget in (self.bar, self.gauge, self.note, self.condition):
            widget.setEnabled(taken)

    @property
    def is_number(self) -> bool:
        return not self.editor.field.kind.has_levels

    def arrange(self, width: int, value: int, condition: int, *, inline: bool) -> None:
        """The condition follows the value where all steps leave room for that, and else goes under it."""
        wanted, other = (self._upper, self._lower) if inline else (self._lower, self._upper)
        if wanted.indexOf(self.condition) < 0:
            other.removeWidget(self.condition)
            wanted.addWidget(self.condition)
        gauged = not self.gauge.isHidden()
        bar = width - (value + condition + 2 * _GAP) * gauged if inline else _SHORT_BAR
        rest = width - bar - _GAP
        self.bar.setFixedWidth(bar)
        self.editor.setFixedWidth(value)
        self.condition.setFixedWidth(
            condition if inline else min(condition, rest - _SHORT_BAR) if gauged else rest
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()


class StepList(QWidget):
    changed = Signal(int, float, str)  # the arguments of `Record.with_value`
    step_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
        )  # the steps fit its width
        self._rows: list[_StepRow] = []
        self._first = self._count = self._taken = self._total = 0
        self._colour = ""
        self._earlier = button(
            "", lambda: self.step_chosen.emit(max(0, self._first - MOST_STEPS // 2)), "link"
        )
        self._later = button("", lambda: self.step_chosen.emit(self._first + self._count), "link")
        self.outcome = named(ElidedLabel(role="strong"), "record_outcome", "")
        self.verdict = named(ElidedLabel(), "record_verdict", "")
        self._preview = named(ElidedLabel(role="strong"), "record_preview", "")
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(_RAIL, 0, 0, 0)
        self._layout.setSpacing(9)
        self._layout.addWidget(self._preview)
        self._layout.addWidget(self._earlier)
        self._layout.addWidget(self._later)
        self._layout.addLayout(row(self.outcome, None, self.verdict))

    def make_room(self, steps: int) -> bool:
        """Build a few of the rows that a path lacks, which is slow. Returns whether it lacked none."""
        lacking = min(steps, MOST_STEPS) - len(self._rows)
        for _ in range(min(lacking, _BUILT_AT_ONCE)):
            self._add_row()
        return lacking <= 0

    def show_path(
        self, model: TreeModel, path: Trace, record: Record, taken: int, scales: Mapping[int, Scale]
    ) -> None:
        """With only the first `taken` decisions made. A long path shows the stretch around the next one."""
        total = len(path.steps)
        self._count, self._taken, self._total = min(total, MOST_STEPS), taken, total
        self._first = min(max(0, taken - MOST_STEPS // 2), total - self._count)
        steps = path.steps[self._first : self._first + self._count]
        typing = next((line.editor for line in self._rows if line.editor.hasFocus()), None)
        columns = [step.column for step in steps]
        moved = typing is not None and not any(
            line.editor is typing and column == typing.column
            for line, column in zip(self._rows, columns, strict=False)
        )
        if typing is not None and moved:  # the edit changed the path above the box that is being typed in
            if typing.column in columns:
                place = columns.index(typing.column)
                self._rows[place].editor.show_value(typing.column, typing.field, record)
                self._rows[place].editor.take_over(typing)
            else:
                typing.clearFocus()
        self._layout.setEnabled(False)  # or each part that comes into view would lay out all the rows
        for place, line in enumerate(self._rows):
            if place < len(steps):
                line.show_step(model, path, steps[place], record, scales.get(columns[place]))
                line.set_taken(self._first + place < taken, self._first + place == taken)
            line.setVisible(place < len(steps))
        after = total - self._first - self._count
        for link, count, word in ((self._earlier, self._first, "earlier"), (self._later, after, "more")):
            link.setText(counted(count, f"{word} step"))
            link.setVisible(count > 0)
        self._layout.setEnabled(True)
        self._layout.invalidate()
        self._arrange()

    def show_outcome(self, text: str, colour: str, verdict: str = "", role: str = "small") -> None:
        self._colour = colour
        self.outcome.setText(left_to_right(text))
        self._preview.setText(left_to_right(f"{counted(self._total, 'step')} to {text}"))
        self._preview.setVisible(self._total > _SHORT)
        self.verdict.setText(verdict)
        set_role(self.verdict, role)
        self.verdict.setMinimumWidth(min(self.verdict.fontMetrics().horizontalAdvance(verdict) + 1, 90))
        self.update()

    def reveal_next(self) -> None:
        """Scroll to the step that is about to be taken, or to the outcome."""
        place, area = self._taken - self._first, self.parentWidget()
        while area is not None and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if area is not None:
            area.ensureWidgetVisible(self._rows[place] if place < self._count else self.outcome, 0, 40)

    def _add_row(self) -> None:
        line = _StepRow(len(self._rows))
        line.editor.changed.connect(self.changed)
        line.pressed.connect(partial(self._choose, len(self._rows)))
        line.hide()
        self._layout.insertWidget(2 + len(self._rows), line)
        line.ensurePolished()
        self._rows.append(line)

    def _choose(self, place: int) -> None:
        self.step_chosen.emit(self._first + place)

    def _arrange(self) -> None:
        lines, width = self._rows[: self._count], max(self.width() - _RAIL, 160)
        numbers = [line for line in lines if line.is_number]
        advance = QFontMetrics(theme.font(theme.SMALL_PIXELS)).horizontalAdvance
        value = min(
            max(
                [58, *(advance(line.editor.text() or line.editor.placeholderText()) + 24 for line in numbers)]
            ),
            width * 6 // 10,
        )
        condition = max((advance(line.condition.text()) + 2 for line in numbers), default=0)
        names = max((line.name.sizeHint().width() for line in lines), default=0)
        level = min(max(width - names - _GAP, width // 2), width * 6 // 10)
        inline = numbers == lines and names + value + condition + 2 * _GAP <= width
        for line in lines:
            line.arrange(width, value if line.is_number else level, condition, inline=inline)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.palette()
        names = [line.name for line in self._rows[: self._count]] + [self.outcome]
        stops = [QPointF(7, name.mapTo(self, QRectF(name.rect()).center()).y()) for name in names]
        reached = [self._first + place for place in range(self._count)] + [self._total]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for start, end, step in zip(stops, stops[1:], reached[1:], strict=False):
                painter.setPen(QPen(QColor(colours.path if step <= self._taken else colours.border), 2))
                painter.drawLine(start, end)
            for stop, step in zip(stops, reached, strict=True):
                ring = colours.accent if step <= self._taken else colours.faint
                ring = self._colour if step == self._total == self._taken else ring
                painter.setPen(QPen(QColor(ring), 1.8))
                painter.setBrush(QColor(ring if step == self._taken else colours.surface))
                painter.drawEllipse(stop, 4.8, 4.8)
